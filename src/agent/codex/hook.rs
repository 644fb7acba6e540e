//! The hook that Codex calls when a turn stops. The payload leaves the plan out, so it is taken from the transcript.

use crate::agent::hook::{ApprovalChannel, ProposedPlan, Responder, parse_payload};
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

const APPROVED: &str = "The user approved the plan, as amended below. Do not propose it again. Read what follows, \
                        acknowledge it in one line, and build when you are told to implement the plan.";

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    tool_name: Option<String>,
    turn_id: Option<String>,
    transcript_path: Option<PathBuf>,
}

pub fn read(payload: &[u8]) -> Result<Option<ProposedPlan>> {
    let payload: Payload = parse_payload(payload)?;
    if payload.hook_event_name != "Stop" || payload.tool_name.is_some() {
        return Ok(None);
    }
    let Some(turn) = payload.turn_id else { return Ok(None) };
    let Some(transcript) = payload.transcript_path else { return Ok(None) };
    let plans = plans_of_turn(&transcript, &turn)?;
    let Some(text) = plans.last().and_then(|plan| plan["text"].as_str()) else { return Ok(None) };
    let key = format!("{turn}/{}", plans.len() - 1);
    Ok(Some(ProposedPlan { text: text.into(), key: Some(key), is_past: false, responder: Box::new(Stop) }))
}

/// The transcript's items for the plans that this turn proposed, oldest first.
fn plans_of_turn(transcript: &Path, turn: &str) -> Result<Vec<Value>> {
    let file = File::open(transcript).with_context(|| format!("cannot read {}", transcript.display()))?;
    let mut plans = Vec::new();
    for line in BufReader::new(file).lines().map_while(Result::ok) {
        // A transcript can be long, so most lines are ruled out without being parsed.
        if !line.contains("\"Plan\"") {
            continue;
        }
        let Ok(record) = serde_json::from_str::<Value>(&line) else { continue };
        let event = &record["payload"];
        if event["type"] == "item_completed" && event["turn_id"] == turn && event["item"]["type"] == "Plan" {
            plans.push(event["item"].clone());
        }
    }
    Ok(plans)
}

#[derive(Debug)]
struct Stop;

impl Responder for Stop {
    fn deny(&self, brief: &str) -> Value {
        json!({"decision": "block", "reason": brief})
    }

    fn approval_channel(&self) -> ApprovalChannel {
        ApprovalChannel::Message
    }

    /// A stop hook can only speak by making the turn go on.
    fn allow(&self, said: Option<&str>) -> Result<Option<Value>> {
        Ok(said.map(|brief| self.deny(&format!("{APPROVED}\n\n{brief}"))))
    }
}
