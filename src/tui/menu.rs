//! A list to choose from, in a box over the screen.

use super::keys::{Binding, bind, command_for};
use super::paint::Styled;
use super::theme::{ACCENT, PLAIN, QUIET, STRONG};
use crossterm::event::{Event, MouseEventKind};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Paragraph};
use ratatui::{Frame, style::Style};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Take,
    Edit,
    Close,
    Step(isize),
}

pub const MENU_KEYS: &[Binding<Choice>] = &[
    bind("enter", Choice::Take, "choose", "Choose"),
    bind("→", Choice::Edit, "edit the command", "Edit the command"),
    bind("esc q ? ctrl+c", Choice::Close, "back", "Go back"),
    bind("↑", Choice::Step(-1), "", "Up"),
    bind("↓", Choice::Step(1), "", "Down"),
    bind("pgup ctrl+u", Choice::Step(-10), "", "Up ten"),
    bind("pgdn ctrl+d", Choice::Step(10), "", "Down ten"),
    bind("g home", Choice::Step(isize::MIN), "", "To the first"),
    bind("G end", Choice::Step(isize::MAX), "", "To the last"),
];

pub struct Item<T> {
    pub value: T,
    pub label: String,
    /// After the label, on its line.
    pub remark: String,
    /// Under the label.
    pub details: Vec<(String, Style)>,
    pub is_dimmed: bool,
}

impl<T> Item<T> {
    pub fn new(value: T, label: impl Into<String>, remark: impl Into<String>) -> Item<T> {
        Item { value, label: label.into(), remark: remark.into(), details: Vec::new(), is_dimmed: false }
    }
}

pub struct Menu<T> {
    pub title: String,
    pub items: Vec<Item<T>>,
    pub selected: usize,
    /// A digit chooses an item.
    is_numbered: bool,
    /// The first item on screen.
    first: usize,
}

impl<T> Menu<T> {
    pub fn new(title: impl Into<String>, items: Vec<Item<T>>, selected: usize) -> Menu<T> {
        Menu { title: title.into(), items, selected, is_numbered: false, first: 0 }
    }

    pub fn numbered(self) -> Menu<T> {
        Menu { is_numbered: true, ..self }
    }

    pub fn value(&self) -> Option<&T> {
        self.items.get(self.selected).map(|item| &item.value)
    }

    /// Moves the selection itself, and returns any other choice.
    pub fn handle(&mut self, event: &Event) -> Option<Choice> {
        let digit = event.as_key_event().and_then(|key| key.code.as_char()?.to_digit(10)?.checked_sub(1));
        if let Some(n) = digit.map(|n| n as usize).filter(|&n| self.is_numbered && n < self.items.len()) {
            self.selected = n;
            return Some(Choice::Take);
        }
        let choice = match event.as_mouse_event().map(|mouse| mouse.kind) {
            Some(MouseEventKind::ScrollUp) => Choice::Step(-1),
            Some(MouseEventKind::ScrollDown) => Choice::Step(1),
            _ => command_for(MENU_KEYS, event)?,
        };
        let Choice::Step(by) = choice else { return Some(choice) };
        self.selected = self.selected.saturating_add_signed(by).min(self.items.len().saturating_sub(1));
        None
    }

    fn lines_of(&self, n: usize, width: usize) -> Vec<Line<'static>> {
        let item = &self.items[n];
        let number = if !self.is_numbered {
            String::new()
        } else if n < 9 {
            format!("{} ", n + 1)
        } else {
            "  ".into()
        };
        let style = if item.is_dimmed {
            QUIET
        } else if n == self.selected {
            STRONG
        } else {
            PLAIN
        };
        let mut head = Styled::of(&number, if item.is_dimmed { QUIET } else { ACCENT });
        head.push(&item.label, style).push("  ", PLAIN).push(&item.remark, QUIET);
        let details =
            item.details.iter().map(|(text, style)| Styled::of(&format!("{:1$}{text}", "", number.len()), *style));
        let margin = Span::styled(if n == self.selected { "▌ " } else { "  " }, ACCENT);
        let mut lines = Vec::new();
        for styled in [head].into_iter().chain(details) {
            for mut spans in styled.wrap(width.saturating_sub(3), 2).0 {
                spans.insert(0, margin.clone());
                lines.push(Line::from(spans));
            }
        }
        lines
    }

    /// Draws at the bottom of `area`, as tall as it needs.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let width = usize::from(area.width.saturating_sub(2));
        let room = usize::from(area.height.saturating_sub(2));
        self.first = self.first.clamp(self.selected.saturating_sub(room), self.selected);
        let height_to_selected = |first| (first..=self.selected).map(|n| self.lines_of(n, width).len()).sum::<usize>();
        self.first =
            (self.first..self.selected).find(|&first| height_to_selected(first) <= room).unwrap_or(self.selected);
        let mut lines: Vec<_> =
            (self.first..self.items.len()).flat_map(|n| self.lines_of(n, width)).take(room + 1).collect();
        let more = if lines.len() > room { " ↓ more " } else { "" };
        lines.truncate(room);
        let height = if self.first > 0 { area.height } else { area.height.min(lines.len() as u16 + 2) };
        let area = Rect { y: area.bottom() - height, height, ..area };
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(ACCENT);
        let block = block.title(format!(" {} ", self.title)).title_bottom(Line::from(more).right_aligned());
        frame.render_widget(Clear, area);
        frame.render_widget(Paragraph::new(lines).block(block), area);
    }
}
