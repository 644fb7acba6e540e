//! Retries, backoff and timeouts.

use super::*;

fn fails_with(message: &str) -> String {
    format!("echo '{message}' >&2; exit 1")
}

fn pauses(progress: &str) -> Vec<&str> {
    progress.lines().filter_map(|line| line.split_once(" again in ")).map(|(_, pause)| pause).collect()
}

#[test]
fn a_failed_call_is_retried_as_the_policy_says() {
    for (retries, code) in [(1, 1), (2, 0)] {
        let crash = fails_with("request 8a401c-4030 was lost");
        let sandbox = team(&[("risk", &[crash.clone(), crash, approves()])], "");
        sandbox.set_policy(&format!("max_retries: {retries}, backoff_secs: 0.01"));
        let progress = sandbox.go(&[]).fails(code);
        holds(&progress, &["was lost"]);
        assert_eq!((pauses(&progress), sandbox.calls("risk")), (vec!["0.01 s"; retries], retries + 1));
    }
}

#[test]
fn a_failure_with_no_output_ends_at_its_status() {
    let sandbox = team(&[("risk", &["exit 7".into()])], "");
    sandbox.set_policy("max_retries: 0");
    let progress = sandbox.go(&[]).fails(1);
    holds(&progress, &["exit status: 7"]);
    assert!(!progress.contains("exit status: 7:"), "{progress}");
}

#[test]
fn a_rate_limit_doubles_the_pause() {
    let sandbox = team(&[("risk", &[fails_with("429 Too Many Requests")])], "");
    sandbox.set_policy("max_retries: 3, backoff_secs: 0.01");
    assert_eq!(pauses(&sandbox.go(&[]).fails(1)), ["0.01 s", "0.02 s", "0.04 s"]);
}

#[test]
fn an_approval_from_a_command_that_fails_does_not_count() {
    let sandbox = team(&[("risk", &[format!("{}; exit 1", approves())])], "");
    sandbox.set_policy("max_retries: 0");
    sandbox.go(&[]).fails(1);
}

#[test]
fn a_silent_agent_times_out_with_its_children() {
    let sandbox = team(&[("risk", &[HANGS.into()])], "");
    sandbox.set_policy("max_retries: 0, idle_timeout_secs: 2");
    holds(&sandbox.go(&[]).fails(1), &["risk failed", "silent for 2 s"]);
    eventually("the group to end", || sandbox.survivors() == 0);
}

#[test]
fn an_agent_that_never_stops_talking_times_out() {
    let sandbox = team(&[("risk", &["while :; do echo thinking; sleep 0.05; done".into()])], "");
    sandbox.set_policy("total_timeout_secs: 2");
    holds(&sandbox.go(&[]).fails(1), &["risk failed", "timed out after 2 s"]);
    assert_eq!(sandbox.calls("risk"), 1);
}

#[test]
fn a_child_that_an_agent_leaves_behind_neither_blocks_nor_survives() {
    let sandbox = team(&[("risk", &[format!("sleep 300 & echo $$ $! > ~/pids; {}", approves())])], "");
    sandbox.go(&[]).ok();
    eventually("the group to end", || sandbox.survivors() == 0);
}

#[test]
fn after_a_failure_only_the_failed_reviewer_is_asked_again() {
    let sandbox = team(&[("risk", &[fails_with("401 Unauthorized"), approves()]), ("tests", &[approves()])], "");
    sandbox.go(&[]).fails(1);
    sandbox.go_on("clock").ok();
    assert_eq!(["writer", "risk", "tests"].map(|name| sandbox.calls(name)), [1, 2, 1]);
}

#[test]
fn a_missing_agent_exits_127_before_any_call() {
    holds(&Sandbox::new().go(&[]).fails(127), &["no agent is installed"]);
    let sandbox = team(&[("risk", &[approves()])], "");
    fs::remove_file(sandbox.path("bin/risk")).unwrap();
    holds(&sandbox.go(&[]).fails(127), &["`risk`"]);
    assert_eq!(sandbox.calls("writer"), 0);
}
