//! What only Codex's transcript tells: the tokens of a thread's earlier turns, and the writes that were refused.

use super::refusals::Scope;
use crate::agent::Vendor;
use crate::agent::headless::Usage;
use crate::agent::headless::dialect::text_of;
use crate::agent::headless::place::{find_transcript, records, settings_folder};
use serde_json::Value;
use std::collections::HashMap;
use std::path::PathBuf;

#[derive(Default)]
pub struct Transcript {
    pub thread: String,
    /// Where this call's records begin.
    offset: u64,
    earlier: Usage,
}

fn path_of(thread: &str) -> Option<PathBuf> {
    find_transcript(&settings_folder(Vendor::Codex).join("sessions"), thread).filter(|_| !thread.is_empty())
}

/// All the text of a call or its output. Arguments come as JSON or JavaScript, so their line ends are escaped.
fn flatten(value: &Value) -> String {
    match value {
        Value::Array(parts) => parts.iter().map(|part| flatten(&part["text"]) + "\n").collect(),
        _ => text_of(value).replace("\\n", "\n"),
    }
}

impl Transcript {
    pub fn before_resuming(thread: &str) -> Transcript {
        let Some(path) = path_of(thread) else { return Transcript::default() };
        let mut earlier = Usage::default();
        for record in records(&path, 0) {
            let total = &record["payload"]["info"]["total_token_usage"];
            if total.is_object() {
                earlier = Usage::of(total, &["input_tokens"], "output_tokens");
            }
        }
        Transcript { thread: thread.into(), offset: path.metadata().map_or(0, |found| found.len()), earlier }
    }

    /// Codex reports the total for the whole thread.
    pub fn usage_of_call(&self, total: Usage) -> Usage {
        Usage {
            input_tokens: total.input_tokens.saturating_sub(self.earlier.input_tokens),
            output_tokens: total.output_tokens.saturating_sub(self.earlier.output_tokens),
            cost: None,
        }
    }

    pub fn refused_writes(&self, scope: &Scope) -> Vec<String> {
        let Some(path) = path_of(&self.thread) else { return Vec::new() };
        let mut calls = HashMap::new();
        let mut refused = Vec::new();
        for record in records(&path, self.offset) {
            let payload = &record["payload"];
            let id = text_of(&payload["call_id"]);
            match payload["type"].as_str() {
                Some("function_call") => {
                    calls.insert(id, flatten(&payload["arguments"]));
                }
                Some("custom_tool_call") => {
                    calls.insert(id, flatten(&payload["input"]));
                }
                Some("function_call_output" | "custom_tool_call_output") => {
                    let call = calls.remove(&id).unwrap_or_default();
                    refused.extend(scope.refused_in(&call, &flatten(&payload["output"])));
                }
                _ => {}
            }
        }
        refused
    }
}
