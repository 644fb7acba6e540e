//! The events in the output of `gemini -p`.

use super::ignored::AddedLines;
use super::policy::WRITING_TOOLS;
use crate::agent::headless::dialect::{Stream, text_of};
use crate::agent::headless::{Event, Usage};
use serde_json::Value;
use std::collections::HashMap;

#[derive(Default)]
pub struct Output {
    /// The path of each write that has no result yet, by the id of its call.
    writes: HashMap<String, String>,
    /// Dropping these, when the call ends, takes them out of the ignore file.
    pub _ignore_lines: Option<AddedLines>,
}

/// An edit whose text did not match is an error too, but no refusal.
fn is_refusal(error: &Value) -> bool {
    let kinds = ["policy_violation", "tool_not_registered", "path_not_in_workspace", "permission_denied"];
    let message = text_of(&error["message"]);
    kinds.iter().any(|kind| error["type"] == *kind)
        || ["Path not in workspace", "execution blocked", "denied"].iter().any(|words| message.contains(words))
}

impl Stream for Output {
    fn events(&mut self, event: &Value) -> Vec<Event> {
        match event["type"].as_str() {
            Some("init") => vec![Event::Session(text_of(&event["session_id"]))],
            Some("message") if event["role"] == "assistant" => vec![Event::Text(text_of(&event["content"]))],
            Some("tool_use") => {
                let tool = text_of(&event["tool_name"]);
                let path = text_of(&event["parameters"]["file_path"]);
                if WRITING_TOOLS.contains(&tool.as_str()) {
                    self.writes.insert(text_of(&event["tool_id"]), path.clone());
                }
                vec![Event::Tool(format!("{tool} {path}"))]
            }
            Some("tool_result") => match self.writes.remove(&text_of(&event["tool_id"])) {
                Some(path) if is_refusal(&event["error"]) => vec![Event::Refused(path)],
                _ => Vec::new(),
            },
            Some("result") => {
                let outcome = if event["status"] == "success" {
                    Event::Finished
                } else {
                    Event::Failed(text_of(&event["error"]["message"]))
                };
                vec![Event::Usage(Usage::of(&event["stats"], &["input_tokens"], "output_tokens")), outcome]
            }
            _ => Vec::new(),
        }
    }
}
