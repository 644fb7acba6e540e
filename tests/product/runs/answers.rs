//! What agents are sent, and what counts as an answer.

use super::*;

#[test]
fn a_200_kb_plan_goes_through_standard_input() {
    let plan: String = (0..6000).fold(PLAN.into(), |plan, n| plan + &format!("- [ ] Check the clock of machine {n}\n"));
    assert!(plan.len() > 200_000);
    let sandbox = team(&[("risk", &[rejects(), approves()])], "");
    sandbox.write(sandbox.home.join("big.md"), &plan);
    sandbox.agent("writer", &["cat ~/big.md".into(), "cat ~/big.md; echo '- [ ] Log'".into()]);
    sandbox.go(&[]).ok();
    assert!(sandbox.prompt("risk", 1).contains(&plan) && sandbox.prompt("writer", 2).contains(&plan));
    assert!(sandbox.latest_text() == plan + "- [ ] Log\n");
}

#[test]
fn silence_a_banner_or_the_template_is_retried_once_and_never_approves() {
    for turn in [
        ":".into(),
        says("You have hit your usage limit. Try again at 9pm."),
        "cat ~/calls/risk.$n/prompt".into(),
        says(r#"{"verdict": "approve", "summary": "…", "findings": [{"quote": "…", "text": "…"}]}"#),
    ] {
        let sandbox =
            team(&[("risk", std::slice::from_ref(&turn)), ("tests", &[approves()])], "aggregation: all_reject");
        holds(&sandbox.go(&[]).fails(1), &["risk failed"]);
        assert_eq!(sandbox.calls("risk"), 2, "{turn}");
        assert_eq!(sandbox.json(&["ps"])[0]["status"], "failed");
    }
}

#[test]
fn the_retry_says_what_was_wrong() {
    let sandbox = team(&[("risk", &[says("Looks fine."), approves()])], "");
    sandbox.go(&[]).ok();
    holds(&sandbox.prompt("risk", 2), &[PLAN, "no verdict"]);
}

#[test]
fn a_banner_is_not_stored_as_a_plan() {
    let sandbox = team(&[("risk", &[approves()])], "");
    sandbox.agent("writer", &[says("Quota exceeded.")]);
    sandbox.go(&[]).fails(1);
    assert_eq!((sandbox.json(&["list"]), sandbox.calls("risk")), (json!([]), 0));
}

#[test]
fn a_plan_that_mentions_the_markers_is_stored_whole() {
    let plan = format!(
        "{PLAN}- [ ] Read from `<proposed_plan>` to `</proposed_plan>`\n- [ ] Split at `<!-- replies -->`\n\n\
         ```\n<proposed_plan>\n# Example\n</proposed_plan>\n<!-- replies -->\n```\n\n## End\n"
    );
    let sandbox = team(&[("risk", &[approves()])], "");
    sandbox.agent("writer", &[says(&plan)]);
    sandbox.go(&[]).ok();
    assert_eq!(sandbox.latest_text(), plan);
}

#[test]
fn a_revision_fenced_together_with_its_replies_is_stored_whole() {
    let plan = format!("{PLAN}\n```sh\nmake\n```\n\n## End\n\nDone.\n");
    let sandbox = team(&[("risk", &[rejects(), approves()])], "");
    sandbox.agent("writer", &[says(PLAN), says(&format!("```markdown\n{plan}<!-- replies -->\nabc: Done.\n```\n"))]);
    sandbox.go(&[]).ok();
    assert_eq!(sandbox.latest_text(), plan);
}
