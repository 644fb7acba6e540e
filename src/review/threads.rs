//! Replaying events into threads.

use super::Place;
use crate::plan::{Action, Actor, Comment, Label, LineRange, ObjectId, Plan, Version, builtin_labels};
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreadState {
    /// Its words are still there.
    Open,
    /// They were reworded.
    Changed,
    /// They are gone.
    Outdated,
    /// Someone said so.
    Resolved,
}

impl ThreadState {
    pub fn label(self) -> &'static str {
        match self {
            ThreadState::Open => "open",
            ThreadState::Changed => "changed",
            ThreadState::Outdated => "outdated",
            ThreadState::Resolved => "resolved",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub id: String,
    pub by: Actor,
    pub time: Timestamp,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Thread {
    pub id: String,
    /// The version that the comment was made on, with its number and name.
    pub on: ObjectId,
    pub number: u32,
    pub version: String,
    pub comment: Comment,
    pub by: Actor,
    pub time: Timestamp,
    pub replies: Vec<Reply>,
    pub resolved_by: Option<Actor>,
    /// It was made in the review of the version shown, not carried from an earlier one.
    pub is_current: bool,
    /// A person came back to it in the review of the version shown, with a reply or by reopening it.
    pub is_pressed: bool,
    /// None for a plan-wide note, and until it is placed.
    pub place: Option<Place>,
}

impl Thread {
    pub fn state(&self) -> ThreadState {
        let placed = self.place.as_ref().map_or(ThreadState::Open, |place| place.state);
        if self.resolved_by.is_some() { ThreadState::Resolved } else { placed }
    }

    /// Its lines in the version shown. None for a note, and for words that are gone.
    pub fn lines(&self) -> Option<LineRange> {
        self.place.as_ref().filter(|place| !place.is_gone).map(|place| LineRange::of(place.lines.clone()))
    }

    pub fn section(&self) -> Option<&str> {
        self.place.as_ref()?.section.as_deref()
    }

    /// Whether the next revision still owes it something.
    pub fn is_waiting(&self) -> bool {
        // Rewording what was struck out does not remove it.
        let is_kept =
            self.state() == ThreadState::Changed && self.comment.label.as_deref() == Some(crate::plan::REMOVE);
        self.resolved_by.is_none()
            && self.comment.asks_for_something()
            && (self.is_current || self.is_pressed || is_kept || self.state() == ThreadState::Open)
    }

    /// A person resolved it, so it needs no second look. One that an agent resolved does.
    pub fn is_closed(&self) -> bool {
        self.resolved_by.as_ref().is_some_and(|by| by.agent.is_none())
    }

    pub fn is_answered(&self) -> bool {
        self.replies.last().is_some_and(|reply| reply.by.agent.is_some())
    }

    /// What a reader is shown. A built-in label's instruction goes without saying; any other could hold anything.
    pub fn words(&self) -> String {
        let is_usual = |label: &Label| {
            (Some(&label.name), Some(&label.instruction))
                == (self.comment.label.as_ref(), self.comment.instruction.as_ref())
        };
        if !self.comment.text.is_empty() && builtin_labels().iter().any(is_usual) {
            self.comment.text.clone()
        } else {
            self.request()
        }
    }

    /// The comment's words, after its label's instruction.
    pub fn request(&self) -> String {
        let parts = [self.comment.instruction.as_deref().unwrap_or(""), &self.comment.text];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// The threads that `target` shows, oldest first: its own, and those of earlier versions, except on alternatives
/// that it neither descends from nor has adopted.
pub fn gather(plan: &Plan, target: &Version) -> Vec<Thread> {
    if plan.events.is_empty() {
        return Vec::new();
    }
    let (mut lineage, mut waiting) = (FxHashSet::default(), vec![target]);
    while let Some(version) = waiting.pop() {
        let sources = [plan.parent(version), version.origin.restores.and_then(|commit| plan.version(commit))];
        waiting.extend(sources.into_iter().flatten().filter(|_| !lineage.contains(&version.commit)));
        lineage.insert(version.commit);
    }
    let round: Vec<ObjectId> = plan.round(target).map(|version| version.commit).collect();
    let reaches = |from: &&Version| {
        lineage.contains(&from.commit) || (from.number <= target.number && from.branch == target.branch)
    };
    let (mut threads, mut positions) = (Vec::new(), FxHashMap::default());
    for noted in &plan.events {
        if let Action::Comment(comment) = &noted.event.action
            && let Some(from) = plan.version(noted.on).filter(reaches)
        {
            positions.insert(noted.event.id.as_str(), threads.len());
            threads.push(Some(Thread {
                id: noted.event.id.clone(),
                on: from.commit,
                number: from.number,
                version: from.name(),
                comment: comment.clone(),
                by: noted.event.by.clone(),
                time: noted.event.time,
                replies: Vec::new(),
                resolved_by: None,
                is_current: round.contains(&from.commit),
                is_pressed: false,
                place: None,
            }));
        }
    }
    for noted in &plan.events {
        let (event, Some(to)) = (&noted.event, noted.event.action.thread()) else { continue };
        let Some(slot) = positions.get(to).map(|&at| &mut threads[at]) else { continue };
        let Some(thread) = slot else { continue };
        thread.is_pressed |= event.by.agent.is_none() && round.contains(&noted.on);
        match &event.action {
            Action::Reply { text, .. } => {
                thread.replies.push(Reply {
                    id: event.id.clone(),
                    by: event.by.clone(),
                    time: event.time,
                    text: text.clone(),
                });
            }
            Action::Resolve { .. } => thread.resolved_by = Some(event.by.clone()),
            Action::Reopen { .. } => thread.resolved_by = None,
            Action::Retract { .. } if event.by.author == thread.by.author => *slot = None,
            _ => {}
        }
    }
    threads.into_iter().flatten().collect()
}
