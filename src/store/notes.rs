//! A plan's review: JSON Lines in git notes, only ever added to.

use super::{Store, cache::Objects, no_plan, notes_ref, recovery::Refs};
use crate::git::{Entry, NewCommit, Repo};
use crate::plan::{Event, ObjectId, Plan, PlanId, VersionEvent, now};
use crate::text::safe_json;
use anyhow::Result;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

pub(super) struct Note {
    /// None once the text has been added to.
    blob: Option<ObjectId>,
    pub text: String,
}

pub struct Unshown {
    /// How many lines are not events that this planx knows.
    pub unread_lines: usize,
    /// The events on commits that are not versions of the plan.
    pub detached: Vec<VersionEvent>,
}

#[derive(Default)]
pub(super) struct Notes {
    pub by_version: BTreeMap<ObjectId, Note>,
    /// What the tree holds that is not a note. Git keeps such entries, and so do we.
    pub others: Vec<Entry>,
}

impl Notes {
    pub fn read(objects: &mut Objects, tip: Option<ObjectId>) -> Result<Notes> {
        let mut notes = Notes::default();
        let top = tip.map(|tip| objects.repo.read_commit(tip)).transpose()?;
        // Git spreads many notes over directories named by the first digits of the commit id.
        let mut waiting: Vec<_> = top.map(|commit| (String::new(), commit.tree)).into_iter().collect();
        while let Some((digits, tree)) = waiting.pop() {
            for entry in objects.repo.read_tree(tree)? {
                let name = format!("{digits}{}", entry.name);
                match name.parse() {
                    Ok(on) if !entry.is_tree => {
                        let text = objects.note(entry.id)?.into();
                        notes.by_version.insert(on, Note { blob: Some(entry.id), text });
                    }
                    _ if entry.is_tree && name.len() <= 6 && u8::from_str_radix(&entry.name, 16).is_ok() => {
                        waiting.push((name, entry.id));
                    }
                    _ if digits.is_empty() => notes.others.push(entry),
                    _ => {}
                }
            }
        }
        Ok(notes)
    }

    /// Lines that are not events that we know are skipped here, and kept in the note.
    pub fn events(&self) -> Vec<VersionEvent> {
        let lines = self.by_version.iter().flat_map(|(&on, note)| note.text.lines().map(move |line| (on, line)));
        let events = lines.filter_map(|(on, line)| Some(VersionEvent { on, event: serde_json::from_str(line).ok()? }));
        events.filter(|noted| noted.event.has_valid_id()).collect()
    }

    fn add_line(&mut self, on: ObjectId, line: &str) {
        let note = self.by_version.entry(on).or_insert(Note { blob: None, text: String::new() });
        let end = if note.text.is_empty() || note.text.ends_with('\n') { "" } else { "\n" };
        note.text.extend([end, line, "\n"]);
        note.blob = None;
    }

    /// Adds each line of `other` that is not here yet.
    pub(super) fn unite(&mut self, other: &Notes) {
        for (&on, theirs) in &other.by_version {
            let mine = self.by_version.get(&on).map(|note| note.text.clone()).unwrap_or_default();
            let mut seen: FxHashSet<&str> = mine.lines().collect();
            for line in theirs.text.lines().filter(|line| seen.insert(line)) {
                self.add_line(on, line);
            }
        }
    }

    /// The events that are on no version of `plan`, here or in another note.
    pub(super) fn detached_from(&self, plan: &Plan) -> Vec<VersionEvent> {
        let (attached, mut detached): (Vec<VersionEvent>, Vec<VersionEvent>) =
            self.events().into_iter().partition(|noted| plan.version(noted.on).is_some());
        let attached: FxHashSet<&str> = attached.iter().map(|noted| noted.event.id.as_str()).collect();
        detached.retain(|noted| !attached.contains(noted.event.id.as_str()));
        detached
    }

    /// These notes, but for those on commits that `other` has a note on.
    pub fn without(mut self, other: &Notes) -> Notes {
        self.by_version.retain(|on, _| !other.by_version.contains_key(on));
        self
    }

    /// Whether it has each event of `other`, even if reworded.
    pub(super) fn has_every_event_of(&self, other: &Notes) -> bool {
        let ids: FxHashSet<String> = self.events().into_iter().map(|noted| noted.event.id).collect();
        other.events().iter().all(|noted| ids.contains(&noted.event.id))
    }

    pub fn reattach(&mut self, from: ObjectId, to: ObjectId) {
        if let Some(note) = self.by_version.remove(&from) {
            self.unite(&Notes { by_version: BTreeMap::from([(to, note)]), others: Vec::new() });
        }
    }

    fn blobs(&self) -> Vec<(ObjectId, Option<ObjectId>)> {
        self.by_version.iter().map(|(on, note)| (*on, note.blob)).collect()
    }

    pub fn commit(&self, repo: &Repo, parents: &[ObjectId], subject: &str) -> Result<ObjectId> {
        let mut entries = self.others.clone();
        for (on, note) in &self.by_version {
            let id = note.blob.map_or_else(|| repo.write_blob(note.text.as_bytes()), Ok)?;
            entries.push(Entry { name: on.to_string(), id, is_tree: false });
        }
        let tree = repo.write_tree(&entries)?;
        let message = &format!("{subject}\n");
        repo.write_own_commit(&NewCommit { tree, parents, author: &repo.identity(), time: now(), message })
    }
}

impl Store {
    /// Gives a new plan its notes ref, so that plain `git push` of both refs works before the first comment. The
    /// commit is the same for every plan of one user, so only the ref costs a write.
    pub(super) fn start_notes(&self, id: &PlanId) {
        let blank = || {
            let tree = self.repo.write_tree(&[])?;
            let time = jiff::Timestamp::UNIX_EPOCH;
            self.repo.write_own_commit(&NewCommit {
                tree,
                parents: &[],
                author: &self.repo.identity(),
                time,
                message: "No review yet\n",
            })
        };
        _ = self.repo.update(&notes_ref(id), |tip| tip.map_or_else(blank, Ok).map(Some));
    }

    /// Commits what `change` does to the notes, if anything. Returns the ref's value.
    pub(super) fn change_notes(
        &self,
        refs: &Refs,
        what: &str,
        change: impl Fn(&mut Notes),
    ) -> Result<Option<ObjectId>> {
        self.repo.update(&refs.notes, |tip| {
            let mut notes = Notes::read(&mut Objects::open(self, &refs.id), tip)?;
            let before = notes.blobs();
            change(&mut notes);
            if notes.blobs() == before {
                return Ok(tip);
            }
            notes.commit(&self.repo, tip.as_slice(), &format!("{}: {what}", refs.id)).map(Some)
        })
    }

    /// What a plan's notes hold that the plan does not show.
    pub fn unshown(&self, plan: &Plan) -> Result<Unshown> {
        let id = &plan.id;
        let notes = Notes::read(&mut Objects::open(self, id), self.repo.tip(&notes_ref(id))?)?;
        let lines = notes.by_version.values().flat_map(|note| note.text.lines()).filter(|line| !line.trim().is_empty());
        Ok(Unshown { unread_lines: lines.count() - notes.events().len(), detached: notes.detached_from(plan) })
    }

    /// Writes events, in order, in one commit. One that is already there is skipped, so a retry is harmless.
    /// Returns how many events came before them.
    pub fn append(&self, id: &PlanId, events: &[VersionEvent]) -> Result<usize> {
        let mut earlier = 0;
        if events.is_empty() {
            return Ok(earlier);
        }
        self.note_local_authors(id, events);
        let written = self.repo.update(&notes_ref(id), |tip| {
            if !self.exists(id)? {
                return Err(no_plan(id.as_str()));
            }
            let mut notes = Notes::read(&mut Objects::open(self, id), tip)?;
            let present = notes.events();
            earlier = present.len();
            let mut known: FxHashSet<&str> = present.iter().map(|noted| noted.event.id.as_str()).collect();
            let mut counter = present.iter().map(|noted| noted.event.counter).max().unwrap_or(0);
            let new: Vec<&VersionEvent> = events.iter().filter(|noted| known.insert(&noted.event.id)).collect();
            if new.is_empty() {
                return Ok(tip);
            }
            for VersionEvent { on, event } in self.on_present_commits(id, new)? {
                counter = counter.saturating_add(1);
                notes.add_line(on, &safe_json(&Event { counter, ..event })?);
            }
            notes.commit(&self.repo, tip.as_slice(), &format!("{id}: review")).map(Some)
        });
        written.map(|_| earlier)
    }
}
