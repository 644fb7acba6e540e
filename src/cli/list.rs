use super::Context;
use crate::api::list::list;
use crate::catalog::listing::{self, Filter, NO_PLANS};
use crate::text::{ago, visible};
use crate::tui::{self, print::styled, state_style};
use anyhow::Result;
use std::io::Write;
use unicode_width::UnicodeWidthStr;

/// List the plans, newest first
#[derive(clap::Args, Default)]
pub struct Args {
    /// Only plans written in this directory or below it, in this worktree
    #[arg(long)]
    here: bool,
    /// Archived plans too
    #[arg(long)]
    archived: bool,
}

/// What `planx` alone does.
pub fn pick(cx: &mut Context) -> Result<()> {
    if !cx.is_interactive() {
        return Args::default().run(cx);
    }
    let workspace = cx.workspace()?;
    cx.on_screen(|screen| tui::pick(&workspace, screen))
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.confined_workspace()?;
        let (plans, broken) = listing::list(&workspace, Filter { here: self.here, archived: self.archived })?;
        cx.warn_of(&broken);
        if cx.json {
            return cx.print_json(&list(&plans));
        }
        if plans.is_empty() {
            cx.warn(NO_PLANS);
        }
        let widest = plans.iter().map(|plan| plan.summary.id.as_str().width()).max().unwrap_or(0);
        for listed in &plans {
            let summary = &listed.summary;
            let id = &summary.id;
            let pad = widest - id.as_str().width();
            let state = styled(&format!("{:<17}", summary.state.label()), state_style(summary.state), cx.color);
            let name = &summary.latest_name;
            let when = ago(summary.updated_at());
            let title = visible(&summary.title);
            let remarks = listed.remarks();
            let remarks = if remarks.is_empty() { remarks } else { format!("  ({remarks})") };
            writeln!(cx.out, "{id}{:pad$}  {name:>4}  {state}  {when:<10}  {title}{remarks}", "")?;
        }
        Ok(())
    }
}
