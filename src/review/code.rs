//! Changed files as one Markdown text, with a section for each, so that the review of plans can show code.

use super::{Brief, Thread};
use crate::document::Document;
use crate::plan::{LineRange, REMOVE};
use crate::text::{fenced, one_line};
use std::{fmt::Write, ops::Range};

/// The source of versions that hold code.
pub const CODE: &str = "code";

/// `remark` says what the lines cannot, such as that the file is new.
pub fn file_section(path: &str, remark: &str, content: &str) -> String {
    let language = path
        .rsplit_once('.')
        .map(|(_, kind)| kind)
        .filter(|kind| kind.chars().all(|c| c.is_ascii_alphanumeric()))
        .unwrap_or("");
    let end = if content.is_empty() || content.ends_with('\n') { "" } else { "\n\\ No newline at end of file" };
    // A change of line ends must show, and must not end a line for the Markdown parser.
    let code = if content.is_empty() { String::new() } else { fenced(&(content.replace('\r', "␍") + end), language) };
    format!(
        "## `{}`\n{}{code}\n",
        file_name(path),
        if remark.is_empty() { String::new() } else { format!("({remark})\n") }
    )
}

/// A path as its heading shows it.
pub fn file_name(path: &str) -> String {
    one_line(&path.replace('`', "'"), 1000)
}

/// The line that a file's section starts on, and those that hold its code.
pub fn find_file(document: &Document, path: &str) -> Option<(usize, Range<usize>)> {
    let section = document.section(document.headings.iter().position(|heading| heading.text == file_name(path))?);
    Some((
        section.start,
        document.code.iter().find(|code| section.contains(&code.lines.start)).map_or(0..0, |code| code.lines.clone()),
    ))
}

impl Thread {
    pub fn file(&self) -> Option<&str> {
        self.section()?.strip_prefix("## ")
    }

    /// Its lines, counted within the file.
    pub fn file_lines(&self, document: &Document) -> Option<LineRange> {
        let lines = self.lines().filter(|_| self.comment.deleted_from.is_none())?.indices(document.line_count());
        let code = &document.code_at(lines.start)?.lines;
        Some(LineRange::of(lines.start - code.start..lines.end.min(code.end) - code.start))
    }

    /// Striking out a file's name rejects the file. A thread can slide onto a similar name in a later round, and code
    /// can look like a name, so the quote must be that of the file that it is now in.
    pub fn rejects_file(&self) -> bool {
        self.comment.label.as_deref() == Some(REMOVE)
            && self.file().is_some_and(|file| self.comment.quote.lines().next() == Some(&format!("## `{file}`")))
            && self.resolved_by.is_none()
            && self.lines().is_some()
    }
}

impl Brief {
    /// What the review of some code asks for. Plan-wide notes from earlier rounds were already sent, and are left out.
    pub fn code_requests(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().filter(|thread| {
            thread.is_waiting() && (thread.place.is_some() || thread.is_current || thread.is_raised_again)
        })
    }

    pub fn code_feedback(&self) -> String {
        let mut text = String::new();
        for thread in self.code_requests() {
            let lines = thread
                .file_lines(&self.document)
                .map_or(String::new(), |LineRange(a, b)| if a == b { format!(":{a}") } else { format!(":{a}-{b}") });
            _ = writeln!(text, "\n### {}{lines}\n", thread.file().unwrap_or("On the whole change"));
            if thread.rejects_file() {
                text += "The changes to this file are rejected. Do without them.\n";
                continue;
            }
            if thread.place.is_some() {
                let lead = if thread.comment.deleted_from.is_some() { "On these deleted lines:\n\n" } else { "" };
                _ = writeln!(text, "{lead}{}", fenced(&thread.comment.quote, "text"));
            }
            _ = writeln!(text, "{}", thread.request());
            for reply in &thread.replies {
                _ = writeln!(text, "{}", reply.text);
            }
        }
        text
    }
}
