//! What a second round shows.

use super::*;
use serde_json::json;

#[test]
fn a_review_opens_on_the_changes_since_the_last_version_read() {
    let (sandbox, second) = (with_versions(&[PLAN]), PLAN.replace("restore", "reboot"));
    open(&sandbox).quit();
    revise(&sandbox, &second);
    revise(&sandbox, &second.replace("clock tests", "whole suite"));
    let mut review = open(&sandbox);
    review.sees("v1 → v3").sees("2 changes").is_on("reboot").press("tab").is_on("whole suite");
    review.press("shift+tab").is_on("reboot").press("b").sees("Compare v3 with").press("up enter").sees("v2 → v3");
    review.press("d").lacks("→ v3").sees("# Guard the clock").press("d").sees("v2 → v3");
    review.press("left").sees("v1 → v2").is_on("reboot").press("right").sees("v2 → v3").is_on("whole suite");
}

#[test]
fn a_rewrapped_paragraph_has_no_changes_and_keeps_its_comment() {
    let sandbox = with_versions(&[PLAN]);
    open(&sandbox).go_to("backwards").comment("How far?").quit();
    revise(&sandbox, &PLAN.replace("run backwards", "run\nbackwards"));
    let mut review = open(&sandbox);
    review.sees("no words changed").sees("still open");
    assert_eq!(review.find("dev ·").1, review.find("backwards after").1 + 1);
}

#[test]
fn a_moved_section_is_one_row_that_takes_a_comment() {
    let context = "## Context\n\nThe clock can run backwards after a restore.\n\n";
    let sandbox = with_versions(&[PLAN, &format!("{}\n{}\n", PLAN.replace(context, ""), context.trim_end())]);
    let mut review = open(&sandbox);
    let screen = review.sees("1 change").is_on("moved: \"Context\"").text();
    assert!(!screen.lines().any(|row| row.get(4..6).is_some_and(|sign| ["+ ", "- "].contains(&sign))), "{screen}");
    review.comment("Put it back").quit();
    assert_eq!(threads(&sandbox, &["lines"]), json!([[[13, 15]]]));
}

#[test]
fn a_comment_follows_its_own_twin_and_the_old_words_are_shown_once() {
    let twins = |second: &str| format!("# T\n\n## A\n\nRun all the tests.\n\n## B\n\nRun all the {second}.\n");
    let sandbox = with_versions(&[&twins("tests")]);
    open(&sandbox).press("G").comment("Which?").quit();
    revise(&sandbox, &twins("benchmarks"));
    let mut review = open(&sandbox);
    assert_eq!(review.find("on v1 · changed").1, review.find("benchmarks").1 + 1);
    review.sees("- Run all the tests.").lacks("was:").press("d").sees("was: Run all the tests.");
}

#[test]
fn a_revision_that_undoes_an_edit_is_called_out() {
    let sandbox = with_versions(&[PLAN]);
    open(&sandbox).go_to("Log the").press("e").types(" to syslog").press("enter").quit();
    revise(&sandbox, &PLAN.replace("restore", "reboot"));
    open(&sandbox).sees("v3 undid the reviewer's edit");
}

#[test]
fn the_last_word_of_a_huge_line_is_in_view_before_and_after_a_resize() {
    let plan = |last: &str| format!("# Long\n\nFIRST {}{last}\n", "word ".repeat(600));
    let sandbox = with_versions(&[&plan("OLD"), &plan("NEW")]);
    let mut review = open_sized(&sandbox, &["clock"], (60, 15));
    review.is_on("NEW").sees("OLD").press("g").lacks("NEW").sees("FIRST").press("G").is_on("NEW");
    review.resize((120, 12)).sees(&"word ".repeat(20)).is_on("NEW");
    review.press(&["up"; 40].join(" ")).sees("FIRST").press(&["down"; 40].join(" ")).is_on("NEW");
}

#[test]
fn a_wide_terminal_shows_both_sides() {
    let sandbox = with_versions(&[PLAN, &PLAN.replace("restore", "reboot")]);
    let mut review = open_sized(&sandbox, &["clock"], (200, 50));
    review.sees_row(&["restore", "│", "reboot"]).press("|").lacks("│").is_on("reboot");
    review.press("|").sees_row(&["restore", "│", "reboot"]).comment("Both").quit();
    assert_eq!(threads(&sandbox, &["quote"]), json!([["The clock can run backwards after a reboot."]]));
}

#[test]
fn a_run_of_ticks_is_named_once() {
    let tasks = PLAN.replace("\n- ", "\n- [ ] ");
    let mut review = open(&with_versions(&[&tasks, &tasks.replace("[ ]", "[x]")]));
    let screen = review.sees("✓ - [x] Log").text();
    assert_eq!((screen.matches("✓ - [x]").count(), screen.matches("ticked").count()), (3, 1), "{screen}");
}

#[test]
fn changed_words_stand_out_with_and_without_colour() {
    let sandbox = with_versions(&[PLAN, &PLAN.replace("restore", "reboot")]);
    assert_eq!(open(&sandbox).cell_of("reboot").fgcolor(), vt100::Color::Idx(2));
    for mut review in [open(&sandbox.with_env("NO_COLOR", "1")), open_sized(&sandbox, &["--no-color", "clock"], SIZE)] {
        assert!(review.cell_of("reboot").inverse() && !review.cell_of("backwards").inverse());
        let mut cells = (0..SIZE.1).flat_map(|row| (0..SIZE.0).map(move |column| (row, column)));
        assert!(
            cells.all(|(row, column)| review.screen().cell(row, column).unwrap().fgcolor() == vt100::Color::Default)
        );
    }
}
