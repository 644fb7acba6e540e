//! Building a plan in a worktree of its own, reading the result, and applying it.

mod blame;
mod building;
mod changes;

pub use blame::Blame;
pub use changes::Changes;

use super::{App, Job, Status, Work};
use crate::plan::{Action, IMPLEMENTS, ObjectId, Plan, PlanId, Version};
use crate::problem::{failure, usage};
use crate::store::Build;
use crate::text::{count, one_line};
use anyhow::Result;

pub struct Applied {
    pub commit: ObjectId,
    pub version: Version,
    pub files: Vec<String>,
    pub rejected: Vec<String>,
    /// What was still wrong with the build.
    pub warnings: Vec<String>,
}

impl App {
    fn existing_build(&self, id: &PlanId) -> Result<Build> {
        self.store.build(id).ok_or_else(|| {
            usage(format!("`{id}` has no build in this clone"), format!("start one with `planx build {id} approved`"))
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
        self.drift_warning(plan, version, &*self.store.document(version)?)?.iter().for_each(|drift| warn(drift));
        Ok(Job {
            work: Work::Build { version: version.commit, agent },
            plan: Some(plan.id.clone()),
            config: None,
            pack: None,
            max_rounds: None,
        })
    }

    /// Throws a build away. Its tasks are open again, or the next builder would skip them.
    pub fn discard(&self, id: &PlanId) -> Result<()> {
        let build = self.existing_build(id)?;
        self.check_not_building(id)?;
        for &(version, task) in &build.tasks {
            let plan = self.load(id)?;
            plan.version(version).map(|version| self.done(&plan, version, task, true)).transpose()?;
        }
        let plan = self.load(id)?;
        self.record(&plan, plan.version(build.version).unwrap_or(plan.latest()), Action::Discard)?;
        self.remove_build(id, &build)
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

    /// Makes one commit on the current branch from the build, less the files that were rejected.
    pub fn apply(&self, plan: &Plan) -> Result<Applied> {
        self.check_not_building(&plan.id)?;
        let (build, changes, repo) = (self.existing_build(&plan.id)?, self.changes(Some(&plan.id))?, &self.store.repo);
        let (rejected, version) = (changes.rejected()?, plan.version(build.version).unwrap_or(plan.latest()));
        let last = self.runs_of(&plan.id).into_iter().find(|run| run.is_build());
        let unfinished = last.filter(|run| run.status != Status::Ended(crate::workflow::Outcome::Approved));
        let open = changes.desk.brief()?.code_requests().filter(|thread| !thread.rejects_file()).count();
        let warnings = [
            unfinished.map(|_| "The build had not passed its checks and review.".into()),
            (open > 0).then(|| format!("The code still had {} open.", count(open, "comment"))),
        ];
        let warnings = warnings.into_iter().flatten().collect();
        let kept: Vec<_> = changes.files.into_iter().filter(|file| !rejected.contains(&file.path)).collect();
        if kept.is_empty() {
            return Err(failure(
                "the build has no changes to apply",
                format!("build again, or remove it with `planx build {} --discard`", plan.id),
            ));
        }
        let approval = if plan.is_approved(version) { "approved " } else { "" };
        let message = format!(
            "{}\n\nBuilt from the {approval}plan, changing {}.\n\n{IMPLEMENTS}: {} {}\n",
            one_line(&version.title, 72),
            count(kept.len(), "file"),
            plan.id,
            version.name()
        );
        let commit = repo.land(
            build.base,
            self.store.repo.scratch_commit(build.base, repo.tree_with(build.base, &kept)?)?,
            &message,
        )?;
        self.record(plan, version, Action::Built { commit: Some(commit) })?;
        self.remove_build(&plan.id, &build)?;
        Ok(Applied {
            warnings,
            commit,
            version: version.clone(),
            files: kept.into_iter().map(|file| file.path).collect(),
            rejected,
        })
    }
}
