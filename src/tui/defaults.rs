//! The screen for the two custom hand-off commands.

use super::Screen;
use super::entry::{ENTRY_KEYS, Entry, Typed};
use super::keys::hint_bar;
use super::menu::{Choice, Item, MENU_KEYS, Menu};
use super::theme::{CODE, DELETED, QUIET};
use crate::agent::HandoffKind;
use crate::config::Config;
use crate::review::handoff::set_default;
use anyhow::Result;
use ratatui::layout::{Constraint, Layout, Margin};
use ratatui::widgets::{Paragraph, Wrap};
use std::time::Duration;

const ABOUT: &str = "Your own commands come first in the hand-off list. Each gets one more argument, such as \
                     `/planx revise ID v3`, and is never given to a shell. Save an empty one to clear it.";

fn menu(selected: usize) -> Result<Menu<(HandoffKind, String)>> {
    let Config { revise_command, execute_command, .. } = Config::load()?;
    let item = |(kind, label, command): (HandoffKind, &str, Option<String>)| {
        let details = vec![command.clone().map_or(("not set".into(), QUIET), |command| (command, CODE))];
        Item { details, ..Item::new((kind, command.unwrap_or_default()), label, "") }
    };
    let items =
        [(HandoffKind::Revise, "Revise with", revise_command), (HandoffKind::Execute, "Execute with", execute_command)];
    Ok(Menu::new("Default commands", items.map(item).into(), selected).numbered())
}

pub fn edit_defaults(screen: &mut Screen) -> Result<()> {
    let mut list = menu(0)?;
    let mut typing: Option<Entry> = None;
    let mut error_message = String::new();
    loop {
        screen.draw(|frame| {
            let entry_height = typing.as_ref().map_or(0, |entry| entry.height(frame.area()));
            let heights =
                [Constraint::Min(1), Constraint::Length(1), Constraint::Length(entry_height), Constraint::Length(1)];
            let [body, message, entry, footer] = frame.area().layout(&Layout::vertical(heights));
            frame.render_widget(Paragraph::new(ABOUT).wrap(Wrap { trim: false }), body.inner(Margin::new(1, 1)));
            frame.render_widget(Paragraph::new(error_message.as_str()).style(DELETED), message);
            list.draw(frame, body);
            if let Some(typed) = &typing {
                typed.draw(frame, entry);
                frame.render_widget(hint_bar(&ENTRY_KEYS[..2], footer.width), footer);
            } else {
                frame.render_widget(hint_bar(MENU_KEYS, footer.width), footer);
            }
        })?;
        let Some(event) = screen.event(Duration::from_secs(60))? else { continue };
        let Some(entry) = &mut typing else {
            match list.handle(&event) {
                Some(Choice::Close) => return Ok(()),
                Some(_) => typing = list.items.get(list.selected).map(|item| Entry::new(&item.label, &item.value.1)),
                None => {}
            }
            continue;
        };
        match entry.handle(&event) {
            Typed::Save => match set_default(list.items[list.selected].value.0, &entry.text()) {
                Ok(()) => {
                    list = menu(list.selected)?;
                    typing = None;
                    error_message.clear();
                }
                Err(error) => error_message = error.to_string(),
            },
            Typed::Leave => typing = None,
            _ => {}
        }
    }
}
