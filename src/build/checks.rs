//! Running a build's checks on one exact tree.
//!
//! They run in a worktree of their own. So they see no rejected file, nothing that they write can pass for
//! the builder's work, and a person can go on editing the build meanwhile.

use super::packages::share_packages;
use super::removal::{Extras, named, remove_check_worktree};
use crate::agent::headless::{Agent, Backend, Failure, Limits};
use crate::config;
use crate::git::{Repo, WorkDir};
use crate::plan::{ObjectId, PlanId};
use crate::store::{Build, Checks, Store};
use crate::text::{fenced, one_line};
use crate::workflow::Team;
use anyhow::Result;
use std::path::{Path, PathBuf};

pub(super) fn checks_of(team: &Team) -> Checks {
    let Limits { idle, total } = team.limits();
    Checks {
        commands: team.checks.clone(),
        idle_limit: idle,
        total_limit: total,
        has_reviewer: team.build_reviewer.is_some(),
    }
}

/// Checks are the user's own commands, so a shell runs them, with the user's rights.
fn in_shell(check: &str) -> Agent {
    let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
    let command = [shell, flag, check].map(String::from);
    Agent { name: one_line(check, 40), backend: Backend::Command(command.into()), model: None }
}

/// Names what the build's worktree has and the checks' lacks, since that may be why a check fails only there.
fn describe_unseen(repo: &Repo, build: &Build, extras: &Extras, checked_in: &Path) -> Result<Option<String>> {
    let mut unseen: Vec<PathBuf> = extras.unsaved.iter().chain(&extras.output).cloned().collect();
    unseen.retain(|path| checked_in.join(path).symlink_metadata().is_err());
    if let Some(worktree) = repo.open_worktree(&build.worktree, build.result)? {
        unseen.extend(repo.submodule_edits(&worktree, build.result)?.into_iter().map(|edit| edit.file));
    }
    if unseen.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "Checks see only what would be committed, and so not the build's {}. A check that needs an ignored file must \
         make it.",
        one_line(&named(&unseen), 1000)
    )))
}

/// What the checks wrote, so that nothing goes unnamed when their worktree is next reset.
fn describe_writes(repo: &Repo, worktree: &WorkDir, checked: ObjectId) -> Result<Option<String>> {
    let tree = repo.snapshot(worktree, checked)?;
    let written = repo.changed_files(checked, tree)?;
    if written.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "Written by the checks, and not part of the build: {} (see `git show {}`).",
        one_line(&named(written.iter().map(|change| &change.file)), 1000),
        repo.scratch_commit(checked, tree)?.short()
    )))
}

pub(super) struct Failed {
    /// Each check that failed, with its output.
    pub failures: String,
    /// A sentence on the build's files that the checks did not have.
    pub unseen: Option<String>,
}

pub(super) struct Checker<'a> {
    pub store: &'a Store,
    pub id: &'a PlanId,
    /// Runs one check in a folder.
    pub run: &'a dyn Fn(&Agent, &Path) -> Result<(), Failure>,
    pub warn: &'a dyn Fn(&str),
}

impl Checker<'_> {
    /// The checks' worktree, with exactly `commit`. It is used again, because what compilers leave there saves time.
    fn check_out(&self, build: &mut Build, commit: ObjectId) -> Result<WorkDir> {
        let repo = &self.store.repo;
        if let Some(earlier) = &build.check_worktree {
            if let Ok(Some(worktree)) = repo.open_worktree(earlier, commit)
                && repo.reset_worktree(&worktree, commit).is_ok()
            {
                return Ok(worktree);
            }
            remove_check_worktree(repo, earlier, self.warn);
        }
        let worktree = repo.new_worktree(&config::state_folder().join("checks"), self.id.as_str());
        build.check_worktree = Some(worktree.clone());
        self.store.save_build(self.id, build)?;
        Ok(repo.add_worktree(&worktree, commit)?.0)
    }

    /// Runs the build's checks on `tree` as a change staged on `parent`, and records a pass. Returns what went wrong,
    /// if any check failed.
    pub fn check(&self, build: &mut Build, parent: ObjectId, tree: ObjectId) -> Result<Option<Failed>> {
        let repo = &self.store.repo;
        let commit = repo.scratch_commit(parent, tree)?;
        let worktree = self.check_out(build, commit)?;
        repo.fill_in_changes(&worktree, parent, commit)?;
        repo.uncommit(&worktree, parent)?;
        let mut extras = Extras::default();
        if let Some(dir) = repo.locate_worktree(&build.worktree) {
            extras = Extras::find(&dir, &repo.files_in(build.result)?)?;
            share_packages(&dir, &worktree.dir, &extras.output)?;
        }

        let mut failures = String::new();
        for command in build.checks.iter().flat_map(|checks| &checks.commands) {
            if let Err(failure) = (self.run)(&in_shell(command), &worktree.dir) {
                failures += &format!("The check `{command}` failed:\n\n{}\n", fenced(&failure.message, "text"));
            }
        }
        match describe_writes(repo, &worktree, commit) {
            Ok(Some(writes)) => (self.warn)(&writes),
            Ok(None) => {}
            Err(error) => (self.warn)(&format!("Cannot tell what the checks wrote: {error:#}")),
        }

        build.passed = failures.is_empty().then_some(tree);
        self.store.save_build(self.id, build)?;
        if failures.is_empty() {
            return Ok(None);
        }
        let unseen = describe_unseen(repo, build, &extras, &worktree.dir)?;
        Ok(Some(Failed { failures, unseen }))
    }
}
