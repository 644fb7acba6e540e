//! Folding, search, the outline, help and the mouse.

use super::*;
use serde_json::json;

fn long_plan() -> String {
    let section = |n| format!("\n## Part {n}\n\nThe text of part number {n}.\n");
    format!("# Long\n{}", (1..=30).map(section).collect::<String>())
}

#[test]
fn sections_and_comments_fold() {
    let sandbox = with_versions(&[PLAN]);
    sandbox.planx(&["comment", "clock", "v1", "--lines", "10", "-m", "first\nsecond"]).ok();
    let mut review = open(&sandbox);
    review.sees("┃ second").press("h").sees("▸ dev").lacks("┃ second").press("j space").sees("┃ second");
    review.press("[").is_on("## Steps").press("space").sees_row(&["## Steps", "1 comment"]).lacks("Refuse an");
    review.press("]").is_on("## Verification").go_to("Refuse an");
}

#[test]
fn an_unchanged_run_opens_and_closes() {
    let sandbox = with_versions(&[&long_plan(), &long_plan().replace("number 30", "thirty")]);
    let mut review = open(&sandbox);
    review.press("g").is_on("unchanged lines").press("space").sees("number 2.").press("space").lacks("number 2.");
}

#[test]
fn search_goes_round_its_matches() {
    let sandbox = with_versions(&[&long_plan()]);
    let mut review = open(&sandbox);
    review.press("/").types("NUMBER 3").press("enter").sees("Match 1 of 2").is_on("number 3.");
    review
        .press(".")
        .is_on("number 30.")
        .sees("line 121 of 121")
        .press(".")
        .is_on("number 3.")
        .press(",")
        .is_on("number 30.");
    review.press("/").types("absent").press("enter").sees("No match");
}

#[test]
fn the_outline_counts_and_jumps() {
    let sandbox = with_versions(&[PLAN, &PLAN.replace("restore", "reboot")]);
    sandbox.planx(&["comment", "clock", "v2", "--lines", "10", "-m", "Why?"]).ok();
    let mut review = open(&sandbox);
    review.press("o").sees_row(&["Context", "1 change"]).sees_row(&["Steps", "1 comment"]);
    review.press("G enter").is_on("## Verification");
}

#[test]
fn help_scrolls_to_its_end_on_a_small_screen() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open_sized(&sandbox, &["clock"], (60, 15));
    review.press("?").sees("↓ more").press("G").is_on("esc").lacks("↓ more").press("esc").is_on("# Guard");
}

#[test]
fn the_mouse_points_selects_and_scrolls() {
    let sandbox = with_versions(&[&long_plan()]);
    let mut review = open(&sandbox);
    let (from, to) = (review.find("## Part 2"), review.find("number 2."));
    review.mouse(0, from).is_on("## Part 2").mouse(32, to).comment("Dragged");
    review.mouse(65, to).lacks("# Long").mouse(64, to).sees("# Long").quit();
    assert_eq!(threads(&sandbox, &["lines"]), json!([[[7, 9]]]));
}

#[test]
fn a_plan_that_was_never_read_opens_whole_and_at_its_top() {
    let sandbox = with_versions(&[&long_plan()]);
    revise(&sandbox, &long_plan().replace("number 30", "thirty"));
    let mut review = open(&sandbox);
    review
        .sees("v1 → v2")
        .sees("number 2.")
        .sees("line 1 of")
        .lacks("unchanged lines")
        .press("tab")
        .is_on("thirty")
        .quit();
    revise(&sandbox, &long_plan().replace("number 30", "XXX"));
    open(&sandbox).sees("unchanged lines").is_on("XXX");
}
