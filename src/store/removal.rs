//! Taking a plan off its refs: to another id, to the trash, or for good.

use super::{Store, Tips, index::INDEX, join_tips, local::refused, no_plan, notes_ref, one_of, plan_ref};
use crate::plan::{ObjectId, Plan, PlanId};
use crate::problem::usage;
use anyhow::Result;
use std::{collections::BTreeSet, fs, path::Path};

/// A removed plan is at `<TRASH>plans/<id>/<when>`, so that removing a second plan of that id loses neither.
pub(super) const TRASH: &str = "refs/planx-trash/";

fn remove_dir(dir: &Path) -> Result<()> {
    if dir.exists() { fs::remove_dir_all(dir).map_err(refused(dir)) } else { Ok(()) }
}

impl Store {
    /// Deletes a plan's refs. `keep` gets every state that they are deleted in, so a write that lands meanwhile is
    /// kept too.
    fn take(&self, id: &PlanId, keep: impl Fn(Tips) -> Result<()>) -> Result<()> {
        let delete = |name: &str, expected| self.repo.update(name, |tip| Ok(tip.filter(|_| tip != expected)));
        while let Some(mut tips) = self.tips(id)? {
            keep(tips)?;
            if delete(&plan_ref(id), Some(tips.plan))?.is_none() {
                while let Some(notes) = delete(&notes_ref(id), tips.notes)? {
                    tips.notes = Some(notes);
                    keep(tips)?;
                }
                break;
            }
        }
        self.rebuild_index()
    }

    pub fn rename(&self, from: &PlanId, to: &PlanId) -> Result<()> {
        self.move_build(from, to)?;
        // A removed plan of either id shares these records, and needs them when it is restored.
        self.copy_records(from, to)?;
        let old = self.journal_dir(from);
        let new = self.journal_dir(to);
        for file in fs::read_dir(&old).into_iter().flatten().flatten() {
            let moved = fs::create_dir_all(&new).and_then(|()| fs::rename(file.path(), new.join(file.file_name())));
            moved.map_err(refused(&new))?;
        }
        _ = fs::remove_dir(old);
        self.record_alias(from, to)?;
        self.take(from, |tips| self.merge_in(to, tips).map(drop))?;
        _ = fs::remove_file(self.cache_file(from));
        if self.trashed(from).is_some() { Ok(()) } else { remove_dir(&self.plan_dir(from)) }
    }

    /// Gives the copies of `plan` that are in the trash as `from` the id `to`.
    pub fn rename_in_trash(&self, plan: &Plan, from: &PlanId, to: &PlanId) -> Result<()> {
        for (when, tip) in self.repo.tips(&format!("{TRASH}plans/{from}/"))? {
            if !self.are_related(plan, &self.load_at(from, Tips { plan: tip, notes: None })?)? {
                continue;
            }
            let name = |kind: &str, id: &PlanId| format!("{TRASH}{kind}/{id}/{when}");
            let notes = self.repo.tip(&name("notes", from))?;
            self.repo.update(&name("notes", to), |present| Ok(notes.or(present)))?;
            self.repo.update(&name("plans", to), |_| Ok(Some(tip)))?;
            self.repo.update(&name("plans", from), |_| Ok(None))?;
            self.repo.update(&name("notes", from), |_| Ok(None))?;
        }
        Ok(())
    }

    pub fn move_to_trash(&self, id: &PlanId) -> Result<()> {
        let when = jiff::Timestamp::now().as_microsecond();
        self.take(id, |tips| {
            self.repo.update(&format!("{TRASH}notes/{id}/{when}"), |_| Ok(tips.notes))?;
            self.repo.update(&format!("{TRASH}plans/{id}/{when}"), |_| Ok(Some(tips.plan))).map(drop)
        })
    }

    /// The removed plans, each as it was when it was last removed.
    pub fn trash(&self) -> Result<Vec<(PlanId, Tips)>> {
        self.recover_trash()?;
        let mut plans = self.repo.tips(&format!("{TRASH}plans/"))?;
        let notes = self.repo.tips(&format!("{TRASH}notes/"))?;
        let id = |name: &str| name.split('/').next().unwrap_or(name).to_owned();
        plans.reverse();
        plans.dedup_by_key(|(name, _)| id(name));
        let mut kept: Vec<_> = notes.into_iter().filter(|(name, _)| plans.iter().any(|plan| plan.0 == *name)).collect();
        for (name, _) in kept.iter_mut().chain(&mut plans) {
            *name = id(name);
        }
        kept.sort();
        plans.sort();
        Ok(join_tips(plans, &kept))
    }

    pub fn find_in_trash(&self, typed: &str) -> Result<(PlanId, Tips)> {
        let trash = self.trash()?;
        let missing = || usage(format!("there is no plan `{typed}` in the trash"), "`planx restore` lists the trash");
        let id = one_of(typed, trash.iter().map(|(id, _)| id.clone())).ok_or_else(missing)??;
        trash.into_iter().find(|(other, _)| *other == id).ok_or_else(missing)
    }

    pub fn trashed(&self, id: &PlanId) -> Option<Tips> {
        self.trash().ok()?.into_iter().find(|(other, _)| other == id).map(|(_, tips)| tips)
    }

    /// Like `resolve`, but a part of an id must be unique among the removed plans too.
    pub fn resolve_with_trash(&self, typed: &str) -> Result<PlanId> {
        let trashed: Vec<PlanId> = self.trash()?.into_iter().map(|(id, _)| id).collect();
        if let Ok(id) = PlanId::parse(&PlanId::fold(typed.trim()))
            && !trashed.contains(&id)
            && let Some(found) = self.follow_aliases(id)?
        {
            return Ok(found);
        }
        let all: BTreeSet<PlanId> = self.all_tips()?.into_iter().map(|(id, _)| id).chain(trashed).collect();
        one_of(typed, all.into_iter()).unwrap_or_else(|| Err(no_plan(typed)))
    }

    fn delete_refs(&self, prefix: &str, doomed: impl Fn(&str, ObjectId) -> bool) -> Result<()> {
        for (name, _) in self.repo.tips(prefix)?.iter().filter(|(name, tip)| doomed(name, *tip)) {
            self.repo.update(&format!("{prefix}{name}"), |_| Ok(None))?;
        }
        Ok(())
    }

    pub fn restore(&self, id: &PlanId, tips: Tips) -> Result<()> {
        self.merge_in(id, tips)?;
        self.index_tip(None, tips.plan);
        let restored = |name: &str, tip| {
            name.split('/').nth(1) == Some(id.as_str()) && [Some(tips.plan), tips.notes].contains(&Some(tip))
        };
        self.delete_refs(TRASH, restored)
    }

    /// Removes every ref to a plan, under its present and former ids, and all its local state.
    pub fn purge(&self, ids: &[PlanId]) -> Result<()> {
        for id in ids {
            self.take(id, |_| Ok(()))?;
            self.repo.update(&notes_ref(id), |_| Ok(None))?;
            self.delete_refs(TRASH, |name, _| name.split('/').nth(1) == Some(id.as_str()))?;
            // A fetched index may reach the plan too. The next fetch brings back what the remote still has.
            let tracks = |name: &str, _| name.ends_with("/index") || name.split('/').nth(2) == Some(id.as_str());
            self.delete_refs(super::tracking::TRACKING, tracks)?;
            self.record_purge(id)?;
            remove_dir(&self.plan_dir(id))?;
            remove_dir(&self.journal_dir(id))?;
            _ = fs::remove_file(self.alias_file(id));
        }
        _ = fs::remove_file(self.summaries_file());
        // Deleting the index takes its reflog too, which `core.logAllRefUpdates = always` would have kept.
        self.repo.update(INDEX, |_| Ok(None))?;
        self.rebuild_index()
    }
}
