//! Which workflow file counts, its mistakes, and its packs.

use super::*;

fn roles(sandbox: &Sandbox, flags: &[&str]) -> String {
    let packs = sandbox.json(&[&["models"], flags].concat());
    packs.as_array().unwrap().iter().find(|pack| pack["selected"] == true).unwrap()["roles"].as_str().unwrap().into()
}

fn only(agent: &str) -> String {
    format!("agents:\n  {agent}: {{command: {agent}}}\n")
}

#[test]
fn with_no_file_the_installed_agents_take_the_roles() {
    for (installed, expected) in [
        (&["claude", "codex", "gemini"][..], "plans: codex; reviews: claude, codex; revises: claude;"),
        (&["gemini"], "plans: gemini; reviews: gemini; revises: gemini;"),
    ] {
        let sandbox = Sandbox::new();
        installed.iter().for_each(|name| sandbox.stub(name, ":"));
        holds(&roles(&sandbox, &[]), &[expected]);
    }
}

#[test]
fn every_agent_in_a_file_with_no_roles_reviews() {
    let sandbox = Sandbox::new();
    sandbox.configure("agents: {a: {command: a}, b: {command: b}, c: {command: c}}");
    holds(&roles(&sandbox, &[]), &["reviews: a, b, c;"]);
}

#[test]
fn a_file_is_read_as_people_save_and_paste_it() {
    let (sandbox, text) =
        (Sandbox::new(), "agents:\n  a:\n    command: a\nworkflow:\n  reviewing:\n    agents:\n      - a\n");
    for saved in [text.into(), format!("\u{feff}\r\n{}", text.replace('\n', "\r\n")), text.replace(' ', "\u{a0}")] {
        sandbox.configure(&saved);
        holds(&roles(&sandbox, &[]), &["plans: a; reviews: a;"]);
    }
}

#[test]
fn a_named_file_comes_before_the_repositorys_and_that_before_the_users() {
    let sandbox = Sandbox::new();
    sandbox.configure(&only("users"));
    sandbox.write("workflow.yaml", "jobs: {build: {}}\n");
    holds(&roles(&sandbox, &[]), &["plans: users"]);
    sandbox.write("workflow.yaml", only("repos"));
    sandbox.planx(&["trust"]).ok();
    holds(&roles(&sandbox.cd("src"), &[]), &["plans: repos"]);
    sandbox.write("other.yaml", only("named"));
    holds(&roles(&sandbox, &["--config", "other.yaml"]), &["plans: named"]);
}

#[test]
fn a_repositorys_file_runs_only_as_it_was_trusted() {
    let sandbox = Sandbox::new();
    sandbox.agent("solo", &[says(PLAN), approves()]);
    sandbox.write("workflow.yaml", only("solo"));
    holds(&sandbox.go(&[]).fails(1), &["planx trust"]);
    sandbox.with_env("CLAUDECODE", "1").planx(&["trust"]).fails(2);
    assert_eq!(sandbox.calls("solo"), 0);
    holds(&sandbox.planx(&["trust"]).ok(), &["solo runs: solo"]);
    sandbox.go(&[]).ok();
    sandbox.planx(&["trust", "--revoke"]).ok();
    sandbox.go_on("clock").fails(1);
    sandbox.planx(&["trust"]).ok();
    sandbox.write("workflow.yaml", only("solo") + "# changed\n");
    holds(&sandbox.go_on("clock").fails(1), &["planx trust"]);
    sandbox.planx(&["run", "--continue", "clock", "--config", "workflow.yaml"]).ok();
}

#[test]
fn a_mistake_has_its_file_and_line() {
    let sandbox = Sandbox::new();
    for (rest, line, word) in [
        ("workflow:\n  reviewing:\n    aggregation: most\n", 5, "majority"),
        ("workflow:\n  reviewing:\n    agents:\n      - a\n      - clade\n", 7, "clade"),
        ("workflow:\n  reviewing:\n    agents:\n      - a\n      - {agent: a}\n", 7, "two reviewers"),
        ("workflow:\n  reviewing:\n    agents: []\n", 5, "no reviewers"),
        ("workflow:\n  planning:\n    model: m\n    agent: nobody\n", 6, "nobody"),
        ("workflow:\n  max_iterations: 0\n", 4, "max_iterations"),
        ("workflow:\n\tplanning: a\n", 4, "token"),
        ("  b:\n    temperature: 1\n", 3, "neither"),
        ("  b: {model: m, base_url: 'http://127.0.0.1:1', args: [x]}\n", 3, "either"),
        ("  a: {command: other}\n", 2, "duplicate"),
    ] {
        sandbox.write("team.yaml", only("a") + rest);
        holds(&sandbox.go(&["--config", "team.yaml"]).fails(2), &[&format!("team.yaml:{line}:"), word]);
    }
}

#[test]
fn a_key_that_is_not_acted_on_is_named() {
    let sandbox = Sandbox::new();
    sandbox.agent("solo", &[says(PLAN), approves()]);
    sandbox.configure(
        "agents:\n  solo:\n    command: solo\n    allowed_tools: [Read]\nworkflow:\n  reviewing:\n    agents:\n      \
         - {agent: solo, max_turns: 4}\nverification:\n  enabled: true\n",
    );
    let named = [(4, "agents.solo.allowed_tools"), (8, "workflow.reviewing.agents.0.max_turns"), (9, "verification")];
    let warnings = sandbox.go(&[]).fails(0);
    for (line, key) in named {
        holds(&warnings, &[&format!("workflow.yaml:{line}: planx does not act on `{key}`")]);
    }
}

#[test]
fn a_reviewer_has_its_own_name_prompt_and_model() {
    let sandbox = team(&[("judge", &[format!("echo $PLANX_MODEL > ~/model; {}", rejects())])], "");
    sandbox.configure(
        "agents: {writer: {command: writer}, judge: {command: judge, args: [two words, 5]}}\nworkflow:\n  \
         max_iterations: 1\n  planning: writer\n  \
         reviewing: {agents: [{agent: judge, id: security, prompt: Look for leaks, model: large}]}\n",
    );
    sandbox.go(&[]).fails(3);
    holds(&sandbox.prompt("judge", 1), &["Look for leaks"]);
    holds(&sandbox.json(&["comments", "clock"])[0]["author"].to_string(), &["security"]);
    assert_eq!(sandbox.args("judge", 1), "two words 5");
    assert_eq!(fs::read_to_string(sandbox.home.join("model")).unwrap(), "large\n");
}

#[test]
fn packs_are_listed_and_selected() {
    let sandbox = team(&[("a", &[rejects()]), ("b", &[approves()])], "");
    sandbox.configure(
        "agents: {writer: {command: writer}, a: {command: a}, b: {command: b}}\n\
         workflow: {planning: writer, reviewing: {agents: [a]}, max_iterations: 1}\n\
         packs: {gentle: {reviewing: {agents: [b]}}}\n",
    );
    holds(&sandbox.planx(&["models"]).ok(), &["* default", "  gentle", "  claude"]);
    sandbox.planx(&["models", "harsh"]).fails(2);
    sandbox.planx(&["models", "gentle"]).ok();
    holds(&roles(&sandbox, &[]), &["plans: writer; reviews: b;"]);
    sandbox.go(&[]).ok();
    assert_eq!([sandbox.calls("a"), sandbox.calls("b")], [0, 1]);
    sandbox.planx(&["run", "--continue", "clock", "--pack", "default"]).fails(3);
    holds(&roles(&sandbox, &["default"]), &["reviews: a;"]);
}
