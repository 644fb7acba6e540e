//! A reply as each vendor's API spells it.

use crate::model::{Reply, Request};
use planx::agent::Vendor::{self, *};
use serde_json::{Value, json};

pub fn vendor_of(path: &str) -> Option<Vendor> {
    let ends = [("/messages", Claude), ("/responses", Codex), ("enerateContent", Gemini)];
    ends.into_iter().find(|(end, _)| path.ends_with(end)).map(|(_, vendor)| vendor)
}

/// The answer to a request that a CLI makes for itself, such as for a title or a choice of model.
pub fn aside(request: &Request) -> Option<Reply> {
    let body = &request.body;
    if body["generationConfig"]["responseMimeType"] == "application/json" {
        let choice = json!({
            "reasoning": "-", "model_choice": "flash", "complexity_reasoning": "-", "complexity_score": 1,
            "next_speaker": "user",
        });
        return Some(Reply::text(choice.to_string()));
    }
    let is_aside = match request.vendor {
        Codex => body["text"]["format"]["schema"]["properties"]["title"].is_object(),
        _ => body["tools"].as_array().is_none_or(Vec::is_empty),
    };
    is_aside.then(|| Reply::text(r#"{"title": "Aside"}"#))
}

fn id(prefix: &str) -> String {
    format!("{prefix}_{:016x}", fastrand::u64(..))
}

/// A block of Claude's message, an item of Codex's response, or a part of Gemini's content.
fn part(request: &Request, reply: Reply) -> Value {
    let call = |name: &str, args: Value| match request.vendor {
        Claude => json!({"type": "tool_use", "id": id("toolu"), "name": name, "input": args}),
        Codex => json!({"type": "function_call", "call_id": id("call"), "name": name, "arguments": args.to_string()}),
        Gemini => json!({"functionCall": {"name": name, "args": args}}),
    };
    match (reply, request.vendor) {
        (Reply::With(reply), _) => part(request, reply(request)),
        (Reply::Tool(name, args), _) => call(name, args),
        (Reply::Text(text), Claude) => json!({"type": "text", "text": text}),
        (Reply::Text(text), Codex) => {
            json!({"type": "message", "id": id("msg"), "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        }
        (Reply::Text(text), Gemini) => json!({"text": text}),
        (Reply::Shell(command), Claude) => call("Bash", json!({"command": command})),
        (Reply::Shell(command), Codex) => call("exec_command", json!({"cmd": command})),
        (Reply::Shell(command), Gemini) => call("run_shell_command", json!({"command": command})),
        (Reply::Write(path, text), Claude) => call("Write", json!({"file_path": path, "content": text})),
        (Reply::Write(path, text), Codex) => {
            let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
            // Only some models have a tool for patches. Codex takes this form from any of them.
            let patch =
                format!("apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\nEND");
            part(request, Reply::Shell(patch))
        }
        (Reply::Write(path, text), Gemini) => call("write_file", json!({"file_path": path, "content": text})),
        (Reply::Mcp(tool, args), Claude) => call(&format!("mcp__planx__{tool}"), args),
        (Reply::Mcp(tool, args), Codex) => {
            let mut item = call(tool, args);
            item["namespace"] = "mcp__planx".into();
            item
        }
        (Reply::Mcp(tool, args), Gemini) => call(&format!("mcp_planx_{tool}"), args),
    }
}

fn claude_events(request: &Request, block: Value) -> Vec<Value> {
    let mut start = block.clone();
    let (delta, stop) = if block["type"] == "text" {
        (json!({"type": "text_delta", "text": std::mem::replace(&mut start["text"], json!(""))}), "end_turn")
    } else {
        start["input"] = json!({});
        (json!({"type": "input_json_delta", "partial_json": block["input"].to_string()}), "tool_use")
    };
    let message = json!({
        "id": id("msg"), "type": "message", "role": "assistant", "model": request.model(), "content": [],
        "stop_reason": null, "usage": {"input_tokens": 100, "output_tokens": 1},
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": start}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}),
        json!({"type": "message_stop"}),
    ]
}

/// The content type and the body.
pub fn encode(request: &Request, reply: Reply) -> (&'static str, String) {
    let (part, response) = (part(request, reply), id("resp"));
    let events = match request.vendor {
        Claude => claude_events(request, part),
        Codex => vec![
            json!({"type": "response.created", "response": {"id": response}}),
            json!({"type": "response.output_item.done", "item": part}),
            json!({"type": "response.completed", "response": {
                "id": response, "usage": {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120},
            }}),
        ],
        Gemini => vec![json!({
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120},
        })],
    };
    if request.path.ends_with(":generateContent") {
        return ("application/json", events[0].to_string());
    }
    let frame = |event: &Value| {
        let name = event["type"].as_str().map_or(String::new(), |name| format!("event: {name}\n"));
        format!("{name}data: {event}\n\n")
    };
    ("text/event-stream", events.iter().map(frame).collect())
}
