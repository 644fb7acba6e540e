//! What the hook stores, and what it tells each agent.

use super::*;

#[test]
fn requested_changes_go_back_as_the_brief() {
    for agent in each_agent() {
        let hook = agent.propose(PLAN);
        agent.ask_for("v1", "Which fields?");
        let brief = agent.refusal(hook.answer());
        assert!(
            !brief.contains(PLAN) && brief.contains("Which fields?") && !brief.contains("planx capture"),
            "{brief}"
        );
    }
}

#[test]
fn comments_from_the_command_line_go_back_unasked() {
    let agent = Agent::new(Claude);
    let hook = agent.propose(PLAN);
    agent.person("comment", &["v1", "-m", "Too short"]);
    assert!(agent.refusal(hook.answer()).contains("Too short"));
}

#[test]
fn a_plain_approval_changes_nothing() {
    for agent in each_agent() {
        let hook = agent.propose(PLAN);
        agent.person("approve", &["v1"]);
        match agent.vendor {
            Codex => assert_eq!(hook.answer(), Value::Null),
            _ => assert_eq!(agent.approved(hook.answer()), PLAN),
        }
    }
}

#[test]
fn an_approval_carries_its_note() {
    for agent in each_agent() {
        let hook = agent.propose(PLAN);
        agent.person("approve", &["v1", "-m", "Keep it small"]);
        let plan = agent.approved(hook.answer());
        assert!(plan.contains("Keep it small"), "{plan}");
        // Only Codex's own copy of the plan is not replaced by the answer.
        assert_eq!(plan.contains(PLAN), agent.vendor != Codex, "{plan}");
    }
}

#[test]
fn claudes_earlier_event_is_answered_in_its_own_form() {
    let agent = Agent::new(Claude).sending("claude-hook-pretooluse.json");
    let hook = agent.propose(PLAN);
    agent.ask_for("v1", "Which fields?");
    let answer = &hook.answer()["hookSpecificOutput"];
    assert_eq!(answer["permissionDecision"], "deny");
    assert!(answer["permissionDecisionReason"].as_str().unwrap().contains("Which fields?"));
    let hook = agent.propose("# Add login\n\n1. Write a form with a name\n");
    agent.person("approve", &["v2"]);
    let answer = &hook.answer()["hookSpecificOutput"];
    assert_eq!([&answer["hookEventName"], &answer["permissionDecision"]], ["PreToolUse", "allow"]);
    assert!(answer["updatedInput"]["plan"].as_str().unwrap().contains("with a name"));
}

#[test]
fn capture_only_records_the_agent_and_never_waits() {
    for agent in each_agent() {
        agent.store(PLAN);
        let (name, session) = (agent.vendor.name(), agent.payload["session_id"].as_str().unwrap());
        let trailers = format!("Planx-Source: {name}\nPlanx-Session: {session}\nPlanx-Launch: [\"--model\",\"m1\"]\n");
        assert!(agent.s.git(&["log", "--format=%B", "refs/planx"]).contains(&trailers));
        assert_eq!(agent.person("show", &["v1", "--plain"]), PLAN);
        assert!(agent.person("handoff", &["v1", "revise", "--print"]).contains(session));
    }
}

#[test]
fn the_skills_stub_is_not_captured() {
    for agent in each_agent() {
        assert_eq!(agent.start(&format!("{}\n", planx::agent::PLAN_MODE_STUB), "").answer(), Value::Null);
        assert_eq!(agent.plans(), []);
    }
}

#[test]
fn codex_is_answered_once_for_a_plan_and_never_for_a_turn_without_one() {
    let mut agent = Agent::new(Codex);
    assert_eq!(agent.start(PLAN, "--timeout 0").answer(), Value::Null);
    assert_eq!(agent.send(&agent.payload.to_string(), "").answer(), Value::Null);
    agent.payload["turn_id"] = "a later turn".into();
    assert_eq!(agent.start(REVISED, "").answer(), Value::Null);
    assert_eq!(agent.latest(), [1]);
}

#[test]
fn an_answer_in_claudes_own_dialog_ends_the_wait_and_approves_nothing() {
    let agent = Agent::new(Claude);
    let hook = agent.propose(PLAN);
    assert_eq!(agent.sending("claude-hook-posttooluse.json").start(PLAN, "").answer(), Value::Null);
    assert_eq!(hook.answer(), Value::Null);
    assert_eq!((agent.latest(), &agent.s.json(&["list"])[0]["state"]), (vec![1], &json!("new")));
}

#[test]
fn an_amended_plan_that_comes_back_is_not_a_new_version() {
    for (vendor, after) in [(Claude, "claude-hook-posttooluse.json"), (Gemini, "gemini-hook-aftertool.json")] {
        let agent = Agent::new(vendor);
        let hook = agent.propose(PLAN);
        agent.person("approve", &["v1", "-m", "Keep it small"]);
        agent.sending(after).store(&agent.approved(hook.answer()));
        assert_eq!(agent.latest(), [1]);
    }
}

#[test]
fn a_long_plan_is_approved_in_a_short_answer_that_is_no_new_version() {
    let plan = format!("{PLAN}{}", "\nCheck the password against its stored hash.\n".repeat(500));
    let path = regex::Regex::new(r"/\S+\.md").unwrap();
    for (vendor, after) in [(Claude, "claude-hook-posttooluse.json"), (Gemini, "gemini-hook-aftertool.json")] {
        let agent = Agent::new(vendor);
        let hook = agent.propose(&plan);
        agent.person("approve", &["v1", "-m", "Keep it small"]);
        let answer = hook.answer();
        assert!(answer.to_string().len() < 1_500, "{answer}");
        let approved = agent.approved(answer);
        assert!(approved[..approved.len().min(1_500)].contains("Keep it small"), "{approved}");
        let copy = path.find(&approved);
        let text = copy.map_or(approved.clone(), |path| std::fs::read_to_string(path.as_str()).unwrap());
        assert!(text.ends_with(&plan));
        agent.sending(after).store(&approved);
        assert_eq!(agent.latest(), [1]);
    }
}

#[test]
fn what_an_agent_adds_to_an_amended_plan_is_kept() {
    let agent = Agent::new(Claude);
    let hook = agent.propose(PLAN);
    agent.person("approve", &["v1", "-m", "Keep it small"]);
    let amended = agent.approved(hook.answer());
    agent.store(&format!("{amended}2. Add a step\n"));
    assert_eq!(agent.person("show", &["v2", "--plain"]), format!("{PLAN}2. Add a step\n"));
    agent.store(&amended.replace("small", "small\n\n2. Inside the review"));
    assert!(agent.person("show", &["v3", "--plain"]).contains("Inside the review"));
}

#[test]
fn only_what_is_said_in_this_clone_answers_a_hook() {
    let agent = Agent::new(Claude);
    let hook = agent.propose(PLAN);
    let (id, other) = (agent.plans().remove(0).0, agent.s.person("other"));
    other.git(&["clone", "-q", agent.s.dir.to_str().unwrap(), "."]);
    other.planx(&["pull"]).ok();
    // A hand-off records that they have ended a review.
    Terminal::start(&other, "planx", &[&id], (100, 35)).sees(" quit").press("s").sees("Hand off").press("4").ends();
    other.planx(&["comment", &id, "v1", "-m", "Use Go"]).ok();
    assert!(other.planx(&["log", &id]).ok().contains("review "));
    agent.s.git(&["remote", "add", "origin", other.dir.to_str().unwrap()]);
    agent.s.planx(&["pull"]).ok();
    // Comments that count go to the agent after three quiet seconds, so the wait must be seen to outlast that.
    std::thread::sleep(Duration::from_secs(5));
    assert!(agent.is_waiting());
    // An agent's hook may run under another git identity than the person.
    let person = agent.s.with_env("GIT_AUTHOR_NAME", "By another name");
    person.planx(&["comment", &id, "v1", "-m", "Or Rust"]).ok();
    person.planx(&["handoff", &id, "v1", "revise"]).ok();
    let brief = agent.refusal(hook.answer());
    assert!(brief.contains("Use Go") && brief.contains("Or Rust"), "{brief}");
}
