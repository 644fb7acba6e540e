//! `blame`.

use super::threads::{ThreadView, threads};
use crate::build::Blame;
use crate::plan::{Decision, ObjectId, PlanId};
use jiff::Timestamp;
use serde::Serialize;

#[derive(Serialize)]
pub struct BlameView<'a> {
    pub plan_id: &'a PlanId,
    pub version: u32,
    pub title: &'a str,
    /// The commit of code that built the version.
    pub commit: ObjectId,
    /// The commits that changed the line afterwards.
    pub later_commits: Vec<ObjectId>,
    /// The sections of the plan that name the file.
    pub sections: Vec<Section<'a>>,
    pub comments: Vec<ThreadView<'a>>,
    pub approvals: Vec<BlameApproval<'a>>,
}

#[derive(Serialize)]
pub struct Section<'a> {
    /// Its heading.
    pub section: &'a str,
    pub text: &'a str,
}

#[derive(Serialize)]
pub struct BlameApproval<'a> {
    /// The agent's name if one approved, else the person's.
    pub author: &'a str,
    pub agent: Option<&'a str>,
    pub time: Timestamp,
}

impl<'a> BlameView<'a> {
    pub fn new(blame: &'a Blame) -> Self {
        BlameView {
            plan_id: &blame.plan.id,
            version: blame.version.number,
            title: &blame.version.title,
            commit: blame.commit.id,
            later_commits: blame.later.iter().map(|commit| commit.id).collect(),
            sections: blame.sections.iter().map(|(section, text)| Section { section, text }).collect(),
            comments: threads(&blame.threads),
            approvals: blame.approvals.iter().map(BlameApproval::new).collect(),
        }
    }
}

impl<'a> BlameApproval<'a> {
    fn new(approval: &'a Decision) -> Self {
        BlameApproval { author: approval.by.name(), agent: approval.by.agent.as_deref(), time: approval.time }
    }
}
