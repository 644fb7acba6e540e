//! Codex CLI, as of 0.177.4.

mod config;
mod flags;
mod headless;
mod hook;
mod refusals;
mod setup;
mod stream;
mod transcript;

use super::ReadLimits;
use super::facts::{Daemon, Facts, PlanTags};
use super::flag::is_uuid;
use super::line::{Part::*, PromptForm};

const DAEMON: &str = "app-server";
const NO_DAEMON: &str = "--no-daemon";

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
    live_session: None,
    mcp_session_key: Some("threadId"),
    daemon: Some(Daemon { subcommand: DAEMON, opt_out: NO_DAEMON }),
    resumes_only_in_place: false,
    tells_session_id: true,
    flags: flags::FLAGS,
    mode_setting: None,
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
    skill_hint: Some("in Codex, `$planx TASK`"),
    hook_notice: Some("Codex will ask you to trust the hook."),
    read_hook: hook::read,
    // It reads through its shell, which keeps 10,000 bytes for a model that Codex does not know.
    read_limits: ReadLimits { file_bytes: 9_500, line_bytes: 9_000 },
    plan_tags: Some(PlanTags { open: "<proposed_plan>\n", close: "</proposed_plan>" }),
    items: setup::ITEMS,
    extras: setup::EXTRAS,
    dialect: headless::DIALECT,
};
