//! A clone that planx 0.1.0 worked in opens whole, with its local state.
//!
//! `fixtures/format-1/make-clone.sh` made it with that release's binary, and says what each plan went through.

use super::*;
use crate::terminal::Terminal;
use serde_json::json;
use std::fs;

/// Unpacks the clone, its owner's home folder and its remote, and points their paths at the sandbox.
fn old_clone() -> Sandbox {
    let sandbox = Sandbox::empty();
    let root = sandbox.dir.parent().unwrap().parent().unwrap();
    let archive = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1/clone.tar.gz");
    let mut tar = std::process::Command::new("tar");
    assert!(tar.args(["--no-same-owner", "-xzf", archive]).current_dir(root).status().unwrap().success());
    for entry in ignore::WalkBuilder::new(root.join("dev")).standard_filters(false).build().flatten() {
        if let Ok(text) = fs::read_to_string(entry.path())
            && text.contains("@ROOT@")
        {
            fs::write(entry.path(), text.replace("@ROOT@", root.to_str().unwrap())).unwrap();
        }
    }
    sandbox
}

fn open(sandbox: &Sandbox, args: &[&str]) -> Terminal {
    let mut terminal = Terminal::start(sandbox, "planx", args, (100, 35));
    terminal.sees(" quit");
    terminal
}

#[track_caller]
fn assert_has_all(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[test]
fn every_plan_is_listed_and_sound() {
    let dev = old_clone();
    assert_eq!(ids(&dev), ["bare", "building", "discussed", "killed", "renamed", "review", "verify"]);
    assert_eq!(dev.json(&["show", "former", "v1"])["plan_id"], "renamed");
    dev.planx(&["doctor"]).ok();
    dev.git(&["fsck", "--strict"]);
}

#[test]
fn an_approval_still_names_its_version() {
    let dev = old_clone();
    assert_eq!(dev.json(&["show", "bare", "approved"])["version"], 1);
    assert!(!dev.planx(&["execute", "bare", "approved"]).ok().contains("Not approved"));
}

#[test]
fn an_approval_covers_what_came_before_it_and_no_later_remark() {
    let dev = old_clone();
    assert_eq!(comments(&dev, "discussed"), ["A late remark.", "An early remark.", "Said before approving."]);
    let pins = dev.json(&["context", "ls", "discussed"]).to_string();
    assert_has_all(&pins, &["pinned.txt", "A shared note.", "A private text.", "A late note."]);

    let brief = dev.planx(&["execute", "discussed", "approved"]).ok();
    assert_has_all(&brief, &["Said before approving.", "An early remark.", "Words for the builder."]);
    assert_has_all(&brief, &["pinned.txt", "A shared note.", "A private text."]);
    assert!(!brief.contains("A late"), "{brief}");
}

#[test]
fn a_killed_review_has_its_comment_edit_and_draft() {
    let dev = old_clone();
    assert_eq!(comments(&dev, "killed"), ["A finished comment."]);
    let mut review = open(&dev, &["killed"]);
    review.sees("A finished comment.").sees("An edit.").sees("A half-typed draft").press("q").ends();
    assert!(dev.planx(&["show", "killed", "v2"]).ok().contains("Keep the first line. An edit."));
    open(&dev, &["killed"]).sees("A finished comment.").sees("A half-typed draft");
}

#[test]
fn a_plan_comes_back_from_the_trash_with_its_review() {
    let dev = old_clone();
    assert!(dev.planx(&["restore"]).ok().contains("removed"));
    dev.planx(&["restore", "removed"]).ok();
    assert_eq!(comments(&dev, "removed"), ["Said before removing."]);
    assert_eq!(dev.json(&["show", "removed", "approved"])["version"], 1);
}

#[test]
fn a_build_under_way_goes_on_with_its_comments() {
    let dev = old_clone();
    let status = dev.json(&["status", "building"]);
    assert_eq!([&status["tasks"]["done"], &status["tasks"]["total"]], [1, 2]);
    dev.stub("builder", "cat > \"$HOME/prompt\"; echo 'Again.' >> built.txt; echo finished");
    dev.planx(&["build", "building", "approved"]).ok();
    assert_has_all(&fs::read_to_string(dev.home.join("prompt")).unwrap(), &["About the code.", "unwanted.txt"]);
    assert_has_all(&dev.planx(&["changes", "building", "--plain"]).ok(), &["+Built.", "+Again."]);
}

#[test]
fn a_build_under_way_is_applied_without_its_rejected_file() {
    let dev = old_clone();
    dev.planx(&["apply", "building"]).ok();
    assert_eq!(dev.git(&["ls-files"]), "built.txt\npinned.txt\n");
    assert_eq!(dev.git(&["show", "HEAD:built.txt"]), "Built.\n");
}

#[test]
fn a_plan_with_a_later_commands_name_is_read_revised_and_pulled() {
    let dev = old_clone();
    let other = dev.person("other");
    other.git(&["clone", "-q", dev.path("remote.git").to_str().unwrap(), "."]);
    other.planx(&["pull"]).ok();
    for id in ["review", "verify"] {
        for person in [&dev, &other] {
            assert_eq!(comments(person, id), [format!("About {id}.")]);
            open(person, &["review", id]).sees(&format!("The {id} plan")).press("q").ends();
            assert!(person.planx(&["diff", id, "--plain"]).ok().contains("+- [ ] Added in v2"));
        }
        assert_eq!(revise(&dev, id, "A third text.")["version"], json!(3));
    }
}

#[test]
fn the_review_command_opens_the_plan_called_review() {
    let dev = old_clone();
    open(&dev, &["review"]).sees("The review plan").sees("Added in v2").press("q").ends();
    for versions in [&[][..], &["v1"], &["v2"], &["v2", "v1"]] {
        let expected = dev.planx(&[&["diff", "review", "--plain"], versions].concat()).ok();
        for start in [&["review", "--plain"][..], &["--plain", "review"], &["review", "review", "--plain"]] {
            assert_eq!(dev.planx(&[start, versions].concat()).ok(), expected);
        }
    }
    assert!(dev.planx(&["review", "bare", "v1"]).ok().contains("The bare plan"));
}
