//! The review's server, exports, and annotating a file. What needs a browser is in tests/browser.

mod annotate;
mod files;
mod links;
mod obsidian;
mod rendering;
mod replacing;
mod scope;
mod server;

use crate::sandbox::Sandbox;

const PLAN: &str = "# Limit uploads\n\nCount requests in a naïve window.\n\nKeep the counters in memory.\n";

/// The plan `p`, with a comment on line 3 that has a reply.
fn reviewed() -> Sandbox {
    let s = Sandbox::new();
    s.capture(PLAN, &["--name", "p"]);
    let comment = s.json(&["comment", "p", "v1", "--lines", "3", "-m", "Which window?"]);
    s.planx(&["reply", "p", comment["id"].as_str().unwrap(), "-m", "A sliding one"]).ok();
    s
}

fn refs(s: &Sandbox) -> String {
    s.git(&["for-each-ref"])
}

fn configure(s: &Sandbox, toml: &str) {
    s.write(s.home.join(".config/planx/config.toml"), toml);
}

fn export(s: &Sandbox, format: &str) -> String {
    s.planx(&["export", "p", "--format", format]).ok()
}
