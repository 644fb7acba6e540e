//! Which part of a plan's history has left this clone, or came from another. That part is never rewritten.
//!
//! A plain `git push` leaves no trace here, so only the remote can tell of it: see [`Store::ask_remotes`].

use super::cache::Objects;
use super::index::INDEX;
use super::local::{append, records, refused};
use super::notes::Notes;
use super::tracking::TRACKING;
use super::{Store, notes_ref, plan_ref};
use crate::plan::{Event, ObjectId, Plan, PlanId};
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

/// The local record of commits that a remote is known to have had, even if it has them no longer.
const RECORD: &str = "shared";

/// The refs here that copy a remote's plans, by plan id. Read it once for any number of plans.
pub struct RemoteRefs {
    tips: FxHashMap<String, Vec<ObjectId>>,
}

/// The commits and note lines of one plan that someone else may hold.
#[derive(Default)]
pub struct SharedHistory {
    commits: FxHashSet<ObjectId>,
    lines: FxHashSet<String>,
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
                for note in Notes::read(&mut Objects::open(store, id), Some(tip))?.by_version.values() {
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
    pub fn has_commit(&self, commit: ObjectId) -> bool {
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
    pub fn read(store: &Store) -> Result<RemoteRefs> {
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
            for commit in store.indexed(Some(index), &named)?.into_iter().filter(|commit| !named.contains(commit)) {
                if let Some(id) = store.plan_named_in(commit) {
                    tips.entry(id.to_string()).or_default().push(commit);
                }
            }
        }
        Ok(RemoteRefs { tips })
    }

    /// All of `plan` that is known to have been pushed or fetched, under its id or a former one.
    pub fn history_of(&self, store: &Store, plan: &Plan) -> Result<SharedHistory> {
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
        // A shared note names its version's commit for good, even if the version itself was never sent.
        for &tip in &notes {
            let noted = Notes::read(&mut Objects::open(store, &plan.id), Some(tip))?.by_version.into_keys();
            versions.extend(noted.filter(|&commit| plan.version(commit).is_some()));
        }
        SharedHistory::reachable(store, &plan.id, &versions, &notes)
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
        let known = records(&path);
        for commit in commits.into_iter().map(|commit| commit.to_string()) {
            if !known.contains(&commit) {
                append(&path, &commit)?.sync_all().map_err(refused(&path))?;
            }
        }
        Ok(())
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
