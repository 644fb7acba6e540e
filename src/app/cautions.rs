//! Noticing that a version leaves out work that came before it.

use super::App;
use crate::document::{Document, diff::LineEdit};
use crate::git::merge_texts;
use crate::plan::{Actor, Plan, Version};
use crate::review::undone_edits;
use crate::text::{count, one_line};
use anyhow::Result;
use std::sync::Arc;

/// How many revisions in a row, with nobody reading them, an edit is held to.
const MAX_UNREAD: usize = 8;

impl App {
    /// The version with the reviewer's edits that `version` should keep: the last, unless they have read one since.
    fn edit_to_keep<'p>(&self, plan: &'p Plan, version: &'p Version) -> Option<&'p Version> {
        let ancestors = || plan.lineage(version).skip(1).take(MAX_UNREAD);
        let edit_at = |ancestor: &'p Version| {
            let overlooked = plan.edited_successors(ancestor).into_iter().rfind(|edit| edit.number < version.number);
            overlooked.or(Some(ancestor)).filter(|edit| edit.is_reviewers_edit() && edit.branch == ancestor.branch)
        };
        let (between, edit) = ancestors().enumerate().find_map(|(n, ancestor)| Some((n, edit_at(ancestor)?)))?;
        let is_unread = |ancestor: &Version| {
            ancestor.is_agents()
                && !plan.snapshot().was_reviewed_by_a_person(ancestor.commit)
                && !self.store.seen().contains(&ancestor.commit)
        };
        (version.is_agents() && ancestors().take(between).all(is_unread)).then_some(edit)
    }

    /// The reviewer's edits that the text of `version` does not keep.
    pub(super) fn undone(&self, plan: &Plan, version: &Version, text: &Arc<Document>) -> Result<Vec<LineEdit>> {
        let Some(edited) = self.edit_to_keep(plan, version) else { return Ok(Vec::new()) };
        let before = plan.round(edited).last().unwrap_or(edited);
        Ok(undone_edits(&self.store.document(before)?, &self.store.document(edited)?, text))
    }

    /// What a reader of `version` should know that it lacks, a sentence each.
    pub fn cautions(&self, plan: &Plan, version: &Version, text: &Arc<Document>) -> Result<Vec<String>> {
        let (name, undone) = (version.name(), self.undone(plan, version, text)?);
        let undid = undone.split_first().map(|(first, rest)| {
            let more = if rest.is_empty() { String::new() } else { format!(", and {}", count(rest.len(), "other")) };
            format!("{name} undid the reviewer's edit {}{more}", first.describe())
        });
        // An edit that an agent overlooked, and another clone's work, are judged by the text.
        let rivals = plan.rivals(version);
        let other = plan.passed_over(version).filter(|other| {
            !(other.is_reviewers_edit() && version.is_agents())
                && rivals.iter().all(|(tip, _)| tip.commit != other.commit)
        });
        let other = other.map(Version::name).map(|other| {
            format!("{name} was not made from {other}. `planx diff {} {other} {name}` shows how they differ.", plan.id)
        });
        let mut cautions: Vec<String> = undid.into_iter().chain(other).collect();
        for (tip, fork) in rivals {
            let is_decided =
                plan.lineage(version).skip(1).take_while(|v| v.number >= tip.number).any(|v| plan.is_approved(v));
            if !is_decided
                && merge_texts(&self.store.text(fork)?, text.text(), &self.store.text(tip)?).as_deref()
                    != Some(text.text())
            {
                let (who, tip, fork) = (one_line(Actor::name_in(&tip.author), 60), tip.name(), fork.name());
                cautions.push(format!(
                    "{name} was not made from {tip}, which {who} made meanwhile. `planx diff {} {fork} {tip}` shows what it lacks.",
                    plan.id
                ));
            }
        }
        Ok(cautions)
    }
}
