//! The one replay of a plan's events. Lists, briefs, hooks, builds and screens read the result, and not the events.

mod decisions;
mod discussions;
mod news;
mod progress;
mod state;

pub use decisions::Decision;
pub use discussions::{Discussion, Raised, Reply, Request};
pub use news::{ReviewNews, Told};
pub use progress::{BuildStart, TaskMark};
pub use state::{State, WaitingOn};

use super::{Action, Actor, ImportedEdit, ObjectId, Plan, PlanId};
use rustc_hash::{FxHashMap, FxHashSet};

/// An event's place in the replay. A greater one happened later.
pub type Position = usize;

#[derive(Debug, Default)]
pub struct Snapshot {
    /// Oldest first. A deleted comment has one only while it holds other people's replies.
    pub discussions: Vec<Discussion>,
    /// Every approval and request for changes, oldest first, including those that have ended.
    pub decisions: Vec<Decision>,
    pub builds: Vec<BuildStart>,
    /// The commits that builds were applied as.
    pub applied: Vec<ObjectId>,
    pub task_marks: Vec<TaskMark>,
    /// Lines that a reviewer rewrote in a tool that made no version for it, each with its version.
    pub imported_edits: Vec<(ObjectId, ImportedEdit)>,
    /// Each rename's old id and new one, oldest first.
    pub renames: Vec<[PlanId; 2]>,
    /// Each deleted branch's name, and its newest version at the time.
    pub deleted_branches: Vec<(String, ObjectId)>,
    pub is_archived: bool,
    /// Everyone who has said or done anything.
    pub participants: FxHashSet<Actor>,
    /// The versions that someone has commented on, decided on, or read to the end, and whether a person has.
    reviewed: FxHashMap<ObjectId, bool>,
    progress: progress::Progress,
}

impl Snapshot {
    pub(super) fn replay(plan: &Plan) -> Snapshot {
        let discussions = discussions::replay(plan);
        let decisions = decisions::replay(plan, &discussions);
        let mut snapshot = Snapshot { discussions, decisions, ..Snapshot::default() };
        for (position, noted) in plan.events().iter().enumerate() {
            snapshot.record_progress(position, noted);
            if !snapshot.participants.contains(&noted.event.by) {
                snapshot.participants.insert(noted.event.by.clone());
            }
            match &noted.event.action {
                Action::Review | Action::Approve { .. } | Action::Reject { .. } | Action::Comment(_) => {
                    *snapshot.reviewed.entry(noted.on).or_default() |= noted.event.by.is_person();
                }
                action if action.thread().is_some() && noted.event.by.is_person() => {
                    snapshot.reviewed.insert(noted.on, true);
                }
                Action::Edit(edit) => snapshot.imported_edits.push((noted.on, edit.clone())),
                Action::Rename { from, to } => snapshot.renames.push([from.clone(), to.clone()]),
                Action::DeleteBranch { name } => snapshot.deleted_branches.push((name.clone(), noted.on)),
                Action::Archive => snapshot.is_archived = true,
                Action::Unarchive => snapshot.is_archived = false,
                _ => {}
            }
        }
        snapshot
    }

    pub fn was_reviewed(&self, version: ObjectId) -> bool {
        self.reviewed.contains_key(&version)
    }

    pub fn was_reviewed_by_a_person(&self, version: ObjectId) -> bool {
        self.reviewed.get(&version) == Some(&true)
    }

    /// Whether there is a comment or a reply with this id.
    pub fn has_remark(&self, id: &str) -> bool {
        self.discussions.iter().any(|thread| thread.id == id || thread.replies.iter().any(|reply| reply.id == id))
    }

    /// How many comments and replies there are.
    pub fn remark_count(&self) -> usize {
        self.discussions.iter().map(|discussion| 1 + discussion.replies.len()).sum()
    }
}

impl Plan {
    pub fn is_archived(&self) -> bool {
        self.snapshot().is_archived
    }

    /// Each rename's old id and new one, oldest first.
    pub fn renames(&self) -> impl DoubleEndedIterator<Item = [&PlanId; 2]> {
        self.snapshot().renames.iter().map(|[from, to]| [from, to])
    }

    /// The other ids that the plan has had, in any clone. Two clones may each have renamed it.
    pub fn aliases(&self) -> impl Iterator<Item = &PlanId> {
        self.renames().flatten().filter(|id| **id != self.id)
    }
}
