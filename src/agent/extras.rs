//! The hook and MCP entries that every vendor's set-up is made from.

use super::setup::item::{Comments, Content, Syntax};
use serde_json::{Value, json};

/// How long an agent lets the hook wait for a review. The hook gives up a little sooner, so that it can answer.
pub const HOOK_SECONDS: u64 = 24 * 60 * 60;

/// Where and how a vendor's settings hold a hook.
pub(super) struct HookSetting {
    pub comments: Comments,
    /// The keys that lead to the list of hooks.
    pub keys: &'static [&'static str],
    pub matcher: Option<&'static str>,
    /// How many of the vendor's units of timeout make a second.
    pub units_per_second: u64,
}

impl HookSetting {
    pub fn waiting(&self) -> Content {
        self.entry(json!({
            "type": "command", "command": "planx hook", "timeout": HOOK_SECONDS * self.units_per_second,
            "statusMessage": "Waiting for your review. Run planx in another terminal if it has not opened",
        }))
    }

    pub fn capture_only(&self) -> Content {
        self.entry(json!({"type": "command", "command": "planx hook --capture-only"}))
    }

    fn entry(&self, command: Value) -> Content {
        let mut entry = json!({"hooks": [command]});
        if let Some(matcher) = self.matcher {
            entry["matcher"] = matcher.into();
        }
        Content::Entries(self.comments, self.keys, vec![entry])
    }
}

pub(super) fn runs_hook(entry: &Value) -> bool {
    let mut commands = entry["hooks"].as_array().into_iter().flatten().filter_map(|hook| hook["command"].as_str());
    commands.any(|command| command.contains("planx hook"))
}

pub(super) fn server(syntax: Syntax, table: &'static str) -> Content {
    Content::Member(syntax, table, json!({"command": "planx", "args": ["mcp"]}))
}
