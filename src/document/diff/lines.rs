//! The diff as lines to show, each with the words that changed on it.

use super::word_diff::{WordDiff, bytes};
use super::{Alignment, BlockLink, Relation};
use crate::document::{Document, words::Token};
use serde::Serialize;
use std::{ops::Range, sync::Arc};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Context,
    Add,
    Del,
    /// Not a line of either text: it announces the move with this index.
    Moved(u32),
}

/// How a deleted line relates to the added line right after it. Both lines carry it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    None,
    /// They are one line, with a minority of its words changed.
    Reworded,
    Ticked,
    Unticked,
}

#[derive(Debug, Clone, Copy)]
pub struct DiffLine {
    pub kind: LineKind,
    pub pairing: Pairing,
    old: u32,
    new: u32,
}

const NO_LINE: u32 = u32::MAX;

impl DiffLine {
    fn of(kind: LineKind, old: Option<usize>, new: Option<usize>) -> DiffLine {
        let pack = |line: Option<usize>| line.map_or(NO_LINE, |line| line as u32);
        DiffLine { kind, pairing: Pairing::None, old: pack(old), new: pack(new) }
    }

    pub fn line(&self, side: Side) -> Option<usize> {
        Some(if side == Side::Old { self.old } else { self.new }).filter(|&n| n != NO_LINE).map(|n| n as usize)
    }

    /// The side and the line that this one's text is on. None for the announcement of a move.
    pub fn source(&self) -> Option<(Side, usize)> {
        [Side::New, Side::Old].into_iter().find_map(|side| Some((side, self.line(side)?)))
    }

    pub fn is_change(&self) -> bool {
        self.kind != LineKind::Context
    }
}

/// Bytes that were replaced. Either range can be empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Replacement {
    fn on(&self, side: Side) -> &Range<usize> {
        if side == Side::Old { &self.old } else { &self.new }
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Stats {
    pub words_added: usize,
    pub words_removed: usize,
    pub lines_added: usize,
    pub lines_removed: usize,
    pub moved: usize,
    /// Blocks that differ only in wrapping or padding.
    pub reflowed: usize,
}

pub struct Diff {
    pub alignment: Arc<Alignment>,
    /// Every line of the new text in order, with deleted lines and moves among them.
    pub lines: Vec<DiffLine>,
    /// In the order of the new text.
    changes: Vec<Replacement>,
    /// The indices of the changes that removed something, in the order of the old text.
    removals: Vec<usize>,
    reflowed: usize,
}

/// What one line of an edited block shares with the other side.
#[derive(Clone, Default)]
struct Usage {
    changed: bool,
    /// The first and last line on the other side that its unchanged words are on.
    partners: Option<(usize, usize)>,
}

/// For each token, its line counted from `lines.start`.
fn token_lines(document: &Document, lines: &Range<usize>, tokens: &[Token]) -> Vec<usize> {
    let mut line = lines.start;
    let locate = |token: &Token| {
        while line + 1 < lines.end && document.starts[line + 1] as usize <= token.span().start {
            line += 1;
        }
        line - lines.start
    };
    tokens.iter().map(locate).collect()
}

impl Diff {
    pub fn between(old: Arc<Document>, new: Arc<Document>) -> Diff {
        Diff::new(Arc::new(Alignment::new(old, new)))
    }

    pub fn new(alignment: Arc<Alignment>) -> Diff {
        let lines = Vec::with_capacity(alignment.new.line_count() + alignment.links.len());
        let mut diff = Diff { alignment: alignment.clone(), lines, changes: vec![], removals: vec![], reflowed: 0 };
        let mut announced = vec![false; alignment.moves.len()];
        let mut next = 0;
        for link in &alignment.links {
            let old = alignment.old.block_lines(&link.old);
            let new = alignment.new.block_lines(&link.new);
            diff.blank_lines(next..new.start.max(next), link.relation != Relation::Added, old.start);
            next = next.max(new.end);
            if let Some(index) = link.moved.filter(|&index| !std::mem::replace(&mut announced[index], true)) {
                diff.lines.push(DiffLine::of(LineKind::Moved(index as u32), None, None));
            }
            match link.relation {
                Relation::Same => {
                    diff.lines.extend(old.zip(new).map(|(i, j)| DiffLine::of(LineKind::Context, Some(i), Some(j))));
                }
                Relation::Edited => diff.edited(link, old, new),
                Relation::Removed | Relation::Added => {
                    diff.changes.push(Replacement {
                        old: alignment.old.span(old.clone()),
                        new: alignment.new.span(new.clone()),
                    });
                    diff.lines.extend(old.map(|i| DiffLine::of(LineKind::Del, Some(i), None)));
                    diff.lines.extend(new.map(|j| DiffLine::of(LineKind::Add, None, Some(j))));
                }
            }
        }
        diff.blank_lines(next..alignment.new.line_count(), false, 0);
        diff.removals = (0..diff.changes.len()).filter(|&at| !diff.changes[at].old.is_empty()).collect();
        diff.removals.sort_by_key(|&at| diff.changes[at].old.start);
        diff
    }

    /// Blank lines between blocks are never changes. They keep an old number where the old text has one too.
    fn blank_lines(&mut self, lines: Range<usize>, has_old: bool, old_next: usize) {
        let old = &self.alignment.old;
        for line in lines.clone() {
            let twin = old_next.checked_sub(lines.end - line).filter(|&twin| has_old && old.block_at(twin).is_none());
            self.lines.push(DiffLine::of(LineKind::Context, twin, Some(line)));
        }
    }

    /// Shows only the lines that have a changed word, however the rest of the block was wrapped.
    fn edited(&mut self, link: &BlockLink, old: Range<usize>, new: Range<usize>) {
        let alignment = self.alignment.clone();
        let words = alignment.words(link);
        let old_lines = token_lines(&alignment.old, &old, &words.old);
        let new_lines = token_lines(&alignment.new, &new, &words.new);
        let mut before = vec![Usage::default(); old.len()];
        let mut after = vec![Usage::default(); new.len()];
        let first_change = self.changes.len();
        for (from, to) in words.changes() {
            for i in from.clone() {
                before[old_lines[i]].changed = true;
            }
            for j in to.clone() {
                after[new_lines[j]].changed = true;
            }
            self.changes.push(Replacement { old: bytes(&words.old, &from), new: bytes(&words.new, &to) });
        }
        self.reflowed += usize::from(first_change == self.changes.len());
        // In code a line break is content, so each line that was broken elsewhere is shown.
        if alignment.is_rebroken(link) {
            for usage in before.iter_mut().chain(&mut after) {
                usage.changed = true;
            }
        }
        for &(i, j) in &words.pairs {
            let i = old_lines[i];
            let j = new_lines[j];
            before[i].partners = Some((before[i].partners.map_or(j, |p| p.0), j));
            after[j].partners = Some((after[j].partners.map_or(i, |p| p.0), i));
        }
        // A line that only gained or lost words is still shown before and after, if it is plainly one line.
        let mut one_line = vec![None; new.len()];
        for j in 0..new.len() {
            if let Some((i, _)) = after[j].partners.filter(|&(i, last)| i == last && before[i].partners == Some((j, j)))
            {
                let changed = before[i].changed || after[j].changed;
                before[i].changed = changed;
                after[j].changed = changed;
                one_line[j] = Some(i);
            }
        }

        let mut i = 0;
        let mut j = 0;
        while i < old.len() || j < new.len() {
            let added = j..j + after[j..].iter().take_while(|usage| usage.changed).count();
            // Deleted lines go before the run of added lines that their words went to.
            let reach = if added.is_empty() { j + 1 } else { added.end };
            let passed = before[i..]
                .iter()
                .take_while(|usage| added.end == new.len() || usage.partners.is_none_or(|(first, _)| first < reach));
            let mut passed = i..i + passed.count();
            // Lines that are gone whole come after the unchanged line that they followed.
            if added.is_empty() && j < new.len() {
                passed.end = passed.clone().rfind(|&i| before[i].partners.is_some()).map_or(i, |last| last + 1);
            }
            let start = self.lines.len();
            let deleted = passed.clone().filter(|&i| before[i].changed);
            self.lines.extend(deleted.map(|i| DiffLine::of(LineKind::Del, Some(old.start + i), None)));
            self.lines.extend(added.clone().map(|j| DiffLine::of(LineKind::Add, None, Some(new.start + j))));
            if added.len() == 1
                && self.lines.len() == start + 2
                && one_line[j].map(|i| old.start + i) == self.lines[start].line(Side::Old)
            {
                let pairing = self.pairing(&words, first_change);
                for line in &mut self.lines[start..] {
                    line.pairing = pairing;
                }
            }
            if added.is_empty() && j < new.len() {
                let twin = after[j].partners.map(|(first, _)| old.start + first);
                self.lines.push(DiffLine::of(LineKind::Context, twin, Some(new.start + j)));
            }
            i = passed.end;
            j = reach.min(new.len());
        }
    }

    fn pairing(&self, words: &WordDiff, first_change: usize) -> Pairing {
        let Alignment { old, new, .. } = &*self.alignment;
        let checkbox = |document: &Document, span: &Range<usize>| {
            let task = document.task_on(document.line_at(span.start))?;
            (*span == (task.at as usize..task.at as usize + 3)).then_some(task.checked)
        };
        match &self.changes[first_change..] {
            [only] if (checkbox(old, &only.old), checkbox(new, &only.new)) == (Some(false), Some(true)) => {
                Pairing::Ticked
            }
            [only] if (checkbox(old, &only.old), checkbox(new, &only.new)) == (Some(true), Some(false)) => {
                Pairing::Unticked
            }
            _ if words.pairs.len() * 4 > words.old.len() + words.new.len() => Pairing::Reworded,
            _ => Pairing::None,
        }
    }

    pub fn document(&self, side: Side) -> &Arc<Document> {
        if side == Side::Old { &self.alignment.old } else { &self.alignment.new }
    }

    /// The changes that touch a line, in order.
    pub fn changes_on(&self, side: Side, line: usize) -> Vec<&Replacement> {
        let span = self.document(side).span(line..line + 1);
        let before = |c: &Replacement| c.on(side).end < span.start;
        let within = |c: &&Replacement| c.on(side).start <= span.end;
        match side {
            Side::New => self.changes[self.changes.partition_point(before)..].iter().take_while(within).collect(),
            Side::Old => {
                let first = self.removals.partition_point(|&at| before(&self.changes[at]));
                self.removals[first..].iter().map(|&at| &self.changes[at]).take_while(within).collect()
            }
        }
    }

    /// The changed parts of a line, as byte ranges within it.
    pub fn marks(&self, side: Side, line: usize) -> Vec<Range<usize>> {
        let span = self.document(side).span(line..line + 1);
        let clip = |change: &Replacement| {
            change.on(side).start.max(span.start) - span.start..change.on(side).end.min(span.end) - span.start
        };
        self.changes_on(side, line).into_iter().map(clip).filter(|mark| !mark.is_empty()).collect()
    }

    /// A line's text in runs, each with whether it changed.
    pub fn segments(&self, side: Side, line: usize) -> Vec<(&str, bool)> {
        let text = self.document(side).line(line);
        let mut segments = Vec::new();
        let mut from = 0;
        for mark in self.marks(side, line) {
            segments.extend([(&text[from..mark.start], false), (&text[mark.clone()], true)]);
            from = mark.end;
        }
        segments.push((&text[from..], false));
        segments.retain(|(text, _)| !text.is_empty());
        segments
    }

    /// In the order of the new text.
    pub fn changes(&self) -> &[Replacement] {
        &self.changes
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.alignment.moves.is_empty()
    }

    pub fn stats(&self) -> Stats {
        let words = |side| self.changes.iter().map(|c| self.document(side).count_words(c.on(side).clone())).sum();
        let lines = |kind| self.lines.iter().filter(|line| line.kind == kind).count();
        Stats {
            words_added: words(Side::New),
            words_removed: words(Side::Old),
            lines_added: lines(LineKind::Add),
            lines_removed: lines(LineKind::Del),
            moved: self.alignment.moves.len(),
            reflowed: self.reflowed,
        }
    }
}
