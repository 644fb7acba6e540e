//! Agents that wait in a hook for a review, and which plans each conversation has proposed.

use super::Store;
use super::local::{append, records, refused};
use crate::plan::{ObjectId, PlanId, VersionEvent};
use crate::text::digest;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::{io::Write, path::PathBuf};

/// Held for as long as an agent waits. The system lets go of it if the hook is killed.
pub struct Waiting {
    path: PathBuf,
    receipts: PathBuf,
    token: String,
    _held: File,
}

impl Waiting {
    /// False once a later proposal has taken its place, or the agent has gone on.
    pub fn is_current(&self) -> bool {
        fs::read_to_string(&self.path).is_ok_and(|token| token == self.token)
    }

    /// Ends the wait. A hook that fails or is killed never gets here, and so leaves no receipt.
    pub fn end_with(self, receipt: Receipt) -> Result<()> {
        let record = ReceiptRecord { token: self.token.clone(), receipt };
        append(&self.receipts, &serde_json::to_string(&record)?).map(drop)
    }
}

/// One wait, as another process sees it.
#[derive(PartialEq)]
pub struct WaitingHook {
    pub agent: String,
    token: String,
}

/// What a hook has told its agent.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Receipt {
    Approved(ObjectId),
    SentBack(ObjectId),
    /// Nothing, which leaves the plan to the agent's own dialog.
    NoAnswer,
}

#[derive(Serialize, Deserialize)]
struct ReceiptRecord {
    token: String,
    receipt: Receipt,
}

/// One thing that a hook did in a conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exchange {
    pub plan: PlanId,
    pub key: Option<String>,
    /// How many of the plan's events the agent has been told of.
    pub told: usize,
    /// The agent was given a verdict, rather than merely heard.
    #[serde(default)]
    pub is_answer: bool,
}

impl Store {
    fn waiting_file(&self, id: &PlanId) -> PathBuf {
        self.plan_dir(id).join("waiting")
    }

    fn receipts_file(&self, id: &PlanId) -> PathBuf {
        self.plan_dir(id).join("receipts")
    }

    pub fn start_waiting(&self, id: &PlanId, agent: &str) -> Result<Waiting> {
        let path = self.waiting_file(id);
        let token = format!("{agent}\n{}", fastrand::u64(..));
        let attempt = || {
            fs::create_dir_all(self.plan_dir(id))?;
            let mut file = tempfile::NamedTempFile::new_in(self.plan_dir(id))?;
            file.write_all(token.as_bytes()).and_then(|()| file.as_file().lock_shared())?;
            Ok(file.persist(&path)?)
        };
        Ok(Waiting { _held: attempt().map_err(refused(&path))?, path, receipts: self.receipts_file(id), token })
    }

    /// Records who writes in this clone while an agent waits. Its hook cannot tell from its own git identity, which an
    /// agent may set, and must not take what is pulled for an answer.
    pub(super) fn note_local_authors(&self, id: &PlanId, events: &[VersionEvent]) {
        if self.waiting_file(id).exists() {
            let known = self.local_authors(id);
            let authors = BTreeSet::from_iter(events.iter().map(|noted| &noted.event.by.author));
            for author in authors.into_iter().filter(|author| !known.contains(*author)) {
                _ = append(&self.plan_dir(id).join("voices"), author);
            }
        }
    }

    /// The git identities that have written in this clone while an agent waited.
    pub fn local_authors(&self, id: &PlanId) -> BTreeSet<String> {
        records(&self.plan_dir(id).join("voices")).lines().map(String::from).collect()
    }

    pub fn stop_waiting(&self, id: &PlanId) {
        _ = fs::remove_file(self.waiting_file(id));
    }

    /// The agent that is waiting for this plan's review now.
    pub fn waiting_agent(&self, id: &PlanId) -> Option<String> {
        self.waiting_hook(id).map(|hook| hook.agent)
    }

    pub fn waiting_hook(&self, id: &PlanId) -> Option<WaitingHook> {
        let file = File::open(self.waiting_file(id)).ok()?;
        // Closing is not enough: a child that is being started holds a copy, and would pass for a waiting hook.
        file.try_lock().map(|()| file.unlock()).err()?;
        let token = records(&self.waiting_file(id));
        let agent = token.lines().next()?.to_owned();
        Some(WaitingHook { agent, token })
    }

    pub fn receipt(&self, id: &PlanId, hook: &WaitingHook) -> Option<Receipt> {
        let lines = records(&self.receipts_file(id));
        let mut newest_first = lines.lines().rev().filter_map(|line| serde_json::from_str::<ReceiptRecord>(line).ok());
        newest_first.find(|record| record.token == hook.token).map(|record| record.receipt)
    }

    fn conversation_file(&self, session: &str) -> PathBuf {
        self.repo.local_dir().join("conversations").join(&digest(session.as_bytes())[..24])
    }

    /// Newest first.
    pub fn exchanges(&self, session: &str) -> Vec<Exchange> {
        records(&self.conversation_file(session))
            .lines()
            .rev()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }

    pub fn record_exchange(&self, session: &str, exchange: &Exchange) -> Result<()> {
        append(&self.conversation_file(session), &serde_json::to_string(exchange)?).map(drop)
    }
}
