//! Comparing, editing and merging trees of the user's code. No file on disk is read or written.

use super::program::{output, run, text};
use super::raw_path::{self, fields};
use super::work_dir::without_hooks;
use super::{NewCommit, Repo, id, oid};
use crate::plan::{ObjectId, now};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// The mode of a submodule's entry.
pub const SUBMODULE: u32 = 0o160000;

/// A file's mode and object, or None where it does not exist.
pub type Side = Option<(u32, ObjectId)>;

/// A file that differs between two trees.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileChange {
    /// The name to show.
    pub path: String,
    /// The exact name.
    #[serde(with = "raw_path")]
    pub file: PathBuf,
    pub old: Side,
    pub new: Side,
}

impl FileChange {
    pub(super) fn new(file: PathBuf, old: Side, new: Side) -> FileChange {
        FileChange { path: file.to_string_lossy().into(), file, old, new }
    }

    pub(super) fn reversed(&self) -> FileChange {
        FileChange { old: self.new, new: self.old, ..self.clone() }
    }

    /// The commit that it moves a submodule to.
    pub fn new_submodule(&self) -> Option<ObjectId> {
        self.new.filter(|(mode, _)| *mode == SUBMODULE).map(|(_, commit)| commit)
    }
}

/// Whether a side is a file or a link, and not a submodule.
pub(super) fn is_blob(side: Side) -> bool {
    side.is_some_and(|(mode, _)| mode != SUBMODULE)
}

/// The input of `git update-index -z --index-info`. Mode 0 removes a path.
pub(super) fn index_info(changes: &[FileChange]) -> Vec<u8> {
    let mut input = Vec::new();
    for change in changes {
        let removal = change.old.map(|(_, object)| (0, object));
        if let Some((mode, object)) = change.new.or(removal) {
            input.extend(format!("{mode:o} {object}\t").as_bytes());
            input.extend(raw_path::bytes(&change.file));
            input.push(0);
        }
    }
    input
}

fn parse_side(mode: &str, object: &str) -> Side {
    let mode = u32::from_str_radix(mode, 8).ok().filter(|&mode| mode > 0)?;
    Some((mode, object.parse().ok()?))
}

pub enum Merged {
    Tree(ObjectId),
    Conflicts(Vec<String>),
}

impl Repo {
    pub fn changed_files(&self, old: ObjectId, new: ObjectId) -> Result<Vec<FileChange>> {
        let mut git = without_hooks(self.git());
        git.args(["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"]);
        let raw = output(git.args([old.to_string(), new.to_string()]), b"")?;
        let mut changes = Vec::new();
        for pair in fields(&raw).collect::<Vec<_>>().chunks_exact(2) {
            let facts = String::from_utf8_lossy(pair[0]);
            let facts: Vec<&str> = facts.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old, new, _] = facts[..] else { anyhow::bail!("cannot read git's diff") };
            let file = raw_path::from_bytes(pair[1]);
            changes.push(FileChange::new(file, parse_side(old_mode, old), parse_side(new_mode, new)));
        }
        Ok(changes)
    }

    /// The mode and object of every file and submodule in a tree.
    pub fn files_in(&self, tree: ObjectId) -> Result<BTreeMap<PathBuf, (u32, ObjectId)>> {
        let added = self.changed_files(self.write_tree(&[])?, tree)?;
        Ok(added.into_iter().filter_map(|change| Some((change.file, change.new?))).collect())
    }

    fn diff(&self, old: ObjectId, new: ObjectId, flags: &[&str]) -> Result<Vec<u8>> {
        let mut git = without_hooks(self.git());
        git.args(["diff-tree", "-p", "-M", "--ignore-submodules=none"]).args(flags);
        output(git.args([old.to_string(), new.to_string()]), b"")
    }

    /// A patch to read.
    pub fn readable_patch(&self, old: ObjectId, new: ObjectId) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.diff(old, new, &[])?).into())
    }

    /// A patch from which `git apply` makes the same bytes.
    pub fn exact_patch(&self, old: ObjectId, new: ObjectId) -> Result<Vec<u8>> {
        self.diff(old, new, &["--binary"])
    }

    /// A commit of `tree` on `base`, which is on no branch.
    pub fn scratch_commit(&self, base: ObjectId, tree: ObjectId) -> Result<ObjectId> {
        self.write_commit(&NewCommit {
            tree,
            parents: &[base],
            author: &self.identity(),
            time: now(),
            message: "planx build\n",
        })
    }

    /// The tree of `base` with these changes.
    pub fn tree_with(&self, base: ObjectId, changes: &[FileChange]) -> Result<ObjectId> {
        let scratch = tempfile::tempdir()?;
        let git = || {
            let mut git = without_hooks(self.git());
            git.env("GIT_INDEX_FILE", scratch.path().join("index")).args(["-c", "index.sparse=false"]);
            git
        };
        text(git().args(["read-tree", &base.to_string()]))?;
        output(git().args(["update-index", "-z", "--index-info"]), &index_info(changes))?;
        Ok(text(git().arg("write-tree"))?.parse()?)
    }

    /// Merges the trees `ours` and `theirs`, both taken as changes to the commit `base`.
    pub fn merge_trees(&self, base: ObjectId, ours: ObjectId, theirs: ObjectId) -> Result<Merged> {
        let ancestor = self.read_commit(base)?.tree;
        if ours == ancestor {
            return Ok(Merged::Tree(theirs));
        }
        let mut git = without_hooks(self.git());
        git.args(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"]);
        for tree in [ours, theirs] {
            git.arg(self.scratch_commit(base, tree)?.to_string());
        }
        let merged = run(&mut git, b"")?;
        let mut said = fields(&merged.stdout).map(|field| String::from_utf8_lossy(field).into_owned());
        match said.next() {
            Some(tree) if merged.status.success() => Ok(Merged::Tree(tree.parse()?)),
            Some(_) => Ok(Merged::Conflicts(said.collect())),
            // Git before 2.38 cannot merge without a work tree.
            None => self.merge_in_library([ancestor, ours, theirs]).context("cannot merge the build"),
        }
    }

    /// Unlike git, this knows no merge driver of the user's own.
    fn merge_in_library(&self, trees: [ObjectId; 3]) -> Result<Merged> {
        let [ancestor, ours, theirs] = trees.map(|tree| self.inner.find_tree(oid(tree)));
        let mut index = self.inner.merge_trees(&ancestor?, &ours?, &theirs?, None)?;
        if !index.has_conflicts() {
            return Ok(Merged::Tree(id(index.write_tree_to(&self.inner)?)));
        }
        let mut paths = BTreeSet::new();
        for conflict in index.conflicts()? {
            let conflict = conflict?;
            for entry in [conflict.our, conflict.their].into_iter().flatten() {
                paths.insert(String::from_utf8_lossy(&entry.path).into_owned());
            }
        }
        Ok(Merged::Conflicts(paths.into_iter().collect()))
    }
}
