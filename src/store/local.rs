//! What only this clone knows: which versions it wrote, what its user approved and read, and former ids.

use super::Store;
use crate::agent::Caller;
use crate::git::cannot_write;
use crate::plan::{ObjectId, PlanId};
use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Where and by which agent a version was written or a build begun. Only a record here lets a hand-off launch.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Launched {
    /// A version's commit, or a build's event id.
    pub of: String,
    #[serde(with = "crate::git::raw_path")]
    pub cwd: PathBuf,
    pub caller: Option<Caller>,
}

pub(super) fn refused(path: &Path) -> impl Fn(io::Error) -> anyhow::Error {
    move |error| cannot_write(&path.display().to_string(), &error.to_string())
}

/// Each record starts its own line, so one that a crash cut short spoils no other.
pub(super) fn append(path: &Path, record: &str) -> Result<File> {
    let attempt = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut options = File::options();
        // A launch line can hold a secret.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.create(true).append(true).open(path)?;
        file.write_all(format!("\n{record}").as_bytes()).map(|()| file)
    };
    attempt().map_err(refused(path))
}

pub(super) fn records(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into()
}

impl Store {
    pub fn plan_dir(&self, id: &PlanId) -> PathBuf {
        self.repo.local_dir().join("plans").join(id.as_str())
    }

    pub(super) fn cache_file(&self, id: &PlanId) -> PathBuf {
        self.plan_dir(id).join("cache")
    }

    /// Appends the local records of the plan `from` to those of the plan `to`.
    pub(super) fn copy_records(&self, from: &PlanId, to: &PlanId) -> Result<()> {
        let approvals = [super::approvals::APPROVALS, super::approvals::DETAILS];
        for name in
            ["launches", "shared", "rewritten", super::pins::FILE, super::moved::FILE].into_iter().chain(approvals)
        {
            let held = records(&self.plan_dir(from).join(name));
            let path = self.plan_dir(to).join(name);
            append(&path, &held)?.sync_all().map_err(refused(&path))?;
        }
        Ok(())
    }

    pub fn record_launch(&self, id: &PlanId, launched: &Launched) -> Result<()> {
        append(&self.plan_dir(id).join("launches"), &serde_json::to_string(&self.launch_record(launched))?).map(drop)
    }

    pub(super) fn last_launch_time(&self, id: &PlanId) -> Option<std::time::SystemTime> {
        fs::metadata(self.plan_dir(id).join("launches")).and_then(|file| file.modified()).ok()
    }

    pub fn launched(&self, id: &PlanId, of: &str) -> Option<Launched> {
        let records = records(&self.plan_dir(id).join("launches"));
        let lines = records.lines().rev().filter(|line| line.contains(of));
        lines.filter_map(|line| serde_json::from_str::<Launched>(line).ok()).find(|launched| launched.of == of)
    }

    /// The commits that this user has had on screen: versions, and the tips of notes.
    pub fn seen(&self) -> FxHashSet<ObjectId> {
        records(&self.repo.local_dir().join("seen")).lines().filter_map(|line| line.parse().ok()).collect()
    }

    /// Reading must work in a repository that cannot be written, so this never fails.
    pub fn mark_seen(&self, commits: impl IntoIterator<Item = ObjectId>) {
        let seen = self.seen();
        for commit in commits.into_iter().filter(|commit| !seen.contains(commit)) {
            _ = append(&self.repo.local_dir().join("seen"), &commit.to_string());
        }
    }

    pub(super) fn alias_file(&self, former: &PlanId) -> PathBuf {
        self.repo.local_dir().join("aliases").join(former.as_str())
    }

    fn renamed_to(&self, former: &PlanId) -> Option<PlanId> {
        PlanId::parse(records(&self.alias_file(former)).lines().last()?).ok()
    }

    pub fn record_alias(&self, former: &PlanId, id: &PlanId) -> Result<()> {
        if self.renamed_to(former).as_ref() != Some(id) {
            append(&self.alias_file(former), id.as_str())?;
        }
        Ok(())
    }

    /// `id`, then each id that a plan of that name went on to have.
    pub fn successive_ids(&self, id: PlanId) -> impl Iterator<Item = PlanId> {
        let mut tried = FxHashSet::default();
        std::iter::successors(Some(id), |id| self.renamed_to(id)).take_while(move |id| tried.insert(id.clone()))
    }

    /// `id` if there is such a plan, else the plan that once had that id.
    pub fn follow_aliases(&self, id: PlanId) -> Result<Option<PlanId>> {
        self.successive_ids(id)
            .find_map(|id| self.exists(&id).map(|exists| exists.then_some(id)).transpose())
            .transpose()
    }

    pub(super) fn record_purge(&self, id: &PlanId) -> Result<()> {
        append(&self.repo.local_dir().join("purged"), id.as_str()).map(drop)
    }

    /// The ids that were removed for good, and that a pull must not bring back.
    pub fn purged(&self) -> Vec<PlanId> {
        let records = records(&self.repo.local_dir().join("purged"));
        records
            .lines()
            .filter_map(|line| PlanId::parse(line).ok())
            .filter(|id| !self.exists(id).unwrap_or(true))
            .collect()
    }
}
