//! What `planx add-skills` installs for Codex.

use crate::agent::extras::{HookSetting, server};
use crate::agent::setup::item::{Comments, Content, Extra, Item, Location, Syntax};
use crate::agent::skill::{self, ALLOWED_COMMANDS};

pub const ITEMS: &[Item] = &[
    skill::SHARED,
    Item { what: "permissions", location: Location::Settings { user: RULES, project: Some(RULES) }, content: rules },
];

pub const EXTRAS: &[(Extra, Item)] = &[
    (Extra::Hooks, Item { what: "hook", location: HOOKS, content: || STOP.waiting() }),
    (Extra::CaptureHooks, Item { what: "hook", location: HOOKS, content: || STOP.capture_only() }),
    (Extra::Mcp, Item { what: "mcp", location: CONFIG, content: || server(Syntax::Toml, "mcp_servers") }),
];

const HOOKS: Location = Location::Settings { user: "hooks.json", project: Some("hooks.json") };
const STOP: HookSetting =
    HookSetting { comments: Comments::Refused, keys: &["hooks", "Stop"], matcher: None, units_per_second: 1 };
const CONFIG: Location = Location::Settings { user: "config.toml", project: Some("config.toml") };
const RULES: &str = "rules/planx.rules";

/// The sandbox makes `.git` read-only. A command that matches a rule runs outside it.
fn rules() -> Content {
    let rule = |command| format!("prefix_rule(pattern=[\"planx\", \"{command}\"], decision=\"allow\")\n");
    skill::rules_file(&ALLOWED_COMMANDS.map(rule).concat())
}
