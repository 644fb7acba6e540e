//! Opening a review in a new pane of the user's terminal multiplexer, for a hook that has no terminal.
//!
//! The pane may take the keyboard only from the agent's own pane. The user may be typing there too, so the review
//! opens locked.

use crate::agent;
use serde::Deserialize;
use std::path::Path;
use std::process::{Command, Stdio};

/// Does nothing where no pane can be opened. The user then runs `planx` in another terminal.
pub fn open(dir: &Path, args: &[String]) {
    let Some(mut command) = new_pane() else { return };
    let Ok(planx) = std::env::current_exe() else { return };
    // The pane gets the environment of the multiplexer's server, which a hand-off may have started.
    if cfg!(unix) {
        command.args(["/usr/bin/env", "-u", agent::STARTED_AGENT]);
    }
    command.arg(planx).args(["--locked", "-C"]).arg(dir).args(args);
    _ = command.stdout(Stdio::null()).status();
}

/// The start of a command that runs a program in a new pane.
fn new_pane() -> Option<Command> {
    if variable("TMUX").is_some() {
        tmux(&variable("TMUX_PANE")?)
    } else if variable("ZELLIJ").is_some() {
        // In place of the pane that `ZELLIJ_PANE_ID` names, which comes back afterwards.
        Some(command("zellij", &["run", "--in-place", "--close-on-exit", "--"]))
    } else if let Some(pane) = variable("WEZTERM_PANE") {
        wezterm(&pane)
    } else if variable("KITTY_LISTEN_ON").is_some() {
        let agents_tab = format!("window_id:{}", variable("KITTY_WINDOW_ID")?);
        Some(command("kitten", &["@", "launch", "--type=window", "--keep-focus", "--match", &agents_tab]))
    } else {
        None
    }
}

fn tmux(pane: &str) -> Option<Command> {
    let state = output("tmux", &["display-message", "-p", "-t", pane, "#{pane_active} #{window_zoomed_flag}"])?;
    // `-d` leaves the active pane as it is, and `-Z` zooms whichever pane ends up active.
    let focus = match state.trim().split_once(' ')? {
        ("1", _) => "-Z",
        (_, "1") => "-dZ",
        _ => "-d",
    };
    Some(command("tmux", &["split-window", focus, "-t", pane, "--"]))
}

/// WezTerm always focuses a new pane, so one opens only while the user is in the agent's.
fn wezterm(pane: &str) -> Option<Command> {
    #[derive(Deserialize)]
    struct Client {
        focused_pane_id: Option<u64>,
    }
    let clients = output("wezterm", &["cli", "list-clients", "--format", "json"])?;
    let clients: Vec<Client> = serde_json::from_str(&clients).ok()?;
    let focused: Vec<u64> = clients.iter().filter_map(|client| client.focused_pane_id).collect();
    let is_in_agents_pane = !focused.is_empty() && focused.iter().all(|id| id.to_string() == pane);
    is_in_agents_pane.then(|| command("wezterm", &["cli", "split-pane", "--pane-id", pane, "--"]))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn command(program: &str, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).stdin(Stdio::null());
    // The review is the person's, not the agent's.
    agent::forget_agents(&mut command);
    command
}

fn output(program: &str, args: &[&str]) -> Option<String> {
    String::from_utf8(command(program, args).output().ok()?.stdout).ok()
}
