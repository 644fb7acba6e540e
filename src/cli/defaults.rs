use super::Context;
use crate::agent::Errand;
use crate::app::{check_default, set_default};
use crate::config::Config;
use crate::tui::{self, Screen};
use anyhow::Result;
use serde_json::json;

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
        let given = [(Errand::Revise, &self.revise), (Errand::Execute, &self.execute)];
        let given: Vec<_> = given.iter().filter_map(|&(errand, command)| Some((errand, command.as_deref()?))).collect();
        given.iter().try_for_each(|&(errand, command)| check_default(errand, command))?;
        given.iter().try_for_each(|&(errand, command)| set_default(errand, command))?;
        let Config { revise_command: revise, execute_command: execute, .. } = Config::load()?;
        let [shown_revise, shown_execute] =
            [&revise, &execute].map(|command| command.as_deref().unwrap_or("(not set)"));
        cx.report(
            json!({"revise_command": revise, "execute_command": execute}),
            &format!("revise:  {shown_revise}\nexecute: {shown_execute}"),
        )
    }
}
