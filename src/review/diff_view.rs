//! The rows of a review: the diff's lines with threads among them, without what is folded away.

use super::Thread;
use crate::document::Document;
use crate::document::diff::{Diff, LineKind, Pairing, Side};
use crate::text::{count, one_line};
use rustc_hash::FxHashSet;
use std::{ops::Range, sync::Arc};

/// Unchanged lines kept on each side of a change or a comment.
const CONTEXT: usize = 3;
/// A shorter unchanged run takes no more room than the row that would stand for it.
const MIN_GAP: usize = 4;
/// A reworded line that is longer than this is shown once, not as two walls of text.
const LONG_LINE: usize = 160;

/// The numbers are indices into the diff's lines, except a thread's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Row {
    Line(u32),
    /// A deleted line and the added line after it, as one.
    Merged(u32),
    /// Old and new, side by side.
    Sides(Option<u32>, Option<u32>),
    /// Unchanged lines that are not shown.
    Gap(u32, u32),
    /// A heading, and the end of its folded section.
    Folded(u32, u32),
    Thread(u32),
}

#[derive(Debug, Clone, Default)]
pub struct Folds {
    pub side_by_side: bool,
    /// No unchanged run is left out.
    pub whole: bool,
    /// The lines of the folded headings.
    pub sections: FxHashSet<usize>,
    /// Unchanged lines that the reader asked to see.
    pub opened: Vec<Range<usize>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub changes: usize,
    pub comments: usize,
}

pub struct DiffView {
    pub diff: Diff,
    pub threads: Vec<Thread>,
    /// Empty until a task has been recorded as done.
    pub tasks: Vec<super::TaskItem>,
    /// The text is changed files, whose lines are numbered within each file.
    pub is_code: bool,
    /// For each line of the new text, its index in the diff.
    positions: Vec<u32>,
    /// Pairs of a diff line's index and the index of a thread that goes under it, ascending.
    anchors: Vec<(usize, usize)>,
    /// The most diff lines that any thread's range starts above its anchor. It bounds the search in `threads_on`.
    reach: usize,
    /// The lines of the new text that moved, ascending.
    moved: Vec<Range<usize>>,
}

/// What the row that announces a move says.
pub fn describe_move(diff: &Diff, index: u32) -> String {
    let moved = &diff.alignment.moves[index as usize];
    let new = diff.document(Side::New);
    let heading = new.heading_over(moved.new.start).map(|n| &new.headings[n]).filter(|h| h.line == moved.new.start);
    let size = count(moved.new.len(), "line");
    let what = heading.map_or(size.clone(), |heading| format!("\"{}\" ({size})", one_line(&heading.text, 40)));
    format!("moved: {what}, from line {}", moved.old.start + 1)
}

impl DiffView {
    pub fn new(diff: Diff) -> DiffView {
        let has_new = |at: &u32| diff.lines[*at as usize].line(Side::New).is_some();
        let positions = (0..diff.lines.len() as u32).filter(has_new).collect();
        let mut moved: Vec<_> = diff.alignment.moves.iter().map(|moved| moved.new.clone()).collect();
        moved.sort_by_key(|lines| lines.start);
        DiffView {
            diff,
            threads: Vec::new(),
            tasks: Vec::new(),
            is_code: false,
            positions,
            anchors: Vec::new(),
            reach: 0,
            moved,
        }
    }

    pub fn document(&self) -> &Arc<Document> {
        self.diff.document(Side::New)
    }

    /// The index in the diff of a line of the new text.
    pub fn position(&self, line: usize) -> usize {
        self.positions.get(line).map_or(self.diff.lines.len().saturating_sub(1), |&at| at as usize)
    }

    /// The line of the new text that is at or before this index of the diff.
    pub fn line_near(&self, position: usize) -> usize {
        self.positions.partition_point(|&at| at as usize <= position).saturating_sub(1)
    }

    pub fn set_threads(&mut self, threads: Vec<Thread>) {
        self.threads = threads;
        self.anchors = (0..self.threads.len()).filter_map(|n| Some((self.anchor(n)?, n))).collect();
        self.anchors.sort_unstable();
        let start = |n: usize| self.threads[n].place.as_ref().map_or(0, |place| self.position(place.lines.start));
        self.reach = self.anchors.iter().map(|&(at, n)| at.saturating_sub(start(n))).max().unwrap_or(0);
    }

    /// The index of the diff line that a thread goes under. None for a note.
    pub fn anchor(&self, thread: usize) -> Option<usize> {
        let place = self.threads[thread].place.as_ref()?;
        let at = self.position(place.lines.end - 1);
        let deleted = self.diff.lines.iter().skip(at + 1).take_while(|line| line.kind == LineKind::Del);
        Some(if place.is_gone { at + deleted.count() } else { at })
    }

    /// The indices of the diff's lines that a row stands for.
    pub fn extent(&self, row: Row) -> Range<usize> {
        let (first, end) = match row {
            Row::Line(at) => (at, at + 1),
            Row::Merged(at) => (at, at + 2),
            Row::Sides(old, new) => new.or(old).map_or((0, 0), |at| (at, at + 1)),
            Row::Gap(first, end) | Row::Folded(first, end) => (first, end),
            Row::Thread(thread) => self.anchor(thread as usize).map_or((0, 0), |at| (at as u32 + 1, at as u32 + 1)),
        };
        first as usize..end as usize
    }

    /// Where each run of changes begins. For a reworded line that is its new text, which is what a reader acts on.
    pub fn change_starts(&self) -> Vec<usize> {
        let lines = &self.diff.lines;
        let starts = (0..lines.len()).filter(|&at| lines[at].is_change() && (at == 0 || !lines[at - 1].is_change()));
        let is_kind = |at: usize, kind| lines.get(at).is_some_and(|line| line.kind == kind);
        starts.map(|at| at + usize::from(is_kind(at, LineKind::Del) && is_kind(at + 1, LineKind::Add))).collect()
    }

    /// Whether the words that a thread quotes stand just above it, as deleted lines.
    pub fn shows_quote(&self, thread: usize) -> bool {
        let above = self.anchor(thread).map_or(&[][..], |at| &self.diff.lines[at.saturating_sub(2 * CONTEXT)..=at]);
        let deleted = || above.iter().filter(|line| line.kind == LineKind::Del).filter_map(|line| line.line(Side::Old));
        let old = self.diff.document(Side::Old);
        self.threads[thread].comment.quote.lines().all(|quoted| deleted().any(|n| old.line(n) == quoted))
    }

    /// The threads whose words are on this line of the new text.
    pub fn threads_on(&self, line: usize) -> impl Iterator<Item = &Thread> {
        let position = self.position(line);
        let near = self.threads_in(&(position..position + self.reach + 1)).iter().map(|&(_, n)| &self.threads[n]);
        near.filter(move |thread| {
            thread.place.as_ref().is_some_and(|place| !place.is_gone && place.lines.contains(&line))
        })
    }

    /// The number to show for a line.
    pub fn number(&self, side: Side, line: usize) -> Option<usize> {
        if self.is_code {
            self.diff.document(side).code_at(line).map(|code| line - code.lines.start + 1)
        } else {
            Some(line + 1)
        }
    }

    /// Whether this line's task is recorded as done, though its box is not ticked.
    pub fn is_done(&self, line: usize) -> bool {
        self.tasks.binary_search_by_key(&(line + 1), |task| task.line).is_ok_and(|at| self.tasks[at].done)
            && self.document().task_on(line).is_some_and(|task| !task.checked)
    }

    pub fn is_moved(&self, line: usize) -> bool {
        self.moved.get(self.moved.partition_point(|lines| lines.end <= line)).is_some_and(|lines| lines.contains(&line))
    }

    fn threads_in(&self, extent: &Range<usize>) -> &[(usize, usize)] {
        let before = |limit: usize| self.anchors.partition_point(|&(at, _)| at < limit);
        &self.anchors[before(extent.start)..before(extent.end)]
    }

    pub fn tally(&self, extent: Range<usize>) -> Tally {
        let runs = self.diff.lines[extent.clone()].chunk_by(|a, b| a.is_change() == b.is_change());
        let unresolved = |&&(_, thread): &&(usize, usize)| self.threads[thread].resolved_by.is_none();
        Tally {
            changes: runs.filter(|run| run[0].is_change()).count(),
            comments: self.threads_in(&extent).iter().filter(unresolved).count(),
        }
    }

    /// Counts the changes and comments from a heading up to the next one of any level.
    pub fn own_tally(&self, heading: usize) -> Tally {
        let headings = &self.document().headings;
        let start = self.position(headings[heading].line);
        let end = headings.get(heading + 1).map_or(self.diff.lines.len(), |next| self.position(next.line - 1) + 1);
        self.tally(start..end.max(start))
    }

    /// The indices of the diff's lines in a heading's section.
    pub fn section(&self, heading: usize) -> Range<usize> {
        let lines = self.document().section(heading);
        let is_last = lines.end == self.document().line_count();
        self.position(lines.start)..if is_last { self.diff.lines.len() } else { self.position(lines.end - 1) + 1 }
    }

    /// For each diff line, whether it is near enough to a change or a comment to be shown.
    fn wanted(&self, folds: &Folds) -> Vec<bool> {
        let count = self.diff.lines.len();
        let mut wanted = vec![folds.whole || self.diff.is_empty(); count];
        let is_text = |at: &usize| {
            self.diff.lines[*at].source().is_none_or(|(side, n)| !self.diff.document(side).line(n).trim().is_empty())
        };
        // Context ends on text: a blank line beside a gap says nothing.
        let mut want = |near: Range<usize>, after: usize| {
            let first = (near.start.saturating_sub(CONTEXT)..near.start).find(is_text).unwrap_or(near.start);
            let end = (near.end..count.min(near.end + after)).rfind(is_text).map_or(near.end, |last| last + 1);
            wanted[first..end].fill(true);
        };
        for (at, line) in self.diff.lines.iter().enumerate().filter(|(_, line)| line.is_change()) {
            // What only moved has been read before, so its first line is enough.
            want(at..at + 1, if matches!(line.kind, LineKind::Moved(_)) { 1 } else { CONTEXT });
        }
        for &(at, thread) in &self.anchors {
            let thread = &self.threads[thread];
            if !thread.is_closed() {
                want(
                    thread.place.as_ref().map_or(at, |place| self.position(place.lines.start)).min(at)..at + 1,
                    CONTEXT,
                );
            }
        }
        if self.is_code {
            for heading in &self.document().headings {
                wanted[self.position(heading.line)] = true;
            }
        }
        for lines in &folds.opened {
            wanted[self.position(lines.start)..=self.position(lines.end - 1)].fill(true);
        }
        wanted
    }

    /// Adds the side-by-side rows for the line or the run of changes at `at`. Returns the index after it.
    fn push_side_by_side(&self, at: usize, rows: &mut Vec<Row>) -> usize {
        let lines = &self.diff.lines;
        if lines[at].kind != LineKind::Del {
            let old = (lines[at].kind == LineKind::Context).then_some(at as u32);
            rows.push(Row::Sides(old, Some(at as u32)));
            return at + 1;
        }
        let run_from =
            |from: usize, kind| from..from + lines[from..].iter().take_while(|line| line.kind == kind).count();
        let deleted = run_from(at, LineKind::Del);
        let added = run_from(deleted.end, LineKind::Add);
        let nth_shown =
            |run: &Range<usize>, n| run.clone().nth(n).filter(|&at| !self.is_file_fence(at)).map(|at| at as u32);
        for n in 0..deleted.len().max(added.len()) {
            let old = nth_shown(&deleted, n);
            let new = nth_shown(&added, n);
            if old.is_some() || new.is_some() {
                rows.push(Row::Sides(old, new));
            }
        }
        added.end
    }

    /// Adds the rows for the diff line at `at` and any that are shown with it. Returns the index after them.
    fn push_line_rows(&self, at: usize, folds: &Folds, rows: &mut Vec<Row>) -> usize {
        let line = self.diff.lines[at];
        if folds.side_by_side && !matches!(line.kind, LineKind::Moved(_)) {
            return self.push_side_by_side(at, rows);
        }
        let index = at as u32;
        let length = || line.source().map_or(0, |(side, n)| self.diff.document(side).line(n).len());
        let merges = line.kind == LineKind::Del
            && line.pairing != Pairing::None
            && (line.pairing != Pairing::Reworded || length() > LONG_LINE);
        rows.push(if merges { Row::Merged(index) } else { Row::Line(index) });
        at + 1 + usize::from(merges)
    }

    /// Whether a line of the diff is a fence around a changed file, which is no part of the file.
    fn is_file_fence(&self, at: usize) -> bool {
        let is_fence =
            |(side, n)| self.diff.document(side).line(n).starts_with("```") && self.number(side, n).is_none();
        self.is_code && self.diff.lines[at].source().is_some_and(is_fence)
    }

    pub fn rows(&self, folds: &Folds) -> Vec<Row> {
        let wanted = self.wanted(folds);
        let document = self.document();
        let notes = (0..self.threads.len()).filter(|&n| self.threads[n].place.is_none());
        let mut rows: Vec<Row> = notes.map(|n| Row::Thread(n as u32)).collect();
        let folded = (0..document.headings.len()).filter(|&n| folds.sections.contains(&document.headings[n].line));
        let mut folded = folded.map(|heading| self.section(heading)).peekable();
        let mut at = 0;
        while at < wanted.len() {
            if let Some(section) = folded.next_if(|section| section.start <= at) {
                if section.end > at {
                    rows.push(Row::Folded(section.start as u32, section.end as u32));
                    at = section.end;
                }
                continue;
            }
            let limit = folded.peek().map_or(wanted.len(), |section| section.start);
            let hidden = wanted[at..limit].iter().take_while(|&&wanted| !wanted).count();
            if hidden >= MIN_GAP {
                rows.push(Row::Gap(at as u32, (at + hidden) as u32));
                at += hidden;
                continue;
            }
            if self.is_file_fence(at) && self.threads_in(&(at..at + 1)).is_empty() {
                at += 1;
                continue;
            }
            let end = self.push_line_rows(at, folds, &mut rows);
            rows.extend(self.threads_in(&(at..end)).iter().map(|&(_, thread)| Row::Thread(thread as u32)));
            at = end;
        }
        rows
    }
}
