//! Claude Code, as of 2.1.358.

mod flags;
mod headless;
mod hook;
mod instructions;
mod mode;
mod rules;
mod session;
mod settings;
mod setup;
mod stream;

use super::ReadLimits;
use super::facts::Facts;
use super::line::{Part::*, PromptForm};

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
    live_session: Some(session::live),
    mcp_session_key: None,
    daemon: None,
    resumes_only_in_place: false,
    tells_session_id: true,
    flags: flags::FLAGS,
    mode_setting: Some(mode::SETTING),
    mode_override: mode::override_flags,
    helpers: &["mcp"],
    start: &[Flags],
    resume: &[Flags, Word("--resume"), Session],
    prompt: PromptForm::AfterDashes,
    is_session: |_| true,
    skill_sigil: Some('/'),
    skill_hint: None,
    hook_notice: None,
    read_hook: hook::read,
    // Its file tool refuses more than 25,000 tokens, and its shell keeps 30,000 characters.
    read_limits: ReadLimits { file_bytes: 24_000, line_bytes: 20_000 },
    plan_tags: None,
    items: setup::ITEMS,
    extras: setup::EXTRAS,
    dialect: headless::DIALECT,
};
