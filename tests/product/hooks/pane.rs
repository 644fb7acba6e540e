//! The pane that a hook opens for its review, in stub multiplexers.

use super::*;

/// An agent in a multiplexer. The stub gives `state` when it is asked about its panes, and records any other call.
fn within(program: &str, variables: &[(&str, &str)], state: &str) -> Agent {
    let mut agent = Agent::new(Claude);
    agent.s.stub(
        program,
        &format!(
            "case \"$*\" in display-message*|*list-clients*) echo '{state}'; : > ~/queried; exit;; esac\n\
             printf '%s\\n' \"agent=$CLAUDECODE\" \"$@\" > ~/pane"
        ),
    );
    for (name, value) in variables {
        agent.s = agent.s.with_env(name, value);
    }
    agent
}

fn in_tmux() -> Agent {
    within("tmux", &[("TMUX", "stub"), ("TMUX_PANE", "%3")], "1 0")
}

/// What the multiplexer was told: its own arguments as a line, and the command for the pane.
fn opened(agent: &Agent) -> (String, Vec<String>) {
    let told = || std::fs::read_to_string(agent.s.home.join("pane")).unwrap_or_default();
    eventually("a pane to be opened", || told().ends_with("v1\n"));
    let mut words: Vec<String> = told().lines().map(String::from).collect();
    let command = words.split_off(words.iter().position(|word| word.ends_with("/env")).unwrap());
    (words.join(" "), command)
}

fn run_pane(agent: &Agent) -> Terminal {
    let (_, command) = opened(agent);
    let args: Vec<&str> = command[1..].iter().map(String::as_str).collect();
    // As if a hand-off had started the multiplexer.
    let server = agent.s.cd(&agent.s.home).with_env("PLANX_AGENT", "tmux");
    let mut pane = Terminal::start(&server, &command[0], &args, (100, 35));
    pane.sees("is waiting").sees("ctrl+r");
    pane
}

#[test]
fn keys_typed_for_something_else_decide_nothing() {
    let agent = in_tmux();
    let hook = agent.propose(PLAN);
    let mut pane = run_pane(&agent);
    pane.types("a quick fix, thanks").press("enter a enter esc ctrl+c q s 1 tab x").paste("a\nq");
    pane.press("ctrl+r").sees("a approves");
    assert!(agent.is_waiting());
    assert_eq!(agent.s.json(&["comments", &agent.plans()[0].0]), json!([]));
    pane.press("a").ends();
    assert_eq!(agent.approved(hook.answer()), PLAN);
}

#[test]
fn a_pane_that_nobody_used_closes_with_the_hook_and_leaves_the_plan_unread() {
    let agent = in_tmux();
    let _hook = agent.propose(PLAN);
    let mut pane = run_pane(&agent);
    agent.kill_hook();
    pane.ends();
    assert_eq!(agent.s.json(&["list"])[0]["state"], "new");
}

#[test]
fn each_multiplexer_opens_it_at_the_agents_pane_and_without_the_agents_variables() {
    let wezterm = within("wezterm", &[("WEZTERM_PANE", "3")], r#"[{"focused_pane_id": 3}]"#);
    let kitty = within("kitten", &[("KITTY_LISTEN_ON", "stub"), ("KITTY_WINDOW_ID", "3")], "");
    for (mut agent, options) in [
        (in_tmux(), "split-window -Z -t %3 --"),
        (within("zellij", &[("ZELLIJ", "0")], ""), "run --in-place --close-on-exit --"),
        (wezterm, "cli split-pane --pane-id 3 --"),
        (kitty, "@ launch --type=window --keep-focus --match window_id:3"),
    ] {
        agent.s = agent.s.with_env("CLAUDECODE", "1");
        let _hook = agent.propose(PLAN);
        let (told, command) = opened(&agent);
        assert_eq!(told, format!("agent= {options}"));
        assert_eq!(command[4], "--locked");
    }
}

#[test]
fn without_a_pane_the_hook_goes_on_waiting() {
    let broken = within("tmux", &[("TMUX", "stub"), ("TMUX_PANE", "%3")], "");
    let user_is_elsewhere = within("wezterm", &[("WEZTERM_PANE", "3")], r#"[{"focused_pane_id": 4}]"#);
    for agent in [broken, user_is_elsewhere] {
        let hook = agent.propose(PLAN);
        eventually("the multiplexer to be asked", || agent.s.home.join("queried").exists());
        agent.person("approve", &["v1"]);
        assert_eq!(agent.approved(hook.answer()), PLAN);
        assert!(!agent.s.home.join("pane").exists());
    }
}
