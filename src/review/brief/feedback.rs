//! The review's part of a brief: approval notes, edits, verdicts and comments.

use super::standing::approver;
use super::{Brief, section};
use crate::agent::ReadLimits;
use crate::document::{Document, diff::LineEdit};
use crate::review::{Thread, ThreadState};
use crate::text::{count, fenced, one_line};

const HELD: &str = "The plan already holds";
/// A shortened quote keeps this many bytes of its start, and of its end.
const QUOTE_START: usize = 160;
const QUOTE_END: usize = 80;

/// How much of a comment's words in the plan is repeated above the comment.
#[derive(Clone, Copy)]
pub(super) enum Quotes<'a> {
    Whole,
    /// Only the two ends of a long quote, for a reader that has `document` at hand.
    Short {
        document: &'a Document,
        limits: ReadLimits,
    },
}

impl Quotes<'_> {
    fn of(self, thread: &Thread) -> String {
        let quote = &thread.comment.quote;
        if quote.len() <= QUOTE_START + 2 * QUOTE_END || !self.can_be_looked_up(thread) {
            return fenced(quote, "text");
        }
        let start = &quote[..quote.floor_char_boundary(QUOTE_START)];
        let end = &quote[quote.ceil_char_boundary(quote.len() - QUOTE_END)..];
        format!("On everything from:\n\n{}\nto:\n\n{}", fenced(start, "text"), fenced(end, "text"))
    }

    /// Whether the reader can find the quoted words in the plan, on lines that its file tool shows whole.
    fn can_be_looked_up(self, thread: &Thread) -> bool {
        let (Quotes::Short { document, limits }, Some(place)) = (self, &thread.place) else { return false };
        let is_in_the_plan =
            place.state == ThreadState::Open && !place.is_gone && thread.comment.deleted_from.is_none();
        is_in_the_plan && document.lines(place.lines.clone()).lines().all(|line| line.len() <= limits.line_bytes)
    }
}

/// Someone's words after a lead-in. More than one line is fenced, so that none can pass for part of the brief.
fn said(lead: &str, text: &str) -> String {
    if text.contains(['\n', '\r']) {
        format!("{lead}:\n\n{}", fenced(text, "text"))
    } else {
        format!("{lead}: {text}\n")
    }
}

pub fn describe_thread(thread: &Thread) -> String {
    describe(thread, Quotes::Whole)
}

fn heading(thread: &Thread) -> String {
    let kind = if thread.place.is_some() { "Comment" } else { "Note" };
    let mut facts = vec![format!("### {kind} {}", thread.id)];
    if let Some(section) = thread.section() {
        facts.push(format!("under \"{}\"", one_line(section, 200)));
    }
    if let Some(lines) = thread.lines() {
        facts.push(lines.to_string());
    }
    if !thread.is_current {
        facts.push(format!("from {}", thread.version));
    }
    facts.join(" · ")
}

fn describe(thread: &Thread, quotes: Quotes) -> String {
    let mut text = heading(thread) + "\n\n";
    if let Some(place) = &thread.place {
        if place.is_gone || thread.comment.deleted_from.is_some() {
            text += "On this text, which is no longer in the plan:\n\n";
        } else if place.state == ThreadState::Changed {
            text += "On this text, which has changed since:\n\n";
        } else if let Some(number) = place.occurrence {
            text += &format!("On occurrence {number} of this text in those lines:\n\n");
        }
        text += &quotes.of(thread);
        text += "\n";
    }
    let mut author = one_line(thread.by.name(), 80);
    if let Some(label) = &thread.comment.label {
        author += &format!(" [{}]", one_line(label, 40));
    }
    text += &said(&author, &thread.request());
    for reply in &thread.replies {
        text += "\n";
        text += &said(&format!("Reply from {}", one_line(reply.by.name(), 80)), &reply.text);
    }
    text
}

fn describe_edit(edit: &LineEdit) -> String {
    let removed = edit.before.lines().map(|line| format!("-{line}\n"));
    let added = edit.after.lines().map(|line| format!("+{line}\n"));
    format!("\nLine {}:\n\n{}", edit.line, fenced(&removed.chain(added).collect::<String>(), "diff"))
}

impl Brief {
    /// The edits and comments alone.
    pub fn review(&self) -> String {
        self.feedback_blocks(Quotes::Whole).concat()
    }

    /// The same for a reviewing agent, which judges alone.
    pub fn review_without_verdicts(&self) -> String {
        self.edit_blocks(HELD).concat() + &self.comment_blocks(Quotes::Whole, true).concat()
    }

    /// The review of a file that is no plan. Its edits are requests, because the file itself is untouched.
    pub fn file_feedback(&self) -> String {
        let name = &self.version.title;
        let mut review = self.edit_blocks("Make").concat();
        review += &self.comment_blocks(Quotes::Whole, false).concat();
        match (review.is_empty(), self.plan.is_approved(&self.version)) {
            (true, true) => format!("{name} is approved as it is.\n"),
            (true, false) => format!("There is no feedback on {name}.\n"),
            (false, true) => format!("# Feedback on {name}\n\nIt is approved, with these changes.\n{review}"),
            (false, false) => format!("# Feedback on {name}\n{review}"),
        }
    }

    pub(super) fn approval_blocks(&self) -> Vec<String> {
        let noted = self.plan.approvals(&self.version).filter(|approval| !approval.text.is_empty());
        section(
            "\n## With the approval\n",
            noted.map(|approval| format!("\n{}", said(&approver(approval), &approval.text))),
        )
    }

    pub(super) fn feedback_blocks(&self, quotes: Quotes) -> Vec<String> {
        // A builder needs only the text that the edits made. What they replaced was no part of the approval.
        let mut blocks = if self.task.is_building() { Vec::new() } else { self.edit_blocks(HELD) };
        for verdict in self.plan.decisions_on(&self.version).filter(|verdict| !verdict.approves) {
            if !verdict.text.is_empty() {
                let lead = format!("{} asks for changes", one_line(verdict.by.name(), 60));
                blocks.push(format!("\n{}", said(&lead, &verdict.text)));
            }
        }
        blocks.extend(self.comment_blocks(quotes, self.task.is_building()));
        blocks
    }

    fn edit_blocks(&self, lead: &str) -> Vec<String> {
        let edits = count(self.edits.len(), "edit");
        let heading =
            format!("\n## The reviewer's edits\n\n{lead} {edits}. These are settled: keep them byte for byte.\n");
        section(&heading, self.edits.iter().map(describe_edit))
    }

    /// `needs_answers` is for a reader who did not give the earlier answers, and must know them.
    fn comment_blocks(&self, quotes: Quotes, needs_answers: bool) -> Vec<String> {
        let open = self.threads.iter().filter(|thread| thread.is_waiting() || thread.is_remark());
        let (current, earlier): (Vec<_>, Vec<_>) = open.partition(|thread| thread.is_current);
        let (comments, notes): (Vec<_>, Vec<_>) = current.into_iter().partition(|thread| thread.place.is_some());
        // A reviser is reminded only of its answers in this round, which may promise a change that is not made yet.
        let is_of_use = |thread: &&Thread| {
            let is_from_this_round = thread.is_answered() && (thread.is_current || thread.is_raised_again);
            if needs_answers { thread.has_answer_to_follow() } else { is_from_this_round }
        };
        let answered =
            if self.is_as_approved() { "Answered, and then approved: follow the answer" } else { "Already answered" };
        let groups = [
            ("On the whole plan", notes),
            ("Comments", comments),
            ("Still open from earlier versions", earlier),
            (answered, self.threads.iter().filter(is_of_use).collect()),
        ];
        let mut blocks = Vec::new();
        for (title, mut threads) in groups {
            threads.sort_by_key(|thread| thread.place.as_ref().map_or(usize::MAX, |place| place.lines.start));
            let described = threads.into_iter().map(|thread| format!("\n{}", describe(thread, quotes)));
            blocks.extend(section(&format!("\n## {title}\n"), described));
        }
        blocks
    }
}
