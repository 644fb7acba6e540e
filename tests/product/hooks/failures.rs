//! Nothing but a person's approval approves, and no failure loses what they said.

use super::*;

#[test]
fn a_timeout_says_nothing_or_sends_the_comments_so_far() {
    for agent in each_agent() {
        assert_eq!(agent.start(PLAN, "--timeout 0").answer(), Value::Null);
        agent.person("comment", &["v1", "-m", "Too short"]);
        assert!(agent.refusal(agent.start(PLAN, "--timeout 0").answer()).contains("Too short"));
        assert_eq!(agent.start(PLAN, "--timeout 0").answer(), Value::Null);
    }
}

#[test]
fn a_timeout_during_a_review_sends_its_comments_and_edits() {
    let agent = Agent::new(Claude);
    let (hook, mut review) = (agent.propose(PLAN), agent.review());
    review.press("f").types("Too short").press("enter").sees("┃ Too short");
    review.press("e ctrl+e").types(" by email").press("enter");
    eventually("the edit to be kept", || agent.person("revise", &["v1"]).contains("by email"));
    agent.kill_hook();
    hook.end();
    let brief = agent.refusal(agent.start(PLAN, "--timeout 0").answer());
    assert!(brief.contains("Too short") && brief.contains("# Add login by email"), "{brief}");
}

#[test]
fn what_was_said_to_a_killed_hook_reaches_the_next() {
    for agent in each_agent() {
        let (hook, mut review) = (agent.propose(PLAN), agent.review());
        review.press("f").types("Too short").press("enter").sees("┃ Too short");
        agent.kill_hook();
        assert_eq!((hook.end().out.as_str(), agent.is_waiting()), ("", false));
        review.press("e ctrl+e").types(" by email").press("enter").sees("by email").press("q").ends();
        let brief = agent.refusal(agent.start(PLAN, "--timeout 0").answer());
        assert!(brief.contains("Too short") && brief.contains("# Add login by email"), "{brief}");
        assert_eq!(agent.latest(), [2]);
    }
}

#[test]
fn a_review_that_is_killed_still_reaches_the_agent() {
    let agent = Agent::new(Claude);
    let (hook, mut review) = (agent.propose(PLAN), agent.review());
    review.press("f").types("Too short").press("enter").sees("┃ Too short").signal(&agent.s, "KILL");
    assert!(agent.refusal(hook.answer()).contains("Too short"));
}

#[test]
fn the_hook_ends_with_its_agent() {
    let agent = Agent::new(Claude);
    drop(agent.propose(PLAN));
    eventually("the hook to end", || !agent.is_waiting());
}

#[test]
fn an_agents_own_approval_does_not_count() {
    for agent in each_agent() {
        let hook = agent.propose(PLAN);
        agent.s.with_env("CLAUDECODE", "1").planx(&["approve", &agent.plans()[0].0, "v1"]).ok();
        agent.kill_hook();
        assert_eq!(hook.end().out, "");
        assert_eq!(agent.start(PLAN, "--timeout 0").answer(), Value::Null);
    }
}

/// Exit code 2 would block the agent's tool.
#[test]
fn a_bad_payload_fails_without_an_answer() {
    for agent in each_agent() {
        let mut planless = agent.payload.clone();
        planless["tool_input"] = json!({});
        for payload in ["", "{", "[]", "{}", &planless.to_string()] {
            let ran = agent.send(payload, "").end();
            assert_eq!((ran.code, ran.out.as_str()), (1, ""), "{payload}: {}", ran.err);
        }
        agent.start(" \n", "").end().fails(1);
        assert_eq!(agent.plans(), []);
    }
}

#[test]
fn outside_a_repository_the_agents_own_dialog_decides() {
    let agent = Agent::new(Claude);
    std::fs::remove_dir_all(agent.s.dir.join(".git")).unwrap();
    let ran = agent.start(PLAN, "").end();
    assert_eq!((ran.code, ran.out.as_str()), (1, ""));
}
