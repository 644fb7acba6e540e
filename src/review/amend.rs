//! Rewording or deleting a comment that is already in git.

use crate::plan::{PlanId, VersionEvent};
use crate::problem::failure;
use crate::review::journal;
use crate::store::rewrite::{Edit, Rewriter};
use crate::workspace::Workspace;
use anyhow::Result;

struct Amendment<'a>(&'a dyn Fn(VersionEvent) -> Option<VersionEvent>);

impl Edit for Amendment<'_> {
    fn event(&self, noted: VersionEvent) -> Option<VersionEvent> {
        self.0(noted)
    }
}

/// Replaces or drops a plan's unshared events, so that no ref holds the old ones. False if the one called `event`
/// has been shared, and so nothing was changed.
pub(crate) fn amend_stored(
    workspace: &Workspace,
    id: &PlanId,
    event: &str,
    amend: &dyn Fn(VersionEvent) -> Option<VersionEvent>,
) -> Result<bool> {
    journal::commit_abandoned_reviews(workspace, id)?;
    let plan = workspace.store.load(id)?;
    if !plan.events().iter().any(|noted| noted.event.id == event) {
        return Err(failure("that comment is part of a review that is still open", "change it there"));
    }
    let rewriter = Rewriter::open(&workspace.store)?;
    if rewriter.shared(&plan)?.has_event(event) {
        return Ok(false);
    }
    rewriter.rewrite(id, &Amendment(amend))?;
    Ok(true)
}
