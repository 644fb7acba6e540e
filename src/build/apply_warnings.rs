//! Warnings that a person must confirm before a build is applied. Each function returns one sentence, or None.

use super::checks::{Checker, Failed, checks_of};
use super::removal::named;
use super::start::belongs_elsewhere;
use super::{Changes, User, last_build_run};
use crate::agent::headless::{Agent, Call, Checkout, Limits, Question};
use crate::build;
use crate::git::{FileChange, Repo};
use crate::plan::{ObjectId, Plan, PlanId, Version};
use crate::run::{Status, teams};
use crate::store::Build;
use crate::workflow::Outcome;
use crate::workspace::Workspace;
use anyhow::Result;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

/// A version that was never approved was asked about when its build began.
pub(super) fn ended_approval(plan: &Plan, version: &Version) -> Option<String> {
    let was_approved =
        plan.snapshot().decisions.iter().any(|decision| decision.is_own && decision.on == version.commit);
    (was_approved && !plan.is_approved(version)).then(|| format!("Your approval of {} has ended.", version.name()))
}

pub(super) fn wrong_branch(repo: &Repo, build: &Build) -> Option<String> {
    let branch = build.branch.as_deref().filter(|branch| belongs_elsewhere(repo, branch, build.base))?;
    let place = repo.other_checkout_of(branch).map_or(String::new(), |top| format!(" (in {})", top.display()));
    let here = repo.branch().map_or("a detached HEAD".into(), |name| format!("`{name}`"));
    Some(format!("The build is of the branch `{branch}`{place}, and you are on {here}."))
}

pub(super) fn submodule_edits(changes: &Changes, rejected: &[String]) -> Option<String> {
    let edits = changes.submodule_edits.iter().filter(|edit| !rejected.contains(&edit.path));
    let names = named(edits.map(|edit| &edit.file));
    (!names.is_empty()).then(|| format!("A commit cannot hold the build's edits inside submodules: {names}."))
}

/// If the git hooks are tracked files, committing the build would run hooks that the builder wrote.
pub(super) fn changed_hooks(repo: &Repo, changes: &[FileChange]) -> Result<Option<String>> {
    let hooks = repo.hooks_dir()?;
    let hooks = dunce::canonicalize(&hooks).unwrap_or(hooks);
    // Husky's hooks are in `.husky/_`, and run the scripts in `.husky`.
    let hooks = if hooks.ends_with("_") { hooks.parent().unwrap_or(&hooks) } else { &hooks };
    let Some(folder) = repo.work_tree().and_then(|top| hooks.strip_prefix(top).ok()) else { return Ok(None) };
    let changed = changes.iter().filter(|change| change.new.is_some() && change.file.starts_with(folder));
    let names = named(changed.map(|change| &change.file));
    Ok((!names.is_empty()).then(|| format!("The build changes git hooks, which your commit may run: {names}.")))
}

/// Warns if the last run did not end well. Failing checks alone do not count, because `apply` runs them again.
pub(super) fn unfinished_run(workspace: &Workspace, id: &PlanId, build: &Build) -> Option<String> {
    let is_at_limit = last_build_run(workspace, id)?.status == Status::Ended(Outcome::Limit);
    if is_at_limit && build.checks.as_ref().is_some_and(|checks| !checks.has_reviewer) {
        return None;
    }
    build::unfinished_build(workspace, id)
}

/// Runs the checks on the tree that would land on `head`, unless it is the one that they last passed on.
pub(super) fn failing_checks(
    workspace: &Workspace,
    id: &PlanId,
    build: &mut Build,
    head: ObjectId,
    tree: ObjectId,
    user: &User,
    interrupted: &AtomicBool,
) -> Result<Option<String>> {
    // 0.1.0 did not record the checks, so take them from the workflow of the last run.
    if build.checks.is_none()
        && let Some(run) = last_build_run(workspace, id)
    {
        match teams::team_for(workspace, &run.job) {
            Ok((team, _)) => build.checks = Some(checks_of(&team)),
            Err(error) => return Ok(Some(format!("The build's checks cannot be read: {error:#}."))),
        }
    }
    let Some(checks) = build.checks.as_ref().filter(|checks| !checks.commands.is_empty()) else { return Ok(None) };
    if build.passed == Some(tree) {
        return Ok(None);
    }

    (user.warn)("Running the checks, which have not passed on exactly what would be committed.");
    let limits = Limits { idle: checks.idle_limit, total: checks.total_limit };
    let checkout = Checkout { top: workspace.top().into(), cwd: workspace.cwd.clone() };
    let is_stopped = || interrupted.load(Ordering::SeqCst);
    let run = |check: &Agent, dir: &Path| {
        let call = Call { question: Question::reading("", dir), checkout: &checkout, limits, is_stopped: &is_stopped };
        check.call(call, &mut |_| {}).map(drop)
    };
    let checker = Checker { store: &workspace.store, id, run: &run, warn: user.warn };
    let Some(Failed { failures, unseen }) = checker.check(build, head, tree)? else { return Ok(None) };
    anyhow::ensure!(!is_stopped(), "it was interrupted");
    (user.warn)(&(failures + &unseen.unwrap_or_default()));
    Ok(Some("The checks fail on what would be committed.".into()))
}
