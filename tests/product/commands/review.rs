//! `planx review`, and the names that a new plan cannot take.

use super::*;
use crate::terminal::Terminal;

#[test]
fn review_does_what_an_id_alone_does() {
    let s = with_plan();
    revise(&s, "# Quotas\n");
    for rest in ["p", "p v1", "p v1 v2 --plain"] {
        assert_eq!(s.px(&format!("review {rest}")).ok(), s.px(rest).ok());
    }
    Terminal::start(&s, "planx", &["review", "p"], (100, 35)).sees("Quotas").sees(" quit").press("q").ends();
    Terminal::start(&s, "planx", &["review"], (100, 35)).sees("1 plan").press("esc").ends();
    s.px("review --plain").fails(2);
}

#[test]
fn a_new_id_is_no_commands_name_and_has_nothing_invisible() {
    let s = with_plan();
    s.planx_with_input(&["capture", "--name", "Review"], b"# Another\n").fails(2);
    s.px("mv p review").fails(2);
    s.px("mv p a\u{fe0f}").fails(2);
    let captured = s.capture("# ⚠\u{fe0f} Careful\n", &[]);
    assert!(captured["planId"].as_str().unwrap().starts_with("careful-"), "{captured}");
}
