//! Gemini CLI, as of 0.72.0.

mod environment;
mod flags;
mod headless;
mod hook;
mod ignored;
mod policy;
mod setup;
mod stream;

use super::ReadLimits;
use super::default_mode::ModeSetting;
use super::facts::Facts;
use super::line::{Part::*, PromptForm};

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
    live_session: None,
    mcp_session_key: None,
    daemon: None,
    resumes_only_in_place: true,
    tells_session_id: false,
    flags: flags::FLAGS,
    mode_setting: Some(ModeSetting {
        flag: "--approval-mode",
        pointer: "/general/defaultApprovalMode",
        more_files: |_| Vec::new(),
    }),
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
    skill_hint: Some("in Gemini, ask for a planx plan"),
    hook_notice: None,
    read_hook: hook::read,
    // Its file tool cuts a line at 2,000 characters, and its shell keeps 40,000.
    read_limits: ReadLimits { file_bytes: 32_000, line_bytes: 1_990 },
    plan_tags: None,
    items: setup::ITEMS,
    extras: setup::EXTRAS,
    dialect: headless::DIALECT,
};
