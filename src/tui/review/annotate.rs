//! Writing comments, notes, labels and replies, and keeping what is half typed.

use super::commands::Command;
use super::viewport::ScreenLine;
use super::{MenuAction, Review, Typing};
use crate::config::Config;
use crate::document::diff::Side;
use crate::plan::{Label, LineRange, ObjectId, Purpose, REMOVE};
use crate::problem::usage;
use crate::review::Thread;
use crate::review::session::{self, Anchor, Draft};
use crate::tui::entry::Entry;
use crate::tui::menu::{Item, Menu};
use anyhow::Result;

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
    a.on == b.on && a.purpose == b.purpose && a.lines == b.lines && a.quote == b.quote
}

impl Review<'_> {
    /// The selected lines. If they are deleted lines, also the version that last had them.
    fn selected_place(&self) -> Result<(LineRange, Option<ObjectId>)> {
        let (side, lines) = self
            .page
            .selected_lines()
            .ok_or_else(|| usage("The cursor is not on the plan's text.", "move to a line"))?;
        let old = self.page.base.as_ref().unwrap_or(&self.page.target);
        Ok((lines, (side == Side::Old).then_some(old.commit)))
    }

    /// The id and the text of the last thing in a thread that this user wrote themselves.
    fn last_own_remark(&self, thread: &Thread) -> Option<(String, String)> {
        let me = self.session.actor();
        let reply = thread.replies.iter().rfind(|reply| reply.by == *me).map(|reply| (&reply.id, &reply.text));
        let (id, text) = reply.or((thread.by == *me).then_some((&thread.id, &thread.comment.text)))?;
        Some((id.clone(), text.clone()))
    }

    fn comment(
        &mut self,
        text: &str,
        label: Option<String>,
        place: Option<(LineRange, Option<ObjectId>)>,
    ) -> Result<()> {
        let anchor = place.map(|(lines, deleted_from)| Anchor { deleted_from, ..Anchor::lines(lines) });
        self.send(session::Command::Comment { text: text.into(), label, anchor }).map(drop)
    }

    fn draft(&self, purpose: Purpose, lines: Option<LineRange>, text: &str) -> Draft {
        let document = self.page.diff_view.document();
        let is_here = !matches!(purpose, Purpose::Comment { deleted_from: Some(_) });
        let quote = lines.filter(|_| is_here).map_or("", |lines| document.lines(lines.indices(document.line_count())));
        Draft { on: self.page.target.commit, purpose, lines, quote: quote.into(), text: text.into() }
    }

    /// Opens the text box, on the draft that was left for the same thing if there is one.
    pub(super) fn begin(&mut self, purpose: Purpose, lines: Option<LineRange>, text: &str) {
        let draft = self.draft(purpose, lines, text);
        let text = self.session.drafts.iter().find(|saved| is_same(saved, &draft)).map_or(text, |saved| &saved.text);
        self.typing = Some((Entry::new(describe_draft(&draft), text), Typing::Draft(draft)));
    }

    pub(super) fn begin_comment(&mut self) -> Result<()> {
        match self.page.thread().filter(|_| self.page.selection.is_none()).cloned() {
            Some(thread) => match self.last_own_remark(&thread) {
                // Reword the user's last remark, unless someone has answered it. Then `f` replies.
                Some((id, text)) if thread.replies.last().is_none_or(|last| last.id == id) => {
                    self.begin(Purpose::Rewording(id), None, &text)
                }
                _ => self.begin(Purpose::Reply(thread.discussion.id), None, ""),
            },
            None => {
                let (lines, deleted_from) = self.selected_place()?;
                self.begin(Purpose::Comment { deleted_from }, Some(lines), "");
            }
        }
        Ok(())
    }

    pub(super) fn begin_note(&mut self) {
        let is_own_note =
            |thread: &&Thread| thread.place.is_none() && thread.is_current && self.session.is_pending(&thread.id);
        match self.page.diff_view.threads.iter().find(is_own_note).cloned() {
            Some(note) => self.begin(Purpose::Rewording(note.id.clone()), None, &note.comment.text),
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
        let document = self.page.diff_view.document().clone();
        let has_moved = |lines: &LineRange| document.lines(lines.indices(document.line_count())) != draft.quote;
        if draft.lines.is_some_and(|lines| !draft.quote.is_empty() && has_moved(&lines)) {
            draft.lines = document
                .text()
                .find(&draft.quote)
                .map(|at| LineRange::of(document.lines_of(&(at..at + draft.quote.len()))));
        }
        // With its lines or its comment gone, the text can still be sent as a comment or a note.
        if matches!(&draft.purpose, Purpose::Rewording(id) | Purpose::Reply(id) if !self.session.plan.snapshot().has_remark(id))
            || draft.purpose == Purpose::Edit && draft.lines.is_none()
        {
            draft.purpose = Purpose::Comment { deleted_from: None };
        }
        if let Some(lines) = draft.lines.filter(|_| !draft.quote.is_empty()) {
            self.page.reveal(self.page.diff_view.position(lines.0 as usize - 1));
        }
        self.session.drafts.push(self.draft(draft.purpose.clone(), draft.lines, &draft.text));
        self.begin(draft.purpose, draft.lines, "");
        Ok(())
    }

    /// Saves half-typed text. If it is blank, or still what the box opened with (`draft.text`), the draft is dropped.
    pub(super) fn keep_draft(&mut self, draft: &Draft, text: &str) -> Result<()> {
        self.session.drafts.retain(|other| !is_same(other, draft));
        if text != draft.text && !text.trim().is_empty() {
            self.session.drafts.push(Draft { text: text.into(), ..draft.clone() });
        }
        self.session.save_drafts()
    }

    pub(super) fn save_draft(&mut self, draft: &Draft, text: &str) -> Result<()> {
        let is_blank = text.trim().is_empty();
        let has_label = |id: &str| {
            self.page.diff_view.threads.iter().any(|thread| thread.id == id && thread.comment.label.is_some())
        };
        match draft.purpose.clone() {
            Purpose::Edit => self.apply_edit(draft.lines, text)?,
            Purpose::Rewording(to) if is_blank && !has_label(&to) => {
                self.send(session::Command::Delete { to })?;
            }
            Purpose::Rewording(to) if text != draft.text => {
                self.send(session::Command::Reword { to, text: text.into() })?;
            }
            Purpose::Reply(to) if !is_blank => {
                self.send(session::Command::Reply { to, text: text.into(), resolve: false })?;
            }
            Purpose::Comment { deleted_from } if !is_blank => {
                self.comment(text, None, draft.lines.map(|lines| (lines, deleted_from)))?;
            }
            _ => {}
        }
        self.keep_draft(draft, "")?;
        self.update_and_show_last(matches!(draft.purpose, Purpose::Comment { .. }) && !is_blank)
    }

    /// After a new comment the cursor stays on the text, with the comment in view. A note is shown at the top.
    fn update_and_show_last(&mut self, is_new: bool) -> Result<()> {
        self.page.update_threads(&self.session)?;
        let Some(thread) = self.page.diff_view.threads.last().filter(|_| is_new) else { return Ok(()) };
        let is_note = thread.place.is_none();
        let cursor = self.page.view.cursor;
        if let Some(row) = self.page.row_of_thread(&thread.id) {
            self.page.view.cursor = ScreenLine { row, sub: 0 };
            self.page.scroll_to_cursor();
            if !is_note {
                self.page.view.cursor = cursor;
            }
        }
        Ok(())
    }

    pub(super) fn choose_label(&mut self) -> Result<()> {
        let (lines, _) = self.selected_place()?;
        let item = |label: Label| Item::new(MenuAction::Label(label.clone()), label.name, label.instruction);
        let items = Config::load()?.labels().into_iter().filter(|label| label.name != REMOVE).map(item);
        self.menu = Some(Menu::new(format!("Label {lines}"), items.collect(), 0).numbered());
        Ok(())
    }

    pub(super) fn label(&mut self, label: Label) -> Result<()> {
        self.comment("", Some(label.name), Some(self.selected_place()?))?;
        self.update_and_show_last(true)
    }

    /// Striking out the same lines again takes it back.
    pub(super) fn strike(&mut self) -> Result<()> {
        let (lines, deleted_from) = self.selected_place()?;
        let is_own_strike = |thread: &&Thread| {
            thread.comment.label.as_deref() == Some(REMOVE)
                && thread.lines() == Some(lines)
                && self.session.is_pending(&thread.id)
        };
        if deleted_from.is_some() {
            return Err(usage("These lines are already gone.", "press f to comment on that"));
        }
        match self.page.diff_view.threads.iter().find(is_own_strike) {
            Some(strike) => {
                self.send(session::Command::Delete { to: strike.id.clone() })?;
                self.update_and_show_last(false)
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
        let to = thread.id.clone();
        match command {
            Command::Reply => self.begin(Purpose::Reply(to), None, ""),
            Command::Delete => {
                let to = self.last_own_remark(&thread).map_or(to, |(id, _)| id);
                let is_others =
                    self.last_own_remark(&thread).is_none() && !self.session.may_change_words_of(&thread.by);
                if is_others || self.session.is_pending(&to) || self.to_delete.as_ref() == Some(&to) {
                    self.send(session::Command::Delete { to })?;
                } else {
                    self.say(
                        "This is from an earlier review, so deleting it cannot be undone. Press D again to delete it.",
                    );
                    self.to_delete = Some(to);
                }
            }
            _ if thread.resolved_by.is_some() => {
                self.send(session::Command::Reopen { to })?;
            }
            _ => {
                self.send(session::Command::Resolve { to })?;
            }
        }
        self.update_and_show_last(false)
    }
}
