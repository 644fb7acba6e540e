//! A reviewer's edits to the text. They become one new version when the review ends.

use super::{Extent, Outcome, Seen, Session};
use crate::document::diff::{Alignment, Fate};
use crate::document::{Document, clean, replace_words};
use crate::git::merge_texts;
use crate::plan::{FilePath, ObjectId, Version};
use crate::problem::{failure, usage};
use crate::review::Subject;
use crate::review::briefing;
use crate::store::PendingEdit;
use anyhow::Result;
use std::ops::Range;
use std::sync::Arc;

/// `document` with `text` in place of `extent`.
fn replacing(document: &Document, extent: &Extent, text: &str) -> Result<String> {
    match extent {
        Extent::File => Ok(text.into()),
        Extent::Lines(lines) => Ok(document.replacing(lines.indices(document.line_count()), text)),
        Extent::Bytes(span) => splice(document.text(), span, text),
    }
}

fn splice(whole: &str, span: &Range<usize>, text: &str) -> Result<String> {
    let kept = whole.get(..span.start).zip(whole.get(span.end.max(span.start)..));
    let (before, after) = kept.ok_or_else(|| usage("that is not a part of the text", "select it again"))?;
    Ok([before, text, after].concat())
}

/// An edit of the text `then`, made to the text `now`. None if what it replaces has changed.
fn carried_forward(then: &Arc<Document>, now: &Arc<Document>, extent: &Extent, text: &str) -> Result<Option<String>> {
    let edited = replacing(then, extent, text)?;
    if let Extent::Bytes(span) = extent {
        let mapped = Alignment::new(then.clone(), now.clone()).map(span.clone());
        if mapped.fate == Fate::Kept && now.text().get(mapped.span.clone()) == then.text().get(span.clone()) {
            return splice(now.text(), &mapped.span, text).map(Some);
        }
    }
    Ok(merge_texts(then.text(), now.text(), &edited))
}

impl Session<'_> {
    pub fn edited(&self, version: &Version) -> Option<&Arc<str>> {
        self.pending.edit_of(version.commit)
    }

    /// The version's files with this review's edits.
    pub fn subject(&self, version: &Version) -> Result<Subject> {
        briefing::subject(self.workspace, version, self.edited(version))
    }

    /// The version's text with this review's edits.
    pub fn document(&self, version: &Version) -> Result<Arc<Document>> {
        briefing::document(self.workspace, version, self.edited(version))
    }

    pub(super) fn edit(
        &mut self,
        seen: &Seen,
        version: Version,
        path: &FilePath,
        extent: &Extent,
        text: &str,
    ) -> Result<Outcome> {
        let then = self.subject_seen(seen, &version)?.file(path)?.clone();
        let edited = if self.has_text_now(&version, then.text())? {
            replacing(&then, extent, text)?
        } else {
            carried_forward(&then, self.subject(&version)?.file(path)?, extent, text)?.ok_or_else(|| {
                failure("those words were edited elsewhere since you read them", "select them again in the new text")
            })?
        };
        self.set_text(&version, &edited)?;
        Ok(Outcome::on(version))
    }

    pub(super) fn replace_words(
        &mut self,
        seen: &Seen,
        version: Version,
        path: &FilePath,
        span: &Range<usize>,
        text: &str,
    ) -> Result<Outcome> {
        let splice = replace_words(self.subject_seen(seen, &version)?.file(path)?, span, text)?;
        self.edit(seen, version, path, &Extent::Bytes(splice.span), &splice.text)
    }

    pub(super) fn revert(&mut self, seen: &Seen, version: Version) -> Result<Outcome> {
        self.check_text_seen(seen, &version)?;
        self.set_text(&version, &self.workspace.store.text(&version)?)?;
        Ok(Outcome::on(version))
    }

    pub(super) fn has_text_now(&self, version: &Version, text: &str) -> Result<bool> {
        match self.edited(version) {
            Some(edited) => Ok(**edited == *text),
            None => self.workspace.store.has_text(version, text),
        }
    }

    pub(super) fn set_text(&mut self, version: &Version, text: &str) -> Result<()> {
        let earlier = self.pending.edits.iter().find(|edit| edit.of == version.commit);
        self.replace_edit(version.commit, version, text, earlier.and_then(|edit| edit.carried_from))
    }

    /// Makes `text` the edited text of `version`, and drops the edits to `replaced`.
    fn replace_edit(
        &mut self,
        replaced: ObjectId,
        version: &Version,
        text: &str,
        carried_from: Option<ObjectId>,
    ) -> Result<()> {
        let document = Document::checked(clean(text)?)?;
        let is_original = self.workspace.store.has_text(version, document.text())?;
        self.change(|pending| {
            pending.edits.retain(|edit| edit.of != version.commit && edit.of != replaced);
            if !is_original {
                pending.edits.push(PendingEdit { of: version.commit, text: document.text().into(), carried_from });
            }
        })
    }

    /// Edits follow the reviewer on to a later version, and back as far as the one where they were begun.
    fn follows_to(&self, edit: &PendingEdit, version: &Version) -> bool {
        let is_on_the_way_back = |begun: ObjectId| {
            let is_earlier = self.plan.version(edit.of).is_some_and(|now| self.plan.descends_from(now, version.commit));
            is_earlier && (version.commit == begun || self.plan.descends_from(version, begun))
        };
        self.plan.descends_from(version, edit.of) || edit.carried_from.is_some_and(is_on_the_way_back)
    }

    /// Brings this review's edits along to `version`, unless they clash with it. Says whether any came.
    pub fn carry_edits(&mut self, version: &Version) -> Result<bool> {
        let mut has_carried = false;
        for edit in self.pending.edits.clone() {
            let Some(base) = self.plan.version(edit.of).filter(|_| self.follows_to(&edit, version)) else { continue };
            if let Some(merged) =
                merge_texts(&self.workspace.store.text(base)?, self.document(version)?.text(), &edit.text)
            {
                self.replace_edit(edit.of, version, &merged, edit.carried_from.or(Some(edit.of)))?;
                has_carried = true;
            }
        }
        Ok(has_carried)
    }

    /// What to say of this review's edits that `version` does not show.
    pub fn edits_elsewhere(&self, version: &Version) -> Option<String> {
        let other = self.plan.version(self.pending.edits.iter().find(|edit| edit.of != version.commit)?.of)?;
        Some(format!(
            "Your edits to {} are not in this text. They will be kept as a version of their own.",
            other.name()
        ))
    }

    /// The name that `version` has once its edits are stored.
    pub fn coming_name(&self, version: &Version) -> String {
        match self.pending.edits.iter().position(|edit| edit.of == version.commit) {
            Some(stored_before) => self.name_of_next(stored_before),
            None => version.name(),
        }
    }

    /// The name of a version that is stored after this many others.
    pub(super) fn name_of_next(&self, stored_before: usize) -> String {
        let highest = self.plan.versions.last().map_or(0, |last| last.number);
        format!("v{}", highest as usize + 1 + stored_before)
    }
}
