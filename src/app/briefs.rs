//! Briefing an agent to revise or to build.

use super::{App, approval::Covered};
use crate::document::Document;
use crate::document::diff::{LineEdit, line_edits};
use crate::plan::{Action, ImportedEdit, Noted, Plan, Version};
use crate::review::{Brief, Circumstances, Subject, Task, TextPlace, asks_for_something, fits_one_answer};
use anyhow::Result;
use std::sync::Arc;

impl App {
    /// `edited` is the version's text with edits that are still in a journal.
    pub fn document(&self, version: &Version, edited: Option<&Arc<str>>) -> Result<Arc<Document>> {
        edited.map_or_else(|| self.store.document(version), |text| Ok(Arc::new(Document::parse(text.to_string()))))
    }

    pub fn subject(&self, version: &Version, edited: Option<&Arc<str>>) -> Result<Subject> {
        self.document(version, edited).map(Subject::of_one)
    }

    /// What the review of `version` has rewritten. `document` is its text, with any edits still in a journal.
    fn edits(
        &self,
        plan: &Plan,
        version: &Version,
        document: &Arc<Document>,
        is_edited: bool,
    ) -> Result<Vec<LineEdit>> {
        let unedited = plan.round(version).last().filter(|first| is_edited || first.commit != version.commit);
        let mut edits = match unedited {
            Some(first) => line_edits(&*self.store.document(first)?, document),
            None => Vec::new(),
        };
        for (_, edit) in plan.snapshot().imported_edits.iter().filter(|(on, _)| *on == version.commit) {
            let ImportedEdit { line, before, after } = edit.clone();
            edits.push(LineEdit { line: line as usize, before, after });
        }
        Ok(edits)
    }

    /// The version's text as an unfinished review has edited it.
    pub(super) fn pending_edit(&self, plan: &Plan, version: &Version) -> Result<Option<Arc<str>>> {
        Ok(self.store.pending(&plan.id, None)?.edit_of(version.commit).cloned())
    }

    /// Whether the review asks for a revision.
    pub(super) fn is_asked(&self, plan: &Plan, version: &Version, edited: Option<&Arc<str>>) -> Result<bool> {
        let document = self.document(version, edited)?;
        let edits = self.edits(plan, version, &document, edited.is_some())?;
        Ok(asks_for_something(&edits, &self.threads(plan, version, &document)?))
    }

    fn circumstances(&self, task: Task, plan: &Plan, version: &Version, text: &Arc<Document>) -> Result<Circumstances> {
        Ok(Circumstances {
            edited_successor: plan.edited_successors(version).pop().cloned(),
            newer: Some(plan.head_of(version)).filter(|head| head.commit != version.commit).cloned(),
            is_being_edited: task.is_building() && self.pending_edit(plan, version)?.is_some(),
            cautions: self.cautions(plan, version, text)?,
        })
    }

    /// For a build of an approved version, the review is exactly what the approval covers.
    pub(super) fn brief(&self, task: Task, plan: &Plan, version: &Version, edited: Option<&Arc<str>>) -> Result<Brief> {
        let Covered { plan: covered, pins, left_out } =
            if task.is_building() { self.as_approved(plan, version)? } else { self.as_it_is(plan)? };
        let document = self.document(version, edited)?;
        let mut circumstances = self.circumstances(task, plan, version, &document)?;
        circumstances.cautions.extend(left_out);
        let mut brief = Brief {
            task,
            version: version.clone(),
            text_place: TextPlace::Included,
            edits: self.edits(&covered, version, &document, edited.is_some())?,
            threads: self.threads(&covered, version, &document)?,
            pins: self.pins_with(pins)?,
            tasks: Vec::new(),
            drift: Vec::new(),
            circumstances,
            plan: covered,
            document,
        };
        if task.is_building() {
            brief.tasks = self.tasks(plan, &brief.document)?;
            brief.drift = self.drift_in(plan, version, &brief.document, &brief.pins);
        }
        Ok(brief)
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
