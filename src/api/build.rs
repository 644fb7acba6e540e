//! `changes`, `apply` and `build --discard`.

use crate::git::FileChange;
use crate::plan::{LineRange, ObjectId, PlanId};
use crate::review::{Brief, Thread};
use serde::Serialize;

#[derive(Serialize)]
pub struct ChangesView<'a> {
    pub files: Vec<ChangedFile<'a>>,
    /// The requests for the builder.
    pub comments: Vec<CodeComment<'a>>,
}

#[derive(Serialize)]
pub struct ChangedFile<'a> {
    pub path: &'a str,
    pub change: FileChangeKind,
    /// `apply` leaves it out.
    pub rejected: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileChangeKind {
    Added,
    Deleted,
    Changed,
}

#[derive(Serialize)]
pub struct CodeComment<'a> {
    pub id: &'a str,
    pub path: Option<&'a str>,
    /// The first and last line in that file, from 1.
    pub lines: Option<LineRange>,
    pub quote: &'a str,
    pub text: String,
}

#[derive(Serialize)]
pub struct AppliedBuild<'a> {
    pub plan_id: &'a PlanId,
    pub version: u32,
    /// The new commit on the user's branch.
    pub commit: ObjectId,
    pub files: &'a [String],
    /// The files that were left out.
    pub rejected: &'a [String],
}

#[derive(Serialize)]
pub struct DiscardedBuild<'a> {
    pub plan_id: &'a PlanId,
    pub discarded: bool,
    /// Holds the build's changes until git prunes it.
    pub commit: ObjectId,
}

impl<'a> ChangesView<'a> {
    pub fn new(files: &'a [FileChange], rejected: &[String], brief: &'a Brief) -> Self {
        ChangesView {
            files: files.iter().map(|file| ChangedFile::new(file, rejected)).collect(),
            comments: brief.code_requests().map(|thread| CodeComment::new(thread, brief)).collect(),
        }
    }
}

impl<'a> ChangedFile<'a> {
    fn new(file: &'a FileChange, rejected: &[String]) -> Self {
        let change = if file.old.is_none() {
            FileChangeKind::Added
        } else if file.new.is_none() {
            FileChangeKind::Deleted
        } else {
            FileChangeKind::Changed
        };
        ChangedFile { path: &file.path, change, rejected: rejected.contains(&file.path) }
    }
}

impl<'a> CodeComment<'a> {
    fn new(thread: &'a Thread, brief: &Brief) -> Self {
        CodeComment {
            id: &thread.id,
            path: thread.file(),
            lines: thread.file_lines(&brief.document),
            quote: &thread.comment.quote,
            text: thread.request(),
        }
    }
}
