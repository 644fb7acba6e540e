//! Which plan a proposal belongs to.

use super::*;

const OTHER: &str = "# Speed up search\n\n1. Build an index of titles\n2. Measure queries\n";

#[test]
fn a_revision_is_the_next_version_and_another_task_is_a_new_plan() {
    for agent in each_agent() {
        [PLAN, REVISED, REVISED, OTHER].into_iter().for_each(|plan| agent.store(plan));
        assert_eq!(agent.latest(), [2, 1]);
        agent.store(&format!("{REVISED}3. Lock the account\n"));
        assert_eq!(agent.latest(), [3, 1]);
    }
}

#[test]
fn another_conversation_starts_its_own_plan() {
    let mut agent = Agent::new(Claude);
    agent.store(PLAN);
    agent.payload["session_id"] = "another".into();
    agent.store(REVISED);
    assert_eq!(agent.latest(), [1, 1]);
}

#[test]
fn the_answer_to_a_review_is_a_revision_however_much_it_changes() {
    let agent = Agent::new(Claude);
    let hook = agent.propose(PLAN);
    agent.ask_for("v1", "Start again");
    agent.refusal(hook.answer());
    agent.store("# Use single sign-on\n\n1. Register with the provider\n");
    assert_eq!(agent.latest(), [2]);
}

#[test]
fn a_task_after_an_approval_is_a_new_plan() {
    let agent = Agent::new(Claude);
    let hook = agent.propose(PLAN);
    agent.person("approve", &["v1", "-m", "Keep it small"]);
    agent.approved(hook.answer());
    agent.store(OTHER);
    assert_eq!(agent.latest(), [1, 1]);
}

#[test]
fn an_approval_does_not_pass_to_the_next_version() {
    let agent = Agent::new(Claude);
    agent.store(PLAN);
    agent.person("approve", &["v1"]);
    assert_eq!(agent.start(REVISED, "--timeout 0").answer(), Value::Null);
    assert_eq!(agent.latest(), [2]);
}

#[test]
fn a_later_proposal_takes_the_place_of_one_that_waits() {
    let agent = Agent::new(Claude);
    let (first, second) = (agent.propose(PLAN), agent.start(REVISED, ""));
    assert_eq!(first.answer(), Value::Null);
    agent.person("approve", &["v2"]);
    assert_eq!(agent.approved(second.answer()), REVISED);
}

#[test]
fn a_plan_that_is_renamed_during_the_wait_keeps_its_conversation() {
    let agent = Agent::new(Claude);
    let hook = agent.propose(PLAN);
    agent.person("mv", &["login"]);
    assert_eq!(hook.end().out, "");
    agent.store(REVISED);
    assert_eq!(agent.plans(), [("login".into(), 2)]);
}
