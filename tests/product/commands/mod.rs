//! The command line, one topic to a file, and what those topics share.

mod agents;
mod briefs;
mod capture;
mod contract;
mod history;
mod long_briefs;
mod plain_git;
mod private_files;
mod repositories;
mod review;
mod slips;
mod threads;

use crate::sandbox::{Ran, Sandbox};
use planx::review::session::{Command, Extent, Saving, Session};
use planx::workspace::Workspace;
use serde_json::Value;

const PLAN: &str = "\
# Rate limits

## Context

Each client may send one hundred requests a minute, counted in a sliding
window that every replica shares.

## Steps

- Add the counter.
- Return 429 when it is full.

## Verification

Run the load test against staging.
";

const SESSION: &str = "03228114-b666-4ce2-aec9-8e96c5f969b7";

/// A repository whose plan `p` has `PLAN` as v1.
fn with_plan() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.capture(PLAN, &["--name", "p"]);
    sandbox
}

fn words(line: &str) -> Vec<String> {
    shell_words::split(line).unwrap()
}

/// One field of each object in an array.
fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// Commands written as a user types them.
trait Typed {
    fn typed(&self, program: &str, line: &str) -> Ran;

    fn px(&self, line: &str) -> Ran {
        self.typed("planx", line)
    }

    #[track_caller]
    fn value(&self, line: &str) -> Value {
        serde_json::from_str(&self.px(&format!("--json {line}")).ok()).unwrap()
    }

    #[track_caller]
    fn plain_git(&self, line: &str) -> String {
        self.typed("git", line).ok()
    }

    /// Comments on `p`, and returns the comment's id.
    #[track_caller]
    fn remark(&self, line: &str) -> String {
        self.value(&format!("comment p {line}"))["id"].as_str().unwrap().into()
    }
}

impl Typed for Sandbox {
    fn typed(&self, program: &str, line: &str) -> Ran {
        self.run(program, &words(line).iter().map(String::as_str).collect::<Vec<_>>())
    }
}

fn revise(sandbox: &Sandbox, text: &str) -> Value {
    sandbox.capture(text, &["--plan-id", "p"])
}

/// Puts the three agents on the PATH. Each runs the planx command in `TASK`, or else prints its arguments.
fn install_agents(sandbox: &Sandbox) {
    let marks = [
        ("claude", format!("CLAUDECODE=1 CLAUDE_CODE_SESSION_ID={SESSION}")),
        ("codex", format!("CODEX_THREAD_ID={SESSION}")),
        ("gemini", "GEMINI_CLI=1".into()),
    ];
    for (name, marks) in marks {
        let script = r#"if [ -n "$TASK" ]; then eval "planx $TASK"; exit $?; fi; printf '%s\n' "$@"; exit ${CODE:-0}"#;
        sandbox.stub(name, &format!("export {marks}; {script}"));
    }
}

/// Runs a planx command as the child of an agent that was started with `launch`.
fn under(sandbox: &Sandbox, launch: &str, task: &str) -> Ran {
    let (agent, flags) = launch.split_once(' ').unwrap_or((launch, ""));
    sandbox.with_env("TASK", task).typed(agent, flags)
}

/// Opens a review of `p`, edits the latest version to `text`, and gives the open review to `then`.
fn editing(sandbox: &Sandbox, text: &str, then: impl FnOnce(&mut Session)) {
    sandbox.plain_git("config user.name dev");
    sandbox.plain_git("config user.email dev@example.com");
    let workspace = Workspace::open(&sandbox.dir).unwrap().acting_as(None);
    let mut session = Session::open(&workspace, &workspace.resolve("p").unwrap(), Saving::AtTheEnd).unwrap();
    session
        .run_on("latest", Command::Edit { path: Default::default(), extent: Extent::File, text: text.into() })
        .unwrap();
    then(&mut session);
}

/// Stores `text` as the reviewer's edit of the latest version of `p`.
fn edit_in_review(sandbox: &Sandbox, text: &str) {
    editing(sandbox, text, |session| _ = session.run_on("latest", Command::RequestChanges).unwrap());
}
