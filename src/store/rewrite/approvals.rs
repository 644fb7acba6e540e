//! Keeping approvals through a rewrite that blanks text out. An approval names trees, events and pins by their
//! content, so it must be given their new names.
//!
//! An event that is reworded or dropped gets no new name. An approval that covered it ends, as it should.

use super::commits::Commits;
use super::events::blank_out_fields;
use super::{Edit, blanked};
use crate::git::Commit;
use crate::plan::{Action, ContentHash, Event, ObjectId, Pin, Plan, PlanId, VersionEvent};
use crate::store::shared_history::SharedHistory;
use crate::store::{Store, pins};
use crate::text::safe_json;
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// `edit`, with every approval following what it changes.
pub struct WithApprovals<'a> {
    edit: &'a dyn Edit,
    trees: FxHashMap<ObjectId, ObjectId>,
    hashes: FxHashMap<ContentHash, ContentHash>,
}

impl<'a> WithApprovals<'a> {
    pub fn new(store: &Store, plan: &Plan, shared: &SharedHistory, edit: &'a dyn Edit) -> Result<WithApprovals<'a>> {
        let mut with = WithApprovals { edit, trees: FxHashMap::default(), hashes: FxHashMap::default() };
        let commits = Commits::new(store, &plan.id, shared, edit);
        for approval in &plan.snapshot().decisions {
            let Some(covers) = approval.covers.as_ref().filter(|_| !shared.has_event(&approval.id)) else { continue };
            if !shared.has_commit(approval.on) && plan.version(approval.on).is_some_and(|on| on.tree == covers.tree) {
                with.trees.insert(covers.tree, commits.rewrite_tree(covers.tree)?);
            }
            let then = store.tips_when_approved(&plan.id, &approval.id);
            if let Some(then) = then.filter(|then| !covers.pins.is_empty() && !shared.has_commit(then.plan)) {
                with.follow_pins(&store.pins_at(then.plan)?)?;
            }
        }
        if plan.snapshot().decisions.iter().any(|approval| approval.covers.is_some()) {
            // In replay order, so that an approval is renamed after all that it covers.
            for noted in plan.events().iter().filter(|noted| !shared.has_event(&noted.event.id)) {
                with.follow_event(plan, noted)?;
            }
        }
        Ok(with)
    }

    fn follow_pins(&mut self, pins: &[Pin]) -> Result<()> {
        for pin in pins {
            if let Some(line) = pins::edit_texts(&safe_json(pin)?, |text| blanked(self.edit, text))? {
                self.hashes.insert(ContentHash::of_pin(pin), ContentHash::of_pin(&serde_json::from_str(&line)?));
            }
        }
        Ok(())
    }

    fn follow_event(&mut self, plan: &Plan, noted: &VersionEvent) -> Result<()> {
        let mut event = self.renamed(noted.event.clone());
        if let Some(line) = blank_out_fields(self.edit, &safe_json(&event)?)? {
            event = serde_json::from_str(&line)?;
        }
        if event != noted.event
            && let Some((old, new)) = plan.hash_of(noted).zip(plan.hash_of(&VersionEvent { on: noted.on, event }))
        {
            self.hashes.insert(old, new);
        }
        Ok(())
    }

    fn renamed(&self, mut event: Event) -> Event {
        if let Some(author) = self.edit.event_author(&event) {
            event.by.author = author;
        }
        if let Action::Approve { covers: Some(covers), .. } = &mut event.action {
            covers.tree = *self.trees.get(&covers.tree).unwrap_or(&covers.tree);
            for hash in covers.events.iter_mut().chain(&mut covers.pins).chain(&mut covers.supersedes) {
                *hash = self.hashes.get(hash).unwrap_or(hash).clone();
            }
        }
        event
    }

    /// Each event's and pin's new name, by its old one.
    pub fn new_hashes(&self) -> &FxHashMap<ContentHash, ContentHash> {
        &self.hashes
    }
}

impl Edit for WithApprovals<'_> {
    fn blank_out(&self, text: &str) -> Vec<Range<usize>> {
        self.edit.blank_out(text)
    }

    fn drops_pin(&self, pin: &Pin) -> bool {
        self.edit.drops_pin(pin)
    }

    fn new_ids(&self) -> &[(PlanId, PlanId)] {
        self.edit.new_ids()
    }

    fn event(&self, noted: VersionEvent) -> Option<VersionEvent> {
        let VersionEvent { on, event } = self.edit.event(noted)?;
        Some(VersionEvent { on, event: self.renamed(event) })
    }

    fn author(&self, id: ObjectId, commit: &Commit) -> Option<String> {
        self.edit.author(id, commit)
    }
}
