//! The list of plans.

use super::*;

fn two_plans() -> (Sandbox, Terminal) {
    let sandbox = with_versions(&[PLAN, &PLAN.replace("restore", "reboot")]);
    sandbox.capture("# Ship the parser\n", &["--name", "parser"]);
    let mut picker = open_sized(&sandbox, &[], SIZE);
    picker.sees("2 plans");
    (sandbox, picker)
}

#[test]
fn typing_filters_and_a_version_opens() {
    let (_sandbox, mut picker) = two_plans();
    picker.types("guard").sees("1 plan ").lacks("Ship").press("right down down").is_on("v1").press("enter");
    picker.sees("after a restore").sees("A newer version exists").press("esc").sees("planx › guard");
    picker.press("right").sees(" v1 ").press("left").lacks(" v1 ").press("esc").sees("Ship").press("esc").ends();
}

#[test]
fn deleting_asks_first_and_can_be_restored() {
    let (sandbox, mut picker) = two_plans();
    picker.types("ship").press("ctrl+d").sees("Move parser").press("n").lacks("Move parser");
    assert_eq!(sandbox.json(&["list"]).as_array().unwrap().len(), 2);
    picker.press("ctrl+d y").sees("planx restore parser").press("enter ctrl+d ctrl+c").ends();
    sandbox.planx(&["show", "parser", "v1"]).fails(2);
    sandbox.planx(&["restore", "parser"]).ok();
}

#[test]
fn resuming_a_plan_that_was_never_built_says_so() {
    two_plans().1.press("ctrl+r").sees("has not been built");
}
