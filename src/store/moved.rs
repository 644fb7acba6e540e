//! What a plan's commits became when `git filter-branch` or the like rewrote them. Trailers, events and local records
//! still name the old commits, and are read through this.

use super::local::{append, records, refused};
use super::{Launched, Store, message, plan_ref};
use crate::git::Commit;
use crate::plan::{Action, ObjectId, Plan, PlanId, Version, VersionEvent};
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const FILE: &str = "moved";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Successor {
    pub commit: ObjectId,
    /// An approval passes only to a version with the same text.
    pub has_same_text: bool,
}

#[derive(Default)]
pub(super) struct Moved(FxHashMap<ObjectId, Successor>);

impl Moved {
    /// Adds a move, which comes after all that are here.
    pub fn add(&mut self, old: ObjectId, new: Successor) {
        for earlier in self.0.values_mut().filter(|earlier| earlier.commit == old) {
            *earlier = Successor { commit: new.commit, has_same_text: earlier.has_same_text && new.has_same_text };
        }
        self.0.insert(old, new);
        self.0.remove(&new.commit);
    }

    pub fn follow(&self, commit: ObjectId) -> ObjectId {
        self.0.get(&commit).map_or(commit, |new| new.commit)
    }

    fn follow_events(&self, events: &mut [VersionEvent]) {
        for noted in events {
            noted.on = self.follow(noted.on);
            if let Action::Comment(comment) = &mut noted.event.action {
                comment.deleted_from = comment.deleted_from.map(|from| self.follow(from));
            }
        }
    }

    /// The moves that kept the text.
    pub(super) fn same_texts(&self) -> FxHashMap<ObjectId, ObjectId> {
        self.0.iter().filter(|(_, new)| new.has_same_text).map(|(old, new)| (*old, new.commit)).collect()
    }
}

/// A history's commits, parents first, each with how many generations lie below it.
fn with_depths(commits: Vec<(ObjectId, Commit)>) -> Vec<(ObjectId, Commit, usize)> {
    let mut depths = FxHashMap::default();
    let mut all = Vec::new();
    for (id, commit) in commits {
        let depth = commit.parents.iter().filter_map(|parent| depths.get(parent)).max().map_or(0, |depth| depth + 1);
        depths.insert(id, depth);
        all.push((id, commit, depth));
    }
    all
}

/// Whether two commits of one number differ only as a filter makes them: in their authors and the commits they name.
fn are_copies(one: &Version, other: &Version) -> bool {
    (one.tree, one.time, &one.branch) == (other.tree, other.time, &other.branch)
        && (&one.origin.source, &one.origin.session) == (&other.origin.source, &other.origin.session)
        && (&one.origin.launch, &one.origin.dir) == (&other.origin.launch, &other.origin.dir)
}

impl Store {
    pub(super) fn moved(&self, id: &PlanId) -> Moved {
        let parse = |line: &str| {
            let mut fields = line.split(' ');
            let old = fields.next()?.parse().ok()?;
            let commit = fields.next()?.parse().ok()?;
            Some((old, Successor { commit, has_same_text: fields.next()?.parse().ok()? }))
        };
        let mut moved = Moved::default();
        for (old, new) in records(&self.plan_dir(id).join(FILE)).lines().filter_map(parse) {
            moved.add(old, new);
        }
        moved
    }

    pub(super) fn record_moved(&self, id: &PlanId, moved: &Moved) -> Result<()> {
        if moved.0.is_empty() {
            return Ok(());
        }
        let seen = self.seen();
        let mut lines = Vec::new();
        let mut still_seen = Vec::new();
        for (old, new) in &moved.0 {
            lines.push(format!("{old} {} {}", new.commit, new.has_same_text));
            if let Some(launched) = self.launched(id, &old.to_string()) {
                self.record_launch(id, &Launched { of: new.commit.to_string(), ..launched })?;
            }
            if new.has_same_text && seen.contains(old) {
                still_seen.push(new.commit);
            }
        }
        self.mark_seen(still_seen);
        let path = self.plan_dir(id).join(FILE);
        append(&path, &lines.join("\n"))?.sync_all().map_err(refused(&path))
    }

    fn have_same_text(&self, one: &Version, other: &Version) -> bool {
        self.text_id(one).is_ok_and(|text| self.text_id(other).ok() == Some(text))
    }

    /// The version among `candidates` that a filter made of `old`. A filter can change a version's text or its time,
    /// but seldom both.
    fn successor_of<'v>(&self, old: &Version, candidates: impl Iterator<Item = &'v Version>) -> Option<Successor> {
        let peers = candidates.filter(|new| new.number == old.number);
        let scored = peers.map(|new| (self.have_same_text(old, new), new.time == old.time, new.commit));
        let (has_same_text, has_same_time, commit) = scored.max()?;
        (has_same_text || has_same_time).then_some(Successor { commit, has_same_text })
    }

    /// Whether `new` has a rewritten copy of a version that it lacks from `old`.
    pub(super) fn is_rewrite_of(&self, new: &Plan, old: &Plan) -> bool {
        let added = new.versions.iter().filter(|version| old.version(version.commit).is_none());
        let mut missing = old.versions.iter().filter(|version| new.version(version.commit).is_none());
        missing.any(|version| self.successor_of(version, added.clone()).is_some())
    }

    /// Pairs each commit of a rewritten ref with what it became. One that the filter dropped goes with its parent.
    pub(super) fn match_histories(&self, old_tip: ObjectId, new_tip: ObjectId, moved: &mut Moved) -> Result<()> {
        let new = with_depths(self.repo.commits_since(&[], new_tip)?);
        let kept: FxHashSet<ObjectId> = new.iter().map(|(id, ..)| *id).collect();
        let version = |id: ObjectId, commit: &Commit| message::to_version(id, commit).ok().flatten();
        let new_versions: Vec<Version> = new.iter().filter_map(|(id, commit, _)| version(*id, commit)).collect();
        for (id, old, depth) in with_depths(self.repo.commits_since(&[], old_tip)?) {
            if kept.contains(&id) {
                continue;
            }
            let successor = match version(id, &old) {
                Some(old) => self.successor_of(&old, new_versions.iter()),
                None => {
                    let same_tree = new.iter().find(|(_, commit, _)| commit.tree == old.tree);
                    let same_place = new.iter().find(|(_, commit, at)| (commit.seconds, *at) == (old.seconds, depth));
                    let found = same_tree.or(same_place);
                    found.map(|(commit, ..)| Successor { commit: *commit, has_same_text: same_tree.is_some() })
                }
            };
            let parent = old.parents.first().map(|&parent| moved.follow(parent));
            if let Some(new) = successor.or(parent.map(|commit| Successor { commit, has_same_text: false })) {
                moved.0.insert(id, new);
            }
        }
        Ok(())
    }

    /// What became of commits that were rewritten while they had no backup, as far as their remains tell.
    pub(super) fn trace_rewrites(&self, plan: &Plan, detached: &[ObjectId]) -> Moved {
        let known = self.moved(&plan.id);
        let mut traced = Moved::default();
        let mut waiting = detached.to_vec();
        waiting.extend(plan.versions.iter().filter_map(|version| version.parent));
        for old in waiting.into_iter().filter(|&old| plan.version(known.follow(old)).is_none()) {
            let remains = self.repo.read_commit(old).ok();
            let version = remains.and_then(|commit| message::to_version(old, &commit).ok()?);
            // It may be a colleague's version that has not been pulled, so the text must match too.
            let same_text = version.and_then(|old| self.successor_of(&old, plan.versions.iter()));
            let filtered = || {
                let commit = plan.version(self.repo.filtered_to(old)?)?.commit;
                Some(Successor { commit, has_same_text: false })
            };
            if let Some(new) = same_text.filter(|new| new.has_same_text).or_else(filtered) {
                traced.0.insert(old, new);
            }
        }
        traced
    }

    /// Makes versions and events name commits that are in the plan, and returns the moves that it followed. A version
    /// that is there twice, as it was shared and as it was rewritten, is read once.
    pub(super) fn follow_rewrites(
        &self,
        id: &PlanId,
        versions: &mut Vec<Version>,
        events: &mut [VersionEvent],
    ) -> Moved {
        let mut moved = self.moved(id);
        if !moved.0.is_empty() {
            for version in versions.iter() {
                moved.0.remove(&version.commit);
            }
        }
        // Every clone keeps the same one of the copies: that with the lowest id.
        versions.sort_by_key(|version| (version.number, version.commit));
        for twins in versions.chunk_by(|a, b| a.number == b.number) {
            for (at, copy) in twins.iter().enumerate() {
                if let Some(kept) = twins[..at].iter().find(|kept| are_copies(kept, copy)) {
                    moved.add(copy.commit, Successor { commit: kept.commit, has_same_text: true });
                }
            }
        }
        if moved.0.is_empty() {
            return moved;
        }
        versions.retain(|version| !moved.0.contains_key(&version.commit));
        for version in versions {
            version.parent = version.parent.map(|parent| moved.follow(parent));
            version.origin.restores = version.origin.restores.map(|restored| moved.follow(restored));
        }
        moved.follow_events(events);
        moved
    }

    /// New events as they are to be stored. A review that was open during a rewrite names the old commits, and only
    /// this clone knows what became of those.
    pub(super) fn on_present_commits(&self, id: &PlanId, events: Vec<&VersionEvent>) -> Result<Vec<VersionEvent>> {
        let mut events: Vec<VersionEvent> = events.into_iter().cloned().collect();
        let mut moved = self.moved(id);
        if !moved.0.is_empty()
            && let Some(tip) = self.repo.tip(&plan_ref(id))?
        {
            for (present, _) in self.repo.commits_since(&[], tip)? {
                moved.0.remove(&present);
            }
            moved.follow_events(&mut events);
        }
        Ok(events)
    }
}
