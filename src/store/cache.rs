//! Caches. They are keyed by object ids, so they are never stale, and they are safe to delete.

use super::Store;
use crate::disk::{self, Outlives};
use crate::git::{Commit, Repo};
use crate::plan::{ObjectId, PlanId};
use anyhow::Result;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

/// Raised when what earlier builds cached must not be read. Before 2, objects were cached without checking their ids.
const GENERATION: u32 = 2;

/// Covers the release too, so that a cache is never read with another layout than it was written with.
fn checksum(body: &[u8]) -> [u8; 8] {
    FxBuildHasher.hash_one((GENERATION, env!("CARGO_PKG_VERSION"), size_of::<super::Summary>(), body)).to_le_bytes()
}

pub fn read<T: DeserializeOwned + Default>(path: &Path) -> T {
    let bytes = std::fs::read(path).unwrap_or_default();
    let body = bytes.split_first_chunk().filter(|(sum, body)| **sum == checksum(body));
    body.and_then(|(_, body)| postcard::from_bytes(body).ok()).unwrap_or_default()
}

/// A cache that cannot be written only costs time.
pub fn write<T: Serialize>(path: &Path, value: &T) {
    if let Ok(body) = postcard::to_stdvec(value) {
        _ = disk::replace(path, &[&checksum(&body), &body[..]].concat(), Outlives::Process);
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Held {
    commits: FxHashMap<ObjectId, Commit>,
    notes: FxHashMap<ObjectId, String>,
}

/// One plan's commits and notes in one file, because a thousand loose objects are a thousand files to inflate.
pub struct Objects<'a> {
    pub repo: &'a Repo,
    path: PathBuf,
    cached: Held,
    used: Held,
    misses: usize,
}

impl<'a> Objects<'a> {
    pub fn open(store: &'a Store, id: &PlanId) -> Objects<'a> {
        let path = store.cache_file(id);
        Objects { repo: &store.repo, cached: read(&path), path, used: Held::default(), misses: 0 }
    }

    pub fn commit(&mut self, id: ObjectId) -> Result<&Commit> {
        let cached = self.cached.commits.remove(&id);
        self.misses += usize::from(cached.is_none());
        let commit = cached.map_or_else(|| self.repo.read_commit(id), Ok)?;
        Ok(self.used.commits.entry(id).or_insert(commit))
    }

    pub fn note(&mut self, id: ObjectId) -> Result<&str> {
        let cached = self.cached.notes.remove(&id);
        self.misses += usize::from(cached.is_none());
        let read = || self.repo.read_blob(id).map(|bytes| String::from_utf8_lossy(&bytes).into());
        let note = cached.map_or_else(read, Ok)?;
        Ok(self.used.notes.entry(id).or_insert(note))
    }

    /// Call it after reading the whole plan. It writes seldom, so that the cost is spread thin.
    pub fn save(self) {
        if self.misses >= 16 {
            write(&self.path, &self.used);
        }
    }
}

impl Store {
    pub fn drop_cache(&self, id: &PlanId) {
        _ = std::fs::remove_file(self.plan_dir(id).join("cache"));
    }
}
