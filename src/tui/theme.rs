//! Styles. They use the terminal's own sixteen colours and no background, so they suit light and dark alike.

use crate::plan::State;
use crate::review::ThreadState;
use ratatui::style::Style;

pub const PLAIN: Style = Style::new();
pub const QUIET: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const ACCENT: Style = Style::new().cyan();
pub const HEADING: Style = Style::new().blue().bold();
pub const CODE: Style = Style::new().cyan();
pub const ADDED: Style = Style::new().green();
pub const DELETED: Style = Style::new().red();
pub const ADDED_WORDS: Style = Style::new().green().reversed().not_dim();
pub const DELETED_WORDS: Style = Style::new().red().reversed().not_dim();
pub const STRUCK: Style = Style::new().crossed_out();
pub const MOVED: Style = Style::new().magenta();
pub const COMMENT: Style = Style::new().yellow();
pub const FOUND: Style = Style::new().yellow().reversed().underlined();
/// A character that is shown as a mark.
pub const UNSAFE: Style = Style::new().magenta().reversed();

pub fn state_style(state: State) -> Style {
    match state {
        State::New => ACCENT,
        State::ChangesRequested => COMMENT,
        State::Approved => ADDED,
        State::Built => HEADING.not_bold(),
        State::Building => MOVED,
        State::Archived => QUIET,
    }
}

pub fn thread_style(state: ThreadState) -> Style {
    match state {
        ThreadState::Open => COMMENT,
        ThreadState::Changed => ACCENT,
        ThreadState::Outdated => MOVED,
        ThreadState::Resolved => ADDED,
    }
}
