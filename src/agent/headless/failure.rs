//! Why a call to an agent failed, and whether trying again can help.

use std::time::Duration;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// The server is busy, and may have said for how long.
    RateLimit {
        retry_after: Option<Duration>,
    },
    /// Trying again may work.
    Transient,
    Permanent,
    Missing,
    Stopped,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub trouble: Trouble,
    pub message: String,
}

const RATE_LIMIT_PHRASES: &[&str] =
    &["rate limit", "rate_limit", "resource_exhausted", "overloaded", "too many requests"];
const PERMANENT_PHRASES: &[&str] = &[
    "unauthorized",
    "unauthenticated",
    "authentication",
    "api key",
    "unexpected argument",
    "unknown option",
    "max_tokens",
];

impl Failure {
    /// Judges from the words of an error whether trying again can help.
    pub(super) fn of(message: impl Into<String>) -> Failure {
        let message = message.into();
        // A status counts only as a word of its own: its digits also turn up inside ids and ports.
        let lower = message.to_lowercase();
        let has_status = |codes: &[&str]| lower.split(|c: char| !c.is_alphanumeric()).any(|word| codes.contains(&word));
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let trouble = if has_status(&["429"]) || says(RATE_LIMIT_PHRASES) {
            Trouble::RateLimit { retry_after: None }
        } else if has_status(&["401", "403"]) || says(PERMANENT_PHRASES) {
            Trouble::Permanent
        } else {
            Trouble::Transient
        };
        Failure { trouble, message }
    }
}
