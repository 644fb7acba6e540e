//! From plan to code: drift, context, progress, builds, `changes`, `apply` and `blame`.

mod applying;
mod building;
mod changes;
mod context;
mod drift;
mod landing;
mod progress;
mod sharing;
mod story;
mod stress;
mod worktrees;

use crate::{sandbox::Sandbox, terminal::Terminal};
use serde_json::{Value, json};
use std::fs;

const PLAN: &str = "# Guard the clock

## Reading

Change `src/clock.rs` so that it reads the stored time.

- [ ] Read the stored time

## Refusing

Create src/guard.rs, and mention it in README.md.

- [ ] Refuse an earlier time
- [ ] Log each refusal
";

const CLOCK: &str = "fn now() -> u64 {\n    system_time()\n}\n";

/// A repository with some code, and the plan `p`.
fn project() -> Sandbox {
    let s = Sandbox::new();
    for (name, text) in [("src/clock.rs", CLOCK), ("README.md", "A clock.\n"), ("notes.txt", "one\ntwo\n")] {
        s.write(name, text);
    }
    s.write(".gitignore", ".env\n.venv/\n*.log\ncache\n");
    s.commit_all("Add the clock");
    s.capture(PLAN, &["--name", "p"]);
    s
}

/// A project whose plan is approved, and whose builder runs this script.
fn approved(script: &str) -> Sandbox {
    let s = project();
    s.ok("approve p v1");
    s.workflow("agent: builder");
    s.scripted("builder", script);
    s
}

fn built(script: &str) -> Sandbox {
    let s = approved(script);
    s.ok("build p v1");
    s
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[track_caller]
fn lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "`{part}` is in:\n{text}"));
}

/// The text of all the files in a folder, outside git's own.
fn text_under(dir: &std::path::Path) -> String {
    let mut walk = ignore::WalkBuilder::new(dir);
    let entries = walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".git").build().flatten();
    entries.filter_map(|entry| fs::read_to_string(entry.path()).ok()).collect()
}

/// These fields of each row.
fn fields(rows: &Value, names: &[&str]) -> Value {
    rows.as_array().unwrap().iter().map(|row| names.iter().map(|name| row[name].clone()).collect::<Value>()).collect()
}

impl Sandbox {
    fn line(&self, line: &str) -> crate::sandbox::Ran {
        self.planx(&shell_words::split(line).unwrap().iter().map(String::as_str).collect::<Vec<_>>())
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        self.line(line).ok()
    }

    #[track_caller]
    fn data(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("--json {line}"))).unwrap()
    }

    #[track_caller]
    fn shell(&self, script: &str) -> String {
        self.run("sh", &["-ec", script]).ok()
    }

    fn commit_all(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "-qm", message]);
    }

    #[track_caller]
    fn content(&self, name: &str) -> String {
        fs::read_to_string(self.dir.join(name)).unwrap()
    }

    /// The user's own workflow file, with these settings for building.
    fn workflow(&self, building: &str) {
        let agents = "agents:\n  builder: {command: builder}\n  judge: {command: judge}\n";
        let text = format!("{agents}workflow:\n  building: {{{building}}}\nfailure_policy: {{max_retries: 0}}\n");
        self.write(self.home.join(".config/planx/workflow.yaml"), text);
    }

    /// A stub that keeps each prompt, and knows from `$call` how often it has been called.
    fn scripted(&self, name: &str, script: &str) {
        let count = format!("call=1; while [ -e \"$HOME/{name}.$call\" ]; do call=$((call + 1)); done");
        self.stub(name, &format!("{count}\ncat > \"$HOME/{name}.$call\"\n{script}"));
    }

    #[track_caller]
    fn asked(&self, name: &str, call: u32) -> String {
        fs::read_to_string(self.home.join(format!("{name}.{call}"))).unwrap()
    }

    fn was_called(&self, name: &str, call: u32) -> bool {
        self.home.join(format!("{name}.{call}")).exists()
    }

    /// HEAD, and everything that is staged, unstaged or untracked.
    fn user_state(&self) -> String {
        self.shell("git rev-parse HEAD; git status --porcelain -uall; git diff; git diff --cached")
    }

    /// Adds the tools that scripts need to make every kind of file.
    fn with_file_tools(self) -> Sandbox {
        for tool in ["mv", "ln", "chmod"] {
            std::os::unix::fs::symlink(which::which(tool).unwrap(), self.path("bin").join(tool)).unwrap();
        }
        self
    }

    /// In the worktree of the build of `p`.
    fn in_worktree(&self) -> Sandbox {
        self.cd(self.data("status p")["worktree"].as_str().unwrap())
    }

    /// Commits a submodule `lib`, which has the file `util.txt`.
    fn add_submodule(&self) {
        self.shell(
            "git config --global protocol.file.allow always
            git init -q ~/lib; cd ~/lib; echo old > util.txt; git add .; git commit -qm Start",
        );
        self.shell("git submodule -q add ~/lib lib; git commit -qm 'Add lib'");
    }

    /// The text of every file that planx has moved out of a worktree.
    fn kept(&self) -> String {
        text_under(&self.home.join(".local/state/planx/kept"))
    }

    fn screen(&self, args: &[&str]) -> Terminal {
        Terminal::start(self, "planx", args, (110, 45))
    }

    /// Pushes the code and every plan to a new remote.
    fn publish(&self) -> Sandbox {
        let server = self.person("server");
        server.git(&["init", "-q", "--bare", "-b", "main"]);
        self.git(&["remote", "add", "origin", server.dir.to_str().unwrap()]);
        self.git(&["push", "-q", "origin", "main"]);
        self.ok("push --all");
        server
    }

    fn cloned_by(&self, name: &str) -> Sandbox {
        let person = self.person(name);
        person.git(&["clone", "-q", "--no-local", self.dir.to_str().unwrap(), "."]);
        person.ok("pull");
        person
    }

    fn every_object(&self) -> String {
        self.git(&["cat-file", "--batch-all-objects", "--batch"])
    }
}

impl Terminal {
    #[track_caller]
    fn seek(&mut self, text: &str) -> &mut Terminal {
        self.press("/").types(text).press("enter").sees("Match ").press("esc").lacks("Match ").sees_row(&["▌", text])
    }
}
