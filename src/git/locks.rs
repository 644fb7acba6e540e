//! Letting one planx process write at a time, and finding the lock files that killed processes left behind.

use super::{Repo, cannot_write};
use crate::problem::Fault;
use anyhow::Result;
use rustc_hash::FxBuildHasher;
use std::cell::Cell;
use std::fs::{self, File, TryLockError};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// A lock that the system releases when its holder dies. While one planx holds a ref's turn, a `.lock` file on
/// that ref is no other live planx's. It also saves writers from redoing their work after losing a race.
pub struct WriteLock {
    _file: File,
}

thread_local! {
    /// How many turns this thread holds.
    static HELD: Cell<usize> = const { Cell::new(0) };
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        HELD.set(HELD.get().saturating_sub(1));
    }
}

impl WriteLock {
    pub(super) fn is_any_held() -> bool {
        HELD.get() > 0
    }

    pub fn take(local_dir: &Path, name: &str) -> Result<WriteLock> {
        WriteLock::take_file(local_dir, &format!("{:02x}", FxBuildHasher.hash_one(name) as u8), name)
    }

    pub(super) fn take_file(local_dir: &Path, file: &str, name: &str) -> Result<WriteLock> {
        let dir = local_dir.join("locks");
        let path = dir.join(file);
        let refused = |error: std::io::Error| cannot_write(&dir.display().to_string(), &error.to_string());
        let file = fs::create_dir_all(&dir).and_then(|()| File::create(path)).map_err(refused)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => {
                    HELD.set(HELD.get() + 1);
                    return Ok(WriteLock { _file: file });
                }
                Err(TryLockError::Error(error)) => return Err(refused(error)),
                Err(TryLockError::WouldBlock) if started.elapsed() > Duration::from_secs(60) => {
                    return Err(Fault::Unwritable.because(
                        format!("another planx has been writing {name} for a minute"),
                        "nothing was changed; resume or end that process, then try again",
                    ));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(fastrand::u64(500..8000))),
            }
        }
    }
}

/// A younger lock is taken for a live one without looking further.
const SETTLED: Duration = Duration::from_secs(1);

/// Git commands that run for hours behind a pager or an editor, and lock no ref.
const READERS: [&str; 7] = ["log", "show", "diff", "blame", "grep", "cat-file", "fsmonitor--daemon"];

/// Git closes a lock file while it holds the lock, so any git that was at work here before the file was written
/// may be its owner. Other programs keep the file open.
fn may_own(process: &Process, file: &Path, written: u64, repo: &Repo) -> bool {
    let holds_open = || {
        let open = fs::read_dir(format!("/proc/{}/fd", process.pid())).into_iter().flatten().flatten();
        open.filter_map(|descriptor| fs::read_link(descriptor.path()).ok()).any(|target| target == file)
    };
    let common = repo.common_dir().components().as_path();
    let works_here = |cwd: &Path| {
        cwd.starts_with(common) || Repo::open(cwd).is_ok_and(|other| other.common_dir() == repo.common_dir())
    };
    let mentions = |text: &std::ffi::OsString| text.to_string_lossy().contains(&*common.to_string_lossy());
    let is_writing_git = process.name().to_string_lossy().starts_with("git")
        && process.start_time() <= written + 1
        && !process.cmd().get(1).is_some_and(|command| READERS.iter().any(|reader| command == reader));
    process.status() != ProcessStatus::Zombie
        && (holds_open()
            || is_writing_git && (process.cwd().is_none_or(works_here) || process.cmd().iter().any(mentions)))
}

/// Whether nothing alive can own this lock file. Only this rare path lists every process.
pub(super) fn is_abandoned(file: &Path, repo: &Repo) -> bool {
    let modified = || fs::metadata(file).and_then(|metadata| metadata.modified()).ok();
    let Some(written) = modified() else { return false };
    if written.elapsed().unwrap_or_else(|ahead| ahead.duration()) < SETTLED {
        return false;
    }
    let Ok(mut system) = System::new() else { return false };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted.with_cmd(UpdateKind::Always));
    let seconds = written.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
    !system.processes().values().any(|process| may_own(process, file, seconds, repo)) && modified() == Some(written)
}

impl Repo {
    /// The files under these ref prefixes.
    fn loose_files(&self, prefixes: &[&str]) -> Vec<PathBuf> {
        let walk =
            |prefix: &&str| ignore::WalkBuilder::new(self.common_dir().join(prefix)).standard_filters(false).build();
        prefixes
            .iter()
            .flat_map(walk)
            .flatten()
            .map(ignore::DirEntry::into_path)
            .filter(|path| path.is_file())
            .collect()
    }

    /// The loose refs under these prefixes that git cannot read, and so leaves out of every list.
    pub fn damaged_refs(&self, prefixes: &[&str]) -> Vec<String> {
        let name = |path: PathBuf| Some(path.strip_prefix(self.common_dir()).ok()?.to_str()?.replace('\\', "/"));
        let names = self.loose_files(prefixes).into_iter().filter_map(name);
        names.filter(|name| !name.ends_with(".lock") && self.tip(name).is_err()).collect()
    }

    /// Removes the locks that killed writers left on refs under these prefixes. Returns how many locks there were,
    /// and how many are left.
    pub fn clear_locks(&self, prefixes: &[&str]) -> (usize, usize) {
        let shared = ["packed-refs.lock", "reftable/tables.list.lock"].map(|name| self.common_dir().join(name));
        let mut locks = [self.loose_files(prefixes), shared.into()].concat();
        locks.retain(|path| path.extension().is_some_and(|kind| kind == "lock") && path.exists());
        if !locks.is_empty() {
            std::thread::sleep(SETTLED);
        }
        let is_gone = |lock: &&PathBuf| !lock.exists() || is_abandoned(lock, self) && fs::remove_file(lock).is_ok();
        (locks.len(), locks.len() - locks.iter().filter(is_gone).count())
    }
}
