//! The review on a terminal, while a hook waits.

use super::*;

#[test]
fn quitting_sends_the_comments() {
    for agent in each_agent() {
        let hook = agent.propose(PLAN);
        agent.review().press("f").types("Too short").press("enter").sees("┃ Too short").press("q").ends();
        assert!(agent.refusal(hook.answer()).contains("Too short"));
    }
}

#[test]
fn quitting_with_nothing_said_leaves_it_to_the_agents_dialog() {
    for agent in each_agent() {
        let hook = agent.propose(PLAN);
        agent.review().press("q").ends();
        assert_eq!(hook.answer(), Value::Null);
    }
}

#[test]
fn approving_sends_the_edited_text_and_the_comments() {
    for agent in each_agent() {
        let (hook, mut review) = (agent.propose(PLAN), agent.review());
        review.press("f").types("Keep it small").press("enter").sees("┃ Keep it small");
        review.press("e ctrl+e").types(" by email").press("enter").sees("by email").press("a a").ends();
        let plan = agent.approved(hook.answer());
        assert!(plan.contains("# Add login by email\n") && plan.contains("Keep it small"), "{plan}");
        assert_eq!(agent.person("show", &["approved", "--plain"]), PLAN.replace("login", "login by email"));
    }
}

#[test]
fn the_hand_off_row_sends_an_edit_to_the_waiting_agent() {
    let agent = Agent::new(Claude);
    let (hook, mut review) = (agent.propose(PLAN), agent.review());
    review.press("e ctrl+e").types(" by email").press("enter").sees("by email");
    review.press("s").sees_row(&["1", "v2 to Claude Code, which is waiting"]).press("1").ends();
    assert!(agent.refusal(hook.answer()).contains("# Add login by email"));
}
