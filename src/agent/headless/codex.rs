//! `codex exec`.

use super::process::{Dialect, Line, flag, words};
use super::{Access, Event, Usage};
use serde_json::Value;

pub(super) const DIALECT: Dialect = Dialect {
    replaced: &[("--json", false), ("-", false)],
    permissions: &["--dangerously-bypass-approvals-and-sandbox", "--yolo", "-s", "--sandbox"],
    cautious: &["read-only"],
    arguments,
    events,
};

fn arguments(line: Line) -> std::io::Result<Vec<String>> {
    // The sandbox must come before `resume`, and be given again: a resumed thread does not remember it.
    let limits = match line.question.access {
        _ if !line.restrict => "",
        Access::ReadOnly => "-s read-only --ignore-rules",
        Access::Edit => {
            "-s workspace-write --ignore-rules -c sandbox_workspace_write.exclude_slash_tmp=true \
             -c sandbox_workspace_write.exclude_tmpdir_env_var=true"
        }
    };
    let schema = line.question.schema.map(|schema| line.file("schema.json", schema)).transpose()?;
    let tail = [flag("--output-schema", schema.as_deref()), flag("resume", line.question.resume), words("-")].concat();
    // What the user put before `exec` belongs there: a launcher's arguments, or Codex's own.
    let exec = if line.own.iter().any(|arg| arg == "exec") { Vec::new() } else { words("exec") };
    Ok([exec, line.own, words("--json"), words(limits), tail].concat())
}

fn events(event: &Value) -> Vec<Event> {
    let (item, text) = (&event["item"], |value: &Value| value.as_str().unwrap_or("").to_owned());
    match (event["type"].as_str(), item["type"].as_str()) {
        (Some("thread.started"), _) => vec![Event::Session(text(&event["thread_id"]))],
        (Some("item.completed"), Some("agent_message")) => {
            vec![Event::Text(text(&item["text"]) + "\n"), Event::Answer(text(&item["text"]))]
        }
        (Some("item.started"), Some(kind @ ("command_execution" | "mcp_tool_call" | "file_change"))) => {
            vec![Event::Tool(item["command"].as_str().unwrap_or(kind).into())]
        }
        (Some("turn.completed"), _) => {
            vec![Event::Usage(Usage::of(&event["usage"], &["input_tokens"], "output_tokens")), Event::Finished]
        }
        // An `error` event may be only a retry.
        (Some("turn.failed"), _) => vec![Event::Failed(text(&event["error"]["message"]))],
        _ => Vec::new(),
    }
}
