//! Runs in the background, stopping them, and taking them up again.

use super::*;

fn status(sandbox: &Sandbox) -> Value {
    sandbox.json(&["ps"])[0]["status"].clone()
}

#[test]
fn a_background_run_is_listed_followed_and_read() {
    let sandbox = team(&[("risk", &[format!("{}; {}", awaits("go"), rejects())])], "");
    let run = sandbox.json(&["run", "Keep time", "--bg", "--name", "clock", "--max-iterations", "1"]);
    let id = run["id"].as_str().unwrap();
    eventually("the review", || sandbox.calls("risk") == 1);
    holds(&sandbox.planx(&["ps"]).ok(), &[id, "running", "reviewing", "clock v1"]);
    holds(&sandbox.go_on("clock").fails(1), &[id, "planx stop"]);
    assert_eq!(sandbox.json(&["ps", "--clean"])["removed"], 0);
    let follower = sandbox.command("planx", &["connect", "clock"]).spawn().unwrap();
    sandbox.write(sandbox.home.join("go"), "");
    holds(&Ran::from(follower.wait_with_output().unwrap()).fails(3), &["planning", "risk: asks for changes"]);
    holds(
        &sandbox.planx(&["convo", "clock"]).ok(),
        &["prompt to writer", "Keep time", "reply from risk", "Log it too"],
    );
    assert_eq!(sandbox.json(&["convo", id])[2]["text"], sandbox.prompt("risk", 1));
    assert_eq!(sandbox.json(&["ps", "--clean", "--older-than", "1"])["removed"], 0);
    assert_eq!(sandbox.json(&["ps", "--clean", "--older-than", "0"])["removed"], 1);
    assert_eq!((sandbox.json(&["ps"]), sandbox.latest_text()), (json!([]), PLAN.into()));
}

#[test]
fn stop_ends_the_whole_process_group() {
    let sandbox = team(&[("risk", &[format!("trap '' TERM INT HUP; {HANGS}")])], "");
    sandbox.planx(&["run", "Keep time", "--bg"]).ok();
    sandbox.until_hanging();
    assert_eq!(sandbox.survivors(), 2);
    assert_eq!(sandbox.json(&["stop"])["status"], "stopped");
    eventually("the group to end", || sandbox.survivors() == 0);
}

#[test]
fn stop_cuts_a_pause_short() {
    let sandbox = team(&[("risk", &["exit 1".into()])], "");
    sandbox.set_policy("backoff_secs: 300");
    sandbox.planx(&["run", "Keep time", "--bg"]).ok();
    eventually("the failure", || sandbox.planx(&["convo"]).ok().contains("reply from risk"));
    assert_eq!(sandbox.json(&["stop"])["status"], "stopped");
}

/// Signals a run once an agent hangs and `is_ready`.
fn interrupt(sandbox: &Sandbox, signal: &str, is_ready: impl Fn() -> bool) -> Ran {
    let run = sandbox.command("planx", &RUN).spawn().unwrap();
    sandbox.until_hanging();
    eventually("the other calls", is_ready);
    sandbox.run("sh", &["-c", &format!("kill -{signal} {}", run.id())]).ok();
    run.wait_with_output().unwrap().into()
}

#[test]
fn continue_repeats_no_finished_call() {
    for (signal, code, ended) in [("INT", 1, "stopped"), ("KILL", -1, "interrupted")] {
        let sandbox = team(&[("quick", &[rejects(), approves()]), ("slow", &[HANGS.into(), approves()])], "");
        interrupt(&sandbox, signal, || sandbox.json(&["comments", "clock"]) != json!([])).fails(code);
        assert_eq!(status(&sandbox), ended);
        sandbox.go_on("clock").ok();
        assert_eq!(["writer", "quick", "slow"].map(|name| sandbox.calls(name)), [2, 2, 3], "{signal}");
        holds(&sandbox.prompt("writer", 2), &["Keep time", "Log it too"]);
        eventually("the group to end", || sandbox.survivors() == 0);
    }
}

#[test]
fn a_run_killed_before_it_has_a_plan_keeps_its_objective() {
    let sandbox = team(&[("risk", &[approves()])], "");
    sandbox.agent("writer", &[HANGS.into(), says(PLAN)]);
    interrupt(&sandbox, "KILL", || true);
    sandbox.go_on("clock").ok();
    holds(&sandbox.prompt("writer", 2), &["Keep time"]);
    assert_eq!(sandbox.latest_text(), PLAN);
    eventually("the group to end", || sandbox.survivors() == 0);
}

#[test]
fn a_kill_buys_no_extra_round() {
    let sandbox = team(&[("risk", &[rejects()])], "");
    sandbox.agent("writer", &[says(PLAN), says(&revised(1)), HANGS.into(), says(&revised(2))]);
    interrupt(&sandbox, "KILL", || true);
    sandbox.go_on("clock").fails(3);
    assert_eq!([sandbox.calls("writer"), sandbox.calls("risk")], [4, 3]);
}

#[test]
fn killing_planx_ends_its_agents() {
    let turn = format!("trap '' TERM INT HUP; kill -TERM 0; {HANGS}");
    let sandbox = team(&[("risk", &[turn])], "");
    interrupt(&sandbox, "KILL", || sandbox.survivors() == 2);
    eventually("the group to end", || sandbox.survivors() == 0);
}
