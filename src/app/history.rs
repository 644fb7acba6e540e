//! Changing a plan's course or its place: rewind, drop an alternative, archive, rename, remove.

use super::App;
use crate::plan::{Action, Origin, Plan, PlanId, REWIND, Version, check_branch};
use crate::problem::{failure, usage};
use crate::store::NewVersion;
use anyhow::Result;

impl App {
    /// Makes a new latest version with an earlier text. None if the latest already has it.
    pub fn rewind(&self, plan: &Plan, to: &Version) -> Result<Option<Version>> {
        self.settle(&plan.id)?;
        let origin = Origin {
            source: REWIND.into(),
            dir: to.origin.dir.clone(),
            base: to.origin.base,
            restores: Some(to.commit),
            ..Origin::default()
        };
        let document = self.store.document(to)?;
        let decide = |plan: Option<&Plan>| {
            let Some(latest) = plan.map(Plan::latest) else { return Ok(None) };
            let new = NewVersion::revising(Some(latest), document.clone(), origin.clone(), self.store.repo.identity());
            let new = NewVersion { title: Some(to.title.clone()), note: format!("The text of {}.", to.name()), ..new };
            Ok((!self.store.has_text(latest, document.text())?).then_some(new))
        };
        self.store.add_version(&plan.id, decide, |_| Ok(()))
    }

    /// Forgets the name. The versions stay, under their numbers.
    pub fn delete_branch(&self, plan: &Plan, typed: &str) -> Result<()> {
        let name = check_branch(typed)?;
        let hint = format!("`planx branches {}` lists them", plan.id);
        let head =
            *plan.branches().get(name.as_str()).ok_or_else(|| usage(format!("there is no branch `{name}`"), hint))?;
        self.record(plan, head, Action::DeleteBranch { name }).map(drop)
    }

    pub fn archive(&self, plan: &Plan, archived: bool) -> Result<()> {
        if plan.is_archived() != archived {
            self.record(plan, plan.latest(), if archived { Action::Archive } else { Action::Unarchive })?;
        }
        Ok(())
    }

    pub(super) fn check_not_in_use(&self, id: &PlanId) -> Result<()> {
        if self.store.build(id).is_some() {
            return Err(failure(
                format!("plan `{id}` has a build that is not applied"),
                format!("run `planx apply {id}` or `planx build {id} --discard` first"),
            ));
        }
        if self.runs_of(id).iter().any(|run| run.status == super::Status::Running) {
            return Err(failure(
                format!("agents are at work on plan `{id}`"),
                format!("end that with `planx stop {id}` first"),
            ));
        }
        match self.store.is_under_review(id) {
            true => {
                Err(failure(format!("plan `{id}` is open in a review with unsent comments"), "close that review first"))
            }
            false => Ok(()),
        }
    }

    pub fn rename(&self, plan: &Plan, typed: &str) -> Result<PlanId> {
        let to = PlanId::parse_new(&PlanId::fold(typed.trim()))?;
        if self.store.exists(&to)? {
            return Err(usage(format!("there is already a plan `{to}`"), "choose another id"));
        }
        self.check_not_in_use(&plan.id)?;
        self.record(plan, plan.latest(), Action::Rename { from: plan.id.clone(), to: to.clone() })?;
        self.store.rename(&plan.id, &to).map(|()| to)
    }

    pub fn remove(&self, id: &PlanId) -> Result<()> {
        self.check_not_in_use(id)?;
        self.settle(id)?;
        self.store.move_to_trash(id)
    }

    /// Whether the trash holds a different plan from `plan` under `id`.
    fn is_another_in_trash(&self, id: &PlanId, plan: &Plan) -> bool {
        let trashed = self.store.trashed(id).and_then(|tips| self.store.load_at(id, tips).ok());
        trashed.is_some_and(|other| !self.store.are_related(plan, &other).unwrap_or(false))
    }

    /// The one plan that a user means, in the repository, in its trash, or purged.
    pub fn resolve_removed(&self, typed: &str) -> Result<PlanId> {
        if let Some(id) = self.store.purged().into_iter().find(|id| id.as_str() == typed) {
            return Ok(id);
        }
        let id = self.store.resolve_with_trash(typed)?;
        if self.store.load(&id).is_ok_and(|plan| self.is_another_in_trash(&id, &plan)) {
            return Err(usage(
                format!("`{id}` is ambiguous: a different plan in the trash has that id too"),
                format!("run `planx mv {id} NEW`; then `{id}` names the one in the trash, and NEW the other"),
            ));
        }
        Ok(id)
    }

    /// Removes every ref and file of planx's that holds the plan's text.
    pub fn purge(&self, id: &PlanId) -> Result<()> {
        self.check_not_in_use(id)?;
        let mut ids = vec![id.clone()];
        let trashed = self.store.trashed(id);
        if let Some(Ok(plan)) = self.store.tips(id)?.or(trashed).map(|tips| self.store.load_at(id, tips)) {
            self.remove_drafts_of(&plan);
            // A former id may since have gone to another plan.
            let is_taken = |id| self.store.exists(id).unwrap_or(true) || self.is_another_in_trash(id, &plan);
            ids.extend(plan.aliases().filter(|&former| !is_taken(former)).cloned());
        }
        self.runs_of(id).iter().try_for_each(|run| run.files.remove())?;
        self.store.purge(&ids)?;
        for folder in self.store.work_folders() {
            for id in &ids {
                folder.remove_files_of(id);
            }
        }
        Ok(())
    }

    pub fn restore(&self, typed: &str) -> Result<PlanId> {
        let (id, tips) = self.store.find_in_trash(typed)?;
        if self.store.exists(&id)?
            && !self.store.are_related(&self.store.load(&id)?, &self.store.load_at(&id, tips)?)?
        {
            return Err(failure(
                format!("another plan now has the id `{id}`"),
                format!("rename that one with `planx mv {id} NEW`"),
            ));
        }
        self.store.restore(&id, tips).map(|()| id)
    }
}
