use super::Context;
use crate::api;
use crate::run::teams;
use anyhow::Result;
use std::path::PathBuf;

/// List the packs of roles for runs and builds, or select one
#[derive(clap::Args)]
pub struct Args {
    /// The pack to use from now on
    pack: Option<String>,
    /// The workflow file to read
    #[arg(long, value_name = "F")]
    config: Option<PathBuf>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let packs = teams::packs(&cx.workspace()?, self.config.as_deref(), self.pack.as_deref())?;
        for warning in &packs.warnings {
            cx.warn(&format!("Warning: {warning}"));
        }
        let packs = api::run::packs(&packs);
        let mut lines = Vec::new();
        for pack in &packs {
            let mark = if pack.selected { '*' } else { ' ' };
            lines.push(format!("{mark} {:<12}{}", pack.name, pack.roles));
        }
        cx.report(packs, &lines.join("\n"))
    }
}
