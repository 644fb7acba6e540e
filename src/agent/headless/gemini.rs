//! `gemini -p`.

use super::process::{Dialect, Line, flag, words};
use super::{Access, Event, Usage};
use serde_json::Value;

pub(super) const DIALECT: Dialect = Dialect {
    replaced: &[("-p", true), ("--prompt", true), ("-o", true), ("--output-format", true), ("--skip-trust", false)],
    permissions: &["-y", "--yolo", "--approval-mode"],
    cautious: &["plan", "default"],
    arguments,
    events,
};

fn arguments(line: Line) -> std::io::Result<Vec<String>> {
    // Leaving plan mode switches a headless Gemini to allowing everything, so it may never enter it.
    let (mode, denied) = match line.question.access {
        _ if !line.restrict => (None, ""),
        Access::ReadOnly => (Some("default"), r#""write_file", "replace", "run_shell_command", "#),
        Access::Edit => (Some("auto_edit"), r#""run_shell_command", "#),
    };
    let rule = format!(
        "[[rule]]\ntoolName = [{denied}\"enter_plan_mode\", \"exit_plan_mode\"]\ndecision = \"deny\"\npriority = 999\n"
    );
    let policy = line.file("policy.toml", &rule)?;
    let limits = [flag("--approval-mode", mode), flag("--policy", Some(&policy))].concat();
    // `-p` needs a value, which Gemini puts after what it reads from standard input.
    let tail = [flag("--resume", line.question.resume), flag("-p", Some("Do as the text above says."))].concat();
    Ok([line.own, words("--skip-trust -o stream-json"), limits, tail].concat())
}

fn events(event: &Value) -> Vec<Event> {
    let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
    match event["type"].as_str() {
        Some("init") => vec![Event::Session(text(&event["session_id"]))],
        Some("message") if event["role"] == "assistant" => vec![Event::Text(text(&event["content"]))],
        Some("tool_use") => {
            vec![Event::Tool(format!("{} {}", text(&event["tool_name"]), text(&event["parameters"]["file_path"])))]
        }
        Some("result") => {
            let outcome = if event["status"] == "success" {
                Event::Finished
            } else {
                Event::Failed(text(&event["error"]["message"]))
            };
            vec![Event::Usage(Usage::of(&event["stats"], &["input_tokens"], "output_tokens")), outcome]
        }
        _ => Vec::new(),
    }
}
