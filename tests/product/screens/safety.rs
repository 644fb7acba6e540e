//! Nothing is lost or hidden, and the terminal is given back.

use super::*;
use serde_json::json;

#[test]
fn two_reviews_at_once_keep_every_comment_and_edit() {
    let sandbox = with_versions(&[PLAN]);
    let (mut one, mut two) = (open(&sandbox), open(&sandbox));
    one.go_to("backwards").comment("From one").press("e").types(" ONE").press("enter").sees("v1 edited");
    two.sees("From one").go_to("Log the").comment("From two").press("e").types(" TWO").press("enter").sees("v1 edited");
    one.sees("From two").quit();
    two.sees("A newer version exists").quit();
    assert_eq!(threads(&sandbox, &["text"]), json!([["From one"], ["From two"]]));
    let latest = text_of(&sandbox, "latest");
    assert!(latest.contains("restore. ONE") && latest.contains("refusal TWO"), "{latest}");
}

#[test]
fn a_version_that_arrives_is_announced_and_never_approved_unseen() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.press("f").types("Half").sees("Half");
    revise(&sandbox, &PLAN.replace("restore", "reboot"));
    review
        .sees("A newer version exists: v2")
        .types(" done")
        .press("enter a")
        .sees("enter approves v1")
        .press("enter")
        .sees("Approved v1");
    review.press("right").sees("v1 → v2  new").quit();
    assert_eq!(sandbox.json(&["show", "clock", "approved"])["version"], 1);
    assert_eq!(threads(&sandbox, &["text"]), json!([["Half done"]]));
}

#[test]
fn a_closed_terminal_loses_neither_comments_nor_the_one_half_typed() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.comment("Finished").go_to("Log the").press("f").types("Half typ").sees("Half typ");
    review.close();
    assert_eq!(threads(&sandbox, &["text"]), json!([["Finished"]]));
    open(&sandbox).sees("┃ Finished").sees("Half typ").press("enter").types("ed").press("enter").quit();
    assert_eq!(threads(&sandbox, &["lines", "text"]), json!([[[1, 1], "Finished"], [[11, 11], "Half typed"]]));
}

#[test]
fn escapes_and_bidi_overrides_are_shown_as_marks() {
    let sandbox = with_versions(&["# Ti\x1b]0;owned\x07tle\n\nseen \x1b[8mhidden \u{202e}txet cr\rlf\n"]);
    sandbox.planx(&["comment", "clock", "v1", "--lines", "3", "-m", "wipe\x1b[2Jd \u{2066}x"]).ok();
    let mut terminal = open_sized(&sandbox, &[], SIZE);
    terminal
        .sees("Ti␛]0;owned␇tle")
        .press("enter")
        .sees("seen ␛[8mhidden <U+202E>txet cr␍lf")
        .sees("wipe␛[2Jd <U+2066>x");
    terminal.press("o").sees("Outline").press("esc G up e").sees("│ seen ␛[8mhidden").press("esc").quit();
    let raw = String::from_utf8_lossy(&terminal.raw);
    for obeyed in ["\x1b]0;", "\x1b[8m", "\x1b[2Jd", "\u{202e}", "\u{2066}"] {
        assert!(!raw.contains(obeyed), "{obeyed:?}");
    }
}

#[test]
fn the_terminal_is_restored_after_quitting_and_after_a_signal() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    assert!(!review.is_restored());
    assert!(review.quit().is_restored());
    let mut review = open(&sandbox);
    assert_eq!(review.comment("Kept").signal(&sandbox, "TERM").exit_code(), 143);
    assert!(review.is_restored());
    assert_eq!(threads(&sandbox, &["text"]), json!([["Kept"]]));
}

#[test]
fn the_terminal_is_restored_after_an_error_and_the_comment_is_kept() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.comment("Kept");
    // A file where the notes' directory belongs stops the write even for root.
    std::fs::remove_dir_all(sandbox.dir.join(".git/refs/notes")).unwrap();
    let obstacle = sandbox.write(".git/refs/notes", "");
    assert_eq!(review.press("q").exit_code(), 1);
    assert!(review.sees("kept in its journal").is_restored());
    std::fs::remove_file(obstacle).unwrap();
    open(&sandbox).sees("┃ Kept");
}

#[test]
fn an_edit_does_not_undo_a_version_that_arrived_meanwhile() {
    let both = PLAN.replace("restore.", "restore. EDIT").replace("clock tests", "whole suite");
    for (keys, says) in [("q", "on top of v2"), ("right", "came along to v2")] {
        let sandbox = with_versions(&[PLAN]);
        let mut review = open(&sandbox);
        review.go_to("backwards").press("e").types(" EDIT").press("enter").sees("v1 edited");
        revise(&sandbox, &PLAN.replace("clock tests", "whole suite"));
        review.sees("A newer version exists").press(keys).sees(says).quit();
        assert_eq!(text_of(&sandbox, "latest"), both);
    }
}

#[test]
fn an_edit_that_clashes_with_the_approved_version_is_kept_aside() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.go_to("backwards").press("e").types(" EDIT").press("enter").sees("v1 edited");
    revise(&sandbox, &PLAN.replace("restore", "reboot"));
    review.sees("A newer version exists").press("right").sees("Your edits to v1 are not in this text");
    review.press("a").sees("Approved v2").quit();
    assert_eq!(sandbox.json(&["status", "clock"])["state"], "approved");
    assert_eq!(text_of(&sandbox, "edits-to-v1"), PLAN.replace("restore.", "restore. EDIT"));
}

#[test]
fn a_draft_on_an_edited_line_is_still_on_it_in_the_next_review() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.go_to("Log the").press("e").types(" twice").press("enter").sees("v1 edited");
    review.press("f").types("Why").sees("Why").press("esc").sees("Draft").quit();
    open(&sandbox).sees("Draft").press("enter").types("?").press("enter").sees("┃ Why?").quit();
    assert_eq!(threads(&sandbox, &["version", "lines"]), json!([[2, [11, 11]]]));
}

#[test]
fn a_page_that_is_returned_to_has_what_was_said_and_edited_since() {
    let sandbox = with_versions(&[PLAN, &PLAN.replace("restore", "reboot")]);
    let mut review = open(&sandbox);
    review.press("d").lacks("v1 → v2").comment("Between").press("d").sees("v1 → v2").sees("┃ Between");
    review.press("e").types(" EDIT").press("enter").sees("v2 edited").press("d").lacks("v1 → v2").sees("EDIT");
}

#[test]
fn a_draft_follows_the_edits_of_a_killed_review_into_their_version() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.go_to("Log the").press("e").types(" loudly").press("enter").sees("v1 edited");
    review.press("f").types("Half typ").sees("Half typ");
    review.close();
    sandbox.planx(&["archive", "clock"]).ok();
    sandbox.planx(&["unarchive", "clock"]).ok();
    assert_eq!(sandbox.json(&["list"])[0]["latest"], 2);
    open(&sandbox).sees("Half typ").press("enter").types("ed").press("enter a a").sees("Approved v2");
}

#[test]
fn approving_stops_once_for_a_draft() {
    let sandbox = with_versions(&[PLAN]);
    open(&sandbox)
        .press("n")
        .types("Half")
        .press("esc")
        .sees("Draft")
        .press("a")
        .sees("approve without it")
        .lacks("Approved")
        .press("a")
        .sees("Approved v1");
}
