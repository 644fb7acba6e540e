//! The hook and MCP entries that every vendor's set-up is made from.

use super::setup::item::{Content, Syntax};
use serde_json::{Value, json};

/// How long an agent lets the hook wait for a review. The hook gives up a little sooner, so that it can answer.
pub const HOOK_SECONDS: u64 = 24 * 60 * 60;

/// An entry for the list of hooks under `keys`. `per_second` is the vendor's unit of timeout.
pub(super) fn hook(keys: &'static [&'static str], matcher: Option<&str>, waits: bool, per_second: u64) -> Content {
    let command = match waits {
        true => json!({
            "type": "command", "command": "planx hook", "timeout": HOOK_SECONDS * per_second,
            "statusMessage": "Waiting for your review. Run planx in another terminal if it has not opened",
        }),
        false => json!({"type": "command", "command": "planx hook --capture-only"}),
    };
    let mut entry = json!({"hooks": [command]});
    matcher.into_iter().for_each(|matcher| entry["matcher"] = Value::from(matcher));
    Content::Entries(keys, vec![entry])
}

pub(super) fn runs_hook(entry: &Value) -> bool {
    let mut commands = entry["hooks"].as_array().into_iter().flatten().filter_map(|hook| hook["command"].as_str());
    commands.any(|command| command.contains("planx hook"))
}

pub(super) fn server(syntax: Syntax, table: &'static str) -> Content {
    Content::Member(syntax, table, json!({"command": "planx", "args": ["mcp"]}))
}
