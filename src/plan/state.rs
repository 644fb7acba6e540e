//! Where a plan stands, derived from its events.

use super::{Action, Noted, Plan, PlanId, Version};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    New,
    ChangesRequested,
    Approved,
    Building,
    Built,
    Archived,
}

impl State {
    pub fn label(self) -> &'static str {
        match self {
            State::New => "new",
            State::ChangesRequested => "changes requested",
            State::Approved => "approved",
            State::Building => "building",
            State::Built => "built",
            State::Archived => "archived",
        }
    }
}

impl Plan {
    pub fn events_on<'a>(&'a self, version: &'a Version) -> impl DoubleEndedIterator<Item = &'a Noted> {
        self.events.iter().filter(|noted| noted.on == version.commit)
    }

    /// Everyone's approvals of a version. One that adds no words to an earlier one by the same hand is left out.
    pub fn approvals<'a>(&'a self, version: &'a Version) -> impl Iterator<Item = &'a Noted> {
        let mut seen = FxHashSet::default();
        self.events_on(version).filter(move |noted| match &noted.event.action {
            Action::Approve { text } => {
                seen.insert((&noted.event.by.author, &noted.event.by.agent, self.is_own_approval(noted)))
                    || !text.is_empty()
            }
            _ => false,
        })
    }

    /// Those that do not make it approved here: an agent's, or from another clone.
    pub fn others_approvals<'a>(&'a self, version: &'a Version) -> impl Iterator<Item = &'a Noted> {
        self.approvals(version).filter(|noted| !self.is_own_approval(noted))
    }

    pub fn is_own_approval(&self, noted: &Noted) -> bool {
        matches!(noted.event.action, Action::Approve { .. })
            && self.own_approvals.contains(&(noted.event.id.clone(), noted.on))
    }

    pub fn is_approved(&self, version: &Version) -> bool {
        self.events_on(version).any(|noted| self.is_own_approval(noted))
    }

    /// The version that a person in this clone approved last.
    pub fn approved(&self) -> Option<&Version> {
        self.version(self.events.iter().rfind(|noted| self.is_own_approval(noted))?.on)
    }

    /// Each time that a build began, oldest first.
    pub fn builds(&self) -> impl DoubleEndedIterator<Item = &Noted> {
        self.events.iter().filter(|noted| matches!(noted.event.action, Action::Execute { .. }))
    }

    pub fn is_archived(&self) -> bool {
        let mut changes = self.events.iter().map(|noted| &noted.event.action);
        changes.rfind(|action| matches!(action, Action::Archive | Action::Unarchive)) == Some(&Action::Archive)
    }

    /// Each rename's old id and new one, oldest first.
    pub fn renames(&self) -> impl DoubleEndedIterator<Item = [&PlanId; 2]> {
        self.events.iter().filter_map(|noted| match &noted.event.action {
            Action::Rename { from, to } => Some([from, to]),
            _ => None,
        })
    }

    /// The other ids that the plan has had, in any clone. Two clones may each have renamed it.
    pub fn aliases(&self) -> impl Iterator<Item = &PlanId> {
        self.renames().flatten().filter(|id| **id != self.id)
    }

    /// Whatever happened last to `version`: a request for changes, an approval, or the start of a build.
    pub fn state_of(&self, version: &Version) -> State {
        let round: Vec<_> = self.round(version).map(|version| version.commit).collect();
        let (mut settled, mut reopened) = (FxHashSet::default(), FxHashSet::default());
        let (mut is_discarded, mut is_pressed, mut undone) = (false, false, FxHashSet::default());
        for noted in self.events.iter().rev() {
            let here = noted.on == version.commit;
            if let Action::Reply { to, .. } | Action::Reopen { to } = &noted.event.action {
                is_pressed |= here && noted.event.by.agent.is_none() && !settled.contains(to);
            }
            match &noted.event.action {
                Action::Reopen { to } if !settled.contains(to) => _ = reopened.insert(to),
                Action::Resolve { to } if !reopened.contains(to) => _ = settled.insert(to),
                Action::Retract { to } => _ = settled.insert(to),
                Action::Discard => is_discarded = true,
                Action::Done { line, undone: true, .. } if here && !is_discarded => _ = undone.insert(line),
                Action::Done { line, .. } if undone.contains(line) => {}
                Action::Built { .. } if here && undone.is_empty() => return State::Built,
                Action::Execute { .. } | Action::Done { .. } if here && !is_discarded => return State::Building,
                Action::Approve { .. } if here && self.is_own_approval(noted) => return State::Approved,
                Action::Comment(comment)
                    if round.contains(&noted.on)
                        && comment.asks_for_something()
                        && !settled.contains(&noted.event.id) =>
                {
                    return State::ChangesRequested;
                }
                _ => {}
            }
        }
        if is_pressed || version.is_reviewers_edit() { State::ChangesRequested } else { State::New }
    }

    pub fn state(&self) -> State {
        if self.is_archived() { State::Archived } else { self.state_of(self.latest()) }
    }
}
