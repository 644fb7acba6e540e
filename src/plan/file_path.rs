//! The name of one file among those under review.

use serde::{Deserialize, Serialize};
use std::fmt;

const MAIN: &str = "plan.md";

/// A path from the plan's own folder, with `/` between its parts.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FilePath(String);

impl FilePath {
    pub fn new(typed: &str) -> FilePath {
        FilePath(typed.strip_prefix("./").unwrap_or(typed).into())
    }

    /// Whether this is the only file of a plan in format 1. Stored data leaves that path out.
    pub fn is_main(&self) -> bool {
        self.0 == MAIN
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for FilePath {
    fn default() -> FilePath {
        FilePath(MAIN.into())
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
