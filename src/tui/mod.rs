//! The terminal front end: the picker, the review, and the same rows printed.

mod defaults;
mod entry;
mod keys;
mod live;
mod menu;
mod paint;
mod picker;
pub mod print;
mod review;
mod terminal;
mod theme;

pub use defaults::edit_defaults;
pub use live::watch;
pub use picker::pick;
pub use review::{Mode, Opening, review};
pub use terminal::Screen;
pub use theme::state_style;

use crate::agent::Launch;

/// What to do once the terminal is the user's again.
#[derive(Debug, Clone)]
pub enum Departure {
    /// Exit, and print this message unless it is empty.
    Quit(String),
    /// Back to where the screen was opened from.
    Back,
    /// Send the plan round the agents again.
    Again,
    /// Start an agent.
    Launch(Launch),
    /// Give the user a line to paste into their agent.
    Paste(String),
}
