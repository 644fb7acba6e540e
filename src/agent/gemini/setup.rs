//! What `planx add-skills` installs for Gemini CLI.

use crate::agent::extras::{HookSetting, server};
use crate::agent::setup::item::{Comments, Content, Extra, Item, Location, Syntax};
use crate::agent::skill::{self, ALLOWED_COMMANDS};

pub const ITEMS: &[Item] = &[
    skill::SHARED,
    // Gemini ignores a project's policies.
    Item { what: "permissions", location: Location::Settings { user: POLICY, project: None }, content: policy },
];

pub const EXTRAS: &[(Extra, Item)] = &[
    (Extra::Hooks, Item { what: "hook", location: SETTINGS, content: || BEFORE.waiting() }),
    (Extra::CaptureHooks, Item { what: "hook", location: SETTINGS, content: || BEFORE.capture_only() }),
    (Extra::Mcp, Item { what: "mcp", location: SETTINGS, content: || server(JSON, "mcpServers") }),
    (Extra::Mcp, Item { what: "mcp-permissions", location: MCP_POLICY, content: mcp_policy }),
];

const SETTINGS: Location = Location::Settings { user: "settings.json", project: Some("settings.json") };
const MCP_POLICY: Location = Location::Settings { user: "policies/planx-mcp.toml", project: None };
const JSON: Syntax = Syntax::Json(Comments::Read);
const BEFORE: HookSetting = HookSetting {
    comments: Comments::Read,
    keys: &["hooks", "BeforeTool"],
    matcher: Some(super::hook::TOOL),
    units_per_second: 1000,
};
const POLICY: &str = "policies/planx.toml";

fn policy() -> Content {
    let prefixes = ALLOWED_COMMANDS.map(|command| format!("  \"planx {command}\",\n")).concat();
    skill::rules_file(&format!(
        "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = [\n{prefixes}]\ndecision = \"allow\"\npriority = 100\n"
    ))
}

fn mcp_policy() -> Content {
    let tools: Vec<_> = skill::allowed_tools().collect();
    skill::rules_file(&format!(
        "[[rule]]\nmcpName = \"planx\"\ntoolName = {tools:?}\ndecision = \"allow\"\npriority = 100\n"
    ))
}
