use super::Context;
use anyhow::Result;
use serde_json::{Value, json};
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
        let packs = cx.app()?.packs(self.config.as_deref(), self.pack.as_deref())?;
        packs.warnings.iter().for_each(|warning| cx.warn(&format!("Warning: {warning}")));
        let value = packs
            .all
            .iter()
            .map(|(name, roles)| json!({"name": name, "roles": roles, "selected": *name == packs.selected}));
        let lines = packs
            .all
            .iter()
            .map(|(name, roles)| format!("{} {name:<12}{roles}", if *name == packs.selected { '*' } else { ' ' }));
        cx.report(value.collect::<Value>(), &lines.collect::<Vec<_>>().join("\n"))
    }
}
