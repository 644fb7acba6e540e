//! Opening planx in a new pane of the terminal multiplexer that the user is in, for a hook that has no terminal.

use std::path::Path;
use std::process::{Command, Stdio};

/// The variable that a multiplexer sets, and the words that run a command in a new pane of it.
const MULTIPLEXERS: [(&str, &[&str]); 4] = [
    ("TMUX", &["tmux", "split-window", "-Z", "--"]),
    ("ZELLIJ", &["zellij", "run", "--close-on-exit", "--"]),
    ("WEZTERM_PANE", &["wezterm", "cli", "split-pane", "--"]),
    ("KITTY_LISTEN_ON", &["kitten", "@", "launch", "--type=overlay"]),
];

/// Does nothing where there is none. The user then runs `planx` in another terminal.
pub fn open(dir: &Path, args: &[String]) {
    let found =
        MULTIPLEXERS.iter().find(|(variable, _)| std::env::var_os(variable).is_some_and(|value| !value.is_empty()));
    let (Some((_, words)), Ok(planx)) = (found, std::env::current_exe()) else { return };
    let mut command = Command::new(words[0]);
    // The review is the person's, not the agent's.
    crate::agent::forget_agents(&mut command);
    command.args(&words[1..]).arg(planx).arg("-C").arg(dir).args(args);
    _ = command.stdin(Stdio::null()).stdout(Stdio::null()).status();
}
