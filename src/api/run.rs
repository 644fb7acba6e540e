//! `run`, `build`, `ps` and `stop`, and `models` and `trust`, which set runs up.

use crate::agent::headless::Usage;
use crate::plan::PlanId;
use crate::run::{Packs, Run};
use jiff::Timestamp;
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
pub struct RunView<'a> {
    pub id: &'a str,
    pub kind: RunKind,
    pub status: &'static str,
    /// Both are null until the run has a plan.
    pub plan_id: Option<&'a PlanId>,
    pub version: Option<u32>,
    pub phase: &'a str,
    /// The round that it has reached.
    pub iteration: u32,
    pub started: Timestamp,
    pub updated: Timestamp,
    pub usage: Usage,
    pub error: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RunKind {
    Plan,
    Build,
}

#[derive(Serialize)]
pub struct CleanedRuns {
    /// How many runs' logs were removed.
    pub removed: usize,
}

#[derive(Serialize)]
pub struct Pack<'a> {
    pub name: &'a str,
    /// Who does what in it, or why it cannot be used.
    pub roles: &'a str,
    pub selected: bool,
}

#[derive(Serialize)]
pub struct Trust<'a> {
    /// The workflow file. Null after `--revoke`.
    pub trusted: Option<&'a Path>,
    /// What the file may now do, a line each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub powers: Option<&'a [String]>,
}

impl<'a> RunView<'a> {
    pub fn new(run: &'a Run) -> Self {
        RunView {
            id: &run.files.id,
            kind: if run.is_build() { RunKind::Build } else { RunKind::Plan },
            status: run.status_word(),
            plan_id: run.plan.as_ref(),
            version: run.version.as_ref().map(|(_, number)| *number),
            phase: &run.phase,
            iteration: run.round.0,
            started: run.started,
            updated: run.updated,
            usage: run.usage,
            error: run.error.as_deref(),
        }
    }
}

pub fn packs(packs: &Packs) -> Vec<Pack<'_>> {
    packs.all.iter().map(|(name, roles)| Pack { name, roles, selected: *name == packs.selected }).collect()
}
