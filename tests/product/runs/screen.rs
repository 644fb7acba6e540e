//! The live screen, and the person's review after it.

use super::*;
use crate::terminal::Terminal;

fn start(sandbox: &Sandbox) -> Terminal {
    Terminal::start(sandbox, "planx", &["run", "Keep time", "--name", "clock"], (110, 35))
}

#[test]
fn the_screen_shows_each_stream_and_then_the_person_accepts() {
    let thinks = |thought| [format!("echo {thought}; {}; {}", awaits("go"), approves())];
    let sandbox = team(&[("risk", &thinks("Weighing the risks")), ("tests", &thinks("Counting the tests"))], "");
    sandbox.agent("claude", &[streams::streams("claude", PLAN)]);
    sandbox.configure(
        "agents: {risk: {command: risk}, tests: {command: tests}}\n\
         workflow: {planning: claude, reviewing: {agents: [risk, tests]}}",
    );
    let mut terminal = start(&sandbox);
    terminal.sees_row(&["reviewing", "round 1 of 3", "120 tokens", "$0.001"]).sees_row(&["✓", "claude", "wrote"]);
    terminal.sees("Weighing the risks").sees("Counting the tests").sees_row(&["risk · reviewing · "]);
    sandbox.write(sandbox.home.join("go"), "");
    terminal.sees("The agents approve").sees("Read the stored time");
    assert_eq!(sandbox.json(&["status", "clock"])["state"], "new");
    terminal
        .press("a")
        .sees("enter approves")
        .press("enter")
        .sees("Approved v1")
        .press("s")
        .sees("Hand off clock v1")
        .press("esc")
        .lacks("Hand off clock");
    assert!(terminal.press("q").ends().is_restored());
    assert_eq!(sandbox.json(&["status", "clock"])["state"], "approved");
}

#[test]
fn declining_with_feedback_goes_round_again() {
    let sandbox = team(&[("risk", &[approves()])], "");
    let mut terminal = start(&sandbox);
    terminal.sees("The agents approve").press("n").types("Log each refusal").press("enter").sees("┃ Log each refusal");
    terminal.press("s").sees("Decline").press("enter").sees("Log refusal 1").sees("The agents approve");
    terminal.press("q").ends();
    holds(&sandbox.prompt("writer", 2), &["Keep time", "Log each refusal"]);
    assert_eq!((sandbox.latest_text(), sandbox.calls("risk")), (revised(1), 2));
}

#[test]
fn at_the_limit_the_person_can_send_it_round_again() {
    let sandbox = team(&[("risk", &[rejects(), rejects(), rejects(), approves()])], "");
    let mut terminal = start(&sandbox);
    terminal.sees("still ask for changes").press("s").sees("Decline").press("enter").sees("The agents approve");
    terminal.press("q").ends();
    assert_eq!(sandbox.latest_text(), revised(3));
}

#[test]
fn leaving_the_screen_keeps_the_run_and_ctrl_c_stops_it() {
    let sandbox = team(&[("risk", &[HANGS.into()])], "");
    start(&sandbox).sees("risk · reviewing").press("q").ends().sees("planx connect");
    sandbox.until_hanging();
    assert_eq!(sandbox.survivors(), 2);
    let mut terminal = Terminal::start(&sandbox, "planx", &["connect"], (110, 35));
    assert_eq!(terminal.sees("risk · reviewing").press("ctrl+c").exit_code(), 1);
    assert!(terminal.sees("planx run --continue clock").is_restored());
    eventually("the group to end", || sandbox.survivors() == 0);
}
