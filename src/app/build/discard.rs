//! Ending a build: throwing it away, and clearing up after that or after `apply`.

use super::removal::{named, remove_check_worktree, remove_worktree};
use super::{User, begin_landing, changed_by_hand, check_not_building, existing_build};
use crate::app::{App, Status};
use crate::plan::{Action, ObjectId, PlanId};
use crate::store::Build;
use anyhow::Result;

/// Throws a build away. Its tasks are open again, or the next builder would skip them. Returns a commit with the
/// build's files, which no ref keeps.
pub fn discard(app: &App, id: &PlanId, user: &User) -> Result<ObjectId> {
    let repo = &app.store.repo;
    let _landing = repo.work_tree().map(|_| begin_landing(app, user)).transpose()?;
    let build = existing_build(app, id)?;
    check_not_building(app, id)?;

    // A worktree that cannot be read does not keep the build from going. `remove_worktree` leaves it and says why.
    let mut shown = build.result;
    if let Ok(Some(changed)) = changed_by_hand(app, id, &build) {
        let paths = named(repo.changed_files(build.result, changed.result)?.iter().map(|change| &change.file));
        let cause = format!("The build's worktree has changes that the builder did not make: {paths}.");
        (user.confirm)(&cause, "Discard them too?")?;
        shown = changed.result;
    }

    for &(version, task) in &build.tasks {
        let plan = app.load(id)?;
        if let Some(version) = plan.version(version) {
            app.done(&plan, version, task, true)?;
        }
    }
    let plan = app.load(id)?;
    app.record(&plan, plan.version(build.version).unwrap_or(plan.latest()), Action::Discard)?;
    clear_up(app, id, &build, shown, user)?;
    Ok(shown)
}

/// Removes a build's worktrees, ref and record. `shown` is a commit of its files that the user knows of.
pub(super) fn clear_up(app: &App, id: &PlanId, build: &Build, shown: ObjectId, user: &User) -> Result<()> {
    for run in app.runs_of(id).iter().filter(|run| run.status == Status::Interrupted) {
        app.stop_run(run)?;
    }
    remove_worktree(&app.store.repo, build, shown, user.warn);
    if let Some(worktree) = &build.check_worktree {
        remove_check_worktree(&app.store.repo, worktree, user.warn);
    }
    app.store.forget_build(id)
}
