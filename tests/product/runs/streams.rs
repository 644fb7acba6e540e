//! Stubs under the vendors' names, which replay what the real CLIs printed.

use super::*;

fn recorded(name: &str) -> String {
    fs::read_to_string(format!("{}/fixtures/agents/{name}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A vendor's recorded greeting, with this answer in its place.
pub fn streams(vendor: &str, answer: &str) -> String {
    says(&recorded(&format!("{vendor}-hello")).replace("\"Hello from the mock.\"", &json!(answer).to_string()))
}

/// One vendor alone, which plans, rejects, revises and approves.
fn alone(vendor: &str) -> Sandbox {
    let (sandbox, rejection) = (Sandbox::new(), verdict("revise", &[("stored time", "Where?")]));
    let answers = [PLAN, &rejection, &revised(1), &verdict("approve", &[])];
    sandbox.agent(vendor, &answers.map(|answer| streams(vendor, answer)));
    sandbox
}

#[test]
fn each_stream_goes_round_read_only_and_resumes_the_planner() {
    for (vendor, read_only, schema, resume, tokens) in [
        (
            "claude",
            "--restricted --strict-mcp-config --tools Read,Grep,Glob --permission-mode dontAsk",
            Some("--json-schema {"),
            "--resume 03228114-b666-4ce2-aec9-8e96c5f969b7",
            400,
        ),
        ("codex", "extends = \":read-only\"", Some("--output-schema /"), "resume 01a2d755-7a5f", 400),
        ("gemini", "--approval-mode default --policy /", None, "--resume 2e3a4bce-77c1", 800),
    ] {
        let sandbox = alone(vendor);
        let result = sandbox.json(&RUN);
        assert_eq!((sandbox.latest_text(), &result["usage"]["input_tokens"]), (revised(1), &json!(tokens)));
        for call in 1..=4 {
            let args = sandbox.args(vendor, call);
            holds(&args, &[read_only]);
            assert_eq!(args.contains(resume), call == 3, "{args}");
            assert!(schema.is_none_or(|flag| args.contains(flag) == (call % 2 == 0)), "{args}");
        }
    }
}

#[test]
fn the_planning_agent_shape_loads_and_gets_what_the_streams_need() {
    let sandbox = Sandbox::new();
    let (yes, no) = (verdict("approve", &[]), verdict("revise", &[]));
    sandbox.agent("codex", &[PLAN, &yes].map(|answer| streams("codex", answer)));
    sandbox.agent("claude", &[&no, &revised(1), &yes].map(|answer| streams("claude", answer)));
    sandbox.configure(
        r#"agents:
  claude: {command: claude, args: ["-p", "--output-format", "stream-json"]}
  codex: {command: codex, args: ["exec", "--json"]}
workflow:
  planning: {agent: codex}
  reviewing: {agents: [claude, codex], aggregation: any_rejects}
  revising: {agent: claude}
"#,
    );
    assert!(!sandbox.go(&[]).fails(0).contains("Warning"));
    assert!(sandbox.args("codex", 1).starts_with("exec --json -c default_permissions="));
    let revising = sandbox.args("claude", 2);
    assert!(revising.starts_with("-p --output-format stream-json --verbose ") && !revising.contains("--resume"));
}

#[test]
fn only_the_users_own_arguments_lift_the_limits() {
    for (vendor, args, has, lacks) in [
        ("claude", "--dangerously-skip-permissions", "--dangerously-skip-permissions", "--restricted"),
        ("claude", "--permission-mode, plan", "--restricted", "mode plan"),
        ("codex", "exec, --sandbox=read-only", "default_permissions=", "--sandbox"),
        ("codex", "-s, workspace-write", "exec -s workspace-write --json", "read-only"),
        ("codex", "-a, never, exec", "-a never exec --json", "exec -a"),
        ("gemini", "-p, --output-format, json", "-o stream-json", "-p -"),
        ("gemini", "--approval-mode, plan", "--approval-mode default --policy", "mode plan"),
        ("gemini", "--approval-mode, auto_edit", "--policy", "mode default"),
    ] {
        let sandbox = alone(vendor);
        sandbox.configure(&format!("agents: {{{vendor}: {{args: [{args}]}}}}"));
        sandbox.go(&["--max-iterations", "1"]).fails(3);
        let line = sandbox.args(vendor, 1);
        assert!(line.contains(has) && !line.contains(lacks), "{args}: {line}");
    }
}

#[test]
fn each_role_has_its_model() {
    let sandbox = alone("claude");
    sandbox.configure(
        "agents: {claude: {args: [--model, usual]}}\n\
         workflow: {planning: {agent: claude, model: large}, reviewing: {agents: [claude]}}",
    );
    sandbox.go(&[]).ok();
    holds(&sandbox.args("claude", 2), &["--model usual"]);
    assert!(sandbox.args("claude", 1).starts_with("--model large -p"));
}

#[test]
fn a_recorded_rate_limit_is_retried_and_a_refused_key_is_not() {
    for vendor in ["claude", "codex", "gemini"] {
        for (status, calls) in [(401, 1), (429, 3)] {
            let sandbox = Sandbox::new();
            sandbox.agent(vendor, &[says(&recorded(&format!("{vendor}-error-{status}"))) + "; exit 1"]);
            sandbox.configure("failure_policy: {backoff_secs: 0.01}");
            let progress = sandbox.go(&[]).fails(1);
            assert_eq!((sandbox.calls(vendor), progress.contains("0.02 s")), (calls, status == 429), "{progress}");
        }
    }
}

#[test]
fn a_stream_that_ends_early_is_no_answer() {
    let sandbox = Sandbox::new();
    sandbox.agent("codex", &[streams("codex", PLAN) + " | sed '$d'"]);
    sandbox.configure("failure_policy: {max_retries: 0}");
    sandbox.go(&[]).fails(1);
    assert_eq!(sandbox.json(&["list"]), json!([]));
}

#[test]
fn a_conversation_that_is_gone_is_started_afresh() {
    let (sandbox, turn) = (Sandbox::new(), |answer: &str| streams("claude", answer));
    let gone = "echo 'No conversation found with session ID: 1e401f22-4036' >&2; exit 1".into();
    let (no, yes) = (verdict("revise", &[]), verdict("approve", &[]));
    sandbox.agent("claude", &[turn(PLAN), turn(&no), gone, turn(&revised(1)), turn(&yes)]);
    sandbox.go(&[]).ok();
    assert!(!sandbox.args("claude", 4).contains("--resume"));
}
