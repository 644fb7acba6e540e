//! The review core: approvals, threads and commands, through every front end.

mod approvals;
mod stories;
mod strike_outs;
mod threads;
mod views;

use crate::sandbox::{Ran, Sandbox};
use planx::review::session::{Anchor, Command, Extent, Saving, Session};
use planx::workspace::Workspace;
use serde_json::{Value, json};

const PLAN: &str = "# Cache\n\nUse Redis for sessions and Redis for rates.\n\nDrop the old table.\n\n\
                    Keep bodies small.\n\n- [ ] Back up\n- [ ] Migrate\n";

/// A clone with the plan `p`, and a remote.
struct Repo(Sandbox);

impl std::ops::Deref for Repo {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Repo {
    fn new() -> Repo {
        let sandbox = Sandbox::new();
        sandbox.git(&["init", "-q", "--bare", "../remote"]);
        sandbox.git(&["remote", "add", "origin", "../remote"]);
        // A review that is opened in this process has no HOME of the sandbox's to read these from.
        sandbox.git(&["config", "user.name", "dev"]);
        sandbox.git(&["config", "user.email", "dev@example.com"]);
        sandbox.capture(PLAN, &["--name", "p"]);
        Repo(sandbox)
    }

    fn agent(&self) -> Repo {
        Repo(self.with_env("CLAUDECODE", "1"))
    }

    /// Shares the plan, has a colleague act on it in their own clone, and pulls what they did.
    fn colleague(&self, act: impl FnOnce(&Repo)) {
        self.px("push p").ok();
        let bob = Repo(self.person("bob"));
        if !bob.dir.join(".git").exists() {
            bob.git(&["clone", "-q", "../../dev/remote", "."]);
        }
        bob.px("pull").ok();
        act(&bob);
        bob.px("push p").ok();
        self.px("pull").ok();
    }

    fn px(&self, line: &str) -> Ran {
        let words = shell_words::split(line).unwrap();
        self.planx(&Vec::from_iter(words.iter().map(String::as_str)))
    }

    #[track_caller]
    fn value(&self, line: &str) -> Value {
        serde_json::from_str(&self.px(&format!("{line} --json")).ok()).unwrap()
    }

    /// Runs a command that writes a comment or a reply, and returns its id.
    #[track_caller]
    fn says(&self, line: &str) -> String {
        self.value(line)["id"].as_str().unwrap().into()
    }

    fn revise(&self, text: &str) -> Value {
        self.agent().capture(text, &["--plan-id", "p"])
    }

    fn approved(&self) -> Value {
        self.value("status p")["approved_version"].take()
    }

    #[track_caller]
    fn build_brief(&self) -> String {
        self.px("execute p approved --no-mark").ok()
    }

    fn workspace(&self) -> Workspace {
        Workspace::open(&self.dir).unwrap().acting_as(None)
    }

    /// All that any ref reaches.
    fn history(&self) -> String {
        self.git(&["log", "--all", "--reflog", "-p"])
    }
}

fn open(workspace: &Workspace, saving: Saving) -> Session<'_> {
    Session::open(workspace, &"p".to_owned().try_into().unwrap(), saving).unwrap()
}

/// The bytes of the `nth` occurrence of `words` in `text`.
fn bytes_of(text: &str, words: &str, nth: usize) -> Extent {
    let (start, _) = text.match_indices(words).nth(nth).unwrap();
    Extent::Bytes(start..start + words.len())
}

fn edit(extent: Extent, text: &str) -> Command {
    Command::Edit { path: Default::default(), extent, text: text.into() }
}

fn comment(extent: Extent, text: &str) -> Command {
    let anchor = Anchor { path: Default::default(), deleted_from: None, extent };
    Command::Comment { text: text.into(), label: None, anchor: Some(anchor) }
}

/// Approves as a screen does, and returns the summary that it showed.
fn approve_on_screen(review: &mut Session, version: &str, text: &str) -> planx::review::Summary {
    let version = review.plan.select(version).unwrap().clone();
    let seen = review.see_now(&version).unwrap();
    let (summary, seen) = review.summary(&seen).unwrap();
    review.run(&seen, Command::Approve { text: text.into() }).unwrap();
    summary
}
