//! Nesting that is written with indentation, but that Markdown does not count.
//!
//! An agent reads the source. To it, `b. wipe the database` is under `1. Only on staging:` if it is indented,
//! although Markdown sees one paragraph either way. So such indentation is compared too.

use super::whitespace::margin;

/// The width of a task's box and the space after it.
const BOX_WIDTH: usize = 4;

/// The column after `prefix`, which has only ASCII.
pub fn column_after(prefix: &str) -> usize {
    prefix.bytes().fold(0, |column, byte| if byte == b'\t' { column / 4 * 4 + 4 } else { column + 1 })
}

/// The rest of a line after its list marker, if it starts with one.
fn strip_list_marker(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])?
    } else {
        line.strip_prefix(['-', '*', '+'])?
    };
    rest.starts_with([' ', '\t']).then_some(rest)
}

/// Follows the indentation of a paragraph's lines. Wrapping keeps each line under the one before.
pub struct HangingIndent {
    /// The column at which the first line's text starts, after its list and quote markers.
    text_column: usize,
    previous_column: usize,
    /// The line before has a task's box, so the next may line up with either the box or the words after it.
    is_after_box: bool,
}

impl HangingIndent {
    pub fn under(first_line: &str, has_box: bool) -> HangingIndent {
        let mut text = &first_line[margin(first_line).len()..];
        while let Some(rest) = strip_list_marker(text) {
            text = &rest[margin(rest).len()..];
        }
        let text_column = column_after(&first_line[..first_line.len() - text.len()]);
        HangingIndent { text_column, previous_column: text_column, is_after_box: has_box }
    }

    /// Takes the next line's margin. If the line steps in or out, says how far it now is from the first line's text.
    pub fn step(&mut self, margin: &str) -> Option<isize> {
        let column = column_after(margin);
        let is_in_line =
            column == self.previous_column || (self.is_after_box && column == self.text_column + BOX_WIDTH);
        self.previous_column = column;
        self.is_after_box = false;
        (!is_in_line).then_some(column as isize - self.text_column as isize)
    }
}

struct OpenItem {
    column: usize,
    quotes: usize,
}

/// Follows how deep each block looks, going by its indentation alone.
#[derive(Default)]
pub struct VisualNesting {
    /// The list items that a later block could be indented under, outermost first.
    items: Vec<OpenItem>,
}

impl VisualNesting {
    /// Takes the next block's first line, and says how many items it seems to be under. `quotes` is how many quotes
    /// it is in.
    pub fn depth_of(&mut self, line: &str, quotes: usize) -> u8 {
        let margin = margin(line);
        let column = column_after(margin);
        while self.items.last().is_some_and(|item| item.column >= column) {
            self.items.pop();
        }
        let under = self.items.iter().filter(|item| item.quotes == quotes).count();
        if strip_list_marker(&line[margin.len()..]).is_some() {
            self.items.push(OpenItem { column, quotes });
        }
        // With no item above it, an indented block looks to be under the paragraph before.
        let is_indented = line.starts_with([' ', '\t']);
        u8::try_from(under.max(is_indented.into())).unwrap_or(u8::MAX)
    }
}
