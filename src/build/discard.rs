//! Ending a build: throwing it away, and clearing up after that or after `apply`.

use super::removal::{named, remove_check_worktree, remove_worktree};
use super::{User, begin_landing, changed_by_hand, check_not_building, existing_build};
use crate::plan::{Action, ObjectId, PlanId};
use crate::review::{journal, progress};
use crate::run::{self, Status};
use crate::store::Build;
use crate::workspace::Workspace;
use anyhow::Result;

/// Throws a build away. Its tasks are open again, or the next builder would skip them. Returns a commit with the
/// build's files, which no ref keeps.
pub fn discard(workspace: &Workspace, id: &PlanId, user: &User) -> Result<ObjectId> {
    let repo = &workspace.store.repo;
    let _landing = repo.work_tree().map(|_| begin_landing(workspace, user)).transpose()?;
    let build = existing_build(workspace, id)?;
    check_not_building(workspace, id)?;

    // A worktree that cannot be read does not keep the build from going. `remove_worktree` leaves it and says why.
    let mut shown = build.result;
    if let Ok(Some(changed)) = changed_by_hand(workspace, id, &build) {
        let paths = named(repo.changed_files(build.result, changed.result)?.iter().map(|change| &change.file));
        let cause = format!("The build's worktree has changes that the builder did not make: {paths}.");
        (user.confirm)(&cause, "Discard them too?")?;
        shown = changed.result;
    }

    for &(version, task) in &build.tasks {
        let plan = workspace.load(id)?;
        if let Some(version) = plan.version(version) {
            progress::done(workspace, &plan, version, task, true)?;
        }
    }
    let plan = workspace.load(id)?;
    journal::record(workspace, &plan, plan.version(build.version).unwrap_or(plan.latest()), Action::Discard)?;
    clear_up(workspace, id, &build, shown, user)?;
    Ok(shown)
}

/// Removes a build's worktrees, ref and record. `shown` is a commit of its files that the user knows of.
pub(super) fn clear_up(workspace: &Workspace, id: &PlanId, build: &Build, shown: ObjectId, user: &User) -> Result<()> {
    for run in run::runs_of(workspace, id).iter().filter(|run| run.status == Status::Interrupted) {
        run::stop_run(run)?;
    }
    remove_worktree(&workspace.store.repo, build, shown, user.warn);
    if let Some(worktree) = &build.check_worktree {
        remove_check_worktree(&workspace.store.repo, worktree, user.warn);
    }
    workspace.store.forget_build(id)
}
