//! A review's rows as text, for a pipe or for scrollback.

use super::paint::Painter;
use crate::review::{DiffView, Folds};
use crossterm::style::ContentStyle;
use ratatui::{backend::IntoCrossterm, style::Style};
use std::io::{self, Write};

/// `text` in a style, if there is colour.
pub fn styled(text: &str, style: Style, color: bool) -> String {
    if !color || style == Style::new() {
        return text.into();
    }
    let style: ContentStyle = Style { sub_modifier: ratatui::style::Modifier::empty(), ..style }.into_crossterm();
    style.apply(text).to_string()
}

/// Without a `width`, nothing is wrapped.
pub fn print(out: &mut impl Write, diff_view: &DiffView, width: Option<u16>, color: bool) -> io::Result<()> {
    let mut painter = Painter { width: width.map_or(usize::MAX / 2, usize::from), color, ..Painter::default() };
    painter.markup.code.is_immediate = color;
    for row in diff_view.rows(&Folds::default()) {
        for line in painter.row(diff_view, row, false).lines {
            let text: String = line.spans.iter().map(|span| styled(&span.content, span.style, color)).collect();
            writeln!(out, "{}", text.trim_end_matches(' '))?;
        }
    }
    Ok(())
}
