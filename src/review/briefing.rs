//! Briefing an agent to revise or to build.

use crate::document::Document;
use crate::document::diff::{LineEdit, line_edits};
use crate::plan::{Action, ImportedEdit, Plan, Version, VersionEvent};
use crate::review::approved;
use crate::review::approved::Covered;
use crate::review::compare;
use crate::review::context;
use crate::review::delivery;
use crate::review::drift;
use crate::review::journal;
use crate::review::lost_work;
use crate::review::progress;
use crate::review::work_file;
use crate::review::{Brief, Circumstances, Subject, Task, TextPlace, asks_for_something, fits_one_answer};
use crate::workspace::Workspace;
use anyhow::Result;
use std::sync::Arc;

/// `edited` is the version's text with edits that are still in a journal.
pub fn document(workspace: &Workspace, version: &Version, edited: Option<&Arc<str>>) -> Result<Arc<Document>> {
    edited.map_or_else(|| workspace.store.document(version), |text| Ok(Arc::new(Document::parse(text.to_string()))))
}

pub fn subject(workspace: &Workspace, version: &Version, edited: Option<&Arc<str>>) -> Result<Subject> {
    document(workspace, version, edited).map(Subject::of_one)
}

/// What the review of `version` has rewritten. `document` is its text, with any edits still in a journal.
fn edits(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    document: &Arc<Document>,
    is_edited: bool,
) -> Result<Vec<LineEdit>> {
    let unedited = plan.round(version).last().filter(|first| is_edited || first.commit != version.commit);
    let mut edits = match unedited {
        Some(first) => line_edits(&*workspace.store.document(first)?, document),
        None => Vec::new(),
    };
    for (_, edit) in plan.snapshot().imported_edits.iter().filter(|(on, _)| *on == version.commit) {
        let ImportedEdit { line, before, after } = edit.clone();
        edits.push(LineEdit { line: line as usize, before, after });
    }
    Ok(edits)
}

/// The version's text as an unfinished review has edited it.
pub(crate) fn pending_edit(workspace: &Workspace, plan: &Plan, version: &Version) -> Result<Option<Arc<str>>> {
    Ok(workspace.store.pending(&plan.id, None)?.edit_of(version.commit).cloned())
}

/// Whether the review asks for a revision.
pub(crate) fn is_asked(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    edited: Option<&Arc<str>>,
) -> Result<bool> {
    let document = document(workspace, version, edited)?;
    let edits = edits(workspace, plan, version, &document, edited.is_some())?;
    Ok(asks_for_something(&edits, &compare::threads(workspace, plan, version, &document)?))
}

fn circumstances(
    workspace: &Workspace,
    task: Task,
    plan: &Plan,
    version: &Version,
    text: &Arc<Document>,
) -> Result<Circumstances> {
    Ok(Circumstances {
        edited_successor: plan.edited_successors(version).pop().cloned(),
        newer: Some(plan.head_of(version)).filter(|head| head.commit != version.commit).cloned(),
        is_being_edited: task.is_building() && pending_edit(workspace, plan, version)?.is_some(),
        lost_work: lost_work::lost_work(workspace, plan, version, text)?,
    })
}

/// For a build of an approved version, the review is exactly what the approval covers.
pub(crate) fn brief(
    workspace: &Workspace,
    task: Task,
    plan: &Plan,
    version: &Version,
    edited: Option<&Arc<str>>,
) -> Result<Brief> {
    let Covered { plan: covered, pins, left_out } = if task.is_building() {
        approved::as_approved(workspace, plan, version)?
    } else {
        approved::as_it_is(workspace, plan)?
    };
    let document = document(workspace, version, edited)?;
    let mut circumstances = circumstances(workspace, task, plan, version, &document)?;
    circumstances.lost_work.extend(left_out);
    let mut brief = Brief {
        task,
        version: version.clone(),
        text_place: TextPlace::Included,
        edits: edits(workspace, &covered, version, &document, edited.is_some())?,
        threads: compare::threads(workspace, &covered, version, &document)?,
        pins: context::pins_with(workspace, pins)?,
        tasks: Vec::new(),
        drift: Vec::new(),
        circumstances,
        plan: covered,
        document,
    };
    if task.is_building() {
        brief.tasks = progress::tasks_of(workspace, plan, &brief.document)?;
        brief.drift = drift::drift_in(workspace, plan, version, &brief.document, &brief.pins);
    }
    Ok(brief)
}

pub fn revise(workspace: &Workspace, plan: &Plan, version: &Version, to_file: bool) -> Result<Brief> {
    let mut brief = brief(workspace, Task::Revise, plan, version, pending_edit(workspace, plan, version)?.as_ref())?;
    if to_file {
        brief.text_place = TextPlace::WorkFile(work_file::write_work_file(workspace, plan, brief.document.text())?);
    }
    Ok(brief)
}

/// The answer to an agent that asks to revise. A long plan goes in the work file unasked, to be edited in place.
pub fn revise_for_agent(workspace: &Workspace, plan: &Plan, version: &Version, to_file: bool) -> Result<String> {
    let mut brief = revise(workspace, plan, version, to_file)?;
    let text = brief.document.text();
    let is_too_long = !to_file && !fits_one_answer(&brief.markdown());
    if is_too_long && !work_file::has_uncaptured_changes(workspace, &delivery::callers_folder(workspace), plan, text)? {
        brief.text_place = TextPlace::WorkFile(work_file::write_work_file(workspace, plan, text)?);
    }
    delivery::deliver_brief(workspace, &brief)
}

/// With `mark`, records that a build of this version has begun, and how to return to it.
pub fn execute(workspace: &Workspace, plan: &Plan, version: &Version, mark: bool) -> Result<Brief> {
    if !mark {
        return brief(workspace, Task::Execute, plan, version, None);
    }
    let build = VersionEvent::new(version.commit, workspace.actor(), Action::Execute { session: workspace.session()? });
    workspace.record_launch(&plan.id, build.event.id.clone())?;
    journal::write(workspace, &plan.id, &[build])?;
    brief(workspace, Task::Execute, &workspace.load(&plan.id)?, version, None)
}
