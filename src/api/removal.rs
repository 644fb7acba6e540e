//! `rm` and `restore`.

use crate::plan::PlanId;
use crate::secrets::{Cleaning, Sightings};
use serde::Serialize;

#[derive(Serialize)]
pub struct Removed<'a> {
    pub plan_id: &'a PlanId,
    /// It is gone for good, and not in the trash.
    pub purged: bool,
    /// It was taken off the remote too.
    pub withdrawn: bool,
}

#[derive(Serialize)]
pub struct Restored<'a> {
    pub plan_id: &'a PlanId,
}

#[derive(Serialize)]
pub struct RemovedSecrets<'a> {
    /// A new id, if the old one held a credential.
    pub plan_id: &'a PlanId,
    pub blanked: &'a Sightings,
    /// Credentials that are in shared history, and so stay.
    pub shared: &'a Sightings,
    /// The remotes that could not be asked what they have.
    pub unreachable: &'a [String],
}

impl<'a> RemovedSecrets<'a> {
    pub fn new(cleaning: &'a Cleaning) -> Self {
        RemovedSecrets {
            plan_id: cleaning.id_after(),
            blanked: &cleaning.removable,
            shared: &cleaning.shared,
            unreachable: &cleaning.unreachable,
        }
    }
}
