//! Claude Code, as of 2.1.358.

use super::extras::{hook, server};
use super::flag::{Flag, Takes::*, allows_any_command, dropped, is_name, is_relative, kept};
use super::line::{Part::*, PromptForm};
use super::setup::item::{Content, Extra, Item, Place, Syntax};
use super::skill::{self, ALLOWED_COMMANDS};
use super::vendor::Facts;

pub(super) static FACTS: Facts = Facts {
    name: "claude",
    title: "Claude Code",
    aliases: &["claude-code"],
    installs: &["/claude/versions/", "/claude-code/cli.js"],
    session_variables: &["CLAUDE_CODE_SESSION_ID"],
    markers: &["CLAUDECODE"],
    leftovers: &["CLAUDE_PID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_MESSAGING_TOKEN"],
    folder: ".claude",
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    plans: Some("plans"),
    flags: FLAGS,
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
            content: || Content::Entries(&["permissions", "allow"], ALLOWED_COMMANDS.map(|c| rule(c).into()).into()),
        },
    ],
    extras: &[
        (Extra::Hooks, Item { what: "hook", place: SETTINGS, content: || hook(BEFORE, PLAN_TOOL, true, 1) }),
        (Extra::CaptureHooks, Item { what: "hook", place: SETTINGS, content: || hook(BEFORE, PLAN_TOOL, false, 1) }),
        // Claude's own dialog stays live during a review. This hook ends the wait if the user answers there.
        (Extra::Hooks, Item { what: "after-hook", place: SETTINGS, content: || hook(AFTER, PLAN_TOOL, false, 1) }),
        (Extra::Mcp, Item { what: "mcp", place: SERVERS, content: || server(Syntax::Json, "mcpServers") }),
        (Extra::Mcp, Item { what: "mcp-permissions", place: SETTINGS, content: allowed_tools }),
    ],
};

const SETTINGS: Place = Place::Settings { user: "settings.json", project: Some("settings.local.json") };
const SERVERS: Place = Place::Beside { user: ".claude.json", project: ".mcp.json" };
const BEFORE: &[&str] = &["hooks", "PermissionRequest"];
const AFTER: &[&str] = &["hooks", "PostToolUse"];
const PLAN_TOOL: Option<&str> = Some("ExitPlanMode");

fn allowed_tools() -> Content {
    Content::Entries(
        &["permissions", "allow"],
        skill::allowed_tools().map(|tool| format!("mcp__planx__{tool}").into()).collect(),
    )
}

const SKILL_PATH: &str = "skills/planx/SKILL.md";

const FLAGS: &[Flag] = &[
    kept("--model", One).portable_if(is_name),
    kept("--fallback-model", One),
    kept("--effort", One).portable_if(is_name),
    kept("--add-dir", Many).portable_if(is_relative),
    kept("--dangerously-skip-permissions", Nothing).bypass(),
    kept("--allow-dangerously-skip-permissions", Nothing).bypass(),
    kept("--permission-mode", One).bypass_if(|mode| mode.to_ascii_lowercase().contains("bypass")),
    kept("--settings", One).bypass_if(may_grant),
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

/// Whether settings may grant permissions. A file can say anything by the time that it is read, so it may.
fn may_grant(settings: &str) -> bool {
    // Parsing and printing again undoes escapes such as `\u0062ypass`.
    let Ok(json) = serde_json::from_str::<serde_json::Value>(settings) else { return true };
    let text = json.to_string().to_ascii_lowercase();
    ["bypass", "dangerous", "\"allow\"", "\"hooks\""].iter().any(|word| text.contains(word))
}
