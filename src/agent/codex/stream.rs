//! The events in the output of `codex exec`.

use super::headless::Cleanup;
use super::refusals::Scope;
use super::transcript::Transcript;
use crate::agent::headless::dialect::{Stream, text_of};
use crate::agent::headless::{Event, Usage};
use serde_json::Value;

pub struct Output {
    pub transcript: Transcript,
    pub scope: Scope,
    pub _cleanup: Cleanup,
}

impl Stream for Output {
    fn events(&mut self, event: &Value) -> Vec<Event> {
        let item = &event["item"];
        match (event["type"].as_str(), item["type"].as_str()) {
            (Some("thread.started"), _) => {
                self.transcript.thread = text_of(&event["thread_id"]);
                vec![Event::Session(self.transcript.thread.clone())]
            }
            (Some("item.completed"), Some("agent_message")) => {
                vec![Event::Text(text_of(&item["text"]) + "\n"), Event::Answer(text_of(&item["text"]))]
            }
            (Some("item.started"), Some(kind @ ("command_execution" | "mcp_tool_call" | "file_change"))) => {
                vec![Event::Tool(item["command"].as_str().unwrap_or(kind).into())]
            }
            (Some("turn.completed"), _) => {
                let total = Usage::of(&event["usage"], &["input_tokens"], "output_tokens");
                vec![Event::Usage(self.transcript.usage_of_call(total)), Event::Finished]
            }
            // An `error` event may be only a retry.
            (Some("turn.failed"), _) => vec![Event::Failed(text_of(&event["error"]["message"]))],
            _ => Vec::new(),
        }
    }

    fn finish(&mut self) -> Vec<Event> {
        self.transcript.refused_writes(&self.scope).into_iter().map(Event::Refused).collect()
    }
}
