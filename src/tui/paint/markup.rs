//! How Markdown source looks: headings, emphasis, aligned tables and highlighted code.

use super::highlight::Highlights;
use crate::document::diff::Side;
use crate::document::{Document, Inline, Kind, cell_ends, inline_styles};
use crate::text::visible;
use crate::tui::theme::{ACCENT, ADDED, CODE, HEADING, PLAIN, QUIET, STRONG};
use ratatui::style::Style;
use rustc_hash::FxHashMap;
use std::{ops::Range, sync::Arc};
use unicode_width::UnicodeWidthStr;

/// A larger block or table is shown without inner styles, so that no frame waits for it.
const MAX_STYLED_BYTES: usize = 32 << 10;

pub type Layers = Vec<(Range<usize>, Style)>;

/// For each line of a table, where padding goes and how much; and the width of the padded table.
type Padding = (Vec<Vec<(usize, usize)>>, usize);

/// Keyed by the side and the first line of a block.
#[derive(Default)]
pub struct Markup {
    inline: FxHashMap<(bool, usize), Layers>,
    tables: FxHashMap<(bool, usize), Padding>,
    pub code: Highlights,
}

fn style_of(inline: Inline) -> Style {
    match inline {
        Inline::Code => CODE,
        Inline::Strong => STRONG,
        Inline::Emphasis => PLAIN.italic(),
        Inline::Link => PLAIN.underlined(),
        Inline::Marker => QUIET.not_bold(),
        Inline::Task(true) => ADDED,
        Inline::Task(false) => ACCENT,
    }
}

/// For each cell of a table's line, the offset at which to pad it and its width in columns.
fn measure_cells(text: &str, ends: Vec<usize>, is_rule: bool) -> Vec<(usize, usize)> {
    let mut cells = Vec::new();
    let mut start = 0;
    for end in ends {
        let cell = text.get(start..end).unwrap_or("");
        // The rule under the header is padded among its dashes, so that alignment colons stay at the edges.
        let at = if is_rule { cell.find('-').map_or(end, |dash| start + dash) } else { end };
        cells.push((at, visible(cell).width()));
        start = end;
    }
    cells
}

fn measure(document: &Document, table: &Range<usize>) -> Padding {
    let mut rows = Vec::new();
    for (line, ends) in table.clone().zip(cell_ends(document, table.clone())) {
        rows.push(measure_cells(document.line(line), ends, line == table.start + 1));
    }
    let mut total = 1;
    for column in 0..rows.iter().map(Vec::len).max().unwrap_or(0) {
        let widest = rows.iter().filter_map(|row| Some(row.get(column)?.1)).max().unwrap_or(0);
        for (_, columns) in rows.iter_mut().filter_map(|row| row.get_mut(column)) {
            *columns = widest - *columns;
        }
        total += widest;
    }
    (rows, total)
}

impl Markup {
    /// The styles of one line, as ranges within it.
    pub fn layers(&mut self, side: Side, document: &Arc<Document>, line: usize) -> Layers {
        let Some(block) = document.block_at(line) else { return Vec::new() };
        let span = document.span(line..line + 1);
        let whole = |style| (0..span.len(), style);
        let mut layers = match block.shape.kind {
            Kind::Code if document.code_at(line).is_some() => return self.code.layers(side, document, line),
            Kind::Code | Kind::FrontMatter | Kind::TableRule => return vec![whole(QUIET)],
            Kind::Heading(level) => vec![whole(if level <= 2 { HEADING } else { HEADING.not_bold() })],
            Kind::TableRow if document.table_at(line).is_some_and(|table| table.start == line) => vec![whole(STRONG)],
            _ => Vec::new(),
        };
        if document.span(block.lines()).len() <= MAX_STYLED_BYTES {
            let styles = self.inline.entry((side == Side::Old, block.lines().start)).or_insert_with(|| {
                inline_styles(document, block.lines())
                    .into_iter()
                    .map(|(span, inline)| (span, style_of(inline)))
                    .collect()
            });
            let here = styles.iter().filter(|(run, _)| run.start < span.end && span.start < run.end);
            layers
                .extend(here.map(|(run, style)| (run.start.saturating_sub(span.start)..run.end - span.start, *style)));
        }
        layers
    }

    /// What to put into a table's line so that its columns align, if the table then fits in `width`.
    pub fn padding(
        &mut self,
        side: Side,
        document: &Document,
        line: usize,
        width: usize,
    ) -> Vec<(usize, String, Style)> {
        let fits = |table: &&Range<usize>| document.span((*table).clone()).len() <= MAX_STYLED_BYTES;
        let Some(table) = document.table_at(line).filter(fits) else { return Vec::new() };
        let (rows, total) =
            self.tables.entry((side == Side::Old, table.start)).or_insert_with(|| measure(document, table));
        let is_rule = line == table.start + 1;
        let fill = if is_rule { "-" } else { " " };
        let style = if is_rule { QUIET } else { PLAIN };
        let cells = rows.get(line - table.start).filter(|_| *total <= width).into_iter().flatten();
        cells.map(|&(at, columns)| (at, fill.repeat(columns), style)).collect()
    }
}
