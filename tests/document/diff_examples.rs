//! What a reviewer sees for one kind of edit.

use crate::support::{diff, shown};
use planx::document::diff::Pairing;

fn rows(old: &str, new: &str) -> Vec<String> {
    shown(&diff(old, new))
}

#[test]
fn a_reworded_paragraph_shows_only_its_words() {
    let new = "Keep the cache\nfor ten minutes and\nthen drop it.\n";
    assert_eq!(
        rows("Keep the cache for five\nminutes and then drop it.\n", new),
        ["-Keep the cache for {five}", "+for {ten} minutes and"]
    );
}

#[test]
fn japanese_is_compared_by_character() {
    assert_eq!(rows("設定を毎回読む。\n", "設定を一回読む。\n"), ["-設定を{毎}回読む。", "+設定を{一}回読む。"]);
    assert!(diff("設定を毎回読む。\n", "設定を毎\n回読む。\n").is_empty());
}

#[test]
fn a_change_of_nesting_shows() {
    assert_eq!(rows("- one\n- two\n", "- one\n  - two\n"), ["-{-} two", "+{  -} two"]);
}

#[test]
fn white_space_counts_in_code() {
    assert_eq!(rows("```\n  go()\n```\n", "```\n    go()\n```\n"), ["-{  }go()", "+{    }go()"]);
    assert_eq!(rows("```\na\n\nb\n```\n", "```\na\nb\n```\n"), ["-"]);
    assert_eq!(rows("```\na\nb\n```\n", "```\na\n\nb\n```\n"), ["+"]);
    assert!(!diff("Run `a b`.\n", "Run `a  b`.\n").is_empty());
}

#[test]
fn code_broken_elsewhere_shows_every_line_and_few_words() {
    let diff = diff("```\nrun the tests and\nthen ship\n```\n", "```\nrun the tests\nand then ship\n```\n");
    let stats = diff.stats();
    assert_eq!((stats.lines_removed, stats.lines_added, stats.words_removed, stats.words_added), (2, 2, 0, 0));
}

#[test]
fn white_space_that_changes_how_signs_read_shows() {
    for (old, new) in [
        ("one\\\ntwo\n", "one\\ two\n"),
        ("| `a\\| b` |\n|---|\n", "| `a\\|b` |\n|---|\n"),
        ("`rm 設\n定`\n", "`rm 設定`\n"),
        ("`a \nb`\n", "`a\nb`\n"),
        ("> a\n>\n> b\n", "> a\n\n>\n> b\n"),
        ("> a\n> b\n", "> a\n    > b\n"),
        ("| a |\n|---|\nb\n", "| a |\n|---|\n    b\n"),
        ("- a\n\n  | b |\n  |---|\n\n| c |\n|---|\n", "- a\n\n  | b |\n  |---|\n| c |\n|---|\n"),
        ("| a |\n|---|\n| b |\n", " | a |\n|---|\n    | b |\n"),
        ("*\n語*\n", "*語*\n"),
        ("[a](<b c>)\n", "[a](<b  c>)\n"),
        ("- a\n\n       code\n", "-  a\n\n       code\n"),
        ("a\r\r b\n", "a\r\r    b\n"),
    ] {
        assert!(!diff(old, new).is_empty(), "{old:?} became {new:?}");
    }
}

#[test]
fn edits_among_many_identical_items_stay_in_place() {
    let item = |n: usize, edited: bool| if edited && n % 500 == 7 { "- run it twice\n" } else { "- run it\n" };
    let text = |edited| (0..2_000).map(|n| item(n, edited)).collect::<String>();
    assert_eq!(rows(&text(false), &text(true)), ["-- run it", "+- run it {twice}"].repeat(4));
}

#[test]
fn breaks_that_render_show() {
    assert!(!diff("one\ntwo\n", "one  \ntwo\n").is_empty());
    assert!(!diff("one\ntwo\n", "one\n\ntwo\n").is_empty());
    assert!(!diff("rm -r a /b\n", "rm -r a/b\n").is_empty());
}

#[test]
fn a_checkbox_reads_as_ticked_or_unticked() {
    let pairings = |old, new| diff(old, new).lines.iter().map(|row| row.pairing).collect::<Vec<_>>();
    let (open, done) = ("- [ ] ship it\n", "- [x] ship it\n");
    assert_eq!(pairings(open, done), [Pairing::Ticked; 2]);
    assert_eq!(diff(open, done).stats().words_added, 0);
    assert_eq!(pairings(done, open), [Pairing::Unticked; 2]);
    assert_eq!(pairings(open, "- [x] ship it now\n"), [Pairing::Reworded; 2]);
}

#[test]
fn a_few_edits_in_a_huge_paragraph_show_alone() {
    let old: String = (0..4_000).map(|n| format!("step {n} of the work\n")).collect();
    let new = old.replace("step 7 ", "stage 7 ").replace("step 3990 ", "stage 3990 ");
    let stats = diff(&old, &new).stats();
    assert_eq!((stats.words_added, stats.words_removed, stats.lines_added), (2, 2, 2));
    let stats = diff(&old, &old.replace("work", "plan")).stats();
    assert_eq!((stats.words_added, stats.words_removed), (4_000, 4_000));
}

#[test]
fn a_line_deleted_from_a_paragraph_is_shown_where_it_stood() {
    let lines = ["The cache is warmed at start.\n", "Each entry lives for an hour.\n", "Misses go to the database.\n"];
    for gone in 0..lines.len() {
        let diff = diff(&lines.concat(), &lines.concat().replace(lines[gone], ""));
        assert_eq!(diff.lines.iter().position(|line| line.is_change()), Some(gone));
    }
}

#[test]
fn indentation_that_reads_as_nesting_shows() {
    let staging = "1. Only on staging:\n   a. seed the data\n   b. wipe the database\n";
    assert_eq!(
        rows(staging, &staging.replace("   b.", "b.")),
        ["-   {b}. wipe the database", "+{b}. wipe the database"]
    );
    for (old, new) in [
        ("1. Only on staging:\n   wipe it\n", "1. Only on staging:\nwipe it\n"),
        ("1. Only on staging:\n  - wipe it\n2. Deploy\n", "1. Only on staging:\n- wipe it\n2. Deploy\n"),
        ("1. Only on staging:\n\n  Wipe it.\n", "1. Only on staging:\n\nWipe it.\n"),
        ("- a\n  - b\n   - c\n", "- a\n  - b\n  - c\n"),
        ("> 1. Staging:\n>   - wipe it\n", "> 1. Staging:\n> - wipe it\n"),
        ("Only on staging:\n\n  Wipe it.\n", "Only on staging:\n\nWipe it.\n"),
        ("if dry_run:\n  log()\n  delete_all()\n", "if dry_run:\n  log()\ndelete_all()\n"),
        ("if dry_run:\n\tlog()\n\tdelete_all()\n", "if dry_run:\n\tlog()\n\t\tdelete_all()\n"),
    ] {
        assert!(!diff(old, new).is_empty() && !diff(new, old).is_empty(), "{old:?} became {new:?}");
    }
}

#[test]
fn another_style_of_indentation_is_no_change() {
    for (old, new) in [
        ("- a\n  - b c\n    - d\n", "- a\n    - b\n      c\n        - d\n"),
        ("- [ ] a b c\n", "- [ ] a\n      b\n      c\n"),
        ("1. a\n   b\n", "1.  a\n    b\n"),
    ] {
        assert!(diff(old, new).is_empty(), "{old:?} became {new:?}");
    }
}
