//! `branches`, `rewind`, `mv`, `archive` and `unarchive`.

use crate::plan::{ObjectId, Plan, PlanId};
use serde::Serialize;

#[derive(Serialize)]
pub struct Branch<'a> {
    pub name: &'a str,
    /// Its newest version.
    pub version: u32,
    pub commit: ObjectId,
}

#[derive(Serialize)]
pub struct DeletedBranch<'a> {
    pub plan_id: &'a PlanId,
    /// The branch's name.
    pub deleted: &'a str,
}

#[derive(Serialize)]
pub struct Rewound<'a> {
    pub plan_id: &'a PlanId,
    /// The version that is now the latest.
    pub version: u32,
    pub commit: ObjectId,
    /// False if the latest version already had the text.
    pub created: bool,
}

#[derive(Serialize)]
pub struct Renamed<'a> {
    pub plan_id: &'a PlanId,
    /// The id that it had, which keeps working.
    pub from: &'a PlanId,
}

#[derive(Serialize)]
pub struct Archived<'a> {
    pub plan_id: &'a PlanId,
    pub archived: bool,
}

pub fn branches(plan: &Plan) -> Vec<Branch<'_>> {
    let heads = plan.branches().into_iter();
    heads.map(|(name, head)| Branch { name, version: head.number, commit: head.commit }).collect()
}
