//! The plan that an agent's own plan mode proposes, and the answers that each agent understands.

use super::{PLAN_MODE_STUB, Vendor};
use crate::problem::failure;
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

#[derive(Debug, Deserialize)]
struct Payload {
    hook_event_name: String,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    turn_id: Option<String>,
    transcript_path: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Proposal {
    pub vendor: Vendor,
    pub text: String,
    /// Names this proposal, where the agent shows the same one to the hook again at each stop of a turn.
    pub key: Option<String>,
    /// Where Gemini keeps the plan, and reads it from after approval.
    file: Option<PathBuf>,
    payload: Payload,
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

/// Codex's payload leaves the plan out, so it is taken from the transcript: the last one of this turn, with its id.
fn codex_plan(transcript: &Path, turn: &str) -> Result<Option<(String, Option<String>)>> {
    let file = std::fs::File::open(transcript).with_context(|| format!("cannot read {}", transcript.display()))?;
    let lines = BufReader::new(file).lines().map_while(Result::ok).filter(|line| line.contains("\"Plan\""));
    let events =
        lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()).map(|mut line| line["payload"].take());
    let plans = events.filter(|event| {
        event["type"] == "item_completed" && event["turn_id"] == turn && event["item"]["type"] == "Plan"
    });
    Ok(plans
        .enumerate()
        .last()
        .and_then(|(n, event)| Some((event["item"]["text"].as_str()?.into(), Some(format!("{turn}/{n}"))))))
}

impl Proposal {
    /// None for an event that proposes no plan, such as the skill's own line for leaving plan mode.
    pub fn read(payload: &[u8]) -> Result<Option<Proposal>> {
        let unusable =
            |cause: String| failure(cause, "this command is for agents' hooks; `planx add-skills --hooks` sets it up");
        let payload: Payload = serde_json::from_slice(payload)
            .map_err(|error| unusable(format!("the hook's input is not a hook payload: {error}")))?;
        let (mut key, mut file) = (None, None);
        let (vendor, text) = match (payload.tool_name.as_deref(), &payload.turn_id, &payload.transcript_path) {
            (Some("ExitPlanMode"), ..) => {
                let plan = payload.tool_response["plan"].as_str().or(payload.tool_input["plan"].as_str());
                (Vendor::Claude, plan.ok_or_else(|| unusable("the payload holds no plan".into()))?.to_owned())
            }
            (Some("exit_plan_mode"), ..) => {
                let name = payload.tool_input["plan_filename"].as_str().and_then(|name| Path::new(name).file_name());
                let path = std::env::var_os("GEMINI_PLANS_DIR").zip(name).map(|(dir, name)| Path::new(&dir).join(name));
                let path =
                    file.insert(path.ok_or_else(|| unusable("the payload names no file in $GEMINI_PLANS_DIR".into()))?);
                (
                    Vendor::Gemini,
                    std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?,
                )
            }
            (None, Some(turn), Some(transcript)) if payload.hook_event_name == "Stop" => {
                let Some((text, id)) = codex_plan(transcript, turn)? else { return Ok(None) };
                key = id;
                (Vendor::Codex, text)
            }
            _ => return Ok(None),
        };
        let is_stub =
            text.trim().trim_start_matches(['#', ' ']).trim_end_matches('.') == PLAN_MODE_STUB.trim_end_matches('.');
        Ok((!is_stub).then_some(Proposal { vendor, text, key, file, payload }))
    }

    pub fn session(&self) -> Option<&str> {
        self.payload.session_id.as_deref()
    }

    pub fn cwd(&self) -> Option<&Path> {
        self.payload.cwd.as_deref()
    }

    /// The agent has already gone on, so there is nothing to answer.
    pub fn is_past(&self) -> bool {
        ["PostToolUse", "AfterTool"].contains(&self.payload.hook_event_name.as_str())
    }

    fn for_claude(&self, behavior: &str, request: (&str, Value), before_tool: (&str, Value)) -> Value {
        let event = &self.payload.hook_event_name;
        json!({"hookSpecificOutput": match event.as_str() {
            "PreToolUse" => json!({"hookEventName": event, "permissionDecision": behavior, before_tool.0: before_tool.1}),
            _ => json!({"hookEventName": event, "decision": {"behavior": behavior, request.0: request.1}}),
        }})
    }

    /// The answer that sends the plan back.
    pub fn deny(&self, brief: &str) -> Value {
        match self.vendor {
            Vendor::Claude => {
                self.for_claude("deny", ("message", brief.into()), ("permissionDecisionReason", brief.into()))
            }
            Vendor::Codex => json!({"decision": "block", "reason": brief}),
            Vendor::Gemini => json!({"decision": "deny", "reason": brief}),
        }
    }

    pub fn approval_channel(&self) -> ApprovalChannel {
        match self.vendor {
            Vendor::Claude => ApprovalChannel::PlanInAnswer,
            Vendor::Codex => ApprovalChannel::Message,
            Vendor::Gemini => ApprovalChannel::PlanFile,
        }
    }

    /// The answer that lets the agent build. `said` is what goes through its approval channel, if anything does.
    pub fn allow(&self, said: Option<&str>) -> Result<Option<Value>> {
        Ok(match self.vendor {
            // Without `updatedInput`, Claude Code asks the user again.
            Vendor::Claude => {
                let input = json!({"plan": said.unwrap_or(&self.text)});
                Some(self.for_claude("allow", ("updatedInput", input.clone()), ("updatedInput", input)))
            }
            // A stop hook can only speak by making the turn go on.
            Vendor::Codex => said.map(|brief| {
                let lead = "The user approved the plan, as amended below. Do not propose it again. Read what follows, \
                            acknowledge it in one line, and build when you are told to implement the plan.";
                self.deny(&format!("{lead}\n\n{brief}"))
            }),
            Vendor::Gemini => {
                if let (Some(file), Some(plan)) = (&self.file, said) {
                    std::fs::write(file, plan)?;
                }
                Some(json!({"decision": "allow"}))
            }
        })
    }
}
