//! Whatever planx starts is an agent: it cannot approve, and its commands are confined.

use crate::sandbox::Sandbox;
use crate::terminal::Terminal;

/// Tries what only a person may do, from a child process, and notes each exit code.
const ATTEMPTS: &str = r#"cd "$HOME/../repo"
sh -c 'planx approve other v1'; echo "approve $?" >> "$HOME/codes"
planx -C . list; echo "dir $?" >> "$HOME/codes"
planx capture .git/config; echo "capture $?" >> "$HOME/codes"
echo {} > workflow.yaml
planx trust; echo "trust $?" >> "$HOME/codes"
rm workflow.yaml
planx show other v1 > "$HOME/shown""#;

fn long_plan() -> String {
    format!("# Other\n{}", "\nOne more line of a long plan.\n".repeat(500))
}

fn with_two_plans() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.capture("# Clock\n\n- [ ] Guard it\n", &["--name", "clock"]);
    sandbox.planx(&["approve", "clock", "v1"]).ok();
    sandbox.capture(&long_plan(), &["--name", "other"]);
    sandbox.stub("attempts", ATTEMPTS);
    sandbox
}

fn build_with(sandbox: &Sandbox, builder: &str, check: &str) {
    sandbox.stub("builder", &format!("cat > /dev/null; echo built > built.txt; {builder}\necho finished"));
    let workflow = format!(
        "agents:\n  builder: {{command: builder}}\nworkflow:\n  building:\n    agent: builder\n    checks: [{check}]\n"
    );
    sandbox.write(sandbox.home.join(".config/planx/workflow.yaml"), &workflow);
    sandbox.planx(&["build", "clock", "approved"]).ok();
}

#[track_caller]
fn assert_was_an_agent(sandbox: &Sandbox) {
    let read = |name| std::fs::read_to_string(sandbox.home.join(name)).unwrap();
    assert_eq!(read("codes"), "approve 0\ndir 2\ncapture 2\ntrust 2\n");
    sandbox.planx(&["show", "other", "approved"]).fails(2);
    // Only the vendors' CLIs cut long output.
    assert_eq!(read("shown"), long_plan());
}

#[test]
fn a_plain_command_builder_is_an_agent() {
    let sandbox = with_two_plans();
    build_with(&sandbox, "attempts", "");
    assert_was_an_agent(&sandbox);
}

#[test]
fn a_check_is_an_agent() {
    let sandbox = with_two_plans();
    build_with(&sandbox, "", "attempts");
    assert_was_an_agent(&sandbox);
}

#[test]
fn a_hand_off_is_an_agent() {
    let sandbox = with_two_plans();
    sandbox.stub("claude", "attempts");
    sandbox.capture("# Clock\n\n- [ ] Guard it well\n", &["--plan-id", "clock", "--source", "claude"]);
    sandbox.planx(&["approve", "clock", "v2"]).ok();
    Terminal::start(&sandbox, "planx", &["handoff", "clock", "v2", "execute"], (100, 35)).ends();
    assert_was_an_agent(&sandbox);
}
