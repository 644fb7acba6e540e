use super::Context;
use crate::agent::Vendor;
use crate::agent::setup::{self, Options, Step};
use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    /// For this repository only, in its work tree
    #[arg(long)]
    local: bool,
    /// claude, codex or gemini [default: those installed]
    #[arg(long, value_parser = vendor, value_delimiter = ',')]
    agent: Vec<Vendor>,
}

fn vendor(name: &str) -> Result<Vendor, String> {
    Vendor::parse(name).ok_or("planx sets up claude, codex and gemini".into())
}

pub fn describe(step: &Step) -> String {
    format!("{} {}: {}  {}", step.agent, step.what, step.outcome.label(), step.path.display())
}

fn print(cx: &mut Context, steps: &[Step], closing: &str) -> Result<()> {
    let lines: Vec<String> = steps.iter().map(describe).chain([closing.into()]).collect();
    cx.report(serde_json::json!(steps), &lines.join("\n"))
}

impl Args {
    fn options(self, cx: &Context) -> Result<Options> {
        let project = self.local.then(|| cx.app().map(|app| app.top().to_owned())).transpose()?;
        Ok(Options { project, vendors: self.agent })
    }

    pub fn add(self, cx: &mut Context) -> Result<()> {
        let steps = setup::add(&self.options(cx)?)?;
        print(cx, &steps, "Restart your agent, then type `/planx TASK` (in Codex, `$planx TASK`).")
    }

    pub fn remove(self, cx: &mut Context) -> Result<()> {
        let steps = setup::remove(&self.options(cx)?)?;
        print(cx, &steps, if steps.is_empty() { "Nothing was installed." } else { "Your plans are untouched." })
    }
}
