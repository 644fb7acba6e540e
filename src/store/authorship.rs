//! Making the commits that a push would send the user's own, because hosts check who wrote and signed each one.

use super::rewrite::{Edit, Rewriter};
use super::{Store, no_plan};
use crate::git::Commit;
use crate::plan::{ObjectId, Plan, PlanId, copies};
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

/// The author to write each commit again under.
struct Authors(FxHashMap<ObjectId, String>);

impl Edit for Authors {
    fn author(&self, id: ObjectId, _commit: &Commit) -> Option<String> {
        self.0.get(&id).cloned()
    }
}

impl Store {
    /// A plan's unshared commits, children first.
    fn unshared_commits(&self, rewriter: &Rewriter, plan: &Plan) -> Result<Vec<(ObjectId, Commit)>> {
        let tips = self.tips(&plan.id)?.ok_or_else(|| no_plan(plan.id.as_str()))?;
        let shared = rewriter.shared(plan)?;
        let mut commits = self.repo.commits_since(&[], tips.plan)?;
        if let Some(notes) = tips.notes {
            commits.extend(self.repo.commits_since(&[], notes)?);
        }
        commits.retain(|(id, _)| !shared.has_commit(*id));
        commits.reverse();
        Ok(commits)
    }

    fn authors_to_set(&self, rewriter: &Rewriter, id: &PlanId) -> Result<Authors> {
        let plan = self.load(id)?;
        let commits = self.unshared_commits(rewriter, &plan)?;
        let user = self.repo.identity();
        let is_imported = |commit: ObjectId| {
            plan.version(commit).is_some_and(|version| ["import", copies::LINK].contains(&&*version.origin.source))
        };
        let was_captured_here = |commit: ObjectId| self.launched(id, &commit.to_string()).is_some();
        let mut own_names = FxHashSet::from_iter([user.as_str(), "planx <planx>"]);
        for version in &plan.versions {
            if was_captured_here(version.commit) && !is_imported(version.commit) {
                own_names.insert(&version.author);
            }
        }
        let is_others =
            |(id, commit): &(ObjectId, Commit)| !own_names.contains(&*commit.author) && !was_captured_here(*id);
        // Someone else's version that no remote is known to have was fetched with plain git. It has been shared all
        // the same, and so has what came with it.
        let came_by_plain_git = commits.iter().any(|found| plan.version(found.0).is_some() && is_others(found));
        let mut shared = FxHashSet::default();
        let mut authors = FxHashMap::default();
        for found @ (id, commit) in &commits {
            if shared.contains(id) || came_by_plain_git && is_others(found) {
                shared.extend(commit.parents.iter().copied());
            } else if !self.repo.is_own_commit(*id)? {
                // Writing an imported version under its author's name keeps that name in a trailer.
                authors.insert(*id, if is_imported(*id) { commit.author.clone() } else { user.clone() });
            }
        }
        Ok(Authors(authors))
    }

    /// Whether [`Store::make_own`] would change anything.
    pub fn has_foreign_commits(&self, rewriter: &Rewriter, id: &PlanId) -> Result<bool> {
        Ok(self.repo.has_identity() && !self.authors_to_set(rewriter, id)?.0.is_empty())
    }

    /// Writes each unshared commit again that has another author or committer than the user, or lacks a signature
    /// that the user's commits have.
    pub fn make_own(&self, rewriter: &Rewriter, id: &PlanId) -> Result<()> {
        rewriter.rewrite(id, &self.authors_to_set(rewriter, id)?).map(drop)
    }
}
