use super::Context;
use crate::api::status::StatusView;
use crate::review::progress;
use crate::text::visible;
use anyhow::Result;

/// Show a plan's state, its tasks, and which of its files have changed since
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    #[arg(value_name = "VER", default_value = "latest")]
    version: String,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.confined_workspace()?;
        let (plan, version) = workspace.version(&self.id, &self.version)?;
        let standing = progress::status(&workspace, plan, version)?;
        if cx.json {
            return cx.print_json(&StatusView::new(&standing));
        }
        cx.tell(&workspace, standing.plan.id.as_str(), &format!("{}\n", visible(&standing.describe())))
    }
}
