//! `handoff` and `defaults`.

use crate::agent::Launch;
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
pub struct Handoff<'a> {
    /// The program and its arguments. Empty if there is no agent to start.
    pub argv: &'a [String],
    pub cwd: &'a Path,
    /// The line to paste into an agent, when there is none to start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paste: Option<&'a str>,
}

/// The user's own commands. Each is null if it is not set.
#[derive(Serialize)]
pub struct Defaults<'a> {
    pub revise_command: Option<&'a str>,
    pub execute_command: Option<&'a str>,
}

impl<'a> Handoff<'a> {
    pub fn launch(launch: &'a Launch) -> Self {
        Handoff { argv: &launch.argv, cwd: &launch.cwd, paste: None }
    }

    pub fn paste(line: &'a str, cwd: &'a Path) -> Self {
        Handoff { argv: &[], cwd, paste: Some(line) }
    }
}
