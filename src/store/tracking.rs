//! What was last fetched from each remote. It is kept apart from the plans until it has been checked.

use super::{NOTES, PLANS, Store, Tips, index::INDEX, join_tips, message::Trailers, notes_ref, plan_ref};
use crate::git::{PushOutcome, RefUpdate, Remote};
use crate::plan::{ObjectId, PlanId};
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

/// Not under `refs/remotes/`, where `git fetch --prune` would remove it.
pub const TRACKING: &str = "refs/planx-remotes/";

/// The plans on a remote.
#[derive(Default)]
pub struct Fetched {
    /// Those with refs of their own, by id.
    pub plans: Vec<(PlanId, Tips)>,
    /// Refs whose names cannot be ids.
    pub misnamed: Vec<String>,
    pub index: Option<ObjectId>,
    /// The commits that the index names, each with its plan if that can be told.
    pub indexed: Vec<(Option<PlanId>, ObjectId)>,
}

impl Fetched {
    pub fn tips(&self, id: &PlanId) -> Option<Tips> {
        self.plans.binary_search_by(|(other, _)| other.cmp(id)).ok().map(|at| self.plans[at].1)
    }

    /// The value there of `name`, which is one of the two refs of the plan `id`.
    pub fn tip(&self, id: &PlanId, name: &str) -> Option<ObjectId> {
        let tips = self.tips(id)?;
        if name.starts_with(NOTES) { tips.notes } else { Some(tips.plan) }
    }

    /// Every copy of a plan there, in refs of its own or in the index alone.
    pub fn copies(&self) -> impl Iterator<Item = (&PlanId, Tips)> {
        let indexed =
            self.indexed.iter().filter_map(|(id, plan)| Some((id.as_ref()?, Tips { plan: *plan, notes: None })));
        self.plans.iter().map(|(id, tips)| (id, *tips)).chain(indexed)
    }
}

fn prefix(remote: &Remote) -> String {
    format!("{TRACKING}{}/", remote.key())
}

impl Tips {
    /// The updates that make the remote's copy, `theirs`, into this one. Versions go first, so that if only half of
    /// them land, no comment is on a version that is not there.
    pub fn updates(self, id: &PlanId, theirs: Option<Tips>) -> Vec<RefUpdate> {
        let mut updates = Vec::new();
        if theirs.map(|theirs| theirs.plan) != Some(self.plan) {
            updates.push(RefUpdate { name: plan_ref(id), to: Some(self.plan), replacing: None });
        }
        if self.notes.is_some() && theirs.and_then(|theirs| theirs.notes) != self.notes {
            updates.push(RefUpdate { name: notes_ref(id), to: self.notes, replacing: None });
        }
        updates
    }
}

impl Store {
    /// Fetches every plan but those in `except`.
    pub fn fetch(&self, remote: &Remote, except: &[PlanId]) -> Result<Fetched> {
        let to = prefix(remote);
        // A pattern may match nothing, where a ref named in full must exist.
        let mut refspecs =
            vec![format!("+{PLANS}*:{to}plans/*"), format!("+{NOTES}*:{to}notes/*"), format!("+{INDEX}*:{to}index*")];
        refspecs.extend(except.iter().flat_map(|id| [format!("^{}", plan_ref(id)), format!("^{}", notes_ref(id))]));
        self.remembering_shared(|| self.repo.fetch(remote, &to, &refspecs))?;
        let named = self.repo.tips(&format!("{to}plans/"))?;
        let misnamed = named.iter().map(|(name, _)| name.clone()).filter(|name| PlanId::parse(name).is_err()).collect();
        let plans = join_tips(named, &self.repo.tips(&format!("{to}notes/"))?);
        let index = self.repo.tip(&format!("{to}index"))?;
        let known = plans.iter().map(|(_, tips)| tips.plan).collect();
        let indexed = self.indexed(index, &known).unwrap_or_default().into_iter();
        let indexed =
            indexed.map(|commit| (self.plan_named_in(commit).filter(|_| !known.contains(&commit)), commit)).collect();
        Ok(Fetched { plans, misnamed, index, indexed })
    }

    /// The id in the trailers of the nearest version.
    pub fn plan_named_in(&self, commit: ObjectId) -> Option<PlanId> {
        let read = |id: ObjectId| self.repo.read_commit(id).ok();
        let mut line = std::iter::successors(read(commit), |commit| read(*commit.parents.first()?));
        line.find_map(|commit| Trailers::of(&commit.message).get("Plan").map(PlanId::parse))?.ok()
    }

    /// Records what a push has just made true.
    pub fn track(&self, remote: &Remote, groups: &[Vec<RefUpdate>], outcome: &PushOutcome) -> Result<()> {
        for RefUpdate { name, to, .. } in groups.iter().flatten().filter(|sent| outcome.landed.contains(&sent.name)) {
            let kept = name.replacen(INDEX, "index", 1).replacen(NOTES, "notes/", 1).replacen(PLANS, "plans/", 1);
            self.repo.update(&(prefix(remote) + &kept), |_| Ok(*to))?;
        }
        Ok(())
    }

    /// The updates that take these copies of a plan off a remote, and out of its index.
    pub fn withdrawal(&self, fetched: &Fetched, copies: &[(&PlanId, Tips)]) -> Result<Vec<RefUpdate>> {
        let mut updates = Vec::new();
        for (id, tips) in copies.iter().filter(|(id, tips)| fetched.tips(id) == Some(*tips)) {
            // Notes go first: if only half lands, the plan is still there to be withdrawn again.
            for update in tips.updates(id, None).into_iter().rev() {
                updates.push(RefUpdate { to: None, replacing: update.to, ..update });
            }
        }
        let doomed: FxHashSet<_> = copies.iter().map(|(_, tips)| tips.plan).collect();
        let kept: Vec<_> =
            fetched.indexed.iter().map(|(_, commit)| *commit).filter(|commit| !doomed.contains(commit)).collect();
        if kept.len() < fetched.indexed.len() {
            updates.insert(0, RefUpdate { name: INDEX.into(), to: self.index_of(kept)?, replacing: fetched.index });
        }
        Ok(updates)
    }

    /// For each id, the copies that remotes were last seen to have.
    pub fn shared_copies(&self) -> Result<FxHashMap<PlanId, Vec<Tips>>> {
        let refs = self.repo.tips(TRACKING)?;
        let mut copies = FxHashMap::<_, Vec<_>>::default();
        let remote = |name: &str| name.find('/').map_or(0, |slash| slash + 1);
        for group in refs.chunk_by(|a, b| a.0[..remote(&a.0)] == b.0[..remote(&b.0)]) {
            let under = |kind: &str| -> Vec<_> {
                group
                    .iter()
                    .filter_map(|(name, tip)| Some((name[remote(name)..].strip_prefix(kind)?.to_owned(), *tip)))
                    .collect()
            };
            for (id, tips) in join_tips(under("plans/"), &under("notes/")) {
                copies.entry(id).or_default().push(tips);
            }
        }
        Ok(copies)
    }

    /// Whether `copy` has all that `ours` has.
    pub fn covers(&self, copy: Tips, ours: Tips) -> bool {
        let holds =
            |theirs: Option<_>, ours| theirs.is_some_and(|theirs| self.repo.contains(theirs, ours).unwrap_or(false));
        holds(Some(copy.plan), ours.plan) && ours.notes.is_none_or(|notes| holds(copy.notes, notes))
    }
}
