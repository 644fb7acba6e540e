use super::{Context, Named};
use crate::api::brief::BriefView;
use crate::review::briefing;
use anyhow::Result;

/// Print the brief for revising a version
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    /// Put the text in .planx/, to edit in place and capture, and do not print it
    #[arg(long)]
    to_file: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.confined_workspace()?;
        let (plan, version) = self.named.find(&workspace)?;
        if cx.is_read_by_agent() {
            return cx.verbatim(&briefing::revise_for_agent(&workspace, &plan, &version, self.to_file)?);
        }
        let brief = briefing::revise(&workspace, &plan, &version, self.to_file)?;
        if cx.json { cx.print_json(&BriefView::new(&brief)) } else { cx.verbatim(&brief.markdown()) }
    }
}
