//! From a review to an agent and back.

use super::*;
use std::fs;

const CLAUDE: &str = "export CLAUDECODE=1 CLAUDE_CODE_SESSION_ID";
const CODEX: &str = "export CODEX_THREAD_ID";
const SESSION: &str = "03228114-b666-4ce2-aec9-8e96c5f969b7";

/// An agent that writes `PLAN`, and follows each prompt as the skill would. It leaves what it was told in HOME.
fn with_agent(name: &str, export: &str, flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.home.join("v1.md"), PLAN).unwrap();
    let script = format!(
        r#"{export}={SESSION}
printf '%s\n' "$@" > ~/argv
for prompt; do :; done
set -- $prompt
case "$2" in
  revise) planx revise $3 $4 > ~/brief && sed s/restore/reboot/ ~/v1.md | planx capture --plan-id $3 --parent $4 ;;
  execute) planx execute $3 $4 > ~/brief ;;
  plan) planx capture --name clock < ~/v1.md ;;
esac
exit $?"#
    );
    sandbox.stub(name, &script);
    sandbox.run(name, &[flags, &["please plan"]].concat()).ok();
    sandbox
}

fn told(sandbox: &Sandbox, what: &str) -> String {
    fs::read_to_string(sandbox.home.join(what)).unwrap()
}

fn argv(sandbox: &Sandbox) -> String {
    told(sandbox, "argv").lines().collect::<Vec<_>>().join("|")
}

#[test]
fn the_whole_loop() {
    let sandbox = with_agent("claude", CLAUDE, &["--model", "opus"]);
    open(&sandbox)
        .go_to("restore")
        .comment("Say reboot")
        .press("s")
        .is_on("Revise v1 in the Claude")
        .press("enter")
        .ends();
    assert_eq!(argv(&sandbox), format!("--model|opus|--resume|{SESSION}|--|/planx revise clock v1"));
    assert!(told(&sandbox, "brief").contains("Say reboot"));

    let mut review = open(&sandbox);
    review.sees("v1 → v2").is_on("reboot").sees("on v1 · changed").go_to("Log the").comment("At warning level");
    review
        .press("a")
        .sees("enter approves v2")
        .press("enter")
        .sees("v2  approved")
        .press("s")
        .is_on("Execute v2 in a new Claude")
        .press("enter")
        .ends();
    assert_eq!(argv(&sandbox), "--model|opus|--|/planx execute clock v2");
    assert!(told(&sandbox, "brief").contains("At warning level"));
    assert_eq!(sandbox.json(&["show", "clock", "approved"])["version"], 2);

    open_sized(&sandbox, &[], SIZE).sees_row(&["Guard the clock", "building"]).press("ctrl+r").ends();
    assert_eq!(argv(&sandbox), format!("--model|opus|--resume|{SESSION}"));
}

#[test]
fn an_edit_alone_is_enough_to_revise_and_the_agent_gets_it() {
    let sandbox = with_agent("codex", CODEX, &["-m", "m1"]);
    open(&sandbox)
        .go_to("Log the")
        .press("e")
        .types(" to syslog")
        .press("enter s")
        .sees("Hand off clock v2")
        .press("1")
        .ends();
    assert!(argv(&sandbox).ends_with(&format!("{SESSION}|--|$planx revise clock v2")), "{}", argv(&sandbox));
    assert!(told(&sandbox, "brief").contains("- Log the refusal to syslog\n"));
}

#[test]
fn a_row_that_cannot_fire_keeps_its_digit() {
    let sandbox = with_agent("claude", CLAUDE, &[]);
    let mut review = open(&sandbox);
    review.press("s").sees("2 Execute v1").sees("nothing to revise");
    assert!(review.cell_of("Revise v1").dim() && !review.cell_of("Execute v1").dim());
    review.press("1").sees("cannot be used").press("esc").quit();
    assert_eq!(argv(&sandbox), "please plan");
}

#[test]
fn custom_rows_come_first_and_a_rewrite_becomes_the_default() {
    let sandbox = with_versions(&[PLAN]);
    sandbox.stub("mine", "printf '%s\\n' \"$@\" > ~/argv; exit 7");
    sandbox.planx(&["defaults", "--revise", "mine --fix", "--execute", "mine --build"]).ok();
    let mut review = open(&sandbox);
    review.press("s").sees("1 Revise v1 with your").is_on("2 Execute v1 with your").sees("6 Copy");
    review.press("right ctrl+a right right right right").types(" --fast").press("enter");
    assert_eq!(review.exit_code(), 7);
    assert_eq!(argv(&sandbox), "--fast|--build|/planx execute clock v1");
    assert_eq!(sandbox.json(&["defaults"])["execute_command"], "mine --fast --build");
}

#[test]
fn the_line_to_paste_is_printed_and_offered_to_the_terminal() {
    let sandbox = with_versions(&[PLAN]);
    let mut review = open(&sandbox);
    assert!(review.comment("Why?").press("s 3").ends().sees("/planx revise clock v1").is_restored());
    // That line in base64.
    assert!(String::from_utf8_lossy(&review.raw).contains("\x1b]52;c;L3BsYW54IHJldmlzZSBjbG9jayB2MQ=="));
}

#[test]
fn the_defaults_screen_sets_refuses_and_clears() {
    let sandbox = Sandbox::new();
    let mut screen = Terminal::start(&sandbox, "planx", &["defaults"], (60, 15));
    screen.sees("not set").press("2").types("mine 'open").press("enter").sees("quote");
    screen.types("'").press("enter").lacks("enter save");
    assert_eq!(sandbox.json(&["defaults"])["execute_command"], "mine 'open'");
    screen.press("enter ctrl+u enter esc").ends();
    assert!(sandbox.json(&["defaults"])["execute_command"].is_null());
}
