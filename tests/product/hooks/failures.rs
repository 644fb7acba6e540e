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
fn a_review_is_said_to_have_gone_only_if_the_hook_answered() {
    let agent = Agent::new(Claude);
    let hook = agent.propose(PLAN);
    let mut review = agent.review();
    review.press("f").types("Too short").press("enter").sees("┃ Too short");
    agent.s.run("sh", &["-c", "kill -STOP $(cat \"$HOME/hook.pid\")"]).ok();
    review.press("q");
    eventually("the review to be stored", || agent.s.run("git", &["log", "--all", "-p"]).ok().contains("Too short"));
    agent.kill_hook();
    review.sees("did not get");
    assert_eq!(hook.end().out, "");

    let hook = agent.start(REVISED, "");
    eventually("the hook to wait", || agent.is_waiting());
    let mut review = agent.review();
    review.press("f").types("Still short").press("enter").sees("┃ Still short");
    review.press("q").sees("has gone to");
    assert!(agent.refusal(hook.answer()).contains("Still short"));
}

#[test]
fn an_approval_is_not_said_to_have_gone_if_the_hook_fails_to_answer() {
    let agent = Agent::new(Gemini);
    let hook = agent.propose(PLAN);
    // The edited plan is to be written here.
    let plan_file = agent.s.home.join("login.md");
    std::fs::remove_file(&plan_file).unwrap();
    std::fs::create_dir(&plan_file).unwrap();
    let mut review = agent.review();
    review.press("e ctrl+e").types(" by email").press("enter").sees("by email");
    review.press("a").sees("did not get");
    hook.end().fails(1);
    assert!(agent.person("show", &["approved"]).contains("by email"));
}

#[test]
fn a_hand_off_says_whether_anything_went_to_the_agent() {
    let agent = Agent::new(Claude);
    let hook = agent.propose(PLAN);
    assert!(!agent.person("handoff", &["v1", "revise"]).contains("Sent"));
    assert_eq!(hook.answer(), Value::Null);

    let hook = agent.propose(PLAN);
    agent.person("comment", &["v1", "-m", "Too short"]);
    assert!(agent.person("handoff", &["v1", "revise", "--print"]).contains("planx revise"));
    assert!(agent.person("handoff", &["v1", "revise"]).contains("Sent"));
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
