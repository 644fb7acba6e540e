//! Writing comments, notes, labels and replies, and keeping what is half typed.

use super::commands::Command;
use super::{Pick, Review, Typing};
use crate::app::Remark;
use crate::config::Config;
use crate::document::{Document, diff::Side};
use crate::plan::{Action, Label, LineRange, ObjectId, Purpose, REMOVE};
use crate::problem::usage;
use crate::review::Thread;
use crate::store::Draft;
use crate::tui::entry::Entry;
use crate::tui::menu::{Item, Menu};
use anyhow::Result;
use std::sync::Arc;

pub fn describe_draft(draft: &Draft) -> String {
    match (&draft.purpose, draft.lines) {
        (Purpose::Comment { deleted_from: Some(_) }, Some(lines)) => format!("Comment on deleted {lines}"),
        (Purpose::Comment { .. }, Some(lines)) => format!("Comment on {lines}"),
        (Purpose::Comment { .. }, None) => "Note on the whole plan".into(),
        (Purpose::Edit, lines) => format!("Edit {}", lines.map(|lines| lines.to_string()).unwrap_or_default()),
        (Purpose::Rewording(_), _) => "Your comment".into(),
        (Purpose::Reply(_), _) => "Reply".into(),
    }
}

/// The quote counts, because an edit can put other text at the same line numbers.
fn is_same(a: &Draft, b: &Draft) -> bool {
    (a.on, &a.purpose, a.lines, &a.quote) == (b.on, &b.purpose, b.lines, &b.quote)
}

impl Review<'_> {
    /// The selected lines, and the version that they were deleted from if they were.
    fn subject(&self) -> Result<(LineRange, Option<ObjectId>)> {
        let (side, lines) = self
            .page
            .selected_lines()
            .ok_or_else(|| usage("The cursor is not on the plan's text.", "move to a line"))?;
        let old = self.page.base.as_ref().unwrap_or(&self.page.target);
        Ok((lines, (side == Side::Old).then_some(old.commit)))
    }

    fn quoted(&self, deleted_from: Option<ObjectId>) -> Result<Arc<Document>> {
        match deleted_from.and_then(|commit| self.session.plan.version(commit)) {
            Some(version) => self.session.app.store.document(version),
            None => Ok(self.page.sheet.document().clone()),
        }
    }

    fn draft(&self, purpose: Purpose, lines: Option<LineRange>, text: &str) -> Draft {
        let document = self.page.sheet.document();
        let is_here = !matches!(purpose, Purpose::Comment { deleted_from: Some(_) });
        let quote = lines.filter(|_| is_here).map_or("", |lines| document.lines(lines.indices(document.line_count())));
        Draft { on: self.page.target.commit, purpose, lines, quote: quote.into(), text: text.into() }
    }

    /// Opens the text box, on the draft that was left for the same thing if there is one.
    pub(super) fn begin(&mut self, purpose: Purpose, lines: Option<LineRange>, text: &str) {
        let draft = self.draft(purpose, lines, text);
        let text = self.session.drafts.iter().find(|left| is_same(left, &draft)).map_or(text, |left| &left.text);
        self.typing = Some((Entry::new(describe_draft(&draft), text), Typing::Draft(draft)));
    }

    pub(super) fn begin_comment(&mut self) -> Result<()> {
        match self.page.thread().filter(|_| self.page.selection.is_none()).cloned() {
            Some(own) if self.session.is_pending(&own.id) => {
                self.begin(Purpose::Rewording(own.id), None, &own.comment.text)
            }
            Some(other) => self.begin(Purpose::Reply(other.id), None, ""),
            None => {
                let (lines, deleted_from) = self.subject()?;
                self.begin(Purpose::Comment { deleted_from }, Some(lines), "");
            }
        }
        Ok(())
    }

    pub(super) fn begin_note(&mut self) {
        let is_own_note =
            |thread: &&Thread| thread.place.is_none() && thread.is_current && self.session.is_pending(&thread.id);
        match self.page.sheet.threads.iter().find(is_own_note).cloned() {
            Some(note) => self.begin(Purpose::Rewording(note.id), None, &note.comment.text),
            None => self.begin(Purpose::Comment { deleted_from: None }, None, ""),
        }
    }

    pub(super) fn continue_draft(&mut self) -> Result<()> {
        let Some(mut draft) = self.session.drafts.pop() else { return Ok(()) };
        if let Some(version) =
            self.session.plan.version(draft.on).filter(|version| version.commit != self.page.target.commit)
        {
            self.go_to_version(version.clone())?;
        }
        let document = self.page.sheet.document().clone();
        let has_moved = |lines: &LineRange| document.lines(lines.indices(document.line_count())) != draft.quote;
        if draft.lines.is_some_and(|lines| !draft.quote.is_empty() && has_moved(&lines)) {
            draft.lines = document
                .text()
                .find(&draft.quote)
                .map(|at| LineRange::of(document.lines_of(&(at..at + draft.quote.len()))));
        }
        // With its lines or its comment gone, the text can still be sent as a comment or a note.
        if matches!(&draft.purpose, Purpose::Rewording(id) if !self.session.is_pending(id))
            || draft.purpose == Purpose::Edit && draft.lines.is_none()
        {
            draft.purpose = Purpose::Comment { deleted_from: None };
        }
        if let Some(lines) = draft.lines.filter(|_| !draft.quote.is_empty()) {
            self.page.reveal(self.page.sheet.position(lines.0 as usize - 1));
        }
        self.session.drafts.push(self.draft(draft.purpose.clone(), draft.lines, &draft.text));
        self.begin(draft.purpose, draft.lines, "");
        Ok(())
    }

    /// `draft.text` is what the box opened with, which is no draft.
    pub(super) fn keep_draft(&mut self, draft: &Draft, text: &str) -> Result<()> {
        self.session.drafts.retain(|other| !is_same(other, draft));
        if text != draft.text && !text.trim().is_empty() {
            self.session.drafts.push(Draft { text: text.into(), ..draft.clone() });
        }
        self.session.save_drafts()
    }

    pub(super) fn save_draft(&mut self, draft: &Draft, text: &str) -> Result<()> {
        let (target, is_blank) = (self.page.target.clone(), text.trim().is_empty());
        match &draft.purpose {
            Purpose::Edit => self.apply_edit(draft.lines, text)?,
            Purpose::Rewording(id) => match self.page.sheet.threads.iter().find(|thread| thread.id == *id) {
                Some(thread) if is_blank && thread.comment.label.is_none() => self.session.delete(&target, thread)?,
                _ => self.session.reword(id, text)?,
            },
            _ if is_blank => {}
            Purpose::Reply(to) => self.session.reply(&target, to, text)?,
            &Purpose::Comment { deleted_from } => {
                let remark = Remark { text: text.into(), lines: draft.lines, deleted_from, ..Remark::default() };
                self.session.comment(&target, &self.quoted(deleted_from)?, remark)?;
            }
        }
        self.keep_draft(draft, "")?;
        self.update_and_show_last(matches!(draft.purpose, Purpose::Comment { .. }) && !is_blank)
    }

    /// After a new comment the cursor stays on the text, with the comment in view. A note is shown at the top.
    fn update_and_show_last(&mut self, is_new: bool) -> Result<()> {
        self.page.update_threads(&self.session)?;
        let Some(thread) = self.page.sheet.threads.last().filter(|_| is_new) else { return Ok(()) };
        let (is_note, cursor) = (thread.place.is_none(), self.page.view.cursor);
        if let Some(row) = self.page.row_of_thread(&thread.id) {
            self.page.view.cursor = super::viewport::Spot { row, sub: 0 };
            self.page.settle();
            self.page.view.cursor = if is_note { self.page.view.cursor } else { cursor };
        }
        Ok(())
    }

    pub(super) fn choose_label(&mut self) -> Result<()> {
        let (lines, _) = self.subject()?;
        let item = |label: Label| Item::new(Pick::Label(label.clone()), label.name, label.instruction);
        let items = Config::load()?.labels().into_iter().filter(|label| label.name != REMOVE).map(item);
        self.menu = Some(Menu::new(format!("Label {lines}"), items.collect(), 0).numbered());
        Ok(())
    }

    pub(super) fn label(&mut self, label: Label) -> Result<()> {
        let (lines, deleted_from) = self.subject()?;
        let remark = Remark { label: Some(label), lines: Some(lines), deleted_from, ..Remark::default() };
        self.session.comment(&self.page.target, &self.quoted(deleted_from)?, remark)?;
        self.update_and_show_last(true)
    }

    /// Striking out the same lines again takes it back.
    pub(super) fn strike(&mut self) -> Result<()> {
        let (lines, deleted_from) = self.subject()?;
        let is_own_strike = |thread: &&Thread| {
            thread.comment.label.as_deref() == Some(REMOVE)
                && thread.lines() == Some(lines)
                && self.session.is_pending(&thread.id)
        };
        match self.page.sheet.threads.iter().find(is_own_strike) {
            _ if deleted_from.is_some() => Err(usage("These lines are already gone.", "press f to comment on that")),
            Some(strike) => {
                self.session.delete(&self.page.target, strike).and_then(|()| self.update_and_show_last(false))
            }
            None => self.label(Config::load()?.label(REMOVE)?),
        }
    }

    pub(super) fn on_thread(&mut self, command: Command) -> Result<()> {
        let thread = self
            .page
            .thread()
            .cloned()
            .ok_or_else(|| usage("The cursor is not on a comment.", "j goes to the next one"))?;
        let (target, to) = (self.page.target.clone(), thread.id.clone());
        match command {
            Command::Reply => self.begin(Purpose::Reply(to), None, ""),
            Command::Delete => self.session.delete(&target, &thread)?,
            _ if thread.resolved_by.is_some() => self.session.add(target.commit, Action::Reopen { to })?,
            _ => self.session.add(target.commit, Action::Resolve { to })?,
        }
        self.update_and_show_last(false)
    }
}
