//! Structure within a block, worked out only for what is on screen.

use super::{Document, parse::OPTIONS, whitespace::margin};
use pulldown_cmark::{Event, Parser, Tag};
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inline {
    Code,
    Strong,
    Emphasis,
    Link,
    /// A list's bullet or number, or the signs around emphasis.
    Marker,
    Task(bool),
}

/// The styled runs of a block's lines, as byte ranges of the document, outermost first.
pub fn inline_styles(document: &Document, lines: Range<usize>) -> Vec<(Range<usize>, Inline)> {
    let whole = document.span(lines);
    // On its own, a nested item's indent would read as code.
    let text = document.text[whole.clone()].trim_start();
    let base = whole.end - text.len();
    let mut styles = Vec::new();
    for (event, span) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        let start = base + span.start;
        let end = base + span.end;
        let signed =
            |style, n: usize| [(start..end, style), (start..start + n, Inline::Marker), (end - n..end, Inline::Marker)];
        match event {
            Event::Code(_) => styles.extend(signed(Inline::Code, 1)),
            Event::Start(Tag::Strong) => styles.extend(signed(Inline::Strong, 2)),
            Event::Start(Tag::Emphasis) => styles.extend(signed(Inline::Emphasis, 1)),
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => styles.push((start..end, Inline::Link)),
            Event::Start(Tag::Item) => {
                styles.push((start..start + text[span].find([' ', '\t', '\n']).unwrap_or(0), Inline::Marker));
            }
            Event::TaskListMarker(checked) => styles.push((start..end, Inline::Task(checked))),
            _ => {}
        }
    }
    styles
}

/// For each line of a table, the offset within the line at which each cell ends.
pub fn cell_ends(document: &Document, table: Range<usize>) -> Vec<Vec<usize>> {
    let rows: Vec<&str> = table.map(|line| document.line(line)).collect();
    let bare = |row: &str| row.len() - margin(row).len();
    let text: String = rows.iter().flat_map(|row| [&row[row.len() - bare(row)..], "\n"]).collect();
    let mut ends = vec![Vec::new(); rows.len()];
    let mut row = 0;
    let mut row_start = 0;
    for (event, span) in Parser::new_ext(&text, OPTIONS).into_offset_iter() {
        if matches!(event, Event::Start(Tag::TableCell)) {
            while row < rows.len() && span.end > row_start + bare(rows[row]) {
                row_start += bare(rows[row]) + 1;
                row += 1;
            }
            if let (Some(line), Some(end)) = (rows.get(row), span.end.checked_sub(row_start)) {
                ends[row].push(line.len() - bare(line) + end);
            }
        }
    }
    // The parser makes no cells for the rule, in which a bar is always a border.
    if let Some(rule) = rows.get(1) {
        let indent = rule.len() - bare(rule);
        ends[1] = rule.match_indices('|').map(|(at, _)| at).filter(|&at| at > indent).collect();
    }
    ends
}
