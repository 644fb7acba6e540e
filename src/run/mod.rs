//! Unattended work by agents: starting it, following it, and stopping it.

mod builder;
mod calls;
pub mod planning;
mod record;
pub mod teams;

use crate::agent::headless::Checkout;
use crate::plan::PlanId;
use crate::problem::{Fault, explain, failure, usage};
use crate::review::context;
use crate::store::RunFiles;
use crate::workflow::Outcome;
use crate::workspace::Workspace;
pub(crate) use builder::Round;
pub(crate) use calls::Runner;
pub(crate) use planning::read_judgement;
pub use record::{Job, Run, Said, Stage, Status, Step, Work};
pub use teams::Packs;

use anyhow::Result;
use std::process::{Command, Stdio};
use std::sync::{Arc, atomic::AtomicBool};
use std::time::{Duration, Instant};
use std::{fs::File, io::Read};

const HANGUP: &[i32] = &[
    #[cfg(unix)]
    signal_hook::consts::SIGHUP,
];

/// Newest first.
pub fn runs(workspace: &Workspace) -> Vec<Run> {
    let mut runs: Vec<Run> = workspace.store.runs().into_iter().filter_map(Run::open).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.started));
    runs
}

/// A plan's runs, newest first, under its present id or a former one.
pub fn runs_of(workspace: &Workspace, id: &PlanId) -> Vec<Run> {
    let is_of =
        |run: &Run| run.plan.clone().is_some_and(|plan| workspace.store.successive_ids(plan).any(|later| later == *id));
    runs(workspace).into_iter().filter(is_of).collect()
}

/// The run that a user means: by its id, by its plan, or the one that is running.
pub fn find_run(workspace: &Workspace, typed: Option<&str>) -> Result<Run> {
    let mut runs = runs(workspace);
    let unknown = |cause: String| usage(cause, "`planx ps` lists the runs");
    let Some(typed) = typed else {
        let running = runs.iter().filter(|run| run.status == Status::Running).count();
        runs.retain(|run| running == 0 || run.status == Status::Running);
        let found = runs.into_iter().next().filter(|_| running < 2);
        return found.ok_or_else(|| {
            unknown(if running == 0 {
                "there are no runs".into()
            } else {
                format!("{running} runs are going; name one")
            })
        });
    };
    let is_named = |run: &Run| {
        run.files.id == typed
            || run.plan.is_none() && matches!(&run.job.work, Work::Plan { name: Some(name), .. } if name == typed)
    };
    let of_plan = workspace.store.resolve(typed).ok().and_then(|id| runs_of(workspace, &id).into_iter().next());
    of_plan.or(runs.into_iter().find(is_named)).ok_or_else(|| unknown(format!("there is no run `{typed}`")))
}

/// Checks a job and records it. The returned file is the run's lock. `warn` is told of what a
/// person should know before any agent starts.
pub fn begin_run(workspace: &Workspace, mut job: Job, warn: &dyn Fn(&str)) -> Result<(RunFiles, File)> {
    job.config = job.config.map(std::path::absolute).transpose()?;
    let (team, warnings) = teams::team_for(workspace, &job)?;
    for warning in &warnings {
        warn(warning);
    }
    let agents: Vec<_> = match &job.work {
        Work::Plan { context, .. } => {
            context::check_context(workspace, context)?;
            [&team.planner, &team.reviser].into_iter().chain(&team.reviewers).map(|member| &member.agent).collect()
        }
        Work::Build { .. } => {
            [&team.builder].into_iter().chain(team.build_reviewer.iter().map(|member| &member.agent)).collect()
        }
    };
    if let Some(program) =
        agents.iter().filter_map(|agent| agent.program()).find(|program| which::which(program).is_err())
    {
        return Err(Fault::MissingProgram.because(
            format!("`{program}` is not installed, or not on PATH"),
            if program.contains(' ') {
                "`command` is the program alone; its arguments go in `args`"
            } else {
                "install it, or choose other agents: see `planx models`"
            },
        ));
    }
    for earlier in job.plan.iter().flat_map(|id| runs_of(workspace, id)) {
        if earlier.status == Status::Running {
            let id = &earlier.files.id;
            return Err(failure(
                format!("{id} is still at work on this plan"),
                format!("follow it with `planx connect {id}`, or end it with `planx stop {id}`"),
            ));
        }
        earlier.end_leftovers();
    }
    let (files, lock) = workspace.store.new_run()?;
    Run::log(&files, Step::Began(job))?;
    Ok((files, lock))
}

/// Does a recorded job in this process, to its end. `observe` is told of each step.
pub(crate) fn perform_run(
    workspace: &Workspace,
    files: &RunFiles,
    build: BuildRounds,
    observe: &(dyn Fn(&Step) + Sync),
) -> Result<Run> {
    let open = || {
        Run::open(files.clone())
            .ok_or_else(|| failure(format!("the log of {} is gone", files.id), "start the run again"))
    };
    let job = open()?.job;
    let signalled = Arc::new(AtomicBool::new(false));
    for &signal in signal_hook::consts::TERM_SIGNALS.iter().chain(HANGUP) {
        signal_hook::flag::register(signal, signalled.clone())?;
    }
    let outcome = teams::team_for(workspace, &job).and_then(|(team, _)| {
        let checkout = Checkout { top: workspace.top().into(), cwd: workspace.cwd.clone() };
        let runner = Runner::new(files, team, checkout, observe, &signalled);
        let outcome = match &job.work {
            Work::Plan { .. } => planning::run_planning(workspace, &job, &runner),
            Work::Build { .. } => build(workspace, &job, &runner),
        };
        if outcome.is_err() && runner.is_stopped() { Ok(Outcome::Stopped) } else { outcome }
    });
    let (outcome, error) =
        outcome.map_or_else(|error| (Outcome::Failed, Some(explain(&error))), |outcome| (outcome, None));
    Run::log(files, Step::Ended { outcome, error })?;
    open()
}

/// Hands a recorded job to a process of its own, which prints a line once it has taken the run over.
pub fn detach_run(workspace: &Workspace, files: &RunFiles, lock: File) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["run", "--perform", &files.id])
        .current_dir(&workspace.cwd)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn()?;
    child.stdout.take().map(|mut printed| printed.read(&mut [0])).transpose()?;
    drop(lock);
    std::thread::spawn(move || child.wait());
    Ok(())
}

/// Ends a run and every process that it started.
pub fn stop_run(run: &Run) -> Result<()> {
    run.files.ask_to_stop()?;
    let asked = Instant::now();
    while run.files.is_running() && asked.elapsed() < Duration::from_secs(10) {
        std::thread::sleep(Duration::from_millis(10));
    }
    if let Some(stopped) = Run::open(run.files.clone()) {
        stopped.end_leftovers();
    }
    anyhow::ensure!(!run.files.is_running(), "{} has not stopped yet; it will when it next looks", run.files.id);
    Ok(())
}

/// Removes the logs of runs that ended at least so many days ago, and returns how many.
pub fn clean_runs(workspace: &Workspace, days: u32) -> Result<usize> {
    let is_old = |run: &Run| jiff::Timestamp::now().as_second() - run.updated.as_second() >= i64::from(days) * 86_400;
    let old: Vec<Run> =
        runs(workspace).into_iter().filter(|run| run.status != Status::Running && is_old(run)).collect();
    // The log is the only record of a killed run's agents.
    for run in &old {
        run.end_leftovers();
    }
    for run in &old {
        run.files.remove()?;
    }
    Ok(old.len())
}

/// Performs the rounds of a job that is a build. It is passed in because `build` depends on this module.
pub(crate) type BuildRounds = fn(&Workspace, &Job, &Runner) -> Result<Outcome>;

/// The log and the lock of the run with this id.
pub fn files_of(workspace: &Workspace, id: &str) -> RunFiles {
    workspace.store.run_files(id)
}
