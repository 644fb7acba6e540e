use super::Context;
use crate::api::history::Archived;
use crate::catalog::history;
use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
}

impl Args {
    pub fn run(self, cx: &mut Context, archived: bool) -> Result<()> {
        let workspace = cx.workspace()?;
        let plan = workspace.plan(&self.id)?;
        history::archive(&workspace, &plan, archived)?;
        let verb = if archived { "Archived" } else { "Unarchived" };
        cx.report(Archived { plan_id: &plan.id, archived }, &format!("{verb} {}.", plan.id))
    }
}
