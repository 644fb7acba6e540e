use super::Context;
use crate::api::sync::SkippedPlans;
use crate::exchange::import;
use crate::exchange::import::Imported;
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
        let (workspace, mut imported) = (cx.workspace()?, Imported::default());
        self.paths.iter().try_for_each(|path| import::import(&workspace, path, self.all, &mut imported))?;
        let Imported { synced, unchanged, left, took_commands } = imported;
        let closing = [
            (unchanged > 0, format!("Already here: {}.", count(unchanged, "plan"))),
            (left > 0, format!("Left {} made in other repositories; --all takes those too.", count(left, "plan"))),
            (took_commands, "Took the custom commands; `planx defaults` shows them.".into()),
        ];
        let closing: Vec<_> = closing.into_iter().filter_map(|(applies, line)| applies.then_some(line)).collect();
        super::sync::report(cx, "Imported", &synced, &closing, Some(SkippedPlans { unchanged, left }))
    }
}
