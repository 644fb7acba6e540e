//! planx inside the real Claude Code, Codex and Gemini CLI, each aimed at a scripted model on loopback.
//!
//! `.ci/agents` installs the CLIs and runs this.

#[allow(dead_code)]
#[path = "../product/sandbox.rs"]
mod sandbox;
#[allow(dead_code)]
#[path = "../product/terminal.rs"]
mod terminal;

mod fixture;
mod model;
mod reader;
mod tui;
mod wire;

/// Makes a test for each CLI from a function that takes the vendor.
macro_rules! for_each_cli {
    ($($name:ident),*) => {$(
        mod $name {
            use planx::agent::Vendor;
            #[test]
            fn claude() { super::$name(Vendor::Claude) }
            #[test]
            fn codex() { super::$name(Vendor::Codex) }
            #[test]
            fn gemini() { super::$name(Vendor::Gemini) }
        }
    )*};
}

mod builds;
mod launch;
mod long_plans;
mod mcp;
mod pane;
mod plan_mode;
mod rules;
mod runs;
mod skill;

const PLAN: &str = "# Guard the clock\n\n- Read the stored time\n- Refuse an earlier time\n";
