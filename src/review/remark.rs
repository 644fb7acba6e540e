//! Turning what someone says of a text into a comment as it is stored.

use crate::document::{Document, removable_span};
use crate::plan::{Comment, Label, LineRange, ObjectId, REMOVE, check_length};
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
pub(crate) fn tidy(text: &str, may_be_empty: bool) -> Result<String> {
    check_length(text)?;
    if text.trim().is_empty() && !may_be_empty {
        return Err(usage("the text is empty", "a comment needs words or a label, and a reply needs words"));
    }
    Ok(text.replace("\r\n", "\n").trim_start_matches('\n').trim_end().into())
}

impl Remark {
    /// The remark, on these bytes of a text. An approval takes struck-out words out, so a strike-out grows until it
    /// holds no half of any markup.
    pub fn on_words(self, document: &Document, mut span: std::ops::Range<usize>) -> Result<Remark> {
        if document.text().get(span.clone()).is_none_or(str::is_empty) {
            return Err(usage("that is not a part of the text", "select it again"));
        }
        if self.label.as_ref().is_some_and(|label| label.name == REMOVE) {
            span = removable_span(document, span);
        }
        let words = document.text()[span.clone()].trim_end_matches('\n');
        let lines = document.lines_of(&span);
        let quote = Some((words.into(), (span.start - document.span(lines.clone()).start) as u32));
        Ok(Remark { lines: Some(LineRange::of(lines)), quote, ..self })
    }

    /// `document` is the text that the lines are in.
    pub(crate) fn into_comment(self, document: &Document) -> Result<Comment> {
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
            ..Comment::default()
        })
    }
}
