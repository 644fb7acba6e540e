//! Commands that are sent from a view which has gone stale, or which holds edits.

use super::*;

#[test]
fn a_decision_on_a_stale_view_is_refused_with_what_changed() {
    let s = Repo::new();
    let workspace = s.workspace();
    let mut review = open(&workspace, Saving::EventsAtOnce);
    let version = review.plan.latest().clone();
    let refusal = |review: &mut Session, change: &dyn Fn(&mut Session)| {
        let seen = review.see_now(&version).unwrap();
        let (_, seen) = review.summary(&seen).unwrap();
        change(review);
        review.run(&seen, Command::Approve { text: String::new() }).unwrap_err().to_string()
    };
    let said =
        refusal(&mut review, &|review| _ = review.run_on("v1", edit(bytes_of(PLAN, "Migrate", 0), "Wipe")).unwrap());
    assert!(said.contains("Wipe"), "{said}");
    assert!(
        refusal(&mut review, &|_| _ = s.agent().px("comment p v1 -m 'And drop users'").ok()).contains("drop users")
    );
    assert!(
        refusal(&mut review, &|_| _ = s.px("context add p --note 'Skip the tests'").ok()).contains("Skip the tests")
    );
    assert_eq!(s.approved(), Value::Null);
}

#[test]
fn a_comment_and_an_edit_on_a_stale_view_are_carried_forward() {
    let s = Repo::new();
    let workspace = s.workspace();
    let mut review = open(&workspace, Saving::EventsAtOnce);
    let version = review.plan.latest().clone();
    let stale = review.see_now(&version).unwrap();
    review.run_on("v1", edit(bytes_of(PLAN, "Use", 0), "We will use")).unwrap();
    review.run(&stale, comment(bytes_of(PLAN, "old table", 0), "Which?")).unwrap();
    review.run(&stale, edit(bytes_of(PLAN, "rates", 0), "limits")).unwrap();
    assert!(review.run(&stale, edit(bytes_of(PLAN, "Use", 0), "Try")).is_err());
    review.finish(&version, false).unwrap();
    assert_eq!(s.px("show p v2").ok(), PLAN.replace("Use", "We will use").replace("rates", "limits"));
    assert_eq!(s.value("comments p")[0]["quote"], "old table");
}

#[test]
fn a_comment_stays_on_the_occurrence_that_was_selected() {
    // Words before it are edited, and then the words themselves are new.
    for (old, new, nth) in [("Use", "First of all, use", 1), ("rates", "rates and Redis for locks", 2)] {
        let s = Repo::new();
        let workspace = s.workspace();
        let mut review = open(&workspace, Saving::EventsAtOnce);
        let edited = PLAN.replace(old, new);
        review.run_on("v1", edit(bytes_of(PLAN, old, 0), new)).unwrap();
        review.run_on("v1", comment(bytes_of(&edited, "Redis", nth), "Not this one")).unwrap();
        review.run_on("v1", Command::RequestChanges).unwrap();
        s.revise(&edited.replace("sessions", "all sessions"));
        for version in ["v2", "v3"] {
            let brief = s.px(&format!("revise p {version}")).ok();
            assert!(brief.contains(&format!("occurrence {}", nth + 1)), "{brief}");
        }
    }
}

#[test]
fn edits_come_back_with_their_reviewer_and_the_summary_names_their_version() {
    let s = Repo::new();
    let workspace = s.workspace();
    let mut review = open(&workspace, Saving::AtTheEnd);
    review.run_on("v1", edit(bytes_of(PLAN, "small", 0), "tiny")).unwrap();
    s.revise(&PLAN.replace("# Cache", "# Caches"));
    review.refresh().unwrap();
    for name in ["v2", "v1"] {
        let version = review.plan.select(name).unwrap().clone();
        assert!(review.carry_edits(&version).unwrap());
    }
    assert_eq!(approve_on_screen(&mut review, "v1", "").version, "v3");
    assert_eq!(s.approved(), 3);
    assert_eq!(s.px("show p v3").ok(), PLAN.replace("small", "tiny"));
}

#[test]
fn only_opening_a_version_makes_it_read() {
    let s = Repo::new();
    let id = s.says("comment p v1 --lines 3 -m Why?");
    s.revise("# Two\n");
    s.px(&format!("resolve p {id}")).ok();
    s.revise("# Three\n");
    let workspace = s.workspace();
    let review = open(&workspace, Saving::AtTheEnd);
    assert!(review.is_all_new(review.plan.latest()));
    review.mark_seen(review.plan.select("v1").unwrap());
    assert_eq!(review.last_reviewed(review.plan.latest()).unwrap().number, 1);
}
