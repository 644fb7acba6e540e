//! The plan that an agent's own plan mode proposes, and the answers that each agent understands.

use super::{PLAN_MODE_STUB, Vendor};
use crate::problem::failure;
use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Finds the plan in a hook's payload. None if the payload is another vendor's, or proposes no plan.
pub(super) type ReadHook = fn(&[u8]) -> Result<Option<ProposedPlan>>;

/// What a vendor finds in its own payload.
pub(super) struct ProposedPlan {
    pub text: String,
    /// See `Proposal::key`.
    pub key: Option<String>,
    /// See `Proposal::is_past`.
    pub is_past: bool,
    pub responder: Box<dyn Responder>,
}

/// Answers one call of the hook, in the form that its vendor understands. `Proposal` describes each method.
pub(super) trait Responder: std::fmt::Debug + Send + Sync {
    fn deny(&self, brief: &str) -> Value;
    fn approval_channel(&self) -> ApprovalChannel;
    fn allow(&self, said: Option<&str>) -> Result<Option<Value>>;
}

/// The fields that every vendor's payload has.
#[derive(Debug, Deserialize)]
struct Origin {
    session_id: Option<String>,
    cwd: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Proposal {
    pub vendor: Vendor,
    pub text: String,
    /// Names this proposal, where the agent shows the same one to the hook again at each stop of a turn.
    pub key: Option<String>,
    is_past: bool,
    origin: Origin,
    responder: Box<dyn Responder>,
}

/// How the words that go with an approval reach an agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ApprovalChannel {
    /// The hook's answer holds the plan, which replaces the agent's own copy.
    PlanInAnswer,
    /// The agent reads the plan from its own file, which the hook may rewrite.
    PlanFile,
    /// The hook's answer is a message in the conversation.
    Message,
}

pub(super) fn unusable(cause: &str) -> anyhow::Error {
    failure(cause, "this command is for agents' hooks; `planx add-skills --hooks` sets it up")
}

pub(super) fn parse_payload<T: DeserializeOwned>(payload: &[u8]) -> Result<T> {
    serde_json::from_slice(payload)
        .map_err(|error| unusable(&format!("the hook's input is not a hook payload: {error}")))
}

/// Whether this is the line that the skill submits to leave plan mode, perhaps as a heading or without its full stop.
fn is_stub(text: &str) -> bool {
    text.trim().trim_start_matches(['#', ' ']).trim_end_matches('.') == PLAN_MODE_STUB.trim_end_matches('.')
}

impl Proposal {
    /// None for an event that proposes no plan, such as the skill's own line for leaving plan mode.
    pub fn read(payload: &[u8]) -> Result<Option<Proposal>> {
        let origin = parse_payload(payload)?;
        for vendor in Vendor::ALL {
            let Some(plan) = (vendor.facts().read_hook)(payload)? else { continue };
            if is_stub(&plan.text) {
                return Ok(None);
            }
            let ProposedPlan { text, key, is_past, responder } = plan;
            return Ok(Some(Proposal { vendor, text, key, is_past, origin, responder }));
        }
        Ok(None)
    }

    pub fn session(&self) -> Option<&str> {
        self.origin.session_id.as_deref()
    }

    pub fn cwd(&self) -> Option<&Path> {
        self.origin.cwd.as_deref()
    }

    /// The agent has already gone on, so there is nothing to answer.
    pub fn is_past(&self) -> bool {
        self.is_past
    }

    /// The answer that sends the plan back.
    pub fn deny(&self, brief: &str) -> Value {
        self.responder.deny(brief)
    }

    pub fn approval_channel(&self) -> ApprovalChannel {
        self.responder.approval_channel()
    }

    /// The answer that lets the agent build. `said` is what goes through its approval channel, if anything does.
    pub fn allow(&self, said: Option<&str>) -> Result<Option<Value>> {
        self.responder.allow(said)
    }
}
