//! What an approval does with struck-out words.

use super::*;

const STRUCTURED: &str = "# Ship

1. Build
2. Only on staging:
   - wipe the database
3. Drop the old table
   and its index

| a | b |
|---|---|
| one | two |

```sh check
cargo test
rm -rf build
```

End.
";

/// Strikes out each range of lines in `STRUCTURED`, approves it, and returns the summary.
fn approve_with_strikes(s: &Repo, ranges: &[&str]) -> Value {
    s.revise(STRUCTURED);
    for lines in ranges {
        s.px(&format!("comment p v2 --lines {lines} --label remove")).ok();
    }
    s.value("approve p v2")["summary"].take()
}

#[test]
fn a_strike_out_leaves_the_approved_text() {
    let s = Repo::new();
    s.px("comment p v1 --lines 5 --label remove").ok();
    assert_eq!(s.value("approve p v1")["version"], 2);
    assert_eq!(s.px("show p approved").ok(), PLAN.replace("Drop the old table.\n\n", ""));
    assert!(!s.build_brief().contains("old table"));
    assert_eq!(s.value("status p")["state"], "approved");
}

#[test]
fn a_strike_out_that_would_change_how_the_rest_reads_stays_a_request() {
    for lines in ["4", "6", "9", "10", "13", "16"] {
        let s = Repo::new();
        let summary = approve_with_strikes(&s, &["1", lines]);
        assert_eq!([&summary[0]["kind"], &summary[1]["kind"]], ["unanswered", "strike_out"], "{lines}");
        assert_eq!(s.px("show p approved").ok(), STRUCTURED.replace("# Ship\n\n", ""), "{lines}");
        assert_eq!(s.build_brief().matches("[remove]").count(), 1, "{lines}");
    }
}

#[test]
fn whole_items_rows_and_blocks_are_taken_out_even_line_by_line() {
    let s = Repo::new();
    approve_with_strikes(&s, &["4", "5", "7", "11", "13", "14-15", "16"]);
    let expected = "# Ship\n\n1. Build\n3. Drop the old table\n\n| a | b |\n|---|---|\n\nEnd.\n";
    assert_eq!(s.px("show p approved").ok(), expected);
    assert!(!s.build_brief().contains("[remove]"));
}

#[test]
fn the_checks_that_are_listed_are_those_of_the_approved_text() {
    let s = Repo::new();
    let summary = approve_with_strikes(&s, &["15"]);
    assert_eq!([&summary[1]["kind"], &summary[1]["text"]], ["check", "cargo test"]);
}

#[test]
fn words_added_to_a_strike_out_reach_the_builder() {
    let s = Repo::new();
    s.px("comment p v1 --lines 5 --label remove -m 'Archive it instead'").ok();
    s.px("approve p v1").ok();
    assert!(!s.px("show p approved").ok().contains("old table"));
    assert!(s.build_brief().contains("Archive it instead"));
}

#[test]
fn a_strike_out_with_a_reply_takes_nothing_out() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 5 --label remove");
    s.px(&format!("reply p {id} -m 'No, keep it'")).ok();
    assert_eq!(s.value("approve p v1")["version"], 1);
    assert!(s.build_brief().contains("No, keep it"));
}

#[test]
fn words_typed_over_a_strike_out_are_not_taken_out() {
    let s = Repo::new();
    s.px("comment p v1 --lines 5 --label remove").ok();
    let workspace = s.workspace();
    open(&workspace, Saving::AllAtOnce).run_on("v1", edit(bytes_of(PLAN, "old", 0), "staging")).unwrap();
    assert_eq!(s.value("approve p v2")["version"], 2);
}

#[test]
fn a_strike_out_holds_for_every_version_that_was_not_made_from_the_approved_one() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 5 --label remove");
    s.revise(&format!("{PLAN}\nRoll out.\n"));
    assert_eq!(s.value("approve p v1")["version"], 3);
    let workspace = s.workspace();
    assert_eq!(approve_on_screen(&mut open(&workspace, Saving::AllAtOnce), "v1", "").version, "v3");
    assert_eq!(s.approved(), 3);
    s.px("approve p v2").ok();
    let text = s.px("show p approved").ok();
    assert!(text.contains("Roll out") && !text.contains("old table"), "{text}");
    s.px(&format!("resolve p {id}")).ok();
    assert_eq!(s.value("approve p v1")["version"], 1);
}

#[test]
fn a_struck_blank_line_names_no_version_that_is_not_made() {
    let s = Repo::new();
    s.px("comment p v1 --lines 4 --label remove").ok();
    let workspace = s.workspace();
    let summary = approve_on_screen(&mut open(&workspace, Saving::AllAtOnce), "v1", "");
    assert_eq!(summary.version, format!("v{}", s.approved()));
}

#[test]
fn struck_lines_never_take_half_of_some_markup() {
    let text = "# Ship\n\nKeep **the old\ntable** for now.\n\nEnd.\n";
    for (struck, approved) in [(&["3"][..], text), (&["4"], text), (&["3", "4"], "# Ship\n\nEnd.\n")] {
        let s = Repo::new();
        s.revise(text);
        for line in struck {
            s.px(&format!("comment p v2 --lines {line} --label remove")).ok();
        }
        s.px("approve p v2").ok();
        assert_eq!(s.px("show p approved").ok(), approved, "{struck:?}");
    }
}
