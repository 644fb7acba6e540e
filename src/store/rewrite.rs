//! Rewriting the part of a plan's history that has not been shared. Nothing else in planx replaces a commit.
//!
//! A plan has two refs, and git cannot move both in one step. So the notes move first, to a *bridge* commit that has
//! each note on the old version and on the new. Then the plan's ref moves, and then the bridge is dropped. Every move
//! is a compare-and-swap, the plan reads whole between any two, and the next rewrite finishes one that was killed.

mod approvals;
mod commits;
mod events;
mod files;

pub(super) use commits::ancestry;
pub(super) use events::holds_words;

use super::local::refused;
use super::moved::{Moved, Successor};
use super::shared_history::{RemoteRefs, SharedHistory};
use super::{Store, no_plan, notes_ref, plan_ref};
use crate::git::Commit;
use crate::plan::{Event, ObjectId, Pin, Plan, PlanId, VersionEvent};
use crate::problem::failure;
use anyhow::Result;
use commits::Commits;
use rustc_hash::FxHashMap;
use std::fs::{self, File};
use std::ops::Range;

/// What stands for each byte that is blanked out. The length is kept, so every line and offset keeps its meaning.
pub const BLANK: u8 = b'X';

/// Each replaced commit, with the one that took its place.
pub type Replaced = FxHashMap<ObjectId, ObjectId>;

/// What to change. It is asked only about what has not been shared, and by default changes nothing.
pub trait Edit {
    /// The bytes to blank out of a text: a version, a commit message, a pin, a field of an event, or a local file.
    fn blank_out(&self, _text: &str) -> Vec<Range<usize>> {
        Vec::new()
    }

    /// Whether to take a pin out of each list that has it.
    fn drops_pin(&self, _pin: &Pin) -> bool {
        false
    }

    /// Plan ids to replace in every text, each with one of the same length.
    fn new_ids(&self) -> &[(PlanId, PlanId)] {
        &[]
    }

    /// Another address for an event's author. Unlike a change by [`Edit::event`], it ends no approval.
    fn event_author(&self, _event: &Event) -> Option<String> {
        None
    }

    /// The event to keep in place of this one, or None to drop it.
    fn event(&self, noted: VersionEvent) -> Option<VersionEvent> {
        Some(noted)
    }

    /// An author to write this commit again under, signed if signing is on, even if nothing in it changes.
    fn author(&self, _id: ObjectId, _commit: &Commit) -> Option<String> {
        None
    }
}

/// Changes nothing, and so only finishes an earlier rewrite.
pub struct Unchanged;

impl Edit for Unchanged {}

/// None if nothing in `text` is to be blanked out.
fn blanked(edit: &dyn Edit, text: &str) -> Option<String> {
    let mut renamed = text.to_owned();
    for (old, new) in edit.new_ids() {
        renamed = renamed.replace(old.as_str(), new.as_str());
    }
    let spans = edit.blank_out(&renamed);
    let mut bytes = renamed.into_bytes();
    for span in spans {
        bytes[span].fill(BLANK);
    }
    (bytes != text.as_bytes()).then(|| String::from_utf8_lossy(&bytes).into())
}

/// The names of the two refs of one copy of a plan: the plan itself, or one in the trash.
struct RefPair {
    plan: String,
    notes: String,
}

/// The lock on rewriting. While it is held, no other planx rewrites or pushes.
pub struct Rewriter<'a> {
    store: &'a Store,
    remote_refs: RemoteRefs,
    _lock: File,
}

impl<'a> Rewriter<'a> {
    /// Fetch first, with [`Store::ask_remotes`], to know of what plain git has pushed.
    pub fn open(store: &'a Store) -> Result<Rewriter<'a>> {
        let lock = store.history_lock()?;
        lock.lock()?;
        Ok(Rewriter { store, remote_refs: RemoteRefs::read(store)?, _lock: lock })
    }

    /// What a rewrite of this plan leaves as it is.
    pub fn shared(&self, plan: &Plan) -> Result<SharedHistory> {
        self.remote_refs.history_of(self.store, plan)
    }

    /// Applies `edit` to the unshared history of a plan, and returns the commits that it replaced. Abandoned reviews
    /// must have been put into git first.
    pub fn rewrite(&self, id: &PlanId, edit: &dyn Edit) -> Result<Replaced> {
        let plan = self.store.load(id)?;
        let shared = self.shared(&plan)?;
        let copies = self.copies_of(&plan)?;
        let mut replaced = Replaced::default();
        let edit = &approvals::WithApprovals::new(self.store, &plan, &shared, edit)?;
        self.store.follow_approvals(id, edit.new_hashes())?;
        // Files go first: once git is clean, a second try could not tell what to look for.
        files::blank_out(self.store, id, edit)?;
        let is_changed = |noted: &VersionEvent| edit.event(noted.clone()).as_ref() != Some(noted);
        if plan.events().iter().any(|noted| is_changed(noted) && !shared.has_event(&noted.event.id)) {
            files::remove_briefs(self.store, id)?;
        }
        for refs in &copies {
            while !self.try_copy(id, refs, &shared, edit, &mut replaced)? {}
        }
        if files::is_unfinished(self.store, id) {
            self.tidy_up(id, &copies)?;
        }
        Ok(replaced)
    }

    /// The copies of `plan` in the trash, which a rewrite changes too.
    pub fn trashed_copies(&self, plan: &Plan) -> Result<Vec<super::Tips>> {
        let mut trashed = Vec::new();
        for refs in self.copies_of(plan)?.iter().filter(|refs| refs.plan != plan_ref(&plan.id)) {
            if let Some(tip) = self.store.repo.tip(&refs.plan)? {
                trashed.push(super::Tips { plan: tip, notes: self.store.repo.tip(&refs.notes)? });
            }
        }
        Ok(trashed)
    }

    fn copies_of(&self, plan: &Plan) -> Result<Vec<RefPair>> {
        let mut copies = vec![RefPair { plan: plan_ref(&plan.id), notes: notes_ref(&plan.id) }];
        let trash = super::removal::TRASH;
        for id in plan.aliases().chain([&plan.id]) {
            for (when, tip) in self.store.repo.tips(&format!("{trash}plans/{id}/"))? {
                let removed = self.store.load_at(id, super::Tips { plan: tip, notes: None })?;
                if self.store.are_related(plan, &removed)? {
                    let name = |kind: &str| format!("{trash}{kind}/{id}/{when}");
                    copies.push(RefPair { plan: name("plans"), notes: name("notes") });
                }
            }
        }
        // The plan's own refs move last, so that a rewrite that is killed still has its reason to run again.
        copies.reverse();
        Ok(copies)
    }

    /// False if another writer moved the plan's ref meanwhile.
    fn try_copy(
        &self,
        id: &PlanId,
        refs: &RefPair,
        shared: &SharedHistory,
        edit: &dyn Edit,
        replaced: &mut Replaced,
    ) -> Result<bool> {
        let repo = &self.store.repo;
        let old_tip = repo.tip(&refs.plan)?.ok_or_else(|| no_plan(id.as_str()))?;
        let mut commits = Commits::new(self.store, id, shared, edit);
        let new_tip = commits.rewrite_versions(old_tip, replaced)?;
        if new_tip == old_tip {
            self.move_notes(id, refs, replaced, |tip| commits.rewrite_notes(tip))?;
            return Ok(true);
        }
        self.check_no_review(id)?;
        files::record(self.store, id, commits.replaced())?;
        files::extend_records(self.store, id, commits.replaced())?;
        self.move_notes(id, refs, replaced, |tip| commits.bridge_notes(tip))?;
        let moved = repo.update(&refs.plan, |tip| Ok(if tip == Some(old_tip) { Some(new_tip) } else { tip }))?;
        if moved != Some(new_tip) {
            return Ok(false);
        }
        replaced.extend(commits.replaced());
        let mut last = Commits::new(self.store, id, shared, &Unchanged);
        last.rewrite_versions(new_tip, &Replaced::default())?;
        self.move_notes(id, refs, replaced, |tip| last.rewrite_notes(tip))?;
        Ok(true)
    }

    /// `next` gives the new tip, and the commits that it replaces.
    fn move_notes(
        &self,
        id: &PlanId,
        refs: &RefPair,
        replaced: &mut Replaced,
        mut next: impl FnMut(ObjectId) -> Result<(ObjectId, Replaced)>,
    ) -> Result<()> {
        self.store.repo.update(&refs.notes, |tip| {
            let Some(tip) = tip else { return Ok(None) };
            let (new_tip, notes_replaced) = next(tip)?;
            files::record(self.store, id, &notes_replaced)?;
            replaced.extend(notes_replaced);
            Ok(Some(new_tip))
        })?;
        Ok(())
    }

    /// A review's unsaved edits name their version's commit, and are in that process's memory.
    fn check_no_review(&self, id: &PlanId) -> Result<()> {
        if self.store.is_under_review(id) || !self.store.pending(id, None)?.is_empty() {
            return Err(failure(format!("plan `{id}` is open in a review"), "close that review, and try again"));
        }
        Ok(())
    }

    /// Makes local records name the new commits, and drops whatever still leads to the old ones.
    fn tidy_up(&self, id: &PlanId, copies: &[RefPair]) -> Result<()> {
        let store = self.store;
        let replaced = store.replacements(id)?;
        files::follow(store, id, &replaced)?;
        // A review that is open, or a page that was exported, can still name an old commit.
        let known = store.moved(id);
        let mut moved = Moved::default();
        for (&old, &commit) in replaced.iter().filter(|(old, new)| known.follow(**old) != **new) {
            moved.add(old, Successor { commit, has_same_text: true });
        }
        store.record_moved(id, &moved)?;
        for name in copies.iter().flat_map(|refs| [&refs.plan, &refs.notes]) {
            store.remember_shared(id, store.repo.fetched_into(name)?)?;
            store.repo.delete_reflog(name)?;
        }
        store.drop_cache(id);
        _ = fs::remove_file(store.summaries_file());
        if files::index_names_replaced(store, id)? {
            store.renew_index()?;
        }
        files::mark_finished(store, id)
    }
}

impl Store {
    fn history_lock(&self) -> Result<File> {
        let dir = self.repo.local_dir().join("locks");
        fs::create_dir_all(&dir).and_then(|()| File::create(dir.join("history"))).map_err(refused(&dir))
    }

    /// Keeps rewrites out until it is dropped. A push holds it from reading its tips until it has tracked them. Drop
    /// any [`Rewriter`] first.
    pub fn hold_history(&self) -> Result<File> {
        let lock = self.history_lock()?;
        lock.lock_shared()?;
        Ok(lock)
    }

    /// For each commit of this plan that a rewrite has ever replaced, the one in its history now.
    pub fn replacements(&self, id: &PlanId) -> Result<Replaced> {
        let pairs = files::recorded_pairs(self, id);
        if pairs.is_empty() {
            return Ok(Replaced::default());
        }
        let tips = self.tips(id)?.ok_or_else(|| no_plan(id.as_str()))?;
        let mut present = self.repo.commits_since(&[], tips.plan)?;
        if let Some(notes) = tips.notes {
            present.extend(self.repo.commits_since(&[], notes)?);
        }
        Ok(commits::lead_to(&pairs, &present.into_iter().map(|(id, _)| id).collect()))
    }
}
