//! A review that opens by itself may receive keys that were typed for something else. It stays locked until the user
//! does something that is no part of typing. A pause would not be enough, because people pause as they type.

use super::Review;
use super::commands::{Command, KEYS};
use crate::tui::keys::{Binding, bind, command_for};
use anyhow::Result;
use crossterm::event::{Event, MouseButton, MouseEventKind};

pub const UNLOCK: &[Binding<()>] = &[bind("ctrl+r", (), "start the review", "")];

impl Review<'_> {
    /// The plan can be scrolled, and nothing else.
    pub(super) fn handle_while_locked(&mut self, event: &Event) -> Result<()> {
        let is_click = event.as_mouse_event().is_some_and(|mouse| mouse.kind == MouseEventKind::Up(MouseButton::Left));
        if is_click || command_for(UNLOCK, event).is_some() {
            self.is_locked = false;
            self.session.mark_seen(&self.page.target);
            return Ok(());
        }
        match (event, command_for(KEYS, event)) {
            (Event::Mouse(mouse), _) if matches!(mouse.kind, MouseEventKind::ScrollUp | MouseEventKind::ScrollDown) => {
                self.mouse(*mouse)
            }
            (_, Some(scroll @ (Command::Line(_) | Command::Page(_)))) => self.navigate(scroll)?,
            _ => {}
        }
        self.page.scroll_to_cursor();
        Ok(())
    }
}
