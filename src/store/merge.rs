//! Joining two copies of one plan. Both sides are kept, and no number changes its meaning.

use super::{Store, Tips, cache::Objects, message, notes::Notes, recovery::Refs, versions};
use crate::git::NewCommit;
use crate::plan::copies::LINK;
use crate::plan::{ObjectId, Pin, Plan, PlanId, now};
use anyhow::Result;

/// A ref's values around a merge.
pub(super) struct Joined {
    before: Option<ObjectId>,
    pub after: Option<ObjectId>,
}

impl Store {
    /// Whether two histories are of one plan: they start from the same text.
    pub fn are_related(&self, one: &Plan, other: &Plan) -> Result<bool> {
        Ok(self.text_id(&one.versions[0])? == self.text_id(&other.versions[0])?
            || one.versions.iter().any(|version| other.version(version.commit).is_some())
            || self.began_as_link_to(one, other)?
            || self.began_as_link_to(other, one)?)
    }

    fn began_as_link_to(&self, copy: &Plan, original: &Plan) -> Result<bool> {
        let first = &copy.versions[0];
        let text = self.text_id(&copy.versions[0])?;
        Ok(first.origin.source == LINK
            && original.versions.iter().any(|version| self.text_id(version).is_ok_and(|other| other == text)))
    }

    /// Moves a ref to a commit that holds both its own history and `theirs`.
    fn join(&self, name: &str, theirs: ObjectId, merge: impl Fn(ObjectId) -> Result<ObjectId>) -> Result<Joined> {
        let mut before = None;
        let after = self.repo.update(name, |ours| {
            before = ours;
            match ours {
                Some(ours) if self.repo.contains(ours, theirs)? => Ok(Some(ours)),
                Some(ours) if !self.repo.contains(theirs, ours)? => merge(ours).map(Some),
                _ => Ok(Some(theirs)),
            }
        })?;
        Ok(Joined { before, after })
    }

    /// Adds another copy's versions and events to a plan, creating it if need be. Says whether anything changed.
    /// The caller brings the index up to date.
    pub fn merge_in(&self, id: &PlanId, theirs: Tips) -> Result<bool> {
        let refs = Refs::of(id);
        let mut joins = vec![self.join_versions(&refs, theirs.plan)?];
        if let Some(notes) = theirs.notes {
            joins.push(self.join_notes(&refs, notes)?);
        }
        Ok(joins.iter().any(|joined| joined.before != joined.after))
    }

    pub(super) fn join_versions(&self, refs: &Refs, theirs: ObjectId) -> Result<Joined> {
        let id = &refs.id;
        self.join(&refs.plan, theirs, |ours| {
            let read = |tip| versions::read(&mut Objects::open(self, id), tip);
            let both = Plan::new(id.clone(), [read(ours)?, read(theirs)?].concat(), Vec::new());
            let pins = Pin::merge([self.pins_at(ours)?, self.pins_at(theirs)?].concat());
            let tree = self.tree_with_pins(both.latest().tree, &pins)?;
            let parents = &[ours, theirs];
            let author = &self.repo.identity();
            let message = &message::plain(&format!("{id}: merge"), "merge");
            self.repo.write_own_commit(&NewCommit { tree, parents, author, time: now(), message })
        })
    }

    pub(super) fn join_notes(&self, refs: &Refs, theirs: ObjectId) -> Result<Joined> {
        self.join(&refs.notes, theirs, |ours| {
            let read = |tip| Notes::read(&mut Objects::open(self, &refs.id), Some(tip));
            let mut notes = read(ours)?;
            notes.unite(&read(theirs)?);
            notes.commit(&self.repo, &[ours, theirs], &format!("{}: merge", refs.id))
        })
    }
}
