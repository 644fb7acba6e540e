//! Putting a plan right after plain git has reset, pruned or rewritten its refs. Reading a plan's tips does this
//! first, so no command sees the damage.

use super::moved::Moved;
use super::{NOTES, PLANS, Store, Tips, cache::Objects, join_tips, notes::Notes, notes_ref, plan_ref, versions};
use crate::git::BackedUp;
use crate::plan::{ObjectId, Plan, PlanId};
use crate::problem::Fault;
use anyhow::{Context, Result};
use rustc_hash::FxBuildHasher;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::Write;

const TRASHED_PLANS: &str = "refs/planx-trash/plans/";
const TRASHED_NOTES: &str = "refs/planx-trash/notes/";

/// The two refs of a plan, or of one removal of it.
pub(super) struct Refs {
    pub id: PlanId,
    pub plan: String,
    pub notes: String,
}

impl Refs {
    pub fn of(id: &PlanId) -> Refs {
        Refs { id: id.clone(), plan: plan_ref(id), notes: notes_ref(id) }
    }

    /// `name` is `<id>/<when>`.
    fn in_trash(name: &str) -> Option<Refs> {
        let id = PlanId::parse(name.split_once('/')?.0).ok()?;
        Some(Refs { id, plan: format!("{TRASHED_PLANS}{name}"), notes: format!("{TRASHED_NOTES}{name}") })
    }
}

/// The outcome of recovering one plan.
#[derive(PartialEq, Eq)]
enum Outcome {
    /// Its versions were where planx left them, or further on.
    VersionsKept,
    VersionsChanged,
    /// It could not be done now, and no harm comes of that.
    Postponed,
}

impl Store {
    fn raw_tips(&self, refs: &Refs) -> Result<(Option<ObjectId>, Option<ObjectId>)> {
        // Notes first: a note read earlier is never on a version that is read later and missing.
        let notes = self.repo.tip(&refs.notes)?;
        Ok((self.repo.tip(&refs.plan)?, notes))
    }

    fn matches_backups(&self, refs: &Refs, plan: Option<ObjectId>, notes: Option<ObjectId>) -> bool {
        // Notes that were fetched without their plan are not this clone's to keep.
        self.repo.matches_backup(&refs.plan, plan) && (plan.is_none() || self.repo.matches_backup(&refs.notes, notes))
    }

    pub fn tips(&self, id: &PlanId) -> Result<Option<Tips>> {
        let refs = Refs::of(id);
        let (mut plan, mut notes) = self.raw_tips(&refs)?;
        if !self.matches_backups(&refs, plan, notes) {
            if self.recover(&refs)? == Outcome::VersionsChanged {
                _ = self.rebuild_index();
            }
            (plan, notes) = self.raw_tips(&refs)?;
        }
        Ok(plan.map(|plan| Tips { plan, notes }))
    }

    /// Every plan. It recovers the trash too.
    pub fn all_tips(&self) -> Result<Vec<(PlanId, Tips)>> {
        let notes = self.repo.tips(NOTES)?;
        let plans = self.repo.tips(PLANS)?;
        let trash = self.repo.tips("refs/planx-trash/")?;
        // Reading every backup would double the time of a list, so a stamp records the refs that last matched them.
        let stamp = FxBuildHasher.hash_one((&plans, &notes, &trash)).to_le_bytes();
        let stamp_file = self.repo.backups_stamp();
        if fs::read(&stamp_file).is_ok_and(|found| found == stamp) {
            return Ok(join_tips(plans, &notes));
        }
        // A writer removes the file, so a stamp written through this handle is lost if one has come in between.
        let stamping = File::create(&stamp_file);
        let all = join_tips(plans, &notes);
        let mut unmatched = self.unmatched_in_trash()?;
        for (id, tips) in &all {
            let refs = Refs::of(id);
            if !self.matches_backups(&refs, Some(tips.plan), tips.notes) {
                unmatched.push(refs);
            }
        }
        for id in self.repo.backed_up_refs(PLANS).iter().filter_map(|name| PlanId::parse(name).ok()) {
            if all.binary_search_by(|(other, _)| other.as_str().cmp(id.as_str())).is_err() {
                unmatched.push(Refs::of(&id));
            }
        }
        if unmatched.is_empty() {
            _ = stamping.and_then(|mut file| file.write_all(&stamp));
            return Ok(all);
        }
        self.recover_each(&unmatched)?;
        let notes = self.repo.tips(NOTES)?;
        Ok(join_tips(self.repo.tips(PLANS)?, &notes))
    }

    fn unmatched_in_trash(&self) -> Result<Vec<Refs>> {
        let mut names = BTreeSet::from_iter(self.repo.backed_up_refs(TRASHED_PLANS));
        names.extend(self.repo.tips(TRASHED_PLANS)?.into_iter().map(|(name, _)| name));
        let mut unmatched = Vec::new();
        for refs in names.iter().filter_map(|name| Refs::in_trash(name)) {
            if self.raw_tips(&refs).is_ok_and(|(plan, notes)| !self.matches_backups(&refs, plan, notes)) {
                unmatched.push(refs);
            }
        }
        Ok(unmatched)
    }

    /// Puts back the removed plans whose refs plain git has pruned or rewritten.
    pub(super) fn recover_trash(&self) -> Result<()> {
        self.recover_each(&self.unmatched_in_trash()?)
    }

    fn recover_each(&self, unmatched: &[Refs]) -> Result<()> {
        let mut is_index_stale = false;
        for refs in unmatched {
            match self.recover(refs) {
                Ok(outcome) => is_index_stale |= outcome == Outcome::VersionsChanged,
                Err(error) if Fault::of(&error) == Fault::Unwritable => return Err(error),
                // A damaged plan affects only itself. Opening it, or `doctor`, gives this error.
                Err(_) => {}
            }
        }
        if is_index_stale {
            _ = self.rebuild_index();
        }
        Ok(())
    }

    fn recover(&self, refs: &Refs) -> Result<Outcome> {
        let error = match self.recover_in_turn(refs) {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error,
        };
        // Reading must work in a repository that cannot be written, as long as it shows everything.
        let (plan, notes) = self.raw_tips(refs)?;
        if self.repo.is_behind_backup(&refs.plan, plan) || self.repo.is_behind_backup(&refs.notes, notes) {
            return Err(error)
                .with_context(|| format!("git has moved the refs of `{}`, and planx cannot put them right", refs.id));
        }
        Ok(Outcome::Postponed)
    }

    fn recover_in_turn(&self, refs: &Refs) -> Result<Outcome> {
        let Some(_lock) = self.repo.recovery_turn()? else { return Ok(Outcome::Postponed) };
        let plan = self.repo.compare_with_backup(&refs.plan)?;
        let was_written_here = self.last_launch_time(&refs.id).is_some();
        if plan.tip.is_none() && (plan.displaced.is_empty() || self.repo.is_server() && !was_written_here) {
            // It was removed by planx: here, a moment ago, or from a clone that withdrew it.
            self.repo.reset_backup(&refs.notes, None)?;
            self.repo.reset_backup(&refs.plan, None)?;
            return Ok(Outcome::VersionsKept);
        }
        let notes = self.repo.compare_with_backup(&refs.notes)?;
        let fetched = [plan.tip, notes.tip].into_iter().flatten().filter(|&tip| self.repo.was_fetched(tip));
        self.remember_shared(&refs.id, fetched)?;
        let mut moved = Moved::default();
        let plan_tip = self.recover_versions(refs, &plan, &mut moved)?;
        let mut notes_tip = self.recover_notes(refs, &notes, &mut moved)?;
        self.record_moved(&refs.id, &moved)?;
        if let (Some(plan), Some(notes)) = (plan_tip, notes_tip) {
            notes_tip = self.reattach_notes(refs, Tips { plan, notes: Some(notes) })?;
        }
        self.repo.reset_backup(&refs.notes, notes_tip)?;
        self.repo.reset_backup(&refs.plan, plan_tip)?;
        Ok(if plan.displaced.is_empty() { Outcome::VersionsKept } else { Outcome::VersionsChanged })
    }

    /// The versions at `tip`, if each has its text.
    fn readable_versions(&self, id: &PlanId, tip: ObjectId) -> Result<Plan> {
        let versions = versions::read(&mut Objects::open(self, id), tip)?;
        for version in &versions {
            self.text_id(version)?;
        }
        Ok(Plan::new(id.clone(), versions, Vec::new()))
    }

    /// Returns the ref's new value.
    fn recover_versions(&self, refs: &Refs, state: &BackedUp, moved: &mut Moved) -> Result<Option<ObjectId>> {
        let mut tip = state.tip;
        for &lost in &state.displaced {
            let ours = self.readable_versions(&refs.id, lost);
            let present = tip.and_then(|tip| Some((tip, self.readable_versions(&refs.id, tip).ok()?)));
            let mut is_related = false;
            if let (Ok(ours), Some((present_tip, present))) = (&ours, &present) {
                if !self.repo.was_fetched(*present_tip) && self.is_rewrite_of(present, ours) {
                    // The user's filter may have taken out a secret, so the rewritten history is the one to keep.
                    self.match_histories(lost, *present_tip, moved)?;
                    continue;
                }
                is_related = self.are_related(ours, present)?;
            }
            if is_related || tip.is_none() {
                tip = self.join_versions(refs, lost)?.after;
            } else if ours.is_ok() {
                // A filter has left no plan there, or a fetch has put another plan of the same id in its place.
                let found = tip;
                tip = self.repo.update(&refs.plan, |now| Ok(if now == found { Some(lost) } else { now }))?;
            }
        }
        Ok(tip)
    }

    /// Returns the ref's new value.
    fn recover_notes(&self, refs: &Refs, state: &BackedUp, moved: &mut Moved) -> Result<Option<ObjectId>> {
        let read = |tip| Notes::read(&mut Objects::open(self, &refs.id), Some(tip));
        let mut tip = state.tip;
        if let Some(found) = state.tip {
            let pruned = self.pruned_notes(&refs.id, state.contained, found)?;
            tip = self.change_notes(refs, "restore pruned notes", |notes| notes.unite(&pruned))?;
        }
        for &lost in &state.displaced {
            let rewritten = state.tip.filter(|&found| !self.repo.was_fetched(found));
            match rewritten.zip(tip) {
                Some((found, tip)) if read(tip)?.has_every_event_of(&read(lost)?) => {
                    self.match_histories(lost, found, moved)?;
                }
                _ => tip = self.join_notes(refs, lost)?.after,
            }
        }
        Ok(tip)
    }

    /// What `git notes prune` took away since `base`. It removes the notes on versions that are not in the
    /// repository, which may only have been rewritten, or not pulled yet.
    fn pruned_notes(&self, id: &PlanId, base: Option<ObjectId>, tip: ObjectId) -> Result<Notes> {
        let mut pruned = Notes::default();
        for (commit_id, commit) in self.repo.commits_since(base.as_slice(), tip)? {
            if commit.message.starts_with("Notes removed by 'git notes prune'") {
                let mut objects = Objects::open(self, id);
                let before = Notes::read(&mut objects, commit.parents.first().copied())?;
                pruned.unite(&before.without(&Notes::read(&mut objects, Some(commit_id))?));
            }
        }
        Ok(pruned)
    }

    /// Moves the notes that are on rewritten versions onto what those became. Returns the ref's new value.
    pub(super) fn reattach_notes(&self, refs: &Refs, tips: Tips) -> Result<Option<ObjectId>> {
        let mut objects = Objects::open(self, &refs.id);
        // A ref that holds no plan that this planx reads is still backed up.
        let Ok(versions) = versions::read(&mut objects, tips.plan) else { return Ok(tips.notes) };
        let plan = Plan::new(refs.id.clone(), versions, Vec::new());
        let notes = Notes::read(&mut objects, tips.notes)?;
        let detached = BTreeSet::from_iter(notes.detached_from(&plan).iter().map(|noted| noted.on));
        let detached = Vec::from_iter(detached);
        if detached.is_empty() {
            return Ok(tips.notes);
        }
        self.record_moved(&refs.id, &self.trace_rewrites(&plan, &detached))?;
        let moved = self.moved(&refs.id);
        self.change_notes(refs, "reattach notes", |notes| {
            for &old in &detached {
                if let Some(new) = plan.version(moved.follow(old)) {
                    notes.reattach(old, new.commit);
                }
            }
        })
    }

    /// Reattaches what can be, and says whether there was anything.
    pub fn reattach(&self, id: &PlanId) -> Result<bool> {
        let Some(tips) = self.tips(id)? else { return Ok(false) };
        Ok(self.reattach_notes(&Refs::of(id), tips)? != tips.notes)
    }
}
