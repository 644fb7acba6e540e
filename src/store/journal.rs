//! The journal of a review in progress. It is on disk at once, and enters git when the review ends.

use super::{Store, local::refused};
use crate::disk::{self, Outlives};
use crate::plan::{LineRange, ObjectId, PlanId, Purpose, VersionEvent};
use crate::problem::failure;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The text of a version as the reviewer has edited it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PendingEdit {
    pub of: ObjectId,
    pub text: Arc<str>,
    /// The version that the edits were begun on, if they have followed the reviewer from there.
    #[serde(default)]
    pub carried_from: Option<ObjectId>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    pub events: Vec<VersionEvent>,
    pub edits: Vec<PendingEdit>,
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.edits.is_empty()
    }

    pub fn edit_of(&self, version: ObjectId) -> Option<&Arc<str>> {
        self.edits.iter().rfind(|edit| edit.of == version).map(|edit| &edit.text)
    }
}

/// Text that was being typed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub on: ObjectId,
    pub purpose: Purpose,
    pub lines: Option<LineRange>,
    /// What stood on those lines, to find them again after an edit.
    pub quote: String,
    pub text: String,
}

/// One review's files. The system lock on them tells a live review from one that was killed.
pub struct Journal {
    lock: PathBuf,
    _held: File,
}

fn read<T: serde::de::DeserializeOwned + Default>(path: &Path) -> Result<T> {
    match fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(T::default()),
        bytes => serde_json::from_slice(&bytes?).map_err(|error| {
            let hint = "take any text that you need from that file, then delete it";
            failure(format!("the journal {} is damaged: {error}", path.display()), hint)
        }),
    }
}

impl Journal {
    fn take(lock: PathBuf, create: bool) -> std::io::Result<Journal> {
        let held = File::options().write(true).create(create).truncate(false).open(&lock)?;
        held.try_lock()?;
        Ok(Journal { lock, _held: held })
    }

    fn write(&self, kind: &str, value: &impl Serialize, is_empty: bool) -> Result<()> {
        let path = self.lock.with_extension(kind);
        let attempt = || {
            if is_empty {
                return if path.exists() { fs::remove_file(&path) } else { Ok(()) };
            }
            // Drafts are written at every key.
            disk::replace(
                &path,
                &serde_json::to_vec(value)?,
                if kind == "json" { Outlives::PowerCut } else { Outlives::Process },
            )
        };
        attempt().map_err(refused(&path))
    }

    pub fn pending(&self) -> Result<Pending> {
        read(&self.lock.with_extension("json"))
    }

    pub fn save(&self, pending: &Pending) -> Result<()> {
        self.write("json", pending, pending.is_empty())
    }

    pub fn drafts(&self) -> Vec<Draft> {
        read(&self.lock.with_extension("drafts")).unwrap_or_default()
    }

    pub fn save_drafts(&self, drafts: &[Draft]) -> Result<()> {
        self.write("drafts", &drafts, drafts.is_empty())
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if ["json", "drafts"].iter().all(|kind| !self.lock.with_extension(kind).exists()) {
            _ = fs::remove_file(&self.lock);
            _ = self.lock.parent().map(fs::remove_dir);
        }
    }
}

impl Store {
    pub(super) fn journal_dir(&self, id: &PlanId) -> PathBuf {
        self.repo.local_dir().join("journal").join(id.as_str())
    }

    /// The locks of a plan's journals, oldest first.
    fn journal_locks(&self, id: &PlanId) -> Vec<PathBuf> {
        let files = fs::read_dir(self.journal_dir(id)).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut locks: Vec<_> = files.filter(|path| path.extension().is_some_and(|kind| kind == "lock")).collect();
        locks.sort();
        locks
    }

    pub fn plans_with_journals(&self) -> Vec<PlanId> {
        let dirs = fs::read_dir(self.repo.local_dir().join("journal")).into_iter().flatten().flatten();
        dirs.filter_map(|dir| PlanId::parse(dir.file_name().to_str()?).ok()).collect()
    }

    pub fn new_journal(&self, id: &PlanId) -> Result<Journal> {
        let dir = self.journal_dir(id);
        let name = format!("{}-{:08x}", jiff::Timestamp::now().as_millisecond(), fastrand::u32(..));
        // It is locked under another name first, so that nobody takes it for a dead review's.
        let early = self.repo.local_dir().join(&name);
        let lock = dir.join(name).with_extension("lock");
        let attempt = || {
            fs::create_dir_all(&dir)?;
            let mut journal = Journal::take(early.clone(), true)?;
            journal.lock = lock.clone();
            fs::rename(&early, &lock).map(|()| journal)
        };
        attempt().or_else(|_| attempt()).map_err(refused(&dir))
    }

    /// Takes over the journals of reviews that are no longer running.
    pub fn abandoned_journals(&self, id: &PlanId) -> Vec<Journal> {
        self.journal_locks(id).into_iter().filter_map(|lock| Journal::take(lock, false).ok()).collect()
    }

    pub fn is_under_review(&self, id: &PlanId) -> bool {
        self.journal_locks(id).into_iter().any(|lock| Journal::take(lock, false).is_err())
    }

    /// What all reviews of a plan, running or killed, have not yet put in git.
    pub fn pending(&self, id: &PlanId, except: Option<&Journal>) -> Result<Pending> {
        let mut all = Pending::default();
        for lock in self.journal_locks(id).iter().filter(|lock| except.is_none_or(|own| own.lock != **lock)) {
            let Pending { events, edits } = read(&lock.with_extension("json"))?;
            all.events.extend(events);
            all.edits.extend(edits);
        }
        Ok(all)
    }
}
