//! Building a plan in a worktree of its own, reading the result, and applying it.

mod apply;
mod blame;
mod building;
mod changes;
mod checks;
mod discard;
mod doubts;
mod packages;
mod removal;
mod start;

pub use apply::{Applied, apply};
pub use blame::Blame;
pub use changes::Changes;
pub use discard::discard;

use super::{App, Job, Run, Status, Work};
use crate::git::Landing;
use crate::plan::{Plan, PlanId, State, Version};
use crate::problem::{failure, usage};
use crate::store::Build;
use crate::text::one_line;
use crate::workflow::Outcome;
use anyhow::Result;

/// The person who is applying or discarding a build.
pub struct User<'a> {
    pub warn: &'a dyn Fn(&str),
    /// Gives a reason for doubt and asks a question. It fails unless the answer is yes.
    pub confirm: &'a dyn Fn(&str, &str) -> Result<()>,
}

fn existing_build(app: &App, id: &PlanId) -> Result<Build> {
    if let Some(build) = app.store.build(id) {
        return Ok(build);
    }
    if app.store.load(id).is_ok_and(|plan| plan.state() == State::Built) {
        return Err(usage(format!("`{id}` is already built"), format!("`planx log {id}` lists its commits")));
    }
    Err(usage(format!("`{id}` has no build in this clone"), format!("start one with `planx build {id} approved`")))
}

fn last_build_run(app: &App, id: &PlanId) -> Option<Run> {
    app.runs_of(id).into_iter().find(Run::is_build)
}

pub(super) fn is_building(app: &App, id: &PlanId) -> bool {
    app.runs_of(id).iter().any(|run| run.is_build() && run.status == Status::Running)
}

fn check_not_building(app: &App, id: &PlanId) -> Result<()> {
    if is_building(app, id) {
        let hint = format!("wait for it, or end it with `planx stop {id}`");
        return Err(failure(format!("`{id}` is still being built"), hint));
    }
    Ok(())
}

/// The build as its worktree has it, if someone has changed that since the builder left it.
fn changed_by_hand(app: &App, id: &PlanId, build: &Build) -> Result<Option<Build>> {
    if is_building(app, id) {
        return Ok(None);
    }
    let Some(worktree) = app.store.repo.open_worktree(&build.worktree, build.result)? else { return Ok(None) };
    start::changed_in_worktree(&app.store.repo, build, &worktree)
}

fn begin_landing<'a>(app: &'a App, user: &User<'a>) -> Result<Landing<'a>> {
    let kept = removal::kept_files(format!("apply-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S")));
    Landing::begin(&app.store.repo, kept, user.warn)
}

/// What a person should know of where a new build starts.
fn describe_start(app: &App, plan: &Plan, version: &Version) -> Result<Option<String>> {
    let repo = &app.store.repo;
    let start = start::start_of(&app.store, plan, version)?;
    if let Some(branch) = start.branch.filter(|branch| repo.branch().as_ref() != Some(branch)) {
        return Ok(Some(format!(
            "The build starts from the last commit of `{branch}`, the branch that the plan was written on."
        )));
    }
    let dirty = if repo.work_tree().is_some() { repo.dirty_paths()? } else { Vec::new() };
    if dirty.is_empty() {
        return Ok(None);
    }
    let names = one_line(&dirty.join(", "), 300);
    Ok(Some(format!("The build starts from HEAD. Not included: the uncommitted changes in {names}.")))
}

impl App {
    /// Says so if the last run of a build did not end well.
    pub fn unfinished_build(&self, id: &PlanId) -> Option<String> {
        (last_build_run(self, id)?.status != Status::Ended(Outcome::Approved))
            .then(|| "The build has not finished, or has not passed its checks and review.".into())
    }

    /// The job that builds a version. `warn` is told what the build will not see.
    pub fn build_job(&self, plan: &Plan, version: &Version, agent: Option<String>, warn: &dyn Fn(&str)) -> Result<Job> {
        if let Some(build) = self.store.build(&plan.id) {
            warn(&format!(
                "Going on with the build that began at {}. `planx build {} --discard` would start afresh.",
                build.base.short(),
                plan.id
            ));
        } else if let Some(start) = describe_start(self, plan, version)? {
            warn(&start);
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
}
