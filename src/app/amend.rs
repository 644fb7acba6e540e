//! Rewording or deleting a comment that is already in git.

use super::App;
use crate::plan::{Noted, PlanId};
use crate::problem::failure;
use crate::store::rewrite::{Edit, Rewriter};
use anyhow::Result;

struct Amendment<'a>(&'a dyn Fn(Noted) -> Option<Noted>);

impl Edit for Amendment<'_> {
    fn event(&self, noted: Noted) -> Option<Noted> {
        self.0(noted)
    }
}

impl App {
    /// Replaces or drops a plan's unshared events, so that no ref holds the old ones. False if the one called `event`
    /// has been shared, and so nothing was changed.
    pub(super) fn amend_stored(
        &self,
        id: &PlanId,
        event: &str,
        amend: &dyn Fn(Noted) -> Option<Noted>,
    ) -> Result<bool> {
        self.settle(id)?;
        let plan = self.store.load(id)?;
        if !plan.events().iter().any(|noted| noted.event.id == event) {
            return Err(failure("that comment is part of a review that is still open", "change it there"));
        }
        let rewriter = Rewriter::open(&self.store)?;
        if rewriter.shared(&plan)?.has_event(event) {
            return Ok(false);
        }
        rewriter.rewrite(id, &Amendment(amend))?;
        Ok(true)
    }
}
