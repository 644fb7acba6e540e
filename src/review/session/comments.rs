//! Commands that write in a thread.

use super::{Anchor, Extent, Outcome, Seen, Session};
use crate::config::Config;
use crate::document::Document;
use crate::document::diff::{Alignment, Fate};
use crate::plan::{Action, Actor, Comment, Discussion, LineRange, Plan, Version, VersionEvent};
use crate::problem::{failure, usage};
use crate::review::briefing;
use crate::review::remark::Remark;
use crate::review::remark::tidy;
use anyhow::Result;
use std::sync::Arc;

/// A comment or a reply.
struct Words<'a> {
    id: &'a str,
    by: &'a Actor,
    thread: &'a Discussion,
}

impl Words<'_> {
    fn is_comment(&self) -> bool {
        self.id == self.thread.id
    }
}

/// The comment or the reply whose id is, or starts with, `typed`.
fn find<'a>(plan: &'a Plan, typed: &str) -> Result<Words<'a>> {
    let mut found = Vec::new();
    for thread in &plan.snapshot().discussions {
        found.push(Words { id: &thread.id, by: &thread.by, thread });
        found.extend(thread.replies.iter().map(|reply| Words { id: &reply.id, by: &reply.by, thread }));
    }
    found.retain(|words| !typed.is_empty() && words.id.starts_with(typed));
    let hint = format!("`planx comments {}` lists them", plan.id);
    match found.iter().position(|words| words.id == typed || found.len() == 1) {
        Some(at) => Ok(found.swap_remove(at)),
        None if found.is_empty() => Err(usage(format!("plan `{}` has no comment `{typed}`", plan.id), hint)),
        None => Err(usage(format!("`{typed}` is the start of {} comments' ids", found.len()), hint)),
    }
}

/// Moves a comment on `shown`, a text with edits, to the same words in the `stored` version that it is filed under.
fn file_under(comment: &mut Comment, shown: Arc<Document>, stored: Arc<Document>) {
    let Some(lines) = comment.lines.map(|lines| lines.indices(shown.line_count())) else { return };
    let whole_lines = shown.span(lines.clone());
    let start = whole_lines.start + comment.at.unwrap_or(0) as usize;
    let back = Alignment::new(shown.clone(), stored.clone());
    let words = back.map(start..start + comment.quote.len());
    if words.fate == Fate::Kept
        && stored.text().get(words.span.clone()) == Some(&comment.quote)
        && !comment.quote.is_empty()
    {
        let lines = stored.lines_of(&words.span);
        let at = words.span.start - stored.span(lines.clone()).start;
        comment.at = (at > 0).then_some(at as u32);
        comment.lines = Some(LineRange::of(lines));
        return;
    }
    comment.lines = Some(LineRange::of(stored.lines_of(&back.map(whole_lines).span)));
    comment.within = Some(shown.lines(lines).to_owned()).filter(|within| *within != comment.quote);
}

impl Session<'_> {
    pub(super) fn comment(
        &mut self,
        seen: &Seen,
        version: Version,
        text: &str,
        label: Option<String>,
        anchor: Option<Anchor>,
    ) -> Result<Outcome> {
        let label = label.map(|typed| Config::load()?.label(&typed)).transpose()?;
        let remark = Remark { text: text.into(), label, ..Remark::default() };
        let comment = match anchor {
            Some(anchor) => self.anchored(seen, &version, remark, anchor)?,
            None => remark.into_comment(&Document::parse(String::new()))?,
        };
        let noted = VersionEvent::new(version.commit, self.me.clone(), Action::Comment(comment));
        let id = Some(noted.event.id.clone());
        self.add(vec![noted])?;
        Ok(Outcome { thread: id.clone(), id, ..Outcome::on(version) })
    }

    fn anchored(&self, seen: &Seen, version: &Version, remark: Remark, anchor: Anchor) -> Result<Comment> {
        let Anchor { path, deleted_from, extent } = anchor;
        let subject = match deleted_from {
            Some(commit) => briefing::subject(self.workspace, &self.version(commit)?, None)?,
            None => self.subject_seen(seen, version)?,
        };
        let shown = subject.file(&path)?.clone();
        let remark = Remark { deleted_from, ..remark };
        let remark = match extent {
            Extent::File => remark,
            Extent::Lines(lines) => Remark { lines: Some(lines), ..remark },
            Extent::Bytes(span) => remark.on_words(&shown, span)?,
        };
        let mut comment = Comment { path, ..remark.into_comment(&shown)? };
        if deleted_from.is_none() && !self.workspace.store.has_text(version, shown.text())? {
            file_under(&mut comment, shown, self.workspace.store.document(version)?);
        }
        Ok(comment)
    }

    /// The newest version that shows a thread. Whatever is added to the thread goes on it, from any front end.
    fn newest_showing<'p>(plan: &'p Plan, thread: &Discussion) -> &'p Version {
        let is_on_latest = plan.discussions_of(plan.latest()).iter().any(|shown| shown.id == thread.id);
        match plan.version(thread.on) {
            Some(version) if !is_on_latest => plan.head_of(version),
            _ => plan.latest(),
        }
    }

    fn add_to_thread(
        &mut self,
        version: Version,
        typed: &str,
        actions: impl FnOnce(&Discussion) -> Vec<Action>,
    ) -> Result<Outcome> {
        let thread = find(&self.plan, typed)?.thread;
        let on = Session::newest_showing(&self.plan, thread).commit;
        let events: Vec<VersionEvent> =
            actions(thread).into_iter().map(|action| VersionEvent::new(on, self.me.clone(), action)).collect();
        let thread = thread.id.clone();
        let id = events.first().map(|noted| noted.event.id.clone());
        self.add(events)?;
        Ok(Outcome { id, thread: Some(thread), ..Outcome::on(version) })
    }

    pub(super) fn reply(&mut self, version: Version, to: &str, text: &str, resolve: bool) -> Result<Outcome> {
        let text = tidy(text, false)?;
        self.add_to_thread(version, to, |thread| {
            let mut actions = vec![Action::Reply { text, to: thread.id.clone() }];
            if resolve {
                actions.push(thread.resolution(false));
            }
            actions
        })
    }

    pub(super) fn resolve(&mut self, version: Version, to: &str) -> Result<Outcome> {
        let thread = find(&self.plan, to)?.thread;
        if !self.me.is_person() && thread.is_waiting() && thread.by != self.me {
            let hint = format!("answer it: `planx reply {} {} -m TEXT --resolve`", self.plan.id, thread.id);
            return Err(failure("an agent cannot resolve a comment that it has not answered", hint));
        }
        self.add_to_thread(version, to, |thread| vec![thread.resolution(false)])
    }

    pub(super) fn reopen(&mut self, version: Version, to: &str) -> Result<Outcome> {
        self.add_to_thread(version, to, |thread| vec![Action::Reopen { to: thread.id.clone() }])
    }

    /// Whether the person in this review may reword or delete something that `writer` wrote.
    pub fn may_change_words_of(&self, writer: &Actor) -> bool {
        self.me.may_change_words_of(writer)
    }

    fn find_own(&self, typed: &str, verb: &str) -> Result<Words<'_>> {
        let words = find(&self.plan, typed)?;
        if !self.may_change_words_of(words.by) {
            return Err(failure(format!("only its author can {verb} a comment"), "reply to it, or resolve it"));
        }
        if words.is_comment() && words.thread.is_deleted {
            return Err(failure("that comment is already deleted", "reply to its thread, or resolve it"));
        }
        Ok(words)
    }

    pub(super) fn reword(&mut self, version: Version, to: &str, text: &str) -> Result<Outcome> {
        let words = self.find_own(to, "reword")?;
        let text = tidy(text, words.is_comment() && words.thread.comment.label.is_some())?;
        let id = words.id.to_owned();
        let on = words.thread.on;
        // What settled the thread was about the old words, so the new ones are still owed an answer.
        let is_settled = words.thread.is_answered() || words.thread.resolved_by.is_some();
        let asks_again = words.by.is_person() && is_settled;
        let mut outcome =
            Outcome { id: Some(id.clone()), thread: Some(words.thread.id.clone()), ..Outcome::on(version) };
        let is_replaced = self.amend(&id, &|mut noted: VersionEvent| {
            match &mut noted.event.action {
                Action::Comment(Comment { text: old, .. }) | Action::Reply { text: old, .. }
                    if noted.event.id == id =>
                {
                    old.clone_from(&text);
                }
                Action::Reword { to, .. } if *to == id => return None,
                _ => {}
            }
            Some(noted)
        })?;
        if !is_replaced {
            self.add(vec![VersionEvent::new(on, self.me.clone(), Action::Reword { text, to: id.clone() })])?;
            outcome.notices.push(already_shared("The old words stay"));
        }
        if asks_again {
            self.reopen(outcome.version.clone(), &id)?;
        }
        Ok(outcome)
    }

    pub(super) fn delete(&mut self, version: Version, to: &str) -> Result<Outcome> {
        let words = self.find_own(to, "delete")?;
        let id = words.id.to_owned();
        let on = words.thread.on;
        let mut outcome =
            Outcome { id: Some(id.clone()), thread: Some(words.thread.id.clone()), ..Outcome::on(version) };
        let author = words.by.author.clone();
        let keeps_thread = words.is_comment() && words.thread.has_replies_from_others();
        let without_it = |mut noted: VersionEvent| {
            let event = &mut noted.event;
            let is_part_of_it = event.id == id || event.action.thread() == Some(&id);
            match &mut event.action {
                // Other people's replies need the comment's place in the text.
                Action::Comment(comment) if keeps_thread && is_part_of_it => comment.text.clear(),
                _ if is_part_of_it && (!keeps_thread || event.by.author == author) => return None,
                _ => {}
            }
            Some(noted)
        };
        let was_approved = self.plan.approval().is_some();
        let was_stored = !self.is_pending(&id);
        if !self.amend(&id, &without_it)? {
            outcome.notices.push(already_shared("It is hidden, but its words stay"));
        }
        if keeps_thread {
            outcome.notices.push("Other people's replies to it stay.".into());
        }
        let mut events = Vec::new();
        // Plain git may have copied it unseen. If it comes back, this keeps it hidden.
        if was_stored || keeps_thread {
            events.push(VersionEvent::new(on, self.me.clone(), Action::Retract { to: id.clone() }));
        }
        // Deleting a request does not bring back the approval that it ended.
        if let Some(revived) = self.plan.approval().filter(|_| !was_approved) {
            events.push(VersionEvent::new(revived.on, self.me.clone(), Action::Withdraw { to: revived.id.clone() }));
        }
        if !events.is_empty() {
            self.add(events)?;
        }
        Ok(outcome)
    }
}

fn already_shared(what_stays: &str) -> String {
    format!("This has been shared. {what_stays} in the plan's git history, here and wherever it was pushed or pulled.")
}
