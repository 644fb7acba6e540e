//! Where a plan stands: the sentences that open a brief.

use super::Brief;
use crate::plan::{Actor, Decision, Version};
use crate::text::one_line;

/// What has gone on around a version, outside its own review.
#[derive(Debug, Clone, Default)]
pub struct Circumstances {
    /// The version that a reviewer made by editing this one.
    pub edited_successor: Option<Version>,
    /// The newest version on its branch, if that is another.
    pub newer: Option<Version>,
    /// An unfinished review has edits that the text does not hold.
    pub is_being_edited: bool,
    /// What this version leaves out, a sentence each.
    pub lost_work: Vec<String>,
}

impl Circumstances {
    fn describe(&self, name: &str) -> Vec<String> {
        let mut sentences = Vec::new();
        if let Some(edited) = &self.edited_successor {
            sentences
                .push(format!("The reviewer edited {name}. {} holds their edits, and {name} does not.", edited.name()));
        } else if let Some(newer) = &self.newer {
            sentences.push(format!("A newer version exists: {}.", newer.name()));
        }
        sentences.extend_from_slice(&self.lost_work);
        if self.is_being_edited {
            sentences.push(format!("An unfinished review has edits to {name} that this text does not hold."));
        }
        sentences
    }
}

impl Brief {
    /// Whether this is the brief that an approval gives. Nothing that came after the approval is in it.
    pub(super) fn is_as_approved(&self) -> bool {
        self.task.is_building() && self.plan.is_approved(&self.version)
    }

    /// What to tell whoever asked for an approved brief, beside it.
    pub fn notices(&self) -> Vec<String> {
        if self.is_as_approved() { self.circumstances.describe(&self.version.name()) } else { Vec::new() }
    }

    pub(super) fn standing(&self) -> Vec<String> {
        let name = self.version.name();
        let mut sentences = if self.is_as_approved() { Vec::new() } else { self.circumstances.describe(&name) };
        if let Some(outcome) = self.review_outcome() {
            sentences.push(outcome);
        }
        for approval in self.plan.approvals(&self.version) {
            let sentence = format!("Approved by {}.", approver(approval));
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        if self.task.is_building() && !self.is_as_approved() {
            sentences.push(format!("No person has approved {name} in this clone."));
        }
        sentences
    }

    fn review_outcome(&self) -> Option<String> {
        let name = self.version.name();
        if self.is_as_approved() {
            return None;
        }
        if self.task.is_building() && self.plan.are_changes_requested(&self.version) {
            return Some(format!("Changes were requested on {name}, and have not been made."));
        }
        if !self.was_reviewed(&self.version) && !self.version.is_reviewers_edit() && self.edits.is_empty() {
            let open = if self.asks_for_something() { " Comments on earlier versions are still open." } else { "" };
            return Some(format!("Nobody has reviewed {name} yet.{open}"));
        }
        let has_note = self.approval_notes(&self.version).next().is_some();
        if self.asks_for_something() || has_note || self.circumstances.edited_successor.is_some() {
            return None;
        }
        if self.threads.iter().any(|thread| thread.is_answered() && (thread.is_current || thread.is_raised_again)) {
            return Some(format!("Every comment on {name} has been answered."));
        }
        Some(format!("The review of {name} asked for nothing."))
    }
}

/// Who approved, and why that does not count here if it does not.
pub(super) fn approver(approval: &Decision) -> String {
    let name = one_line(approval.by.name(), 80);
    if !approval.by.is_person() {
        format!("{name}, an agent of {}", one_line(Actor::name_in(&approval.by.author), 80))
    } else if approval.is_own {
        name
    } else {
        format!("{name}, in another clone")
    }
}
