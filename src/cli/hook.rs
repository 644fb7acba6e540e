use super::Context;
use super::browser::Browser;
use crate::agent::{self, HOOK_SECONDS, hook::Proposal};
use crate::config::Config;
use crate::hook;
use crate::plan::PlanId;
use crate::problem::{explain, failure};
use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Capture the plan from an agent's plan mode, and wait for your review of it
///
/// Agents run this, with the hook's payload on standard input; `planx add-skills --hooks` sets it up. Only your
/// approval approves. Anything else leaves the question to the agent's own dialog.
#[derive(clap::Args)]
pub struct Args {
    /// Store the plan, and do not wait
    #[arg(long)]
    capture_only: bool,
    /// Give up after this long, sending any comments made so far
    #[arg(long, value_name = "SECONDS", default_value_t = HOOK_SECONDS - 60)]
    timeout: u64,
    #[command(flatten)]
    browser: Browser,
}

#[cfg(unix)]
fn parent() -> u32 {
    std::os::unix::process::parent_id()
}

#[cfg(not(unix))]
fn parent() -> u32 {
    0
}

/// Serves the review as the user, not as the agent that ran the hook.
fn serve_in_background(browser: Browser, dir: PathBuf, id: PlanId, version: String) -> JoinHandle<()> {
    let serve = move || browser.serve(&Workspace::open(&dir)?.acting_as(None), &id, (Some(&version), None), true);
    std::thread::spawn(move || {
        if let Err(error) = serve() {
            eprintln!("{}", explain(&error));
        }
    })
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        // To an agent, exit code 2 means "block", so no failure here may be a usage error.
        self.answer(cx).map_err(|error| failure(explain(&error), "the agent's own dialog decides this plan"))
    }

    fn answer(self, cx: &mut Context) -> Result<()> {
        let started = Instant::now();
        // If the parent changes, the agent has exited and nobody is waiting for the answer.
        let agent_pid = parent();
        let mut payload = Vec::new();
        std::io::stdin().take(64 << 20).read_to_end(&mut payload)?;
        let Some(proposal) = Proposal::read(&payload)? else { return Ok(()) };
        let workspace = proposal.cwd().filter(|cwd| cwd.is_dir()).map_or_else(|| cx.workspace(), Workspace::open)?;
        let workspace = workspace.acting_as(agent::caller(Some(proposal.vendor.name()), proposal.session()));
        let Some(proposed) = hook::propose(&workspace, &proposal)? else { return Ok(()) };
        cx.warn(&proposed.captured.describe());
        if self.capture_only {
            return Ok(());
        }
        let id = &proposed.captured.id;
        let version = proposed.captured.version.name();
        let mut server = None;
        let invite = || {
            if self.browser.web || Config::load().is_ok_and(|config| config.hook_in_browser) {
                server = Some(serve_in_background(self.browser.clone(), workspace.cwd.clone(), id.clone(), version));
            } else {
                super::pane::open(&workspace.cwd, &[id.to_string(), version]);
            }
        };
        let is_wanted = || started.elapsed() < Duration::from_secs(self.timeout) && parent() == agent_pid;
        let decided = hook::await_verdict(&workspace, &proposal, &proposed, invite, is_wanted)?;
        let answered = decided.answer(&workspace, &proposal, |answer| {
            ensure!(parent() == agent_pid, "the agent has exited");
            cx.print_json(answer)?;
            Ok(cx.out.flush()?)
        });
        // Give the server a moment to answer the click that ended the review.
        let ended = Instant::now();
        while server.as_ref().is_some_and(|server| !server.is_finished()) && ended.elapsed() < Duration::from_secs(1) {
            std::thread::sleep(Duration::from_millis(10));
        }
        answered
    }
}
