//! Noticing that a version leaves out work that came before it.

use crate::document::{Document, diff::LineEdit};
use crate::git::merge_texts;
use crate::plan::{Actor, Plan, Version};
use crate::review::undone_edits;
use crate::text::{count, one_line};
use crate::workspace::Workspace;
use anyhow::Result;
use std::sync::Arc;

/// Keep warning about an undone edit for this many unread revisions.
const MAX_UNREAD: usize = 8;

/// The version with the reviewer's edits that `version` should keep: the last, unless they have read one since.
fn edit_to_keep<'p>(workspace: &Workspace, plan: &'p Plan, version: &'p Version) -> Option<&'p Version> {
    let ancestors = || plan.lineage(version).skip(1).take(MAX_UNREAD);
    let edit_at = |ancestor: &'p Version| {
        let overlooked = plan.edited_successors(ancestor).into_iter().rfind(|edit| edit.number < version.number);
        overlooked.or(Some(ancestor)).filter(|edit| edit.is_reviewers_edit() && edit.branch == ancestor.branch)
    };
    let (between, edit) = ancestors().enumerate().find_map(|(n, ancestor)| Some((n, edit_at(ancestor)?)))?;
    let is_unread = |ancestor: &Version| {
        ancestor.is_agents()
            && !plan.snapshot().was_reviewed_by_a_person(ancestor.commit)
            && !workspace.store.seen().contains(&ancestor.commit)
    };
    (version.is_agents() && ancestors().take(between).all(is_unread)).then_some(edit)
}

/// The reviewer's edits that the text of `version` does not keep.
pub(crate) fn undone(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    text: &Arc<Document>,
) -> Result<Vec<LineEdit>> {
    let Some(edited) = edit_to_keep(workspace, plan, version) else { return Ok(Vec::new()) };
    let before = plan.round(edited).last().unwrap_or(edited);
    Ok(undone_edits(&workspace.store.document(before)?, &workspace.store.document(edited)?, text))
}

/// A warning for each piece of earlier work that `version` leaves out.
pub fn lost_work(workspace: &Workspace, plan: &Plan, version: &Version, text: &Arc<Document>) -> Result<Vec<String>> {
    let name = version.name();
    let undone = undone(workspace, plan, version, text)?;
    let undid = undone.split_first().map(|(first, rest)| {
        let more = if rest.is_empty() { String::new() } else { format!(", and {}", count(rest.len(), "other")) };
        format!("{name} undid the reviewer's edit {}{more}", first.describe())
    });
    // Skipping a reviewer's edit (above) or another clone's version (below) matters only if its text is missing.
    let rivals = plan.rivals(version);
    let other = plan.passed_over(version).filter(|other| {
        !(other.is_reviewers_edit() && version.is_agents()) && rivals.iter().all(|(tip, _)| tip.commit != other.commit)
    });
    let other = other.map(Version::name).map(|other| {
        format!("{name} was not made from {other}. `planx diff {} {other} {name}` shows how they differ.", plan.id)
    });
    let mut lost_work: Vec<String> = undid.into_iter().chain(other).collect();
    for (tip, fork) in rivals {
        let is_decided =
            plan.lineage(version).skip(1).take_while(|v| v.number >= tip.number).any(|v| plan.is_approved(v));
        if !is_decided
            && merge_texts(&workspace.store.text(fork)?, text.text(), &workspace.store.text(tip)?).as_deref()
                != Some(text.text())
        {
            let who = one_line(Actor::name_in(&tip.author), 60);
            let tip = tip.name();
            let fork = fork.name();
            lost_work.push(format!(
                "{name} was not made from {tip}, which {who} made meanwhile. `planx diff {} {fork} {tip}` shows what it lacks.",
                plan.id
            ));
        }
    }
    Ok(lost_work)
}
