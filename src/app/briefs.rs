//! Briefing an agent to revise or to build.

use super::{App, approval::Covered};
use crate::document::Document;
use crate::document::diff::{LineEdit, line_edits};
use crate::plan::{Action, Noted, Plan, Version};
use crate::review::{Brief, Task, TextPlace, Thread, asks_for_something, fits_one_answer};
use anyhow::Result;
use std::sync::Arc;

struct Reviewed {
    document: Arc<Document>,
    edits: Vec<LineEdit>,
    threads: Vec<Thread>,
}

impl App {
    /// `edited` is the version's text with edits that are still in a journal.
    pub fn document(&self, version: &Version, edited: Option<&Arc<str>>) -> Result<Arc<Document>> {
        edited.map_or_else(|| self.store.document(version), |text| Ok(Arc::new(Document::parse(text.to_string()))))
    }

    /// The text, and what its review changed and said.
    fn reviewed(&self, plan: &Plan, version: &Version, edited: Option<&Arc<str>>) -> Result<Reviewed> {
        let document = self.document(version, edited)?;
        let unedited = plan.round(version).last().filter(|first| edited.is_some() || first.commit != version.commit);
        let mut edits =
            unedited.map_or(Ok(vec![]), |first| self.store.document(first).map(|old| line_edits(&old, &document)))?;
        edits.extend(plan.events_on(version).filter_map(|noted| match noted.event.action.clone() {
            Action::Edit { line, before, after } => Some(LineEdit { line: line as usize, before, after }),
            _ => None,
        }));
        Ok(Reviewed { threads: self.threads(plan, version, &document)?, document, edits })
    }

    /// The version's text as an unfinished review has edited it.
    pub(super) fn pending_edit(&self, plan: &Plan, version: &Version) -> Result<Option<Arc<str>>> {
        Ok(self.store.pending(&plan.id, None)?.edit_of(version.commit).cloned())
    }

    /// Whether the review asks for a revision.
    pub(super) fn is_asked(&self, plan: &Plan, version: &Version, edited: Option<&Arc<str>>) -> Result<bool> {
        self.reviewed(plan, version, edited).map(|review| asks_for_something(&review.edits, &review.threads))
    }

    pub(super) fn brief(&self, task: Task, plan: &Plan, version: &Version, edited: Option<&Arc<str>>) -> Result<Brief> {
        let Covered { plan: own, pins, left_out } =
            if task.is_building() { self.as_approved(plan, version)? } else { self.as_it_is(plan)? };
        let plan = &own;
        let Reviewed { document, edits, threads } = self.reviewed(plan, version, edited)?;
        let is_being_edited = task.is_building() && self.pending_edit(plan, version)?.is_some();
        let verdicts = plan.events_on(version).filter_map(|noted| match &noted.event.action {
            Action::Reject { text } if !text.is_empty() => {
                Some((crate::text::one_line(noted.event.by.name(), 60), text.clone()))
            }
            _ => None,
        });
        let (verdicts, pins) = (verdicts.collect(), self.pins_with(&plan.id, pins)?);
        let (tasks, drift) = match task.is_building() {
            true => (self.tasks(plan, &document)?, self.drift_in(plan, version, &document, &pins)),
            false => Default::default(),
        };
        let cautions = self.cautions(plan, version, &document)?.into_iter().chain(left_out).collect();
        Ok(Brief {
            task,
            plan: own,
            version: version.clone(),
            document,
            text_place: TextPlace::Included,
            edits,
            threads,
            is_being_edited,
            cautions,
            verdicts,
            pins,
            tasks,
            drift,
        })
    }

    pub fn revise(&self, plan: &Plan, version: &Version, to_file: bool) -> Result<Brief> {
        let mut brief = self.brief(Task::Revise, plan, version, self.pending_edit(plan, version)?.as_ref())?;
        if to_file {
            brief.text_place = TextPlace::WorkFile(self.write_work_file(plan, brief.document.text())?);
        }
        Ok(brief)
    }

    /// The answer to an agent that asks to revise. A long plan goes in the work file unasked, to be edited in place.
    pub fn revise_for_agent(&self, plan: &Plan, version: &Version, to_file: bool) -> Result<String> {
        let mut brief = self.revise(plan, version, to_file)?;
        let text = brief.document.text();
        let is_too_long = !to_file && !fits_one_answer(&brief.markdown());
        if is_too_long && !self.has_uncaptured_changes(&self.callers_folder(), plan, text)? {
            brief.text_place = TextPlace::WorkFile(self.write_work_file(plan, text)?);
        }
        self.deliver_brief(&brief)
    }

    /// With `mark`, records that a build of this version has begun, and how to return to it.
    pub fn execute(&self, plan: &Plan, version: &Version, mark: bool) -> Result<Brief> {
        if !mark {
            return self.brief(Task::Execute, plan, version, None);
        }
        let build = Noted::new(version.commit, self.actor(), Action::Execute { session: self.session()? });
        self.record_launch(&plan.id, build.event.id.clone())?;
        self.write(&plan.id, &[build])?;
        self.brief(Task::Execute, &self.load(&plan.id)?, version, None)
    }
}
