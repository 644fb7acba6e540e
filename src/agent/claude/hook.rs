//! The hook around Claude Code's `ExitPlanMode` tool.

use crate::agent::hook::{ApprovalChannel, ProposedPlan, Responder, parse_payload, unusable};
use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

pub const TOOL: &str = "ExitPlanMode";
/// The hook may be set on this event too. Its answers differ from those to a permission request.
const BEFORE_TOOL: &str = "PreToolUse";

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
}

pub fn read(payload: &[u8]) -> Result<Option<ProposedPlan>> {
    let payload: Payload = parse_payload(payload)?;
    if payload.tool_name.as_deref() != Some(TOOL) {
        return Ok(None);
    }
    let plan = payload.tool_response["plan"].as_str().or(payload.tool_input["plan"].as_str());
    let text = plan.ok_or_else(|| unusable("the payload holds no plan"))?;
    Ok(Some(ProposedPlan {
        text: text.into(),
        key: None,
        is_past: payload.hook_event_name == "PostToolUse",
        responder: Box::new(ToolCall { event: payload.hook_event_name, plan: text.into() }),
    }))
}

#[derive(Debug)]
struct ToolCall {
    event: String,
    plan: String,
}

impl Responder for ToolCall {
    fn deny(&self, brief: &str) -> Value {
        let output = if self.event == BEFORE_TOOL {
            json!({"hookEventName": self.event, "permissionDecision": "deny", "permissionDecisionReason": brief})
        } else {
            json!({"hookEventName": self.event, "decision": {"behavior": "deny", "message": brief}})
        };
        json!({"hookSpecificOutput": output})
    }

    fn approval_channel(&self) -> ApprovalChannel {
        ApprovalChannel::PlanInAnswer
    }

    fn allow(&self, said: Option<&str>) -> Result<Option<Value>> {
        // Without `updatedInput`, Claude Code asks the user again.
        let input = json!({"plan": said.unwrap_or(&self.plan)});
        let output = if self.event == BEFORE_TOOL {
            json!({"hookEventName": self.event, "permissionDecision": "allow", "updatedInput": input})
        } else {
            json!({"hookEventName": self.event, "decision": {"behavior": "allow", "updatedInput": input}})
        };
        Ok(Some(json!({"hookSpecificOutput": output})))
    }
}
