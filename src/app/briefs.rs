//! Briefing an agent to revise or to build.

use super::App;
use crate::document::Document;
use crate::document::diff::{LineEdit, line_edits};
use crate::plan::{Action, Noted, Plan, Version};
use crate::review::{Brief, Task};
use anyhow::Result;
use std::sync::Arc;

impl App {
    /// `edited` is the version's text with edits that are still in a journal.
    pub(super) fn brief(&self, task: Task, plan: &Plan, version: &Version, edited: Option<&str>) -> Result<Brief> {
        let document =
            Arc::new(Document::parse(edited.map_or_else(|| self.store.text(version), |text| Ok(text.into()))?));
        let unedited = plan.round(version).last().filter(|first| edited.is_some() || first.commit != version.commit);
        let mut edits =
            unedited.map_or(Ok(vec![]), |first| self.store.document(first).map(|old| line_edits(&old, &document)))?;
        edits.extend(plan.events_on(version).filter_map(|noted| match noted.event.action.clone() {
            Action::Edit { line, before, after } => Some(LineEdit { line: line as usize, before, after }),
            _ => None,
        }));
        let threads = self.threads(plan, version, &document)?;
        let is_being_edited = edited.is_none() && self.store.pending(&plan.id, None)?.edit_of(version.commit).is_some();
        let verdicts = plan.events_on(version).filter_map(|noted| match &noted.event.action {
            Action::Reject { text } if !text.is_empty() => {
                Some((crate::text::one_line(noted.event.by.name(), 60), text.clone()))
            }
            _ => None,
        });
        let (verdicts, pins) = (verdicts.collect(), self.pins(&plan.id)?);
        let (tasks, drift) = match task.is_building() {
            true => (self.tasks(plan, &document)?, self.drift_in(plan, version, &document, &pins)),
            false => Default::default(),
        };
        let (plan, version) = (plan.clone(), version.clone());
        Ok(Brief { task, plan, version, document, edits, threads, is_being_edited, verdicts, pins, tasks, drift })
    }

    pub fn revise(&self, plan: &Plan, version: &Version, to_file: bool) -> Result<Brief> {
        let pending = self.store.pending(&plan.id, None)?;
        let mut brief = self.brief(Task::Revise(None), plan, version, pending.edit_of(version.commit))?;
        if to_file {
            brief.task = Task::Revise(Some(self.write_work_file(plan, brief.document.text())?));
        }
        Ok(brief)
    }

    /// With `mark`, records that a build of this version has begun, and how to return to it.
    pub fn execute(&self, plan: &Plan, version: &Version, mark: bool) -> Result<Brief> {
        if !mark {
            return self.brief(Task::Execute, plan, version, None);
        }
        let build = Noted::new(version.commit, self.actor(), Action::Execute { session: self.session()? });
        self.record_launch(&plan.id, build.event.id.clone())?;
        self.write(&plan.id, build)?;
        self.brief(Task::Execute, &self.load(&plan.id)?, version, None)
    }
}
