use super::Context;
use crate::api::removal::Restored;
use crate::catalog::history;
use anyhow::Result;

/// Bring a plan back from the trash
#[derive(clap::Args)]
pub struct Args {
    /// A removed plan's id, or a unique part of it [default: list the trash]
    id: Option<String>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        if let Some(typed) = self.id {
            let id = history::restore(&workspace, &typed)?;
            return cx.report(Restored { plan_id: &id }, &format!("Restored {id}."));
        }
        let ids: Vec<String> = history::trashed(&workspace)?.into_iter().map(|id| id.to_string()).collect();
        cx.report(&ids, &if ids.is_empty() { "The trash is empty.".into() } else { ids.join("\n") })
    }
}
