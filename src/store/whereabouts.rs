//! The checkout and the branch in which this clone wrote a plan. They are kept with its launch records.

use super::local::records;
use super::{Launched, Store};
use crate::git::Repo;
use crate::plan::{ObjectId, PlanId};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Serialize, Deserialize)]
pub(super) struct LaunchRecord {
    #[serde(flatten)]
    launched: Launched,
    /// None if HEAD was detached, and in a record from 0.1.0.
    branch: Option<String>,
}

impl Store {
    pub(super) fn launch_record(&self, launched: &Launched) -> LaunchRecord {
        LaunchRecord { launched: launched.clone(), branch: self.repo.branch() }
    }

    /// The records of the versions that this clone wrote, oldest first.
    fn version_records(&self, id: &PlanId) -> Vec<LaunchRecord> {
        let lines = records(&self.plan_dir(id).join("launches"));
        let all = lines.lines().filter_map(|line| serde_json::from_str::<LaunchRecord>(line).ok());
        all.filter(|record| record.launched.of.parse::<ObjectId>().is_ok()).collect()
    }

    /// The one of `checkouts` in which this clone first wrote the plan. One checkout may be inside another.
    pub fn checkout_written_in<'a>(&self, id: &PlanId, checkouts: &'a [PathBuf]) -> Option<&'a PathBuf> {
        let first = self.version_records(id).into_iter().next()?;
        let around = checkouts.iter().filter(|top| first.launched.cwd.starts_with(top));
        around.max_by_key(|top| top.components().count())
    }

    /// The branch on which this clone wrote a version. Where none was recorded, the one that its folder has now.
    pub fn branch_written_on(&self, id: &PlanId, version: ObjectId) -> Option<String> {
        // When history is rewritten, records are copied for the new commits. The first is the one made at the time.
        let moved = self.moved(id);
        let is_of_version =
            |record: &LaunchRecord| record.launched.of.parse().is_ok_and(|of| moved.follow(of) == version);
        let record = self.version_records(id).into_iter().find(is_of_version)?;
        record.branch.or_else(|| {
            let there = Repo::open(&record.launched.cwd).ok()?;
            there.branch().filter(|_| there.common_dir() == self.repo.common_dir())
        })
    }
}
