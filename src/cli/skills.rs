use super::Context;
use crate::agent::Vendor;
use crate::agent::setup::{self, Extra, Options, Step};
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

#[derive(clap::Args)]
pub struct AddArgs {
    #[command(flatten)]
    target: Args,
    /// Also review the plans from each agent's own plan mode
    #[arg(long)]
    hooks: bool,
    /// Like --hooks, but only store those plans, and never wait
    #[arg(long)]
    capture_only: bool,
    /// Also register planx's MCP server
    #[arg(long)]
    mcp: bool,
}

impl AddArgs {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let asked = [
            (self.hooks && !self.capture_only, Extra::Hooks),
            (self.capture_only, Extra::CaptureHooks),
            (self.mcp, Extra::Mcp),
        ];
        let extras = asked.into_iter().filter_map(|(is_asked, extra)| is_asked.then_some(extra)).collect();
        let steps = setup::add(&Options { extras, ..self.target.options(cx)? })?;
        let must_trust = steps.iter().any(|step| step.agent == "codex" && step.what == "hook");
        let trust = if must_trust { " Codex will ask you to trust the hook." } else { "" };
        print(
            cx,
            &steps,
            &format!(
                "Restart your agent, then type `/planx TASK` (in Codex, `$planx TASK`; in Gemini, ask for a planx plan).{trust}"
            ),
        )
    }
}

fn vendor(name: &str) -> Result<Vendor, String> {
    Vendor::parse(name).ok_or("planx sets up claude, codex and gemini".into())
}

pub fn describe(step: &Step) -> String {
    format!("{} {}: {}  {}", step.agent, step.what, step.outcome.label(), step.path.display())
}

fn print(cx: &mut Context, steps: &[Step], closing: &str) -> Result<()> {
    let lines: Vec<String> = steps.iter().map(describe).chain([closing.into()]).collect();
    cx.report(steps, &lines.join("\n"))
}

impl Args {
    fn options(self, cx: &Context) -> Result<Options> {
        let project = self.local.then(|| cx.app().map(|app| app.top().to_owned())).transpose()?;
        Ok(Options { project, vendors: self.agent, extras: Vec::new() })
    }

    pub fn remove(self, cx: &mut Context) -> Result<()> {
        let steps = setup::remove(&self.options(cx)?)?;
        print(cx, &steps, if steps.is_empty() { "Nothing was installed." } else { "Your plans are untouched." })
    }
}
