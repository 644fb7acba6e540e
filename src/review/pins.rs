//! The context that is pinned to a plan, as it is told to a reader.

use super::{Change, Drift};
use crate::plan::{Pin, PinKind, tokens};
use crate::text::{count, fenced, one_line, size};
use std::fmt::Write;

/// A pin as it stands in this clone.
#[derive(Debug, Clone)]
pub struct Pinned {
    pub pin: Pin,
    pub is_shared: bool,
    pub change: Option<Change>,
    /// What to give an agent in full: a text, a layout, or a file for an agent that cannot read one.
    pub content: Option<String>,
}

impl Pinned {
    /// How its file has changed since it was pinned.
    pub fn drift(&self) -> Option<Drift> {
        let change = self.change.filter(|_| self.pin.kind == PinKind::File)?;
        Some(Drift { path: self.pin.name.clone(), change, to: None })
    }
}

pub type Pins = Vec<Pinned>;

/// How many they are, and how large.
pub fn describe_total(pins: &[Pinned]) -> String {
    let bytes = pins.iter().map(|pinned| pinned.pin.bytes).sum();
    format!("{}: {}, about {}.", count(pins.len(), "pin"), size(bytes), count(tokens(bytes) as usize, "token"))
}

/// A section for a brief or a prompt.
pub fn describe_pins(pins: &[Pinned]) -> String {
    let mut text = String::new();
    let state = |pinned: &Pinned| {
        pinned.change.map_or("", |change| {
            if change == Change::Deleted { " (deleted since it was pinned)" } else { " (changed since it was pinned)" }
        })
    };
    let (named, given): (Vec<_>, Vec<_>) = pins.iter().partition(|pinned| pinned.content.is_none());
    if !pins.is_empty() {
        text += "\n## Pinned context\n";
    }
    if !named.is_empty() {
        _ = writeln!(
            text,
            "\nRead {}, from the top of the work tree:\n",
            if named.len() == 1 { "this file".into() } else { format!("these {}", count(named.len(), "file")) }
        );
    }
    for pinned in named {
        _ = writeln!(text, "- {}{}", one_line(&pinned.pin.name_without_login(), 400), state(pinned));
    }
    for pinned in given {
        let kind = if pinned.pin.kind == PinKind::Tree { "layout of".into() } else { pinned.pin.kind.label() };
        _ = write!(
            text,
            "\nThe {kind} {}{}:\n\n{}",
            one_line(&pinned.pin.name_without_login(), 400),
            state(pinned),
            fenced(pinned.content.as_deref().unwrap_or(""), "text")
        );
    }
    text
}
