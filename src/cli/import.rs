use super::Context;
use crate::api::sync::{ArrivalView, ImportView};
use crate::exchange::import;
use crate::exchange::import::{Arrival, Imported};
use crate::text::count;
use anyhow::Result;
use std::path::PathBuf;

/// Bring in an npm PlanX store, Markdown files with their history, a link, or a feedback file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx import ~/.planx
  planx import docs/plans")]
pub struct Args {
    #[arg(value_name = "PATH|LINK", required = true)]
    paths: Vec<PathBuf>,
    /// Also take a store's plans that were made in other repositories
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let mut imported = Imported::default();
        for path in &self.paths {
            import::import(&workspace, path, self.all, &mut imported)?;
        }
        let Imported { synced, unchanged, left, took_commands, arrivals } = imported;
        let mut closing: Vec<String> =
            arrivals.iter().filter_map(Arrival::describe).map(|line| format!("  {line}")).collect();
        if unchanged > 0 {
            closing.push(format!("Already here: {}.", count(unchanged, "plan")));
        }
        if left > 0 {
            closing.push(format!("Left {} made in other repositories; --all takes those too.", count(left, "plan")));
        }
        if took_commands {
            closing.push("Took the custom commands; `planx defaults` shows them.".into());
        }
        let arrivals = arrivals.iter().filter_map(ArrivalView::new).collect();
        super::sync::report(cx, "Imported", &synced, &closing, Some(ImportView { unchanged, left, arrivals }))
    }
}
