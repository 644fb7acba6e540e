//! `capture` and `demo`, which make plans.

use crate::capture::Captured;
use crate::document::diff::LineEdit;
use crate::plan::{ObjectId, PlanId};
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CaptureView<'a> {
    pub plan_id: &'a PlanId,
    pub title: &'a str,
    pub version: u32,
    /// False if this version already had the text.
    pub created: bool,
    pub is_new_plan: bool,
    pub commit: ObjectId,
    pub branch: Option<&'a str>,
    /// The ids of the comments whose lines this version leaves as they were.
    pub untouched: Vec<&'a str>,
    /// A reviewer's edits that this version takes back.
    pub undone_edits: &'a [LineEdit],
    /// The ids of the comments that still wait for an answer.
    pub unanswered: Vec<&'a str>,
}

/// The answer of the MCP tool.
#[derive(Serialize)]
pub struct CaptureAnswer<'a> {
    #[serde(flatten)]
    pub capture: CaptureView<'a>,
    /// What the command prints without `--json`.
    pub message: String,
}

#[derive(Serialize)]
pub struct Demo<'a> {
    /// The scratch repository.
    pub dir: &'a Path,
    pub plan_id: &'a PlanId,
}

impl<'a> CaptureView<'a> {
    pub fn new(captured: &'a Captured) -> Self {
        let open = captured.untouched.iter().chain(&captured.unanswered);
        CaptureView {
            plan_id: &captured.id,
            title: &captured.version.title,
            version: captured.version.number,
            created: captured.created,
            is_new_plan: captured.is_new_plan,
            commit: captured.version.commit,
            branch: captured.version.branch.as_deref(),
            untouched: captured.untouched.iter().map(|thread| thread.id.as_str()).collect(),
            undone_edits: &captured.undone,
            unanswered: open.filter(|thread| thread.is_waiting()).map(|thread| thread.id.as_str()).collect(),
        }
    }
}
