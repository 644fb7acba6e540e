use super::Context;
use anyhow::Result;
use serde_json::json;

/// Let this repository's workflow.yaml run, exactly as it now stands
#[derive(clap::Args)]
pub struct Args {
    /// Forget all that was trusted here
    #[arg(long)]
    revoke: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let app = cx.app()?;
        if self.revoke {
            return app
                .store
                .distrust_all()
                .and_then(|()| cx.report(json!({"trusted": null}), "Nothing here is trusted now."));
        }
        let (path, file) = app.trust()?;
        file.warnings.iter().for_each(|warning| cx.warn(&format!("Warning: {warning}")));
        let powers: String = file.powers().iter().map(|power| format!("\n  {power}")).collect();
        cx.report(
            json!({"trusted": path, "powers": file.powers()}),
            &format!("Trusted {} until it changes.{powers}", path.display()),
        )
    }
}
