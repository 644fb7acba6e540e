use super::{Context, Named};
use crate::app::json;
use crate::review::Sheet;
use anyhow::Result;

/// Print a version's text
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    /// The text as stored [default in a pipe]
    #[arg(long, conflicts_with = "rich")]
    plain: bool,
    /// With line numbers and styles [default on a terminal]
    #[arg(long)]
    rich: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let app = cx.confined_app()?;
        let (plan, version) = self.named.find(&app)?;
        if cx.json {
            cx.print_json(&json::shown(&plan, &version, &app.store.text(&version)?))
        } else if self.rich || (cx.is_terminal && !self.plain) {
            cx.print_sheet(&Sheet::new(app.diff(None, app.store.document(&version)?)?))
        } else {
            cx.verbatim(&app.store.text(&version)?)
        }
    }
}
