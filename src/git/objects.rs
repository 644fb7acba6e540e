//! Reading and writing blobs, trees and commits.

use super::{Repo, cannot_write, id, oid};
use crate::plan::ObjectId;
use crate::problem::failure;
use anyhow::Result;
use git2::{MergeFileInput, ObjectType, Signature};
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Commit {
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    /// `Name <email>`.
    pub author: String,
    /// The author's time, in seconds since 1970.
    pub seconds: i64,
    pub message: String,
}

pub struct NewCommit<'a> {
    pub tree: ObjectId,
    pub parents: &'a [ObjectId],
    pub author: &'a str,
    pub time: Timestamp,
    pub message: &'a str,
}

pub(super) fn name_and_email(identity: &str) -> (&str, &str) {
    let (name, email) = identity.trim_end_matches('>').split_once(" <").unwrap_or((identity, ""));
    [name, email].map(|part| if part.trim().is_empty() { "unknown" } else { part }).into()
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub id: ObjectId,
    pub is_tree: bool,
}

/// `git gc` can remove a pack or an empty directory between two steps of one call, so a failure is tried again.
fn persist<T>(mut call: impl FnMut() -> Result<T, git2::Error>) -> Result<T, git2::Error> {
    for pause in [1, 4, 15] {
        match call() {
            Ok(value) => return Ok(value),
            Err(_) => std::thread::sleep(Duration::from_millis(pause)),
        }
    }
    call()
}

pub(super) fn read<T>(object: ObjectId, call: impl FnMut() -> Result<T, git2::Error>) -> Result<T> {
    persist(call).map_err(|error| {
        failure(format!("cannot read object {}: {}", object.short(), error.message()), "run `planx doctor`")
    })
}

fn write(call: impl FnMut() -> Result<git2::Oid, git2::Error>) -> Result<ObjectId> {
    persist(call).map(id).map_err(|error| cannot_write("to the repository", error.message()))
}

impl Repo {
    pub fn size_of(&self, object: ObjectId) -> Result<usize> {
        read(object, || Ok(self.inner.odb()?.read_header(oid(object))?.0))
    }

    pub fn read_blob(&self, blob: ObjectId) -> Result<Vec<u8>> {
        read(blob, || Ok(self.inner.find_blob(oid(blob))?.content().to_vec()))
    }

    pub fn read_tree(&self, tree: ObjectId) -> Result<Vec<Entry>> {
        let entry = |entry: git2::TreeEntry| Entry {
            name: String::from_utf8_lossy(entry.name_bytes()).into(),
            id: id(entry.id()),
            is_tree: entry.kind() == Some(ObjectType::Tree),
        };
        // A submodule names a commit that is not in this repository.
        let is_object = |entry: &git2::TreeEntry| entry.kind() != Some(ObjectType::Commit);
        read(tree, || Ok(self.inner.find_tree(oid(tree))?.iter().filter(is_object).map(entry).collect()))
    }

    pub fn read_commit(&self, commit: ObjectId) -> Result<Commit> {
        let commit = read(commit, || self.inner.find_commit(oid(commit)))?;
        let author = commit.author();
        let text = String::from_utf8_lossy;
        Ok(Commit {
            tree: id(commit.tree_id()),
            parents: commit.parent_ids().map(id).collect(),
            author: format!("{} <{}>", text(author.name_bytes()), text(author.email_bytes())),
            seconds: author.when().seconds(),
            message: text(commit.message_bytes()).into(),
        })
    }

    /// Whether `ancestor` is `tip` or in its history. It follows parents alone, so no clock can mislead it.
    pub fn contains(&self, tip: ObjectId, ancestor: ObjectId) -> Result<bool> {
        let mut waiting = std::collections::VecDeque::from([tip]);
        let mut seen = FxHashSet::default();
        while let Some(commit) = waiting.pop_front() {
            if commit == ancestor {
                return Ok(true);
            }
            waiting.extend(self.read_commit(commit)?.parents.into_iter().filter(|&parent| seen.insert(parent)));
        }
        Ok(false)
    }

    /// The commits that `tip` reaches and none of `bases` does, parents first.
    pub fn commits_since(&self, bases: &[ObjectId], tip: ObjectId) -> Result<Vec<(ObjectId, Commit)>> {
        if bases.contains(&tip) {
            return Ok(Vec::new());
        }
        let newest = self.read_commit(tip)?;
        // Most writes add one commit, and need no walk.
        if newest.parents == bases {
            return Ok(vec![(tip, newest)]);
        }
        let mut seen = FxHashSet::default();
        for &base in bases {
            self.unseen_history(base, &mut seen)?;
        }
        self.unseen_history(tip, &mut seen)
    }

    fn unseen_history(&self, tip: ObjectId, seen: &mut FxHashSet<ObjectId>) -> Result<Vec<(ObjectId, Commit)>> {
        let mut history = Vec::new();
        // A commit comes up twice: to be read, and again after its parents.
        let mut waiting = vec![(tip, None)];
        while let Some((id, read)) = waiting.pop() {
            if let Some(commit) = read {
                history.push((id, commit));
            } else if seen.insert(id) {
                let commit = self.read_commit(id)?;
                let parents = commit.parents.clone();
                waiting.push((id, Some(commit)));
                waiting.extend(parents.into_iter().map(|parent| (parent, None)));
            }
        }
        Ok(history)
    }

    /// The id that `bytes` has as a blob, whether or not it is stored.
    pub fn blob_id(&self, bytes: &[u8]) -> Result<ObjectId> {
        Ok(id(git2::Oid::hash_object_ext(ObjectType::Blob, bytes, self.inner.object_format())?))
    }

    pub fn write_blob(&self, bytes: &[u8]) -> Result<ObjectId> {
        write(|| self.inner.odb()?.write(ObjectType::Blob, bytes))
    }

    pub fn write_tree(&self, entries: &[Entry]) -> Result<ObjectId> {
        write(|| {
            let mut builder = self.inner.treebuilder(None)?;
            for entry in entries {
                builder.insert(&entry.name, oid(entry.id), if entry.is_tree { 0o040000 } else { 0o100644 })?;
            }
            builder.write()
        })
    }

    pub fn write_commit(&self, commit: &NewCommit) -> Result<ObjectId> {
        let signature = |identity: &str| {
            let (name, email) = name_and_email(identity);
            let who = Signature::now(name, email)?;
            // A commit at time zero is meant to be the same whenever it is written.
            let zone = if commit.time.is_zero() { 0 } else { who.when().offset_minutes() };
            Ok::<_, git2::Error>(format!(
                "{who} {} {:+05}",
                commit.time.as_second().max(1),
                zone / 60 * 100 + zone % 60
            ))
        };
        write(|| {
            let people = format!("author {}\ncommitter {}", signature(commit.author)?, signature(self.committer())?);
            // git2 would read the tree and every parent first, and an index has up to 32.
            let parents: String = commit.parents.iter().map(|parent| format!("parent {parent}\n")).collect();
            let text = format!("tree {}\n{parents}{people}\n\n{}", commit.tree, commit.message);
            self.inner.odb()?.write(ObjectType::Commit, text.as_bytes())
        })
    }
}

/// Both sets of changes to `base`, or None if they touch the same lines.
pub fn merge_texts(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let [base, ours, theirs] = [base, ours, theirs].map(|text| {
        let mut input = MergeFileInput::new();
        input.content(text.as_bytes());
        input
    });
    let merged = git2::merge_file(&base, &ours, &theirs, None).ok().filter(|merged| merged.is_automergeable())?;
    String::from_utf8(merged.content().to_vec()).ok()
}
