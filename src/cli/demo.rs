use super::Context;
use crate::api::capture::Demo;
use crate::demo::demo;
use crate::review::compare::Comparison;
use crate::tui::{self, Opening};
use anyhow::Result;

/// Review a sample plan in a scratch repository
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let dir = tempfile::Builder::new().prefix("planx-demo-").tempdir()?.keep();
        let (workspace, id) = demo(&dir)?;
        if cx.is_interactive() {
            cx.on_screen(|screen| tui::review(&workspace, &id, Opening::default(), screen))?;
        } else if cx.json {
            return cx.print_json(&Demo { dir: &dir, plan_id: &id });
        } else {
            let plan = workspace.load(&id)?;
            super::diff::print_rich(cx, &workspace, &plan, Comparison::select(&plan, None, None)?)?;
        }
        let dir = dir.display();
        cx.say(&format!("\nThe demo is in {dir}; delete it when you are done. Try:\n  planx -C {dir} revise {id} v2\n  git -C {dir} log -p --notes='planx/*' refs/planx"))
    }
}
