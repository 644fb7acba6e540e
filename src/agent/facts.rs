//! What planx must know about a vendor. Each vendor's folder fills this in, and shared code reads nothing else of it.

use super::default_mode::ModeSetting;
use super::flag::{Flag, Given};
use super::headless::dialect::Dialect;
use super::hook::ReadHook;
use super::line::{Part, PromptForm};
use super::setup::item::{Extra, Item};
use super::{HandoffKind, ReadLimits};
use std::path::Path;

pub(super) struct Facts {
    pub name: &'static str,
    pub title: &'static str,
    /// Other names of the product, its package or its processes.
    pub aliases: &'static [&'static str],
    /// Parts of a path that give the program away when its file name does not.
    pub installs: &'static [&'static str],
    /// The variables that hold the session id, best first.
    pub session_variables: &'static [&'static str],
    /// Further variables that are set only for what the agent runs.
    pub markers: &'static [&'static str],
    /// Variables that belong to one session but do not prove that it is the caller.
    pub leftovers: &'static [&'static str],
    /// The settings folder, under the home folder or a project's top.
    pub folder: &'static str,
    /// The variable that takes the place of the home folder, for this agent alone.
    pub home_variable: Option<&'static str>,
    /// The variable that moves the user's settings folder.
    pub folder_variable: Option<&'static str>,
    /// Where plan mode writes, under the settings folder.
    pub plans: Option<&'static str>,
    /// The session that a running agent is in now, from its settings folder and its process id.
    pub live_session: Option<fn(&Path, u32) -> Option<String>>,
    /// The key that names the session in the metadata of an MCP request.
    pub mcp_session_key: Option<&'static str>,
    pub daemon: Option<Daemon>,
    /// Whether a session can be resumed only in the directory where it began.
    pub resumes_only_in_place: bool,
    /// Whether the commands that the agent runs are told the id of its session.
    pub tells_session_id: bool,
    pub flags: &'static [Flag],
    /// The setting that can start every session in plan mode.
    pub mode_setting: Option<ModeSetting>,
    /// What to add to a new session's flags when its settings would start it in the wrong mode.
    pub mode_override: fn(&[Given], HandoffKind, &Path) -> &'static [&'static str],
    /// Program names and subcommands whose command line and directory are not those of the calling session.
    pub helpers: &'static [&'static str],
    pub start: &'static [Part],
    pub resume: &'static [Part],
    pub prompt: PromptForm,
    /// Whether the agent would take this word as the id of one particular session.
    pub is_session: fn(&str) -> bool,
    /// What goes before a skill's name in a first prompt, if the agent expands one there.
    pub skill_sigil: Option<char>,
    /// How the user starts the skill, where that is not `/planx TASK`.
    pub skill_hint: Option<&'static str>,
    /// What to tell a user who has just installed the hook.
    pub hook_notice: Option<&'static str>,
    pub read_hook: ReadHook,
    pub read_limits: ReadLimits,
    pub plan_tags: Option<PlanTags>,
    /// What set-up installs.
    pub items: &'static [Item],
    pub extras: &'static [(Extra, Item)],
    /// How to run it with nobody at the keyboard.
    pub dialect: Dialect,
}

/// A background process in which a vendor runs the sessions of all its terminals.
pub(super) struct Daemon {
    pub subcommand: &'static str,
    /// The flag that keeps a session out of it.
    pub opt_out: &'static str,
}

/// What a vendor's model puts around a plan in its answer.
#[derive(Clone, Copy)]
pub struct PlanTags {
    pub open: &'static str,
    pub close: &'static str,
}
