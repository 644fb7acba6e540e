//! Builds that have begun or ended, and the tasks that were marked on the way.

use super::{Position, Snapshot, State};
use crate::plan::{Action, Actor, ObjectId, VersionEvent};
use jiff::Timestamp;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BuildStart {
    pub id: String,
    pub on: ObjectId,
    pub by: Actor,
    pub time: Timestamp,
    pub(super) position: Position,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TaskMark {
    pub on: ObjectId,
    /// The task's line in that version, from 1.
    pub line: u32,
    pub is_done: bool,
    pub by: Actor,
    /// Its author had begun a build by then. Any other mark is only a claim.
    pub is_from_build: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Milestone {
    Began,
    TaskDone(u32),
    Finished,
}

/// The milestones that still count, oldest first, each with its version.
#[derive(Debug, Default)]
pub(super) struct Progress {
    milestones: Vec<(Position, ObjectId, Milestone)>,
}

impl Progress {
    /// `Building` or `Built`, and since when.
    pub(super) fn state_of(&self, version: ObjectId) -> Option<(Position, State)> {
        let (position, _, milestone) = self.milestones.iter().rfind(|(_, on, _)| *on == version)?;
        Some((*position, if *milestone == Milestone::Finished { State::Built } else { State::Building }))
    }

    /// A task that is open again takes back its own mark, and the end of the build.
    fn undo_task(&mut self, version: ObjectId, line: u32) {
        let taken_back = [Milestone::TaskDone(line), Milestone::Finished];
        self.milestones.retain(|(_, on, milestone)| *on != version || !taken_back.contains(milestone));
    }
}

impl Snapshot {
    pub(super) fn record_progress(&mut self, position: Position, noted: &VersionEvent) {
        let event = &noted.event;
        let milestone = match event.action {
            Action::Execute { .. } => {
                let by = event.by.clone();
                self.builds.push(BuildStart { id: event.id.clone(), on: noted.on, by, time: event.time, position });
                Milestone::Began
            }
            Action::Done { line, undone, .. } => {
                let is_from_build = self.builds.iter().any(|build| build.by.author == event.by.author);
                let by = event.by.clone();
                self.task_marks.push(TaskMark { on: noted.on, line, is_done: !undone, by, is_from_build });
                if undone {
                    return self.progress.undo_task(noted.on, line);
                }
                Milestone::TaskDone(line)
            }
            Action::Built { commit } => {
                self.applied.extend(commit);
                Milestone::Finished
            }
            Action::Discard => return self.progress.milestones.retain(|(.., kept)| *kept == Milestone::Finished),
            _ => return,
        };
        self.progress.milestones.push((position, noted.on, milestone));
    }
}
