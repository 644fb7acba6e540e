//! Adding planx's MCP server to the user's settings under its name, and taking it out again.

use super::Outcome;
use super::item::{Receipt, State};
use super::json::{Comments, HINT, JsonFile};
use crate::problem::failure;
use anyhow::Result;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};
use toml_edit::{DocumentMut, Item};

const NAME: &str = "planx";

#[derive(Clone, Copy)]
pub enum Syntax {
    Json(Comments),
    Toml,
}

fn parse_toml(state: &State) -> Result<DocumentMut> {
    state
        .text
        .as_deref()
        .unwrap_or("")
        .parse()
        .map_err(|error| failure(format!("it is not valid TOML ({error})"), HINT))
}

fn write_toml(state: &State, table: &str, member: Option<&Value>) -> Result<String> {
    let not_a_table = || failure(format!("`{table}` is not a table"), HINT);
    let mut root = parse_toml(state)?;
    let mut fresh = toml_edit::Table::new();
    fresh.set_implicit(true);
    let members = root.entry(table).or_insert(Item::Table(fresh));
    match member.map(toml_edit::ser::to_document).transpose()? {
        Some(member) if members.is_table() => members[NAME] = Item::Table(member.into_table()),
        Some(member) if members.is_inline_table() => {
            members[NAME] = toml_edit::value(member.into_table().into_inline_table())
        }
        Some(_) => return Err(not_a_table()),
        None => _ = members.as_table_like_mut().ok_or_else(not_a_table)?.remove(NAME),
    }
    let old = state.text.as_deref().unwrap_or_default();
    let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    Ok(with_layout_of(old, &format!("{mark}{root}")))
}

/// toml_edit ends every line with LF, the last one too, and drops the comments above and inside a table that is
/// removed or replaced. This gives `new` the line ends and the comment lines of `old`.
fn with_layout_of(old: &str, new: &str) -> String {
    let old_lines: Vec<&str> = old.lines().collect();
    let new_lines: Vec<&str> = new.lines().collect();
    let old_ends: Vec<&str> =
        old.split_inclusive('\n').zip(&old_lines).map(|(whole, line)| &whole[line.len()..]).collect();
    let usual_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let count = |lines: &[&str], line: &str| lines.iter().filter(|other| **other == line).count();
    let mut text = String::new();
    for change in TextDiff::from_slices(&old_lines, &new_lines).iter_all_changes() {
        let line = change.value();
        let is_lost_comment =
            || line.trim_start().starts_with('#') && count(&new_lines, line) < count(&old_lines, line);
        if change.tag() != ChangeTag::Delete || is_lost_comment() {
            let own_end = change.old_index().map(|index| old_ends[index]).filter(|end| !end.is_empty());
            text += line;
            text += own_end.unwrap_or(usual_end);
        }
    }
    if old_ends.last() == Some(&"") {
        text.truncate(text.trim_end_matches(['\r', '\n']).len());
    }
    text
}

impl Syntax {
    fn read(self, state: &State) -> Result<Value> {
        match self {
            Syntax::Json(comments) => {
                Ok(JsonFile::parse(state.text.as_deref(), comments)?.get(&[]).unwrap_or_default())
            }
            Syntax::Toml => Ok(toml_edit::de::from_document(parse_toml(state)?)?),
        }
    }

    /// The text with the member set, or removed. With `prune`, its table goes too if that leaves it empty.
    fn write(self, state: &State, table: &str, member: Option<&Value>, prune: bool) -> Result<String> {
        let Syntax::Json(comments) = self else { return write_toml(state, table, member) };
        let mut file = JsonFile::parse(state.text.as_deref(), comments)?;
        match member {
            Some(member) => file.set(&[table, NAME], member.clone())?,
            None => file.remove(&[table, NAME])?,
        }
        if prune && file.is_empty(&[table]) {
            file.remove(&[table])?;
        }
        Ok(file.text)
    }

    pub fn add(self, table: &str, wanted: &Value, now: &State) -> Result<(Outcome, State)> {
        let root = self.read(now)?;
        let standing = match &root[table][NAME] {
            Value::Null => Outcome::Missing,
            found if found == wanted => return Ok((Outcome::Unchanged, now.clone())),
            found if now.receipt.entries.contains(found) => Outcome::Outdated,
            _ => return Ok((Outcome::Kept, now.clone())),
        };
        let levels = now.receipt.levels.max(usize::from(root[table].is_null()) + usize::from(now.text.is_none()));
        let receipt = Receipt { entries: vec![wanted.clone()], levels, ..now.receipt.clone() };
        Ok((standing, State { text: Some(self.write(now, table, Some(wanted), false)?), receipt }))
    }

    pub fn remove(self, table: &str, now: &State) -> Result<(Outcome, State)> {
        let left = |outcome| Ok((outcome, State { text: now.text.clone(), ..State::default() }));
        if now.receipt.entries.is_empty() {
            return left(Outcome::Missing);
        }
        // A file with comments can be removed from, even if its agent would refuse to read it.
        let syntax = if let Syntax::Json(_) = self { Syntax::Json(Comments::Read) } else { self };
        match &syntax.read(now)?[table][NAME] {
            Value::Null => left(Outcome::Missing),
            found if !now.receipt.entries.contains(found) => left(Outcome::Kept),
            _ => {
                let text = syntax.write(now, table, None, now.receipt.levels > 0)?;
                let is_spent = now.receipt.levels > 1 && ["", "{}"].contains(&text.trim());
                Ok((Outcome::Removed, State { text: Some(text).filter(|_| !is_spent), ..State::default() }))
            }
        }
    }
}
