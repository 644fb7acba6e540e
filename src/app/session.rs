//! A review in progress. Each change is in the journal before the call returns, and can be undone until the end.

use super::comments::tidy;
use super::settle::{Ending, move_drafts};
use super::{App, Exit, Remark};
use crate::document::diff::Alignment;
use crate::document::{Document, clean};
use crate::git::merge_texts;
use crate::plan::{Action, Actor, LineRange, Noted, ObjectId, Plan, PlanId, Version};
use crate::problem::failure;
use crate::review::Thread;
use crate::store::{Draft, Journal, Pending, PendingEdit, Tips};
use anyhow::Result;
use std::sync::Arc;

/// What arrived from outside since the last look.
pub struct News {
    pub versions: usize,
    pub remarks: usize,
}

pub struct Session<'a> {
    pub app: &'a App,
    /// With this review's events and those of any other in progress.
    pub plan: Plan,
    pub drafts: Vec<Draft>,
    me: Actor,
    stored: Plan,
    tips: Option<Tips>,
    others: Pending,
    pending: Pending,
    earlier: Vec<Pending>,
    /// None until there is something to keep, so that reading writes nothing.
    journal: Option<Journal>,
}

impl<'a> Session<'a> {
    /// Takes up whatever killed reviews of this plan left.
    pub fn open(app: &'a App, id: &PlanId) -> Result<Session<'a>> {
        let (mut journals, mut pending, mut drafts) =
            (app.store.abandoned_journals(id), Pending::default(), Vec::new());
        for journal in &journals {
            let (mut left, mut typed) = (journal.pending()?, journal.drafts());
            // Two edits of one version cannot both be the text on screen, so the later one goes into git now.
            if left.edits.iter().any(|edit| pending.edit_of(edit.of).is_some()) {
                move_drafts(&mut typed, &app.store_review(id, &std::mem::take(&mut left), Ending::Killed)?);
            }
            pending.events.extend(left.events);
            pending.edits.extend(left.edits);
            drafts.extend(typed);
        }
        let journal = journals.pop();
        if let Some(kept) = journal.as_ref().filter(|_| !journals.is_empty()) {
            kept.save(&pending).and_then(|()| kept.save_drafts(&drafts))?;
            journals.iter().try_for_each(|old| old.save(&Pending::default()).and_then(|()| old.save_drafts(&[])))?;
        }
        let (others, tips) = (app.store.pending(id, journal.as_ref())?, app.store.tips(id)?);
        let (stored, me) = (app.store.load(id)?, app.actor());
        let mut session =
            Session { app, plan: stored.clone(), drafts, me, stored, tips, others, pending, earlier: vec![], journal };
        session.combine();
        Ok(session)
    }

    fn combine(&mut self) {
        self.plan = self.stored.clone();
        self.plan.add_pending(&self.others.events);
        self.plan.add_pending(&self.pending.events);
    }

    /// Picks up what others have written. None if nothing changed.
    pub fn refresh(&mut self) -> Result<Option<News>> {
        let store = &self.app.store;
        let Some(id) = store.follow_aliases(self.plan.id.clone())? else { return Ok(None) };
        let (others, tips) = (store.pending(&id, self.journal.as_ref())?, store.tips(&id)?);
        if (&others, tips, &id) == (&self.others, self.tips, &self.plan.id) {
            return Ok(None);
        }
        let remarks = |plan: &Plan| {
            plan.events.iter().filter(|n| matches!(n.event.action, Action::Comment(_) | Action::Reply { .. })).count()
        };
        let before = (self.plan.versions.len(), remarks(&self.plan));
        (self.stored, self.others, self.tips) = (store.load(&id)?, others, tips);
        self.combine();
        Ok(Some(News {
            versions: self.plan.versions.len().saturating_sub(before.0),
            remarks: remarks(&self.plan).saturating_sub(before.1),
        }))
    }

    fn journal(&mut self) -> Result<&Journal> {
        let journal = self.journal.take().map_or_else(|| self.app.store.new_journal(&self.plan.id), Ok)?;
        Ok(self.journal.insert(journal))
    }

    /// If the journal cannot be written, the change stands in memory, and `unsaved` has its text.
    fn replace(&mut self, pending: Pending) -> Result<()> {
        self.pending = pending.clone();
        self.combine();
        self.journal()?.save(&pending)
    }

    fn change(&mut self, change: impl FnOnce(&mut Pending)) -> Result<()> {
        let mut pending = self.pending.clone();
        change(&mut pending);
        self.earlier.push(self.pending.clone());
        self.replace(pending)
    }

    /// False if there was nothing to undo.
    pub fn undo(&mut self) -> Result<bool> {
        self.earlier.pop().map_or(Ok(false), |pending| self.replace(pending).map(|()| true))
    }

    pub fn save_drafts(&mut self) -> Result<()> {
        let drafts = self.drafts.clone();
        if drafts.is_empty() && self.journal.is_none() { Ok(()) } else { self.journal()?.save_drafts(&drafts) }
    }

    pub fn add(&mut self, on: ObjectId, action: Action) -> Result<()> {
        let noted = Noted::new(on, self.me.clone(), action);
        self.change(|pending| pending.events.push(noted))
    }

    /// `quoted` is the text that the remark's lines are in, as it is on screen.
    pub fn comment(&mut self, version: &Version, quoted: &Arc<Document>, remark: Remark) -> Result<()> {
        let mut comment = remark.into_comment(quoted)?;
        if let Some(lines) = comment.lines.filter(|_| comment.deleted_from.is_none() && self.edited(version).is_some())
        {
            let back = Alignment::new(quoted.clone(), self.app.store.document(version)?);
            let span = back.map(quoted.span(lines.indices(quoted.line_count()))).span;
            comment.lines = Some(LineRange::of(back.new.lines_of(&span)));
        }
        self.add(version.commit, Action::Comment(comment))
    }

    pub fn reply(&mut self, version: &Version, to: &str, text: &str) -> Result<()> {
        self.add(version.commit, Action::Reply { text: tidy(text, false)?, to: to.into() })
    }

    /// Whether this review made the event, so that it can still be changed.
    pub fn is_pending(&self, id: &str) -> bool {
        self.pending.events.iter().any(|noted| noted.event.id == id)
    }

    pub fn reword(&mut self, id: &str, text: &str) -> Result<()> {
        let text = tidy(text, true)?;
        self.change(|pending| {
            for noted in pending.events.iter_mut().filter(|noted| noted.event.id == id) {
                if let Action::Comment(comment) = &mut noted.event.action {
                    comment.text.clone_from(&text);
                }
            }
        })
    }

    /// A comment from this review vanishes without trace. One that is in git is retracted.
    pub fn delete(&mut self, version: &Version, thread: &Thread) -> Result<()> {
        if self.is_pending(&thread.id) {
            let stays = |noted: &Noted| noted.event.id != thread.id && noted.event.action.thread() != Some(&thread.id);
            return self.change(|pending| pending.events.retain(stays));
        }
        if thread.by.author != self.me.author {
            return Err(failure("only its author can delete a comment", "resolve it instead"));
        }
        self.add(version.commit, Action::Retract { to: thread.id.clone() })
    }

    pub fn edited(&self, version: &Version) -> Option<&Arc<str>> {
        self.pending.edit_of(version.commit)
    }

    /// The version's text with this review's edits.
    pub fn document(&self, version: &Version) -> Result<Arc<Document>> {
        self.app.document(version, self.edited(version))
    }

    pub fn edit(&mut self, version: &Version, text: &str) -> Result<()> {
        self.edit_in_place_of(version.commit, version, text)
    }

    /// Also drops the edits to `replaced`.
    fn edit_in_place_of(&mut self, replaced: ObjectId, version: &Version, text: &str) -> Result<()> {
        let document = Document::checked(clean(text)?)?;
        let is_original = self.app.store.has_text(version, document.text())?;
        let edit = (!is_original).then(|| PendingEdit { of: version.commit, text: document.text().into() });
        self.change(|pending| {
            pending.edits.retain(|edit| edit.of != version.commit && edit.of != replaced);
            pending.edits.extend(edit);
        })
    }

    /// Brings the edits to earlier versions along to `version`, unless they clash with it. Says whether any came.
    pub fn carry_edits(&mut self, version: &Version) -> Result<bool> {
        let mut has_carried = false;
        for edit in self.pending.edits.clone() {
            if let Some(base) = self.plan.version(edit.of).filter(|_| self.plan.descends_from(version, edit.of))
                && let Some(merged) =
                    merge_texts(&self.app.store.text(base)?, self.document(version)?.text(), &edit.text)
            {
                self.edit_in_place_of(edit.of, version, &merged)?;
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

    /// The version that this user read last before `version`; else the one that it revises.
    pub fn last_reviewed<'p>(&'p self, version: &'p Version) -> Option<&'p Version> {
        self.last_read(version).or(self.plan.parent(version))
    }

    /// Whether even the unchanged text of `version` is new to this user, so that none of it may be folded away.
    pub fn is_all_new(&self, version: &Version) -> bool {
        self.last_read(version).is_none()
    }

    fn last_read<'p>(&'p self, version: &'p Version) -> Option<&'p Version> {
        let mut read = self.app.store.seen();
        read.extend(self.plan.events.iter().filter(|noted| noted.event.by == self.me).map(|noted| noted.on));
        let is_read = |v: &&Version| read.contains(&v.commit) || (v.is_reviewers_edit() && v.author == self.me.author);
        self.plan.lineage(version).skip(1).find(is_read)
    }

    pub fn mark_seen(&self, version: &Version) {
        self.app.store.mark_seen([version.commit].into_iter().chain(self.tips.and_then(|tips| tips.notes)));
    }

    /// The name that `version` has once its edits are stored.
    pub fn coming_name(&self, version: &Version) -> String {
        let before = self.pending.edits.iter().position(|edit| edit.of == version.commit);
        let highest = self.plan.versions.last().map_or(0, |last| last.number);
        before.map_or(version.name(), |before| format!("v{}", highest + 1 + before as u32))
    }

    /// The hand-off list, and whether the review asks for a revision.
    pub fn exits(&self, version: &Version) -> Result<(Vec<Exit>, bool)> {
        let is_asked = self.app.is_asked(&self.plan, version, self.edited(version))?;
        Ok((self.app.exits(&self.plan, version, &self.coming_name(version), is_asked)?, is_asked))
    }

    /// Puts the review into git, and returns `version`, or the version made from its edits. With `exactly`, that
    /// holds the text on screen and no other review's edits, as it must for an approval or a build.
    pub fn finish(&mut self, version: &Version, exactly: bool) -> Result<Version> {
        self.refresh()?;
        let ending = if exactly { Ending::Deciding(version.commit) } else { Ending::On(version.commit) };
        let made = self.app.store_review(&self.plan.id, &self.pending, ending)?;
        move_drafts(&mut self.drafts, &made);
        self.save_drafts()?;
        if !self.pending.is_empty() {
            self.earlier.clear();
            self.replace(Pending::default())?;
        }
        self.refresh()?;
        let result = made.into_iter().find(|(of, _)| *of == version.commit).map_or(version.clone(), |(_, made)| made);
        self.mark_seen(version);
        self.mark_seen(&result);
        Ok(result)
    }

    pub fn waiting_agent(&self) -> Option<String> {
        self.app.store.waiting_agent(&self.plan.id)
    }

    /// Puts what was said into git now, and leaves the edits for the end of the review.
    pub fn store_events(&mut self) -> Result<()> {
        if !self.pending.events.is_empty() {
            self.app.store.append(&self.plan.id, &self.pending.events)?;
            self.earlier.clear();
            self.replace(Pending { events: Vec::new(), ..self.pending.clone() })?;
        }
        self.refresh().map(drop)
    }

    /// Records that the version was read to the end, so that its brief does not call it unreviewed.
    pub fn conclude(&mut self, version: &Version, exactly: bool) -> Result<Version> {
        if self.waiting_agent().is_some() || !self.plan.events_on(version).any(|noted| noted.event.by == self.me) {
            self.add(version.commit, Action::Review)?;
        }
        self.finish(version, exactly)
    }

    /// Stores the review so far. The approval itself stays in the journal, so that a slip of the finger can be undone.
    pub fn approve(&mut self, version: &Version) -> Result<Version> {
        let approved = self.finish(version, true)?;
        let approval = self.app.new_approval(&self.plan, &approved, "")?;
        self.stored.own_approvals.extend(self.app.store.own_approvals(&self.plan.id));
        self.change(|pending| pending.events.push(approval)).map(|()| approved)
    }

    /// What was typed and is in neither git nor the journal, to print when both have failed.
    pub fn unsaved(&self) -> Vec<String> {
        if self.journal.as_ref().is_some_and(|journal| journal.pending().is_ok_and(|kept| kept == self.pending)) {
            return Vec::new();
        }
        let said = self.pending.events.iter().filter_map(|noted| match &noted.event.action {
            Action::Comment(c) => {
                Some(format!("{}: {}", c.lines.map_or("note".into(), |lines| lines.to_string()), c.text))
            }
            Action::Reply { text, to } => Some(format!("reply to {to}: {text}")),
            _ => None,
        });
        let edits = self.pending.edits.iter().map(|edit| edit.text.to_string());
        said.chain(edits).chain(self.drafts.iter().map(|draft| draft.text.clone())).collect()
    }
}
