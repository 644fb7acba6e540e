//! Turning a review's rows into lines. Drawing, scrolling and printing all use this one layout.

mod highlight;
mod markup;
mod styled;
mod thread;

pub use styled::{Styled, breaks};

use super::theme::*;
use crate::document::diff::{DiffLine, LineKind, Pairing, Side};
use crate::review::{DiffView, Row, Tally, Thread, describe_move};
use crate::text::{Needle, count, one_line};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use std::ops::Range;

type Rows = Vec<Vec<Span<'static>>>;

pub struct Painted {
    pub lines: Vec<Line<'static>>,
    /// The line with the first change or search hit.
    pub focus: usize,
}

#[derive(Default)]
pub struct Painter {
    pub width: usize,
    /// Without colour, the words that changed inside one line are put in brackets.
    pub color: bool,
    pub needle: Option<Needle>,
    pub markup: markup::Markup,
}

/// How far a line's later rows are set in: its indent, and its bullet if it has one.
fn hanging_indent(text: &str) -> usize {
    let body = text.trim_start_matches([' ', '>']);
    let marker = body.split_once(' ').map(|(marker, _)| marker).filter(|marker| {
        ["-", "*", "+"].contains(marker) || marker.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u32>().is_ok())
    });
    text.len() - body.len() + marker.map_or(0, |marker| marker.len() + 1)
}

pub fn describe_tally(Tally { changes, comments }: Tally) -> String {
    let parts = [(changes, "change"), (comments, "comment")].into_iter().filter(|(n, _)| *n > 0);
    parts.map(|(n, noun)| count(n, noun)).collect::<Vec<_>>().join(" · ")
}

/// Colours the changed words in `marks`, or the whole line if all of it changed.
fn style_changes(layers: &mut markup::Layers, text: &str, line: DiffLine, side: Side, marks: &[Range<usize>]) {
    let is_all_changed = marks.first().is_some_and(|mark| mark.len() >= text.trim().len());
    if is_all_changed {
        match side {
            Side::Old => layers.push((0..text.len(), DELETED)),
            // Under the other layers, so that Markdown styles still show.
            Side::New => layers.insert(0, (0..text.len(), ADDED)),
        }
        return;
    }
    if line.kind == LineKind::Del {
        layers.push((0..text.len(), QUIET));
    }
    let style = if side == Side::Old { DELETED_WORDS } else { ADDED_WORDS };
    for mark in marks {
        layers.push((mark.clone(), style));
    }
}

/// Only the first of several ticked lines in a row is labelled. The others have just the sign in the gutter.
fn tick_label(diff_view: &DiffView, line: DiffLine, n: usize) -> &'static str {
    let follows_tick = n > 0 && diff_view.diff.lines[diff_view.position(n - 1)].pairing == Pairing::Ticked;
    match line.pairing {
        Pairing::Ticked if follows_tick => "",
        Pairing::Ticked => "  ticked",
        _ => "  unticked",
    }
}

/// Says how many lines a gap hides, and names the heading of the lines after it if that is hidden too.
fn describe_gap(diff_view: &DiffView, gap: Range<usize>) -> String {
    let mut text = format!("⋯ {}", count(gap.len(), "unchanged line"));
    let document = diff_view.document();
    if gap.end < diff_view.diff.lines.len()
        && let Some(n) = document.heading_over(diff_view.line_near(gap.end))
        && gap.contains(&diff_view.position(document.headings[n].line))
    {
        text += &format!(" · in {}", one_line(&document.headings[n].text, 100));
    }
    text
}

impl Painter {
    /// The width of the line numbers.
    pub fn digits(diff_view: &DiffView) -> usize {
        let longest = [Side::Old, Side::New].map(|side| diff_view.diff.document(side).line_count()).into_iter().max();
        longest.unwrap_or(1).max(10).ilog10() as usize + 1
    }

    /// One line of one side. With `merged`, what was deleted from it is shown in place.
    fn text(
        &mut self,
        diff_view: &DiffView,
        line: DiffLine,
        side: Side,
        n: usize,
        merged: bool,
        width: usize,
    ) -> Styled {
        let document = diff_view.diff.document(side);
        let text = document.line(n);
        let mut layers = self.markup.layers(side, document, n);
        let mut inserts = self.markup.padding(side, document, n, width);
        let marks = if line.is_change() { diff_view.diff.marks(side, n) } else { Vec::new() };
        style_changes(&mut layers, text, line, side, &marks);
        let mut focus = marks.first().map(|mark| mark.start);
        if matches!(line.pairing, Pairing::Ticked | Pairing::Unticked) && side == Side::New {
            inserts.push((text.len(), tick_label(diff_view, line, n).into(), ACCENT));
        } else if merged {
            let first_change = self.insert_deleted_words(&mut inserts, diff_view, n);
            focus = focus.into_iter().chain(first_change).min();
        }
        if side == Side::New && diff_view.threads_on(n).any(Thread::strikes_out) {
            layers.push((0..text.len(), STRUCK.dim()));
        }
        let hits: Vec<_> = self.needle.iter().flat_map(|needle| needle.spans(text)).collect();
        layers.extend(hits.iter().map(|hit| (hit.clone(), FOUND)));
        inserts.sort_by_key(|insert| insert.0);
        Styled::layered(text, &layers, &inserts, hits.first().map(|hit| hit.start).or(focus))
    }

    /// Shows in new line `n` the words that were deleted from it. Returns the offset of its first change.
    fn insert_deleted_words(
        &self,
        inserts: &mut Vec<(usize, String, Style)>,
        diff_view: &DiffView,
        n: usize,
    ) -> Option<usize> {
        let start = diff_view.document().span(n..n + 1).start;
        let length = diff_view.document().line(n).len();
        let mut first_change: Option<usize> = None;
        for change in diff_view.diff.changes_on(Side::New, n) {
            let from = change.new.start.saturating_sub(start).min(length);
            let to = change.new.end.saturating_sub(start).min(length);
            let old = &diff_view.diff.document(Side::Old).text()[change.old.clone()];
            if !old.is_empty() {
                if from == to {
                    inserts.push((from, " ".into(), PLAIN));
                }
                let shown = if self.color { old.into() } else { format!("[-{old}-]") };
                inserts.push((from, shown, DELETED_WORDS.patch(STRUCK)));
            }
            if !self.color && from < to {
                inserts.push((from, "{+".into(), ADDED_WORDS));
                inserts.push((to, "+}".into(), ADDED_WORDS));
            }
            first_change = Some(first_change.map_or(from, |first| first.min(from)));
        }
        first_change
    }

    /// A line with its number and sign, wrapped. `suffix` follows its text.
    fn numbered(
        &mut self,
        diff_view: &DiffView,
        at: u32,
        number_side: Option<Side>,
        merged: bool,
        suffix: &str,
        width: usize,
    ) -> (Rows, usize) {
        let line = diff_view.diff.lines[at as usize];
        let digits = Painter::digits(diff_view);
        let Some((side, n)) = line.source() else { return (Vec::new(), 0) };
        let room = width.saturating_sub(digits + 5);
        let mut text = self.text(diff_view, line, side, n, merged, room);
        text.push(if side == Side::New && diff_view.is_done(n) { "  ✓ done" } else { "" }, ADDED)
            .push(suffix, ACCENT.not_bold());
        let (mut rows, focus) = text.wrap(room, hanging_indent(diff_view.diff.document(side).line(n)));
        let (sign, style) = match line.kind {
            LineKind::Add if line.pairing == Pairing::Ticked => ("✓ ", ADDED),
            _ if merged => ("~ ", ACCENT),
            LineKind::Add => ("+ ", ADDED),
            LineKind::Del => ("- ", DELETED),
            _ if diff_view.is_moved(n) => ("┊ ", MOVED),
            _ => ("  ", PLAIN),
        };
        let thread = diff_view.threads_on(n).find(|thread| side == Side::New && thread.resolved_by.is_none());
        let bar = thread.map_or(Span::raw(" "), |thread| Span::styled("▏", thread_style(thread.state())));
        let number_side = number_side.unwrap_or(side);
        let mut number = line.line(number_side).and_then(|n| diff_view.number(number_side, n)).map(|n| n.to_string());
        for row in &mut rows {
            let number = Span::styled(format!(" {:>digits$}", number.take().unwrap_or_default()), QUIET);
            row.splice(0..0, [number, bar.clone(), Span::styled(sign, style)]);
        }
        (rows, focus)
    }

    fn side_by_side(&mut self, diff_view: &DiffView, old: Option<u32>, new: Option<u32>) -> (Rows, usize) {
        let half = self.width.saturating_sub(1) / 2;
        let mut side = |at: Option<u32>, side| {
            at.map(|at| self.numbered(diff_view, at, Some(side), false, "", half)).unwrap_or_default()
        };
        let (left, left_focus) = side(old, Side::Old);
        let (right, right_focus) = side(new, Side::New);
        let join = |n: usize| {
            let [left, right] = [&left, &right].map(|rows| rows.get(n).cloned().unwrap_or_default());
            let pad = " ".repeat(half.saturating_sub(left.iter().map(Span::width).sum()));
            [left, vec![Span::raw(pad), Span::styled("│", QUIET)], right].concat()
        };
        ((0..left.len().max(right.len())).map(join).collect(), left_focus.max(right_focus))
    }

    /// Lays out one row. `is_folded` applies only if it is a thread.
    pub fn row(&mut self, diff_view: &DiffView, row: Row, is_folded: bool) -> Painted {
        let margin = Painter::digits(diff_view) + 2;
        let width = self.width;
        let inset =
            |rows: Rows| (rows.into_iter().map(|row| [vec![Span::raw(" ".repeat(margin))], row].concat()).collect(), 0);
        let remark =
            |text: String, style: Style| inset(Styled::of(&text, style).wrap(width.saturating_sub(margin + 1), 2).0);
        let (rows, focus) = match row {
            Row::Line(at) => match diff_view.diff.lines[at as usize].kind {
                LineKind::Moved(index) => remark(format!("↕ {}", describe_move(&diff_view.diff, index)), MOVED),
                _ => self.numbered(diff_view, at, None, false, "", width),
            },
            Row::Merged(at) => self.numbered(diff_view, at + 1, None, true, "", width),
            Row::Sides(old, new) => self.side_by_side(diff_view, old, new),
            Row::Gap(..) => {
                let text = describe_gap(diff_view, diff_view.extent(row));
                remark(one_line(&text, width.saturating_sub(margin + 1).max(24)), QUIET)
            }
            Row::Folded(first, end) => {
                let inside =
                    [count((end - first - 1) as usize, "line"), describe_tally(diff_view.tally(diff_view.extent(row)))];
                let suffix = format!("  ▸ {}", inside.join(" · "));
                self.numbered(diff_view, first, None, false, suffix.trim_end_matches([' ', '·']), width)
            }
            Row::Thread(n) => inset(thread::lines(diff_view, n as usize, is_folded, width.saturating_sub(margin + 1))),
        };
        Painted { lines: rows.into_iter().map(Line::from).collect(), focus }
    }
}
