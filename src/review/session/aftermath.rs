//! What a reviewer is told when their review ends: by their decision, or because its subject is gone.

use super::Session;
use crate::agent::HandoffKind;
use crate::plan::Version;
use crate::review::handoff::{Exit, nothing_asked};
use crate::store::{Receipt, WaitingHook};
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

/// Whether a decision has reached the agent that was waiting for it.
pub enum Delivery {
    Taken,
    /// With what happened instead, for the reviewer.
    NotTaken(String),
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

    /// Ask before a decision, and pass the result to `delivery` or `aftermath` after it.
    pub fn waiting_hook(&self) -> Option<WaitingHook> {
        self.workspace.store.waiting_hook(&self.plan.id)
    }

    /// `waiting` is the hook that was waiting just before the decision on `version`.
    pub fn aftermath(&self, version: &Version, is_approval: bool, waiting: Option<WaitingHook>) -> Result<Aftermath> {
        let mut aftermath = Aftermath::default();
        if let Some(hook) = waiting {
            match self.delivery(&hook, version, is_approval)? {
                Delivery::Taken => aftermath.sent_to = Some(hook.agent),
                Delivery::NotTaken(instead) => aftermath.notices.push(instead),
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

    /// Waits for `hook` to answer, and reads its receipt. The decision on `version` must be in git by now.
    pub fn delivery(&self, hook: &WaitingHook, version: &Version, is_approval: bool) -> Result<Delivery> {
        let agent = &hook.agent;
        if !self.has_stopped_waiting(hook) {
            return Ok(Delivery::NotTaken(format!("{agent} has not taken your decision, and is still waiting.")));
        }
        let id = &self.plan.id;
        let name = version.name();
        let instead = match self.workspace.store.receipt(id, hook) {
            Some(Receipt::Approved(commit)) if is_approval && commit == version.commit => return Ok(Delivery::Taken),
            // Comments on an agent's earlier version go with the one that it waits on. Edits to it do not.
            Some(Receipt::SentBack(commit)) if !is_approval && (commit == version.commit || version.is_agents()) => {
                return Ok(Delivery::Taken);
            }
            Some(Receipt::NoAnswer) if !is_approval && !self.asks_for_changes(version)? => nothing_asked(Some(agent)),
            Some(Receipt::NoAnswer) => format!("Nothing new went to {agent}, so it will ask you in its own dialog."),
            receipt => {
                let what = match receipt {
                    Some(_) => format!("{agent} was given another decision, not this one on {name}"),
                    None => format!("{agent} did not get your decision, because its hook ended without answering"),
                };
                let action = if is_approval { "execute" } else { "revise" };
                format!("{what}. It is stored: `planx handoff {id} {name} {action}` takes it to an agent.")
            }
        };
        Ok(Delivery::NotTaken(instead))
    }

    fn has_stopped_waiting(&self, hook: &WaitingHook) -> bool {
        let started = Instant::now();
        while self.waiting_hook().as_ref() == Some(hook) {
            if started.elapsed() > HOOK_TIME_LIMIT {
                return false;
            }
            std::thread::sleep(HOOK_POLL);
        }
        true
    }
}
