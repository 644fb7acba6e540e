//! Comments, labels, edits and approval.

use super::*;
use serde_json::json;

#[test]
fn a_range_comment_and_a_note_keep_their_lines_and_newlines() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.go_to("Read the stored").press("v down f").sees("Comment on lines 9").types("one").press("alt+enter");
    review.paste("two\r\nthree").press("enter").sees("┃ three");
    review.press("n").types("Too long").press("enter").sees("dev · note").quit();
    assert_eq!(threads(&sandbox, &["lines", "text"]), json!([[[9, 10], "one\ntwo\nthree"], [null, "Too long"]]));
}

#[test]
fn labels_and_strikes_are_stored_and_a_second_strike_takes_one_back() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.go_to("Read the stored").press("l").sees("3 needs-tests").press("3").sees("dev · needs-tests");
    review.go_to("Refuse an").press("x").sees("Remove this.").press("x").lacks("Remove this.");
    review.go_to("Log the").press("x").sees("Remove this.").quit();
    assert_eq!(threads(&sandbox, &["lines", "label"]), json!([[[9, 9], "needs-tests"], [[11, 11], "remove"]]));
}

#[test]
fn what_is_undone_or_deleted_never_enters_git() {
    let sandbox = with_versions(&[PLAN]);
    let before = sandbox.git(&["for-each-ref", "refs/notes"]);
    let mut review = open(&sandbox);
    review.comment("a secret").press("j D").lacks("a secret").press("u").sees("a secret").press("u").lacks("a secret");
    review.go_to("Log the").press("e").types(" loudly").press("enter").sees("v1 edited").press("u").lacks("loudly");
    review.press("a").sees("Approved v1").press("a").sees("already approved").press("u").sees("Undone");
    review.press("u").sees("nothing to undo").quit();
    assert_eq!(sandbox.git(&["for-each-ref", "refs/notes"]), before);
    assert_eq!(sandbox.json(&["list"])[0]["latest"], 1);
}

#[test]
fn a_thread_takes_a_reply_and_is_resolved_and_reopened() {
    let sandbox = with_versions(&[PLAN]);
    sandbox.planx(&["comment", "clock", "v1", "--lines", "5", "-m", "Why?"]).ok();
    let mut review = open(&sandbox);
    review.press("j r").types("NTP").press("enter").sees("↳ dev: NTP").press("R").sees("resolved by dev").quit();
    let stored = threads(&sandbox, &["state", "replies"]);
    assert_eq!((&stored[0][0], &stored[0][1][0]["text"]), (&json!("resolved"), &json!("NTP")));
    open(&sandbox).press("j R").sees("↳ dev: NTP").quit();
    assert_eq!(threads(&sandbox, &["state"]), json!([["open"]]));
}

#[test]
fn a_deleted_line_takes_a_comment() {
    let sandbox = with_versions(&[PLAN, &PLAN.replace("- Log the refusal\n", "")]);
    open(&sandbox)
        .is_on("Log the refusal")
        .press("f")
        .sees("Comment on deleted")
        .types("Keep it")
        .press("enter")
        .quit();
    assert_eq!(threads(&sandbox, &["quote", "text"]), json!([["- Log the refusal", "Keep it"]]));
}

#[test]
fn the_cursor_opens_on_the_new_wording_so_that_it_can_be_edited() {
    let sandbox = with_versions(&[PLAN, &PLAN.replace("an earlier", "any earlier")]);
    open(&sandbox).is_on("any earlier").press("e").types("!").press("enter q").ends().sees("clock v3");
    assert_eq!(text_of(&sandbox, "v3"), PLAN.replace("an earlier time", "any earlier time!"));
}

#[test]
fn a_draft_follows_its_line_when_an_edit_shifts_it() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    review.go_to("Log the").press("e").types(" twice").press("esc").sees("Draft");
    review.go_to("Read the stored").press("e alt+enter").types("- Compare").press("enter").sees("v1 edited");
    review.go_to("Refuse an").press("e").sees("Edit line 11").sees("│ - Refuse an earlier time").press("esc");
    review.press("enter").sees("Edit line 12").press("enter").quit();
    assert_eq!(
        text_of(&sandbox, "v2"),
        PLAN.replace("stored time", "stored time\n- Compare").replace("refusal", "refusal twice")
    );
}

#[test]
fn typing_moves_and_deletes_by_whole_graphemes() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    let (start, row) = review.press("f").types("nai\u{308}ve – 확인 👩‍💻").find("nai\u{308}ve");
    for (keys, column) in [("left", 13), ("backspace", 12), ("left", 10), ("backspace", 8)] {
        review.press(keys).until("the cursor", |t| t.screen().cursor_position() == (row, start + column));
    }
    review.press("ctrl+a right right right backspace enter").quit();
    assert_eq!(threads(&sandbox, &["text"]), json!([["nave – 인👩‍💻"]]));
}

#[test]
fn the_editors_text_becomes_a_version() {
    let sandbox = with_versions(&[PLAN]).with_env("EDITOR", "edit");
    sandbox.stub("edit", "echo 'Then ship it.' >> \"$1\"");
    open(&sandbox).press("E").sees("Then ship it.").sees("v1 edited").quit();
    assert_eq!(text_of(&sandbox, "v2"), format!("{PLAN}Then ship it.\n"));
}

#[test]
fn an_editor_that_saves_and_fails_leaves_its_text_where_the_review_says() {
    let sandbox = with_versions(&[PLAN]).with_env("EDITOR", "edit");
    sandbox.stub("edit", "echo 'Then ship it.' >> \"$1\"; exit 1");
    let mut review = open_sized(&sandbox, &["clock"], (250, 20));
    let screen = review.press("E").sees("kept in").sees(".md").text();
    let path = screen.split_whitespace().find(|word| word.ends_with(".md")).unwrap();
    review.quit();
    assert_eq!(std::fs::read_to_string(path).unwrap(), format!("{PLAN}Then ship it.\n"));
    assert_eq!(sandbox.json(&["list"])[0]["latest"], 1);
}

#[test]
fn your_own_edit_does_not_deal_with_your_comment() {
    let sandbox = with_versions(&[&PLAN.replace("the refusal", "the refsal")]);
    let mut review = open(&sandbox);
    review.go_to("Log the").comment("At which level?").go_to("Log the");
    review.press("e backspace backspace backspace").types("usal").press("enter").sees("v1 edited").quit();
    let ignored =
        sandbox.planx_with_input(&["capture", "--plan-id", "clock"], PLAN.replace("restore", "reboot").as_bytes());
    assert!(format!("{}{}", ignored.out, ignored.err).contains("At which level?"));
    assert_eq!(threads(&sandbox, &["state"]), json!([["open"]]));
    revise(&sandbox, &PLAN.replace("Log the refusal", "Warn of the refusal"));
    assert_eq!(threads(&sandbox, &["state"]), json!([["changed"]]));
}
