//! What `planx add-skills` installs for Claude Code.

use crate::agent::extras::{HookSetting, server};
use crate::agent::setup::item::{Comments, Content, Extra, Item, Location, Syntax};
use crate::agent::skill::{self, ALLOWED_COMMANDS};

pub const ITEMS: &[Item] = &[
    skill::at(Location::Settings { user: SKILL_PATH, project: Some(SKILL_PATH) }),
    // The skill's own `allowed-tools` does not cover a session that runs planx without it.
    Item {
        what: "permissions",
        location: SETTINGS,
        content: || {
            Content::Entries(
                Comments::Refused,
                &["permissions", "allow"],
                ALLOWED_COMMANDS.map(|c| rule(c).into()).into(),
            )
        },
    },
];

pub const EXTRAS: &[(Extra, Item)] = &[
    (Extra::Hooks, Item { what: "hook", location: SETTINGS, content: || BEFORE.waiting() }),
    (Extra::CaptureHooks, Item { what: "hook", location: SETTINGS, content: || BEFORE.capture_only() }),
    // Claude's own dialog stays live during a review. This hook ends the wait if the user answers there.
    (Extra::Hooks, Item { what: "after-hook", location: SETTINGS, content: || AFTER.capture_only() }),
    (Extra::Mcp, Item { what: "mcp", location: SERVERS, content: || server(JSON, "mcpServers") }),
    (Extra::Mcp, Item { what: "mcp-permissions", location: SETTINGS, content: allowed_tools }),
];

const SETTINGS: Location = Location::Settings { user: "settings.json", project: Some("settings.local.json") };
const SERVERS: Location = Location::Beside { user: ".claude.json", project: ".mcp.json" };
const JSON: Syntax = Syntax::Json(Comments::Refused);
const BEFORE: HookSetting = HookSetting {
    comments: Comments::Refused,
    keys: &["hooks", "PermissionRequest"],
    matcher: Some(super::hook::TOOL),
    units_per_second: 1,
};
const AFTER: HookSetting = HookSetting { keys: &["hooks", "PostToolUse"], ..BEFORE };

fn allowed_tools() -> Content {
    Content::Entries(
        Comments::Refused,
        &["permissions", "allow"],
        skill::allowed_tools().map(|tool| format!("mcp__planx__{tool}").into()).collect(),
    )
}

const SKILL_PATH: &str = "skills/planx/SKILL.md";

fn rule(command: &str) -> String {
    format!("Bash(planx {command}:*)")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_skill_allows_the_same_commands() {
        let expected = format!("allowed-tools: {}", ALLOWED_COMMANDS.map(rule).join(", "));
        let front_matter = skill::SKILL.split("---").nth(1).unwrap();
        assert!(front_matter.lines().any(|line| line == expected));
    }
}
