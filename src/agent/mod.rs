//! The coding agents that planx works with: who is calling, how to start or resume one, and how to set one up.
//!
//! `claude`, `codex` and `gemini` hold each vendor's facts as data. Everything else is shared.

mod caller;
mod claude;
mod codex;
pub mod custom;
mod default_mode;
mod errand;
mod extras;
mod flag;
mod gemini;
pub mod headless;
pub mod hook;
mod launch;
mod line;
mod reading;
pub mod setup;
mod skill;
mod vendor;

pub use caller::{Caller, STARTED_AGENT, caller, in_agent, in_any_agent, mcp_caller};
pub use errand::{Errand, prompt};
pub use extras::HOOK_SECONDS;
pub use launch::{Launch, forget_agents, mark_as_agent};
pub use reading::read_limits;
pub use skill::{ALLOWED_COMMANDS, PLAN_MODE_STUB, SKILL};
pub use vendor::Vendor;

#[cfg(test)]
fn words(line: &str) -> Vec<String> {
    shell_words::split(line).unwrap()
}
