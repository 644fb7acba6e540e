use super::*;

#[test]
fn a_removed_plan_stays_removed_through_a_pull() {
    let (_, [a, b]) = team(["a", "b"]);
    ["secret", "trashed"].iter().for_each(|name| new_plan(&a, name));
    a.planx(&["push", "--all"]).ok();
    b.planx(&["pull"]).ok();
    b.planx(&["rm", "trashed"]).ok();
    b.planx(&["rm", "secret", "--purge", "--yes"]).ok();
    b.planx(&["pull"]).ok();
    assert!(ids(&b).is_empty());
    assert!(!b.git(&["log", "--all", "-p"]).contains("secret"));
    assert!(b.planx(&["pull", "trashed"]).fails(1).contains("restore"));
    b.planx(&["pull", "secret"]).ok();
    assert_eq!(ids(&b), ["secret"]);
}

#[test]
fn withdrawing_reaches_a_pushed_index_and_keeps_late_comments() {
    let (server, [a, b, c]) = team(["a", "b", "c"]);
    ["oops", "other"].iter().for_each(|name| new_plan(&a, name));
    a.git(&["push", "origin", "refs/planx"]);
    revise(&a, "oops", "More.");
    a.planx(&["push", "oops"]).ok();
    b.planx(&["pull"]).ok();
    b.planx(&["comment", "oops", "v2", "-m", "late"]).ok();
    b.planx(&["push"]).ok();

    a.planx(&["rm", "oops", "--remote", "origin"]).fails(2);
    a.planx(&["rm", "oops", "--remote", "origin", "--yes"]).ok();
    b.planx(&["push"]).ok();
    assert!(!server.git(&["log", "--all", "-p"]).contains("oops"));
    c.planx(&["pull"]).ok();
    assert_eq!(ids(&c), ["other"]);
    a.planx(&["restore", "oops"]).ok();
    assert_eq!(comments(&a, "oops"), ["late"]);
}

#[test]
fn someone_elses_plan_of_the_same_id_is_never_withdrawn() {
    let (server, [a, b]) = team(["a", "b"]);
    [(&a, "Hers."), (&b, "His.")]
        .iter()
        .for_each(|(person, body)| _ = person.capture(&plan("T", body), &["--name", "p"]));
    a.planx(&["push", "p"]).ok();
    b.planx(&["rm", "p", "--remote", "origin", "--yes"]).fails(2);
    assert_eq!((ids(&server), ids(&b)), (vec!["p".into()], vec!["p".into()]));
}

#[test]
fn withdrawing_reaches_the_name_that_lost_a_race_of_renames() {
    let (server, [a, b]) = team(["a", "b"]);
    new_plan(&a, "old");
    a.planx(&["push", "old"]).ok();
    b.planx(&["pull"]).ok();
    for (person, name) in [(&a, "one"), (&b, "two")] {
        person.planx(&["mv", "old", name]).ok();
        person.planx(&["push"]).ok();
    }
    a.planx(&["pull"]).ok();
    ["old", "one", "two"].iter().for_each(|name| _ = a.planx(&["show", name, "v1"]).ok());
    a.planx(&["rm", "old", "--remote", "origin", "--yes"]).ok();
    assert_eq!(refs(&server), [""; 0]);
}
