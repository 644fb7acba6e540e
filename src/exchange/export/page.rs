//! What an exported page shows of each version.

use super::Export;
use crate::plan::copies;
use crate::review::DiffView;
use crate::review::compare::{self, Comparison};
use crate::workspace::Workspace;
use anyhow::Result;

impl Export<'_> {
    pub fn diff_view(&self, workspace: &Workspace, compared: Comparison) -> Result<DiffView> {
        let mut diff_view = compare::diff_view(workspace, self.plan, compared)?;
        let mut threads = std::mem::take(&mut diff_view.threads);
        self.trim_threads(&mut threads, diff_view.document());
        diff_view.set_threads(threads);
        Ok(diff_view)
    }

    /// The ids of all that has been imported from readers, so that a reader's page does not show it twice.
    pub fn imported_ids(&self) -> Vec<String> {
        let events = self.plan.events().iter().map(|stored| &stored.event);
        events.filter(|event| event.by.author.ends_with(copies::UNCHECKED)).map(|event| event.id.clone()).collect()
    }
}
