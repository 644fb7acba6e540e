//! Which part of a plan's history has left this clone, or came from another. That part is never rewritten.
//!
//! A plain `git push` leaves no trace here, so only the remote can tell of it: see [`Store::ask_remotes`].

use super::cache::Objects;
use super::index::INDEX;
use super::local::{append, records, refused};
use super::notes::Notes;
use super::tracking::TRACKING;
use super::{Store, notes_ref, plan_ref};
use crate::disk::{self, Outlives};
use crate::plan::{Event, ObjectId, Plan, PlanId};
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;

/// The local record of commits that a remote is known to have had, even if it has them no longer.
const RECORD: &str = "shared";
/// What [`RemoteRefs`] held when a fetch began. It is left behind only by a fetch that was killed.
const BEFORE_FETCH: &str = "before-fetch";

/// The refs here that copy a remote's plans, by plan id. Read it once for any number of plans.
pub struct RemoteRefs {
    tips: FxHashMap<String, Vec<ObjectId>>,
}

/// The commits and note lines of one plan that someone else may hold.
#[derive(Default)]
pub struct SharedHistory {
    commits: FxHashSet<ObjectId>,
    lines: FxHashSet<String>,
    /// The commits that those lines are on.
    noted: FxHashSet<ObjectId>,
}

impl SharedHistory {
    /// The history of the given commits of versions and of notes.
    pub fn reachable(store: &Store, id: &PlanId, versions: &[ObjectId], notes: &[ObjectId]) -> Result<SharedHistory> {
        let mut shared = SharedHistory::default();
        for &tip in versions {
            shared.add_ancestry(store, tip)?;
        }
        for &tip in notes {
            // A note is only added to, so a tip holds the lines of all its ancestors.
            if !shared.has_commit(tip) {
                shared.add_ancestry(store, tip)?;
                for (on, note) in Notes::read(&mut Objects::open(store, id), Some(tip))?.by_version {
                    shared.noted.insert(on);
                    shared.lines.extend(note.text.lines().map(String::from));
                }
            }
        }
        Ok(shared)
    }

    fn add_ancestry(&mut self, store: &Store, tip: ObjectId) -> Result<()> {
        let mut waiting = vec![tip];
        while let Some(commit) = waiting.pop() {
            if self.commits.insert(commit) {
                waiting.extend(store.repo.read_commit(commit)?.parents);
            }
        }
        Ok(())
    }

    /// `commit` is one of the plan's own or one of its notes'.
    pub(super) fn has_commit(&self, commit: ObjectId) -> bool {
        self.commits.contains(&commit)
    }

    pub fn has_event(&self, id: &str) -> bool {
        let mentions = self.lines.iter().filter(|line| line.contains(id));
        mentions.filter_map(|line| serde_json::from_str::<Event>(line).ok()).any(|event| event.id == id)
    }

    pub(super) fn has_line(&self, line: &str) -> bool {
        self.lines.contains(line)
    }
}

impl RemoteRefs {
    fn read_refs(store: &Store) -> Result<RemoteRefs> {
        let mut tips: FxHashMap<String, Vec<ObjectId>> = FxHashMap::default();
        let mut indexes = Vec::new();
        // A user's own refspec can copy plans to `refs/remotes/origin/planx/*` or `refs/notes/origin/planx/*`.
        for prefix in [TRACKING, "refs/remotes/", "refs/notes/"] {
            for (rest, tip) in store.repo.tips(prefix)? {
                let Some((folder, id)) = rest.rsplit_once('/') else { continue };
                if prefix == TRACKING && !folder.contains('/') {
                    indexes.push(tip);
                } else if prefix == TRACKING || folder.ends_with("/planx") {
                    tips.entry(id.into()).or_default().push(tip);
                }
            }
        }
        let named: FxHashSet<ObjectId> = tips.values().flatten().copied().collect();
        for index in indexes {
            for commit in store
                .indexed(Some(index), &named)
                .unwrap_or_default()
                .into_iter()
                .filter(|commit| !named.contains(commit))
            {
                if let Some(id) = store.plan_named_in(commit) {
                    tips.entry(id.to_string()).or_default().push(commit);
                }
            }
        }
        Ok(RemoteRefs { tips })
    }

    pub fn read(store: &Store) -> Result<RemoteRefs> {
        let RemoteRefs { mut tips } = RemoteRefs::read_refs(store)?;
        for line in records(&store.before_fetch_file()).lines() {
            if let Some((id, Ok(tip))) = line.split_once(' ').map(|(id, tip)| (id, tip.parse())) {
                let known = tips.entry(id.into()).or_default();
                if !known.contains(&tip) && store.repo.read_commit(tip).is_ok() {
                    known.push(tip);
                }
            }
        }
        Ok(RemoteRefs { tips })
    }

    /// All of `plan` that is known to have been pushed or fetched, under its id or a former one.
    pub(super) fn history_of(&self, store: &Store, plan: &Plan) -> Result<SharedHistory> {
        let mut versions = Vec::new();
        let mut notes = Vec::new();
        for id in plan.aliases().chain([&plan.id]) {
            let tracked = self.tips.get(id.as_str()).into_iter().flatten().copied();
            for commit in tracked.chain(store.once_shared(id)?) {
                if store.is_notes_commit(commit) {
                    notes.push(commit);
                } else {
                    versions.push(commit);
                }
            }
        }
        let mut shared = SharedHistory::reachable(store, &plan.id, &versions, &notes)?;
        // A shared note names its version's commit for good, even if the version itself was never sent.
        for commit in shared.noted.clone().into_iter().filter(|&commit| plan.version(commit).is_some()) {
            shared.add_ancestry(store, commit)?;
        }
        Ok(shared)
    }
}

impl Store {
    /// Only a plan's own commits have trailers.
    fn is_notes_commit(&self, commit: ObjectId) -> bool {
        let read = self.repo.read_commit(commit);
        read.is_ok_and(|commit| super::message::Trailers::of(&commit.message).get("Format").is_none())
    }

    /// The commits that the local record and the reflogs know to have been on a remote, and that git still has.
    fn once_shared(&self, id: &PlanId) -> Result<Vec<ObjectId>> {
        let recorded = records(&self.plan_dir(id).join(RECORD));
        let mut commits: Vec<ObjectId> = recorded.lines().filter_map(|line| line.parse().ok()).collect();
        for name in [plan_ref(id), notes_ref(id)] {
            commits.extend(self.repo.fetched_into(&name)?);
        }
        commits.retain(|&commit| self.repo.read_commit(commit).is_ok());
        Ok(commits)
    }

    /// Records that a remote has had these commits. Call it before dropping the ref or reflog that tells so: other
    /// clones keep a plan that has been withdrawn.
    pub fn remember_shared(&self, id: &PlanId, commits: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let path = self.plan_dir(id).join(RECORD);
        let mut known: FxHashSet<ObjectId> = records(&path).lines().filter_map(|line| line.parse().ok()).collect();
        let mut waiting: Vec<ObjectId> = commits.into_iter().collect();
        let mut lines = Vec::new();
        // Ancestors are recorded too, because `git gc` removes a tip that was fetched and never merged.
        while let Some(commit) = waiting.pop() {
            if known.insert(commit) {
                lines.push(commit.to_string());
                waiting.extend(self.repo.read_commit(commit).map(|read| read.parents).unwrap_or_default());
            }
        }
        if lines.is_empty() {
            return Ok(());
        }
        append(&path, &lines.join("\n"))?.sync_all().map_err(refused(&path))
    }

    fn before_fetch_file(&self) -> PathBuf {
        self.repo.local_dir().join(BEFORE_FETCH)
    }

    /// Runs `fetch`, and records the shared commits that it leaves no ref to: those of a plan that someone has
    /// withdrawn or replaced.
    pub(super) fn remembering_shared(&self, fetch: impl FnOnce() -> Result<()>) -> Result<()> {
        let path = self.before_fetch_file();
        let before = RemoteRefs::read(self)?;
        let mut lines = String::new();
        for (id, tips) in &before.tips {
            lines.extend(tips.iter().map(|tip| format!("{id} {tip}\n")));
        }
        disk::replace(&path, lines.as_bytes(), Outlives::Process).map_err(refused(&path))?;
        // A fetch that fails may have pruned already.
        let fetched = fetch();
        let after = RemoteRefs::read_refs(self)?;
        for (name, tips) in before.tips {
            let Ok(id) = PlanId::parse(&name) else { continue };
            let present = after.tips.get(&name).map_or(&[][..], Vec::as_slice);
            let is_reached = |old: ObjectId| {
                present.contains(&old) || present.iter().any(|&new| self.repo.contains(new, old).unwrap_or(false))
            };
            let dropped: Vec<ObjectId> = tips.into_iter().filter(|&old| !is_reached(old)).collect();
            if !dropped.is_empty() {
                self.remember_shared(&id, dropped)?;
            }
        }
        _ = std::fs::remove_file(path);
        fetched
    }

    /// Fetches from every remote, and from where it is pushed to, to learn what plain git has sent there. Returns the
    /// names of those that could not be asked.
    pub fn ask_remotes(&self) -> Result<Vec<String>> {
        let mut unreachable = Vec::new();
        for name in self.repo.remote_names()? {
            let remote = self.repo.remote(Some(&name))?;
            let mut sides = vec![remote.clone(), self.repo.push_side(remote)];
            sides.dedup();
            let failures = sides.iter().filter(|side| self.fetch(side, &self.purged()).is_err()).count();
            if failures > 0 {
                unreachable.push(name);
            }
        }
        Ok(unreachable)
    }

    /// Deletes the index with its reflog, and builds it again, so that it keeps no replaced commit reachable.
    pub(super) fn renew_index(&self) -> Result<()> {
        self.repo.update(INDEX, |_| Ok(None))?;
        self.repo.delete_reflog(INDEX)?;
        self.rebuild_index()
    }
}
