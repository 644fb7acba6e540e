use super::Context;
use crate::api::run::Trust;
use crate::run::teams;
use anyhow::Result;

/// Let this repository's workflow.yaml run, exactly as it now stands
#[derive(clap::Args)]
pub struct Args {
    /// Forget all that was trusted here
    #[arg(long)]
    revoke: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        if self.revoke {
            teams::distrust(&workspace)?;
            return cx.report(Trust { trusted: None, powers: None }, "Nothing here is trusted now.");
        }
        let (path, file) = teams::trust(&workspace)?;
        for warning in &file.warnings {
            cx.warn(&format!("Warning: {warning}"));
        }
        let powers = file.powers();
        let listed: String = powers.iter().map(|power| format!("\n  {power}")).collect();
        let said = format!("Trusted {} until it changes.{listed}", path.display());
        cx.report(Trust { trusted: Some(&path), powers: Some(&powers) }, &said)
    }
}
