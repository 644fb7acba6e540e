//! Reading refs, and moving them by compare-and-swap.

use super::locks::{self, WriteLock};
use super::{Repo, cannot_write, id, oid};
use crate::plan::ObjectId;
use crate::problem::{Fault, failure};
use anyhow::Result;
use git2::{ErrorCode, ObjectFormat, Oid};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How long to wait for a lock that a live git process holds.
const PATIENCE: Duration = Duration::from_secs(5);
/// A failure that is not contention is still tried this often: `git gc` removes empty directories under a writer.
const ATTEMPTS: u32 = 8;

impl Repo {
    fn lookup(&self, name: &str) -> Result<Option<ObjectId>, git2::Error> {
        match self.inner.refname_to_id(name) {
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            found => found.map(|found| Some(id(found))),
        }
    }

    pub fn tip(&self, name: &str) -> Result<Option<ObjectId>> {
        (self.lookup(name).or_else(|_| self.lookup(name)))
            .map_err(|error| failure(format!("cannot read {name}: {}", error.message()), "run `planx doctor`"))
    }

    pub(super) fn has_reftable(&self) -> bool {
        self.common_dir().join("reftable").is_dir()
    }

    /// The files that git creates to lock this ref.
    fn lock_files(&self, name: &str) -> Vec<PathBuf> {
        let locked = if self.has_reftable() { vec!["reftable/tables.list"] } else { vec![name, "packed-refs"] };
        locked.into_iter().map(|name| self.common_dir().join(format!("{name}.lock"))).collect()
    }

    fn swap(&self, name: &str, old: Option<ObjectId>, new: Option<ObjectId>) -> Result<(), git2::Error> {
        let moved = || git2::Error::new(ErrorCode::Modified, git2::ErrorClass::Reference, "another writer moved it");
        match new {
            // A transaction reads one ref where a plain write parses all of packed-refs, but reftable has none.
            Some(new) if !self.has_reftable() => {
                let mut transaction = self.inner.transaction()?;
                transaction.lock_ref(name)?;
                if self.lookup(name)? != old {
                    return Err(moved());
                }
                transaction.set_target(name, oid(new), Some(&git2::Signature::now("planx", "planx")?), "planx")?;
                transaction.commit()
            }
            Some(new) => {
                let is_sha1 = self.inner.object_format() == ObjectFormat::Sha1;
                let expected = old.map_or(if is_sha1 { Oid::ZERO_SHA1 } else { Oid::ZERO_SHA256 }, oid);
                self.inner.reference_matching(name, oid(new), true, expected, "planx").map(drop)
            }
            None => match self.inner.find_reference(name)? {
                mut found if found.target().map(id) == old => found.delete(),
                _ => Err(moved()),
            },
        }
    }

    pub(super) fn ref_turn(&self, name: &str) -> Result<WriteLock> {
        WriteLock::take(&self.local_dir(), if self.has_reftable() { "reftable" } else { name })
    }

    /// Moves a ref to what `next` makes of its present value; None is no ref. `next` runs again whenever another
    /// program got in first, and must not update a ref itself. Returns the value that the ref ends with.
    pub fn update(
        &self,
        name: &str,
        mut next: impl FnMut(Option<ObjectId>) -> Result<Option<ObjectId>>,
    ) -> Result<Option<ObjectId>> {
        let turn = self.ref_turn(name)?;
        let mut takes_away = false;
        let started = Instant::now();
        let mut attempts = 0;
        let mut old = self.tip(name)?;
        let mut new = next(old)?;
        while new != old {
            takes_away = self.before_move(name, old, new)?;
            let Err(error) = self.swap(name, old, new) else { break };
            let held = self.lock_files(name).into_iter().find(|file| file.exists());
            match held {
                Some(file) if locks::is_abandoned(&file, self) && std::fs::remove_file(&file).is_ok() => {}
                Some(file) if started.elapsed() > PATIENCE => {
                    return Err(Fault::Unwritable.because(
                        format!("{name} is locked by another process ({})", file.display()),
                        "nothing was changed; try again when that git command has finished",
                    ));
                }
                None if attempts == ATTEMPTS => return Err(cannot_write(name, error.message())),
                None if !matches!(error.code(), ErrorCode::Modified) => attempts += 1,
                _ => {}
            }
            std::thread::sleep(Duration::from_millis(fastrand::u64(1..12)));
            let present = self.tip(name)?;
            if present != old {
                old = present;
                new = next(present)?;
            }
        }
        if let Some(tip) = new.filter(|_| new != old) {
            // The write has succeeded. If its backup fails, the next read of the plan makes one.
            _ = self.after_move(name, old, tip);
        }
        drop(turn);
        if takes_away {
            self.delete_filter_leftovers(name)?;
        }
        Ok(new)
    }
}
