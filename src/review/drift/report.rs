//! How a file has moved on since a plan was written, as it is told to a reader.

use crate::text::one_line;
use serde::Serialize;

const UNKNOWN: &str =
    "unknown: this clone lacks the commit that the plan was written against; it was rewritten, or is not fetched";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Changed,
    Renamed,
    Deleted,
    /// This clone lacks the commit that the plan was written against.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Drift {
    pub path: String,
    pub change: Change,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
}

impl Drift {
    pub fn describe(&self) -> String {
        let change = match self.change {
            Change::Changed => "changed".into(),
            Change::Renamed => format!("renamed to {}", self.to.as_deref().unwrap_or("")),
            Change::Deleted => "deleted".into(),
            Change::Unknown => UNKNOWN.into(),
        };
        one_line(&format!("{} ({change})", self.path), 400)
    }

    /// One line for all of them. None if there is no drift.
    pub fn summary(all: &[Drift]) -> Option<String> {
        let (unknown, known): (Vec<_>, Vec<_>) = all.iter().partition(|drift| drift.change == Change::Unknown);
        let more = if known.len() > 3 { format!(", and {} more", known.len() - 3) } else { String::new() };
        let named: Vec<_> = known.iter().take(3).map(|drift| drift.describe()).collect();
        let sentences = [
            known.first().map(|_| format!("Since this plan was written: {}{more}.", named.join(", "))),
            unknown.first().map(|_| format!("Drift is {UNKNOWN}.")),
        ];
        sentences.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
    }
}
