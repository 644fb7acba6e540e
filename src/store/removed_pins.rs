//! Keeping a pin that was removed or replaced before it was shared from leaving in the plan's history.

use super::rewrite::{Edit, Rewriter};
use super::{Store, no_plan};
use crate::plan::{ContentHash, Pin, Plan, PlanId};
use anyhow::Result;
use rustc_hash::FxHashSet;

struct RemovedPins(FxHashSet<ContentHash>);

impl Edit for RemovedPins {
    fn drops_pin(&self, pin: &Pin) -> bool {
        pin.text.is_some() && self.0.contains(&ContentHash::of_pin(pin))
    }
}

fn hashes_of_texts(pins: Vec<Pin>) -> FxHashSet<ContentHash> {
    pins.iter().filter(|pin| pin.text.is_some()).map(ContentHash::of_pin).collect()
}

impl Store {
    /// The pinned texts that have been removed since the user's approval. Its builder still gets them.
    pub fn removed_pins_in_approval(&self, plan: &Plan) -> Result<FxHashSet<ContentHash>> {
        let then = plan.approval().and_then(|approval| self.tips_when_approved(&plan.id, &approval.id));
        let Some(then) = then else { return Ok(FxHashSet::default()) };
        let approved = hashes_of_texts(self.pins_at(then.plan)?);
        Ok(&approved - &hashes_of_texts(self.shared_pins(&plan.id)?))
    }

    fn pins_to_drop(&self, rewriter: &Rewriter, id: &PlanId) -> Result<RemovedPins> {
        let present = self.shared_pins(id)?;
        // A removal leaves a mark, so an empty list has never held anything.
        if present.is_empty() {
            return Ok(RemovedPins(FxHashSet::default()));
        }
        let plan = self.load(id)?;
        let shared = rewriter.shared(&plan)?;
        let tips = self.tips(id)?.ok_or_else(|| no_plan(id.as_str()))?;
        let mut kept = hashes_of_texts(present);
        kept.extend(self.removed_pins_in_approval(&plan)?);
        let mut unshared = FxHashSet::default();
        let user = self.repo.identity();
        for (commit_id, commit) in self.repo.commits_since(&[], tips.plan)? {
            let texts = hashes_of_texts(self.pins_at(commit_id)?);
            // Someone else's commit has been shared, even if it came by plain git.
            if shared.has_commit(commit_id) || commit.author != user {
                kept.extend(texts);
            } else {
                unshared.extend(texts);
            }
        }
        Ok(RemovedPins(&unshared - &kept))
    }

    /// Whether [`Store::drop_removed_pins`] would change anything.
    pub fn has_removed_pins(&self, rewriter: &Rewriter, id: &PlanId) -> Result<bool> {
        Ok(!self.pins_to_drop(rewriter, id)?.0.is_empty())
    }

    /// Takes each text that is no longer pinned, and has never been shared, out of the plan's history.
    pub fn drop_removed_pins(&self, rewriter: &Rewriter, id: &PlanId) -> Result<()> {
        let removed = self.pins_to_drop(rewriter, id)?;
        if !removed.0.is_empty() {
            rewriter.rewrite(id, &removed)?;
        }
        Ok(())
    }
}
