//! Putting a change's files in the user's checkout in a way that can be undone, even after a crash.
//!
//! The new files are written in a folder of the git directory first, so a filter that fails or a full disk changes
//! nothing. A journal is saved next. Then each old file is moved into that folder and each new one out of it.

use super::kept::{KeptFiles, move_path};
use super::snapshot::{fingerprint, found_at};
use super::trees::{FileChange, is_blob};
use super::work_dir::WorkDir;
use super::worktree::delete_folder;
use super::{Repo, raw_path};
use crate::disk::{self, Outlives};
use crate::plan::ObjectId;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const JOURNAL: &str = "journal.json";

#[derive(Serialize, Deserialize)]
struct Swapped {
    change: FileChange,
    /// The fingerprint of the new file, if one is to be put in place.
    new_file: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FileSwap {
    /// The name of this attempt's own folder. A killed attempt's git may still be writing in an earlier one.
    #[serde(with = "raw_path")]
    attempt: PathBuf,
    files: Vec<Swapped>,
    /// The changed files that a sparse checkout leaves out. They stay out.
    left_out: Vec<FileChange>,
    /// What is about to be staged, and the commit that the branch is about to be moved to.
    staged: Vec<FileChange>,
    pub commit: Option<ObjectId>,
}

fn folder(checkout: &WorkDir) -> PathBuf {
    checkout.git_dir.join("planx-apply")
}

fn is_file_at(top: &Path, path: &Path) -> bool {
    found_at(top, path).is_some_and(|found| !found.is_dir())
}

/// Removes the folders above `path` that are now empty, except the one that the user is in.
fn remove_empty_parents(top: &Path, path: &Path) {
    let current = std::env::current_dir().ok();
    for parent in path.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty()) {
        let parent = top.join(parent);
        if current.as_ref() == Some(&parent) || fs::remove_dir(parent).is_err() {
            break;
        }
    }
}

/// Makes room for a file where there are only empty folders.
fn remove_empty_folders(dir: &Path) -> std::io::Result<()> {
    if !dir.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(());
    }
    for entry in fs::read_dir(dir)? {
        remove_empty_folders(&entry?.path())?;
    }
    fs::remove_dir(dir)
}

impl FileSwap {
    /// Writes the new files and the journal. The checkout is not touched.
    pub fn prepare(repo: &Repo, checkout: &WorkDir, tree: ObjectId, changes: &[FileChange]) -> Result<FileSwap> {
        let attempt = PathBuf::from(format!("{:08x}", fastrand::u32(..)));
        let new = folder(checkout).join(&attempt).join("new");
        fs::create_dir_all(&new)?;

        let skipped = checkout.entries()?.into_iter().filter(|entry| entry.is_skipped);
        let skipped: BTreeSet<PathBuf> = skipped.map(|entry| entry.path).collect();
        let is_left_out =
            |change: &FileChange| skipped.contains(&change.file) && found_at(&checkout.dir, &change.file).is_none();
        let (left_out, on_disk): (Vec<_>, Vec<_>) = changes.iter().cloned().partition(is_left_out);

        let written = on_disk.iter().filter(|change| is_blob(change.new));
        let written: Vec<PathBuf> = written.map(|change| change.file.clone()).collect();
        repo.work_dir_at(&new, &checkout.git_dir)?.write_files(tree, &written)?;
        let mut files = Vec::new();
        for change in on_disk {
            let new_file = if is_blob(change.new) { Some(fingerprint(&new.join(&change.file))?) } else { None };
            files.push(Swapped { change, new_file });
        }
        let swap = FileSwap { attempt, files, left_out, staged: Vec::new(), commit: None };
        swap.save(checkout)?;
        Ok(swap)
    }

    /// The swap that an earlier process began and did not end.
    pub fn interrupted(checkout: &WorkDir) -> Result<Option<FileSwap>> {
        let journal = folder(checkout).join(JOURNAL);
        if !journal.exists() {
            return Ok(None);
        }
        serde_json::from_slice(&fs::read(&journal)?).with_context(|| format!("cannot read {}", journal.display()))
    }

    fn save(&self, checkout: &WorkDir) -> Result<()> {
        Ok(disk::replace(&folder(checkout).join(JOURNAL), &serde_json::to_vec(self)?, Outlives::PowerCut)?)
    }

    /// A place for a file that lasts as long as this attempt.
    pub fn scratch(&self, checkout: &WorkDir, name: &str) -> PathBuf {
        folder(checkout).join(&self.attempt).join(name)
    }

    pub(super) fn put_in_place(&self, checkout: &WorkDir) -> Result<()> {
        let top = &checkout.dir;
        let old = self.scratch(checkout, "old");
        let new = self.scratch(checkout, "new");
        // Deletions come first, because a file may be giving way to a folder, or a folder to a file.
        for Swapped { change, .. } in &self.files {
            if is_blob(change.old) && !is_blob(change.new) {
                move_path(&top.join(&change.file), &old.join(&change.file))?;
                remove_empty_parents(top, &change.file);
            }
        }
        for Swapped { change, .. } in &self.files {
            let place = top.join(&change.file);
            if is_blob(change.new) {
                if is_blob(change.old) {
                    move_path(&place, &old.join(&change.file))?;
                }
                remove_empty_folders(&place)?;
                move_path(&new.join(&change.file), &place)?;
            } else if change.new_submodule().is_some() {
                fs::create_dir_all(place)?;
            }
        }
        Ok(())
    }

    /// Stages changes in an index of the checkout, and keeps the sparse checkout as it was.
    pub fn stage(&self, index: &WorkDir, changes: &[FileChange]) -> Result<()> {
        index.stage(changes)?;
        let staged = changes.iter().filter(|change| change.new.is_some());
        let staged: BTreeSet<&PathBuf> = staged.map(|change| &change.file).collect();
        let left_out = self.left_out.iter().map(|change| &change.file).filter(|file| staged.contains(file));
        index.update_paths(&["--skip-worktree"], &left_out.cloned().collect::<Vec<_>>())?;
        index.refresh();
        Ok(())
    }

    /// Stages a commit's changes in the real index.
    pub(super) fn stage_commit(
        &mut self,
        checkout: &WorkDir,
        commit: ObjectId,
        changes: Vec<FileChange>,
    ) -> Result<()> {
        self.commit = Some(commit);
        self.staged = changes;
        self.save(checkout)?;
        self.stage(checkout, &self.staged)
    }

    /// Puts back the files and the index, except where the user has since committed. A file that someone has changed
    /// meanwhile is moved to `kept`, and its name is returned. This too can be repeated after a crash.
    pub fn undo(&self, repo: &Repo, checkout: &WorkDir, kept: &KeptFiles) -> Result<Vec<String>> {
        let top = &checkout.dir;
        let old = self.scratch(checkout, "old");
        let new = self.scratch(checkout, "new");
        let in_head = repo.files_in(repo.head().context("HEAD names no commit")?)?;
        let is_uncommitted = |change: &FileChange| in_head.get(&change.file).copied() == change.old;
        let files: Vec<&Swapped> = self.files.iter().filter(|file| is_uncommitted(&file.change)).collect();

        let mut moved = Vec::new();
        for Swapped { change, new_file } in &files {
            let place = top.join(&change.file);
            let has_backup = is_file_at(&old, &change.file);
            let was_added = !is_blob(change.old) && new_file.is_some() && !is_file_at(&new, &change.file);
            if (has_backup || was_added) && is_file_at(top, &change.file) {
                let found = fingerprint(&place)?;
                if new_file.as_ref() == Some(&found) || has_backup && found == fingerprint(&old.join(&change.file))? {
                    fs::remove_file(&place)?;
                } else {
                    kept.keep(&place, &change.file)?;
                    moved.push(change.path.clone());
                }
            }
            if change.old.is_none() {
                if change.new_submodule().is_some() {
                    _ = fs::remove_dir(&place);
                }
                remove_empty_parents(top, &change.file);
            }
        }
        for Swapped { change, .. } in &files {
            if is_file_at(&old, &change.file) {
                remove_empty_folders(&top.join(&change.file))?;
                move_path(&old.join(&change.file), &top.join(&change.file))?;
            }
        }

        self.unstage(checkout, is_uncommitted)?;
        Ok(moved)
    }

    /// Takes this swap's uncommitted changes out of the index, unless the user has since staged something else there.
    fn unstage(&self, checkout: &WorkDir, is_uncommitted: impl Fn(&FileChange) -> bool) -> Result<()> {
        let entries = checkout.entries()?.into_iter().map(|entry| (entry.path, (entry.mode, entry.object)));
        let in_index: std::collections::BTreeMap<_, _> = entries.collect();
        let is_staged = |change: &FileChange| in_index.get(&change.file).copied() == change.new;
        let unstage = self.staged.iter().filter(|change| is_uncommitted(change) && is_staged(change));
        self.stage(checkout, &unstage.map(FileChange::reversed).collect::<Vec<_>>())
    }

    /// Forgets every attempt. The journal goes first: without all of its files, it would mislead.
    pub fn clear(checkout: &WorkDir) -> Result<()> {
        let journal = folder(checkout).join(JOURNAL);
        if journal.exists() {
            fs::remove_file(journal)?;
        }
        _ = delete_folder(&folder(checkout));
        Ok(())
    }
}
