//! Changing a plan's course or its place: rewind, drop an alternative, archive, rename, remove.

use crate::plan::{Action, Origin, Plan, PlanId, REWIND, Version, check_branch};
use crate::problem::{failure, usage};
use crate::review::{journal, work_file};
use crate::run::{self, Status};
use crate::store::NewVersion;
use crate::workspace::Workspace;
use anyhow::Result;

/// Makes a new latest version with an earlier text. None if the latest already has it.
pub fn rewind(workspace: &Workspace, plan: &Plan, to: &Version) -> Result<Option<Version>> {
    journal::commit_abandoned_reviews(workspace, &plan.id)?;
    let origin = Origin {
        source: REWIND.into(),
        dir: to.origin.dir.clone(),
        base: to.origin.base,
        restores: Some(to.commit),
        ..Origin::default()
    };
    let document = workspace.store.document(to)?;
    let decide = |plan: Option<&Plan>| {
        let Some(latest) = plan.map(Plan::latest) else { return Ok(None) };
        let new = NewVersion::revising(Some(latest), document.clone(), origin.clone(), workspace.store.repo.identity());
        let new = NewVersion { title: Some(to.title.clone()), note: format!("The text of {}.", to.name()), ..new };
        Ok((!workspace.store.has_text(latest, document.text())?).then_some(new))
    };
    workspace.store.add_version(&plan.id, decide, |_| Ok(()))
}

/// Forgets the name. The versions stay, under their numbers.
pub fn delete_branch(workspace: &Workspace, plan: &Plan, typed: &str) -> Result<()> {
    let name = check_branch(typed)?;
    let hint = format!("`planx branches {}` lists them", plan.id);
    let head =
        *plan.branches().get(name.as_str()).ok_or_else(|| usage(format!("there is no branch `{name}`"), hint))?;
    journal::record(workspace, plan, head, Action::DeleteBranch { name }).map(drop)
}

pub fn archive(workspace: &Workspace, plan: &Plan, archived: bool) -> Result<()> {
    if plan.is_archived() != archived {
        journal::record(workspace, plan, plan.latest(), if archived { Action::Archive } else { Action::Unarchive })?;
    }
    Ok(())
}

pub(crate) fn check_not_in_use(workspace: &Workspace, id: &PlanId) -> Result<()> {
    if workspace.store.build(id).is_some() {
        return Err(failure(
            format!("plan `{id}` has a build that is not applied"),
            format!("run `planx apply {id}` or `planx build {id} --discard` first"),
        ));
    }
    if run::runs_of(workspace, id).iter().any(|run| run.status == Status::Running) {
        return Err(failure(
            format!("agents are at work on plan `{id}`"),
            format!("end that with `planx stop {id}` first"),
        ));
    }
    if workspace.store.is_under_review(id) {
        Err(failure(format!("plan `{id}` is open in a review with unsent comments"), "close that review first"))
    } else {
        Ok(())
    }
}

pub fn rename(workspace: &Workspace, plan: &Plan, typed: &str) -> Result<PlanId> {
    let to = PlanId::parse_new(&PlanId::fold(typed.trim()))?;
    if workspace.store.exists(&to)? {
        return Err(usage(format!("there is already a plan `{to}`"), "choose another id"));
    }
    check_not_in_use(workspace, &plan.id)?;
    journal::record(workspace, plan, plan.latest(), Action::Rename { from: plan.id.clone(), to: to.clone() })?;
    workspace.store.rename(&plan.id, &to).map(|()| to)
}

pub fn remove(workspace: &Workspace, id: &PlanId) -> Result<()> {
    check_not_in_use(workspace, id)?;
    journal::commit_abandoned_reviews(workspace, id)?;
    workspace.store.move_to_trash(id)
}

/// Whether the trash holds a different plan from `plan` under `id`.
fn is_another_in_trash(workspace: &Workspace, id: &PlanId, plan: &Plan) -> bool {
    let trashed = workspace.store.trashed(id).and_then(|tips| workspace.store.load_at(id, tips).ok());
    trashed.is_some_and(|other| !workspace.store.are_related(plan, &other).unwrap_or(false))
}

/// The one plan that a user means, in the repository, in its trash, or purged.
pub fn resolve_removed(workspace: &Workspace, typed: &str) -> Result<PlanId> {
    if let Some(id) = workspace.store.purged().into_iter().find(|id| id.as_str() == typed) {
        return Ok(id);
    }
    let id = workspace.store.resolve_with_trash(typed)?;
    if workspace.store.load(&id).is_ok_and(|plan| is_another_in_trash(workspace, &id, &plan)) {
        return Err(usage(
            format!("`{id}` is ambiguous: a different plan in the trash has that id too"),
            format!("run `planx mv {id} NEW`; then `{id}` names the one in the trash, and NEW the other"),
        ));
    }
    Ok(id)
}

/// Removes every ref and file of planx's that holds the plan's text.
pub fn purge(workspace: &Workspace, id: &PlanId) -> Result<()> {
    check_not_in_use(workspace, id)?;
    let mut ids = vec![id.clone()];
    let trashed = workspace.store.trashed(id);
    if let Some(Ok(plan)) = workspace.store.tips(id)?.or(trashed).map(|tips| workspace.store.load_at(id, tips)) {
        work_file::remove_drafts_of(workspace, &plan);
        // A former id may since have gone to another plan.
        let is_taken = |id| workspace.store.exists(id).unwrap_or(true) || is_another_in_trash(workspace, id, &plan);
        ids.extend(plan.aliases().filter(|&former| !is_taken(former)).cloned());
    }
    for run in run::runs_of(workspace, id) {
        run.files.remove()?;
    }
    workspace.store.purge(&ids)?;
    for folder in workspace.store.work_folders() {
        for id in &ids {
            folder.remove_files_of(id);
        }
    }
    Ok(())
}

/// The ids in the trash.
pub fn trashed(workspace: &Workspace) -> Result<Vec<PlanId>> {
    Ok(workspace.store.trash()?.into_iter().map(|(id, _)| id).collect())
}

pub fn restore(workspace: &Workspace, typed: &str) -> Result<PlanId> {
    let (id, tips) = workspace.store.find_in_trash(typed)?;
    if workspace.store.exists(&id)?
        && !workspace.store.are_related(&workspace.store.load(&id)?, &workspace.store.load_at(&id, tips)?)?
    {
        return Err(failure(
            format!("another plan now has the id `{id}`"),
            format!("rename that one with `planx mv {id} NEW`"),
        ));
    }
    workspace.store.restore(&id, tips).map(|()| id)
}
