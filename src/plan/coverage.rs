//! What an approval covers, and the plan cut down to that.

use super::{Action, Actor, ContentHash, Decision, Discussion, ObjectId, Plan, Version, VersionEvent, stored_id};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// All that a person was shown when they approved, by content.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// The version's files.
    pub tree: ObjectId,
    /// The comments, replies and verdicts that go to a builder, in the order to replay them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<ContentHash>,
    /// The shared pins. Private ones are recorded only in this clone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pins: Vec<ContentHash>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<ContentHash>,
    /// The approver's other earlier words. They go to no builder, and they do not end this approval.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<ContentHash>,
}

/// Whether an event can end its author's approval if it comes later.
fn can_end_an_approval(action: &Action) -> bool {
    let is_in_thread = action.thread().is_some() && !matches!(action, Action::Resolve { .. });
    is_in_thread || matches!(action, Action::Comment(_) | Action::Approve { .. } | Action::Reject { .. })
}

/// An event that was set apart from a later line with its id gets that id back, since the later line is not here.
fn restore_ids(events: &mut [VersionEvent]) {
    let ids = events.iter().flat_map(|noted| [Some(noted.event.id.as_str()), noted.event.action.thread()]).flatten();
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    for id in ids {
        *uses.entry(id.into()).or_default() += 1;
    }
    let taken: FxHashSet<String> = events.iter().map(|noted| noted.event.id.clone()).collect();
    for event in events.iter_mut().map(|noted| &mut noted.event) {
        if uses[&event.id] == 1 && !taken.contains(stored_id(&event.id)) {
            event.id = stored_id(&event.id).into();
        }
    }
}

impl Plan {
    /// The hashes of the events that these threads and decisions are made of, in replay order.
    pub fn hashes_of<'a>(
        &self,
        discussions: impl IntoIterator<Item = &'a Discussion>,
        decisions: impl IntoIterator<Item = &'a Decision>,
    ) -> Vec<ContentHash> {
        let mut positions: Vec<usize> = decisions.into_iter().map(|decision| decision.position).collect();
        for discussion in discussions {
            positions.extend(&discussion.positions);
        }
        positions.sort_unstable();
        positions.into_iter().map(|position| self.hash_at(position).clone()).collect()
    }

    /// What `approver` has said that could end an approval, other than the events `covered`.
    pub fn superseded_by(&self, approver: &Actor, covered: &[ContentHash]) -> Vec<ContentHash> {
        let covered: FxHashSet<&ContentHash> = covered.iter().collect();
        let mut superseded = Vec::new();
        for (position, noted) in self.events().iter().enumerate() {
            let is_theirs = noted.event.by == *approver && can_end_an_approval(&noted.event.action);
            if is_theirs && !covered.contains(self.hash_at(position)) {
                superseded.push(self.hash_at(position).clone());
            }
        }
        superseded
    }

    /// The events that these hashes name, in their order.
    fn events_named(&self, hashes: &[ContentHash]) -> Vec<VersionEvent> {
        let positions = hashes.iter().filter_map(|hash| self.position_of_hash(hash));
        positions.map(|position| self.events()[position].clone()).collect()
    }

    /// The hashes of the events that an approval from 0.1.0 covers: those of `then`, which is the plan as it was
    /// stored at that moment, and the approver's own that went into git together with the approval.
    pub fn hashes_before(&self, approval: &Decision, then: &Plan) -> Vec<ContentHash> {
        let mut hashes = Vec::new();
        for (position, noted) in self.events().iter().enumerate() {
            let hash = self.hash_at(position);
            let is_own_earlier = noted.event.by == approval.by && position < approval.position;
            if is_own_earlier || then.position_of_hash(hash).is_some() {
                hashes.push(hash.clone());
            }
        }
        hashes
    }

    /// The plan as an approval has it: the versions up to the approved one, the `covered` events, and the approval.
    pub fn excerpt(&self, approved: &Version, approval: &Decision, covered: &[ContentHash]) -> Plan {
        let mut events = self.events_named(covered);
        events.push(self.events()[approval.position].clone());
        restore_ids(&mut events);
        let versions =
            self.versions.iter().filter(|other| other.number < approved.number || other.commit == approved.commit);
        self.with_only(versions.cloned().collect(), events)
    }
}
