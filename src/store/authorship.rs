//! Making the commits that a push would send the user's own, because hosts check who wrote and signed each one.

use super::cache::Objects;
use super::notes::Notes;
use super::rewrite::{Edit, Rewriter};
use super::shared_history::SharedHistory;
use super::{Store, no_plan};
use crate::git::{Commit, credited_author};
use crate::plan::{Actor, Event, ObjectId, Plan, PlanId, copies};
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

struct Authors {
    user: String,
    /// The author to write each commit again under.
    commits: FxHashMap<ObjectId, String>,
    /// The id and the author of each event that the user made under another address.
    events: FxHashSet<(String, String)>,
}

impl Edit for Authors {
    fn author(&self, id: ObjectId, _commit: &Commit) -> Option<String> {
        self.commits.get(&id).cloned()
    }

    fn event_author(&self, event: &Event) -> Option<String> {
        self.events.contains(&(event.id.clone(), event.by.author.clone())).then(|| self.user.clone())
    }
}

impl Store {
    /// A plan's unshared commits, children first.
    fn unshared_commits(&self, shared: &SharedHistory, plan: &Plan) -> Result<Vec<(ObjectId, Commit)>> {
        let tips = self.tips(&plan.id)?.ok_or_else(|| no_plan(plan.id.as_str()))?;
        let mut commits = self.repo.commits_since(&[], tips.plan)?;
        if let Some(notes) = tips.notes {
            commits.extend(self.repo.commits_since(&[], notes)?);
        }
        commits.retain(|(id, _)| !shared.has_commit(*id));
        commits.reverse();
        Ok(commits)
    }

    /// Whether `author` is the user under another address, which a push must not give away. `own_names` are the
    /// identities that have captured a version in this clone.
    fn is_users_other_address(&self, author: &str, own_names: &FxHashSet<&str>) -> bool {
        let user = self.repo.identity();
        let Some(email) = author.rsplit_once('<').and_then(|(_, rest)| rest.strip_suffix('>')) else { return false };
        if user.ends_with(&format!("<{email}>")) || email == "unknown" {
            return false;
        }
        own_names.contains(author)
            || Actor::name_in(author) == Actor::name_in(&user)
            || self.repo.is_configured_email(email)
    }

    /// The user's unshared events that have another address. `fetched` are commits that came by plain git.
    fn misaddressed_events(
        &self,
        plan: &Plan,
        shared: &SharedHistory,
        fetched: &[ObjectId],
        own_names: &FxHashSet<&str>,
    ) -> Result<FxHashSet<(String, String)>> {
        let read = |tip| Notes::read(&mut Objects::open(self, &plan.id), tip);
        let notes = read(self.repo.tip(&super::notes_ref(&plan.id))?)?;
        let unshared =
            notes.by_version.values().flat_map(|note| note.text.lines()).filter(|line| !shared.has_line(line));
        let mut events = FxHashSet::default();
        for event in unshared.filter_map(|line| serde_json::from_str::<Event>(line).ok()) {
            if self.is_users_other_address(&event.by.author, own_names) {
                events.insert((event.id, event.by.author));
            }
        }
        if !events.is_empty() {
            for &commit in fetched {
                for noted in read(Some(commit))?.events() {
                    events.remove(&(noted.event.id, noted.event.by.author));
                }
            }
        }
        Ok(events)
    }

    fn authors_to_set(&self, rewriter: &Rewriter, id: &PlanId) -> Result<Authors> {
        let plan = self.load(id)?;
        let known_shared = rewriter.shared(&plan)?;
        let commits = self.unshared_commits(&known_shared, &plan)?;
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
        let mut fetched = Vec::new();
        let mut authors = FxHashMap::default();
        for found @ (id, commit) in &commits {
            if shared.contains(id) || came_by_plain_git && is_others(found) {
                shared.extend(commit.parents.iter().copied());
                fetched.push(*id);
                continue;
            }
            let writer = credited_author(&commit.message).unwrap_or(&commit.author);
            if self.is_users_other_address(writer, &own_names) {
                authors.insert(*id, user.clone());
            } else if !self.repo.is_own_commit(*id)? {
                // Writing an imported version under its author's name keeps that name in a trailer.
                authors.insert(*id, if is_imported(*id) { writer.into() } else { user.clone() });
            }
        }
        let events = self.misaddressed_events(&plan, &known_shared, &fetched, &own_names)?;
        Ok(Authors { user: user.clone(), commits: authors, events })
    }

    /// Whether [`Store::make_own`] would change anything.
    pub fn has_foreign_commits(&self, rewriter: &Rewriter, id: &PlanId) -> Result<bool> {
        if !self.repo.has_identity() {
            return Ok(false);
        }
        let authors = self.authors_to_set(rewriter, id)?;
        Ok(!authors.commits.is_empty() || !authors.events.is_empty())
    }

    /// Writes each unshared commit again that has another author or committer than the user, or lacks a signature
    /// that the user's commits have. The user's unshared events get the present address too.
    pub fn make_own(&self, rewriter: &Rewriter, id: &PlanId) -> Result<()> {
        rewriter.rewrite(id, &self.authors_to_set(rewriter, id)?).map(drop)
    }
}
