//! `claude -p`.

mod instructions;
mod rules;
mod settings;

use super::dialect::{Dialect, Invocation, Line, Stream, flag, text_of, words};
use super::place::{find_transcript, records, settings_folder};
use super::{Access, Event, Usage};
use crate::agent::Vendor;
use anyhow::Result;
use serde_json::Value;
use settings::Settings;

pub(super) const DIALECT: Dialect = Dialect {
    replaced: &[("-p", false), ("--print", false), ("--verbose", false), ("--output-format", true)],
    permissions: &["--dangerously-skip-permissions", "--permission-mode", "--tools"],
    cautious: &["plan", "default", "dontAsk"],
    prepare,
    guard: Some(|place, own| Ok(Box::new(Settings::read(place, own)?.rules.guard()?))),
};

/// Only `--restricted` confines the file tools whatever the settings allow. It also ignores every settings file and
/// CLAUDE.md, so what is safe in them is handed back.
fn confinement(line: &Line) -> Result<Vec<String>> {
    let mut args = words("--restricted --strict-mcp-config");
    args.extend(words(match line.question.access {
        Access::ReadOnly => "--tools Read,Grep,Glob --permission-mode dontAsk",
        Access::Edit => "--tools Read,Grep,Glob,Edit,Write --permission-mode acceptEdits",
    }));
    for dir in line.place.agent_dirs() {
        args.push(format!("--add-dir={}", dir.display()));
    }
    let instructions = line.file("instructions.md", &instructions::gather(line.place, &line.own)?)?;
    args.extend(flag("--append-system-prompt-file", Some(&instructions)));
    Ok(args)
}

fn without_flags(args: &[String], names: &[&str]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        if names.contains(&arg.as_str()) {
            args.next();
        } else if !arg.split_once('=').is_some_and(|(name, _)| names.contains(&name)) {
            kept.push(arg.clone());
        }
    }
    kept
}

fn prepare(line: Line) -> Result<Invocation> {
    // Claude takes only one of each of these flags, so the user's are merged into ours.
    let mut args = without_flags(&line.own, &["--settings"]);
    if line.restrict {
        args = without_flags(&args, &[instructions::TEXT_FLAG, instructions::FILE_FLAG]);
    }
    args.extend(words("-p --output-format stream-json --verbose"));
    if line.restrict {
        args.extend(confinement(&line)?);
    }
    let settings = Settings::read(line.place, &line.own)?.into_json(line.restrict);
    args.extend(flag("--settings", Some(&line.file("settings.json", &settings.to_string())?)));
    args.extend(flag("--json-schema", line.question.schema));
    args.extend(flag("--resume", line.question.resume));

    // This makes Claude load the CLAUDE.md and the rules of each `--add-dir`.
    let env = vec![("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD".into(), "1".into())];
    let earlier_cost = line.question.resume.and_then(cost_so_far).unwrap_or(0.0);
    Ok(Invocation { args, env, stdin: line.question.prompt.into(), stream: Box::new(Output { earlier_cost }) })
}

/// A resumed session counts its cost on from the last figure in its transcript. Its tokens start from zero.
fn cost_so_far(session: &str) -> Option<f64> {
    let transcript = find_transcript(&settings_folder(Vendor::Claude).join("projects"), session)?;
    records(&transcript, 0).filter(|record| record["type"] == "cost-state").last()?["totalCostUSD"].as_f64()
}

struct Output {
    earlier_cost: f64,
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
        events.push(match &event["structured_output"] {
            _ if event["is_error"] == true => {
                Event::Failed(if text.is_empty() { event["subtype"].to_string() } else { text })
            }
            Value::Null => Event::Answer(text),
            structured => Event::Answer(structured.to_string()),
        });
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
