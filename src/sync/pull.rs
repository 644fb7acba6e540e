//! Taking in other people's plans. Each is checked first, and a bad one affects only itself.

use crate::build::is_building;
use crate::git::Remote;
use crate::plan::{Plan, PlanId, Version};
use crate::problem::{failure, usage};
use crate::review::progress;
use crate::store::{Fetched, Tips, one_of};
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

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
    /// What was put off until a later pull, and why.
    pub postponed: BTreeSet<String>,
}

impl Synced {
    pub(crate) fn add(&mut self, id: PlanId, gain: Gain) {
        let total = self.plans.entry(id).or_default();
        total.is_new |= gain.is_new;
        total.versions += gain.versions;
        total.events += gain.events;
        total.twins.extend(gain.twins);
        total.renamed_from = gain.renamed_from.or(total.renamed_from.take());
    }
}

impl Gain {
    pub(crate) fn between(before: Option<&Plan>, after: &Plan) -> Gain {
        let is_new_twin = |version: &&Version| {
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

pub(crate) fn clash(id: &PlanId, remote: &Remote) -> anyhow::Error {
    failure(
        format!("`{id}` here and `{id}` on {} are different plans, so they were not merged", remote.name),
        format!("rename yours with `planx mv {id} NEW`, then try again"),
    )
}

/// This clone's copy of a remote's plan, under any id that either has had.
fn own_copy(workspace: &Workspace, theirs: &Plan) -> Result<Option<Plan>> {
    let names = [theirs.id.clone()].into_iter().chain(theirs.aliases().cloned());
    for id in names.flat_map(|id| workspace.store.successive_ids(id)) {
        if workspace.store.exists(&id)? {
            let ours = workspace.store.load(&id)?;
            if workspace.store.are_related(&ours, theirs)? {
                return Ok(Some(ours));
            }
        }
    }
    Ok(None)
}

/// Why a plan cannot be given the id `to` just now.
fn obstacle_to_rename(workspace: &Workspace, plan: &Plan, to: &PlanId) -> Result<Option<String>> {
    if workspace.store.exists(to)? && !workspace.store.are_related(plan, &workspace.store.load(to)?)? {
        return Ok(Some(format!("another plan has the new one. Run `planx mv {to} NEW`, and pull again")));
    }
    if workspace.store.is_under_review(&plan.id) {
        return Ok(Some("it is open in a review. Pull again when that is closed".into()));
    }
    Ok(is_building(workspace, &plan.id).then(|| "it is being built. Pull again when that has ended".into()))
}

/// Gives a plan the id that its last rename gave it, or adds to `postponed` why not.
fn follow_renames(workspace: &Workspace, plan: Plan, postponed: &mut BTreeSet<String>) -> Result<Plan> {
    for former in plan.aliases() {
        workspace.store.record_alias(former, &plan.id)?;
    }
    let Some([_, to]) = plan.renames().next_back().filter(|[_, to]| **to != plan.id) else { return Ok(plan) };
    if !plan.renames().flatten().any(|id| *id == plan.id) {
        return Ok(plan);
    }
    if let Some(obstacle) = obstacle_to_rename(workspace, &plan, to)? {
        postponed.insert(format!("`{}` was renamed to `{to}`, but keeps its id here, because {obstacle}.", plan.id));
        return Ok(plan);
    }
    workspace.store.rename(&plan.id, to)?;
    workspace.store.load(to)
}

/// Merges one fetched copy. None if it brought nothing, or is in the trash here.
pub(super) fn take_in(
    workspace: &Workspace,
    remote: &Remote,
    id: &PlanId,
    tips: Tips,
    trash: &[(PlanId, Tips)],
    postponed: &mut BTreeSet<String>,
) -> Result<Option<(PlanId, Gain)>> {
    let malformed = || format!("skipped `{id}` on {}", remote.name);
    let theirs = workspace.store.load_at(id, tips).with_context(malformed)?;
    let ours = own_copy(workspace, &theirs)?;
    if ours.is_none() {
        for (removed, tips) in trash {
            let removed = workspace.store.load_at(removed, *tips).ok();
            let ids = |plan: &Plan| plan.aliases().chain([&plan.id]).cloned().collect::<Vec<_>>();
            if let Some(removed) = removed.filter(|removed| ids(removed).iter().any(|id| ids(&theirs).contains(id)))
                && workspace.store.are_related(&removed, &theirs)?
            {
                return Ok(None);
            }
        }
        if workspace.store.exists(id)? {
            return Err(clash(id, remote));
        }
    }
    let is_new = |version: &&Version| ours.as_ref().is_none_or(|ours| ours.version(version.commit).is_none());
    for version in theirs.versions.iter().filter(is_new) {
        workspace.store.check_text(version).with_context(malformed)?;
    }
    let here = ours.as_ref().map_or(id, |ours| &ours.id);
    let changed = workspace.store.merge_in(here, tips)?;
    let merged = follow_renames(workspace, workspace.store.load(here)?, postponed)?;
    // A rename that was put off for a running build comes with no new commit.
    let is_renamed = merged.id != *here;
    Ok((changed || is_renamed).then(|| (merged.id.clone(), Gain::between(ours.as_ref(), &merged))))
}

/// The ids on the remote that the user means, with those that the same plans have or had here.
fn named_on(workspace: &Workspace, remote: &Remote, fetched: &Fetched, typed: &[String]) -> Result<Vec<PlanId>> {
    let mut ids: Vec<PlanId> = fetched.copies().map(|(id, _)| id.clone()).collect();
    ids.sort();
    ids.dedup();
    let mut named = Vec::new();
    for typed in typed {
        let former = workspace.plan(typed).map(|plan| plan.aliases().filter(|id| ids.contains(id)).cloned().collect());
        let former: Vec<PlanId> = former.unwrap_or_default();
        match one_of(typed, ids.iter().cloned()) {
            None if former.is_empty() => {
                return Err(usage(
                    format!("{} has no plan `{typed}`", remote.name),
                    "`planx pull` alone takes all that it has",
                ));
            }
            Some(found) => named.push(found?),
            None => {}
        }
        named.extend(former);
    }
    Ok(named)
}

pub fn pull(workspace: &Workspace, typed: &[String], remote: Option<&str>) -> Result<Synced> {
    let remote = workspace.store.repo.remote(remote)?;
    let mut purged = workspace.store.purged();
    purged.retain(|id| !typed.iter().any(|typed| typed == id.as_str()));
    let fetched = workspace.store.fetch(&remote, &purged)?;
    let local: FxHashMap<_, _> = workspace.store.all_tips()?.into_iter().collect();
    let named = named_on(workspace, &remote, &fetched, typed)?;
    let trash = workspace.store.trash()?;
    let mut synced = Synced::default();
    for name in fetched.misnamed.iter().filter(|_| typed.is_empty()) {
        if let Err(error) = PlanId::parse(name) {
            synced.errors.push(error.context(format!("skipped a ref on {}", remote.name)));
        }
    }
    for (id, tips) in
        fetched.copies().filter(|(id, _)| (typed.is_empty() || named.contains(id)) && !purged.contains(id))
    {
        if local.get(id).is_some_and(|&ours| workspace.store.covers(ours, tips)) {
            continue;
        }
        match take_in(workspace, &remote, id, tips, &trash, &mut synced.postponed) {
            Ok(Some((here, gain))) => synced.add(here, gain),
            Ok(None) if !typed.is_empty() && workspace.store.follow_aliases(id.clone())?.is_none() => {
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
    _ = workspace.store.summaries(|plan| progress::task_counts(workspace, plan));
    Ok(synced)
}
