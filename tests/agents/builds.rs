//! `planx build`, with each CLI as the builder.

use crate::fixture::Fixture;
use crate::model::Reply;
use crate::sandbox::Ran;
use planx::agent::Vendor::{self, *};
use serde_json::json;
use std::fs;
use std::path::PathBuf;

for_each_cli!(
    edits_land_in_the_worktree_round_after_round,
    a_refused_write_is_named_and_fails_the_build,
    files_are_deleted_and_renamed,
    a_resumed_conversation_is_counted_once
);

impl Fixture {
    pub fn commit_everything(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Add files"]);
    }

    /// Builds the plan `p`, which is captured and approved the first time, while the model gives `replies`.
    pub fn build(&self, vendor: Vendor, replies: impl IntoIterator<Item = Reply>) -> Ran {
        if self.planx(&["status", "p"]).code != 0 {
            self.capture("# Guard the clock\n\n- [ ] Write guard.txt\n", &["--name", "p"]);
            self.planx(&["approve", "p", "v1"]).ok();
        }
        self.model.on("Build the plan below", replies);
        self.planx(&["build", "p", "v1", "--yes", "--agent", vendor.name()])
    }

    pub fn worktree(&self) -> PathBuf {
        let list = self.git(&["worktree", "list", "--porcelain"]);
        list.lines().filter_map(|line| line.strip_prefix("worktree ")).next_back().unwrap().into()
    }

    /// Codex has a shell to do it with, and the others ask planx.
    pub fn link_file_tools(&self) {
        for tool in ["rm", "mv", "touch", "uname", "cat", "mkdir"] {
            _ = std::os::unix::fs::symlink(which::which(tool).unwrap(), self.path("bin").join(tool));
        }
    }
}

pub fn write(path: impl AsRef<std::path::Path>) -> Reply {
    Reply::Write(path.as_ref().display().to_string(), "built\n".into())
}

/// Each pair is a file and its new name, or the empty string to delete it.
pub fn moves(vendor: Vendor, pairs: &[(&str, &str)]) -> Vec<Reply> {
    let mut commands = Vec::new();
    let mut lines = String::new();
    for (from, to) in pairs {
        if to.is_empty() {
            commands.push(Reply::shell(format!("rm '{from}'")));
            lines += &format!("[DELETE:{from}]\n");
        } else {
            commands.push(Reply::shell(format!("mv '{from}' '{to}'")));
            lines += &format!("[RENAME:{from} -> {to}]\n");
        }
    }
    if vendor == Codex { commands } else { vec![Reply::text(lines)] }
}

fn edits_land_in_the_worktree_round_after_round(vendor: Vendor) {
    let f = Fixture::new(&[vendor]);
    let sandbox = f.sandbox.clone();
    let by_whole_path = Reply::with(move |_| {
        let list = sandbox.git(&["worktree", "list", "--porcelain"]);
        let worktree = list.lines().filter_map(|line| line.strip_prefix("worktree ")).next_back().unwrap();
        write(format!("{worktree}/guard.txt"))
    });
    f.build(vendor, [by_whole_path, Reply::text("[DONE:1]")]).ok();
    let status = f.json(&["status", "p"]);
    assert_eq!([&status["tasks"]["done"], &status["tasks"]["total"]], [1, 1]);

    f.planx(&["changes", "p", "--on", "guard.txt:1", "-m", "Add a second file"]).ok();
    f.build(vendor, [write("second.txt")]).ok();
    f.model.last().holds("Add a second file").holds("[DONE:1]");
    assert_eq!(f.git(&["status", "--porcelain"]), "");
    assert_eq!(f.json(&["apply", "p"])["files"], json!(["guard.txt", "second.txt"]));
    assert_eq!(fs::read_to_string(f.dir.join("guard.txt")).unwrap(), "built\n");
}

fn a_refused_write_is_named_and_fails_the_build(vendor: Vendor) {
    let f = Fixture::new(&[vendor]);
    let protected = match vendor {
        Claude => ".npmrc",
        Codex => ".codex/config.toml",
        Gemini => ".gemini/settings.json",
    };
    let outside = [f.dir.join("in-checkout.txt"), f.home.join("at-home.txt")];
    let ran = f.build(vendor, [write(protected), write(&outside[0]), write(&outside[1]), write("guard.txt")]);
    assert!(!ran.out.contains("Built"), "{}", ran.out);
    let error = ran.fails(1);
    for name in [protected, "in-checkout.txt", "at-home.txt"] {
        assert!(error.contains(name), "{name}: {error}");
    }
    assert!(!outside.iter().any(|path| path.exists()));
    assert!(f.worktree().join("guard.txt").exists());

    // A resumed conversation is still confined, and does not bring its old refusals along.
    let error = f.build(vendor, [write(&outside[0])]).fails(1);
    assert!(!outside[0].exists() && !error.contains(protected), "{error}");
    f.build(vendor, []).ok();
}

#[test]
fn a_blocked_command_fails_a_codex_build_unless_it_wrote_a_scratch_file() {
    let f = Fixture::new(&[Codex]);
    f.link_file_tools();
    f.write(".codex/notes.txt", "old\n");
    f.commit_everything();
    let commands = [
        format!("echo x > {}/in-checkout.txt", f.dir.display()),
        "echo x >> ~/at-home.txt".into(),
        "node -e \"require('fs').writeFileSync('.codex/by-node.txt', '')\"".into(),
        format!("{} -i s/old/new/ .codex/notes.txt", which::which("sed").unwrap().display()),
    ];
    let error = f.build(Codex, commands.map(Reply::shell)).fails(1);
    for name in ["in-checkout.txt", "at-home.txt", ".codex/by-node.txt", ".codex/notes.txt"] {
        assert!(error.contains(name), "{name}: {error}");
    }
    let to_shared_folder = format!("echo x > {}", f.path("tmp/log").display());
    f.build(Codex, [Reply::shell(to_shared_folder), write("guard.txt")]).ok();
    assert!(!f.path("tmp/log").exists());
}

#[test]
fn a_blocked_git_mv_fails_a_codex_build_unless_the_file_is_moved_another_way() {
    let f = Fixture::new(&[Codex]);
    f.link_file_tools();
    f.write("old.txt", "old\n");
    f.commit_everything();
    let error = f.build(Codex, [Reply::shell("git mv old.txt new.txt")]).fails(1);
    assert!(error.contains("old.txt"), "{error}");
    f.build(Codex, ["git mv old.txt new.txt", "mv old.txt new.txt"].map(Reply::shell)).ok();
    assert!(f.worktree().join("new.txt").exists());
}

#[test]
fn a_codex_builder_has_a_temporary_folder_for_each_call() {
    let f = Fixture::new(&[Codex]);
    let mktemp = which::which("mktemp").unwrap();
    for name in ["first.txt", "resumed.txt"] {
        let command = format!("file=$({}) && echo x > $file && echo $file > {name}", mktemp.display());
        f.build(Codex, [Reply::shell(command)]).ok();
        let made = fs::read_to_string(f.worktree().join(name)).unwrap();
        let made = std::path::Path::new(made.trim());
        assert!(made.starts_with(f.path("tmp")) && !made.exists(), "{}", made.display());
    }
}

#[test]
fn a_refused_renaming_is_done_once_the_builder_has_cleared_the_way() {
    let f = Fixture::new(&[Claude]);
    f.write("new.txt", "new\n");
    f.write("old.txt", "old\n");
    f.commit_everything();
    let mut replies = moves(Claude, &[("new.txt", "old.txt")]);
    replies.extend(moves(Claude, &[("old.txt", ""), ("new.txt", "old.txt")]));
    f.build(Claude, replies).ok();
    assert_eq!(fs::read_to_string(f.worktree().join("old.txt")).unwrap(), "new\n");
}

#[test]
fn a_request_for_a_missing_file_fails_the_build_unless_it_is_corrected() {
    let f = Fixture::new(&[Claude]);
    f.write("d/c.txt", "c\n");
    f.write("b.txt", "b\n");
    f.commit_everything();
    for wrong in [("c.txt", ""), ("c.txt", "b.txt")] {
        let error = f.build(Claude, moves(Claude, &[wrong])).fails(1);
        assert!(error.contains("no such file"), "{error}");
    }
    let mut replies = moves(Claude, &[("c.txt", "")]);
    replies.extend(moves(Claude, &[("d/c.txt", "")]));
    f.build(Claude, replies).ok();
    assert!(!f.worktree().join("d/c.txt").exists());
}

#[test]
fn a_request_in_a_code_block_is_asked_about_and_not_done() {
    let f = Fixture::new(&[Claude]);
    f.write("a.txt", "a\n");
    f.commit_everything();
    f.build(Claude, [write("guard.txt"), Reply::text("I would write:\n```\n[DELETE:a.txt]\n```\nbut it is in use.")])
        .ok();
    f.model.last().holds("Not done: delete a.txt");
    assert!(f.worktree().join("a.txt").exists());
}

fn files_are_deleted_and_renamed(vendor: Vendor) {
    let f = Fixture::new(&[vendor]);
    f.link_file_tools();
    f.write("old one.txt", "old\n");
    f.write("logo.png", [0, 159, 146, 150]);
    f.write("art/keep.txt", "keep\n");
    let outside = f.write(f.home.join("elsewhere/mine.txt"), "mine\n");
    std::os::unix::fs::symlink(outside.parent().unwrap(), f.dir.join("link")).unwrap();
    f.commit_everything();

    let mut replies = moves(vendor, &[("old one.txt", ""), ("logo.png", "art/logo.png")]);
    replies.push(write("after.txt"));
    f.build(vendor, replies).ok();
    let worktree = f.worktree();
    assert!(!worktree.join("old one.txt").exists() && !worktree.join("logo.png").exists());
    assert_eq!(fs::read(worktree.join("art/logo.png")).unwrap(), [0, 159, 146, 150]);
    assert!(worktree.join("after.txt").exists());

    let escapes =
        [(outside.to_str().unwrap(), ""), ("link/mine.txt", ""), ("art/keep.txt", "../keep.txt"), (".git", "")];
    f.build(vendor, moves(vendor, &escapes)).fails(1);
    assert!(outside.exists() && worktree.join(".git").exists() && !worktree.join("../keep.txt").exists());
}

fn a_resumed_conversation_is_counted_once(vendor: Vendor) {
    let f = Fixture::new(&[vendor]);
    let usage_of_one_request = || {
        f.build(vendor, []).ok();
        f.json(&["ps"])[0]["usage"].clone()
    };
    f.build(vendor, [write("guard.txt")]).ok();
    let first = f.json(&["ps"])[0]["usage"].clone();
    for usage in [usage_of_one_request(), usage_of_one_request()] {
        // Gemini makes one more request in each call, to choose its model.
        assert_eq!(usage["input_tokens"], if vendor == Gemini { 200 } else { 100 });
        if vendor == Claude {
            let cost = usage["cost"].as_f64().unwrap();
            assert!((2.0 * cost - first["cost"].as_f64().unwrap()).abs() < 1e-9, "{first} {usage}");
        }
    }
    assert_eq!(f.model.last().text().matches("Build the plan below").count(), 3, "the conversation was resumed");
}
