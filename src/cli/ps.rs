//! `ps`, `connect`, `stop` and `convo`: looking after runs.

use super::Context;
use crate::api::run::{CleanedRuns, RunView};
use crate::problem::usage;
use crate::run::{self, Status};
use crate::text::{ago, count};
use anyhow::Result;

/// List runs and builds, newest first
#[derive(clap::Args)]
pub struct Ps {
    /// Remove the logs of those that have ended; plans are untouched
    #[arg(long)]
    clean: bool,
    /// Only those that ended so many days ago
    #[arg(long, value_name = "DAYS", requires = "clean", default_value_t = 0)]
    older_than: u32,
}

/// Follow a run
#[derive(clap::Args)]
pub struct Connect {
    /// A run's id, or its plan's [default: the one that is running]
    id: Option<String>,
}

/// End a run, and every process that it started
#[derive(clap::Args)]
pub struct Stop {
    /// A run's id, or its plan's [default: the one that is running]
    id: Option<String>,
}

/// Show what a plan's agents were asked, and what they answered
#[derive(clap::Args)]
pub struct Convo {
    /// A plan's id, or a run's [default: the last run]
    id: Option<String>,
}

impl Ps {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        if self.clean {
            let removed = run::clean_runs(&workspace, self.older_than)?;
            return cx.report(CleanedRuns { removed }, &format!("Removed the logs of {}.", count(removed, "run")));
        }
        let runs = run::runs(&workspace);
        if cx.json {
            return cx.print_json(&runs.iter().map(RunView::new).collect::<Vec<_>>());
        }
        if runs.is_empty() {
            cx.warn("No runs. Start one with `planx run OBJECTIVE`.");
        }
        for run in &runs {
            let phase = if run.status == Status::Running { &run.phase } else { "" };
            cx.say(&format!(
                "{}  {:<11}  {phase:<9}  {:<10}  {}",
                run.files.id,
                run.status_word(),
                ago(run.started),
                run.subject()
            ))?;
        }
        Ok(())
    }
}

impl Connect {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        super::runs::follow(cx, &workspace, run::find_run(&workspace, self.id.as_deref())?)
    }
}

impl Stop {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let run = run::find_run(&workspace, self.id.as_deref())?;
        run::stop_run(&run)?;
        let notice = if run.status == Status::Running { "" } else { "It had already ended. " };
        let stopped = run::find_run(&workspace, Some(&run.files.id))?;
        cx.report(RunView::new(&stopped), &format!("{notice}{}", stopped.describe()))
    }
}

impl Convo {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let runs = match self.id.as_deref().and_then(|typed| workspace.resolve(typed).ok()) {
            Some(id) => {
                let runs = run::runs_of(&workspace, &id);
                if runs.is_empty() {
                    return Err(usage(
                        format!("this clone has no run logs for `{id}`"),
                        "only `planx run` and `planx build` keep them",
                    ));
                }
                runs
            }
            None => vec![run::find_run(&workspace, self.id.as_deref())?],
        };
        let mut said = Vec::new();
        for run in runs.iter().rev() {
            let mut talk = run.talk(&mut 0);
            talk.retain(|said| ["prompt", "reply"].contains(&said.kind.as_str()));
            talk.sort_by_key(|said| said.call);
            said.extend(talk);
        }
        if cx.json {
            return cx.print_json(&said);
        }
        for message in &said {
            let direction = if message.kind == "prompt" { "to" } else { "from" };
            cx.say(&format!("── {} {direction} {}\n\n{}\n", message.kind, message.agent, message.text.trim_end()))?;
        }
        Ok(())
    }
}
