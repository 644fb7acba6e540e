//! Committing a tree on the user's branch, all or nothing, and leaving their other work as it is.
//!
//! The files change first, then the index, then the branch. Until the branch has moved, a failure undoes the rest,
//! and after a crash the next landing does.

use super::file_swap::FileSwap;
use super::kept::KeptFiles;
use super::snapshot::found_at;
use super::trees::{FileChange, is_blob};
use super::user_commit::UserCommit;
use super::work_dir::WorkDir;
use super::{Repo, locks};
use crate::plan::ObjectId;
use crate::problem::failure;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How long to wait for a lock that another process holds.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(50);

/// The lock on changing the user's checkout. One process in a repository holds it at a time.
pub struct Landing<'a> {
    repo: &'a Repo,
    checkout: WorkDir,
    lock: File,
    kept: KeptFiles,
    warn: &'a dyn Fn(&str),
}

pub struct Proposal<'a> {
    pub head: ObjectId,
    pub tree: ObjectId,
    pub message: &'a str,
    pub no_verify: bool,
    /// Decides on another tree, if the user's hooks have made one. The flag is set by ctrl+c.
    pub accept_tree: &'a dyn Fn(ObjectId, &AtomicBool) -> Result<()>,
    /// Called with the commit just before the branch moves to it.
    pub record: &'a dyn Fn(ObjectId) -> Result<()>,
}

/// Holds off ctrl+c until it is dropped, so that there is time to put the files back.
struct Interruption {
    has_come: Arc<AtomicBool>,
    is_fatal: Arc<AtomicBool>,
}

impl Interruption {
    fn hold_off() -> Result<Interruption> {
        let interruption = Interruption { has_come: Arc::default(), is_fatal: Arc::default() };
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, interruption.is_fatal.clone())?;
            signal_hook::flag::register(signal, interruption.has_come.clone())?;
        }
        Ok(interruption)
    }

    fn check(&self) -> Result<()> {
        anyhow::ensure!(!self.has_come.load(Ordering::SeqCst), "it was interrupted");
        Ok(())
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        self.is_fatal.store(true, Ordering::SeqCst);
    }
}

/// The files on disk that creating `path` would replace: at it, under it, or where it needs a folder.
fn replaced_by(top: &Path, path: &Path) -> Vec<PathBuf> {
    let is_file = |step: &&Path| found_at(top, step).is_some_and(|found| !found.is_dir());
    if let Some(file) = path.ancestors().find(is_file) {
        return vec![file.into()];
    }
    let under = ignore::WalkBuilder::new(top.join(path)).standard_filters(false).build().flatten();
    under.filter_map(|entry| entry.path().strip_prefix(top).ok().filter(is_file).map(PathBuf::from)).collect()
}

impl<'a> Landing<'a> {
    /// Takes the lock, and undoes what an interrupted landing left in this checkout.
    pub fn begin(repo: &'a Repo, kept: KeptFiles, warn: &'a dyn Fn(&str)) -> Result<Landing<'a>> {
        let checkout = repo.own_checkout()?;
        fs::create_dir_all(repo.local_dir())?;
        let lock = File::options().create(true).append(true).read(true).open(repo.local_dir().join("applying"))?;
        let started = Instant::now();
        while lock.try_lock().is_err() {
            if started.elapsed() > PATIENCE {
                return Err(failure("another planx is applying a build here", "try again when it has finished"));
            }
            std::thread::sleep(PAUSE);
        }
        let landing = Landing { repo, checkout, lock, kept, warn };
        if let Some(swap) = FileSwap::interrupted(&landing.checkout)? {
            landing.clear_abandoned_locks();
            if !swap.commit.is_some_and(|commit| repo.is_on_a_branch(commit)) {
                landing.undo(&swap).context("cannot undo an apply that was interrupted")?;
                warn("Put back the files of an apply that was interrupted.");
            }
        }
        FileSwap::clear(&landing.checkout)?;
        Ok(landing)
    }

    /// Waits for the git that an interrupted landing started, or removes its lock files if it was killed too.
    fn clear_abandoned_locks(&self) {
        let git_dir = &self.checkout.git_dir;
        let common_dir = self.repo.common_dir();
        let mut files = vec![git_dir.join("index.lock"), git_dir.join("HEAD.lock")];
        files.extend([git_dir, common_dir].map(|dir| dir.join("reftable/tables.list.lock")));
        if let Some(branch) = self.repo.branch() {
            files.push(common_dir.join(format!("refs/heads/{branch}.lock")));
        }
        let started = Instant::now();
        for file in files {
            while file.exists() && started.elapsed() < PATIENCE {
                if locks::is_abandoned(&file, self.repo) {
                    _ = fs::remove_file(&file);
                } else {
                    std::thread::sleep(PAUSE);
                }
            }
        }
    }

    fn undo(&self, swap: &FileSwap) -> Result<()> {
        let moved = swap.undo(self.repo, &self.checkout, &self.kept)?;
        if !moved.is_empty() {
            let place = self.kept.dir.display();
            (self.warn)(&format!("Changed during the apply, and kept in {place}: {}.", moved.join(", ")));
        }
        Ok(())
    }

    /// The commit to land on.
    pub fn head(&self) -> Result<ObjectId> {
        if self.repo.inner.state() != git2::RepositoryState::Clean {
            return Err(failure("a merge, rebase or the like is in progress", "finish it, then apply"));
        }
        self.repo.head().ok_or_else(|| failure("there is no checked-out commit to apply to", "make a first commit"))
    }

    /// The files that differ from `head` on disk, whatever git has been told to assume about them.
    fn edited_on_disk(&self, head: ObjectId, changes: &[FileChange]) -> Result<BTreeSet<PathBuf>> {
        let is_on_disk = |change: &&FileChange| {
            is_blob(change.old) && found_at(&self.checkout.dir, &change.file).is_some_and(|found| !found.is_dir())
        };
        let paths: Vec<PathBuf> = changes.iter().filter(is_on_disk).map(|change| change.file.clone()).collect();
        let scratch = tempfile::tempdir()?;
        let files = self.checkout.with_index_of(head, &scratch.path().join("index"))?;
        files.update_paths(&[], &paths)?;
        Ok(self.repo.changed_files(head, files.write_tree()?)?.into_iter().map(|change| change.file).collect())
    }

    /// Fails if any of the changes would touch the user's uncommitted work, ignored files included.
    pub fn check_nothing_in_the_way(&self, head: ObjectId, changes: &[FileChange]) -> Result<()> {
        let dirty = BTreeSet::from_iter(self.repo.dirty_paths()?);
        let edited = self.edited_on_disk(head, changes)?;
        let deleted = changes.iter().filter(|change| change.new.is_none());
        let deleted: BTreeSet<&PathBuf> = deleted.map(|change| &change.file).collect();
        let mut blocked = Vec::new();
        for change in changes {
            let is_new = change.old.is_none() || !is_blob(change.old) && is_blob(change.new);
            let replaces_a_file =
                is_new && replaced_by(&self.checkout.dir, &change.file).iter().any(|file| !deleted.contains(file));
            if replaces_a_file || dirty.contains(&change.path) || edited.contains(&change.file) {
                blocked.push(change.path.as_str());
            }
        }
        if blocked.is_empty() {
            return Ok(());
        }
        Err(failure(
            format!("nothing was changed, because you have uncommitted work in the way of: {}", blocked.join(", ")),
            "commit, stash or move that work, or reject those files in `planx changes`",
        ))
    }

    pub fn land(&self, proposal: &Proposal) -> Result<ObjectId> {
        if self.head()? != proposal.head {
            return Err(failure("nothing was changed, because HEAD has just moved", "apply again"));
        }
        let changes = self.repo.changed_files(proposal.head, proposal.tree)?;
        let commit = UserCommit::new(self.repo, proposal.no_verify)?;
        let mut swap =
            FileSwap::prepare(self.repo, &self.checkout, proposal.tree, &changes).context("nothing was changed")?;
        // Filters can be slow, so this comes after them.
        if let Err(error) = self.check_nothing_in_the_way(proposal.head, &changes) {
            return FileSwap::clear(&self.checkout).and(Err(error));
        }

        let interruption = Interruption::hold_off()?;
        let landed = self.commit(&mut swap, &commit, proposal, &changes, &interruption);
        if let Err(error) = &landed {
            self.undo(&swap).map_err(|undoing| {
                let cause = format!("{error:#}; and your files could not all be put back: {undoing:#}");
                failure(cause, "mend that and apply again, which puts them back first")
            })?;
        }
        FileSwap::clear(&self.checkout)?;
        drop(interruption);
        let landed = landed.context("nothing was applied")?;
        commit.run_post_commit(&self.checkout.index_file());
        Ok(landed)
    }

    fn commit(
        &self,
        swap: &mut FileSwap,
        user_commit: &UserCommit,
        proposal: &Proposal,
        changes: &[FileChange],
        interruption: &Interruption,
    ) -> Result<ObjectId> {
        swap.put_in_place(&self.checkout)?;

        // As in `git commit --only`, hooks see an index with this change and none of the user's staged work.
        let index = self.checkout.with_index_copy(&swap.scratch(&self.checkout, "index"))?;
        index.run(&["read-tree", "--reset", &proposal.head.to_string()])?;
        swap.stage(&index, changes)?;
        let message = user_commit.run_hooks(&index.index_file(), proposal.message);
        let message = interruption.check().and(message)?;
        let tree = index.write_tree()?;
        if tree != proposal.tree {
            (proposal.accept_tree)(tree, &interruption.has_come)?;
        }

        let commit = user_commit.write(proposal.head, tree, &message)?;
        interruption.check()?;
        (proposal.record)(commit)?;
        swap.stage_commit(&self.checkout, commit, self.repo.changed_files(proposal.head, tree)?)?;

        let reason = format!("planx apply: {}", proposal.message.lines().next().unwrap_or(""));
        let mut git = self.repo.git();
        git.args(["update-ref", "-m", &reason, "HEAD", &commit.to_string(), &proposal.head.to_string()]);
        // Git shares the lock, so if planx is killed now, the next landing waits to see whether the branch moved.
        let ended = git.stdin(self.lock.try_clone()?).output()?;
        if !ended.status.success() && self.repo.head() != Some(commit) {
            anyhow::bail!("git says: {}", String::from_utf8_lossy(&ended.stderr).trim());
        }
        Ok(commit)
    }
}
