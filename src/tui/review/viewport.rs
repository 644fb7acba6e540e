//! Scrolling. Positions count wrapped lines, and only rows near the screen are ever laid out.

use super::page::Page;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScreenLine {
    pub row: usize,
    /// Which of the row's wrapped lines.
    pub sub: usize,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Viewport {
    pub top: ScreenLine,
    pub cursor: ScreenLine,
    pub height: usize,
}

impl Page {
    fn height_of(&mut self, row: usize) -> usize {
        self.painted(row).lines.len().max(1)
    }

    /// The spot so many screen lines further, stopping at either end.
    pub fn step(&mut self, from: ScreenLine, lines: isize) -> ScreenLine {
        let mut row = from.row;
        let mut sub = from.sub as isize + lines;
        while sub < 0 && row > 0 {
            row -= 1;
            sub += self.height_of(row) as isize;
        }
        while sub >= self.height_of(row) as isize && row + 1 < self.rows.len() {
            sub -= self.height_of(row) as isize;
            row += 1;
        }
        ScreenLine { row, sub: (sub.max(0) as usize).min(self.height_of(row) - 1) }
    }

    /// How many screen lines are above the cursor's row.
    pub fn cursor_offset(&mut self) -> usize {
        let Viewport { top, cursor, height } = self.view;
        let above: usize = (top.row..cursor.row).take(height).map(|row| self.height_of(row)).sum();
        above.saturating_sub(top.sub).min(height)
    }

    pub fn place_cursor(&mut self, row: usize, offset: usize) {
        self.view.cursor = ScreenLine { row, sub: 0 };
        self.view.top = if offset == 0 { self.view.cursor } else { self.step(self.view.cursor, -(offset as isize)) };
    }

    /// Goes to a row, at its first change. If that is off screen, it comes to rest a third of the way down.
    pub fn jump_to(&mut self, row: usize) {
        self.view.cursor = ScreenLine { row, sub: self.painted(row).focus };
        let Viewport { top, cursor, height } = self.view;
        if cursor < top || cursor > self.step(top, height as isize - 3) {
            self.view.top = self.step(cursor, -(height as isize / 3));
        }
    }

    /// Moves by one row, or by one line within a row that is taller than the screen.
    pub fn move_cursor(&mut self, by: isize) {
        let cursor = self.view.cursor;
        let from = match self.height_of(cursor.row) {
            tall if tall > self.view.height => cursor,
            height => ScreenLine { sub: if by < 0 { 0 } else { height - 1 }, ..cursor },
        };
        self.view.cursor = self.step(from, by);
    }

    pub fn scroll(&mut self, lines: isize) {
        self.view.top = self.step(self.view.top, lines);
        self.view.cursor = self.step(self.view.cursor, lines);
    }

    pub fn go_to_end(&mut self) {
        let row = self.rows.len().saturating_sub(1);
        self.view.cursor = ScreenLine { row, sub: self.height_of(row) - 1 };
    }

    /// Scrolls just enough to show the cursor's row, and leaves no blank space below the end.
    pub fn scroll_to_cursor(&mut self) {
        let span = self.view.height.saturating_sub(1) as isize;
        let last = self.rows.len().saturating_sub(1);
        let row = self.view.cursor.row.min(last);
        let height = self.height_of(row);
        let cursor = ScreenLine { row, sub: self.view.cursor.sub.min(height - 1) };
        // A row taller than the screen cannot be shown whole, so only the cursor's line must be.
        let is_tall = height > self.view.height;
        let first = if is_tall { cursor } else { ScreenLine { row, sub: 0 } };
        let end = if is_tall { cursor } else { ScreenLine { row, sub: height - 1 } };
        let top = self.view.top.min(first).max(self.step(end, -span));
        let top = self.step(top, 0).min(first);
        let bottom = self.step(top, span);
        self.view.top = self.step(bottom, -span).min(top);
        self.view.cursor = cursor;
    }
}
