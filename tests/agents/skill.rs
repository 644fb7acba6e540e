//! The skill's loop: capture, revise in the same conversation, execute, and resume the build.

use crate::PLAN;
use crate::fixture::Fixture;
use crate::model::Reply;
use planx::agent::Vendor::{self, *};
use serde_json::json;

const IN_THE_SKILL: &str = "planx keeps each version of a plan in this git repository";

for_each_cli!(the_loop_runs);

fn the_loop_runs(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &[]);
    let draft = f.dir.join(".planx/draft.md");
    let (line, model) = match vendor {
        Claude => ("claude --permission-mode default --model claude-sonnet-4-5 '/planx guard it'", "claude-sonnet-4-5"),
        Codex => ("codex --no-daemon --model m1 '$planx guard it'", "m1"),
        Gemini => ("gemini --model m1 -i 'guard it with planx'", "m1"),
    };
    let activate = (vendor == Gemini).then(|| Reply::Tool("activate_skill", json!({"name": "planx"})));
    let write = Reply::Write(draft.display().to_string(), PLAN.into());
    let planning = f.turn(activate.into_iter().chain([write, Reply::shell("planx capture .planx/draft.md")]));
    let mut tui = f.open(line);
    // Each CLI's own questions, about using a skill and about writing a file. None is about a planx command.
    let questions = match vendor {
        Claude => &["Do you want to create"][..],
        Codex => &[],
        Gemini => &["Do you want to proceed?", "Apply this change?"],
    };
    questions.iter().for_each(|question| _ = tui.answers(question, "enter"));
    let planned = tui.finishes(&planning);
    tui.quit();
    let id = f.plan();
    assert_eq!(f.git(&["status", "--porcelain"]), "");
    planned.holds(IN_THE_SKILL).holds(&format!("Captured {id} v1"));
    assert_eq!(f.trailer(&id, "Source"), vendor.name());
    assert_eq!(f.trailer(&id, "Launch"), json!(["--model", model]).to_string());
    assert_eq!(f.trailer(&id, "Session"), planned.session.clone().unwrap_or_default());
    assert_eq!(planned.session.is_none(), vendor == Gemini);

    let comment = f.json(&["comment", &id, "v1", "--lines", "3", "-m", "Stored where, exactly?"]);
    f.write(&draft, PLAN.replace("stored time", "time from the journal"));
    let revising = f.turn([
        Reply::shell(format!("planx revise {id} v1 --to-file")),
        Reply::shell(format!("planx reply {id} {} -m 'In the journal.'", comment["id"].as_str().unwrap())),
        Reply::shell(format!("planx capture .planx/draft.md --plan-id {id} --parent v1")),
    ]);
    let before = f.model.requests().len();
    let mut tui = f.hand_off(&id, "v1", "revise");
    let revised = tui.finishes(&revising);
    tui.quit();
    f.model.requests()[before].holds(&format!("revise {id} v1"));
    revised.holds("Stored where, exactly?").holds(&format!("Captured {id} v2"));
    assert_eq!((revised.model(), &revised.session), (model, &planned.session));
    assert_eq!(revised.text().contains(&planning.0), vendor != Gemini, "whether it is the same conversation");
    assert_eq!(f.json(&["comments", &id])[0]["replies"][0]["agent"], vendor.name());

    f.planx(&["approve", &id, "v2"]).ok();
    let building = f.turn([Reply::shell(format!("planx execute {id} v2"))]);
    let mut tui = f.hand_off(&id, "v2", "execute");
    let built = tui.finishes(&building);
    tui.quit();
    assert!(!built.holds("time from the journal").text().contains(&planning.0));
    assert_eq!((built.model(), &f.json(&["list"])[0]["state"]), (model, &json!("building")));

    let resuming = f.turn([]);
    let mut tui = f.hand_off(&id, "v2", "resume");
    tui.sees(&building.0).says("carry on").finishes(&resuming).holds(&building.0).holds("time from the journal");
}

#[test]
fn codex_without_its_rule_is_told_the_fix() {
    let f = Fixture::new(&[Codex]);
    f.write("plan.md", PLAN);
    let capture = || f.headless("", "codex exec plan", [Reply::shell("planx capture plan.md")]);
    capture().holds("planx add-skills");
    assert_eq!(f.json(&["list"]), json!([]));
    f.planx(&["add-skills"]).ok();
    capture().holds(&format!("Captured {} v1", f.plan()));
}

for_each_cli!(other_commands_are_not_allowed);

fn other_commands_are_not_allowed(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &[]);
    f.capture(PLAN, &["--name", "p"]);
    let line = match vendor {
        Claude => "claude --permission-mode default -p go",
        Codex => "codex exec go",
        Gemini => "gemini -p go",
    };
    f.headless("", line, ["planx rm p --yes", "planx show p v1"].map(Reply::shell)).holds("Refuse an earlier time");
    assert_eq!(f.plan(), "p");
}
