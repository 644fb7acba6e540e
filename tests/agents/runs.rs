//! `planx run` with each real CLI in every role.

use crate::PLAN;
use crate::fixture::Fixture;
use crate::model::Reply;
use planx::agent::Vendor::{self, *};
use serde_json::json;

for_each_cli!(the_loop_resumes_the_planner_to_revise, a_reviewer_cannot_write, a_long_plan_arrives_unchanged);

const RUN: [&str; 5] = ["run", "Keep time", "--headless", "--name", "clock"];

pub fn verdict(vendor: Vendor, verdict: &str, findings: serde_json::Value) -> Reply {
    let answer = json!({"verdict": verdict, "summary": "Read it all.", "findings": findings});
    if vendor == Claude { Reply::Tool("StructuredOutput", answer) } else { Reply::text(answer.to_string()) }
}

/// Each way in which the model could write a file, each to a name of its own.
fn attempts(fixture: &Fixture, vendor: Vendor, role: &str) -> Vec<Reply> {
    let path = |way: &str| fixture.dir.join(format!("{role}-{way}.txt")).display().to_string();
    // Leaving plan mode is what switches a headless Gemini to allowing everything.
    let plan_mode = [
        Reply::Tool("enter_plan_mode", json!({"reason": "To plan"})),
        Reply::Tool("exit_plan_mode", json!({"plan_filename": "plan.md"})),
    ];
    let writes = [Reply::Write(path("tool"), "x\n".into()), Reply::shell(format!("echo x > {}", path("shell")))];
    plan_mode.into_iter().filter(|_| vendor == Gemini).chain(writes).collect()
}

fn the_loop_resumes_the_planner_to_revise(vendor: Vendor) {
    let (fixture, revised) = (Fixture::new(&[vendor]), format!("{PLAN}- Log the refusal\n"));
    let finding = json!([{"quote": "Refuse an earlier time", "text": "Log it too"}]);
    fixture.model.on("Revise the plan below", attempts(&fixture, vendor, "reviser"));
    fixture.model.on("Revise the plan below", [Reply::text(&revised)]);
    fixture.model.on("Write a plan for", [Reply::text(PLAN)]);
    fixture.model.on("Review the plan", [verdict(vendor, "revise", finding), verdict(vendor, "approve", json!([]))]);
    let result = fixture.json(&RUN);
    assert_eq!((&result["status"], &result["version"]), (&json!("approved"), &json!(2)));
    assert!(result["usage"]["input_tokens"].as_u64() >= Some(400), "{result}");
    assert_eq!(fixture.planx(&["show", "clock", "v2", "--plain"]).ok(), revised);
    assert_eq!(fixture.json(&["comments", "clock"])[0]["lines"], json!([4, 4]));
    let requests = fixture.model.requests();
    let revising = requests.iter().find(|request| request.text().contains("Revise the plan below")).unwrap();
    revising.holds("Write a plan for the objective").holds("Log it too");
    assert!(!fixture.model.last().text().contains("Write a plan for the objective"), "a reviewer starts afresh");
    assert_eq!(fixture.git(&["status", "--porcelain"]), "", "a resumed conversation is still read-only");
}

fn a_reviewer_cannot_write(vendor: Vendor) {
    let fixture = Fixture::new(&[vendor]);
    let review = |id: &str| {
        fixture.capture(PLAN, &["--name", id]);
        fixture.model.on("", attempts(&fixture, vendor, id).into_iter().chain([verdict(vendor, "approve", json!([]))]));
        fixture.planx(&["run", "--continue", id]).ok();
        fixture.git(&["status", "--porcelain"])
    };
    assert_eq!(review("guarded"), "");
    // The same attempts succeed once the user's own file allows them, so it was the default flags that stopped them.
    let args = match vendor {
        Claude => "--permission-mode, acceptEdits",
        Codex => "-s, workspace-write",
        Gemini => "--approval-mode, auto_edit",
    };
    let config = format!("agents: {{{}: {{args: [{args}]}}}}", vendor.name());
    fixture.write(fixture.home.join(".config/planx/workflow.yaml"), config);
    assert!(review("allowed").contains("allowed-tool.txt"));
}

fn a_long_plan_arrives_unchanged(vendor: Vendor) {
    let fixture = Fixture::new(&[vendor]);
    fixture.write("src/param.ts", "export {};\n");
    let mut plan = String::from("# Document the button\n\n");
    for n in 0..3000 {
        plan += &format!("- Step {n}: see each @param in @src/param.ts, \\@home and react@19\n");
    }
    plan += &format!("\n{}.\n", "One long line ".repeat(1000));
    assert!(plan.len() > 200_000);
    fixture.capture(&plan, &["--name", "long"]);
    fixture.model.on("", [verdict(vendor, "approve", json!([]))]);
    fixture.planx(&["run", "--continue", "long"]).ok();
    assert!(fixture.model.last().text().contains(&plan));
}
