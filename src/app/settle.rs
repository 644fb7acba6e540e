//! Putting a finished review into git.

use super::App;
use crate::document::Document;
use crate::git::merge_texts;
use crate::plan::{HUMAN, ObjectId, Origin, Plan, PlanId, Version};
use crate::store::{NewVersion, Pending, PendingEdit};
use anyhow::Result;
use std::sync::Arc;

impl App {
    /// Ends the reviews of this plan that were killed. Their drafts stay for the next review to open.
    pub(super) fn settle(&self, id: &PlanId) -> Result<()> {
        for journal in self.store.abandoned_journals(id) {
            self.store_review(id, &journal.pending()?, true)?;
            journal.save(&Pending::default())?;
        }
        Ok(())
    }

    /// Returns each edited version with the version that now holds its edits. Running it twice changes nothing.
    /// With `may_merge`, edits join those that another review made to the same version.
    pub(super) fn store_review(
        &self,
        id: &PlanId,
        pending: &Pending,
        may_merge: bool,
    ) -> Result<Vec<(ObjectId, Version)>> {
        self.store.append(id, &pending.events)?;
        let mut made = Vec::new();
        for edit in &pending.edits {
            let mut existing = None;
            let decide = |plan: Option<&Plan>| {
                let Some((plan, base)) = plan.and_then(|plan| Some((plan, plan.version(edit.of)?))) else {
                    return Ok(None);
                };
                let (parent, text) = self.edit_onto(plan, base, edit, may_merge)?;
                existing = self.with_text(plan.edited_successors(base).into_iter().chain([parent]), &text)?.cloned();
                let origin = Origin {
                    source: HUMAN.into(),
                    dir: parent.origin.dir.clone(),
                    base: parent.origin.base,
                    ..Origin::default()
                };
                let new = NewVersion::revising(
                    Some(parent),
                    Arc::new(Document::parse(text)),
                    origin,
                    self.store.repo.identity(),
                );
                Ok(existing.is_none().then_some(new))
            };
            let added = self.store.add_version(id, decide, |_| Ok(()))?;
            made.extend(added.or(existing).map(|version| (edit.of, version)));
        }
        Ok(made)
    }

    /// The version that an edit revises, and its text then.
    fn edit_onto<'a>(
        &self,
        plan: &'a Plan,
        base: &'a Version,
        edit: &PendingEdit,
        may_merge: bool,
    ) -> Result<(&'a Version, String)> {
        if let Some(other) = plan.edited_successors(base).pop().filter(|_| may_merge)
            && let Some(merged) = merge_texts(&self.store.text(base)?, &self.store.text(other)?, &edit.text)
        {
            return Ok((other, merged));
        }
        Ok((base, edit.text.to_string()))
    }

    /// The first of `versions` that has exactly this text.
    pub(super) fn with_text<'a>(
        &self,
        versions: impl IntoIterator<Item = &'a Version>,
        text: &str,
    ) -> Result<Option<&'a Version>> {
        let wanted = self.store.repo.blob_id(text.as_bytes())?;
        for version in versions {
            if self.store.text_id(version)? == wanted {
                return Ok(Some(version));
            }
        }
        Ok(None)
    }
}
