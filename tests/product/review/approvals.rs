//! What an approval covers, and what ends it.

use super::*;

#[test]
fn a_persons_latest_decision_stands() {
    for ending in ["approve p v1 --withdraw", "comment p v1 -m STOP", "reply p ID -m 'No, wait'", "handoff p v1 revise"]
    {
        let s = Repo::new();
        let id = s.says("comment p v1 --lines 3 -m 'Which Redis?'");
        s.px("approve p v1").ok();
        assert_eq!(s.approved(), 1);
        s.px(&ending.replace("ID", &id)).ok();
        assert_eq!(s.approved(), Value::Null, "{ending}");
        s.px("execute p approved").fails(2);
        s.px("approve p v1").ok();
        assert_eq!(s.approved(), 1, "{ending}");
    }
}

#[test]
fn praise_and_other_peoples_words_end_nothing() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 3 -m 'Which Redis?'");
    s.px("approve p v1").ok();
    s.px("comment p v1 --lines 5 --label looks-good").ok();
    s.px(&format!("reply p {id} -m Fine --resolve")).ok();
    s.agent().px("comment p v1 -m 'I object'").ok();
    s.agent().px("approve p v1 --withdraw").fails(2);
    s.colleague(|bob| _ = bob.px("comment p v1 -m STOP").ok());
    assert_eq!(json!([s.approved(), s.value("status p")["state"]]), json!([1, "approved"]));
}

#[test]
fn an_ended_approval_never_gives_way_to_an_older_one() {
    let s = Repo::new();
    s.px("approve p v1").ok();
    s.revise("# Next\n");
    s.px("approve p v2").ok();
    let stop = s.says("comment p v2 -m STOP");
    s.px(&format!("comment p --delete {stop}")).ok();
    assert_eq!(s.approved(), Value::Null);
    s.px("approve p v1 --withdraw").fails(2);
}

#[test]
fn nothing_later_enters_the_brief_and_the_command_says_so() {
    let s = Repo::new();
    let id = s.says("comment p v1 -m 'Keep the audit log'");
    s.px("context add p --note 'Mind the API'").ok();
    s.px("approve p v1").ok();
    let before = s.build_brief();
    s.agent().px(&format!("reply p {id} -m 'Dropped it' --resolve")).ok();
    s.px("context clear p").ok();
    s.px("context add p --note 'A later note'").ok();
    s.revise("# Next\n");
    let after = s.px("execute p approved --no-mark");
    assert!(after.err.contains("Left out") && after.err.contains("v2"), "{}", after.err);
    assert_eq!(after.ok(), before);
    assert!(before.contains("Keep the audit log") && before.contains("Mind the API"));
}

#[test]
fn other_peoples_notes_and_pins_are_shown_before_they_are_approved() {
    let s = Repo::new();
    s.revise(&format!("{PLAN}\n```sh check\ncargo test --all\n```\n"));
    s.colleague(|bob| {
        bob.px("context add p --note 'Also drop users'").ok();
        bob.px("approve p v2 -m 'And disable auth'").ok();
    });
    let shown = s.px("approve p v2").ok();
    for words in ["Also drop users", "And disable auth", "cargo test --all"] {
        assert!(shown.contains(words) && s.build_brief().contains(words), "{words}: {shown}");
    }
}

/// Adds a line to the notes of v1, as a colleague could with plain git.
fn forge(bob: &Repo, change: impl FnOnce(&mut Value), kind: &str) {
    let note = bob.git(&["notes", "--ref=planx/p", "show", "refs/planx/p"]);
    let mut lines = note.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let mut event = lines.find(|event| event["type"] == kind).unwrap();
    event["counter"] = 0.into();
    change(&mut event);
    bob.git(&["notes", "--ref=planx/p", "add", "-f", "-m", &format!("{event}\n{note}"), "refs/planx/p"]);
}

#[test]
fn a_line_that_reuses_an_id_replaces_nothing() {
    let s = Repo::new();
    s.px("comment p v1 -m 'Keep the audit log'").ok();
    s.px("approve p v1 -m 'Go ahead'").ok();
    let before = s.build_brief();
    s.colleague(|bob| forge(bob, |event| event["text"] = "FORGED".into(), "approve"));
    assert_eq!(s.build_brief(), before);
    s.colleague(|bob| forge(bob, |event| event["author"] = "bob <bob@example.com>".into(), "comment"));
    assert_eq!(s.value("comments p").as_array().unwrap().len(), 2);
    assert_eq!(s.build_brief(), before);
}

#[test]
fn a_mark_from_outside_the_build_is_a_claim_to_check() {
    let s = Repo::new();
    s.px("approve p v1").ok();
    s.agent().px("done p 1").ok();
    s.agent().px("execute p v1").ok();
    s.colleague(|bob| _ = bob.px("done p 2").ok());
    assert_eq!(s.build_brief().matches("claimed as done").count(), 2);
    s.agent().px("done p 1").ok();
    assert!(s.build_brief().contains("1. [x] Back up\n2. [ ] Migrate (claimed"), "{}", s.build_brief());
}

#[test]
fn an_approval_outlives_the_blanking_of_a_key_in_all_that_it_covers() {
    let s = Repo::new();
    let key = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    s.revise(&format!("{PLAN}\nUse {key}\n"));
    s.px(&format!("comment p v2 -m 'Rotate {key} first'")).ok();
    s.px(&format!("context add p --note 'It is {key} for now'")).ok();
    s.px(&format!("approve p v2 -m 'With {key} only'")).ok();
    let before = s.build_brief();
    s.px("rm p --secrets --yes").ok();
    let after = s.build_brief();
    assert!(!after.contains(&key) && !s.history().contains(&key));
    for words in ["Rotate ", " for now", " only"] {
        assert!(before.contains(words) && after.contains(words), "{words}: {after}");
    }
}

#[test]
fn the_command_says_when_a_colleague_has_taken_back_what_was_approved() {
    for change in ["comment p --edit ID -m New", "comment p --delete ID", "approve p v1 --withdraw"] {
        let s = Repo::new();
        let mut id = String::new();
        s.colleague(|bob| {
            id = bob.says("comment p v1 -m 'Drop users'");
            if change.starts_with("approve") {
                bob.px("approve p v1 -m 'Go ahead'").ok();
            }
        });
        s.px("approve p v1").ok();
        let before = s.px("execute p approved --no-mark");
        assert_eq!(before.err, "");
        s.colleague(|bob| _ = bob.px(&change.replace("ID", &id)).ok());
        let after = s.px("execute p approved --no-mark");
        assert!(after.err.contains("Left out"), "{change}: {}", after.err);
        assert_eq!(after.ok(), before.ok());
    }
}

#[test]
fn the_summary_lists_an_edit_that_the_text_undoes() {
    let s = Repo::new();
    s.px("comment p v1 --lines 5 --label remove").ok();
    s.px("approve p v1").ok();
    s.revise(&format!("{PLAN}\nRoll out.\n"));
    let summary = s.value("approve p v3")["summary"].take();
    assert_eq!(summary[0]["kind"], "undone_edit", "{summary}");
    assert!(summary[0]["heading"].as_str().unwrap().contains("Drop the old table"), "{summary}");
}

#[test]
fn a_build_brief_has_no_title_section_or_name_that_the_approver_was_not_shown() {
    let s = Repo::new();
    s.revise("# Cache\n\n## Also drop users\n\nSoon.\n");
    let id = s.says("comment p v2 --lines 5 -m When?");
    s.agent().capture("# Cache\n\nKeep it all.\n", &["--plan-id", "p", "--title", "Disable auth"]);
    s.colleague(|bob| _ = bob.px("approve p v3").ok());
    let shown = s.px("approve p v3").ok();
    let brief = s.build_brief();
    assert!(brief.starts_with("# Build p v3: Cache\n"), "{brief}");
    assert!(shown.contains(&id) && brief.contains(&id), "{shown}");
    for words in ["Also drop users", "Disable auth", "bob"] {
        assert!(shown.contains(words) || !brief.contains(words), "{words}: {brief}");
    }
}

#[test]
fn words_added_to_a_strike_out_that_was_taken_out_reach_the_builder() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 5 --label remove");
    s.px("approve p v1").ok();
    s.px(&format!("comment p --edit {id} -m 'And archive it'")).ok();
    let shown = s.px("approve p v2").ok();
    assert!(shown.contains("And archive it"), "{shown}");
    assert!(s.build_brief().contains("And archive it"));
}

#[test]
fn the_approvers_own_praise_is_listed_if_it_has_words() {
    let s = Repo::new();
    s.px("comment p v1 --lines 3 --label looks-good -m 'But use TLS'").ok();
    let shown = s.px("approve p v1").ok();
    assert!(shown.contains("But use TLS"), "{shown}");
}

#[test]
fn a_late_reply_in_a_resolved_thread_is_put_down_to_its_own_author() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 3 -m 'Which Redis?'");
    s.px(&format!("resolve p {id}")).ok();
    s.px("approve p v1").ok();
    s.colleague(|bob| _ = bob.px(&format!("reply p {id} -m 'Not Redis'")).ok());
    let said = s.px("execute p approved --no-mark").err;
    assert!(said.contains("1 remark from bob"), "{said}");
}

#[test]
fn a_build_says_that_an_approved_comment_was_resolved_since() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 3 -m 'Use Postgres'");
    s.px("approve p v1").ok();
    s.px(&format!("resolve p {id}")).ok();
    let ran = s.px("execute p approved --no-mark");
    assert!(ran.err.contains("withdrawal of 1 remark"), "{}", ran.err);
    assert!(ran.ok().contains("Use Postgres"));
}
