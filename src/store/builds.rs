//! The local record of a plan's isolated build.

use super::Store;
use super::local::{append, records, refused};
use crate::plan::{ObjectId, PlanId};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Keeps a build's result from `git gc`. No push or pull touches it.
const BUILDS: &str = "refs/planx-builds/";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Build {
    pub version: ObjectId,
    /// The commit that it started from.
    pub base: ObjectId,
    /// A commit on `base` with the work so far.
    pub result: ObjectId,
    pub worktree: PathBuf,
    /// The worktree's own git directory, as it was before any agent could touch the link to it.
    pub git_dir: PathBuf,
    /// The agent that last worked on it, and its session.
    pub conversation: Option<(String, String)>,
    /// The tasks that its builder finished, each as a version and a number. They go if the build is discarded.
    #[serde(default)]
    pub tasks: Vec<(ObjectId, usize)>,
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
        append(&self.build_dir(id).join("states"), &serde_json::to_string(build)?).map(drop)
    }

    pub fn forget_build(&self, id: &PlanId) -> Result<()> {
        self.repo.update(&format!("{BUILDS}{id}"), |_| Ok(None))?;
        std::fs::remove_dir_all(self.build_dir(id)).map_err(refused(&self.build_dir(id)))
    }
}
