//! The hook around Gemini's `exit_plan_mode` tool. The payload names a file that holds the plan.

use crate::agent::hook::{ApprovalChannel, ProposedPlan, Responder, parse_payload, unusable};
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

pub const TOOL: &str = "exit_plan_mode";

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

pub fn read(payload: &[u8]) -> Result<Option<ProposedPlan>> {
    let payload: Payload = parse_payload(payload)?;
    if payload.tool_name.as_deref() != Some(TOOL) {
        return Ok(None);
    }
    let path = plan_path(&payload).ok_or_else(|| unusable("the payload names no file in $GEMINI_PLANS_DIR"))?;
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let is_past = payload.hook_event_name == "AfterTool";
    Ok(Some(ProposedPlan { text, key: None, is_past, responder: Box::new(PlanFile { path }) }))
}

fn plan_path(payload: &Payload) -> Option<PathBuf> {
    let name = Path::new(payload.tool_input["plan_filename"].as_str()?).file_name()?;
    let folder = std::env::var_os("GEMINI_PLANS_DIR")?;
    Some(Path::new(&folder).join(name))
}

/// Where Gemini keeps the plan, and reads it from after approval.
#[derive(Debug)]
struct PlanFile {
    path: PathBuf,
}

impl Responder for PlanFile {
    fn deny(&self, brief: &str) -> Value {
        json!({"decision": "deny", "reason": brief})
    }

    fn approval_channel(&self) -> ApprovalChannel {
        ApprovalChannel::PlanFile
    }

    fn allow(&self, said: Option<&str>) -> Result<Option<Value>> {
        if let Some(plan) = said {
            fs::write(&self.path, plan)?;
        }
        Ok(Some(json!({"decision": "allow"})))
    }
}
