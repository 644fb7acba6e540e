use super::Context;
use crate::api::status::{MarkedTasks, TaskCount};
use crate::review::progress;
use anyhow::Result;

/// Record that a task is done
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// Its number, as `planx status` and the brief list it
    #[arg(value_name = "TASK", required = true)]
    tasks: Vec<usize>,
    /// The version whose numbers these are
    #[arg(long = "in", value_name = "VER", default_value = "latest")]
    version: String,
    /// It is not done after all
    #[arg(long)]
    undo: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.confined_workspace()?;
        let (plan, version) = workspace.version(&self.id, &self.version)?;
        let tasks = progress::all_done(&workspace, &plan, &version, &self.tasks, self.undo)?;
        let count = TaskCount::new(&tasks);
        let next = tasks
            .iter()
            .find(|task| !task.done)
            .map_or(String::new(), |task| format!(" Next is {}: {}", task.number, task.text));
        let said = format!("{} of {} tasks are done.{next}", count.done, count.total);
        cx.report(MarkedTasks { plan_id: &plan.id, tasks: count }, &said)
    }
}
