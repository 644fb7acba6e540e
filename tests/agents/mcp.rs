//! `planx mcp`, as `add-skills --mcp` registers it.

use crate::PLAN;
use crate::fixture::Fixture;
use crate::model::Reply;
use planx::agent::Vendor::{self, *};
use serde_json::json;

for_each_cli!(a_capture_works, the_list_reaches_the_model);

fn the_list_reaches_the_model(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &["--mcp"]);
    f.capture(PLAN, &["--name", "guard-the-clock"]);
    f.headless("", headless_line(vendor), [Reply::Mcp("list", json!({}))]).holds("guard-the-clock");
}

fn headless_line(vendor: Vendor) -> &'static str {
    match vendor {
        Claude => "claude --permission-mode default --model m1 -p plan",
        Codex => "codex exec --model m1 plan",
        Gemini => "gemini --model m1 -p plan",
    }
}

fn a_capture_works(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &["--mcp"]);
    let told = f.headless("", headless_line(vendor), [Reply::Mcp("capture", json!({"text": PLAN, "name": "p"}))]);
    told.holds("Captured p v1");
    assert_eq!(f.planx(&["show", "p", "v1", "--plain"]).ok(), PLAN);
    assert_eq!(
        ["Source", "Session", "Launch"].map(|key| f.trailer("p", key)),
        [vendor.name(), &told.session.unwrap_or_default(), r#"["--model","m1"]"#]
    );
}

#[test]
fn each_session_in_codexs_daemon_captures_from_its_own_directory() {
    let f = Fixture::set_up(&[Codex], &["--mcp"]);
    for dir in ["api", "web"] {
        let turn = f.turn([Reply::Mcp("capture", json!({"text": PLAN, "name": dir}))]);
        let told = f.open_in(&f.cd(dir), &["codex".into(), "plan".into()]).finishes(&turn);
        assert_eq!(["Dir", "Session"].map(|key| f.trailer(dir, key)), [dir, &told.session.unwrap()]);
    }
}

#[test]
fn after_clear_claudes_new_session_is_recorded() {
    let f = Fixture::set_up(&[Claude], &["--mcp"]);
    let capture = |name: &str| f.turn([Reply::Mcp("capture", json!({"text": format!("# {name}\n"), "name": name}))]);
    let first = capture("before");
    let mut tui = f.open("claude --permission-mode default plan");
    let before = tui.finishes(&first).session.unwrap();
    tui.terminal.types("/clear");
    tui.sees("/clear").answers(&first.0, "enter");
    let second = capture("after");
    let after = tui.says("plan again").finishes(&second).session.unwrap();
    assert_ne!(before, after);
    assert_eq!(["before", "after"].map(|plan| f.trailer(plan, "Session")), [before, after]);
}

#[test]
fn gemini_reads_a_moved_home_and_settings_with_comments() {
    let mut f = Fixture::new(&[Gemini]);
    let moved = f.home.join("moved");
    let settings = std::fs::read_to_string(f.home.join(".gemini/settings.json")).unwrap();
    std::fs::create_dir(&moved).unwrap();
    std::fs::rename(f.home.join(".gemini"), moved.join(".gemini")).unwrap();
    f.write(moved.join(".gemini/settings.json"), settings.replacen('{', "{ // Mine\n", 1));
    f.sandbox = f.with_env("GEMINI_CLI_HOME", moved.to_str().unwrap());
    f.planx(&["add-skills", "--mcp"]).ok();
    let told = f.headless("", "gemini --model m1 -p plan", [Reply::Mcp("capture", json!({"text": PLAN, "name": "p"}))]);
    told.holds("Captured p v1").holds("moved/.agents/skills/planx");
}
