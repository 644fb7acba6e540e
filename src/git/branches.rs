//! The user's branches, and where they are checked out.

use super::{Repo, oid};
use crate::plan::ObjectId;
use std::path::PathBuf;

impl Repo {
    /// The branch that is checked out here. None if HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let head = self.inner.find_reference("HEAD").ok()?;
        let name = head.symbolic_target_bytes()?.strip_prefix(b"refs/heads/")?;
        String::from_utf8(name.into()).ok()
    }

    pub fn branch_tip(&self, branch: &str) -> Option<ObjectId> {
        self.tip(&format!("refs/heads/{branch}")).ok()?
    }

    /// The checkout, other than this one, that has `branch` checked out.
    pub fn other_checkout_of(&self, branch: &str) -> Option<PathBuf> {
        let has_it = |top: &PathBuf| {
            let Ok(inner) = git2::Repository::open(top) else { return false };
            let name = format!("refs/heads/{branch}");
            inner.find_reference("HEAD").is_ok_and(|head| head.symbolic_target_bytes() == Some(name.as_bytes()))
        };
        self.work_trees().into_iter().filter(|top| Some(top.as_path()) != self.work_tree()).find(has_it)
    }

    /// Whether `ancestor` is `tip` or in its history. Unlike `contains`, it does not read all of a long history.
    pub fn is_ancestor(&self, ancestor: ObjectId, tip: ObjectId) -> bool {
        ancestor == tip || self.inner.graph_descendant_of(oid(tip), oid(ancestor)).unwrap_or(false)
    }

    /// Whether HEAD or any branch has `commit`.
    pub fn is_on_a_branch(&self, commit: ObjectId) -> bool {
        let branches = self.tips("refs/heads/").unwrap_or_default();
        let mut tips = self.head().into_iter().chain(branches.into_iter().map(|(_, tip)| tip));
        tips.any(|tip| self.is_ancestor(commit, tip))
    }
}
