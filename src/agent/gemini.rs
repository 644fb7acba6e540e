//! Gemini CLI, as of 0.72.0.

use super::extras::{HookSetting, server};
use super::flag::{Flag, Takes::*, allows_any_command, dropped, is_name, is_relative, kept, session};
use super::line::{Part::*, PromptForm};
use super::setup::item::{Comments, Content, Extra, Item, Place, Syntax};
use super::skill::{self, ALLOWED_COMMANDS};
use super::vendor::Facts;

pub(super) static FACTS: Facts = Facts {
    name: "gemini",
    title: "Gemini CLI",
    aliases: &["gemini-cli"],
    installs: &["/gemini-cli/dist/index.js"],
    // Only hooks get this one. A shell call has no session id.
    session_variables: &["GEMINI_SESSION_ID"],
    markers: &["GEMINI_CLI"],
    leftovers: &["GEMINI_PLANS_DIR"],
    folder: ".gemini",
    home_variable: Some("GEMINI_CLI_HOME"),
    folder_variable: None,
    // A plan is at `tmp/<project>/<session>/plans/<name>.md`.
    plans: Some("tmp"),
    live_sessions: None,
    flags: FLAGS,
    mode_override: |_, _, _| &[],
    helpers: &[],
    // An id on the command line is one that the session's commands can find, so that it can be resumed.
    start: &[Flags, Word("--session-id"), NewSession],
    resume: &[Flags, Word("--resume"), Session],
    // Gemini discards whatever follows `--`.
    prompt: PromptForm::JoinedTo("--prompt-interactive"),
    // These two pick a session by its place in a list.
    is_session: |id| id != "latest" && !id.chars().all(|c| c.is_ascii_digit()),
    skill_sigil: None,
    items: &[
        skill::SHARED,
        // Gemini ignores a project's policies.
        Item { what: "permissions", place: Place::Settings { user: POLICY, project: None }, content: policy },
    ],
    extras: &[
        (Extra::Hooks, Item { what: "hook", place: SETTINGS, content: || BEFORE.waiting() }),
        (Extra::CaptureHooks, Item { what: "hook", place: SETTINGS, content: || BEFORE.capture_only() }),
        (Extra::Mcp, Item { what: "mcp", place: SETTINGS, content: || server(JSON, "mcpServers") }),
        (Extra::Mcp, Item { what: "mcp-permissions", place: MCP_POLICY, content: mcp_policy }),
    ],
};

const SETTINGS: Place = Place::Settings { user: "settings.json", project: Some("settings.json") };
const MCP_POLICY: Place = Place::Settings { user: "policies/planx-mcp.toml", project: None };
const JSON: Syntax = Syntax::Json(Comments::Read);
const BEFORE: HookSetting = HookSetting {
    comments: Comments::Read,
    keys: &["hooks", "BeforeTool"],
    matcher: Some("exit_plan_mode"),
    units_per_second: 1000,
};
const POLICY: &str = "policies/planx.toml";

const FLAGS: &[Flag] = &[
    kept("--model -m", One).portable_if(is_name),
    kept("--include-directories", One).portable_if(is_relative),
    kept("--yolo -y", Truth).bypass(),
    kept("--skip-trust", Truth).bypass(),
    kept("--approval-mode", One)
        .bypass_if(|mode| !matches!(mode, "default" | "auto_edit" | "plan"))
        .read_only_if(|mode| mode == "plan"),
    // Policies are the user's own rules, and hold what they deny.
    kept("--policy", One),
    kept("--admin-policy", One),
    kept("--allowed-tools", One).bypass_if(|tools| allows_any_command(tools, &["run_shell_command", "ShellTool"])),
    kept("--sandbox -s", Truth).bypass_if(|on| on == "false"),
    kept("--allowed-mcp-server-names", One),
    kept("--extensions -e", One),
    kept("--debug -d", Truth),
    kept("--screen-reader", Truth),
    dropped("--prompt -p --prompt-interactive -i --output-format -o --session-file", One),
    dropped("--worktree -w", Optional),
    session("--session-id", One),
    session("--resume -r", Optional),
];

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
