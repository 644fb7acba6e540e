//! The facts of a review. They are only ever appended; state comes from replaying them.

use super::{Coverage, FilePath, LOOKS_GOOD, ObjectId, PlanId};
use crate::problem::{failure, usage};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::{fmt, ops::Range, str::FromStr};

pub const MAX_COMMENT_BYTES: usize = 1 << 20;

pub fn check_length(text: impl AsRef<[u8]>) -> Result<()> {
    if text.as_ref().len() > MAX_COMMENT_BYTES {
        return Err(failure("the comment is over the limit of 1 MiB", "shorten it, or refer to a file"));
    }
    Ok(())
}

/// The present, to the second, as git keeps time.
pub fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}

/// First and last line, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LineRange(pub u32, pub u32);

impl LineRange {
    pub fn of(indices: Range<usize>) -> Self {
        LineRange(indices.start as u32 + 1, indices.end.max(indices.start + 1) as u32)
    }

    /// The lines as indices into a text of `count` lines; at least one, whatever the event claims.
    pub fn indices(self, count: usize) -> Range<usize> {
        let first = (self.0 as usize).clamp(1, count.max(1));
        first - 1..(self.1 as usize).clamp(first, count.max(1))
    }
}

impl FromStr for LineRange {
    type Err = anyhow::Error;

    fn from_str(typed: &str) -> Result<Self> {
        let (first, last) = typed.split_once(['-', '–', ':']).unwrap_or((typed, typed));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if 0 < first && first <= last => Ok(LineRange(first, last)),
            (Ok(first), Ok(last)) if first > last => {
                Err(usage("the range runs backwards", "put the smaller number first"))
            }
            _ => Err(usage("that is not a line or a range", "count from 1, as in `12` or `12-15`")),
        }
    }
}

impl fmt::Display for LineRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == self.1 { write!(f, "line {}", self.0) } else { write!(f, "lines {}-{}", self.0, self.1) }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comment {
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// What the label meant to its author, so that a label of their own means the same in every clone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instruction: Option<String>,
    #[serde(default, skip_serializing_if = "FilePath::is_main")]
    pub path: FilePath,
    /// None for a plan-wide note.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<LineRange>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub quote: String,
    /// How many bytes into its lines the quote starts, which tells apart the same words twice on them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<u32>,
    /// For words that the reviewer had just typed, and that the version lacks: their whole lines as they were on
    /// screen. `at` then counts from the start of these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The anchor's side. For a comment on deleted text: the version that `lines` and `quote` are from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted_from: Option<ObjectId>,
}

impl Comment {
    pub fn asks_for_something(&self) -> bool {
        self.label.as_deref() != Some(LOOKS_GOOD)
    }
}

/// A line that a reviewer rewrote in place, in a tool that made no version for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportedEdit {
    pub line: u32,
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Action {
    Comment(Comment),
    Reply {
        text: String,
        to: String,
    },
    Resolve {
        to: String,
        /// The thread is a strike-out, and an approval took its words out to make the version that this event is on.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        taken_out: bool,
        /// The ids of the replies that its author had. Another clone's reply may come earlier and still be unseen.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        after: Option<Vec<String>>,
    },
    Reopen {
        to: String,
    },
    /// Deletes a comment or a reply that has been shared, and so cannot be taken out of git.
    Retract {
        to: String,
    },
    /// New words for a comment or a reply that has been shared.
    Reword {
        text: String,
        to: String,
    },
    /// Someone read the version to the end of a review, whether or not they asked for anything.
    Review,
    Approve {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        covers: Option<Coverage>,
    },
    /// Ends the approval with this id.
    Withdraw {
        to: String,
    },
    /// A request for changes: a reviewing agent's verdict, or a person sending the review back.
    Reject {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        text: String,
    },
    /// The task on this line is done, or with `undone`, is not after all.
    Done {
        task: String,
        line: u32,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        undone: bool,
    },
    /// Every task is done, or a build was applied as this commit.
    Built {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        commit: Option<ObjectId>,
    },
    /// An isolated build was thrown away.
    Discard,
    Execute {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        session: Option<String>,
    },
    Edit(ImportedEdit),
    Archive,
    Unarchive,
    Rename {
        from: PlanId,
        to: PlanId,
    },
    DeleteBranch {
        name: String,
    },
}

impl Action {
    /// Resolves a thread on every version, whatever replies it has.
    pub fn resolve(to: String) -> Action {
        Action::Resolve { to, taken_out: false, after: None }
    }

    /// The comment or the reply that this continues or changes.
    pub fn thread(&self) -> Option<&str> {
        match self {
            Action::Reply { to, .. }
            | Action::Resolve { to, .. }
            | Action::Reopen { to }
            | Action::Retract { to }
            | Action::Reword { to, .. } => Some(to),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Actor {
    /// `Name <email>`, from git's identity.
    pub author: String,
    /// The agent that acted for the author, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

impl Actor {
    pub fn name_in(author: &str) -> &str {
        author.split_once(" <").map_or(author, |(name, _)| name)
    }

    /// The address in `Name <address>`, or nothing if there is none.
    pub fn email_in(author: &str) -> &str {
        author.split_once(" <").map_or("", |(_, rest)| rest.trim_end_matches('>'))
    }

    pub fn is_person(&self) -> bool {
        self.agent.is_none()
    }

    /// People may reword or delete their own words and their agents'. An agent may change only its own.
    pub fn may_change_words_of(&self, writer: &Actor) -> bool {
        self.author == writer.author && (self.is_person() || self.agent == writer.agent)
    }

    /// The agent if one acted, else the person.
    pub fn name(&self) -> &str {
        self.agent.as_deref().unwrap_or(Actor::name_in(&self.author))
    }
}

/// The fields are in the order that a person reads them in `git log --notes`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    #[serde(flatten)]
    pub action: Action,
    #[serde(flatten)]
    pub by: Actor,
    pub time: Timestamp,
    pub id: String,
    /// One more than the highest that the writer had seen. Clocks never decide order.
    pub counter: u64,
}

impl Event {
    /// Ids go into the commands that a brief gives an agent, so a pulled one must be a plain word.
    pub fn has_valid_id(&self) -> bool {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        (1..=64).contains(&self.id.len()) && !self.id.starts_with('-') && self.id.bytes().all(plain)
    }
}

/// What a reviewer is typing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Comment {
        deleted_from: Option<ObjectId>,
    },
    /// New words for the comment or the reply with this id.
    Rewording(String),
    Reply(String),
    /// New text for lines of the plan.
    Edit,
}

/// An event and the version whose note holds it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct VersionEvent {
    pub on: ObjectId,
    pub event: Event,
}

impl VersionEvent {
    /// The store sets the counter when it writes the event.
    pub fn new(on: ObjectId, by: Actor, action: Action) -> VersionEvent {
        let id = format!("{:012x}", fastrand::u64(..1 << 48));
        VersionEvent { on, event: Event { action, by, time: now(), id, counter: 0 } }
    }
}
