//! How far a build has come. Progress is recorded in notes, never by editing the plan.

use crate::document::Document;
use crate::plan::{Action, Plan, State, Version};
use crate::problem::usage;
use crate::review::{Drift, TaskItem, compare, context, drift, journal, progress, tasks};
use crate::text::{count, one_line};
use crate::workspace::Workspace;
use anyhow::Result;
use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

pub struct Standing {
    pub plan: Plan,
    pub version: Version,
    pub tasks: Vec<TaskItem>,
    pub drift: Vec<Drift>,
    /// The worktree of a build that has been neither applied nor discarded.
    pub worktree: Option<PathBuf>,
}

pub(crate) fn tasks_of(workspace: &Workspace, plan: &Plan, shown: &Arc<Document>) -> Result<Vec<TaskItem>> {
    tasks(plan, shown, || workspace.store.repo.identity(), |from| compare::align(workspace, plan, from, shown))
}

/// Tasks done and in all, once a build has begun.
pub(crate) fn task_counts(workspace: &Workspace, plan: &Plan) -> Option<(usize, usize)> {
    if plan.snapshot().builds.is_empty() && plan.snapshot().task_marks.is_empty() {
        return None;
    }
    Some(progress(&tasks_of(workspace, plan, &workspace.store.document(plan.latest()).ok()?).ok()?))
        .filter(|(_, total)| *total > 0)
}

pub fn status(workspace: &Workspace, plan: Plan, version: Version) -> Result<Standing> {
    let document = workspace.store.document(&version)?;
    let drift = drift::drift_in(workspace, &plan, &version, &document, &context::pins(workspace, &plan.id)?);
    let worktree =
        workspace.store.build(&plan.id).and_then(|build| workspace.store.repo.locate_worktree(&build.worktree));
    Ok(Standing { tasks: tasks_of(workspace, &plan, &document)?, drift, worktree, plan, version })
}

pub fn done(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    number: usize,
    undone: bool,
) -> Result<Vec<TaskItem>> {
    all_done(workspace, plan, version, &[number], undone)
}

/// Records tasks as done, or as not done after all, and returns all the tasks as they then stand. If a number is
/// wrong, none is recorded.
pub fn all_done(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    numbers: &[usize],
    undone: bool,
) -> Result<Vec<TaskItem>> {
    let document = workspace.store.document(version)?;
    let all = tasks_of(workspace, plan, &document)?;
    let find = |number: &usize| {
        all.get(number.wrapping_sub(1)).ok_or_else(|| {
            let cause =
                format!("there is no task {number}: {} {} has {}", plan.id, version.name(), count(all.len(), "task"));
            usage(cause, format!("`planx status {}` lists them", plan.id))
        })
    };
    for task in numbers.iter().map(find).collect::<Result<Vec<_>>>()?.iter().filter(|task| task.is_news(!undone)) {
        journal::record(
            workspace,
            plan,
            version,
            Action::Done { task: task.text.clone(), line: task.line as u32, undone },
        )?;
    }
    // Another agent may have finished other tasks meanwhile.
    let plan = workspace.load(&plan.id)?;
    let all = tasks_of(workspace, &plan, &document)?;
    // An isolated build is not built until it is applied.
    if all.iter().all(|task| task.done)
        && plan.state_of(version) != State::Built
        && workspace.store.build(&plan.id).is_none()
    {
        journal::record(workspace, &plan, version, Action::Built { commit: None })?;
    }
    Ok(all)
}

impl Standing {
    pub fn state(&self) -> State {
        if self.plan.is_archived() { State::Archived } else { self.plan.state_of(&self.version) }
    }

    pub fn describe(&self) -> String {
        let (done, total) = progress(&self.tasks);
        let approved = self.plan.approved().map_or("none".into(), Version::name);
        let mut lines = vec![
            format!("{} {}: {}", self.plan.id, self.version.name(), self.version.title),
            format!("State: {}. Approved here: {approved}.", self.state().label()),
        ];
        let others = self.plan.approvals(&self.version).filter(|approval| !approval.is_own);
        let others = Vec::from_iter(BTreeSet::from_iter(others.map(|approval| one_line(approval.by.name(), 60))));
        if !others.is_empty() {
            lines.push(format!("Others who approve {}: {}.", self.version.name(), others.join(", ")));
        }
        if let Some(dir) = &self.worktree {
            lines.push(format!(
                "Its build is in {}. `planx changes {1}` shows it, and `planx apply {1}` commits it.",
                dir.display(),
                self.plan.id
            ));
        }
        if total > 0 {
            lines.push(format!("\nTasks: {done} of {total} done"));
        }
        for task in &self.tasks {
            let mark = if task.done { 'x' } else { ' ' };
            lines.push(format!("{:>4}. [{mark}] {}", task.number, task.text));
        }
        if self.plan.state_of(&self.version) != State::Built {
            lines.push(if self.drift.is_empty() { "\nNo drift." } else { "\nDrift since it was written:" }.into());
        }
        lines.extend(self.drift.iter().map(|drift| format!("  {}", drift.describe())));
        lines.join("\n")
    }
}
