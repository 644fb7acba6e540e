//! What a reviewer is told when their review ends: by their decision, or because its subject is gone.

use super::Session;
use crate::agent::HandoffKind;
use crate::plan::Version;
use crate::review::handoff::{Exit, nothing_asked};
use anyhow::Result;
use std::time::{Duration, Instant};

/// How long a waiting agent's hook is given to take a decision.
const HOOK_TIME_LIMIT: Duration = Duration::from_secs(5);
const HOOK_POLL: Duration = Duration::from_millis(20);

/// What came of an approval or a request for changes.
#[derive(Default)]
pub struct Aftermath {
    /// The agent whose hook took the decision.
    pub sent_to: Option<String>,
    /// A sentence each.
    pub notices: Vec<String>,
    /// The ways to take it to an agent by hand, if none was waiting.
    pub exits: Vec<Exit>,
}

impl Session<'_> {
    /// Why there is nothing left to review, if that is so.
    pub fn why_gone(&self) -> Result<Option<String>> {
        let id = &self.plan.id;
        if self.workspace.is_scratch && !self.workspace.store.repo.common_dir().exists() {
            return Ok(Some("This build has been applied or discarded, so its review is over.".into()));
        }
        let is_removed = self.workspace.find(id.clone())?.is_none();
        Ok(is_removed.then(|| format!("Plan `{id}` was removed. `planx restore {id}` brings it back.")))
    }

    /// `waiting` is the agent that was waiting just before the decision on `version`.
    pub fn aftermath(&self, version: &Version, is_approval: bool, waiting: Option<String>) -> Result<Aftermath> {
        let mut aftermath = Aftermath::default();
        if let Some(agent) = waiting {
            if !self.has_agent_stopped_waiting() {
                aftermath.notices.push(format!("{agent} has not taken your decision, and is still waiting."));
            } else if is_approval || self.asks_for_changes(self.proposed_version())? {
                aftermath.sent_to = Some(agent);
            } else {
                aftermath.notices.push(nothing_asked(Some(&agent)));
            }
            return Ok(aftermath);
        }
        let (exits, is_asked) = self.exits(version)?;
        if is_approval || is_asked {
            let wanted = if is_approval { HandoffKind::Execute } else { HandoffKind::Revise };
            aftermath.exits = exits.into_iter().filter(|exit| exit.kind == wanted && exit.obstacle.is_none()).collect();
        } else {
            aftermath.notices.push(nothing_asked(None));
        }
        Ok(aftermath)
    }

    fn has_agent_stopped_waiting(&self) -> bool {
        let started = Instant::now();
        while self.waiting_agent().is_some() {
            if started.elapsed() > HOOK_TIME_LIMIT {
                return false;
            }
            std::thread::sleep(HOOK_POLL);
        }
        true
    }

    /// What a hook asks about, whichever version is on screen: the agent's last, with any edits to it.
    fn proposed_version(&self) -> &Version {
        let proposed = self.plan.versions.iter().rfind(|version| version.is_agents()).unwrap_or(self.plan.latest());
        self.plan.edited_successors(proposed).into_iter().next_back().unwrap_or(proposed)
    }
}
