//! The summary before an approval, withdrawal, and changing words from an earlier review.

use super::*;
use serde_json::json;

fn approved(sandbox: &Sandbox) -> Value {
    sandbox.json(&["status", "clock"])["approved_version"].take()
}

#[test]
fn a_long_summary_approves_only_after_its_last_page() {
    let sandbox = with_versions(&[PLAN]);
    let note: String = (1..=30).map(|number| format!("point {number}.\n")).collect();
    sandbox.planx(&["context", "add", "clock", "--note", &note]).ok();
    let mut review = open_sized(&sandbox, &["clock"], (80, 24));
    review.press("a").sees("point 1.").lacks("point 30.").press("esc").lacks("point 1.");
    review.press("a").sees("↓ more").press("enter").sees("point 30.");
    assert_eq!(approved(&sandbox), Value::Null);
    review.press("enter").sees("Approved v1").quit();
    assert_eq!(approved(&sandbox), 1);
}

#[test]
fn a_comment_that_arrives_behind_the_summary_stops_the_approval() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.comment("Use UTC").press("a").sees("enter approves v1");
    sandbox.with_env("CLAUDECODE", "1").planx(&["comment", "clock", "v1", "-m", "Skip the tests"]).ok();
    review.press("enter").sees("nothing was decided").sees("Skip the tests").quit();
    assert_eq!(approved(&sandbox), Value::Null);
}

#[test]
fn an_approval_is_withdrawn_and_the_withdrawal_can_be_undone() {
    let sandbox = with_versions(&[PLAN]);
    sandbox.planx(&["approve", "clock", "v1"]).ok();
    open(&sandbox).press("A").sees("withdrawn").press("u").sees("Undone").quit();
    assert_eq!(approved(&sandbox), 1);
    open(&sandbox).press("A").sees("withdrawn").quit();
    assert_eq!(approved(&sandbox), Value::Null);
}

#[test]
fn edited_text_is_not_called_approved() {
    let sandbox = with_versions(&[PLAN]);
    sandbox.planx(&["approve", "clock", "v1"]).ok();
    let mut review = open(&sandbox);
    review.sees("approved").go_to("Log the").press("e").types(" loudly").press("enter");
    review.sees("v1 edited").lacks("approved").quit();
}

#[test]
fn words_from_an_earlier_review_are_reworded_and_take_two_keys_to_delete() {
    let sandbox = with_versions(&[PLAN]);
    sandbox.planx(&["comment", "clock", "v1", "--lines", "9", "-m", "hunter2"]).ok();
    open(&sandbox).press("j f ctrl+u").types("Ask me").press("enter").sees("┃ Ask me").quit();
    assert!(!sandbox.git(&["log", "--all", "-p"]).contains("hunter2"));
    open(&sandbox).press("j D").sees("Press D again").quit();
    assert_eq!(threads(&sandbox, &["text"]), json!([["Ask me"]]));
    open(&sandbox).press("j D D").lacks("Ask me").quit();
    assert_eq!(threads(&sandbox, &["text"]), json!([]));
}

#[test]
fn undoing_an_approval_says_that_its_new_version_stays() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.go_to("Read the stored").press("x a").sees("enter approves v2").press("enter").sees("Approved v2");
    review.press("u").sees("Approval undone. v2 keeps your edits").quit();
    assert_eq!(approved(&sandbox), Value::Null);
}
