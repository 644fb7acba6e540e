//! The coding agents that planx works with: who is calling, how to start or resume one, and how to set one up.
//!
//! All that is particular to a vendor is in its folder: `claude`, `codex` or `gemini`. The rest is shared, and reaches
//! a vendor only through its `Facts`.

mod caller;
mod claude;
mod codex;
pub mod custom;
mod default_mode;
mod extras;
mod facts;
mod flag;
mod gemini;
mod handoff;
pub mod headless;
pub mod hook;
mod launch;
mod line;
mod reading;
pub mod setup;
mod skill;
mod vendor;

pub use caller::{Caller, STARTED_AGENT, caller, in_agent, in_any_agent, mcp_caller};
pub use extras::HOOK_SECONDS;
pub use facts::PlanTags;
pub use handoff::{HandoffKind, prompt};
pub use launch::{Launch, forget_agents, mark_as_agent};
pub use reading::{ReadLimits, read_limits};
pub use skill::{ALLOWED_COMMANDS, PLAN_MODE_STUB, SKILL};
pub use vendor::Vendor;

#[cfg(test)]
fn words(line: &str) -> Vec<String> {
    shell_words::split(line).unwrap()
}
