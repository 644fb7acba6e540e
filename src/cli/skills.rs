use super::Context;
use crate::agent::Vendor;
use crate::agent::setup::{self, Extra, ItemReport, Options};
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
        let mut extras = Vec::new();
        if self.capture_only {
            extras.push(Extra::CaptureHooks);
        } else if self.hooks {
            extras.push(Extra::Hooks);
        }
        if self.mcp {
            extras.push(Extra::Mcp);
        }
        let reports = setup::add(&Options { extras, ..self.target.options(cx)? })?;
        print(cx, &reports, &setup::next_steps(&reports))
    }
}

fn vendor(name: &str) -> Result<Vendor, String> {
    let [others @ .., last] = Vendor::ALL.map(Vendor::name);
    Vendor::parse(name).ok_or_else(|| format!("planx sets up {} and {last}", others.join(", ")))
}

pub fn describe(report: &ItemReport) -> String {
    format!("{} {}: {}  {}", report.agent, report.what, report.outcome.label(), report.path.display())
}

fn print(cx: &mut Context, reports: &[ItemReport], closing: &str) -> Result<()> {
    let lines: Vec<String> = reports.iter().map(describe).chain([closing.into()]).collect();
    cx.report(reports, &lines.join("\n"))
}

impl Args {
    fn options(self, cx: &Context) -> Result<Options> {
        let project = self.local.then(|| cx.workspace().map(|workspace| workspace.top().to_owned())).transpose()?;
        Ok(Options { project, vendors: self.agent, extras: Vec::new() })
    }

    pub fn remove(self, cx: &mut Context) -> Result<()> {
        let reports = setup::remove(&self.options(cx)?)?;
        print(cx, &reports, if reports.is_empty() { "Nothing was installed." } else { "Your plans are untouched." })
    }
}
