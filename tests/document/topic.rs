//! Whether two texts are drafts of one plan.

use crate::support::parse;

const FERNS: &str = "Ferns outgrow their pots every spring.\n\n- [ ] Order terracotta\n";
const INVOICES: &str = "Invoices round currency incorrectly.\n\n- [ ] Store integer cents\n";

/// Ways to start a plan that say nothing of its subject.
const OPENINGS: [&str; 7] = [
    "## Context\n\n",
    "# Context\n\n",
    "# Problem Statement\n\n",
    "## Hintergrund\n\n",
    "# 背景\n\n# 手順\n\n",
    "**Summary**\n\n",
    "Voici mon programme :\n\n",
];

fn is_one_plan(opening: &str, first: &str, second: &str) -> bool {
    parse(&format!("{opening}{first}")).is_about_the_same_as(&parse(&format!("{opening}{second}")))
}

#[test]
fn a_common_opening_does_not_join_two_plans() {
    for opening in OPENINGS {
        assert!(!is_one_plan(opening, FERNS, INVOICES), "{opening}");
    }
}

#[test]
fn a_revision_is_recognised_without_a_title() {
    for opening in OPENINGS {
        assert!(is_one_plan(opening, FERNS, &FERNS.replace("terracotta", "plastic")), "{opening}");
        assert!(is_one_plan(opening, FERNS, &format!("{FERNS}{INVOICES}")), "{opening}");
    }
}

#[test]
fn a_title_of_its_own_holds_a_plan_together_through_a_rewrite() {
    assert!(is_one_plan("# Repot the ferns\n\n## Context\n\n", FERNS, INVOICES));
}
