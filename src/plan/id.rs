//! Plan ids: one lower-case NFC ref component that is safe in a path and on a command line.

use crate::problem::usage;
use crate::text::{is_invisible, one_line};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fmt;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const MAX_BYTES: usize = 100;
const SLUG_BYTES: usize = 60;

/// Command names. `planx ID` opens a review, so a new plan cannot take one.
#[rustfmt::skip]
pub const RESERVED: &[&str] = &[
    "add-skills", "annotate", "apply", "approve", "archive", "blame", "branches", "build", "capture", "changes",
    "comment", "comments", "completions", "connect", "context", "convo", "defaults", "demo", "diff", "doctor",
    "done", "execute", "export", "handoff", "help", "hook", "import", "list", "log", "man", "mcp", "mermaid",
    "models", "mv", "ps", "pull", "push", "remove-skills", "reply", "resolve", "restore", "review", "revise",
    "rewind", "rm", "run", "search", "show", "status", "stop", "trust", "unarchive",
];

/// The commands that format 1 allows as ids, so that a stored plan may have one.
const ALLOWED_WHEN_STORED: &[&str] = &["review"];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PlanId(String);

fn is_letter(c: char) -> bool {
    // Format 1 refuses only these of the invisible letters and marks. A new id leaves out all of them.
    (c.is_alphanumeric() || is_combining_mark(c)) && !matches!(c, '\u{3164}' | '\u{e0100}'..='\u{e01ef}')
}

fn refusal(name: &str, fault: &str) -> anyhow::Error {
    usage(format!("`{}` cannot be a plan id: {fault}", one_line(name, 110)), "choose another name")
}

fn slug(title: &str, limit: usize) -> String {
    let folded = PlanId::fold(&title.replace(['\'', '’'], ""));
    let is_separator = |c: char| is_invisible(c) || !(is_letter(c) || c == '_');
    let words: Vec<&str> = folded.split(is_separator).filter(|word| !word.is_empty()).collect();
    let whole = words.join("-");
    let head = &whole[..whole.floor_char_boundary(limit)];
    match head.rfind('-') {
        Some(last_word) if head.len() < whole.len() && last_word > limit / 2 => head[..last_word].into(),
        _ => head.trim_end_matches('-').into(),
    }
}

impl PlanId {
    /// What a user typed, in the form that ids are kept in.
    pub fn fold(typed: &str) -> String {
        if typed.is_ascii() { typed.to_ascii_lowercase() } else { typed.to_lowercase().nfc().collect() }
    }

    /// Any id that a stored plan can have.
    pub fn parse(name: &str) -> Result<PlanId> {
        let fault = if name.is_empty() || name.len() > MAX_BYTES {
            "it must have 1 to 100 bytes"
        } else if RESERVED.contains(&name) && !ALLOWED_WHEN_STORED.contains(&name) {
            "it is the name of a command"
        } else if name.starts_with('-') || !name.chars().all(|c| is_letter(c) || c == '-' || c == '_') {
            "it must be letters, digits, `-` and `_`, and not start with `-`"
        } else if PlanId::fold(name) != name {
            "it must be lower-case and in Unicode form NFC"
        } else {
            return Ok(PlanId(name.into()));
        };
        Err(refusal(name, fault))
    }

    /// An id for a plan that is being made or renamed.
    pub fn parse_new(name: &str) -> Result<PlanId> {
        if RESERVED.contains(&name) {
            return Err(refusal(name, "it is the name of a command"));
        }
        if name.contains(is_invisible) {
            return Err(refusal(name, "it holds an invisible character"));
        }
        PlanId::parse(name)
    }

    /// The ids that a new plan may take, best first: the title's slug and ever more of the text's hash.
    pub fn derived(title: &str, text: &str) -> impl Iterator<Item = PlanId> + use<> {
        let stem = Some(slug(title, SLUG_BYTES)).filter(|stem| !stem.is_empty()).unwrap_or("plan".into());
        let digits = crate::text::digest(text.as_bytes());
        (4..=32).step_by(2).map(move |n| PlanId(format!("{stem}-{}", &digits[..n])))
    }

    /// The ids for a plan that the user named: the name, then `-2`, `-3` and so on.
    pub fn named(name: &str) -> Result<impl Iterator<Item = PlanId> + use<>> {
        let first = PlanId::parse_new(&slug(name, MAX_BYTES - 8))?;
        let stem = first.0.clone();
        Ok(std::iter::once(first).chain((2..1_000_000).map(move |n| PlanId(format!("{stem}-{n}")))))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for PlanId {
    type Error = anyhow::Error;

    fn try_from(name: String) -> Result<PlanId> {
        PlanId::parse(&name)
    }
}

impl fmt::Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
