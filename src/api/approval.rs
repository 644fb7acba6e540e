//! `approve`.

use crate::plan::{ObjectId, PlanId};
use crate::review::SummaryItem;
use serde::Serialize;

#[derive(Serialize)]
pub struct Approved<'a> {
    pub plan_id: &'a PlanId,
    /// A new version, if text was struck out of the one that was named.
    pub version: u32,
    pub commit: ObjectId,
    /// The agent that approved. Null for a person, and only a person's approval makes a plan approved.
    pub agent: Option<&'a str>,
    /// What goes to the builder with the text.
    pub summary: &'a [SummaryItem],
}

#[derive(Serialize)]
pub struct Withdrawn<'a> {
    pub plan_id: &'a PlanId,
    pub version: u32,
    pub withdrawn: bool,
}
