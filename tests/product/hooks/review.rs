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
        review.press("e ctrl+e").types(" by email").press("enter").sees("by email").press("a").ends();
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

#[test]
fn a_pane_opens_on_the_version_without_the_agents_variables() {
    let mut agent = Agent::new(Claude);
    agent.s.stub("tmux", r#"printf '%s\n' "agent=$CLAUDECODE" "$@" > "$HOME/pane""#);
    let (person, pane) = (agent.s.clone(), agent.s.home.join("pane"));
    agent.s = person.with_env("TMUX", "stub").with_env("CLAUDECODE", "1");
    let hook = agent.propose(PLAN);
    let asked = || std::fs::read_to_string(&pane).unwrap_or_default();
    eventually("tmux to be run", || asked().ends_with("v1\n"));
    let asked = asked();
    let (options, command) = asked.split_once("\n--\n").unwrap();
    assert!(options.starts_with("agent=\nsplit-window"), "{options}");
    let words: Vec<&str> = command.lines().collect();
    Terminal::start(&person.cd(&person.home), words[0], &words[1..], (100, 35)).sees("is waiting").press("a").ends();
    assert_eq!(agent.approved(hook.answer()), PLAN);
}

#[test]
fn a_pane_that_fails_leaves_the_hook_waiting() {
    let mut agent = Agent::new(Claude);
    agent.s.stub("tmux", "echo no server; mkdir \"$HOME/tried\"; exit 1");
    agent.s = agent.s.with_env("TMUX", "stub");
    let hook = agent.propose(PLAN);
    eventually("tmux to be run", || agent.s.home.join("tried").exists());
    agent.person("approve", &["v1"]);
    assert_eq!(agent.approved(hook.answer()), PLAN);
}

#[test]
fn other_multiplexers_are_asked_for_a_pane_too() {
    for (variable, program) in [("ZELLIJ", "zellij"), ("WEZTERM_PANE", "wezterm"), ("KITTY_LISTEN_ON", "kitten")] {
        let mut agent = Agent::new(Claude);
        agent.s.stub(program, r#"echo "$*" > "$HOME/pane""#);
        agent.s = agent.s.with_env(variable, "0");
        let (_hook, pane) = (agent.propose(PLAN), agent.s.home.join("pane"));
        let review = format!("planx -C {} {} v1\n", agent.s.dir.display(), agent.plans()[0].0);
        eventually(program, || std::fs::read_to_string(&pane).is_ok_and(|asked| asked.ends_with(&review)));
    }
}
