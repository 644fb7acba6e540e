//! Credentials: finding them in what a push would send, and blanking them out of unshared history.

use super::*;
use planx::plan::{PlanId, VersionEvent};
use planx::review::session::{Anchor, Command, Extent, Saving, Session};
use planx::secrets;
use planx::store::rewrite::{Edit, Rewriter};
use planx::workspace::Workspace;
use std::time::{Duration, Instant};

/// Made at run time, so that no scanner takes this file for a leak.
fn token(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    format!("ghp_{}", (0..36).map(|_| random.alphanumeric()).collect::<String>())
}

fn comment(person: &Sandbox, version: &str, flags: &[&str]) -> String {
    person.json(&[&["comment", "p", version], flags].concat())["id"].as_str().unwrap().into()
}

/// The plan `p`, with `key` in every kind of place, and v3 approved.
fn leaky_plan(person: &Sandbox, key: &str) -> String {
    let body = format!("Step one.\n\nUse {key} then Redis or Redis.");
    person.capture(&plan("p", &body), &["--name", "p", "--title", &format!("With {key}"), "--note", key]);
    let id = comment(person, "v1", &["--lines", "5", "-m", &format!("Drop {key}")]);
    person.planx(&["reply", "p", &id, "-m", &format!("I will drop {key}")]).ok();
    person.planx(&["context", "add", "p", "--note", key, "--name", "login"]).ok();
    person.planx(&["context", "rm", "p", "login"]).ok();
    person.planx_with_input(&["context", "add", "p", "--name", "private"], key.as_bytes()).ok();
    revise(person, "p", "Step one.");
    comment(person, "v2", &["-m", "Bring it back"]);
    person.planx(&["rewind", "p", "v1"]).ok();
    person.planx(&["revise", "p", "v3", "--to-file"]).ok();
    person.planx(&["approve", "p", "v3"]).ok();
    id
}

/// Every object that a ref or a reflog reaches, and every other file of the repository.
fn everything(person: &Sandbox) -> String {
    let objects = "git rev-list --objects --no-object-names --all --reflog | git cat-file --batch";
    let mut text = person.run("sh", &["-c", objects]).ok();
    for entry in ignore::WalkBuilder::new(&person.dir).standard_filters(false).build().flatten() {
        text += &String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap_or_default());
    }
    text
}

/// The review as a user sees it, with `key` blanked out.
fn review(person: &Sandbox, key: &str) -> String {
    let approved = person.json(&["status", "p"])["approved_version"].clone();
    let seen = format!("{approved} {} {}", person.json(&["comments", "p"]), person.json(&["log", "p"]));
    let without_ids = regex::Regex::new("[0-9a-f]{40,}").unwrap();
    without_ids.replace_all(&seen.replace(key, &"X".repeat(key.len())), "").into()
}

fn clean(person: &Sandbox) -> crate::sandbox::Ran {
    person.planx(&["rm", "p", "--secrets", "--yes"])
}

fn open(person: &Sandbox) -> (Workspace, PlanId) {
    (Workspace::open(&person.dir).unwrap(), PlanId::parse("p").unwrap())
}

const PLAIN_PUSH: [&str; 5] = ["push", "-q", "origin", "refs/planx/p", "refs/notes/planx/p"];

#[test]
fn every_place_is_named_and_the_credential_is_not() {
    let person = Sandbox::new();
    let key = token(1);
    let comment = leaky_plan(&person, &key);
    let (workspace, id) = open(&person);
    let tips = store_of(&workspace).tips(&id).unwrap().unwrap();
    let said = planx::problem::explain(&secrets::check_push(&store_of(&workspace), &id, tips, &[]).unwrap_err());
    let quote = format!("quote of comment {comment}");
    let reply = format!("reply to comment {comment}");
    for place in ["v1, line 5", "title of v1", "note of v1", "pin login", &quote, &reply, "rm p --secrets"] {
        assert!(said.contains(place), "{place} is not in {said}");
    }
    assert!(!said.contains(&key[4..12]) && !said.contains("private"), "{said}");

    revise(&person, "p", &format!("Still {key}."));
    let repeated = store_of(&workspace).tips(&id).unwrap().unwrap();
    secrets::check_push(&store_of(&workspace), &id, repeated, &[tips]).unwrap();
    revise(&person, "p", &format!("Now {}.", token(2)));
    let another = store_of(&workspace).tips(&id).unwrap().unwrap();
    assert!(
        secrets::check_push(&store_of(&workspace), &id, another, &[tips])
            .unwrap_err()
            .to_string()
            .contains("v5, line 3")
    );
}

#[test]
fn cleaning_leaves_the_text_nowhere_and_keeps_the_review() {
    for format in ["sha1", "sha256"] {
        let person = Sandbox::empty();
        person.git(&["init", "-q", "--object-format", format]);
        person.git(&["config", "core.logAllRefUpdates", "always"]);
        let key = token(1);
        new_plan(&person, "other");
        leaky_plan(&person, &key);
        let before = review(&person, &key);
        assert!(before.starts_with("3 "), "{before}");
        person.planx(&["rm", "p", "--secrets"]).fails(2);
        assert!(everything(&person).contains(&key));

        clean(&person).ok();
        assert!(!everything(&person).contains(&key));
        person.git(&["gc", "-q", "--prune=now"]);
        assert_eq!(review(&person, &key), before);
        assert!(person.planx(&["diff", "p", "v2", "--plain"]).ok().contains("-Use XXXX"));
        person.planx(&["doctor"]).ok();

        // The backups are compressed, so they are searched by restoring from them.
        for name in ["refs/planx/p", "refs/notes/planx/p"] {
            person.git(&["update-ref", "-d", name]);
        }
        assert_eq!(review(&person, &key), before);
        assert!(!person.git(&["cat-file", "--batch-all-objects", "--batch"]).contains(&key));
        assert!(person.planx(&["execute", "p", "approved"]).ok().contains("Use XXXX"));
    }
}

#[test]
fn cleaning_reaches_a_copy_in_the_trash_and_a_quote_of_half_the_key() {
    let person = Sandbox::new();
    let key = token(1);
    leaky_plan(&person, &key);
    for (kind, name) in [("plans", "refs/planx/p"), ("notes", "refs/notes/planx/p")] {
        person.git(&["update-ref", &format!("refs/planx-trash/{kind}/p/1"), name]);
    }
    let (workspace, id) = open(&person);
    let half = format!("{} then", &key[20..]);
    let start = person.planx(&["show", "p", "latest"]).ok().find(&half).unwrap();
    let anchor =
        Anchor { path: Default::default(), deleted_from: None, extent: Extent::Bytes(start..start + half.len()) };
    let command = Command::Comment { text: "Half".into(), label: None, anchor: Some(anchor) };
    Session::open(&workspace, &id, Saving::AllAtOnce).unwrap().run_on("latest", command).unwrap();

    clean(&person).ok();
    assert!(!everything(&person).contains(&key[20..]));
    let threads = person.json(&["comments", "p"]);
    assert_eq!(threads.as_array().unwrap().iter().find(|thread| thread["text"] == "Half").unwrap()["state"], "open");
    person.planx(&["restore", "p"]).ok();
    assert_eq!(workspace.load(&id).unwrap().versions.len(), 3);
}

#[test]
fn what_plain_git_has_pushed_stays_and_only_the_rest_is_cleaned() {
    let (_server, [ann, bob]) = team(["ann", "bob"]);
    let sent = token(1);
    let unsent = token(2);
    leaky_plan(&ann, &sent);
    ann.git(&PLAIN_PUSH);
    revise(&ann, "p", &format!("Use {unsent} and {sent}."));
    comment(&ann, "v4", &["--lines", "3", "-m", "Two keys"]);

    assert!(clean(&ann).fails(1).contains("already been shared"));
    assert!(!everything(&ann).contains(&unsent));
    ann.git(&PLAIN_PUSH);
    bob.planx(&["pull"]).ok();
    assert_eq!(comments(&bob, "p"), comments(&ann, "p"));
    assert!(comments(&bob, "p").contains(&"Two keys".to_owned()));
}

#[test]
fn what_plain_git_has_fetched_stays_even_with_no_remote_to_ask() {
    let (_server, [ann, bob]) = team(["ann", "bob"]);
    leaky_plan(&ann, &token(1));
    let refspecs = ["refs/planx/p:refs/planx/p", "refs/notes/planx/p:refs/notes/planx/p"];
    bob.git(&[&["fetch", "-q", ann.dir.to_str().unwrap()], &refspecs[..]].concat());
    let before = bob.git(&["rev-parse", "refs/planx/p", "refs/notes/planx/p"]);
    clean(&bob).fails(1);
    assert_eq!(bob.git(&["rev-parse", "refs/planx/p", "refs/notes/planx/p"]), before);
}

#[test]
fn a_review_that_was_open_during_a_cleaning_loses_no_comment() {
    let person = Sandbox::new();
    leaky_plan(&person, &token(1));
    let (workspace, id) = open(&person);
    let mut stale = Session::open(&workspace, &id, Saving::EventsAtOnce).unwrap();
    clean(&person).ok();
    stale.run_on("latest", Command::Comment { text: "Late".into(), label: None, anchor: None }).unwrap();
    assert!(comments(&person, "p").contains(&"Late".to_owned()));
}

struct DropAll;

impl Edit for DropAll {
    fn event(&self, _: VersionEvent) -> Option<VersionEvent> {
        None
    }
}

#[test]
fn only_an_unshared_event_can_be_dropped() {
    let (_server, [ann]) = team(["ann"]);
    new_plan(&ann, "p");
    let sent = comment(&ann, "v1", &["-m", "Sent"]);
    ann.planx(&["push", "p"]).ok();
    let pushed = ann.git(&["rev-parse", "refs/planx/p", "refs/notes/planx/p"]);
    let unsent = comment(&ann, "v1", &["-m", "Regretted"]);
    let (workspace, id) = open(&ann);
    let store = store_of(&workspace);
    let rewriter = Rewriter::open(&store).unwrap();
    let shared = rewriter.shared(&workspace.load(&id).unwrap()).unwrap();
    assert!(shared.has_event(&sent) && !shared.has_event(&unsent));

    rewriter.rewrite(&id, &DropAll).unwrap();
    assert_eq!(comments(&ann, "p"), ["Sent"]);
    assert_eq!(ann.git(&["rev-parse", "refs/planx/p", "refs/notes/planx/p"]), pushed);
    assert!(!everything(&ann).contains("Regretted"));
}

/// `PLANX_TEST_KILLS` sets how many.
#[test]
fn a_cleaning_killed_at_any_point_loses_nothing_and_can_be_finished() {
    let wanted = std::env::var("PLANX_TEST_KILLS").map_or(8, |kills| kills.parse().unwrap());
    let original = Sandbox::new();
    let key = token(1);
    leaky_plan(&original, &key);
    let before = review(&original, &key);
    let mut random = fastrand::Rng::with_seed(1);
    let mut longest_wait = Duration::from_millis(40);
    let mut kills = 0;
    for round in 0.. {
        let person = original.person(&format!("copy{round}"));
        original.run("cp", &["-R", ".git", person.dir.to_str().unwrap()]).ok();
        let marker = person.dir.join(".git/planx/plans/p/rewriting");
        let mut child = person.command("planx", &["rm", "p", "--secrets", "--yes"]).spawn().unwrap();
        while !marker.exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        let started = Instant::now();
        std::thread::sleep(longest_wait.mul_f64(random.f64()));
        child.kill().unwrap();
        child.wait().unwrap();
        if marker.exists() {
            kills += 1;
            longest_wait = longest_wait.mul_f64(1.2);
        } else {
            longest_wait = started.elapsed();
        }

        assert_eq!(review(&person, &key), before, "round {round}");
        clean(&person).ok();
        assert_eq!(review(&person, &key), before, "round {round}");
        assert!(!everything(&person).contains(&key), "round {round}");
        if kills == wanted {
            break;
        }
        assert!(round < 20 * wanted, "only {kills} kills landed");
    }
}

#[test]
fn a_push_stops_at_a_credential_until_it_is_cleaned_or_allowed() {
    let (server, [ann]) = team(["ann"]);
    let key = token(1);
    leaky_plan(&ann, &key);
    new_plan(&ann, "other");
    let said = ann.planx(&["push", "--all"]).fails(1);
    for part in ["v1, line 5", "--allow-secrets", "rm p --secrets"] {
        assert!(said.contains(part), "{part} is not in {said}");
    }
    assert_eq!(refs(&server), ["refs/notes/planx/other", "refs/planx/other"]);

    clean(&ann).ok();
    // The backups are compressed, so restore them to see what they hold.
    for name in ["refs/planx/p", "refs/notes/planx/p"] {
        ann.git(&["update-ref", "-d", name]);
    }
    ann.git(&["gc", "-q", "--prune=now"]);
    ann.planx(&["push", "p"]).ok();
    for repository in [&ann, &server] {
        assert!(!repository.git(&["cat-file", "--batch-all-objects", "--batch"]).contains(&key));
    }

    comment(&ann, "v3", &["-m", &token(2)]);
    ann.planx(&["push"]).fails(1);
    ann.planx(&["push", "--allow-secrets"]).ok();
    ann.planx(&["mv", "p", "renamed"]).ok();
    ann.planx(&["push"]).ok();
}

/// The refs of a repository and all that they reach, in lower case.
fn all_of(server: &Sandbox) -> String {
    let script = "git for-each-ref; git rev-list --objects --no-object-names --all | git cat-file --batch";
    server.run("sh", &["-c", script]).ok().to_lowercase()
}

#[test]
fn a_new_id_leaves_out_a_credential_in_the_title() {
    let aws = format!("AKIA{}", token(4)[4..20].to_uppercase());
    let password = format!("k7{}", &token(2)[4..12]);
    let cases = [
        (format!("Use {} now", token(1)), "use-now"),
        (format!("Use {aws}"), "use"),
        (format!("Set password: {password}"), "set-password"),
        (token(3), "plan"),
        ("Step 2: use OAuth2".into(), "step-2-use-oauth2"),
    ];
    for (title, stem) in cases {
        let captured = Sandbox::new();
        captured.capture(&plan(&title, "One."), &[]);
        let imported = Sandbox::new();
        imported.write("old.md", plan(&title, "One."));
        imported.planx(&["import", "old.md"]).ok();
        for person in [captured, imported] {
            assert_eq!(ids(&person)[0].rsplit_once('-').unwrap().0, stem);
        }
    }
}

#[test]
fn a_url_that_cannot_be_pinned_is_named_without_its_password() {
    let person = Sandbox::new();
    new_plan(&person, "p");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for start in ["http://me:hunter", "http://hunter", "http://me:x/hunter", "http://me:x@hunter", "ftp://me:hunter"] {
        let message = person.planx(&["context", "add", "p", &format!("{start}@{closed}/spec")]);
        let message = message.fails(if start.starts_with("ftp") { 2 } else { 1 });
        assert!(message.contains(&format!("{closed}/spec")), "{message}");
        assert!(!message.contains("hunter"), "{message}");
    }
}

#[test]
fn an_id_that_holds_a_credential_is_neither_exported_nor_pushed() {
    let aws = format!("AKIA{}", token(4)[4..20].to_uppercase());
    let cases = [("Use", aws.clone(), false), ("Use", aws, true), ("Rotate the deployment token", token(1), false)];
    for (words, key, is_renamed) in cases {
        let (server, [a, b]) = team(["a", "b"]);
        let first = plan(&format!("{words} {key}"), "One.");
        // The id that 0.1.0 gave such a plan.
        let name = PlanId::derived(&format!("{words} {key}"), &first).next().unwrap();
        a.capture(&first, &["--name", name.as_str()]);
        let id = ids(&a).remove(0);
        let part = key[4..16].to_lowercase();
        assert!(id.contains(&part), "{id}");
        a.planx(&["rm", &id]).ok();
        a.capture(&first, &["--name", name.as_str()]);
        a.capture(&plan("Clean", "Two."), &["--plan-id", &id, "--title", "Clean"]);
        a.planx(&["comment", &id, "v2", "-m", "why?"]).ok();
        a.planx(&["approve", &id, "v2"]).ok();
        a.planx(&["export", &id]).ok();
        for format in ["html", "link", "obsidian"] {
            assert!(a.planx(&["export", &id, "--format", format, "--out", "out"]).fails(1).contains("plan's id"));
        }
        if is_renamed {
            a.planx(&["mv", &id, "better"]).ok();
        }

        let new_id = a.json(&["rm", &id, "--secrets", "--yes"])["plan_id"].as_str().unwrap().to_owned();
        assert!(!all_of(&a).contains(&part));
        a.planx(&["show", &new_id, "approved"]).ok();
        a.planx(&["export", &new_id, "--format", "html"]).ok();
        a.planx(&["push", &id]).ok();
        assert!(!all_of(&server).contains(&part));
        b.planx(&["pull"]).ok();
        assert_eq!(comments(&b, &new_id), ["why?"]);
    }
}

#[test]
fn a_credential_given_to_mv_is_cleaned_from_the_renames() {
    let (server, [a]) = team(["a"]);
    let key = token(1).to_lowercase();
    new_plan(&a, "p");
    a.planx(&["mv", "p", &key]).ok();
    a.planx(&["push", &key]).fails(1);
    a.planx(&["mv", &key, "p"]).ok();
    clean(&a).ok();
    a.planx(&["push", "p"]).ok();
    assert!(!all_of(&server).contains(&key));
}

#[test]
fn a_plan_that_a_colleague_withdrew_stays_shared() {
    let (_server, [a, b]) = team(["a", "b"]);
    a.capture(&plan("p", &token(1)), &["--name", "p"]);
    a.planx(&["push", "p", "--allow-secrets"]).ok();
    b.planx(&["pull"]).ok();
    revise(&b, "p", "Two.");
    b.planx(&["push"]).ok();
    // This fetches v2 without merging it.
    clean(&a).fails(1);
    let tip = a.git(&["rev-parse", "refs/planx/p"]);
    b.planx(&["rm", "p", "--remote", "--yes"]).ok();
    a.planx(&["pull"]).ok();
    a.git(&["gc", "-q", "--prune=now"]);
    clean(&a).fails(1);
    assert_eq!(a.git(&["rev-parse", "refs/planx/p"]), tip);
}

#[test]
fn a_comment_on_a_commit_that_was_replaced_reaches_colleagues() {
    let (_server, [a, b]) = team(["a", "b"]);
    a.capture(&plan("p", &token(1)), &["--name", "p"]);
    let (workspace, id) = open(&a);
    let old = store_of(&workspace).load(&id).unwrap().latest().commit;
    clean(&a).ok();
    let by = planx::plan::Actor { author: "a <a@example.com>".into(), agent: None };
    let late = planx::plan::Comment { text: "late".into(), ..Default::default() };
    store_of(&workspace).append(&id, &[VersionEvent::new(old, by, planx::plan::Action::Comment(late))]).unwrap();
    a.planx(&["push", "p"]).ok();
    b.planx(&["pull"]).ok();
    assert_eq!(comments(&b, "p"), ["late"]);
}

#[test]
fn an_earlier_address_goes_nowhere_even_after_a_cleaning() {
    for is_cleaned in [false, true] {
        let (server, [a, b]) = team(["a", "b"]);
        leaky_plan(&a, &token(1));
        new_plan(&b, "theirs");
        b.planx(&["comment", "theirs", "v1", "-m", "mine"]).ok();
        b.planx(&["push", "theirs"]).ok();
        a.planx(&["pull"]).ok();
        a.planx(&["comment", "theirs", "v1", "-m", "yours?"]).ok();
        a.git(&["config", "user.name", "A. Worker"]);
        a.git(&["config", "user.email", "a@work.example"]);
        if is_cleaned {
            clean(&a).ok();
        }
        a.planx(&["push", "--all", "--allow-secrets"]).ok();
        assert!(!all_of(&server).contains("a@example.com"));
        a.planx(&["show", "p", "approved"]).ok();
        assert!(a.planx(&["execute", "p", "approved"]).ok().contains("I will drop"));
        b.planx(&["pull"]).ok();
        assert_eq!(comments(&b, "p"), comments(&a, "p"));
        assert_eq!(comments(&b, "theirs"), ["mine", "yours?"]);
    }
}

#[test]
fn a_credential_only_in_the_trash_or_a_private_pin_is_cleaned() {
    let person = Sandbox::new();
    let [in_trash, in_pin] = [token(1), token(2)];
    new_plan(&person, "p");
    revise(&person, "p", &in_trash);
    person.planx(&["rm", "p"]).ok();
    new_plan(&person, "p");
    person.planx_with_input(&["context", "add", "p", "--name", "log"], in_pin.as_bytes()).ok();
    clean(&person).ok();
    let left = everything(&person);
    assert!(!left.contains(&in_trash) && !left.contains(&in_pin));
}

#[test]
fn a_credential_is_found_in_emphasis_in_a_url_and_with_a_dot() {
    let aws = format!("AKIA{}", token(4)[4..20].to_uppercase());
    let password = ["k8Hq", "2mZr"].join(".");
    for (before, key, after) in [("_", aws, "_"), ("?next=a%3D", token(1), ""), ("DB_PASSWORD=", password, ".")] {
        let found = planx::document::credentials::find(&format!("{before}{key}{after}"));
        assert_eq!(found.into_iter().flat_map(|found| found.pieces).collect::<Vec<_>>(), [key]);
    }
    assert!(planx::document::credentials::find("password = config.db2.value").is_empty());
}

fn store_of(workspace: &Workspace) -> planx::store::Store {
    planx::store::Store { repo: planx::git::Repo::open(&workspace.cwd).unwrap() }
}

#[test]
fn an_escaped_credential_stops_a_push_and_is_cleaned() {
    let (_server, [person]) = team(["a"]);
    let key = token(1);
    new_plan(&person, "p");
    revise(&person, "p", &key.replace('_', r"\_"));
    person.planx(&["push", "p"]).fails(1);
    clean(&person).ok();
    assert!(!everything(&person).contains(&key[4..]));
    person.planx(&["push", "p"]).ok();
}

#[test]
fn cleaning_an_approved_private_pin_is_no_change_to_the_context() {
    let person = Sandbox::new();
    new_plan(&person, "p");
    person.planx_with_input(&["context", "add", "p", "--name", "log"], token(1).as_bytes()).ok();
    person.planx(&["approve", "p", "v1"]).ok();
    clean(&person).ok();
    let brief = person.planx(&["execute", "p", "approved"]);
    assert_eq!(brief.err, "");
    assert!(brief.ok().contains("XXXXXXXX"));
}
