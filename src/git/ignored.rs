//! Git's ignore rules.

use super::Repo;
use anyhow::Result;
use std::path::Path;

impl Repo {
    /// Whether a rule matches this path from the top, or a folder above it. Being tracked makes no difference.
    pub fn ignores(&self, path: &Path) -> Result<bool> {
        Ok(self.inner.is_path_ignored(path)?)
    }
}
