use super::Context;
use crate::api::brief::BriefView;
use crate::review::compare;
use crate::review::scratch::ScratchReview;
use crate::tui::{self, Mode, Opening, Screen};
use anyhow::Result;
use std::path::PathBuf;

/// Review any Markdown file, and print the feedback for an agent
///
/// The file is never changed. Annotate it again later to see what changed, and what became of each comment.
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    #[command(flatten)]
    surface: Surface,
}

/// Where a review is shown.
#[derive(clap::Args)]
pub struct Surface {
    /// Print, even on a terminal
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    browser: super::browser::Browser,
}

impl Surface {
    /// Returns false if there is no browser or terminal to review in. Standard output may be a pipe for the feedback.
    pub fn review(&self, cx: &mut Context, scratch: &ScratchReview) -> Result<bool> {
        if self.browser.web {
            self.browser.serve(&scratch.workspace, &scratch.id, scratch.named(), true)?;
            return Ok(true);
        }
        if self.print || !Screen::is_reachable() || cx.json && cx.is_terminal {
            return Ok(false);
        }
        let (a, b) = scratch.named();
        let opening = Opening { a, b, mode: Mode::Feedback, ..Opening::default() };
        let mut screen = Screen::open(cx.wants_color)?;
        tui::review(&scratch.workspace, &scratch.id, opening, &mut screen)?;
        Ok(true)
    }
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let scratch = ScratchReview::annotate(&self.file)?;
        if !self.surface.review(cx, &scratch)? && !cx.json {
            let plan = scratch.workspace.load(&scratch.id)?;
            if plan.versions.len() > 1 {
                cx.print_view(&compare::diff_view(&scratch.workspace, &plan, scratch.compared(&plan)?)?)?;
            }
            cx.warn("To comment, run this on a terminal, or with --web.");
        }
        let brief = scratch.brief()?;
        if cx.json {
            return cx.print_json(&BriefView::new(&brief));
        }
        match cx.workspace() {
            Ok(workspace) => cx.tell(&workspace, "annotate", &brief.file_feedback()),
            // Outside a repository there is no `.planx/` to put a long answer in.
            Err(_) => cx.verbatim(&brief.file_feedback()),
        }
    }
}
