//! A thread as one version shows it.

use super::Place;
use crate::plan::{Discussion, Label, LineRange, ObjectId, Plan, REMOVE, Request, Version, builtin_labels};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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
pub struct Thread {
    pub discussion: Discussion,
    /// The number and the name of the version that the comment was made on.
    pub number: u32,
    pub version: String,
    /// It was made in the review of the version shown, not carried from an earlier one.
    pub is_current: bool,
    /// A person came back to it in the review of the version shown, with a reply or by reopening it.
    pub is_raised_again: bool,
    /// False in a review of code or of a loose file. No agent can reply there, so a change is the only answer.
    pub can_be_answered: bool,
    /// None for a plan-wide note, and until it is placed.
    pub place: Option<Place>,
}

impl std::ops::Deref for Thread {
    type Target = Discussion;

    fn deref(&self) -> &Discussion {
        &self.discussion
    }
}

impl Thread {
    pub fn state(&self) -> ThreadState {
        if self.resolved_by.is_some() { ThreadState::Resolved } else { self.state_of_words() }
    }

    /// What has become of its words, whoever has resolved it.
    pub fn state_of_words(&self) -> ThreadState {
        self.place.as_ref().map_or(ThreadState::Open, |place| place.state)
    }

    /// Its lines in the version shown. None for a note, and for words that are gone.
    pub fn lines(&self) -> Option<LineRange> {
        self.place.as_ref().filter(|place| !place.is_gone).map(|place| LineRange::of(place.lines.clone()))
    }

    pub fn section(&self) -> Option<&str> {
        self.place.as_ref()?.section.as_deref()
    }

    fn asks_for_removal(&self) -> bool {
        self.comment.label.as_deref() == Some(REMOVE)
    }

    /// Whether the next revision still owes it something.
    pub fn is_waiting(&self) -> bool {
        self.discussion.is_waiting() && (self.can_be_answered || !self.was_acted_on())
    }

    fn was_acted_on(&self) -> bool {
        let has_changed = match self.state_of_words() {
            ThreadState::Open => false,
            // Rewording what was struck out does not remove it.
            ThreadState::Changed => !self.asks_for_removal(),
            _ => true,
        };
        has_changed && !self.is_current && !self.is_raised_again
    }

    /// Whether its words are shown struck out. An approval takes such words out of the text. Once anyone has replied,
    /// it is a request like any other, since the reply may take it back.
    pub fn strikes_out(&self) -> bool {
        let is_in_place = self.lines().is_some() && self.state() == ThreadState::Open;
        self.asks_for_removal()
            && is_in_place
            && self.is_waiting()
            && self.replies.is_empty()
            && self.by.is_person()
            && self.comment.deleted_from.is_none()
    }

    /// Whether it asks for nothing, and yet belongs to the review of the version shown.
    pub fn is_remark(&self) -> bool {
        self.discussion.request == Request::None
            && self.resolved_by.is_none()
            && (self.is_current || self.is_raised_again)
    }

    /// Whether a builder needs its answer, because the text may not show what came of it.
    pub fn has_answer_to_follow(&self) -> bool {
        self.is_answered() && !self.was_acted_on()
    }

    /// What a reader is shown. A built-in label's instruction goes without saying; any other could hold anything.
    pub fn words(&self) -> String {
        let is_usual = |label: &Label| {
            self.comment.label.as_ref() == Some(&label.name)
                && self.comment.instruction.as_ref() == Some(&label.instruction)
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

/// The threads that `target` shows, oldest first and not yet placed.
pub fn gather(plan: &Plan, target: &Version) -> Vec<Thread> {
    let round: Vec<ObjectId> = plan.round(target).map(|version| version.commit).collect();
    let thread = |discussion: &Discussion| {
        let from = plan.version(discussion.on)?;
        let raised_by_people = discussion.raised.iter().skip(1).filter(|raised| raised.by.is_person());
        let mut returns = raised_by_people.map(|raised| &raised.on).chain(&discussion.spoken_on);
        Some(Thread {
            number: from.number,
            version: from.name(),
            is_current: round.contains(&from.commit),
            is_raised_again: returns.any(|on| round.contains(on)),
            can_be_answered: true,
            place: None,
            discussion: discussion.as_on(plan, target),
        })
    };
    plan.discussions_of(target).into_iter().filter_map(thread).collect()
}
