//! Claude Code, as of 2.1.358.

use super::Errand;
use super::extras::{HookSetting, server};
use super::flag::{Flag, Given, Takes::*, allows_any_command, dropped, is_name, is_relative, kept};
use super::line::{Part::*, PromptForm};
use super::setup::item::{Comments, Content, Extra, Item, Place, Syntax};
use super::skill::{self, ALLOWED_COMMANDS};
use super::vendor::Facts;
use std::path::Path;

pub(super) static FACTS: Facts = Facts {
    name: "claude",
    title: "Claude Code",
    aliases: &["claude-code"],
    installs: &["/claude/versions/", "/claude-code/cli.js"],
    session_variables: &["CLAUDE_CODE_SESSION_ID"],
    markers: &["CLAUDECODE"],
    leftovers: &["CLAUDE_PID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_MESSAGING_TOKEN"],
    folder: ".claude",
    home_variable: None,
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    plans: Some("plans"),
    live_sessions: Some("sessions"),
    flags: FLAGS,
    mode_override,
    helpers: &["mcp"],
    start: &[Flags],
    resume: &[Flags, Word("--resume"), Session],
    prompt: PromptForm::AfterDashes,
    is_session: |_| true,
    skill_sigil: Some('/'),
    items: &[
        skill::at(Place::Settings { user: SKILL_PATH, project: Some(SKILL_PATH) }),
        // The skill's own `allowed-tools` does not cover a session that runs planx without it.
        Item {
            what: "permissions",
            place: SETTINGS,
            content: || {
                Content::Entries(
                    Comments::Refused,
                    &["permissions", "allow"],
                    ALLOWED_COMMANDS.map(|c| rule(c).into()).into(),
                )
            },
        },
    ],
    extras: &[
        (Extra::Hooks, Item { what: "hook", place: SETTINGS, content: || BEFORE.waiting() }),
        (Extra::CaptureHooks, Item { what: "hook", place: SETTINGS, content: || BEFORE.capture_only() }),
        // Claude's own dialog stays live during a review. This hook ends the wait if the user answers there.
        (Extra::Hooks, Item { what: "after-hook", place: SETTINGS, content: || AFTER.capture_only() }),
        (Extra::Mcp, Item { what: "mcp", place: SERVERS, content: || server(JSON, "mcpServers") }),
        (Extra::Mcp, Item { what: "mcp-permissions", place: SETTINGS, content: allowed_tools }),
    ],
};

const SETTINGS: Place = Place::Settings { user: "settings.json", project: Some("settings.local.json") };
const SERVERS: Place = Place::Beside { user: ".claude.json", project: ".mcp.json" };
const JSON: Syntax = Syntax::Json(Comments::Refused);
const BEFORE: HookSetting = HookSetting {
    comments: Comments::Refused,
    keys: &["hooks", "PermissionRequest"],
    matcher: Some("ExitPlanMode"),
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

const MODE: &str = "--permission-mode";
const EXTRA_SETTINGS: &str = "--settings";

const FLAGS: &[Flag] = &[
    kept("--model", One).portable_if(is_name),
    kept("--fallback-model", One),
    kept("--effort", One).portable_if(is_name),
    kept("--add-dir", Many).portable_if(is_relative),
    kept("--dangerously-skip-permissions", Nothing).bypass(),
    kept("--allow-dangerously-skip-permissions", Nothing).bypass(),
    kept(MODE, One).bypass_if(is_bypass_mode).read_only_if(is_read_only_mode),
    // It may hold the user's login and deny rules, so it always stays. See `mode_override`.
    kept(EXTRA_SETTINGS, One),
    kept("--agents", One).bypass_if(may_grant),
    kept("--allowedTools --allowed-tools", Many).bypass_if(|tools| allows_any_command(tools, &["Bash", "PowerShell"])),
    kept("--disallowedTools --disallowed-tools", Many),
    kept("--tools", Many),
    kept("--mcp-config", Many),
    kept("--betas", Many),
    kept("--agent", One),
    kept("--append-system-prompt", One),
    kept("--append-system-prompt-file", One),
    kept("--system-prompt", One),
    kept("--system-prompt-file", One),
    kept("--system-prompt-snapshot", One),
    kept("--autocompact", One),
    kept("--debug-file", One),
    kept("--plugin-dir", One),
    kept("--plugin-url", One),
    kept("--setting-sources", One),
    kept("--debug -d", Optional),
    kept("--ax-screen-reader", Nothing),
    kept("--bare", Nothing),
    kept("--brief", Nothing),
    kept("--chrome", Nothing),
    kept("--no-chrome", Nothing),
    kept("--disable-slash-commands", Nothing),
    kept("--exclude-dynamic-system-prompt-sections", Nothing),
    kept("--ide", Nothing),
    kept("--restricted", Nothing),
    kept("--safe-mode", Nothing),
    kept("--strict-mcp-config", Nothing),
    kept("--verbose", Nothing),
    dropped("--print -p --continue -c --fork-session", Nothing),
    dropped("--resume -r --worktree -w --from-pr --cloud --teleport --remote-control --prompt-suggestions", Optional),
    dropped("--session-id --name -n --environment --remote-control-session-name-prefix", One),
    dropped("--output-format --input-format --json-schema --max-budget-usd --max-turns", One),
    dropped("--permission-prompts --permission-prompt-tool", One),
    dropped("--file", Many),
];

pub(super) fn rule(command: &str) -> String {
    format!("Bash(planx {command}:*)")
}

fn is_bypass_mode(mode: &str) -> bool {
    mode.to_ascii_lowercase().contains("bypass")
}

/// `dontAsk` refuses whatever no rule allows, edits included.
fn is_read_only_mode(mode: &str) -> bool {
    matches!(mode, "plan" | "dontAsk")
}

/// `--settings` can choose a mode that a new session must not start in. The flag for the mode wins over it.
fn mode_override(flags: &[Given], errand: Errand, cwd: &Path) -> &'static [&'static str] {
    if flags.iter().any(|given| given.is(MODE)) {
        return &[];
    }
    let settings = flags.iter().filter(|given| given.is(EXTRA_SETTINGS));
    let mut modes = settings.filter_map(|given| default_mode(given.values[0], cwd));
    let is_unfit = modes.any(|mode| is_bypass_mode(&mode) || errand == Errand::Execute && is_read_only_mode(&mode));
    if is_unfit { &[MODE, "default"] } else { &[] }
}

/// `settings` is JSON, or the path of a file of it.
fn default_mode(settings: &str, cwd: &Path) -> Option<String> {
    let file = cwd.join(settings);
    let text = if file.is_file() { std::fs::read_to_string(file).ok()? } else { settings.into() };
    let json: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    json["permissions"]["defaultMode"].as_str().map(String::from)
}

/// Whether subagents' definitions may grant permissions. A file can say anything by the time that it is read, so it may.
fn may_grant(agents: &str) -> bool {
    // Parsing and printing again undoes escapes such as `\u0062ypass`.
    let Ok(json) = serde_json::from_str::<serde_json::Value>(agents) else { return true };
    let text = json.to_string().to_ascii_lowercase();
    ["bypass", "dangerous", "\"allow\"", "\"hooks\""].iter().any(|word| text.contains(word))
}
