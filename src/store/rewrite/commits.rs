//! Writing the new commits of a rewrite. No ref is moved here.

use super::events::{event_id, rewrite_line};
use super::files::{self, replace_ids};
use super::{Edit, Replaced, blanked};
use crate::git::{Commit, Entry, NewCommit, without_credit};
use crate::plan::{ObjectId, PlanId, now};
use crate::store::cache::Objects;
use crate::store::notes::Notes;
use crate::store::shared_history::SharedHistory;
use crate::store::{Store, pins};
use anyhow::Result;
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The commits that `tip` reaches and `shared` lacks, each after its parents.
pub fn ancestry(store: &Store, tip: ObjectId, shared: &SharedHistory) -> Result<Vec<(ObjectId, Commit)>> {
    let mut commits = store.repo.commits_since(&[], tip)?;
    commits.retain(|(id, _)| !shared.has_commit(*id));
    Ok(commits)
}

/// Leads each commit in `pairs` that is not `present` to one that is. A pair is followed both ways, because a rewrite
/// that was killed has recorded new commits that never took the old ones' place.
pub fn lead_to(pairs: &[(ObjectId, ObjectId)], present: &FxHashSet<ObjectId>) -> Replaced {
    let mut neighbours: FxHashMap<ObjectId, Vec<ObjectId>> = FxHashMap::default();
    let mut waiting = Vec::new();
    for &(old, new) in pairs {
        for (one, other) in [(old, new), (new, old)] {
            neighbours.entry(one).or_default().push(other);
            if present.contains(&one) {
                waiting.push((other, one));
            }
        }
    }
    let mut found = Replaced::default();
    while let Some((commit, target)) = waiting.pop() {
        if !present.contains(&commit) && !found.contains_key(&commit) {
            found.insert(commit, target);
            waiting.extend(neighbours[&commit].iter().map(|&next| (next, target)));
        }
    }
    found
}

/// The lines of each version's note.
type Lines = BTreeMap<ObjectId, Vec<String>>;

pub struct Commits<'a> {
    store: &'a Store,
    id: &'a PlanId,
    shared: &'a SharedHistory,
    edit: &'a dyn Edit,
    /// The commits of the plan's own ref that this rewrite replaces.
    replaced: Replaced,
    /// Commits that earlier rewrites left behind, each with the one that stood for it before this rewrite.
    strays: Replaced,
}

impl<'a> Commits<'a> {
    pub fn new(store: &'a Store, id: &'a PlanId, shared: &'a SharedHistory, edit: &'a dyn Edit) -> Commits<'a> {
        Commits { store, id, shared, edit, replaced: Replaced::default(), strays: Replaced::default() }
    }

    pub fn replaced(&self) -> &Replaced {
        &self.replaced
    }

    /// Returns the new tip. `known` is what another copy of the plan has had replaced, so that both stay one history.
    pub fn rewrite_versions(&mut self, tip: ObjectId, known: &Replaced) -> Result<ObjectId> {
        let pairs = files::recorded_pairs(self.store, self.id);
        if !pairs.is_empty() {
            let present = self.store.repo.commits_since(&[], tip)?;
            self.strays = lead_to(&pairs, &present.into_iter().map(|(id, _)| id).collect());
        }
        for (id, commit) in ancestry(self.store, tip, self.shared)? {
            let new = match known.get(&id) {
                Some(&new) => new,
                None => {
                    let tree = self.rewrite_tree(commit.tree)?;
                    let message = replace_ids(&commit.message, |id| self.new_id(id));
                    self.write(id, &commit, tree, message, &self.replaced)?
                }
            };
            if new != id {
                self.replaced.insert(id, new);
            }
        }
        Ok(self.new_id(tip))
    }

    fn old_id(&self, commit: ObjectId) -> ObjectId {
        *self.strays.get(&commit).unwrap_or(&commit)
    }

    fn new_id(&self, commit: ObjectId) -> ObjectId {
        let old = self.old_id(commit);
        *self.replaced.get(&old).unwrap_or(&old)
    }

    pub fn rewrite_tree(&self, tree: ObjectId) -> Result<ObjectId> {
        let repo = &self.store.repo;
        let before = repo.read_tree(tree)?;
        let mut entries = before.clone();
        for entry in &mut entries {
            if entry.is_tree {
                entry.id = self.rewrite_tree(entry.id)?;
            } else if let Ok(text) = String::from_utf8(repo.read_blob(entry.id)?) {
                let new = if entry.name == pins::FILE {
                    let kept = pins::without(&text, |pin| self.edit.drops_pin(pin));
                    let edited = pins::edit_texts(&kept, |text| blanked(self.edit, text))?.unwrap_or(kept);
                    (edited != text).then_some(edited)
                } else {
                    blanked(self.edit, &text)
                };
                if let Some(new) = new {
                    entry.id = repo.write_blob(new.as_bytes())?;
                }
            }
        }
        if entries == before { Ok(tree) } else { repo.write_tree(&entries) }
    }

    /// The commit to stand for `old`, which is `old` itself if nothing about it changes.
    fn write(&self, id: ObjectId, old: &Commit, tree: ObjectId, message: String, moved: &Replaced) -> Result<ObjectId> {
        let message = blanked(self.edit, &message).unwrap_or(message);
        let mut parents: Vec<ObjectId> = old.parents.iter().map(|old| *moved.get(old).unwrap_or(old)).collect();
        parents.dedup();
        let author = self.edit.author(id, old);
        let message = if author.is_some() { without_credit(&message) } else { &message };
        if author.is_none() && tree == old.tree && parents == old.parents && message == old.message {
            return Ok(id);
        }
        self.store.repo.write_own_commit(&NewCommit {
            tree,
            parents: &parents,
            author: author.as_ref().unwrap_or(&old.author),
            time: Timestamp::from_second(old.seconds)?,
            message,
        })
    }

    fn read_notes(&self, commit: ObjectId) -> Result<Notes> {
        Notes::read(&mut Objects::open(self.store, self.id), Some(commit))
    }

    /// Each line of `notes`, with its version before this rewrite. Of an event that a bridge has on two commits, only
    /// the copy on the version that is in the plan is kept.
    fn lines_of<'n>(&self, notes: &'n Notes) -> Vec<(ObjectId, &'n str)> {
        let mut lines = Vec::new();
        for (&on, note) in &notes.by_version {
            let version = self.old_id(on);
            let own_note = notes.by_version.get(&version).filter(|_| version != on);
            let present: FxHashSet<String> =
                own_note.iter().flat_map(|note| note.text.lines()).filter_map(event_id).collect();
            for line in note.text.lines() {
                if present.is_empty() || !event_id(line).is_some_and(|id| present.contains(&id)) {
                    lines.push((version, line));
                }
            }
        }
        lines
    }

    fn edited_lines(&self, notes: &Notes) -> Result<Lines> {
        let mut lines = Lines::new();
        for (on, line) in self.lines_of(notes) {
            if self.shared.has_line(line) {
                lines.entry(self.new_id(on)).or_default().push(line.into());
            } else if let Some(line) = rewrite_line(self.edit, on, line, &|id| self.new_id(id))? {
                lines.entry(self.new_id(on)).or_default().push(line);
            }
        }
        Ok(lines)
    }

    /// None if `lines` are those that `notes` has already.
    fn notes_tree(&self, notes: &Notes, lines: Lines) -> Result<Option<ObjectId>> {
        let is_same = |(on, lines): (&ObjectId, &Vec<String>)| {
            notes.by_version.get(on).is_some_and(|note| note.text.lines().eq(lines))
        };
        let filled = notes.by_version.values().filter(|note| !note.text.is_empty()).count();
        if lines.len() == filled && lines.iter().all(is_same) {
            return Ok(None);
        }
        let mut entries = notes.others.clone();
        for (on, lines) in &lines {
            let mut seen = FxHashSet::default();
            let text: String = lines.iter().filter(|line| seen.insert(*line)).flat_map(|line| [line, "\n"]).collect();
            let blob = self.store.repo.write_blob(text.as_bytes())?;
            entries.push(Entry { name: on.to_string(), id: blob, is_tree: false });
        }
        self.store.repo.write_tree(&entries).map(Some)
    }

    /// Returns the new tip of the notes, and the commits that it replaces.
    pub fn rewrite_notes(&self, tip: ObjectId) -> Result<(ObjectId, Replaced)> {
        let mut moved = Replaced::default();
        for (id, commit) in ancestry(self.store, tip, self.shared)? {
            let notes = self.read_notes(id)?;
            let new_tree = self.notes_tree(&notes, self.edited_lines(&notes)?)?;
            let tree = new_tree.unwrap_or(commit.tree);
            let new = match self.parent_with_tree(&commit, tree, &moved)? {
                // All that this commit added has been dropped.
                Some(parent) if new_tree.is_some() => parent,
                _ => self.write(id, &commit, tree, commit.message.clone(), &moved)?,
            };
            if new != id {
                moved.insert(id, new);
            }
        }
        Ok((*moved.get(&tip).unwrap_or(&tip), moved))
    }

    /// The new id of a commit's only parent, if that has `tree`.
    fn parent_with_tree(&self, commit: &Commit, tree: ObjectId, moved: &Replaced) -> Result<Option<ObjectId>> {
        let [parent] = commit.parents[..] else { return Ok(None) };
        let parent = *moved.get(&parent).unwrap_or(&parent);
        Ok((self.store.repo.read_commit(parent)?.tree == tree).then_some(parent))
    }

    /// The rewritten notes, and on top of them a commit that also has each note on its version's old commit.
    pub fn bridge_notes(&self, tip: ObjectId) -> Result<(ObjectId, Replaced)> {
        let (new_tip, moved) = self.rewrite_notes(tip)?;
        let old_notes = self.read_notes(tip)?;
        let mut lines = self.edited_lines(&old_notes)?;
        let kept: FxHashSet<String> = lines.values().flatten().filter_map(|line| event_id(line)).collect();
        // An old version keeps its events as they were, so that their quotes still match its text.
        for (on, line) in self.lines_of(&old_notes) {
            if self.new_id(on) != on && event_id(line).is_some_and(|id| kept.contains(&id)) {
                lines.entry(on).or_default().push(replace_ids(line, |id| self.old_id(id)));
            }
        }
        let Some(tree) = self.notes_tree(&self.read_notes(new_tip)?, lines)? else { return Ok((new_tip, moved)) };
        let repo = &self.store.repo;
        let bridge = NewCommit {
            tree,
            parents: &[new_tip],
            author: &repo.identity(),
            time: now(),
            message: &format!("{}: review\n", self.id),
        };
        Ok((repo.write_own_commit(&bridge)?, moved))
    }
}
