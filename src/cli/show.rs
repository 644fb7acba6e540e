use super::Context;
use crate::api::show::{Text, VersionText};
use crate::review::{DiffView, compare, delivery, fits_one_answer};
use anyhow::Result;
use std::path::PathBuf;

/// Print a version's text
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    #[arg(required_unless_present = "part")]
    id: Option<String>,
    /// v3, 3, latest, prev, first, ~N, approved, a branch, or the start of a commit id
    #[arg(value_name = "VER", required_unless_present = "part")]
    version: Option<String>,
    /// The text as stored [default in a pipe]
    #[arg(long, conflicts_with = "rich")]
    plain: bool,
    /// With line numbers and styles [default on a terminal]
    #[arg(long)]
    rich: bool,
    /// Print a file that a long brief told an agent to read
    #[arg(long, value_name = "FILE", conflicts_with_all = ["id", "rich"])]
    part: Option<PathBuf>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.confined_workspace()?;
        if let Some(part) = &self.part {
            let text = delivery::read_part(&workspace, part)?;
            return if cx.json { cx.print_json(&Text { text: &text }) } else { cx.verbatim(&text) };
        }
        let (plan, version) = workspace.version(&self.id.unwrap_or_default(), &self.version.unwrap_or_default())?;
        if cx.json {
            return cx.print_json(&VersionText::new(&plan, &version, &workspace.text(&version)?));
        }
        if self.rich || (cx.is_terminal && !self.plain && !cx.is_read_by_agent()) {
            return cx.print_view(&DiffView::new(compare::diff(&workspace, None, workspace.document(&version)?)?));
        }
        let text = workspace.text(&version)?;
        // An agent may be saving or searching the text, so standard output stays exact. The files are a second copy.
        if cx.is_read_by_agent() && !self.plain && !fits_one_answer(&text) {
            cx.warn(&delivery::deliver_text(&workspace, &plan.id, &text)?);
        }
        cx.verbatim(&text)
    }
}
