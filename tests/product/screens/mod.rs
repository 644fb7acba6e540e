//! The picker, the review and the defaults screen, driven through a pseudo-terminal.

mod annotating;
mod approving;
mod diffs;
mod handoff;
mod picker;
mod random;
mod reading;
mod safety;

use crate::{sandbox::Sandbox, terminal::Terminal};
use serde_json::Value;

const PLAN: &str = "# Guard the clock

## Context

The clock can run backwards after a restore.

## Steps

- Read the stored time
- Refuse an earlier time
- Log the refusal

## Verification

Run the clock tests.
";

const SIZE: (u16, u16) = (100, 35);

/// A repository in which the plan `clock` has these versions, and the user has read all but the last.
fn with_versions(texts: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.capture(texts[0], &["--name", "clock"]);
    for text in &texts[1..] {
        open(&sandbox).quit();
        revise(&sandbox, text);
    }
    sandbox
}

fn revise(sandbox: &Sandbox, text: &str) {
    sandbox.capture(text, &["--plan-id", "clock"]);
}

#[track_caller]
fn open_sized(sandbox: &Sandbox, args: &[&str], size: (u16, u16)) -> Terminal {
    let mut terminal = Terminal::start(sandbox, "planx", args, size);
    terminal.sees(" quit");
    terminal
}

#[track_caller]
fn open(sandbox: &Sandbox) -> Terminal {
    open_sized(sandbox, &["clock"], SIZE)
}

/// These fields of each thread on the latest version.
fn threads(sandbox: &Sandbox, fields: &[&str]) -> Value {
    let all = sandbox.json(&["comments", "clock"]);
    all.as_array()
        .unwrap()
        .iter()
        .map(|thread| fields.iter().map(|field| thread[field].clone()).collect::<Value>())
        .collect()
}

fn text_of(sandbox: &Sandbox, version: &str) -> String {
    sandbox.planx(&["show", "clock", version, "--plain"]).ok()
}

impl Terminal {
    #[track_caller]
    fn is_on(&mut self, text: &str) -> &mut Terminal {
        self.sees_row(&["▌", text])
    }

    #[track_caller]
    fn go_to(&mut self, text: &str) -> &mut Terminal {
        self.press("/").types(text).press("enter").sees("Match ").press("esc").lacks("Match ").is_on(text)
    }

    #[track_caller]
    fn comment(&mut self, text: &str) -> &mut Terminal {
        self.press("f").types(text).press("enter").sees(&format!("┃ {text}"))
    }

    #[track_caller]
    fn quit(&mut self) -> &mut Terminal {
        self.press("q").ends()
    }
}
