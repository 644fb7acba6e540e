//! Reflogs, which tell where a ref has been and keep those commits from `git gc`.

use super::{Repo, cannot_write, id};
use crate::plan::ObjectId;
use anyhow::Result;

impl Repo {
    /// The commits that `git fetch` or `git pull` moved this ref to, as far as its reflog tells.
    pub fn fetched_into(&self, name: &str) -> Result<Vec<ObjectId>> {
        let mut commits = Vec::new();
        if self.inner.reference_has_log(name)? {
            for entry in self.inner.reflog(name)?.iter() {
                let message = entry.message_bytes().unwrap_or_default();
                if message.starts_with(b"fetch") || message.starts_with(b"pull") {
                    commits.push(id(entry.id_new()));
                }
            }
        }
        Ok(commits)
    }

    pub fn delete_reflog(&self, name: &str) -> Result<()> {
        if !self.inner.reference_has_log(name)? {
            return Ok(());
        }
        self.inner.reflog_delete(name).map_err(|error| cannot_write(&format!("the reflog of {name}"), error.message()))
    }

    pub fn remote_names(&self) -> Result<Vec<String>> {
        Ok(self.inner.remotes()?.iter_bytes().map(|name| String::from_utf8_lossy(name).into()).collect())
    }
}
