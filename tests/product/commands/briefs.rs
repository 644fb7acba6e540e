//! What an agent is given to revise or to build from.

use super::*;
use serde_json::json;
use std::{fs, os::unix::fs::symlink};

fn code_blocks(text: &str) -> Vec<String> {
    let tree = markdown::to_mdast(text, &Default::default()).unwrap();
    let code = |node: &markdown::mdast::Node| match node {
        markdown::mdast::Node::Code(code) => Some(code.value.clone()),
        _ => None,
    };
    tree.children().unwrap().iter().filter_map(code).collect()
}

#[test]
fn a_brief_holds_the_plan_verbatim_and_a_command_that_works() {
    let s = with_plan().cd("a dir");
    let text = format!("{PLAN}\n````\n```\n````\n");
    revise(&s, &text);
    let id = s.remark("v2 --lines 10 -m 'Which store?'");
    s.remark("v2 -m 'Add a rollout'");
    let whole = code_blocks(&s.px("revise p v2").ok());
    assert_eq!(whole[2..], ["- Add the counter.", text.trim_end()]);
    let brief = s.px("revise p v2 --to-file").ok();
    let blocks = code_blocks(&brief);
    assert_eq!(blocks[2..], ["- Add the counter."]);
    assert!(brief.lines().any(|line| [&id, "Steps", "10"].iter().all(|part| line.contains(part))));
    assert!(brief.contains("Which store?") && brief.contains("Add a rollout"));
    s.write("../.planx/p.md", "# Revised\n");
    s.run("sh", &["-c", &blocks[1]]).ok();
    assert_eq!(s.px("show p v3").ok(), "# Revised\n");
}

#[test]
fn unreviewed_differs_from_reviewed_with_nothing_asked() {
    let s = with_plan();
    let unreviewed = s.px("revise p v1").ok();
    assert_eq!(s.value("revise p v1")["feedback"], json!([]));
    edit_in_review(&s, PLAN);
    assert_ne!(s.px("revise p v1").ok(), unreviewed);
    assert_eq!(s.value("revise p v1")["feedback"], json!([{"version": 1, "general": "", "annotations": []}]));
}

#[test]
fn the_builder_gets_the_comments_of_an_approval() {
    let s = with_plan();
    s.remark("v1 --lines 11 -m 'Send Retry-After'");
    s.px("approve p v1 -m 'Behind a flag'").ok();
    for line in ["execute p approved", "execute p approved --json"] {
        let brief = s.px(line).ok();
        assert!(brief.contains("Send Retry-After") && brief.contains("Behind a flag"), "{brief}");
    }
}

#[test]
fn an_approval_is_of_one_version_in_one_clone() {
    let s = with_plan();
    s.px("approve p v1").ok();
    revise(&s, "# Next\n");
    assert_eq!(s.value("execute p v2 --no-mark")["approved"], false);
    let other = s.person("other");
    other.plain_git("init -q");
    other.plain_git("fetch -q ../../dev/repo refs/planx/*:refs/planx/* refs/notes/*:refs/notes/*");
    other.px("show p approved").fails(2);
    assert!(other.px("execute p v1 --no-mark").ok().contains("dev"));
}

#[test]
fn a_reviewers_edit_is_briefed_and_its_undoing_reported() {
    let (s, edited) = (with_plan(), PLAN.replace("staging", "production"));
    let id = s.remark("v1 --lines 10 -m 'Which store?'");
    edit_in_review(&s, &edited);
    let brief = s.value("revise p v2");
    let edit = json!({"line": 15, "before": "Run the load test against staging.", "after": "Run the load test against production."});
    assert_eq!(json!([brief["text"], brief["edits"]]), json!([edited, [edit]]));
    assert_eq!(brief["feedback"][0]["annotations"][0]["id"], id);
    assert!(s.px("revise p v1").ok().contains("planx revise p v2"));
    assert_eq!(revise(&s, &PLAN.replace("429", "503"))["undoneEdits"], json!([edit]));
    assert!(s.px("p v1 v3").ok().contains("production"));
    assert_eq!(
        s.capture(&edited.replace("429", "503"), &["--plan-id", "p", "--parent", "2"])["undoneEdits"],
        json!([])
    );
}

#[test]
fn an_edit_in_an_open_review_reaches_both_briefs() {
    let (s, edited) = (with_plan(), PLAN.replace("staging", "production"));
    s.px("approve p v1").ok();
    let before = s.px("execute p v1 --no-mark").ok();
    editing(&s, &edited, |_| {
        assert_eq!(s.value("revise p v1")["text"], edited);
        // What was approved is built, and the builder hears that there is more.
        let brief = s.value("execute p v1");
        assert_eq!(json!([brief["text"], brief["being_edited"]]), json!([PLAN, true]));
        let now = s.px("execute p v1 --no-mark");
        assert!(now.err.contains("unfinished review") && now.out == before, "{}", now.err);
        s.px("rm p").fails(1);
    });
}

#[test]
fn the_work_file_never_loses_uncaptured_changes() {
    let s = with_plan();
    s.px("revise p v1 --to-file").ok();
    for changed in [&b"# Half done\n"[..], b"caf\xe9"] {
        let file = s.write(".planx/p.md", changed);
        s.px("revise p v1 --to-file").fails(1);
        assert_eq!(fs::read(file).unwrap(), changed);
    }
    let file = s.write(".planx/p.md", "# Done\r\n");
    assert_eq!(s.value("capture .planx/p.md")["version"], 2);
    assert_eq!(s.value("revise p v1 --to-file")["path"], json!(file));
    assert_eq!(fs::read_to_string(file).unwrap(), PLAN);
    assert_eq!(s.plain_git("status --porcelain"), "");
}

#[test]
fn the_work_file_is_written_through_no_link() {
    let s = with_plan();
    let outside = s.write(s.home.join("kept/p.md"), PLAN);
    revise(&s, "# Next\n");
    symlink(outside.parent().unwrap(), s.dir.join(".planx")).unwrap();
    s.px("revise p v2 --to-file").fails(1);
    fs::remove_file(s.dir.join(".planx")).unwrap();
    symlink(&outside, s.cd(".planx").dir.join("p.md")).unwrap();
    s.px("revise p v2 --to-file").fails(1);
    assert_eq!(fs::read_to_string(&outside).unwrap(), PLAN);
    assert_eq!(fs::read_dir(outside.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_reply_on_a_reworded_comment_is_a_review_that_asks_for_changes() {
    let s = with_plan();
    let id = s.remark("v1 --lines 10 -m 'Which counter?'");
    revise(&s, &PLAN.replace("the counter", "some counter"));
    assert_eq!(s.value("status p")["state"], "new");
    s.px(&format!("reply p {id} -m 'Still vague'")).ok();
    let brief = s.px("revise p v2").ok();
    assert!(brief.contains("Still vague") && !brief.contains("Nobody has reviewed"), "{brief}");
    assert_eq!(s.value("status p")["state"], "changes_requested");
}

#[test]
fn an_edit_is_held_to_until_the_reviewer_has_read_a_later_version() {
    let s = with_plan();
    edit_in_review(&s, &PLAN.replace("429", "503"));
    for attempt in ["One.", "Two."] {
        assert_eq!(revise(&s, &format!("{PLAN}\n{attempt}\n"))["undoneEdits"].as_array().unwrap().len(), 1);
        assert!(s.px("revise p latest").ok().contains("undid the reviewer's edit"));
    }
    s.remark("latest -m '429 is right after all'");
    assert_eq!(revise(&s, PLAN)["undoneEdits"], serde_json::json!([]));
}

#[test]
fn a_comment_on_an_edit_that_is_undone_has_lost_its_words() {
    let s = with_plan();
    editing(&s, &PLAN.replace("429", "503"), |session| {
        let anchor = Some(planx::review::session::Anchor::lines("11".parse().unwrap()));
        session.run_on("latest", Command::Comment { text: "Sure?".into(), label: None, anchor }).unwrap();
        session.run_on("latest", Command::RequestChanges).unwrap();
    });
    assert_eq!(column(&s.value("comments p"), "state"), serde_json::json!(["open"]));
    revise(&s, &format!("{PLAN}\nMore.\n"));
    assert_eq!(column(&s.value("comments p"), "state"), serde_json::json!(["changed"]));
}
