//! Taking in other people's plans. Each is checked first, and a bad one affects only itself.

use super::App;
use crate::git::Remote;
use crate::plan::{Plan, PlanId};
use crate::problem::{failure, usage};
use crate::store::{Fetched, Tips, one_of};
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Gain {
    pub is_new: bool,
    pub versions: usize,
    pub events: usize,
    /// The versions that have just come to share a number.
    pub twins: Vec<String>,
    pub renamed_from: Option<PlanId>,
}

/// What a push or a pull did to each plan, and an error for each that it could not do.
#[derive(Default)]
pub struct Synced {
    pub plans: BTreeMap<PlanId, Gain>,
    pub errors: Vec<anyhow::Error>,
}

impl Synced {
    pub(super) fn add(&mut self, id: PlanId, gain: Gain) {
        let total = self.plans.entry(id).or_default();
        total.is_new |= gain.is_new;
        total.versions += gain.versions;
        total.events += gain.events;
        total.twins.extend(gain.twins);
        total.renamed_from = gain.renamed_from.or(total.renamed_from.take());
    }
}

impl Gain {
    pub(super) fn between(before: Option<&Plan>, after: &Plan) -> Gain {
        let is_new_twin = |version: &&crate::plan::Version| {
            version.twin && before.is_some_and(|plan| plan.version(version.commit).is_none_or(|known| !known.twin))
        };
        let (versions, events) = before.map_or((0, 0), |plan| (plan.versions.len(), plan.events().len()));
        Gain {
            twins: after.versions.iter().filter(is_new_twin).map(|version| version.name()).collect(),
            renamed_from: before.map(|plan| plan.id.clone()).filter(|id| *id != after.id),
            is_new: before.is_none(),
            versions: after.versions.len().saturating_sub(versions),
            events: after.events().len().saturating_sub(events),
        }
    }
}

pub(super) fn clash(id: &PlanId, remote: &Remote) -> anyhow::Error {
    failure(
        format!("`{id}` here and `{id}` on {} are different plans, so they were not merged", remote.name),
        format!("rename yours with `planx mv {id} NEW`, then try again"),
    )
}

impl App {
    /// This clone's copy of a remote's plan, under any id that either has had.
    fn own_copy(&self, theirs: &Plan) -> Result<Option<Plan>> {
        let names = [theirs.id.clone()].into_iter().chain(theirs.aliases().cloned());
        for id in names.flat_map(|id| self.store.successive_ids(id)) {
            if self.store.exists(&id)? {
                let ours = self.store.load(&id)?;
                if self.store.are_related(&ours, theirs)? {
                    return Ok(Some(ours));
                }
            }
        }
        Ok(None)
    }

    /// Gives a plan the id that its last rename gave it, unless that is another plan's here.
    fn follow_renames(&self, plan: Plan) -> Result<Plan> {
        plan.aliases().try_for_each(|former| self.store.record_alias(former, &plan.id))?;
        let Some([_, to]) = plan.renames().next_back().filter(|[_, to]| **to != plan.id) else { return Ok(plan) };
        let is_free = !self.store.exists(to)? || self.store.are_related(&plan, &self.store.load(to)?)?;
        let is_busy = self.store.is_under_review(&plan.id) || super::build::is_building(self, &plan.id);
        if !is_free || is_busy || !plan.renames().flatten().any(|id| *id == plan.id) {
            return Ok(plan);
        }
        self.store.rename(&plan.id, to)?;
        self.store.load(to)
    }

    /// Merges one fetched copy. None if it brought nothing, or is in the trash here.
    pub(super) fn take_in(
        &self,
        remote: &Remote,
        id: &PlanId,
        tips: Tips,
        trash: &[(PlanId, Tips)],
    ) -> Result<Option<(PlanId, Gain)>> {
        let malformed = || format!("skipped `{id}` on {}", remote.name);
        let theirs = self.store.load_at(id, tips).with_context(malformed)?;
        let ours = self.own_copy(&theirs)?;
        if ours.is_none() {
            for (removed, tips) in trash {
                let removed = self.store.load_at(removed, *tips).ok();
                let ids = |plan: &Plan| plan.aliases().chain([&plan.id]).cloned().collect::<Vec<_>>();
                if let Some(removed) = removed.filter(|removed| ids(removed).iter().any(|id| ids(&theirs).contains(id)))
                    && self.store.are_related(&removed, &theirs)?
                {
                    return Ok(None);
                }
            }
            if self.store.exists(id)? {
                return Err(clash(id, remote));
            }
        }
        let is_new =
            |version: &&crate::plan::Version| ours.as_ref().is_none_or(|ours| ours.version(version.commit).is_none());
        theirs
            .versions
            .iter()
            .filter(is_new)
            .try_for_each(|version| self.store.check_text(version))
            .with_context(malformed)?;
        let here = ours.as_ref().map_or(id, |ours| &ours.id);
        let changed = self.store.merge_in(here, tips)?;
        let merged = self.follow_renames(self.store.load(here)?)?;
        Ok(changed.then(|| (merged.id.clone(), Gain::between(ours.as_ref(), &merged))))
    }

    /// The ids on the remote that the user means, with those that the same plans have or had here.
    fn named_on(&self, remote: &Remote, fetched: &Fetched, typed: &[String]) -> Result<Vec<PlanId>> {
        let mut ids: Vec<PlanId> = fetched.copies().map(|(id, _)| id.clone()).collect();
        ids.sort();
        ids.dedup();
        let mut named = Vec::new();
        for typed in typed {
            let former = self.plan(typed).map(|plan| plan.aliases().filter(|id| ids.contains(id)).cloned().collect());
            let former: Vec<PlanId> = former.unwrap_or_default();
            match one_of(typed, ids.iter().cloned()) {
                None if former.is_empty() => {
                    return Err(usage(
                        format!("{} has no plan `{typed}`", remote.name),
                        "`planx pull` alone takes all that it has",
                    ));
                }
                found => named.extend(found.transpose()?.into_iter().chain(former)),
            }
        }
        Ok(named)
    }

    pub fn pull(&self, typed: &[String], remote: Option<&str>) -> Result<Synced> {
        let remote = self.store.repo.remote(remote)?;
        let mut purged = self.store.purged();
        purged.retain(|id| !typed.iter().any(|typed| typed == id.as_str()));
        let fetched = self.store.fetch(&remote, &purged)?;
        let local: FxHashMap<_, _> = self.store.all_tips()?.into_iter().collect();
        let named = self.named_on(&remote, &fetched, typed)?;
        let trash = self.store.trash()?;
        let mut synced = Synced::default();
        for name in fetched.misnamed.iter().filter(|_| typed.is_empty()) {
            synced
                .errors
                .extend(PlanId::parse(name).with_context(|| format!("skipped a ref on {}", remote.name)).err());
        }
        for (id, tips) in
            fetched.copies().filter(|(id, _)| (typed.is_empty() || named.contains(id)) && !purged.contains(id))
        {
            if local.get(id).is_some_and(|&ours| self.store.covers(ours, tips)) {
                continue;
            }
            match self.take_in(&remote, id, tips, &trash) {
                Ok(Some((here, gain))) => synced.add(here, gain),
                Ok(None) if !typed.is_empty() && self.store.follow_aliases(id.clone())?.is_none() => {
                    synced.errors.push(failure(
                        format!("`{id}` is in this clone's trash"),
                        format!("run `planx restore {id}` first"),
                    ));
                }
                Ok(None) => {}
                Err(error) => synced.errors.push(error),
            }
        }
        // Listing brings the index up to date.
        _ = self.store.summaries(|plan| self.progress(plan));
        Ok(synced)
    }
}
