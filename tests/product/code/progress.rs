use super::*;
use std::io::{BufRead, BufReader, Write};

pub fn done(s: &Sandbox) -> Vec<bool> {
    s.data("status p")["task_list"].as_array().unwrap().iter().map(|task| task["done"] == true).collect()
}

#[test]
fn a_done_task_is_a_note_that_shows_everywhere() {
    let s = project();
    let tip = s.git(&["rev-parse", "refs/planx/p"]);
    s.shell("planx execute p v1; planx done p 2");
    assert_eq!(s.git(&["rev-parse", "refs/planx/p"]), tip);
    let status = s.data("status p");
    assert_eq!([&status["tasks"]["done"], &status["tasks"]["total"]], [1, 3]);
    let items = status["tasks"]["items"].as_array().unwrap();
    assert_eq!(items.len(), 3);
    assert_eq!(items[0]["done"], false);
    assert_eq!(items[1], json!({"number": 2, "text": status["task_list"][1]["text"], "done": true}));
    for told in [s.ok("status p"), s.ok("execute p v1 --no-mark")] {
        has(&told, &["1. [ ] Read the stored time", "2. [x] Refuse an earlier time"]);
    }
    s.screen(&[]).sees_row(&["Guard the clock", "1/3"]);
    s.screen(&["p"]).sees("1/3 tasks");
    assert_eq!(done(&s.publish().cloned_by("other")), [false, true, false]);
}

#[test]
fn status_lists_each_standing_approval_by_a_person_once() {
    let s = project();
    s.with_env("PLANX_AGENT", "codex").ok("approve p v1");
    assert_eq!(s.data("status p")["approvals"], json!([]));

    s.ok("approve p v1");
    s.ok("approve p v1 -m again");
    let identity = s.git(&["var", "GIT_AUTHOR_IDENT"]);
    let (name, rest) = identity.split_once(" <").unwrap();
    let (email, _) = rest.split_once('>').unwrap();
    let expected = json!([{"name": name, "email": email, "version": 1, "signed": false}]);
    assert_eq!(s.data("status p")["approvals"], expected);
    assert_eq!(s.publish().cloned_by("other").data("status p")["approvals"], expected);

    s.ok("approve p v1 --withdraw");
    assert_eq!(s.data("status p")["approvals"], json!([]));
}

#[test]
fn the_last_task_makes_a_plan_built_and_can_be_taken_back() {
    let s = project();
    for (line, state) in [("done p 1 2", "building"), ("done p 3", "built"), ("done p 3 --undo", "building")] {
        s.ok(line);
        assert_eq!(s.data("status p")["state"], state, "{line}");
    }
    for line in ["done p 0", "done p 4", "done p 3 4"] {
        s.line(line).fails(2);
    }
    assert_eq!(done(&s), [true, true, false]);
}

#[test]
fn taking_back_the_only_mark_restores_the_state_before_it() {
    let s = project();
    s.ok("approve p v1");
    for (line, state) in [("done p 1 2 3", "built"), ("done p 1 2 --undo", "building"), ("done p 3 --undo", "approved")]
    {
        s.ok(line);
        assert_eq!(s.data("status p")["state"], state, "{line}");
    }
}

#[test]
fn a_built_plans_own_changes_are_not_drift() {
    let s = project();
    s.write("src/clock.rs", "// guarded\n");
    assert_eq!(s.data("status p")["drift"][0]["path"], "src/clock.rs");
    s.ok("done p 1 2 3");
    assert_eq!(s.data("status p")["drift"], json!([]));
}

#[test]
fn progress_follows_a_task_but_not_its_replacement() {
    let s = project();
    s.ok("done p 1 3");
    let moved = PLAN.replace("- [ ] Read the stored time", "- [ ] Add a test\n- [ ] Read the stored time first");
    s.capture(&moved, &["--plan-id", "p"]);
    assert_eq!(done(&s), [false, true, false, true]);
    s.capture(&moved.replace("Log each refusal", "Email the operator"), &["--plan-id", "p"]);
    assert_eq!(done(&s), [false, true, false, false]);
    s.ok("done p 2 --in v1");
    assert_eq!(done(&s), [false, true, true, false]);
}

#[test]
fn the_mcp_tool_records_a_task() {
    let s = project();
    let mut server = s.command("planx", &["mcp"]).stdin(std::process::Stdio::piped()).spawn().unwrap();
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "e", "version": "1"}});
    let call = json!({"name": "done", "arguments": {"plan_id": "p", "version": 1, "task": 3}});
    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
    for (id, (method, params)) in [("initialize", client), ("tools/call", call)].into_iter().enumerate() {
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        writeln!(server.stdin.as_ref().unwrap(), "{request}").unwrap();
        has(&answers.next().unwrap().unwrap(), &["\"result\""]);
    }
    server.wait().unwrap();
    assert_eq!(done(&s), [false, false, true]);
}

#[test]
fn a_builders_marks_outlive_its_failure_and_brief_the_next_one() {
    let s = approved("echo $call > src/guard.rs; echo '[DONE:1] [DONE:9]'; [ $call = 2 ] && echo '[DONE:2][DONE:3]'");
    s.line("build p v1").fails(1);
    assert_eq!(done(&s), [true, false, false]);
    s.ok("build p v1");
    has(&s.asked("builder", 2), &["1. [x] Read", "2. [ ] Refuse"]);
    assert_eq!((done(&s), &s.data("status p")["state"]), (vec![true; 3], &json!("building")));
}
