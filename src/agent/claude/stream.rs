//! The events in the output of `claude -p`.

use crate::agent::headless::dialect::{Stream, text_of};
use crate::agent::headless::{Event, Usage};
use serde_json::Value;

pub struct Output {
    /// What the session had cost before this call.
    pub earlier_cost: f64,
}

fn block(block: &Value) -> Option<Event> {
    let subject = ["file_path", "pattern", "command"].iter().find_map(|key| block["input"][key].as_str());
    match block["type"].as_str()? {
        "text" => Some(Event::Text(format!("{}\n", block["text"].as_str()?))),
        "tool_use" => Some(Event::Tool(format!("{} {}", block["name"].as_str()?, subject.unwrap_or("")))),
        _ => None,
    }
}

impl Output {
    fn result(&self, event: &Value) -> Vec<Event> {
        let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let cost = event["total_cost_usd"].as_f64().map(|total| (total - self.earlier_cost).max(0.0));
        let mut events = vec![Event::Usage(Usage { cost, ..Usage::of(&event["usage"], &input, "output_tokens") })];
        for denial in event["permission_denials"].as_array().into_iter().flatten() {
            if denial["tool_name"] == "Write" || denial["tool_name"] == "Edit" {
                events.push(Event::Refused(text_of(&denial["tool_input"]["file_path"])));
            }
        }
        let text = text_of(&event["result"]);
        // An API error comes with the subtype `success`.
        if event["is_error"] == true {
            events.push(Event::Failed(if text.is_empty() { event["subtype"].to_string() } else { text }));
        } else if event["structured_output"].is_null() {
            events.push(Event::Answer(text));
        } else {
            events.push(Event::Answer(event["structured_output"].to_string()));
        }
        events.push(Event::Finished);
        events
    }
}

impl Stream for Output {
    fn events(&mut self, event: &Value) -> Vec<Event> {
        let session = event["session_id"].as_str().map(|id| Event::Session(id.into()));
        let blocks = event["message"]["content"].as_array().into_iter().flatten();
        match event["type"].as_str() {
            Some("system") => session.into_iter().collect(),
            Some("assistant") => blocks.filter_map(block).collect(),
            Some("result") => session.into_iter().chain(self.result(event)).collect(),
            _ => Vec::new(),
        }
    }
}
