//! Comments follow their words, and a diff shows only what changed.

use super::*;
use serde_json::json;

fn places(s: &Sandbox) -> Value {
    s.value("comments p").as_array().unwrap().iter().map(|thread| json!([thread["state"], thread["lines"]])).collect()
}

#[test]
fn a_rewrap_changes_no_words_and_keeps_its_comment() {
    let s = with_plan();
    let id = s.remark("v1 --lines 5-6 -m 'Why sliding?'");
    let captured =
        revise(&s, &PLAN.replace("requests a", "requests\na").replace("sliding\nwindow ", "sliding window\n"));
    assert_eq!(captured["untouched"], json!([id]));
    let stats = s.value("p --stat");
    assert_eq!(json!([stats["words_added"], stats["words_removed"], stats["reflowed"]]), json!([0, 0, 1]));
    assert_eq!(places(&s), json!([["open", [5, 7]]]));
}

#[test]
fn a_moved_section_is_one_row() {
    let s = with_plan();
    s.remark("v1 --lines 15 -m Which?");
    let (rest, section) = PLAN.split_once("\n## Verification").unwrap();
    revise(&s, &rest.replace("## Context", &format!("## Verification{section}\n## Context")));
    let stats = s.value("p --stat");
    assert_eq!(json!([stats["words_added"], stats["words_removed"], stats["moved"]]), json!([0, 0, 1]));
    let kinds = column(&s.value("p")["rows"], "kind");
    assert_eq!(kinds.as_array().unwrap().iter().filter(|kind| *kind != "context").collect::<Vec<_>>(), ["moved"]);
    assert_eq!(places(&s), json!([["open", [5, 5]]]));
}

#[test]
fn each_of_two_identical_lines_keeps_its_own_comment() {
    let (s, text) = (Sandbox::new(), "# T\n\n## A\n\nRun all the tests.\n\n## B\n\n");
    s.capture(&format!("{text}Run all the tests.\n"), &["--name", "p"]);
    let first = s.remark("v1 --lines 5 -m first");
    s.remark("v1 --lines 9 -m second");
    assert_eq!(revise(&s, &format!("{text}Run all the slow tests.\n"))["untouched"], json!([first]));
    assert_eq!(places(&s), json!([["open", [5, 5]], ["changed", [9, 9]]]));
}

#[test]
fn deleted_lines_outdate_a_comment_and_can_take_one() {
    let s = with_plan();
    let id = s.remark("v1 --lines 11 --label remove");
    revise(&s, &PLAN.replace("- Return 429 when it is full.\n", ""));
    s.with_env("CLAUDECODE", "1").px(&format!("reply p {id} -m Removed")).ok();
    assert_eq!(places(&s), json!([["outdated", null]]));
    assert_eq!(s.value("revise p v2")["carried"], json!([]));
    s.remark("v2 --deleted-from v1 --lines 11 -m 'Bring it back'");
    assert_eq!(s.value("revise p v2")["feedback"][0]["annotations"][0]["quote"], "- Return 429 when it is full.");
}

#[test]
fn a_note_stays_until_it_is_resolved() {
    let s = with_plan();
    let id = s.remark("v1 -m 'Add a rollout'");
    revise(&s, "# All new\n");
    s.px(&format!("reply p {} -m Done", &id[..4])).ok();
    assert_eq!(column(&s.value("comments p")[0]["replies"], "text"), json!(["Done"]));
    for (flag, state, carried) in [("", "resolved", json!([])), ("--reopen", "open", json!([id]))] {
        s.px(&format!("resolve p {id} {flag}")).ok();
        assert_eq!(places(&s), json!([[state, null]]));
        assert_eq!(column(&s.value("revise p v2")["carried"], "id"), carried);
    }
}

#[test]
fn labels_carry_instructions_and_users_add_their_own() {
    let s = with_plan();
    s.write(s.home.join(".config/planx/config.toml"), "[labels]\n\"Too vague\" = \"Name the files.\"\n");
    for label in ["question", "'verify this'", "'needs tests'", "'consider alternatives'", "out-of-scope", "too-vague"]
    {
        s.remark(&format!("v1 --lines 10 --label {label}"));
    }
    let asked = column(&s.value("revise p v1")["feedback"][0]["annotations"], "comment");
    assert!(asked.as_array().unwrap().iter().all(|instruction| instruction != ""));
    assert_eq!(asked[5], "Name the files.");
}

#[test]
fn comments_made_at_once_are_all_kept() {
    let s = with_plan();
    let start = |n: u32| s.command("planx", &["comment", "p", "v1", "-m", &n.to_string()]).spawn().unwrap();
    for writer in (0..12).map(start).collect::<Vec<_>>() {
        Ran::from(writer.wait_with_output().unwrap()).ok();
    }
    assert_eq!(s.value("comments p").as_array().unwrap().len(), 12);
}

#[test]
fn a_piped_comment_is_stored_whole_or_refused() {
    let s = with_plan();
    let pipe = |bytes: &[u8]| s.planx_with_input(&["comment", "p", "v1", "-m", "-"], bytes);
    let wide: Vec<u8> = format!("\u{feff}{}", "a".repeat(600_000)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&b"caf\xe9 au lait"[..], &vec![b'a'; (1 << 20) + 1], &wide] {
        assert_ne!(pipe(bytes).code, 0);
    }
    pipe(b"\xef\xbb\xbfOne\r\ntwo\r\n").ok();
    assert_eq!(column(&s.value("comments p"), "text"), json!(["One\ntwo"]));
}
