//! Where a build starts, and opening its worktree.

use super::removal::{named, remove_worktree};
use crate::config;
use crate::git::{Repo, WorkDir, Worktree};
use crate::plan::{ObjectId, Plan, Version};
use crate::problem::failure;
use crate::store::{Build, Checks, Store};
use anyhow::Result;

pub(super) struct Start {
    pub commit: ObjectId,
    pub branch: Option<String>,
}

/// Whether work that goes on from `commit` of `branch` belongs somewhere other than HEAD. It belongs here if this is
/// that branch, or if HEAD has the commit and no other checkout has the branch.
pub(super) fn belongs_elsewhere(repo: &Repo, branch: &str, commit: ObjectId) -> bool {
    if repo.branch().as_deref() == Some(branch) || repo.branch_tip(branch).is_none() {
        return false;
    }
    repo.other_checkout_of(branch).is_some() || !repo.head().is_some_and(|head| repo.is_ancestor(commit, head))
}

/// The branch that the version was written on, or else HEAD.
pub(super) fn start_of(store: &Store, plan: &Plan, version: &Version) -> Result<Start> {
    let repo = &store.repo;
    if let Some(branch) = plan.lineage(version).find_map(|version| store.branch_written_on(&plan.id, version.commit))
        && let Some(tip) = repo.branch_tip(&branch)
        && belongs_elsewhere(repo, &branch, tip)
    {
        return Ok(Start { commit: tip, branch: Some(branch) });
    }
    let head = repo.head();
    let head =
        head.ok_or_else(|| failure("a build starts from HEAD, and there is no commit yet", "make a first commit"))?;
    Ok(Start { commit: head, branch: repo.branch() })
}

/// The build as its worktree has it, if files there have changed or newer commits were merged there.
pub(super) fn changed_in_worktree(repo: &Repo, build: &Build, worktree: &WorkDir) -> Result<Option<Build>> {
    // In the worktree itself, the builder's own commits would pass for the user's.
    let head = repo.head().filter(|_| repo.work_tree() != Some(&worktree.dir));
    let mut tips = head.into_iter().chain(build.branch.as_ref().and_then(|branch| repo.branch_tip(branch)));
    let merged =
        tips.find_map(|tip| repo.merged_into(worktree, tip, build.base).filter(|&merged| merged != build.base));
    let base = merged.unwrap_or(build.base);
    let tree = repo.snapshot(worktree, base)?;
    if base == build.base && tree == repo.read_commit(build.result)?.tree {
        return Ok(None);
    }
    Ok(Some(Build { base, result: repo.scratch_commit(base, tree)?, ..build.clone() }))
}

fn new_build(store: &Store, plan: &Plan, version: &Version) -> Result<Build> {
    let start = start_of(store, plan, version)?;
    Ok(Build {
        version: version.commit,
        base: start.commit,
        branch: start.branch,
        result: start.commit,
        worktree: new_place(store, plan),
        conversation: None,
        tasks: Vec::new(),
        checks: None,
        check_worktree: None,
        passed: None,
        first_id: None,
        commit: None,
    })
}

/// Agents refuse to write anywhere under a `.git`, and tools would find a worktree inside the user's checkout.
fn new_place(store: &Store, plan: &Plan) -> Worktree {
    store.repo.new_worktree(&config::state_folder().join("builds"), plan.id.as_str())
}

fn check_out(repo: &Repo, build: &Build, warn: &dyn Fn(&str)) -> Result<WorkDir> {
    let (worktree, missing) = repo.add_worktree(&build.worktree, build.result)?;
    repo.fill_in_changes(&worktree, build.base, build.result)?;
    if !missing.is_empty() {
        warn(&format!("Empty in the build, because your copy lacks the commit needed: submodule {}.", named(missing)));
    }
    Ok(worktree)
}

/// Begins a build or goes on with one, and records it.
pub(super) fn open_build(
    store: &Store,
    plan: &Plan,
    version: &Version,
    checks: Checks,
    warn: &dyn Fn(&str),
) -> Result<(Build, WorkDir)> {
    let repo = &store.repo;
    let (mut build, worktree) = match store.build(&plan.id) {
        None => {
            let build = new_build(store, plan, version)?;
            let worktree = check_out(repo, &build, warn)?;
            (build, worktree)
        }
        Some(build) => match repo.open_worktree(&build.worktree, build.result)? {
            Some(worktree) => (changed_in_worktree(repo, &build, &worktree)?.unwrap_or(build), worktree),
            None => {
                remove_worktree(repo, &build, build.result, warn);
                let build = Build { worktree: new_place(store, plan), conversation: None, ..build };
                let worktree = check_out(repo, &build, warn)?;
                (build, worktree)
            }
        },
    };
    build.version = version.commit;
    if build.checks.as_ref() != Some(&checks) {
        build.checks = Some(checks);
        build.passed = None;
    }
    store.save_build(&plan.id, &build)?;
    Ok((build, worktree))
}
