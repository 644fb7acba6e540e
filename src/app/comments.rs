//! Saying something about a version: a comment, a reply, a resolution, an approval.

use super::App;
use crate::document::Document;
use crate::plan::{Action, Comment, Label, LineRange, Noted, ObjectId, Plan, Version, check_length};
use crate::problem::usage;
use crate::text::count;
use anyhow::Result;

/// A comment as its author gives it.
#[derive(Debug, Clone, Default)]
pub struct Remark {
    pub text: String,
    pub label: Option<Label>,
    /// None for a plan-wide note.
    pub lines: Option<LineRange>,
    /// The words within the lines, if not all of them are meant, and how many bytes into the lines they start.
    pub quote: Option<(String, u32)>,
    /// The earlier version that `lines` are in, for a comment on text that was deleted.
    pub deleted_from: Option<ObjectId>,
}

/// A person's words as they are stored.
pub(super) fn tidy(text: &str, may_be_empty: bool) -> Result<String> {
    check_length(text)?;
    if text.trim().is_empty() && !may_be_empty {
        return Err(usage("the text is empty", "a comment needs words or a label, and a reply needs words"));
    }
    Ok(text.replace("\r\n", "\n").trim_start_matches('\n').trim_end().into())
}

impl Remark {
    /// The remark, on exactly these bytes of a text.
    pub fn on_words(self, document: &Document, span: std::ops::Range<usize>) -> Result<Remark> {
        let words = document.text().get(span.clone()).filter(|words| !words.is_empty());
        let words =
            words.ok_or_else(|| usage("that is not a part of the text", "select it again"))?.trim_end_matches('\n');
        let lines = document.lines_of(&span);
        let quote = Some((words.into(), (span.start - document.span(lines.clone()).start) as u32));
        Ok(Remark { lines: Some(LineRange::of(lines)), quote, ..self })
    }

    /// `document` is the text that the lines are in.
    pub(super) fn into_comment(self, document: &Document) -> Result<Comment> {
        let length = document.line_count();
        if let Some(lines) = self.lines.filter(|lines| lines.1 as usize > length) {
            return Err(usage(
                format!("{lines}: this version has only {}", count(length, "line")),
                "`planx show` numbers them",
            ));
        }
        let whole = || self.lines.map_or("", |lines| document.lines(lines.indices(length))).into();
        Ok(Comment {
            text: tidy(&self.text, self.label.is_some())?,
            instruction: self.label.as_ref().map(|label| label.instruction.clone()),
            at: self.quote.as_ref().map(|(_, at)| *at).filter(|at| *at > 0),
            quote: self.quote.map_or_else(whole, |(words, _)| words),
            label: self.label.map(|label| label.name),
            lines: self.lines,
            deleted_from: self.deleted_from,
        })
    }
}

/// The comment whose id is, or starts with, `typed`.
fn find_comment<'a>(plan: &'a Plan, typed: &str) -> Result<&'a Noted> {
    let comments = plan.events.iter().filter(|noted| matches!(noted.event.action, Action::Comment(_)));
    let found: Vec<_> = comments.filter(|noted| !typed.is_empty() && noted.event.id.starts_with(typed)).collect();
    let hint = format!("`planx comments {}` lists them", plan.id);
    match found.iter().find(|noted| noted.event.id == typed || found.len() == 1) {
        Some(noted) => Ok(noted),
        None if found.is_empty() => Err(usage(format!("plan `{}` has no comment `{typed}`", plan.id), hint)),
        None => Err(usage(format!("`{typed}` is the start of {} comments' ids", found.len()), hint)),
    }
}

impl App {
    pub fn comment(&self, plan: &Plan, version: &Version, remark: Remark) -> Result<Noted> {
        let quoted = remark.deleted_from.and_then(|commit| plan.version(commit)).unwrap_or(version);
        if remark.deleted_from.is_some() && quoted.number >= version.number {
            let cause = format!("{} is not earlier than {}", quoted.name(), version.name());
            return Err(usage(cause, "name the version that still had the lines"));
        }
        let comment = remark.into_comment(&*self.store.document(quoted)?)?;
        self.record(plan, version, Action::Comment(comment))
    }

    /// An event in a thread. It goes on the newest version that shows the thread.
    fn thread_event(&self, plan: &Plan, typed: &str, action: impl FnOnce(String) -> Action) -> Result<Noted> {
        let comment = find_comment(plan, typed)?;
        let newest = plan.version(comment.on).map_or(plan.latest(), |version| plan.head_of(version));
        Ok(Noted::new(newest.commit, self.actor(), action(comment.event.id.clone())))
    }

    pub fn reply(&self, plan: &Plan, comment: &str, text: &str, resolves: bool) -> Result<Noted> {
        let text = tidy(text, false)?;
        let reply = self.thread_event(plan, comment, |to| Action::Reply { text, to })?;
        let resolution = resolves.then(|| self.thread_event(plan, comment, |to| Action::Resolve { to })).transpose()?;
        self.write(&plan.id, &Vec::from_iter([reply.clone()].into_iter().chain(resolution))).map(|()| reply)
    }

    pub fn resolve(&self, plan: &Plan, comment: &str, resolved: bool) -> Result<Noted> {
        let action = |to| if resolved { Action::Resolve { to } } else { Action::Reopen { to } };
        self.write_one(&plan.id, self.thread_event(plan, comment, action)?)
    }
}
