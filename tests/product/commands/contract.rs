//! What scripts rely on: names for versions, JSON shapes, exit codes and pipes.

use super::*;
use serde_json::json;

#[track_caller]
fn has_keys(value: &Value, keys: &str) {
    keys.split(' ').for_each(|key| assert!(value.get(key).is_some(), "{key} in {value}"));
}

#[test]
fn every_way_to_name_a_version() {
    let s = with_plan();
    let commit = revise(&s, "# Two\n")["commit"].as_str().unwrap().to_owned();
    revise(&s, "# Three\n");
    s.capture("# Four\n", &["--plan-id", "p", "--parent", "v2"]);
    s.capture("# Five\n", &["--plan-id", "p", "--branch", "other"]);
    s.px("show p approved").fails(2);
    s.px("approve p v3").ok();
    let prefix = &commit[..commit.find(char::is_alphabetic).unwrap().max(6) + 1];
    let names = [["first", "~2", "1"], ["prev", "previous", "~1"], ["v3", "V3", "approved"], ["latest", "HEAD", "~0"]];
    let numbered = (1..).zip(names).flat_map(|(number, names)| names.map(|name| (number, name)));
    for (number, name) in numbered.chain([(5, "other"), (2, prefix), (2, &commit)]) {
        assert_eq!(s.json(&["show", "p", name])["version"], number, "{name}");
    }
    for name in ["v0", "v6", "~3", "nothing", "", "99999999999999999999"] {
        s.planx(&["show", "p", name]).fails(2);
    }
}

#[test]
fn a_part_of_an_id_must_be_unique() {
    let s = Sandbox::new();
    ["auth", "auth-api", "auth-web"].iter().for_each(|name| _ = s.capture(&format!("# {name}\n"), &["--name", name]));
    assert_eq!(s.value("show auth 1")["plan_id"], "auth");
    assert_eq!(s.value("show WEB 1")["plan_id"], "auth-web");
    let error = s.px("show auth- 1").fails(2);
    assert!(error.contains("auth-api") && error.contains("auth-web"));
}

#[test]
fn json_has_its_fixed_shapes() {
    let s = with_plan();
    let id = s.remark("v1 --lines 10-11 -m Why?");
    has_keys(&revise(&s, &PLAN.replace("staging", "a copy")), "planId title version created isNewPlan commit");
    assert_eq!(
        s.value("show p v1"),
        json!({"plan_id": "p", "version": 1, "text": PLAN, "files": [{"path": "plan.md", "text": PLAN}]})
    );
    has_keys(&s.value("list")[0], "id title cwd created updated latest executed state");
    assert_eq!(s.value(""), s.value("list"));
    assert_eq!(s.px("").ok(), s.px("list").ok());
    has_keys(&s.value("comments p")[0], "id version lines section quote text label author state replies");

    let diff = s.value("p");
    assert_eq!(json!([diff["plan_id"], diff["versionA"], diff["versionB"]]), json!(["p", 1, 2]));
    let rows = diff["rows"].as_array().unwrap();
    assert_eq!(json!([rows[0]["kind"], rows[0]["oldLine"], rows[0]["newLine"]]), json!(["context", 1, 1]));
    let removed = rows.iter().find(|row| row["kind"] == "del").unwrap();
    assert_eq!(json!([removed["oldLine"], removed["newLine"]]), json!([15, null]));
    assert!(removed["segments"].as_array().unwrap().contains(&json!({"text": "staging", "changed": true})));
    let stats =
        json!({"words_added": 2, "words_removed": 1, "lines_added": 1, "lines_removed": 1, "moved": 0, "reflowed": 0});
    assert_eq!(s.value("diff p --stat"), stats);

    let (brief, quote) = (s.value("revise p v1"), "- Add the counter.\n- Return 429 when it is full.");
    has_keys(&brief, "plan_id version text feedback carried edits comments");
    assert_eq!(brief["comments"], s.value("comments p v1"));
    has_keys(&brief["feedback"][0], "version general");
    let said = &brief["feedback"][0]["annotations"][0];
    assert_eq!(
        json!([said["id"], said["anchor"], said["quote"], said["comment"], said["section"]]),
        json!([id, {"start_line": 10, "end_line": 11}, quote, "Why?", "## Steps"])
    );
    let brief = s.value("execute p v2");
    assert_eq!(brief["carried"], json!([{"version": 1, "id": id, "quote": quote, "comment": "Why?"}]));
    assert_eq!(brief["executed"], true);
}

#[test]
fn a_plans_state_follows_its_review() {
    let s = with_plan();
    for (line, state) in [
        ("comment p v1 --lines 1 --label looks-good", "new"),
        ("comment p v1 -m More", "changes_requested"),
        ("approve p v1", "approved"),
        ("execute p v1 --no-mark", "approved"),
        ("execute p v1", "building"),
        ("archive p", "archived"),
        ("unarchive p", "building"),
    ] {
        s.px(line).ok();
        assert_eq!(s.value("list --archived")[0]["state"], state, "{line}");
    }
    revise(&s, "# Next\n");
    assert_eq!(s.value("list")[0]["state"], "new");
}

#[test]
fn bad_usage_exits_2_and_changes_nothing() {
    let s = with_plan();
    s.write("plan.md", "# Next\n");
    revise(&s, "# Two\n");
    let refs = s.plain_git("for-each-ref");
    let lines = "--bogus|nothing|show p|revise p|execute p|approve p|show nothing v1|p v1 v9|comment p v1|\
        comment p v1 -m ' '|comment p v1 --lines 0 -m x|comment p v1 --lines 3-2 -m x|comment p v1 --lines 16 -m x|\
        comment p v1 --label bogus|comment p v1 --lines 1 --deleted-from v2 -m x|reply p ffff -m x|resolve p ''|\
        capture plan.md --stdin|capture plan.md --plan-id nothing|capture plan.md --parent v1|\
        capture plan.md --plan-id p --parent v9|capture plan.md --plan-id p --branch v2|capture plan.md --name list|\
        capture plan.md --source human|capture plan.md --source ' Human'|mv p list|mv p ../x|rewind p v9|\
        branches p --delete x|restore p|rm p --purge|search ' '|handoff p v1 dance|completions bogus";
    for line in lines.split('|') {
        let ran = s.px(line);
        assert!(ran.code == 2 && ran.out.is_empty() && !ran.err.is_empty(), "{line}: {} {}", ran.code, ran.out);
    }
    assert_eq!(s.plain_git("for-each-ref"), refs);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let s = with_plan();
    revise(&s, &"A line that fills the pipe.\n\n".repeat(4000));
    for line in ["show p 2", "show p 2 --rich", "p", "p --json", "p --plain", "revise p 2", "list", "completions zsh"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(s.command("planx", &[]).args(words(line)).stdout(writer).output().unwrap());
        assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{line}");
    }
}

#[test]
fn nothing_hides_in_what_is_displayed() {
    let (s, sly) = (Sandbox::new(), "a\x1b[8mb\u{202e}c\rd");
    let text = format!("# T {sly}\n\nText {sly}\n");
    s.capture(&text, &["--name", "p", "--note", sly]);
    let id = s.remark(&format!("v1 --lines 3 -m '{sly}'"));
    s.planx(&["reply", "p", &id, "-m", sly]).ok();
    for line in ["list", "log p", "comments p", "show p 1 --rich", "p", "search 8mb"] {
        let (out, json) = (s.px(line).ok(), s.px(&format!("{line} --json")).ok());
        assert!(out.contains('␛') && out.contains("202E"), "{line}: {out}");
        assert!(!(out + &json).contains(['\x1b', '\r', '\u{202e}']), "{line}");
    }
    assert_eq!(s.px("show p 1 --plain").ok(), text);
    assert_eq!(s.value("comments p")[0]["text"], sly);
}
