//! Key tables. One table drives a screen's dispatch, its hint bar and its help.

use super::theme::{ACCENT, QUIET};
use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

pub struct Binding<C> {
    /// As `name_of` spells them, with a space between two.
    pub keys: &'static str,
    pub command: C,
    /// A word for the hint bar, which shows as many as fit, in the table's order. Empty to stay out of it.
    pub hint: &'static str,
    pub help: &'static str,
}

pub const fn bind<C>(keys: &'static str, command: C, hint: &'static str, help: &'static str) -> Binding<C> {
    Binding { keys, command, hint, help }
}

impl<C> Binding<C> {
    /// The key to show for it.
    pub fn name(&self) -> &'static str {
        self.keys.split(' ').next().unwrap_or_default()
    }
}

pub fn name_of(event: &Event) -> Option<String> {
    let key = event.as_key_event()?;
    let name = match key.code {
        KeyCode::Char(' ') => "space".into(),
        KeyCode::Char(c) => c.into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::PageUp => "pgup".into(),
        KeyCode::PageDown => "pgdn".into(),
        KeyCode::BackTab => "shift+tab".into(),
        other => format!("{other:?}").to_lowercase(),
    };
    let held = |modifier, prefix| if key.modifiers.contains(modifier) { prefix } else { "" };
    Some(format!("{}{}{name}", held(KeyModifiers::CONTROL, "ctrl+"), held(KeyModifiers::ALT, "alt+")))
}

pub fn command_for<C: Copy>(table: &[Binding<C>], event: &Event) -> Option<C> {
    let name = name_of(event)?;
    table.iter().find(|binding| binding.keys.split(' ').any(|key| key == name)).map(|binding| binding.command)
}

pub fn hint_bar<'a, C: 'a>(table: impl IntoIterator<Item = &'a Binding<C>>, width: u16) -> Line<'static> {
    let mut spans = Vec::new();
    let mut used = 0;
    for binding in table.into_iter().filter(|binding| !binding.hint.is_empty()) {
        let key = binding.name();
        used += key.width() + binding.hint.width() + 3;
        if used > usize::from(width) + 1 {
            break;
        }
        spans.extend([
            Span::styled(format!(" {key}"), ACCENT.bold()),
            Span::styled(format!(" {} ", binding.hint), QUIET),
        ]);
    }
    Line::from(spans)
}
