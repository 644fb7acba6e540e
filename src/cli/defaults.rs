use super::Context;
use crate::agent::HandoffKind;
use crate::api::handoff::Defaults;
use crate::config::Config;
use crate::review::handoff::{check_default, set_default};
use crate::tui::{self, Screen};
use anyhow::Result;

/// Set your own commands for handing a plan off
///
/// A command is split into words, never given to a shell, and gets one more argument, such as `/planx revise ID v3`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx defaults --revise \"claude --model opus\" --execute codex
  planx defaults --revise \"\"")]
pub struct Args {
    /// The command that revises; empty to clear it
    #[arg(long, value_name = "CMD")]
    revise: Option<String>,
    /// The command that builds; empty to clear it
    #[arg(long, value_name = "CMD")]
    execute: Option<String>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        if self.revise.is_none() && self.execute.is_none() && cx.is_interactive() {
            tui::edit_defaults(&mut Screen::open(cx.color)?)?;
        }
        let given = [(HandoffKind::Revise, &self.revise), (HandoffKind::Execute, &self.execute)];
        let given: Vec<_> = given.iter().filter_map(|&(kind, command)| Some((kind, command.as_deref()?))).collect();
        // Both are checked before either is stored.
        for &(kind, command) in &given {
            check_default(kind, command)?;
        }
        for &(kind, command) in &given {
            set_default(kind, command)?;
        }
        let config = Config::load()?;
        let defaults = Defaults {
            revise_command: config.revise_command.as_deref(),
            execute_command: config.execute_command.as_deref(),
        };
        let revise = defaults.revise_command.unwrap_or("(not set)");
        let execute = defaults.execute_command.unwrap_or("(not set)");
        cx.report(defaults, &format!("revise:  {revise}\nexecute: {execute}"))
    }
}
