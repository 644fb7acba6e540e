//! Starting and following a run, for `run`, `build` and `connect`.

use super::Context;
use crate::api::run::RunView;
use crate::build;
use crate::run::{self, Job, Run, Status, Step, planning};
use crate::text::visible;
use crate::tui::{self, Departure, Mode, Opening, Screen};
use crate::workflow::Outcome;
use crate::workspace::Workspace;
use anyhow::{Context as _, Result};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args, Default)]
pub struct RunOptions {
    /// Print progress, and open no screen
    #[arg(long)]
    headless: bool,
    /// Run in the background; see `planx ps`
    #[arg(long)]
    bg: bool,
    /// The most rounds that the agents may take [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_iterations: Option<u32>,
    /// The workflow file to use
    #[arg(long, value_name = "F")]
    config: Option<PathBuf>,
    /// The pack of roles to use; see `planx models`
    #[arg(long, value_name = "NAME")]
    pack: Option<String>,
}

fn progress(step: &Step) {
    if let Some(line) = step.describe() {
        _ = writeln!(std::io::stderr(), "{}", visible(&line));
    }
}

fn report(cx: &mut Context, run: &Run) -> Result<()> {
    if let Some(error) = &run.error {
        cx.warn(&format!("Error: {error}"));
    }
    cx.exit_code = match run.status {
        Status::Running | Status::Ended(Outcome::Approved) => 0,
        Status::Ended(Outcome::Limit) => 3,
        _ => 1,
    };
    cx.report(RunView::new(run), &run.describe())
}

/// What the process started by `run::detach_run` does.
pub fn perform_detached(workspace: &Workspace, id: &str) -> Result<()> {
    #[cfg(unix)]
    let _ = rustix::process::setsid();
    let files = run::files_of(workspace, id);
    let _lock = files.take_over()?;
    _ = writeln!(std::io::stdout());
    build::perform(workspace, &files, &|_| {}).map(drop)
}

impl RunOptions {
    pub fn start(self, cx: &mut Context, workspace: &Workspace, job: Job) -> Result<()> {
        let job = Job {
            config: self.config.or(job.config),
            pack: self.pack.or(job.pack),
            max_rounds: self.max_iterations.or(job.max_rounds),
            ..job
        };
        let (files, lock) = run::begin_run(workspace, job, &|warning| cx.warn(&format!("Warning: {warning}")))?;
        if !self.bg && (self.headless || !cx.is_interactive()) {
            return report(cx, &build::perform(workspace, &files, &progress)?);
        }
        // With a screen too the work is in a process of its own, so that leaving the screen need not end it.
        run::detach_run(workspace, &files, lock)?;
        let run = Run::open(files).context("the run's log cannot be read")?;
        if self.bg { report(cx, &run) } else { follow(cx, workspace, run) }
    }
}

/// Watches a run to its end; on a terminal, the person then reviews the plan.
pub fn follow(cx: &mut Context, workspace: &Workspace, mut run: Run) -> Result<()> {
    if !cx.is_interactive() {
        let mut shown = 0;
        loop {
            for step in &run.steps[shown..] {
                progress(step);
            }
            shown = run.steps.len();
            if run.status != Status::Running {
                return report(cx, &run);
            }
            std::thread::sleep(Duration::from_millis(50));
            run = Run::open(run.files).context("the run's log is gone")?;
        }
    }
    let mut screen = Screen::open(cx.color)?;
    let run = tui::watch(run, &mut screen)?;
    let is_ready = !run.is_build() && matches!(run.status, Status::Ended(Outcome::Approved | Outcome::Limit));
    let Some(id) = run.plan.as_ref().filter(|_| is_ready) else {
        drop(screen);
        return report(cx, &run);
    };
    let mode = Mode::AfterRun { is_approved: run.status == Status::Ended(Outcome::Approved) };
    let departure =
        tui::review(workspace, &workspace.resolve(id.as_str())?, Opening { mode, ..Opening::default() }, &mut screen)?;
    drop(screen);
    match departure {
        Departure::Again => RunOptions::default().start(cx, workspace, planning::continuation(workspace, id.as_str())?),
        departure => cx.depart(departure),
    }
}
