use super::Context;
use crate::api::diff::VersionDiff;
use crate::document::Document;
use crate::document::diff::{Diff, Stats, unified};
use crate::plan::Plan;
use crate::review::compare::{self, Comparison};
use crate::review::lost_work;
use crate::text::count;
use crate::tui::{self, Opening};
use crate::workspace::Workspace;
use anyhow::Result;

/// Review a plan on a terminal, or print what changed
///
/// With one version or none, the review opens on the changes since you last read the plan. A printed diff is
/// against the version that it revises.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx rate-limit
  planx rate-limit --web
  planx diff rate-limit v1 v3
  planx diff rate-limit --plain")]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    #[command(flatten)]
    view: View,
}

// Which versions to show, and how. A doc comment here would replace each command's own help.
#[derive(clap::Args)]
pub struct View {
    /// The version to read [default: latest], or with B, the one to compare it with
    pub a: Option<String>,
    /// The version to read
    pub b: Option<String>,
    /// Print, even on a terminal
    #[arg(long)]
    print: bool,
    /// Print an exact unified diff, for `patch`
    #[arg(long, conflicts_with = "rich")]
    plain: bool,
    /// Print the changed words, with line numbers and comments
    #[arg(long)]
    rich: bool,
    /// Print how much changed
    #[arg(long)]
    stat: bool,
    /// For a pane that a hook opens: ignore typing until the user starts the review
    #[arg(long, hide = true)]
    locked: bool,
    #[command(flatten)]
    browser: super::browser::Browser,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        self.view.show(cx, &self.id)
    }
}

impl View {
    fn is_printed(&self) -> bool {
        self.print || self.plain || self.rich || self.stat
    }

    /// Whether a flag was given that means nothing without a plan.
    pub fn needs_a_plan(&self) -> bool {
        self.is_printed() || self.browser.web
    }

    pub fn show(&self, cx: &mut Context, id: &str) -> Result<()> {
        let workspace = cx.workspace()?;
        let a = self.a.as_deref();
        let b = self.b.as_deref();
        if self.browser.web {
            return self.browser.serve(&workspace, &workspace.resolve(id)?, (a, b), false);
        }
        if cx.is_interactive() && !self.is_printed() {
            let id = workspace.resolve(id)?;
            let opening = Opening { a, b, is_locked: self.locked, ..Opening::default() };
            return cx.on_screen(|screen| tui::review(&workspace, &id, opening, screen));
        }
        let plan = workspace.plan(id)?;
        let compared @ Comparison { base, target } = Comparison::select(&plan, a, b)?;
        if !(self.stat || self.plain || cx.json) {
            return print_rich(cx, &workspace, &plan, compared);
        }
        let new = workspace.document(target)?;
        let old = base.map_or(Ok(Document::parse(String::new()).into()), |base| workspace.document(base))?;
        if self.stat {
            let stats = Diff::between(old, new).stats();
            let text = describe_stats(&stats);
            return cx.report(stats, &text);
        }
        if cx.json {
            return cx.print_json(&VersionDiff::new(&plan, compared, &Diff::between(old, new)));
        }
        let old_name = base.map_or("/dev/null".into(), |base| format!("a/plan.md\t{} {}", plan.id, base.name()));
        cx.verbatim(&unified(&old, &new, &old_name, &format!("b/plan.md\t{} {}", plan.id, target.name())))
    }
}

fn describe_stats(stats: &Stats) -> String {
    let Stats { words_added, words_removed, lines_added, lines_removed, moved, reflowed } = *stats;
    let words = format!("+{words_added} −{words_removed} words");
    let lines = format!("+{lines_added} −{lines_removed} lines");
    format!("{words}, {lines}, {moved} moved, {} re-wrapped", count(reflowed, "block"))
}

pub fn print_rich(cx: &mut Context, workspace: &Workspace, plan: &Plan, compared: Comparison) -> Result<()> {
    let Comparison { base, target } = compared;
    let diff_view = compare::diff_view(workspace, plan, compared)?;
    let from = base.map_or(String::new(), |base| format!("{} → ", base.name()));
    cx.say(&format!("{} {from}{}: {}", plan.id, target.name(), target.title))?;
    for warning in lost_work::lost_work(workspace, plan, target, diff_view.document())? {
        cx.say(&warning)?;
    }
    if base.is_some() && diff_view.diff.is_empty() {
        return cx.say("No words changed.");
    }
    cx.print_view(&diff_view)
}
