//! Building a plan in a worktree of its own, reading the result, and applying it.

mod apply;
mod apply_warnings;
pub mod blame;
pub mod building;
pub mod changes;
mod checks;
mod discard;
mod packages;
mod removal;
mod start;

use crate::git::Landing;
use crate::plan::{Plan, PlanId, State, Version};
use crate::problem::{failure, usage};
use crate::review::{approved, drift};
use crate::run::{self, Job, Run, Status, Step, Work};
use crate::store::{Build, RunFiles};
use crate::text::one_line;
use crate::workflow::Outcome;
use crate::workspace::Workspace;
pub use apply::{Applied, apply};
pub use blame::Blame;
pub use changes::Changes;
pub use discard::discard;

use anyhow::Result;

/// The person who is applying or discarding a build.
pub struct User<'a> {
    pub warn: &'a dyn Fn(&str),
    /// Shows a warning, then asks a question. Fails unless the answer is yes.
    pub confirm: &'a dyn Fn(&str, &str) -> Result<()>,
}

fn existing_build(workspace: &Workspace, id: &PlanId) -> Result<Build> {
    if let Some(build) = workspace.store.build(id) {
        return Ok(build);
    }
    if workspace.store.load(id).is_ok_and(|plan| plan.state() == State::Built) {
        return Err(usage(format!("`{id}` is already built"), format!("`planx log {id}` lists its commits")));
    }
    Err(usage(format!("`{id}` has no build in this clone"), format!("start one with `planx build {id} approved`")))
}

fn last_build_run(workspace: &Workspace, id: &PlanId) -> Option<Run> {
    run::runs_of(workspace, id).into_iter().find(Run::is_build)
}

pub(crate) fn is_building(workspace: &Workspace, id: &PlanId) -> bool {
    run::runs_of(workspace, id).iter().any(|run| run.is_build() && run.status == Status::Running)
}

fn check_not_building(workspace: &Workspace, id: &PlanId) -> Result<()> {
    if is_building(workspace, id) {
        let hint = format!("wait for it, or end it with `planx stop {id}`");
        return Err(failure(format!("`{id}` is still being built"), hint));
    }
    Ok(())
}

/// The build as its worktree has it, if someone has changed that since the builder left it.
fn changed_by_hand(workspace: &Workspace, id: &PlanId, build: &Build) -> Result<Option<Build>> {
    if is_building(workspace, id) {
        return Ok(None);
    }
    let Some(worktree) = workspace.store.repo.open_worktree(&build.worktree, build.result)? else { return Ok(None) };
    start::changed_in_worktree(&workspace.store.repo, build, &worktree)
}

fn begin_landing<'a>(workspace: &'a Workspace, user: &User<'a>) -> Result<Landing<'a>> {
    let kept = removal::kept_files(format!("apply-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S")));
    Landing::begin(&workspace.store.repo, kept, user.warn)
}

/// What a person should know of where a new build starts.
fn describe_start(workspace: &Workspace, plan: &Plan, version: &Version) -> Result<Option<String>> {
    let repo = &workspace.store.repo;
    let start = start::start_of(&workspace.store, plan, version)?;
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

/// Says so if the last run of a build did not end well.
pub fn unfinished_build(workspace: &Workspace, id: &PlanId) -> Option<String> {
    (last_build_run(workspace, id)?.status != Status::Ended(Outcome::Approved))
        .then(|| "The build has not finished, or has not passed its checks and review.".into())
}

/// The job that builds a version. `warn` is told what the build will not see.
pub fn build_job(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    agent: Option<String>,
    warn: &dyn Fn(&str),
) -> Result<Job> {
    if let Some(build) = workspace.store.build(&plan.id) {
        warn(&format!(
            "Going on with the build that began at {}. `planx build {} --discard` would start afresh.",
            build.base.short(),
            plan.id
        ));
    } else if let Some(start) = describe_start(workspace, plan, version)? {
        warn(&start);
    }
    let drift = drift::drift_warning(workspace, plan, version, &*workspace.store.document(version)?)?;
    for warning in drift.into_iter().chain(approved::as_approved(workspace, plan, version)?.left_out) {
        warn(&warning);
    }
    Ok(Job {
        work: Work::Build { version: version.commit, agent, is_approved: plan.is_approved(version) },
        plan: Some(plan.id.clone()),
        config: None,
        pack: None,
        max_rounds: None,
    })
}

/// This clone's record of a plan's build, until that is applied or discarded.
pub fn record_of(workspace: &Workspace, id: &PlanId) -> Option<Build> {
    workspace.store.build(id)
}

/// Performs a run to its end, whether its job is to plan or to build.
pub fn perform(workspace: &Workspace, files: &RunFiles, observe: &(dyn Fn(&Step) + Sync)) -> Result<Run> {
    run::perform_run(workspace, files, building::run_building, observe)
}
