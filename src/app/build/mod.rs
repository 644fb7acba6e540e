//! Building a plan in a worktree of its own, reading the result, and applying it.

mod apply;
mod blame;
mod building;
mod changes;

pub use apply::Applied;
pub use blame::Blame;
pub use changes::Changes;

use super::{App, Job, Status, Work};
use crate::plan::{Action, ObjectId, Plan, PlanId, State, Version};
use crate::problem::{failure, usage};
use crate::store::Build;
use crate::text::one_line;
use anyhow::Result;

impl App {
    fn existing_build(&self, id: &PlanId) -> Result<Build> {
        self.store.build(id).ok_or_else(|| match self.store.load(id).is_ok_and(|plan| plan.state() == State::Built) {
            true => usage(format!("`{id}` is already built"), format!("`planx log {id}` lists its commits")),
            false => usage(
                format!("`{id}` has no build in this clone"),
                format!("start one with `planx build {id} approved`"),
            ),
        })
    }

    fn check_not_building(&self, id: &PlanId) -> Result<()> {
        match self.runs_of(id).iter().any(|run| run.is_build() && run.status == Status::Running) {
            true => Err(failure(
                format!("`{id}` is still being built"),
                format!("wait for it, or end it with `planx stop {id}`"),
            )),
            false => Ok(()),
        }
    }

    /// The build as its worktree has it, if someone has changed files there, or merged newer commits, since the
    /// builder left it.
    fn changed_by_hand(&self, id: &PlanId, build: &Build) -> Result<Option<Build>> {
        if self.check_not_building(id).is_err() || !(build.worktree.is_dir() && build.git_dir.is_dir()) {
            return Ok(None);
        }
        self.as_in_worktree(build)
    }

    /// None if the worktree holds just what the record does.
    fn as_in_worktree(&self, build: &Build) -> Result<Option<Build>> {
        let repo = &self.store.repo;
        let base = repo.merged_into(&build.worktree, &build.git_dir, build.base).unwrap_or(build.base);
        let tree = repo.snapshot(Some((&build.worktree, &build.git_dir)))?;
        if (base, tree) == (build.base, repo.read_commit(build.result)?.tree) {
            return Ok(None);
        }
        Ok(Some(Build { base, result: repo.scratch_commit(base, tree)?, ..build.clone() }))
    }

    fn paths_between(&self, build: &Build, later: &Build) -> Result<String> {
        let files = self.store.repo.changed_files(build.result, later.result)?;
        Ok(one_line(&Vec::from_iter(files.into_iter().map(|file| file.path)).join(", "), 300))
    }

    /// Says so if the last run of a build did not end well.
    pub fn unfinished_build(&self, id: &PlanId) -> Option<String> {
        let last = self.runs_of(id).into_iter().find(|run| run.is_build())?;
        (last.status != Status::Ended(crate::workflow::Outcome::Approved))
            .then(|| "The build has not finished, or has not passed its checks and review.".into())
    }

    /// The job that builds a version. `warn` is told what the build will not see.
    pub fn build_job(&self, plan: &Plan, version: &Version, agent: Option<String>, warn: &dyn Fn(&str)) -> Result<Job> {
        self.store
            .repo
            .head()
            .ok_or_else(|| failure("a build starts from HEAD, and there is no commit yet", "make a first commit"))?;
        let dirty = self.store.repo.work_tree().map(|_| self.store.repo.dirty_paths()).transpose()?.unwrap_or_default();
        match self.store.build(&plan.id) {
            Some(build) => warn(&format!(
                "Going on with the build that began at {}. `planx build {} --discard` would start afresh.",
                build.base.short(),
                plan.id
            )),
            None if dirty.is_empty() => {}
            None => warn(&format!(
                "The build starts from HEAD. Not included: the uncommitted changes in {}.",
                one_line(&dirty.join(", "), 300)
            )),
        }
        let drift = self.drift_warning(plan, version, &*self.store.document(version)?)?;
        drift.into_iter().chain(self.as_approved(plan, version)?.left_out).for_each(|warning| warn(&warning));
        Ok(Job {
            work: Work::Build { version: version.commit, agent },
            plan: Some(plan.id.clone()),
            config: None,
            pack: None,
            max_rounds: None,
        })
    }

    /// Throws a build away. Its tasks are open again, or the next builder would skip them. `confirm` is asked before
    /// work done by hand goes. Returns a commit with the build's files, which no ref keeps.
    pub fn discard(&self, id: &PlanId, confirm: &dyn Fn(&str) -> Result<()>) -> Result<ObjectId> {
        let build = self.existing_build(id)?;
        self.check_not_building(id)?;
        // A build whose worktree git cannot read must still be removable.
        let changed = self.changed_by_hand(id, &build).unwrap_or_default();
        if let Some(changed) = &changed {
            let paths = self.paths_between(&build, changed)?;
            confirm(&format!(
                "The build's worktree has changes that the builder did not make: {paths}. Discard them too?"
            ))?;
        }
        for &(version, task) in &build.tasks {
            let plan = self.load(id)?;
            plan.version(version).map(|version| self.done(&plan, version, task, true)).transpose()?;
        }
        let plan = self.load(id)?;
        self.record(&plan, plan.version(build.version).unwrap_or(plan.latest()), Action::Discard)?;
        self.remove_build(id, &build).map(|()| changed.unwrap_or(build).result)
    }

    /// Leaves no worktree, ref or record.
    fn remove_build(&self, id: &PlanId, build: &Build) -> Result<()> {
        self.runs_of(id)
            .iter()
            .filter(|run| run.status == Status::Interrupted)
            .try_for_each(|run| self.stop_run(run))?;
        self.store.repo.remove_worktree(&build.worktree, &build.git_dir)?;
        self.store.forget_build(id)
    }
}
