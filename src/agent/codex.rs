//! Codex CLI, as of 0.177.4.

use super::extras::{HookSetting, server};
use super::flag::{Flag, Takes::*, directory, dropped, is_name, is_relative, is_uuid, kept};
use super::line::{Part::*, PromptForm};
use super::setup::item::{Comments, Content, Extra, Item, Place, Syntax};
use super::skill::{self, ALLOWED_COMMANDS};
use super::vendor::Facts;

pub(super) static FACTS: Facts = Facts {
    name: "codex",
    title: "Codex",
    aliases: &["codex-cli", "codex-linux-sandbox"],
    installs: &[],
    session_variables: &["CODEX_THREAD_ID", "CODEX_SESSION_ID"],
    markers: &[],
    leftovers: &["CODEX_VERSION"],
    folder: ".codex",
    home_variable: None,
    folder_variable: Some("CODEX_HOME"),
    plans: None,
    live_sessions: None,
    flags: FLAGS,
    mode_override: |_, _, _| &[],
    helpers: &["codex-linux-sandbox", DAEMON, "exec-server", "mcp-server", "remote-control", "sandbox"],
    // The shared daemon would run the session's commands in the environment of whichever session started it.
    start: &[Word(NO_DAEMON), Flags],
    // Without `-C`, Codex asks which directory to resume in.
    resume: &[Word("resume"), Word(NO_DAEMON), Flags, Word("-C"), Directory, Session],
    prompt: PromptForm::AfterDashes,
    // Any other word is taken as a session's name, and an unknown name can start an empty session with no error.
    is_session: is_uuid,
    skill_sigil: Some('$'),
    items: &[
        skill::SHARED,
        Item { what: "permissions", place: Place::Settings { user: RULES, project: Some(RULES) }, content: rules },
    ],
    extras: &[
        (Extra::Hooks, Item { what: "hook", place: HOOKS, content: || STOP.waiting() }),
        (Extra::CaptureHooks, Item { what: "hook", place: HOOKS, content: || STOP.capture_only() }),
        (Extra::Mcp, Item { what: "mcp", place: CONFIG, content: || server(Syntax::Toml, "mcp_servers") }),
    ],
};

pub(super) const DAEMON: &str = "app-server";
pub(super) const NO_DAEMON: &str = "--no-daemon";
const HOOKS: Place = Place::Settings { user: "hooks.json", project: Some("hooks.json") };
const STOP: HookSetting =
    HookSetting { comments: Comments::Refused, keys: &["hooks", "Stop"], matcher: None, units_per_second: 1 };
const CONFIG: Place = Place::Settings { user: "config.toml", project: Some("config.toml") };
const RULES: &str = "rules/planx.rules";

const FLAGS: &[Flag] = &[
    kept("--model -m", One).portable_if(is_name),
    kept("--config -c", One).portable_if(picks_model).bypass_if(may_grant).read_only_if(forbids_edits),
    kept("--add-dir", One).portable_if(is_relative),
    kept("--dangerously-bypass-approvals-and-sandbox --yolo", Nothing).bypass(),
    kept("--dangerously-bypass-hook-trust", Nothing).bypass(),
    kept("--approve-for-me", Nothing).bypass(),
    kept("--sandbox -s", One).bypass_if(|mode| !is_sandboxed(mode)).read_only_if(|mode| mode == "read-only"),
    kept("--ask-for-approval -a", One).bypass_if(|policy| !asks(policy)),
    kept("--profile -p", One),
    kept("--enable", One),
    kept("--disable", One),
    kept("--local-provider", One),
    kept("--oss", Nothing),
    kept("--search", Nothing),
    kept("--strict-config", Nothing),
    kept("--no-alt-screen", Nothing),
    directory("--cd -C"),
    dropped("--no-daemon --json --last", Nothing),
    dropped("--remote --remote-auth-token-env --env --thread-source --cyber-access-program", One),
    dropped("--output-last-message -o --output-schema --color", One),
    dropped("--image -i", Many),
];

/// The sandbox makes `.git` read-only. A command that matches a rule runs outside it.
fn rules() -> Content {
    let rule = |command| format!("prefix_rule(pattern=[\"planx\", \"{command}\"], decision=\"allow\")\n");
    skill::rules_file(&ALLOWED_COMMANDS.map(rule).concat())
}

fn is_sandboxed(mode: &str) -> bool {
    matches!(mode, "read-only" | "workspace-write")
}

fn asks(policy: &str) -> bool {
    matches!(policy, "on-request" | "untrusted")
}

fn key_and_value(setting: &str) -> (&str, &str) {
    let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
    (key.trim(), value.trim().trim_matches(['"', '\'']))
}

fn picks_model(setting: &str) -> bool {
    matches!(key_and_value(setting), ("model" | "model_reasoning_effort", value) if is_name(value))
}

fn forbids_edits(setting: &str) -> bool {
    matches!(key_and_value(setting), ("sandbox_mode", "read-only") | ("default_permissions", ":read-only"))
}

fn may_grant(setting: &str) -> bool {
    match key_and_value(setting) {
        ("sandbox_mode", mode) => !is_sandboxed(mode),
        ("approval_policy", policy) => !asks(policy),
        ("sandbox_workspace_write.network_access", is_on) => is_on != "false",
        (key, is_on) if key.starts_with("sandbox_workspace_write.exclude_") => is_on != "true",
        // Permission profiles and hooks are the user's own rules, and hold what they deny.
        ("default_permissions", profile) => profile.contains("danger"),
        (key, _) if matches!(key.split('.').next(), Some("permissions" | "hooks")) => false,
        (key, value) => {
            // An inline table holds more keys, and an escape can spell any of them.
            let keys = if value.starts_with(['{', '[']) { setting } else { key };
            ["approval", "sandbox", "permission", "trust", "hooks", "\\"].iter().any(|word| keys.contains(word))
        }
    }
}
