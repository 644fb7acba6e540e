//! The index, which lets `git log refs/planx` show every plan. It is derived, and nothing reads plans from it.

use super::{PLANS, Store, message};
use crate::git::NewCommit;
use crate::plan::{ObjectId, now};
use anyhow::Result;
use rustc_hash::FxHashSet;

/// Git finds this ref for the name `refs/planx`, which is itself a directory.
pub const INDEX: &str = "refs/refs/planx";
const MAX_PARENTS: usize = 32;

impl Store {
    /// The parents of an index commit. None for a plan's own commit, which is the index of that one plan.
    fn index_parents(&self, commit: ObjectId) -> Result<Option<Vec<ObjectId>>> {
        let commit = self.repo.read_commit(commit)?;
        Ok((message::Trailers::of(&commit.message).get("Kind") == Some("index")).then_some(commit.parents))
    }

    /// One commit that reaches all of `tips`.
    pub(super) fn index_of(&self, mut tips: Vec<ObjectId>) -> Result<Option<ObjectId>> {
        while tips.len() > 1 {
            let tree = self.repo.write_tree(&[])?;
            let author = &self.repo.identity();
            let message = &message::plain("planx index", "index");
            let join = |parents: &[ObjectId]| match parents {
                [only] => Ok(*only),
                _ => self.repo.write_commit(&NewCommit { tree, parents, author, time: now(), message }),
            };
            tips = tips.chunks(MAX_PARENTS).map(join).collect::<Result<_>>()?;
        }
        Ok(tips.pop())
    }

    /// The plans' commits that an index names.
    pub(super) fn indexed(&self, index: Option<ObjectId>, known: &FxHashSet<ObjectId>) -> Result<Vec<ObjectId>> {
        let mut waiting = Vec::from_iter(index);
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(commit) = waiting.pop() {
            match if known.contains(&commit) { None } else { self.index_parents(commit)? } {
                Some(parents) => waiting.extend(parents.into_iter().filter(|&parent| seen.insert(parent))),
                None => found.push(commit),
            }
        }
        Ok(found)
    }

    /// Records that a plan moved on from `old`, at a constant cost. A failure here never fails a write.
    pub(super) fn index_tip(&self, old: Option<ObjectId>, new: ObjectId) {
        _ = self.repo.update(INDEX, |index| {
            let parents = index.map(|index| self.index_parents(index)).transpose()?.flatten();
            let fits = |parents: &Vec<_>| parents.len() < MAX_PARENTS || old.is_some_and(|old| parents.contains(&old));
            let mut parents = parents.filter(fits).unwrap_or(Vec::from_iter(index));
            parents.retain(|&parent| Some(parent) != old && parent != new);
            parents.push(new);
            self.index_of(parents)
        });
    }

    /// Whether the index names every one of these tips.
    pub(super) fn index_covers(&self, tips: &FxHashSet<ObjectId>) -> bool {
        let indexed = self.repo.tip(INDEX).and_then(|index| self.indexed(index, tips));
        indexed.is_ok_and(|indexed| indexed.iter().filter(|commit| tips.contains(commit)).count() == tips.len())
    }

    /// Whether the index names every plan, and only commits of plans.
    pub fn index_is_exact(&self) -> bool {
        let tips: FxHashSet<_> = self.repo.tips(PLANS).unwrap_or_default().into_iter().map(|(_, tip)| tip).collect();
        let is_in_a_plan = |&commit: &ObjectId| {
            tips.contains(&commit) || self.plan_named_in(commit).is_some_and(|id| self.exists(&id).unwrap_or(false))
        };
        let indexed = self.repo.tip(INDEX).and_then(|index| self.indexed(index, &tips));
        self.index_covers(&tips) && indexed.is_ok_and(|indexed| indexed.iter().all(is_in_a_plan))
    }

    /// Makes the index and the list's cache anew, even where they are damaged.
    pub fn rebuild_derived(&self) -> Result<()> {
        if !self.repo.damaged_refs(&["refs/refs/"]).is_empty() {
            _ = std::fs::remove_file(self.repo.common_dir().join(INDEX));
        }
        _ = std::fs::remove_file(self.summaries_file());
        self.rebuild_index()
    }

    /// Builds the index from nothing, so that it keeps no removed plan reachable.
    pub(super) fn rebuild_index(&self) -> Result<()> {
        let rebuilt = self.repo.update(INDEX, |_| {
            let mut tips: Vec<_> = self.repo.tips(PLANS)?.into_iter().map(|(_, tip)| tip).collect();
            let mut seen = FxHashSet::default();
            tips.retain(|&tip| seen.insert(tip) && self.repo.read_commit(tip).is_ok());
            self.index_of(tips)
        });
        rebuilt.map(drop)
    }
}
