//! `comments`, and `comment`, `reply` and `resolve`, which write in threads.

use crate::plan::{Actor, FilePath, LineRange, Reply};
use crate::review::{Thread, ThreadState};
use jiff::Timestamp;
use serde::Serialize;

#[derive(Serialize)]
pub struct ThreadView<'a> {
    pub id: &'a str,
    /// The version that the comment was made on.
    pub version: u32,
    /// The first and last line in the version asked for, from 1. Null for the whole plan, or if they are gone.
    pub lines: Option<LineRange>,
    pub section: Option<&'a str>,
    pub quote: &'a str,
    pub text: &'a str,
    pub label: Option<&'a str>,
    #[serde(flatten)]
    pub writer: Writer<'a>,
    pub time: Timestamp,
    pub state: ThreadState,
    /// It asks for something, and has had no answer.
    pub waiting: bool,
    pub path: &'a FilePath,
    pub side: CommentSide,
    pub replies: Vec<ReplyView<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CommentSide {
    /// The comment is on lines that were deleted.
    Old,
    New,
}

#[derive(Serialize)]
pub struct ReplyView<'a> {
    pub id: &'a str,
    pub text: &'a str,
    #[serde(flatten)]
    pub writer: Writer<'a>,
    pub time: Timestamp,
}

#[derive(Serialize)]
pub struct Writer<'a> {
    /// The agent's name if one wrote it, else the person's.
    pub author: &'a str,
    /// The person who wrote it, or whose agent did.
    pub person: &'a str,
    pub agent: Option<&'a str>,
}

/// A new comment, or over MCP, a new reply too.
#[derive(Serialize)]
pub struct Added {
    pub id: Option<String>,
}

/// A comment or a reply that was reworded or deleted.
#[derive(Serialize)]
pub struct Changed<'a> {
    pub id: &'a str,
    /// What else its author must be told, a sentence each.
    pub notices: &'a [String],
}

#[derive(Serialize)]
pub struct Replied<'a> {
    /// The reply's id.
    pub id: Option<&'a str>,
    /// The id of the comment that starts the thread.
    pub comment: &'a str,
}

#[derive(Serialize)]
pub struct Resolved<'a> {
    pub id: &'a str,
    /// False after `--reopen`.
    pub resolved: bool,
}

pub fn threads(threads: &[Thread]) -> Vec<ThreadView<'_>> {
    threads.iter().map(ThreadView::new).collect()
}

impl<'a> ThreadView<'a> {
    fn new(thread: &'a Thread) -> Self {
        let comment = &thread.comment;
        ThreadView {
            id: &thread.id,
            version: thread.number,
            lines: thread.lines(),
            section: thread.section(),
            quote: &comment.quote,
            text: &comment.text,
            label: comment.label.as_deref(),
            writer: Writer::new(&thread.by),
            time: thread.time,
            state: thread.state(),
            waiting: thread.is_waiting(),
            path: &comment.path,
            side: if comment.deleted_from.is_some() { CommentSide::Old } else { CommentSide::New },
            replies: thread.replies.iter().map(ReplyView::new).collect(),
        }
    }
}

impl<'a> ReplyView<'a> {
    fn new(reply: &'a Reply) -> Self {
        ReplyView { id: &reply.id, text: &reply.text, writer: Writer::new(&reply.by), time: reply.time }
    }
}

impl<'a> Writer<'a> {
    fn new(actor: &'a Actor) -> Self {
        Writer { author: actor.name(), person: Actor::name_in(&actor.author), agent: actor.agent.as_deref() }
    }
}
