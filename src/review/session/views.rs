//! What a reviewer has been shown, so that a command can be held against it.

use super::{Seen, Session};
use crate::document::Document;
use crate::document::diff::line_edits;
use crate::plan::{ContentHash, Version};
use crate::problem::failure;
use crate::review::briefing;
use crate::review::compare;
use crate::review::context;
use crate::review::journal;
use crate::review::lost_work;
use crate::review::{Contents, Subject, Summary, SummaryItem};
use crate::text::{count, one_line};
use anyhow::Result;
use std::collections::VecDeque;
use std::sync::Arc;

/// How many texts and summaries are kept for tabs that still show them.
const REMEMBERED: usize = 16;
/// How many changes a refusal lists.
const LISTED: usize = 5;

/// The latest things shown, newest first, each under its digest.
pub(super) struct Recent<T>(VecDeque<(String, T)>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Recent(VecDeque::new())
    }
}

impl<T> Recent<T> {
    fn remember(&mut self, digest: &str, shown: T) {
        self.0.retain(|(other, _)| other != digest);
        self.0.push_front((digest.into(), shown));
        self.0.truncate(REMEMBERED);
    }

    fn get(&self, digest: &str) -> Option<&T> {
        self.0.iter().find(|(other, _)| other == digest).map(|(_, shown)| shown)
    }
}

fn stale(what: &str, mut changes: Vec<String>) -> anyhow::Error {
    let more = changes.len().saturating_sub(LISTED);
    changes.truncate(LISTED);
    if more > 0 {
        changes.push(format!("and {}", count(more, "other change")));
    }
    let list: String = changes.iter().map(|change| format!("\n  {change}")).collect();
    let colon = if list.is_empty() { "" } else { ":" };
    failure(format!("nothing was decided, because {what} since you read it{colon}{list}"), "read it again, then decide")
}

fn in_one_line(item: &SummaryItem) -> String {
    one_line(&format!("{}: {}", item.heading, item.text), 160)
}

impl Session<'_> {
    /// Notes that `document` is on screen as the text of `version`.
    pub fn see(&mut self, version: &Version, document: &Arc<Document>) -> Seen {
        let subject = Subject::of_one(document.clone());
        let text = subject.digest();
        self.shown_texts.remember(&text, subject);
        Seen { version: version.commit, text, summary: None }
    }

    /// The same for a front end that shows no text, and so acts on the version as it is now.
    pub fn see_now(&mut self, version: &Version) -> Result<Seen> {
        Ok(self.see(version, &self.document(version)?))
    }

    /// What to show before an approval of the text `seen`, and the view to approve with once that is shown.
    pub fn summary(&mut self, seen: &Seen) -> Result<(Summary, Seen)> {
        let version = self.version(seen.version)?;
        let contents = self.contents(seen, &version)?;
        let items = contents.items(&self.me);
        let digest = self.digest_of(&contents, &version, &items);
        self.shown_summaries.remember(&digest, items.clone());
        let name = self.name_with_text(&version, contents.strike_outs.document.text())?;
        Ok((Summary { version: name, items }, Seen { summary: Some(digest), ..seen.clone() }))
    }

    /// The name of the version that holds `text`, once that is stored as this review's edit of `version`.
    pub(super) fn name_with_text(&self, version: &Version, text: &str) -> Result<String> {
        let candidates = [version].into_iter().chain(self.plan.edited_successors(version));
        if let Some(existing) = journal::with_text(self.workspace, candidates, text)? {
            return Ok(existing.name());
        }
        if self.has_text_now(version, text)? {
            return Ok(self.coming_name(version));
        }
        let other_edits = self.pending.edits.iter().filter(|edit| edit.of != version.commit);
        Ok(self.name_of_next(other_edits.count()))
    }

    pub(super) fn contents(&self, seen: &Seen, version: &Version) -> Result<Contents> {
        let document = self.subject_seen(seen, version)?.files()[0].document.clone();
        let threads = compare::threads(self.workspace, &self.plan, version, &document)?;
        let pins = context::pins_with(self.workspace, self.workspace.store.pin_list_at(&self.plan.id, self.tips)?)?;
        let undone_edits = lost_work::undone(self.workspace, &self.plan, version, &document)?;
        Ok(Contents::of(&self.plan, version, &document, threads, pins, undone_edits))
    }

    fn digest_of(&self, contents: &Contents, version: &Version, items: &[SummaryItem]) -> String {
        let covers = contents.coverage(&self.plan, version, &self.me);
        ContentHash::of(&(items, covers.events, covers.pins)).to_string()
    }

    /// The files as the command's author had them.
    pub(super) fn subject_seen(&self, seen: &Seen, version: &Version) -> Result<Subject> {
        if let Some(subject) = self.shown_texts.get(&seen.text) {
            return Ok(subject.clone());
        }
        for subject in [self.subject(version)?, briefing::subject(self.workspace, version, None)?] {
            if subject.digest() == seen.text {
                return Ok(subject);
            }
        }
        Err(failure("the text was edited since you read it", "select the words again in the new text"))
    }

    /// How the text differs by now from the one `seen`. None if it does not, and empty if that one is forgotten.
    pub(super) fn text_changes(&self, seen: &Seen, version: &Version) -> Result<Option<Vec<String>>> {
        let Ok(then) = self.subject_seen(seen, version) else { return Ok(Some(Vec::new())) };
        let then = &then.files()[0].document;
        if self.has_text_now(version, then.text())? {
            return Ok(None);
        }
        let edits = line_edits(then, &*self.document(version)?);
        Ok(Some(edits.iter().map(|edit| format!("line {}: an edit {}", edit.line, edit.describe())).collect()))
    }

    pub(super) fn check_text_seen(&self, seen: &Seen, version: &Version) -> Result<()> {
        match self.text_changes(seen, version)? {
            Some(changes) => Err(stale(&format!("the text of {} has changed", version.name()), changes)),
            None => Ok(()),
        }
    }

    /// Fails as a decision on the text `seen` would, so that nobody reads a summary in vain.
    pub fn check_is_current(&mut self, seen: &Seen) -> Result<()> {
        let version = self.version(seen.version)?;
        self.carry_edits(&version)?;
        self.check_text_seen(seen, &version)
    }

    pub(super) fn check_summary_seen(&self, seen: &Seen, version: &Version, contents: &Contents) -> Result<()> {
        let now = contents.items(&self.me);
        if seen.summary.as_ref() == Some(&self.digest_of(contents, version, &now)) {
            return Ok(());
        }
        let then = seen.summary.as_ref().and_then(|digest| self.shown_summaries.get(digest));
        let then = then.map_or(&[][..], Vec::as_slice);
        let added = now.iter().filter(|item| !then.contains(item)).map(|item| format!("now: {}", in_one_line(item)));
        let gone = then.iter().filter(|item| !now.contains(item)).map(|item| format!("was: {}", in_one_line(item)));
        Err(stale(&format!("what goes with {} has changed", version.name()), added.chain(gone).collect()))
    }

    /// The version that this user opened last before `version`; else the one that it revises.
    pub fn last_reviewed<'p>(&'p self, version: &'p Version) -> Option<&'p Version> {
        self.last_read(version).or(self.plan.parent(version))
    }

    /// Whether even the unchanged text of `version` is new to this user, so that none of it may be folded away.
    pub fn is_all_new(&self, version: &Version) -> bool {
        self.last_read(version).is_none()
    }

    /// Whether this user has opened `version`. Nothing else makes it read.
    pub fn is_read(&self, version: &Version) -> bool {
        self.workspace.store.seen().contains(&version.commit)
    }

    fn last_read<'p>(&'p self, version: &'p Version) -> Option<&'p Version> {
        let opened = self.workspace.store.seen();
        self.plan.lineage(version).skip(1).find(|earlier| opened.contains(&earlier.commit))
    }

    /// Records that `version` has been opened.
    pub fn mark_seen(&self, version: &Version) {
        self.workspace.store.mark_seen([version.commit].into_iter().chain(self.tips.and_then(|tips| tips.notes)));
    }
}
