//! Sending plans to a remote, and taking one off it.

use super::App;
use super::pull::{Gain, Synced, clash};
use crate::git::Remote;
use crate::plan::{Action, Plan, PlanId};
use crate::problem::{failure, usage};
use crate::store::{Fetched, Tips};
use crate::text::count;
use anyhow::Result;
use std::collections::BTreeSet;
use std::time::Duration;

/// Plans in one push. Their refspecs must fit on a command line on every system.
const BATCH: usize = 100;
const MAX_RACES: u64 = 40;

/// What a plan holds besides its text, for its author to know before it first leaves the clone.
fn contents(plan: &Plan, pins: usize, remote: &Remote) -> String {
    let said =
        plan.events.iter().filter(|noted| matches!(noted.event.action, Action::Comment(_) | Action::Reply { .. }));
    let mut parts = vec![
        format!("{} in full", count(plan.versions.len(), "version")),
        count(said.count(), "comment"),
        "authors' names and emails".into(),
    ];
    parts.extend((pins > 0).then(|| format!("{} (of a file, only its path and hash)", count(pins, "pin"))));
    let origins = || plan.versions.iter().map(|version| &version.origin);
    parts.extend(origins().any(|origin| origin.session.is_some()).then(|| "agents' session ids".into()));
    let flags: BTreeSet<String> =
        origins().map(|origin| origin.launch.join(" ")).filter(|flags| !flags.is_empty()).collect();
    parts.extend(flags.into_iter().map(|flags| format!("the flags `{flags}`")));
    format!("Sharing {} with {} for the first time. It takes along {}.", plan.id, remote.name, parts.join(", "))
}

fn refused(remote: &Remote, what: &str, words: &str) -> anyhow::Error {
    failure(
        format!("{} refused {what}:\n{words}", remote.name),
        "nothing is lost here; deal with the cause, and try again",
    )
}

impl App {
    /// The copies on the remote that are this plan, under its id or a former one.
    fn copies_of<'f>(&self, plan: &Plan, copies: impl Iterator<Item = (&'f PlanId, Tips)>) -> Vec<(&'f PlanId, Tips)> {
        let ids: Vec<&PlanId> = plan.aliases().chain([&plan.id]).collect();
        let is_same = |id, tips| self.store.load_at(id, tips).and_then(|theirs| self.store.are_related(plan, &theirs));
        copies.filter(|(id, tips)| ids.contains(id) && is_same(id, *tips).unwrap_or(false)).collect()
    }

    /// Merges the remote's copy, and says what a push would add to it. None if nothing.
    fn prepare(&self, remote: &Remote, fetched: &Fetched, id: &PlanId) -> Result<Option<(PlanId, Tips, Gain)>> {
        self.settle(id)?;
        let (mut id, theirs) = (id.clone(), fetched.tips(id));
        if theirs.is_some() && theirs == self.store.tips(&id)? {
            return Ok(None);
        }
        let before = theirs.map(|tips| self.store.load_at(&id, tips)).transpose()?;
        if let (Some(before), Some(tips)) = (&before, theirs) {
            if !self.store.are_related(&self.store.load(&id)?, before)? {
                return Err(clash(&id, remote));
            }
            id = self.take_in(remote, &id, tips, &[])?.map_or(id, |(here, _)| here);
        }
        let Some(tips) = self.store.tips(&id)?.filter(|tips| Some(*tips) != fetched.tips(&id)) else { return Ok(None) };
        let after = self.store.load_at(&id, tips)?;
        let under_former_id = || {
            let copies = self.copies_of(&after, fetched.plans.iter().map(|(id, tips)| (id, *tips)));
            copies
                .into_iter()
                .filter_map(|(id, tips)| self.store.load_at(id, tips).ok())
                .max_by_key(|plan| plan.events.len())
        };
        Ok(Some((id, tips, Gain::between(before.or_else(under_former_id).as_ref(), &after))))
    }

    fn push_batch(
        &self,
        remote: &Remote,
        fetched: &mut Fetched,
        ids: &[PlanId],
        synced: &mut Synced,
        announce: &mut impl FnMut(&Plan),
    ) -> Result<()> {
        let mut ids = ids.to_vec();
        for race in 0.. {
            let mut ready = Vec::new();
            for id in &ids {
                self.prepare(remote, fetched, id)
                    .map_or_else(|error| synced.errors.push(error), |found| ready.extend(found));
            }
            if ready.is_empty() {
                break;
            }
            for (id, ..) in ready.iter().filter(|(.., gain)| gain.is_new) {
                announce(&self.store.load(id)?);
            }
            let updates: Vec<_> = ready.iter().flat_map(|(id, tips, _)| tips.updates(id)).collect();
            let Err(words) = self.store.repo.push(remote, &updates)? else {
                synced.plans.extend(ready.into_iter().map(|(id, _, gain)| (id, gain)));
                return self.store.track(remote, &updates);
            };
            ids = ready.into_iter().map(|(id, ..)| id).collect();
            std::thread::sleep(Duration::from_millis(fastrand::u64(..=20 * race)));
            let stale = std::mem::replace(fetched, self.store.fetch(remote, &self.store.purged())?);
            // The winner of a race may still hold the ref's lock, and have moved nothing yet.
            let lost_race = ids.iter().any(|id| stale.tips(id) != fetched.tips(id))
                || (race < 5 && words.contains("cannot lock ref"));
            match &ids[..] {
                _ if lost_race && race < MAX_RACES => continue,
                [id] => synced.errors.push(refused(remote, id.as_str(), &words)),
                // One plan's refusal must not hold back the others.
                _ => ids
                    .chunks(ids.len().div_ceil(2))
                    .try_for_each(|half| self.push_batch(remote, fetched, half, synced, announce))?,
            }
            break;
        }
        Ok(())
    }

    /// Pushes the plans named; else all of them, or those that the remote already has. `notice` is told what goes
    /// with a plan before it is first shared.
    pub fn push(&self, typed: &[String], all: bool, remote: Option<&str>, notice: impl Fn(&str)) -> Result<Synced> {
        let mut ids = typed.iter().map(|typed| self.store.resolve(typed)).collect::<Result<BTreeSet<_>>>()?;
        let remote = self.store.repo.push_side(self.store.repo.remote(remote)?);
        let mut fetched = self.store.fetch(&remote, &self.store.purged())?;
        if typed.is_empty() {
            ids.extend(
                self.store.all_tips()?.into_iter().map(|(id, _)| id).filter(|id| all || fetched.tips(id).is_some()),
            );
            for (former, tips) in &fetched.plans {
                if let Some(id) = self.store.follow_aliases(former.clone())?.filter(|id| !ids.contains(id))
                    && !self.copies_of(&self.store.load(&id)?, [(former, *tips)].into_iter()).is_empty()
                {
                    ids.insert(id);
                }
            }
        }
        let (mut synced, mut announced) = (Synced::default(), BTreeSet::new());
        let mut announce = |plan: &Plan| {
            if announced.insert(plan.id.clone()) {
                notice(&contents(
                    plan,
                    self.store.shared_pins(&plan.id).unwrap_or_default().iter().filter(|pin| !pin.removed).count(),
                    &remote,
                ));
            }
        };
        for batch in Vec::from_iter(ids).chunks(BATCH) {
            self.push_batch(&remote, &mut fetched, batch, &mut synced, &mut announce)?;
        }
        Ok(synced)
    }

    /// Takes a plan off a remote, first keeping here whatever only the remote had. Returns the remote's name.
    pub fn withdraw(&self, id: &PlanId, remote: Option<&str>) -> Result<String> {
        let remote = self.store.repo.push_side(self.store.repo.remote(remote)?);
        let fetched = self.store.fetch(&remote, &[])?;
        let kept = self.store.tips(id)?.or(self.store.find_in_trash(id.as_str()).ok().map(|(_, tips)| tips));
        let copies = match kept {
            Some(tips) => self.copies_of(&self.store.load_at(id, tips)?, fetched.copies()),
            None => fetched.copies().filter(|(other, _)| *other == id).collect(),
        };
        if copies.is_empty() {
            let cause = if fetched.tips(id).is_some() { "has a different plan called" } else { "has no plan" };
            return Err(usage(
                format!("{} {cause} `{id}`", remote.name),
                "nothing was removed; leave out --remote to remove yours",
            ));
        }
        if self.store.exists(id)? {
            copies.iter().try_for_each(|(_, tips)| self.store.merge_in(id, *tips).map(drop))?;
        }
        let updates = self.store.withdrawal(&fetched, &copies)?;
        self.store
            .repo
            .push(&remote, &updates)?
            .map_err(|words| refused(&remote, &format!("to remove {id}"), &words))?;
        self.store.track(&remote, &updates).map(|()| remote.name)
    }
}
