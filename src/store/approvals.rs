//! This clone's records of the approvals made in it. Only an approval with such a record lets a build start.

use super::local::{append, records, refused};
use super::{Store, Tips};
use crate::plan::{ContentHash, OwnApproval, Pin, PlanId, VersionEvent, stored_id};
use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// A line for each approval: its id, the commit approved, and where the plan's refs stood.
pub(super) const APPROVALS: &str = "approvals";
/// A JSON line for each approval that names what it covers.
pub(super) const DETAILS: &str = "approval-details";

#[derive(Serialize, Deserialize)]
struct Details {
    id: String,
    /// The hash of the approval's event, so that a different event with the same id is not taken for it.
    hash: ContentHash,
    /// These are in no ref, so the approval cannot name them.
    private_pins: Vec<Pin>,
}

fn append_durably(path: &Path, record: &str) -> Result<()> {
    append(path, record)?.sync_all().map_err(refused(path))
}

impl Store {
    /// Call it before writing the event, so that no reader sees the approval without its record.
    pub fn record_approval(
        &self,
        id: &PlanId,
        approval: &VersionEvent,
        hash: ContentHash,
        tips: Option<Tips>,
        private_pins: Vec<Pin>,
    ) -> Result<OwnApproval> {
        let details = Details { id: approval.event.id.clone(), hash, private_pins };
        append_durably(&self.plan_dir(id).join(DETAILS), &serde_json::to_string(&details)?)?;
        let line = format!("{} {} {}", details.id, approval.on, serde_json::to_string(&tips)?);
        append_durably(&self.plan_dir(id).join(APPROVALS), &line)?;
        Ok(OwnApproval { id: details.id, on: approval.on, hash: Some(details.hash) })
    }

    fn approval_details(&self, id: &PlanId) -> Vec<Details> {
        let lines = records(&self.plan_dir(id).join(DETAILS));
        lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// Records each approval under its new hash too, so that it is this clone's before a rewrite and after it.
    pub(super) fn follow_approvals(&self, id: &PlanId, new_hashes: &FxHashMap<ContentHash, ContentHash>) -> Result<()> {
        for details in self.approval_details(id) {
            if let Some(hash) = new_hashes.get(&details.hash).cloned() {
                append_durably(
                    &self.plan_dir(id).join(DETAILS),
                    &serde_json::to_string(&Details { hash, ..details })?,
                )?;
            }
        }
        Ok(())
    }

    pub fn own_approvals(&self, id: &PlanId) -> Vec<OwnApproval> {
        let lines = records(&self.plan_dir(id).join(APPROVALS));
        let details = if lines.is_empty() { Vec::new() } else { self.approval_details(id) };
        let mut approvals = Vec::new();
        for line in lines.lines() {
            let mut fields = line.split(' ');
            let Some(event) = fields.next() else { continue };
            let Some(Ok(on)) = fields.next().map(str::parse) else { continue };
            let mut hashes: Vec<_> =
                details.iter().filter(|known| known.id == event).map(|known| Some(known.hash.clone())).collect();
            if hashes.is_empty() {
                hashes.push(None);
            }
            approvals.extend(hashes.into_iter().map(|hash| OwnApproval { id: event.into(), on, hash }));
        }
        approvals
    }

    /// Where the plan stood when this clone made the approval.
    pub fn tips_when_approved(&self, id: &PlanId, approval: &str) -> Option<Tips> {
        let start = format!("{} ", stored_id(approval));
        let tips_in = |line: &str| serde_json::from_str(line.strip_prefix(&start)?.split_once(' ')?.1).ok();
        let then: Tips = records(&self.plan_dir(id).join(APPROVALS)).lines().find_map(tips_in)?;
        let moved = self.moved(id);
        Some(Tips { plan: moved.follow(then.plan), notes: then.notes.map(|notes| moved.follow(notes)) })
    }

    /// The private pins of every approval.
    pub(super) fn approved_private_pins(&self, id: &PlanId) -> Vec<Pin> {
        self.approval_details(id).into_iter().flat_map(|details| details.private_pins).collect()
    }

    pub fn private_pins_when_approved(&self, id: &PlanId, approval: &str) -> Vec<Pin> {
        let details = self.approval_details(id).into_iter().rfind(|details| details.id == stored_id(approval));
        details.map(|details| details.private_pins).unwrap_or_default()
    }
}
