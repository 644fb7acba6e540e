//! The local record of a plan's isolated build.

use super::Store;
use super::local::{append, records, refused};
use crate::git::Worktree;
use crate::plan::{ObjectId, PlanId};
use crate::problem::failure;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// Keeps a build's result from `git gc`. No push or pull touches it.
const BUILDS: &str = "refs/planx-builds/";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Build {
    pub version: ObjectId,
    /// The commit that it started from.
    pub base: ObjectId,
    /// The branch that `base` was taken from.
    pub branch: Option<String>,
    /// A commit on `base` with the work so far.
    pub result: ObjectId,
    #[serde(flatten)]
    pub worktree: Worktree,
    /// The agent that last worked on it, and its session.
    pub conversation: Option<(String, String)>,
    /// The tasks that its builder finished, each as a version and a number. They go if the build is discarded.
    #[serde(default)]
    pub tasks: Vec<(ObjectId, usize)>,
    /// None in a record from 0.1.0.
    pub checks: Option<Checks>,
    /// Where the checks run.
    pub check_worktree: Option<Worktree>,
    /// The tree on which all of `checks` last passed.
    pub passed: Option<ObjectId>,
    /// The plan's id when the build began, if it has been renamed since.
    pub first_id: Option<PlanId>,
    pub commit: Option<BuildCommit>,
}

/// The commands that a build must pass, as they were read before its builder ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checks {
    pub commands: Vec<String>,
    pub idle_limit: Duration,
    pub total_limit: Duration,
    /// Whether a reviewer must approve too.
    #[serde(default)]
    pub has_reviewer: bool,
}

/// The commit that `apply` made. It is recorded before the branch moves, so it may never have landed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BuildCommit {
    pub id: ObjectId,
    /// The build's `result` that it was made from.
    pub result: ObjectId,
    pub files: Vec<String>,
    pub rejected: Vec<String>,
}

impl Store {
    pub fn build_dir(&self, id: &PlanId) -> PathBuf {
        self.plan_dir(id).join("build")
    }

    pub fn build(&self, id: &PlanId) -> Option<Build> {
        records(&self.build_dir(id).join("states")).lines().rev().find_map(|line| serde_json::from_str(line).ok())
    }

    pub fn save_build(&self, id: &PlanId, build: &Build) -> Result<()> {
        self.repo.update(&format!("{BUILDS}{id}"), |_| Ok(Some(build.result)))?;
        let states = self.build_dir(id).join("states");
        append(&states, &serde_json::to_string(build)?)?.sync_all().map_err(refused(&states))
    }

    /// Gives a renamed plan its build, with the comments on its code.
    pub(super) fn move_build(&self, from: &PlanId, to: &PlanId) -> Result<()> {
        let Some(mut build) = self.build(from) else { return Ok(()) };
        if self.build(to).is_some() {
            return Err(failure(
                format!("`{from}` cannot be renamed to `{to}`, because each has a build"),
                "apply or discard one of them",
            ));
        }
        build.first_id.get_or_insert_with(|| from.clone());
        self.save_build(from, &build)?;
        self.repo.update(&format!("{BUILDS}{to}"), |_| Ok(Some(build.result)))?;
        fs::create_dir_all(self.plan_dir(to)).map_err(refused(&self.plan_dir(to)))?;
        fs::rename(self.build_dir(from), self.build_dir(to)).map_err(refused(&self.build_dir(to)))?;
        self.repo.update(&format!("{BUILDS}{from}"), |_| Ok(None)).map(drop)
    }

    /// The folder is moved away before it is emptied, so that a crash leaves no comments for the next build.
    pub fn forget_build(&self, id: &PlanId) -> Result<()> {
        self.repo.update(&format!("{BUILDS}{id}"), |_| Ok(None))?;
        let forgotten = self.plan_dir(id).join("forgotten-build");
        _ = fs::remove_dir_all(&forgotten);
        fs::rename(self.build_dir(id), &forgotten).map_err(refused(&forgotten))?;
        fs::remove_dir_all(&forgotten).map_err(refused(&forgotten))
    }
}
