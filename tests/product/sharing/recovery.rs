//! No ordinary git command loses a review, and nothing brings back what was removed on purpose.

use super::*;
use std::fs;

fn comment(person: &Sandbox, id: &str, text: &str) {
    person.planx(&["comment", id, "v1", "-m", text]).ok();
}

fn collect_garbage(person: &Sandbox) {
    person.git(&["reflog", "expire", "--expire=now", "--all"]);
    person.git(&["gc", "-q", "--prune=now"]);
}

/// Runs `git filter-branch` on every ref. It is a shell script, and needs more tools than the sandbox has.
fn filter(person: &Sandbox, flags: &[&str]) {
    let person =
        person.with_env("PATH", &std::env::var("PATH").unwrap()).with_env("FILTER_BRANCH_SQUELCH_WARNING", "1");
    person.git(&[&["filter-branch", "-f"], flags, &["--", "--all"]].concat());
}

const NEW_ADDRESS: [&str; 2] = ["--env-filter", "export GIT_AUTHOR_EMAIL=new@example.com"];

fn drop_originals(person: &Sandbox) {
    for name in refs(person).iter().filter(|name| name.starts_with("refs/original/")) {
        person.git(&["update-ref", "-d", name]);
    }
    collect_garbage(person);
}

fn everything(person: &Sandbox) -> String {
    person.git(&["log", "--all", "-p"])
}

/// A plan with a comment on v1, and an approved v2.
fn reviewed(person: &Sandbox) {
    new_plan(person, "p");
    comment(person, "p", "Keep hunter2");
    revise(person, "p", "Use hunter2.");
    person.planx(&["approve", "p", "v2"]).ok();
}

#[test]
fn a_fetch_of_notes_or_of_every_ref_loses_nothing() {
    for (refspec, format) in [("+refs/notes/*:refs/notes/*", "sha1"), ("+refs/*:refs/*", "sha256")] {
        let server = Sandbox::empty();
        let [a, b] = ["a", "b"].map(|name| server.person(name));
        for person in [&server, &a, &b] {
            person.git(&["init", "-q", "--bare", &format!("--object-format={format}")]);
        }
        for person in [&a, &b] {
            person.git(&["remote", "add", "origin", server.dir.to_str().unwrap()]);
        }
        a.git(&["config", "remote.origin.fetch", refspec]);
        for name in ["shared", "private", "trashed"] {
            new_plan(&a, name);
        }
        a.planx(&["push", "shared"]).ok();
        b.planx(&["pull"]).ok();
        comment(&b, "shared", "theirs");
        revise(&b, "shared", "By b.");
        b.planx(&["push"]).ok();
        for name in ["shared", "private", "trashed"] {
            comment(&a, name, "mine");
        }
        revise(&a, "shared", "By a.");
        a.planx(&["approve", "shared", "v2"]).ok();
        a.planx(&["rm", "trashed"]).ok();
        for flag in ["--no-prune", "--prune", "--prune"] {
            a.git(&["fetch", "-q", flag]);
            collect_garbage(&a);
            assert_eq!(comments(&a, "shared"), ["mine", "theirs"]);
            assert_eq!(a.planx(&["show", "shared", "approved"]).ok(), plan("shared", "By a."));
            assert_eq!(ids(&a), ["private", "shared"]);
            assert_eq!(comments(&a, "private"), ["mine"]);
        }
        a.planx(&["restore", "trashed"]).ok();
        assert_eq!(comments(&a, "trashed"), ["mine"]);
        a.git(&["fetch", "-q", "--prune"]);
        a.planx(&["push"]).ok();
        b.planx(&["pull"]).ok();
        assert_eq!(comments(&b, "shared"), ["mine", "theirs"]);
        a.planx(&["doctor"]).ok();
        a.git(&["fsck", "--strict"]);
    }
}

#[test]
fn a_list_notices_refs_that_are_reset_to_what_it_last_saw() {
    let person = Sandbox::new();
    new_plan(&person, "one");
    assert_eq!(ids(&person), ["one"]);
    new_plan(&person, "two");
    person.git(&["update-ref", "-d", "refs/planx/two"]);
    person.git(&["update-ref", "-d", "refs/notes/planx/two"]);
    assert_eq!(ids(&person), ["one", "two"]);
}

#[test]
fn a_review_follows_its_versions_through_rewrites() {
    let person = Sandbox::new();
    reviewed(&person);
    let dates = ["--env-filter", "export GIT_AUTHOR_DATE='@1000000000 +0000'"];
    for flags in [NEW_ADDRESS, dates, ["--tree-filter", "echo x > LICENSE"]] {
        filter(&person, &flags);
        drop_originals(&person);
        person.git(&["notes", "--ref", "planx/p", "prune"]);
        assert_eq!(comments(&person, "p"), ["Keep hunter2"]);
        assert_eq!(person.planx(&["show", "p", "prev"]).ok(), plan("p", "The first text of p."));
        collect_garbage(&person);
        assert!(person.planx(&["execute", "p", "approved", "--no-mark"]).ok().contains("Use hunter2."));
        assert!(person.git(&["log", "--notes=planx/*", "refs/planx/p"]).contains("Keep hunter2"));
        person.planx(&["doctor"]).ok();
    }
    assert_eq!(person.git(&["log", "--format=%ae", "refs/planx/p"]), "new@example.com\n".repeat(2));
}

#[test]
fn what_a_filter_took_out_stays_out_and_the_changed_text_is_not_approved() {
    let person = Sandbox::new();
    reviewed(&person);
    filter(&person, &["--tree-filter", "for f in $(git ls-files); do sed s/hunter2/GONE/ $f > t; mv t $f; done"]);
    drop_originals(&person);
    assert_eq!(comments(&person, "p"), ["Keep GONE"]);
    assert!(!everything(&person).contains("hunter2"));
    person.planx(&["show", "p", "approved"]).fails(2);
}

#[test]
fn a_filter_that_leaves_no_plan_is_undone_for_the_plan() {
    let person = Sandbox::new();
    reviewed(&person);
    filter(&person, &["--index-filter", "git read-tree --empty"]);
    drop_originals(&person);
    assert_eq!(comments(&person, "p"), ["Keep hunter2"]);
    assert_eq!(person.planx(&["show", "p", "approved"]).ok(), plan("p", "Use hunter2."));
}

#[test]
fn a_shared_plan_that_was_rewritten_has_each_version_once() {
    let (_server, [a, b]) = team(["a", "b"]);
    a.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    reviewed(&a);
    a.planx(&["push", "p"]).ok();
    filter(&a, &NEW_ADDRESS);
    a.planx(&["push"]).ok();
    b.planx(&["pull"]).ok();
    for person in [&a, &b] {
        assert_eq!(person.planx(&["show", "p", "v2"]).ok(), plan("p", "Use hunter2."));
        assert_eq!(comments(person, "p"), ["Keep hunter2"]);
        person.planx(&["doctor"]).ok();
    }
    a.planx(&["show", "p", "approved"]).ok();
}

#[test]
fn without_a_backup_doctor_reattaches_what_it_can_trace_and_reports_the_rest() {
    for is_traceable in [true, false] {
        let person = Sandbox::new();
        reviewed(&person);
        fs::remove_dir_all(person.dir.join(".git/planx/backups")).unwrap();
        filter(&person, &NEW_ADDRESS);
        if is_traceable {
            assert!(column(&person.json(&["doctor"]), "status").contains(&"repaired".into()));
            assert_eq!(comments(&person, "p"), ["Keep hunter2"]);
            person.planx(&["show", "p", "approved"]).ok();
        } else {
            drop_originals(&person);
            person.git(&["notes", "--ref", "planx/p", "prune"]);
            person.planx(&["doctor"]).fails(1);
        }
    }
}

#[test]
fn what_was_removed_on_purpose_does_not_come_back() {
    let (server, [a]) = team(["a"]);
    a.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    reviewed(&a);
    a.planx(&["push", "p"]).ok();
    assert_eq!(ids(&server), ["p"]);
    filter(&a, &NEW_ADDRESS);
    a.planx(&["mv", "p", "q"]).ok();
    a.planx(&["rm", "q", "--remote", "origin", "--yes"]).ok();
    assert!(ids(&a).is_empty() && ids(&server).is_empty());
    a.planx(&["rm", "q", "--purge", "--yes"]).ok();
    a.planx(&["doctor"]).ok();
    assert!(!everything(&a).contains("hunter2"), "{:?}", refs(&a));
    let kept = ignore::WalkBuilder::new(a.dir.join(".git/planx/backups/refs")).standard_filters(false).build();
    assert_eq!(kept.flatten().filter(|entry| entry.path().is_file()).count(), 0);

    new_plan(&a, "r");
    comment(&a, "r", "unsaid");
    a.git(&["notes", "--ref", "planx/r", "remove", "refs/planx/r"]);
    assert!(comments(&a, "r").is_empty());
}

#[test]
fn a_corrupt_object_is_an_error_that_doctor_finds() {
    for object in ["refs/planx/p:plan.md", "refs/notes/planx/p~:"] {
        let person = Sandbox::new();
        reviewed(&person);
        let file = |name: &str| {
            let id = person.git(&["rev-parse", name]);
            person.dir.join(".git/objects").join(&id[..2]).join(id[2..].trim())
        };
        let is_text = object.ends_with("plan.md");
        let other = file(if is_text { "refs/planx/p~:plan.md" } else { "refs/notes/planx/p:" });
        let damaged = file(object);
        fs::remove_file(&damaged).unwrap();
        fs::copy(other, damaged).unwrap();
        assert_eq!(person.planx(&["show", "p", "approved"]).code, i32::from(is_text));
        person.planx(&["doctor"]).fails(1);
    }
}
