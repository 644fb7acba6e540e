//! The things that set-up installs, and what adding or removing one does to a file's text. No I/O.

use super::Outcome;
use super::entries;
pub use super::json::Comments;
pub use super::member::Syntax;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One thing that an agent needs. A vendor lists its own.
pub struct Item {
    /// One word. It names the item's receipt, so it differs among the items of a folder.
    pub what: &'static str,
    pub location: Location,
    pub content: fn() -> Content,
}

/// Items that are installed only when asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    Hooks,
    /// Hooks that capture and never wait.
    CaptureHooks,
    Mcp,
}

pub enum Location {
    /// In the home folder, or in the settings folder if a variable has moved that; or at the project's top.
    Beside { user: &'static str, project: &'static str },
    /// Under the vendor's home folder, or the project's top.
    Top(&'static str),
    /// Under the vendor's settings folder. `project` is None where the vendor reads no such file from a project.
    Settings { user: &'static str, project: Option<&'static str> },
}

pub enum Content {
    /// A whole file of planx's own.
    File(String),
    /// Entries in the list under these keys of the user's JSON settings.
    Entries(Comments, &'static [&'static str], Vec<Value>),
    /// The member `planx` of this table in the user's settings.
    Member(Syntax, &'static str, Value),
}

/// What planx added, which is all that it may later replace or take out.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// Of the whole file, as planx wrote it.
    pub digest: String,
    pub entries: Vec<Value>,
    /// How many levels planx made to hold the entries, counting outwards from the list to the file.
    pub levels: usize,
    /// How many folders planx made to hold the file.
    pub folders: usize,
}

/// A file's text, if there is one, and the receipt beside it.
#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub text: Option<String>,
    pub receipt: Receipt,
}

/// Line ends are left out, since a checkout on Windows changes them.
fn digest(text: &str) -> String {
    crate::text::digest(text.replace("\r\n", "\n").as_bytes())
}

impl Content {
    /// How the item stands (unchanged, kept, missing or outdated), and the state with it installed.
    pub fn add(&self, now: &State) -> Result<(Outcome, State)> {
        let wanted = match self {
            Content::File(text) => text,
            Content::Member(syntax, table, wanted) => return syntax.add(table, wanted, now),
            Content::Entries(comments, keys, wanted) => return entries::add(*comments, keys, wanted, now),
        };
        let standing = match now.text.as_deref().map(digest) {
            None => Outcome::Missing,
            Some(found) if found == digest(wanted) => return Ok((Outcome::Unchanged, now.clone())),
            Some(found) if found == now.receipt.digest => Outcome::Outdated,
            Some(_) => return Ok((Outcome::Kept, now.clone())),
        };
        let receipt = Receipt { digest: digest(wanted), ..now.receipt.clone() };
        Ok((standing, State { text: Some(wanted.clone()), receipt }))
    }

    /// What removal does (removed, kept, or missing if nothing of planx's is there), and the state after it.
    pub fn remove(&self, now: &State) -> Result<(Outcome, State)> {
        match (self, &now.text) {
            (_, None) => Ok((Outcome::Missing, State::default())),
            (Content::Member(syntax, table, _), _) => syntax.remove(table, now),
            (Content::Entries(_, keys, _), _) => entries::remove(keys, now),
            (_, Some(text)) if digest(text) == now.receipt.digest => Ok((Outcome::Removed, State::default())),
            _ => Ok((Outcome::Kept, now.clone())),
        }
    }
}
