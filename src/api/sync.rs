//! `push`, `pull` and `import`.

use crate::plan::PlanId;
use crate::sync::pull::Synced;
use serde::Serialize;

#[derive(Serialize)]
pub struct SyncView<'a> {
    /// Only from `import`.
    #[serde(flatten)]
    pub skipped: Option<SkippedPlans>,
    pub plans: Vec<SyncedPlan<'a>>,
    pub errors: Vec<String>,
}

#[derive(Serialize)]
pub struct SkippedPlans {
    /// How many were already here whole.
    pub unchanged: usize,
    /// How many were made in other repositories.
    pub left: usize,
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
    pub fn new(synced: &'a Synced, skipped: Option<SkippedPlans>) -> Self {
        let plans = synced.plans.iter().map(|(id, gain)| SyncedPlan {
            id,
            new: gain.is_new,
            versions: gain.versions,
            events: gain.events,
        });
        let errors = synced.errors.iter().map(|error| format!("{error:#}"));
        SyncView { skipped, plans: plans.collect(), errors: errors.collect() }
    }
}
