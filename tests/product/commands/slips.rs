//! Things that people type by mistake.

use super::Typed;
use crate::sandbox::Sandbox;

const PLAN: &str = "# T\n\nalpha\n\nbeta\n";

fn with_plan() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.capture(PLAN, &["--name", "rate-limit"]);
    sandbox
}

#[test]
fn an_export_replaces_only_an_earlier_export() {
    let sandbox = with_plan();
    let own = sandbox.write("notes.md", "# T\n\nMy own words.\n");
    sandbox.planx(&["export", "rate", "--out", "notes.md"]).fails(2);
    assert!(std::fs::read_to_string(&own).unwrap().contains("My own"));
    sandbox.planx(&["export", "rate", "--out", "notes.md", "--force"]).ok();
    for out in ["notes.md", "page.html", "page.html"] {
        sandbox.planx(&["export", "rate", "--out", out]).ok();
    }
    assert_eq!(std::fs::read_to_string(&own).unwrap(), PLAN);
    assert!(sandbox.planx(&["import", "page.html"]).fails(2).contains("web page"));
}

#[test]
fn a_comment_on_a_blank_line_stays_between_its_neighbours() {
    let sandbox = with_plan();
    sandbox.planx(&["comment", "rate", "v1", "--lines", "3,5", "-m", "two lines"]).fails(2);
    sandbox.planx(&["comment", "rate", "v1", "--lines", "4", "-m", "add gamma here"]).ok();
    for (text, lines, state) in
        [("# T\n\nalpha two\n\nbeta\n", [4, 4], "open"), ("# T\n\nalpha\n\ngamma\n\nbeta\n", [4, 5], "changed")]
    {
        sandbox.capture(text, &["--plan-id", "rate"]);
        let thread = &sandbox.json(&["comments", "rate"])[0];
        assert_eq!((&thread["lines"], &thread["state"]), (&serde_json::json!(lines), &state.into()));
    }
}

#[test]
fn a_wrong_name_is_met_with_the_likely_one() {
    let sandbox = with_plan();
    for (typed, meant) in [("rate-limt", "`rate-limit`"), ("aprove", "`approve`")] {
        assert!(sandbox.planx(&[typed]).fails(2).contains(meant));
    }
    assert!(sandbox.planx(&["run", "rate-limit"]).fails(2).contains("--continue"));
    sandbox.planx(&["rm", "rate"]).ok();
    assert!(sandbox.planx(&["show", "rate", "v1"]).fails(2).contains("planx restore"));
}

#[test]
fn a_slip_on_the_command_line_names_what_was_meant() {
    let s = with_plan();
    s.write("wrapped.json", "```json\n{\"planx_feedback\": 1}\n```\n");
    for (line, code, meant) in [
        ("show rate-limit", 2, "latest"),
        ("rate-limit approve v1", 2, "planx approve rate-limit"),
        ("context add rate-limit", 2, "piped text"),
        ("import wrapped.json", 2, "feedback file"),
        ("export rate-limit --out missing/plan.md", 1, "Hint:"),
    ] {
        let said = s.px(line).fails(code);
        assert!(said.contains(meant), "{line}: {said}");
    }
}
