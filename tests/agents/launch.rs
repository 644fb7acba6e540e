//! Launch lines, recorded from the real CLIs and replayed to them.

use crate::PLAN;
use crate::fixture::Fixture;
use crate::model::{Reply, Request};
use planx::agent::Vendor::{self, *};
use serde_json::json;

fn with_draft(vendors: &[Vendor]) -> Fixture {
    let f = Fixture::set_up(vendors, &[]);
    f.write(f.path("tmp/plan.md"), PLAN);
    f
}

fn capture(f: &Fixture, name: &str) -> Reply {
    Reply::shell(format!("planx capture {} --name {name}", f.path("tmp/plan.md").display()))
}

/// Hands `p` back, and gives what the model was sent.
#[track_caller]
fn replay(f: &Fixture, action: &str) -> Request {
    let turn = f.turn([]);
    let told = f.hand_off("p", "v1", action).finishes(&turn);
    told.holds(&format!("{action} p v1"));
    told
}

for_each_cli!(values_return_whole_and_the_old_prompt_does_not, a_directory_that_is_gone_gives_way_to_the_top);

fn values_return_whole_and_the_old_prompt_does_not(vendor: Vendor) {
    let f = with_draft(&[vendor]);
    f.write("a/keep", "");
    f.write("b/keep", "");
    let line = match vendor {
        Claude => "claude -p --append-system-prompt 'be very terse' --model m1 --add-dir a b -- 'fix the --zebra bug'",
        Codex => "codex exec -m m1 -c 'developer_instructions=be very terse' -s workspace-write 'fix the --zebra bug'",
        Gemini => "gemini -m m1 --include-directories a -p 'fix the --zebra bug'",
    };
    f.headless("", line, [capture(&f, "p")]).holds("--zebra");
    let shared = match vendor {
        Claude => json!(["--model", "m1", "--add-dir", "a", "b"]),
        Codex => json!(["-m", "m1"]),
        Gemini => json!(["-m", "m1", "--include-directories", "a"]),
    };
    assert_eq!(f.trailer("p", "Launch"), shared.to_string());
    let told = replay(&f, "execute");
    told.holds(&if vendor == Gemini { f.dir.join("a").display().to_string() } else { "be very terse".into() });
    assert_eq!((told.model(), told.text().contains("zebra")), ("m1", false));
}

fn a_directory_that_is_gone_gives_way_to_the_top(vendor: Vendor) {
    let f = with_draft(&[vendor]);
    let line = if vendor == Codex { "codex exec zebra".into() } else { format!("{} -p zebra", vendor.name()) };
    f.headless("api", &line, [capture(&f, "p")]);
    let cwd = || f.json(&["handoff", "p", "v1", "revise"])["cwd"].clone();
    assert_eq!(cwd(), json!(f.dir.join("api")));
    std::fs::remove_dir_all(f.dir.join("api")).unwrap();
    assert_eq!(cwd(), json!(f.dir));
    assert_eq!(replay(&f, "revise").text().contains("zebra"), vendor != Gemini, "whether it is the same conversation");
}

#[test]
fn an_agent_inside_another_is_the_one_recorded() {
    for (inner, line) in [(Codex, "codex exec --model inner go"), (Gemini, "gemini --model inner -p go")] {
        let f = with_draft(&[Claude, inner]);
        let outer = format!("claude --model outer --allowedTools 'Bash({}:*)' -p go", inner.name());
        f.headless("", &outer, [Reply::shell(format!("{line} </dev/null")), capture(&f, "p")]);
        let asked = f.model.requests().into_iter().find(|request| request.vendor == inner).unwrap();
        assert_eq!(
            ["Source", "Session", "Launch"].map(|key| f.trailer("p", key)),
            [inner.name(), &asked.session.unwrap_or_default(), r#"["--model","inner"]"#]
        );
    }
}

#[test]
fn codexs_shared_daemon_gives_each_session_its_id_and_no_flags() {
    let f = with_draft(&[Codex]);
    let mut open = Vec::new();
    for name in ["first", "p"] {
        let turn = f.turn([capture(&f, name)]);
        let mut tui = f.open(&format!("codex --model for-{name} go"));
        let told = tui.finishes(&turn);
        assert_eq!(["Session", "Launch"].map(|key| f.trailer(name, key)), [&told.session.unwrap(), ""]);
        open.push((tui, turn));
    }
    open.iter_mut().for_each(|(tui, _)| tui.quit());
    assert!(!replay(&f, "revise").holds(&open[1].1.0).text().contains(&open[0].1.0));
}

#[test]
fn a_builder_leaves_claudes_plan_mode_and_keeps_the_settings_file() {
    let f = with_draft(&[Claude]);
    f.write(".env", "KEY=zebra\n");
    let permissions = json!({"defaultMode": "plan", "allow": ["Bash(mkdir:*)"], "deny": ["Read(.env)"]});
    f.write("work.json", json!({"permissions": permissions}).to_string());
    f.headless("", "claude -p --permission-mode plan --settings work.json plan", [capture(&f, "p")]);
    let turn = f.turn([Reply::shell("mkdir built"), Reply::shell("cat .env")]);
    let told = f.hand_off("p", "v1", "execute").finishes(&turn).text();
    assert!(f.dir.join("built").exists());
    assert!(!told.contains("zebra") && !told.contains("Plan mode is active"));
}

#[test]
fn a_builder_leaves_the_plan_mode_that_the_users_settings_choose() {
    for (vendor, settings, in_plan_mode) in [
        (Claude, json!({"permissions": {"defaultMode": "plan", "allow": ["Bash(planx:*)"]}}), "Plan mode is active"),
        (Gemini, json!({"general": {"defaultApprovalMode": "plan", "enableAutoUpdate": false}}), "Mode: Plan"),
    ] {
        let f = with_draft(&[vendor]);
        f.extend_json(&format!(".{}/settings.json", vendor.name()), settings);
        f.headless("", &format!("{} -p go", vendor.name()), [capture(&f, "p")]).holds(in_plan_mode);
        assert!(!replay(&f, "execute").text().contains(in_plan_mode));
    }
}
