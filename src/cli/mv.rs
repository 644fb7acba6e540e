use super::Context;
use crate::api::history::Renamed;
use crate::catalog::history;
use anyhow::Result;

/// Give a plan another id; the old one keeps working
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// Letters, digits, `-` and `_`
    new: String,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let plan = workspace.plan(&self.id)?;
        let id = history::rename(&workspace, &plan, &self.new)?;
        cx.report(Renamed { plan_id: &id, from: &plan.id }, &format!("Renamed {} to {id}.", plan.id))
    }
}
