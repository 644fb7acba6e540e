//! `push`, `pull` and `import`.

use crate::exchange::import::Arrival;
use crate::plan::{Action, PlanId};
use crate::sync::pull::Synced;
use serde::Serialize;

#[derive(Serialize)]
pub struct SyncView<'a> {
    /// Only from `import`.
    #[serde(flatten)]
    pub import: Option<ImportView>,
    pub plans: Vec<SyncedPlan<'a>>,
    pub errors: Vec<String>,
}

#[derive(Serialize)]
pub struct ImportView {
    /// How many were already here whole.
    pub unchanged: usize,
    /// How many were made in other repositories.
    pub left: usize,
    /// What readers said in the links and the feedback files.
    pub arrivals: Vec<ArrivalView>,
}

#[derive(Serialize)]
pub struct ArrivalView {
    pub plan_id: PlanId,
    pub version: u32,
    pub id: String,
    pub kind: &'static str,
    pub author: String,
    /// The comment, reply or approval that it answers or changes.
    pub to: Option<String>,
    pub quote: Option<String>,
    pub label: Option<String>,
    pub text: Option<String>,
}

impl ArrivalView {
    /// None for an event that says nothing of its own.
    pub fn new(arrival: &Arrival) -> Option<Self> {
        let event = &arrival.event;
        let (kind, to, text) = match &event.action {
            Action::Comment(comment) => ("comment", None, Some(&comment.text)),
            Action::Reply { to, text } => ("reply", Some(to), Some(text)),
            Action::Reword { to, text } => ("reword", Some(to), Some(text)),
            Action::Retract { to } => ("delete", Some(to), None),
            Action::Approve { .. } => ("approve", None, None),
            Action::Withdraw { to } => ("withdraw", Some(to), None),
            _ => return None,
        };
        let comment = match &event.action {
            Action::Comment(comment) => Some(comment),
            _ => None,
        };
        Some(ArrivalView {
            plan_id: arrival.plan.clone(),
            version: arrival.version,
            id: event.id.clone(),
            kind,
            author: event.by.name().to_string(),
            to: to.cloned(),
            quote: comment.map(|comment| comment.quote.clone()),
            label: comment.and_then(|comment| comment.label.clone()),
            text: text.cloned(),
        })
    }
}

/// What the receiving side gained.
#[derive(Serialize)]
pub struct SyncedPlan<'a> {
    pub id: &'a PlanId,
    /// It did not have the plan before.
    pub new: bool,
    pub versions: usize,
    /// Comments, replies, approvals and the like.
    pub events: usize,
}

impl<'a> SyncView<'a> {
    pub fn new(synced: &'a Synced, import: Option<ImportView>) -> Self {
        let plans = synced.plans.iter().map(|(id, gain)| SyncedPlan {
            id,
            new: gain.is_new,
            versions: gain.versions,
            events: gain.events,
        });
        let errors = synced.errors.iter().map(|error| format!("{error:#}"));
        SyncView { import, plans: plans.collect(), errors: errors.collect() }
    }
}
