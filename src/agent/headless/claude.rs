//! `claude -p`.

use super::process::{Dialect, Line, flag, words};
use super::{Access, Event, Usage};
use serde_json::Value;

pub(super) const DIALECT: Dialect = Dialect {
    replaced: &[("-p", false), ("--print", false), ("--verbose", false), ("--output-format", true)],
    permissions: &["--dangerously-skip-permissions", "--permission-mode", "--tools"],
    cautious: &["plan", "default", "dontAsk"],
    arguments,
    events,
};

fn arguments(line: Line) -> std::io::Result<Vec<String>> {
    // `dontAsk` alone still honours the user's allow rules, so the tools are limited too.
    let limits = match line.question.access {
        _ if !line.restrict => "",
        Access::ReadOnly => "--restricted --strict-mcp-config --tools Read,Grep,Glob --permission-mode dontAsk",
        Access::Edit => {
            "--restricted --strict-mcp-config --tools Read,Grep,Glob,Edit,Write --permission-mode acceptEdits"
        }
    };
    let stream = words("-p --output-format stream-json --verbose");
    Ok([
        line.own,
        stream,
        words(limits),
        flag("--json-schema", line.question.schema),
        flag("--resume", line.question.resume),
    ]
    .concat())
}

fn block(block: &Value) -> Option<Event> {
    let subject = ["file_path", "pattern", "command"].iter().find_map(|key| block["input"][key].as_str());
    match block["type"].as_str()? {
        "text" => Some(Event::Text(format!("{}\n", block["text"].as_str()?))),
        "tool_use" => Some(Event::Tool(format!("{} {}", block["name"].as_str()?, subject.unwrap_or("")))),
        _ => None,
    }
}

fn events(event: &Value) -> Vec<Event> {
    let session = event["session_id"].as_str().map(|id| Event::Session(id.into()));
    match event["type"].as_str() {
        Some("system") => session.into_iter().collect(),
        Some("assistant") => event["message"]["content"].as_array().into_iter().flatten().filter_map(block).collect(),
        Some("result") => {
            let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
            let usage =
                Usage { cost: event["total_cost_usd"].as_f64(), ..Usage::of(&event["usage"], &input, "output_tokens") };
            let text = event["result"].as_str().unwrap_or("").to_owned();
            // An API error comes with the subtype `success`.
            let outcome = match &event["structured_output"] {
                _ if event["is_error"] == true => {
                    Event::Failed(if text.is_empty() { event["subtype"].to_string() } else { text })
                }
                Value::Null => Event::Answer(text),
                structured => Event::Answer(structured.to_string()),
            };
            session.into_iter().chain([Event::Usage(usage), outcome, Event::Finished]).collect()
        }
        _ => Vec::new(),
    }
}
