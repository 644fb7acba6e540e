//! Handing the terminal to an agent.

use super::vendor::program_name;
use super::{STARTED_AGENT, Vendor};
use crate::problem::{Fault, failure};
use crate::text::one_line;
use anyhow::{Context, Result};
use serde::Serialize;
use signal_hook::consts::signal;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, atomic::AtomicBool};

/// The signals that a key sends to everything in the foreground.
const FROM_KEYS: &[i32] = &[
    signal::SIGINT,
    #[cfg(unix)]
    signal::SIGQUIT,
];

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Launch {
    pub argv: Vec<String>,
    pub cwd: PathBuf,
}

impl Launch {
    /// The command as a user would paste it into a shell.
    pub fn line(&self) -> String {
        shell_words::join(&self.argv)
    }

    /// The same, after a `cd` if it runs in another checkout or folder than `here`.
    pub fn line_from(&self, here: &Path) -> String {
        if self.cwd == here {
            return self.line();
        }
        format!("cd {} && {}", shell_words::quote(&self.cwd.to_string_lossy()), self.line())
    }

    pub fn is_installed(&self) -> bool {
        self.program().is_ok()
    }

    /// Runs the agent on this terminal and gives its exit code. From then on, ctrl+c no longer ends this process.
    pub fn run(&self) -> Result<u8> {
        let mut command = self.command()?;
        // A handler, unlike an ignored signal, is not inherited, so the agent still gets these.
        for &signal in FROM_KEYS {
            signal_hook::flag::register(signal, Arc::new(AtomicBool::new(false)))?;
        }
        let status = command.status().with_context(|| format!("cannot start `{}`", one_line(&self.argv[0], 80)))?;
        Ok(exit_code(status))
    }

    fn program(&self) -> Result<PathBuf> {
        let name = self.argv.first().map_or("", String::as_str);
        which::which_in(name, std::env::var_os("PATH"), &self.cwd).map_err(|_| {
            Fault::MissingProgram.because(
                format!("`{}` is not installed, or not on PATH", one_line(name, 80)),
                "install it, or name another command with `planx defaults`",
            )
        })
    }

    fn command(&self) -> Result<Command> {
        if !self.cwd.is_dir() {
            let cause = format!("the directory {} no longer exists", self.cwd.display());
            return Err(failure(cause, format!("create it, or run this elsewhere: {}", self.line())));
        }
        let mut command = Command::new(self.program()?);
        command.args(&self.argv[1..]).current_dir(&self.cwd);
        mark_as_agent(&mut command);
        Ok(command)
    }
}

/// Whatever planx starts is an agent, so that neither it nor its children can approve as the user.
pub fn mark_as_agent(command: &mut Command) {
    forget_agents(command);
    let name = program_name(&command.get_program().to_string_lossy());
    command.env(STARTED_AGENT, if name.is_empty() { "agent" } else { &name });
}

/// An outer agent's variables would be taken for those of the new session.
pub fn forget_agents(command: &mut Command) {
    command.env_remove(STARTED_AGENT);
    for vendor in Vendor::ALL {
        for name in vendor.signs().chain(vendor.facts().leftovers.iter().copied()) {
            command.env_remove(name);
        }
    }
}

fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str) -> Launch {
        Launch { argv: vec!["/bin/sh".into(), "-c".into(), script.into()], cwd: "/".into() }
    }

    #[test]
    fn the_exit_code_passes_through() {
        assert_eq!(shell("test $(pwd) = / && exit 7").run().unwrap(), 7);
        assert_eq!(shell("kill -TERM $$").run().unwrap(), 143);
    }

    #[test]
    fn an_interrupt_ends_the_agent_alone() {
        assert_eq!(shell("kill -INT $PPID $$").run().unwrap(), 130);
    }

    #[test]
    fn a_missing_program_and_a_missing_directory_differ() {
        let absent = Launch { argv: vec!["./no-such-agent".into()], cwd: "/".into() };
        assert!(!absent.is_installed() && shell("").is_installed());
        assert_eq!(Fault::of(&absent.run().unwrap_err()), Fault::MissingProgram);
        assert_eq!(Fault::of(&Launch { cwd: "/no/such/dir".into(), ..shell("") }.run().unwrap_err()), Fault::Failure);
    }

    #[test]
    fn session_variables_are_cleared() {
        let command = shell("").command().unwrap();
        for name in ["CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "CODEX_THREAD_ID", "GEMINI_CLI"] {
            assert!(command.get_envs().any(|(key, value)| key == name && value.is_none()), "{name}");
        }
    }
}
