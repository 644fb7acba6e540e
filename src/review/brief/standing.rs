//! Where a plan stands: the sentences that open a brief.

use super::Brief;
use crate::plan::{Action, Actor, Noted, State};
use crate::text::one_line;

impl Brief {
    pub(super) fn standing(&self) -> Vec<String> {
        let name = self.version.name();
        let mut sentences = Vec::new();
        if let Some(edited) = self.edited_successor() {
            sentences
                .push(format!("The reviewer edited {name}. {} holds their edits, and {name} does not.", edited.name()));
        } else if self.plan.head_of(&self.version).commit != self.version.commit {
            sentences.push(format!("A newer version exists: {}.", self.plan.head_of(&self.version).name()));
        }
        sentences.extend_from_slice(&self.cautions);
        if self.is_being_edited {
            sentences.push(format!("An unfinished review has edits to {name} that this text does not hold."));
        }
        if let Some(outcome) = self.review_outcome() {
            sentences.push(outcome);
        }
        for approval in self.plan.approvals(&self.version) {
            let sentence = format!("Approved by {}.", self.approver(approval));
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        if self.task.is_building() && !self.plan.is_approved(&self.version) {
            sentences.push(format!("No person has approved {name} in this clone."));
        }
        sentences
    }

    fn review_outcome(&self) -> Option<String> {
        let name = self.version.name();
        if self.task.is_building() && self.are_changes_requested() {
            return Some(format!("Changes were requested on {name}, and have not been made."));
        }
        if !self.was_reviewed(&self.version) && !self.version.is_reviewers_edit() && self.edits.is_empty() {
            let open = if self.asks_for_something() { " Comments on earlier versions are still open." } else { "" };
            return Some(format!("Nobody has reviewed {name} yet.{open}"));
        }
        let has_note = self.approval_notes(&self.version).next().is_some();
        let is_silent = !self.asks_for_something() && !has_note && self.edited_successor().is_none();
        is_silent.then(|| format!("The review of {name} asked for nothing."))
    }

    /// Whether the review's last word is a request, whatever has been built since.
    pub(super) fn are_changes_requested(&self) -> bool {
        let mut reviewed = self.plan.clone();
        reviewed.events.retain(|noted| {
            !matches!(noted.event.action, Action::Execute { .. } | Action::Done { .. } | Action::Built { .. })
        });
        let is_requested = reviewed.state_of(&self.version) == State::ChangesRequested;
        // A reviewer's own edits are already made.
        is_requested && self.threads.iter().any(|thread| thread.is_waiting())
    }

    /// Who approved, and why that does not count here if it does not.
    pub(super) fn approver(&self, approval: &Noted) -> String {
        let by = &approval.event.by;
        let name = one_line(by.name(), 80);
        if by.agent.is_some() {
            format!("{name}, an agent of {}", one_line(Actor::name_in(&by.author), 80))
        } else if self.plan.is_own_approval(approval) {
            name
        } else {
            format!("{name}, in another clone")
        }
    }
}
