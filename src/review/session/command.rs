//! The one write path of a review. The command line, both screens, MCP and hooks all send these commands.

use super::Session;
use crate::plan::{FilePath, LineRange, ObjectId, Version};
use crate::problem::usage;
use crate::review::CODE;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The view that a command's author had.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Seen {
    pub version: ObjectId,
    /// A digest of the text on screen, which may hold edits.
    pub text: String,
    /// A digest of the approval summary, if they were shown it. An approval needs it.
    pub summary: Option<String>,
}

/// A part of a file, as it was on screen.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// All of it.
    File,
    Lines(LineRange),
    Bytes(Range<usize>),
}

/// What a comment is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Anchor {
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub path: FilePath,
    /// Its side: for deleted words, the earlier version that `extent` is in.
    #[serde(default)]
    pub deleted_from: Option<ObjectId>,
    pub extent: Extent,
}

impl Anchor {
    /// Lines of a plan's only file.
    pub fn lines(lines: LineRange) -> Anchor {
        Anchor { path: FilePath::default(), deleted_from: None, extent: Extent::Lines(lines) }
    }
}

/// `to` is a comment's id, or the start of one. To reword or delete, it may also be a reply's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Command {
    /// With no anchor it is a note on the whole plan.
    Comment {
        text: String,
        label: Option<String>,
        anchor: Option<Anchor>,
    },
    Reply {
        to: String,
        text: String,
        #[serde(default)]
        resolve: bool,
    },
    Resolve {
        to: String,
    },
    Reopen {
        to: String,
    },
    Reword {
        to: String,
        text: String,
    },
    Delete {
        to: String,
    },
    /// Puts `text` in place of part of a file.
    Edit {
        #[serde(default)]
        #[cfg_attr(test, ts(as = "Option<String>", optional))]
        path: FilePath,
        extent: Extent,
        text: String,
    },
    /// Puts plain words in place of those that `span` shows once rendered. The markup around them stays whole.
    Replace {
        #[serde(default)]
        #[cfg_attr(test, ts(as = "Option<String>", optional))]
        path: FilePath,
        span: Range<usize>,
        text: String,
    },
    /// Drops this review's edits to the version.
    Revert,
    Approve {
        #[serde(default)]
        text: String,
    },
    Withdraw,
    /// Ends the review, and sends it back if it asks for anything. That ends its author's approval.
    RequestChanges,
    /// Ends the review with no decision, so that exactly the text on screen can be built.
    HandOver,
}

/// What a command did.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The version to show next. It is a new one if the command stored edits.
    pub version: Version,
    /// The comment or the reply that was written or changed.
    pub id: Option<String>,
    /// The comment that starts its thread.
    pub thread: Option<String>,
    /// What else its author must be told, a sentence each.
    pub notices: Vec<String>,
}

impl Outcome {
    pub(super) fn on(version: Version) -> Outcome {
        Outcome { version, id: None, thread: None, notices: Vec::new() }
    }
}

impl Command {
    fn changes_the_text(&self) -> bool {
        matches!(self, Command::Edit { .. } | Command::Replace { .. } | Command::Revert)
    }

    /// Whether it changes the text, or decides on it.
    pub fn needs_the_text_on_screen(&self) -> bool {
        self.changes_the_text() || matches!(self, Command::Approve { .. } | Command::RequestChanges | Command::HandOver)
    }
}

impl Session<'_> {
    /// A decision on a stale view is refused with what changed. A comment or an edit on one is carried forward.
    pub fn run(&mut self, seen: &Seen, command: Command) -> Result<Outcome> {
        self.catch_up()?;
        let version = self.version(seen.version)?;
        if command.changes_the_text() && version.origin.source == CODE {
            return Err(usage("code is only read here", "comment on it instead"));
        }
        if command.needs_the_text_on_screen() {
            self.carry_edits(&version)?;
        }
        let approved_before = self.plan.approved().cloned();
        let mut outcome = match command {
            Command::Comment { text, label, anchor } => self.comment(seen, version, &text, label, anchor),
            Command::Reply { to, text, resolve } => self.reply(version, &to, &text, resolve),
            Command::Resolve { to } => self.resolve(version, &to),
            Command::Reopen { to } => self.reopen(version, &to),
            Command::Reword { to, text } => self.reword(version, &to, &text),
            Command::Delete { to } => self.delete(version, &to),
            Command::Edit { path, extent, text } => self.edit(seen, version, &path, &extent, &text),
            Command::Replace { path, span, text } => self.replace_words(seen, version, &path, &span, &text),
            Command::Revert => self.revert(seen, version),
            Command::Approve { text } => self.approve(seen, version, &text),
            Command::Withdraw => self.withdraw(version),
            Command::RequestChanges => self.request_changes(seen, version),
            Command::HandOver => self.hand_over(seen, version),
        }?;
        self.save_as_due(&mut outcome.version)?;
        if let Some(before) = approved_before.filter(|_| self.plan.approval().is_none()) {
            outcome.notices.push(format!("Your approval of {} has ended.", before.name()));
        }
        Ok(outcome)
    }
}
