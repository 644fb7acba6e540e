//! The loop, from an objective to its end.

use super::*;

#[test]
fn a_rejected_plan_is_revised_until_the_reviewers_approve() {
    let sandbox = team(&[("risk", &[rejects(), approves()]), ("tests", &[approves()])], "");
    let answer = "echo '<!-- replies -->'; planx comments clock --json | sed -n 's/.*\"id\": *\"\\([^\"]*\\)\".*/\\1: Added a step./p'";
    sandbox.agent("writer", &[says(PLAN), format!("{}; {answer}", says(&revised(1)))]);
    let ran = sandbox.go(&[]);
    holds(&ran.err, &["planning", "reviewing", "revising", "risk: asks for changes"]);
    let out = ran.ok();
    assert!(out.lines().count() == 1 && out.contains("clock v2"), "{out}");
    assert_eq!(["writer", "risk", "tests"].map(|name| sandbox.calls(name)), [2, 2, 2]);
    assert_eq!(sandbox.planx(&["show", "clock", "v1", "--plain"]).ok(), PLAN);
    assert_eq!(sandbox.latest_text(), revised(1));
    holds(&sandbox.prompt("writer", 2), &["Keep time", PLAN, "Log it too", "risk"]);
    holds(&sandbox.prompt("tests", 2), &["Keep time", "Log refusal 1", "Added a step."]);
    assert_eq!(sandbox.json(&["comments", "clock"])[0]["replies"][0]["text"], "Added a step.");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn the_reviewers_approval_is_not_the_persons() {
    let sandbox = team(&[("risk", &[approves()])], "");
    sandbox.go(&[]).ok();
    let status = sandbox.json(&["status", "clock"]);
    assert_eq!((&status["state"], &status["approved_version"]), (&json!("new"), &Value::Null));
    sandbox.planx(&["show", "clock", "approved"]).fails(2);
    sandbox.planx(&["approve", "clock", "v1"]).ok();
    assert_eq!(sandbox.json(&["status", "clock"])["state"], "approved");
}

#[test]
fn the_iteration_limit_exits_3() {
    for (flags, rounds) in [(&["--json"][..], 3), (&["--json", "--max-iterations", "1"], 1)] {
        let sandbox = team(&[("risk", &[rejects()])], "");
        let ran = sandbox.go(flags);
        let result: Value = serde_json::from_str(&ran.out).unwrap();
        ran.fails(3);
        assert_eq!((&result["status"], &result["version"]), (&json!("limit"), &json!(rounds)));
        assert_eq!([sandbox.calls("writer"), sandbox.calls("risk")], [rounds; 2]);
    }
}

#[test]
fn each_aggregation_decides_the_exit_code() {
    for (rule, verdicts, code) in [
        ("any_rejects", "yyn", 3),
        ("all_reject", "ynn", 0),
        ("all_reject", "nn", 3),
        ("majority", "yyn", 0),
        ("majority", "yn", 3),
    ] {
        let turns: Vec<_> = verdicts.chars().map(|c| [if c == 'y' { approves() } else { rejects() }]).collect();
        let reviewers: Vec<_> = ["a", "b", "c"].into_iter().zip(turns.iter().map(|turn| &turn[..])).collect();
        let ran = team(&reviewers, &format!("aggregation: {rule}")).go(&["--max-iterations", "1"]);
        assert_eq!(ran.code, code, "{rule} {verdicts}: {}", ran.err);
    }
}

#[test]
fn reviewers_run_at_the_same_time() {
    let meets = |name| [format!(": > ~/{name}; {}; {}", ["a", "b", "c"].map(awaits).join("; "), approves())];
    let sandbox = team(&[("a", &meets("a")), ("b", &meets("b")), ("c", &meets("c"))], "");
    sandbox.set_policy("max_retries: 0");
    sandbox.go(&[]).ok();
}

#[test]
fn sequential_reviewers_stop_at_the_first_rejection() {
    let sandbox = team(&[("first", &[rejects(), approves()]), ("second", &[approves()])], "sequential: true");
    sandbox.go(&[]).ok();
    assert_eq!([sandbox.calls("first"), sandbox.calls("second")], [2, 1]);
    holds(&sandbox.prompt("second", 1), &["Log refusal 1"]);
}

#[test]
fn findings_are_comments_on_the_words_that_they_quote() {
    let findings = [("stored time", "Where?"), ("run backwards after a restore", "Why?"), ("the moon", "Unrelated")];
    let sandbox = team(&[("risk", &[says(&verdict("revise", &findings))])], "");
    sandbox.go(&["--max-iterations", "1"]).fails(3);
    let threads = sandbox.json(&["comments", "clock"]);
    for (text, lines) in [("Where?", json!([10, 10])), ("Why?", json!([5, 6])), ("Unrelated", Value::Null)] {
        let is_it = |thread: &&Value| thread["text"].as_str().unwrap().starts_with(text);
        let thread = threads.as_array().unwrap().iter().find(is_it).unwrap();
        assert_eq!(thread["lines"], lines, "{thread}");
        holds(&thread["author"].to_string(), &["risk"]);
        sandbox.planx(&["reply", "clock", thread["id"].as_str().unwrap(), "-m", "VersionEvent"]).ok();
    }
}

#[test]
fn the_objective_comes_from_a_file_a_pipe_or_the_editor() {
    let sandbox = team(&[("risk", &[approves()])], "");
    sandbox.write("task.md", "From a file\r\n");
    sandbox.planx(&["run", "--file", "task.md"]).ok();
    let utf16: Vec<u8> = "\u{feff}From a pipe".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.planx_with_input(&["run"], &utf16).ok();
    sandbox.stub("edit", "echo From the editor > \"$1\"");
    crate::terminal::Terminal::start(&sandbox.with_env("EDITOR", "edit"), "planx", &["run", "--headless"], (80, 24))
        .ends();
    for (objective, call) in ["From a file\n", "From a pipe\n", "From the editor\n"].into_iter().zip(1..) {
        holds(&sandbox.prompt("writer", call), &[objective]);
    }
    holds(&sandbox.planx_with_input(&["run"], b" \n").fails(2), &["objective"]);
    assert_eq!(sandbox.calls("writer"), 3);
}

#[test]
fn an_existing_plan_goes_through_the_reviewers() {
    let sandbox = team(&[("risk", &[approves()])], "");
    sandbox.capture(&revised(9), &["--name", "clock"]);
    sandbox.go_on("clock").ok();
    assert_eq!([sandbox.calls("writer"), sandbox.calls("risk")], [0, 1]);
    sandbox.planx(&["comment", "clock", "v1", "-m", "Drop the log"]).ok();
    sandbox.go_on("clock").ok();
    holds(&sandbox.prompt("writer", 1), &["Drop the log"]);
    assert_eq!((sandbox.latest_text().as_str(), sandbox.calls("risk")), (PLAN, 2));
}

#[test]
fn findings_are_shared_but_another_persons_reviewer_does_not_stand_in_for_ours() {
    let sandbox = team(&[("risk", &[says(&verdict("approve", &[("stored time", "Where?")]))])], "");
    let (remote, other) = (sandbox.path("remote.git").display().to_string(), sandbox.person("other"));
    sandbox.git(&["clone", "-q", "--bare", ".", &remote]);
    sandbox.git(&["remote", "add", "origin", &remote]);
    sandbox.go(&[]).ok();
    sandbox.planx(&["push", "clock"]).ok();
    other.git(&["clone", "-q", &remote, "."]);
    other.planx(&["pull"]).ok();
    assert_eq!(other.json(&["comments", "clock"])[0]["text"], "Where?");
    other.planx(&["convo", "clock"]).fails(2);
    other.configure("agents: {risk: {command: risk}}");
    other.go_on("clock").ok();
    assert_eq!(other.calls("risk"), 1);
}

#[test]
fn a_planner_that_repeats_a_rejected_text_is_not_said_to_be_approved() {
    let sandbox = team(&[("judge", &[rejects(), approves()])], "");
    sandbox.go(&[]).ok();
    sandbox.agent("writer", &[says(PLAN)]);
    holds(&sandbox.go(&[]).ok(), &["approve clock v2"]);
}

#[test]
fn a_reviser_that_ignores_a_persons_comment_fails_the_run() {
    let sandbox = team(&[("judge", &[approves()])], "");
    sandbox.agent("writer", &[says(PLAN)]);
    sandbox.go(&[]).ok();
    sandbox.planx(&["comment", "clock", "v1", "-m", "Add logging"]).ok();
    holds(&sandbox.go_on("clock").fails(1), &["neither changed the plan nor replied"]);
}

#[test]
fn each_round_is_one_writing_and_one_review() {
    let sandbox = team(&[("judge", &[approves(), rejects(), approves()])], "");
    sandbox.go(&[]).ok();
    sandbox.planx(&["comment", "clock", "v1", "-m", "Add logging"]).ok();
    let said = sandbox.go_on("clock").err;
    let rounds: Vec<_> = said.lines().filter_map(|line| line.strip_prefix("Round ")).collect();
    assert_eq!(rounds, ["1 of 3: revising", "1 of 3: reviewing", "2 of 3: revising", "2 of 3: reviewing"]);
}

#[test]
fn context_that_is_not_there_starts_no_run() {
    let sandbox = team(&[("judge", &[approves()])], "");
    holds(&sandbox.go(&["--bg", "--context", "nope.md"]).fails(2), &["nope.md"]);
    assert_eq!(sandbox.json(&["ps"]), json!([]));
}
