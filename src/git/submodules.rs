//! Submodules: giving a worktree those that the user has, and finding the work that was done in one.
//!
//! They are read with git2, which runs no program whatever their own settings say.

use super::program::{git_in, text};
use super::trees::{FileChange, SUBMODULE, Side};
use super::work_dir::{WorkDir, without_hooks};
use super::{Repo, id, oid, raw_path};
use crate::plan::ObjectId;
use anyhow::{Context, Result};
use git2::{IndexEntryExtendedFlag, IndexEntryFlag, Repository, Status, StatusOptions};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn open(dir: &Path) -> Result<Option<Repository>> {
    if dir.join(".git").symlink_metadata().is_err() {
        return Ok(None);
    }
    let mut repository =
        Repository::open(dir).with_context(|| format!("cannot read the repository in {}", dir.display()))?;
    // Its own record of where its files are is wrong once it has been moved or copied.
    repository.set_workdir(dir, false)?;
    Ok(Some(repository))
}

pub(super) fn head_of(dir: &Path) -> Option<ObjectId> {
    open(dir).ok()??.refname_to_id("HEAD").ok().map(id)
}

pub(super) fn is_submodule_in(tree: &git2::Tree, path: &Path) -> bool {
    tree.get_path(path).is_ok_and(|entry| entry.filemode() as u32 == SUBMODULE)
}

fn has_object(dir: &Path, object: git2::Oid) -> bool {
    let Ok(Some(repository)) = open(dir) else { return false };
    repository.odb().is_ok_and(|objects| objects.exists(object))
}

/// The submodules of the repository in `dir`, with the commit that its index has for each.
fn submodules_in(dir: &Path) -> Result<Vec<(PathBuf, ObjectId)>> {
    let Some(repository) = open(dir)? else { return Ok(Vec::new()) };
    let index = repository.index()?;
    let entries = index.iter().filter(|entry| entry.mode == SUBMODULE);
    Ok(entries.map(|entry| (raw_path::from_bytes(&entry.path), id(entry.id))).collect())
}

fn git_alone_in(dir: &Path) -> Command {
    let mut git = without_hooks(git_in(dir));
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git
}

/// Clones the user's submodule `source` into the empty folder `dir`, with its own submodules. Nothing is fetched from
/// elsewhere. Adds to `missing` each one that lacks the commit.
fn copy_submodule(source: &Path, dir: &Path, commit: ObjectId, missing: &mut Vec<PathBuf>) -> Result<()> {
    if !dir.is_dir() || open(source)?.is_none() {
        return Ok(());
    }
    if !has_object(source, oid(commit)) {
        missing.push(source.into());
        return Ok(());
    }
    let mut clone = git_alone_in(dir);
    clone.args(["-c", "protocol.file.allow=always", "clone", "--quiet", "--no-checkout", "--template="]);
    text(clone.arg(source).arg("."))?;
    // A clone of a shallow repository has only what its refs reach.
    if !has_object(dir, oid(commit)) {
        let mut fetch = git_alone_in(dir);
        text(fetch.args(["-c", "protocol.file.allow=always", "fetch", "--quiet"]).arg(source).arg(commit.to_string()))?;
    }
    text(git_alone_in(dir).args(["checkout", "--quiet", "--force", "--detach", &commit.to_string()]))?;
    for (path, commit) in submodules_in(dir)? {
        copy_submodule(&source.join(&path), &dir.join(&path), commit, missing)?;
    }
    Ok(())
}

/// Whether these commits of a submodule all exist somewhere else: in the user's copy of it, or on a remote.
fn are_elsewhere(submodule: &Repository, users: &Path, commits: &[git2::Oid]) -> Result<bool> {
    let users = open(users)?;
    let users_objects = users.as_ref().map(Repository::odb).transpose()?;
    let mut unpushed = submodule.revwalk()?;
    for &commit in commits {
        if !users_objects.as_ref().is_some_and(|objects| objects.exists(commit)) {
            unpushed.push(commit)?;
        }
    }
    unpushed.hide_glob("refs/remotes/*")?;
    Ok(unpushed.next().transpose()?.is_none())
}

/// The files of the repository in `dir` that differ from its HEAD, and those that it ignores.
fn changed_and_ignored(repository: &Repository, dir: &Path) -> Result<(BTreeSet<PathBuf>, Vec<PathBuf>)> {
    let mut changed = BTreeSet::new();
    let mut ignored = Vec::new();
    let mut options = StatusOptions::new();
    options.include_untracked(true).recurse_untracked_dirs(true).include_ignored(true).exclude_submodules(true);
    for entry in repository.statuses(Some(&mut options))?.iter() {
        let path = raw_path::from_bytes(entry.path_bytes());
        if entry.status().contains(Status::IGNORED) {
            ignored.push(path);
        } else {
            changed.insert(path);
        }
    }
    // A status passes over the files that are marked assume-unchanged or skip-worktree.
    for entry in repository.index()?.iter() {
        let is_passed_over = IndexEntryFlag::from_bits_truncate(entry.flags).is_valid()
            || IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree();
        let path = raw_path::from_bytes(&entry.path);
        let file = dir.join(&path);
        if is_passed_over && file.is_file() && fs::read(file)? != repository.find_blob(entry.id)?.content() {
            changed.insert(path);
        }
    }
    Ok((changed, ignored))
}

/// What a submodule's folder holds beyond its checked-out commit. Paths start at the top of the outer checkout.
#[derive(Default)]
pub struct SubmoduleWork {
    /// Files that are changed, new or deleted. Their content is stored in the outer repository, to be shown.
    pub edits: Vec<FileChange>,
    pub ignored: Vec<PathBuf>,
    /// A branch, a tag, a stash or HEAD has a commit that exists nowhere else.
    pub has_own_commits: bool,
}

impl Repo {
    /// Fills the worktree's empty submodules from the user's checkout. Returns those that lack the commit needed.
    pub(super) fn copy_submodules(&self, worktree: &WorkDir) -> Result<Vec<PathBuf>> {
        let home = self.home_of(&worktree.dir);
        let mut missing = Vec::new();
        for entry in worktree.entries()?.iter().filter(|entry| entry.is_submodule()) {
            copy_submodule(&home.join(&entry.path), &worktree.dir.join(&entry.path), entry.object, &mut missing)?;
        }
        Ok(missing)
    }

    /// Whether this commit of a submodule would be lost with the worktree.
    pub fn is_only_in(&self, worktree: &WorkDir, submodule: &Path, commit: ObjectId) -> Result<bool> {
        let dir = worktree.dir.join(submodule);
        let users = self.home_of(&worktree.dir).join(submodule);
        let Some(repository) = open(&dir)? else { return Ok(false) };
        Ok(repository.odb()?.exists(oid(commit)) && !are_elsewhere(&repository, &users, &[oid(commit)])?)
    }

    /// The uncommitted edits in the submodules of a checkout, of which `snapshot` is a tree or a commit.
    pub fn submodule_edits(&self, checkout: &WorkDir, snapshot: ObjectId) -> Result<Vec<FileChange>> {
        let tree = self.inner.find_object(oid(snapshot), None)?.peel_to_tree()?;
        let mut edits = Vec::new();
        for entry in checkout.entries()?.iter().filter(|entry| entry.is_submodule()) {
            if is_submodule_in(&tree, &entry.path) {
                edits.extend(self.submodule_work(checkout, &entry.path)?.edits);
            }
        }
        Ok(edits)
    }

    pub fn submodule_work(&self, checkout: &WorkDir, path: &Path) -> Result<SubmoduleWork> {
        let mut work = SubmoduleWork::default();
        self.gather_work(checkout, path, &mut work)?;
        Ok(work)
    }

    fn gather_work(&self, checkout: &WorkDir, path: &Path, work: &mut SubmoduleWork) -> Result<()> {
        let dir = checkout.dir.join(path);
        if !dir.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            return Ok(());
        }
        let Some(repository) = open(&dir)? else { return self.gather_loose_files(checkout, path, work) };

        let (changed, ignored) = changed_and_ignored(&repository, &dir)?;
        work.ignored.extend(ignored.iter().map(|inner| path.join(inner)));
        let head = repository.head().and_then(|head| head.peel_to_tree()).ok();
        for inner in changed {
            let file = path.join(&inner);
            let mut old = None;
            if let Some(committed) = head.as_ref().and_then(|tree| tree.get_path(&inner).ok())
                && let Ok(blob) = repository.find_blob(committed.id())
            {
                old = Some((committed.filemode() as u32, self.write_blob(blob.content())?));
            }
            if dir.join(&inner).symlink_metadata().is_ok_and(|found| found.is_dir()) && old.is_none() {
                self.gather_loose_files(checkout, &file, work)?;
            } else {
                work.edits.push(FileChange::new(file, old, self.store_file(&dir.join(&inner), old)?));
            }
        }

        let mut tips: Vec<git2::Oid> = repository.refname_to_id("HEAD").into_iter().collect();
        for reference in repository.references()? {
            if let Ok(commit) = reference?.peel_to_commit() {
                tips.push(commit.id());
            }
        }
        work.has_own_commits |= !are_elsewhere(&repository, &self.home_of(&checkout.dir).join(path), &tips)?;
        for (inner, _) in submodules_in(&dir)? {
            self.gather_work(checkout, &path.join(inner), work)?;
        }
        Ok(())
    }

    /// Takes every file in a folder as new, as in a submodule that was never checked out.
    fn gather_loose_files(&self, checkout: &WorkDir, folder: &Path, work: &mut SubmoduleWork) -> Result<()> {
        for entry in fs::read_dir(checkout.dir.join(folder))? {
            let entry = entry?;
            let file = folder.join(entry.file_name());
            if entry.file_name() == ".git" {
                work.has_own_commits = true;
            } else if entry.file_type()?.is_dir() {
                self.gather_loose_files(checkout, &file, work)?;
            } else {
                work.edits.push(FileChange::new(file, None, self.store_file(&entry.path(), None)?));
            }
        }
        Ok(())
    }

    fn store_file(&self, file: &Path, old: Side) -> Result<Side> {
        if file.is_symlink() {
            return Ok(Some((0o120000, self.write_blob(raw_path::bytes(&fs::read_link(file)?))?)));
        }
        if !file.is_file() {
            return Ok(None);
        }
        let mode = old.map(|(mode, _)| mode).filter(|&mode| mode == 0o100755).unwrap_or(0o100644);
        Ok(Some((mode, id(self.inner.blob_path(file)?))))
    }
}
