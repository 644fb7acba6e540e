//! The worktrees that planx makes: adding one, finding it again, and deleting it.

use super::program::text;
use super::trees::is_blob;
use super::work_dir::{WorkDir, without_hooks};
use super::{Repo, raw_path};
use crate::disk::{self, Outlives};
use crate::plan::ObjectId;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

/// Where a worktree was when it was recorded. It or the repository may since have been moved or copied.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worktree {
    #[serde(rename = "worktree", with = "raw_path")]
    pub dir: PathBuf,
    /// Its own git directory, as it was before any agent could touch the link to it.
    #[serde(with = "raw_path")]
    git_dir: PathBuf,
}

/// The path in one of the two files by which a worktree and its git directory name each other.
fn read_link_file(file: &Path, prefix: &str) -> Option<PathBuf> {
    let content = fs::read(file).ok()?;
    let path = raw_path::from_bytes(content.strip_prefix(prefix.as_bytes())?.trim_ascii_end());
    Some(file.parent()?.join(path))
}

fn write_link_file(file: &Path, prefix: &str, path: &Path) -> Result<()> {
    let content = [prefix.as_bytes(), raw_path::bytes(path), b"\n"].concat();
    disk::replace(file, &content, Outlives::Process).with_context(|| format!("cannot write {}", file.display()))
}

/// The folder that a worktree's git directory says it belongs to.
fn folder_of(git_dir: &Path) -> Option<PathBuf> {
    Some(read_link_file(&git_dir.join("gitdir"), "")?.parent()?.into())
}

fn is_same(a: &Path, b: &Path) -> bool {
    dunce::canonicalize(a).is_ok_and(|a| dunce::canonicalize(b).is_ok_and(|b| a == b))
}

/// Deletes a folder if it is there, even if a tool has left parts of it read-only, as Go does.
pub(super) fn delete_folder(dir: &Path) -> Result<()> {
    if dir.symlink_metadata().is_err() || fs::remove_dir_all(dir).is_ok() {
        return Ok(());
    }
    #[cfg(unix)]
    for entry in ignore::WalkBuilder::new(dir).standard_filters(false).build().flatten() {
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            _ = fs::set_permissions(entry.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700));
        }
    }
    fs::remove_dir_all(dir).with_context(|| format!("cannot remove {}", dir.display()))
}

impl Repo {
    /// A place under `parent` for a new worktree, which no other has had.
    pub fn new_worktree(&self, parent: &Path, label: &str) -> Worktree {
        let name = format!("{label}-{:08x}", fastrand::u32(..));
        Worktree { dir: parent.join(&name), git_dir: self.common_dir().join("worktrees").join(name) }
    }

    /// A worktree's git directory in this copy of the repository, wherever that is now.
    fn git_dir_of(&self, worktree: &Worktree) -> PathBuf {
        self.common_dir().join("worktrees").join(worktree.git_dir.file_name().unwrap_or("unknown".as_ref()))
    }

    /// Makes a git directory for a worktree at `dir`, named after that folder, and checks nothing out.
    fn register_worktree(&self, dir: &Path, commit: ObjectId) -> Result<()> {
        let mut git = without_hooks(self.git());
        git.args(["worktree", "add", "--quiet", "--force", "--detach", "--no-checkout"]);
        text(git.arg(dir).arg(commit.to_string())).map(drop)
    }

    /// Checks `commit` out in a new worktree, on no branch. Returns the user's submodules that could not be copied.
    pub fn add_worktree(&self, worktree: &Worktree, commit: ObjectId) -> Result<(WorkDir, Vec<PathBuf>)> {
        self.register_worktree(&worktree.dir, commit)?;
        let checkout = self.work_dir_at(&dunce::canonicalize(&worktree.dir)?, &self.git_dir_of(worktree))?;
        match self.reset_worktree(&checkout, commit) {
            Ok(missing) => Ok((checkout, missing)),
            Err(error) => self.delete_worktree(worktree).and(Err(error)),
        }
    }

    /// Gives a worktree exactly the files of `commit`. Only ignored files stay, so it must hold nobody's work.
    pub fn reset_worktree(&self, checkout: &WorkDir, commit: ObjectId) -> Result<Vec<PathBuf>> {
        for entry in checkout.entries()?.iter().filter(|entry| entry.is_submodule()) {
            if super::snapshot::found_at(&checkout.dir, &entry.path).is_some_and(|found| found.is_dir()) {
                delete_folder(&checkout.dir.join(&entry.path))?;
            }
        }
        checkout.run(&["reset", "--quiet", "--hard", &commit.to_string()])?;
        checkout.run(&["clean", "-d", "--force", "--force", "--quiet"])?;
        self.copy_submodules(checkout)
    }

    /// Writes the files that `commit` changes and that a sparse checkout has left out.
    pub fn fill_in_changes(&self, checkout: &WorkDir, base: ObjectId, commit: ObjectId) -> Result<()> {
        let mut absent = Vec::new();
        for change in self.changed_files(base, commit)? {
            if is_blob(change.new) && checkout.dir.join(&change.file).symlink_metadata().is_err() {
                absent.push(change.file);
            }
        }
        if absent.is_empty() { Ok(()) } else { checkout.write_files(commit, &absent) }
    }

    /// Moves a worktree's HEAD back to `parent`, which leaves the commit's changes staged.
    pub fn uncommit(&self, checkout: &WorkDir, parent: ObjectId) -> Result<()> {
        checkout.run(&["reset", "--quiet", "--soft", &parent.to_string()]).map(drop)
    }

    /// Where a worktree is now. None if it is gone, or belongs to the repository that this one is a copy of.
    pub fn locate_worktree(&self, worktree: &Worktree) -> Option<PathBuf> {
        let git_dir = self.git_dir_of(worktree);
        // `git worktree move` and `git worktree repair` keep the git directory's own record up to date.
        let dir = folder_of(&git_dir).into_iter().chain([worktree.dir.clone()]).find(|dir| dir.is_dir())?;
        let owner = read_link_file(&dir.join(".git"), "gitdir: ").unwrap_or_else(|| worktree.git_dir.clone());
        let is_anothers = !is_same(&owner, &git_dir) && folder_of(&owner).is_some_and(|owned| is_same(&owned, &dir));
        if is_anothers { None } else { dunce::canonicalize(dir).ok() }
    }

    /// Finds a worktree and mends its links to this repository. If git has pruned its git directory, the new one
    /// starts at `commit`.
    pub fn open_worktree(&self, worktree: &Worktree, commit: ObjectId) -> Result<Option<WorkDir>> {
        let Some(dir) = self.locate_worktree(worktree) else { return Ok(None) };
        let git_dir = self.git_dir_of(worktree);
        if !git_dir.is_dir() {
            let scratch = tempfile::tempdir()?;
            self.register_worktree(&scratch.path().join(git_dir.file_name().unwrap_or_default()), commit)?;
        }
        let link = dir.join(".git");
        // A `.git` folder is a repository that someone has made there. It is not planx's to replace.
        if !link.is_dir() && !read_link_file(&link, "gitdir: ").is_some_and(|linked| is_same(&linked, &git_dir)) {
            write_link_file(&link, "gitdir: ", &git_dir)?;
        }
        if !folder_of(&git_dir).is_some_and(|folder| is_same(&folder, &dir)) {
            write_link_file(&git_dir.join("gitdir"), "", &link)?;
        }
        let checkout = self.work_dir_at(&dir, &git_dir)?;
        if !checkout.index_file().exists() {
            checkout.run(&["read-tree", &commit.to_string()])?;
        }
        Ok(Some(checkout))
    }

    /// The repositories of the submodules that `git submodule update` has checked out in a worktree, if any.
    pub fn submodule_store(&self, worktree: &Worktree) -> Option<PathBuf> {
        Some(self.git_dir_of(worktree).join("modules")).filter(|dir| dir.exists())
    }

    /// Deletes a worktree with all that is in it. `build::removal` decides when that may be done.
    pub fn delete_worktree(&self, worktree: &Worktree) -> Result<()> {
        if let Some(dir) = self.locate_worktree(worktree) {
            delete_folder(&dir)?;
        }
        delete_folder(&self.git_dir_of(worktree))?;
        _ = fs::remove_dir(self.common_dir().join("worktrees"));
        Ok(())
    }

    /// The newest commit of `tip` that has been merged into a worktree, if it is later than `base`.
    pub fn merged_into(&self, worktree: &WorkDir, tip: ObjectId, base: ObjectId) -> Option<ObjectId> {
        if tip == base {
            return None;
        }
        let shared = text(worktree.git().args(["merge-base", "HEAD", &tip.to_string()])).ok()?.parse().ok()?;
        self.is_ancestor(base, shared).then_some(shared)
    }

    pub(super) fn main_work_tree(&self) -> Option<PathBuf> {
        let main = git2::Repository::open(self.common_dir()).ok()?;
        dunce::canonicalize(main.workdir()?).ok()
    }

    /// The top of each of this repository's checkouts that still exists.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        let linked = fs::read_dir(self.common_dir().join("worktrees")).into_iter().flatten().flatten();
        let linked = linked.filter_map(|git_dir| dunce::canonicalize(folder_of(&git_dir.path())?).ok());
        self.main_work_tree().into_iter().chain(linked).collect()
    }
}
