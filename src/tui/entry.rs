//! Typing text: readline keys, whole graphemes, and a box that wraps.

use super::keys::{Binding, bind, command_for, name_of};
use super::paint::{Styled, breaks};
use super::theme::{ACCENT, PLAIN};
use crossterm::event::{Event, KeyEvent};
use ratatui::layout::Rect;
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph};
use ratatui::{Frame, text::Line};
use ratatui_textarea::{CursorMove, TextArea};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Typed {
    Save,
    NewLine,
    Leave,
    /// Any other key.
    More,
}

pub const ENTRY_KEYS: &[Binding<Typed>] = &[
    bind("enter", Typed::Save, "save", "Save"),
    bind("esc ctrl+c", Typed::Leave, "leave", "Leave"),
    bind("alt+enter ctrl+j", Typed::NewLine, "new line", "Add a line"),
];

pub struct Entry {
    pub title: String,
    area: TextArea<'static>,
}

impl Entry {
    pub fn new(title: impl Into<String>, text: &str) -> Entry {
        let mut area = TextArea::new(text.split('\n').map(String::from).collect());
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        Entry { title: title.into(), area }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    /// The cursor's line, before and after it.
    fn around_cursor(&self) -> (&str, &str) {
        let cursor = self.area.cursor();
        let line = &self.area.lines()[cursor.0];
        line.split_at(line.char_indices().nth(cursor.1).map_or(line.len(), |(at, _)| at))
    }

    pub fn handle(&mut self, event: &Event) -> Typed {
        let typed = command_for(ENTRY_KEYS, event).unwrap_or(Typed::More);
        if typed == Typed::NewLine {
            self.area.insert_newline();
        } else if let Event::Paste(text) = event {
            self.area.insert_str(text.replace("\r\n", "\n").replace('\r', "\n"));
        } else if typed == Typed::More
            && let Event::Key(key) = event
            && let Some(name) = name_of(event)
        {
            self.press(*key, &name);
        }
        typed
    }

    fn press(&mut self, key: KeyEvent, name: &str) {
        if name == "ctrl+u" {
            self.area.delete_line_by_head();
        } else if name == "ctrl+y" {
            self.area.paste();
        } else {
            for _ in 0..self.repeat_count(name) {
                self.area.input(key);
            }
            self.area.cancel_selection();
        }
    }

    /// The text area counts characters, so a key that steps over one is repeated for the whole grapheme.
    fn repeat_count(&self, key_name: &str) -> usize {
        let (before, after) = self.around_cursor();
        let grapheme = match key_name {
            "←" | "ctrl+b" | "backspace" | "ctrl+h" => before.graphemes(true).next_back(),
            "→" | "ctrl+f" | "delete" | "ctrl+d" => after.graphemes(true).next(),
            _ => None,
        };
        grapheme.map_or(1, |grapheme| grapheme.chars().count())
    }

    /// The wrapped lines, and the cursor's row and column among them.
    fn layout(&self, width: usize) -> (Vec<Line<'static>>, (usize, usize)) {
        let mut lines = Vec::new();
        let mut cursor = (0, 0);
        for (n, line) in self.area.lines().iter().enumerate() {
            let styled = Styled::of(line, PLAIN);
            if n == self.area.cursor().0 {
                let at = Styled::of(self.around_cursor().0, PLAIN).text.len();
                let starts = breaks(&styled.text, width, 0);
                let row = starts.partition_point(|&start| start <= at) - 1;
                cursor = (lines.len() + row, styled.text[starts[row]..at].width());
            }
            lines.extend(styled.lines(width, 0));
        }
        (lines, cursor)
    }

    pub fn height(&self, area: Rect) -> u16 {
        self.layout(area.width.saturating_sub(5).into()).0.len().min(usize::from(area.height / 2).max(1)) as u16 + 2
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(ACCENT).padding(Padding::left(1));
        let block = block.title(format!(" {} ", self.title));
        let inner = block.inner(area);
        let (lines, (row, column)) = self.layout(area.width.saturating_sub(5).into());
        let first = (row + 1).saturating_sub(inner.height.max(1).into());
        frame.render_widget(Clear, area);
        frame.render_widget(Paragraph::new(lines[first..].to_vec()).block(block), area);
        frame.set_cursor_position((inner.x + column as u16, inner.y + (row - first) as u16));
    }
}
