//! planx's commits are by whoever `git commit` would name.

use super::*;
use std::fs;

const PEOPLE: &str = "--format=%an <%ae>, %cn <%ce>";

#[track_caller]
fn assert_same_as_git(person: &Sandbox, id: &str, expected: &str) {
    person.git(&["commit", "-q", "--allow-empty", "-m", id]);
    let by_git = person.git(&["log", "-1", PEOPLE]);
    assert!(by_git.contains(expected), "{by_git}");
    new_plan(person, id);
    person.planx(&["comment", id, "v1", "-m", "x"]).ok();
    let by_planx = person.git(&["log", PEOPLE, &format!("refs/planx/{id}"), &format!("refs/notes/planx/{id}")]);
    assert_eq!(by_planx, by_git.repeat(3));
}

fn add_to_global(person: &Sandbox, text: &str) {
    let path = person.home.join(".gitconfig");
    fs::write(&path, fs::read_to_string(&path).unwrap() + text).unwrap();
}

/// Puts a signing program on the PATH that signs with its own name.
fn signer(person: &Sandbox, name: &str) {
    let armor = format!("-----BEGIN PGP SIGNATURE-----\\n{name}\\n-----END PGP SIGNATURE-----\\n");
    person.stub(name, &format!("cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '{armor}'"));
}

#[test]
fn every_way_of_setting_an_identity_counts() {
    let person = Sandbox::new();
    let other = person.write("../other", "[user]\nname = \"'Other',\"\nemail = other@example.com\n");
    assert_same_as_git(&person.with_env("GIT_CONFIG_GLOBAL", other.to_str().unwrap()), "global", "other@");
    let counted = person.with_env("GIT_CONFIG_COUNT", "1").with_env("GIT_CONFIG_KEY_0", "user.email");
    assert_same_as_git(&counted.with_env("GIT_CONFIG_VALUE_0", "counted@example.com"), "counted", "counted@");
    assert_same_as_git(&person.with_env("GIT_COMMITTER_NAME", "Robot"), "variable", "Robot");
    person.git(&["config", "--global", "--unset", "user.email"]);
    assert_same_as_git(&person.with_env("EMAIL", "guessed@example.com"), "guessed", "guessed@");
    person.git(&["config", "user.useConfigOnly", "true"]);
    new_plan(&person.with_env("EMAIL", "guessed@example.com"), "unguessed");
    assert!(!person.git(&["log", PEOPLE, "refs/planx/unguessed"]).contains("guessed@"));
    person.git(&["config", "author.email", "author@example.com"]);
    person.git(&["config", "committer.email", "committer@example.com"]);
    assert_same_as_git(&person, "roles", "committer@");
}

#[test]
fn an_identity_can_depend_on_the_remote() {
    let person = Sandbox::new();
    add_to_global(&person, "[includeIf \"hasconfig:remote.*.url:/office/**\"]\npath = work\n");
    fs::write(person.home.join("work"), "[user]\nemail = dev@work.example\n").unwrap();
    assert_same_as_git(&person, "personal", "dev@example.com");
    person.git(&["remote", "add", "origin", "/office/r.git"]);
    // Git before 2.36 ignores this condition, and so must planx.
    let expected = person.git(&["config", "user.email"]);
    assert_same_as_git(&person, "work", expected.trim());
}

#[test]
fn an_included_file_turns_signing_on_only_if_the_user_includes_it() {
    // The variable makes planx ask git for the settings.
    for person in [Sandbox::new(), Sandbox::new().with_env("GIT_CONFIG_COUNT", "0")] {
        let file = |name: &str| {
            signer(&person, name);
            let path = person.write(format!("../{name}"), format!("[planx]\nsign\n[gpg]\nprogram = {name}\n"));
            path.to_str().unwrap().to_owned()
        };
        person.git(&["config", "include.path", &file("repositorys")]);
        new_plan(&person, "p");
        assert!(!person.git(&["cat-file", "commit", "refs/planx/p"]).contains("gpgsig"));
        person.git(&["config", "--global", "includeIf.gitdir:repo/.path", &file("users")]);
        revise(&person, "p", "Signed.");
        assert!(person.git(&["cat-file", "commit", "refs/planx/p"]).contains(" users\n"));
    }
}

/// Stores a commented, approved plan as 0.1.0 did: its notes start with a commit by `planx`, and the imported second
/// version has its own author.
fn store_as_first_release(person: &Sandbox) {
    let as_planx = person.with_env("GIT_AUTHOR_NAME", "planx").with_env("GIT_AUTHOR_EMAIL", "planx");
    let blank = as_planx.git(&["commit-tree", person.git(&["mktree"]).trim(), "-m", "No review yet"]);
    person.git(&["update-ref", "refs/notes/planx/p", blank.trim()]);
    new_plan(person, "p");
    let message = "p v2: p\n\nPlanx-Format: 1\nPlanx-Kind: version\nPlanx-Version: 2\nPlanx-Source: import";
    let as_writer = person.with_env("GIT_AUTHOR_NAME", "writer").with_env("GIT_AUTHOR_EMAIL", "writer@example.com");
    let imported = as_writer.git(&["commit-tree", "refs/planx/p^{tree}", "-p", "refs/planx/p", "-m", message]);
    person.git(&["update-ref", "refs/planx/p", imported.trim()]);
    let launches = person.dir.join(".git/planx/plans/p/launches");
    let launch = serde_json::json!({"of": imported.trim(), "cwd": person.dir, "caller": null});
    fs::write(&launches, format!("{}\n{launch}", fs::read_to_string(&launches).unwrap())).unwrap();
    person.planx(&["comment", "p", "v1", "-m", "why?"]).ok();
    person.planx(&["approve", "p", "v2"]).ok();
}

#[test]
fn every_pushed_commit_is_the_users_and_shared_ones_stay_as_they_are() {
    let (server, [a, b]) = team(["a", "b"]);
    store_as_first_release(&a);
    a.git(&["config", "user.email", "a@work.example"]);
    a.planx(&["push", "p"]).ok();
    let people = server.git(&["log", "--all", PEOPLE]);
    assert!(people.lines().all(|line| line == "a <a@work.example>, a <a@work.example>"), "{people}");
    a.planx(&["show", "p", "approved"]).ok();
    b.planx(&["pull"]).ok();
    assert_eq!(comments(&b, "p"), ["why?"]);
    assert!(column(&b.json(&["log", "p"]), "author").contains(&"writer".into()));

    let shared = server.git(&["rev-list", "--all"]);
    a.git(&["config", "user.email", "a@later.example"]);
    for person in [&a, &b] {
        revise(person, "p", &format!("In {}.", person.dir.display()));
        person.planx(&["push"]).ok();
    }
    let now = server.git(&["log", "--all", "--format=%H %ae"]);
    assert!(shared.lines().all(|commit| now.contains(&format!("{commit} a@work.example"))), "{now}");
    assert_eq!(now.matches("a@work.example").count(), shared.lines().count());
}

#[test]
fn a_plan_that_came_by_plain_git_is_passed_on_unchanged() {
    let (server, [a, b]) = team(["a", "b"]);
    new_plan(&a, "p");
    let glob = "refs/*:refs/*";
    b.git(&["-c", "core.logAllRefUpdates=false", "fetch", "--no-write-fetch-head", a.dir.to_str().unwrap(), glob]);
    b.planx(&["push", "p"]).ok();
    let tips = ["rev-parse", "refs/planx/p", "refs/notes/planx/p"];
    assert_eq!(server.git(&tips), a.git(&tips));
}

#[test]
fn a_user_who_signs_commits_pushes_signed_plans() {
    let (server, [a]) = team(["a"]);
    signer(&a, "users");
    add_to_global(&a, "[commit]\ngpgSign = true\n[gpg]\nprogram = users\n");
    new_plan(&a, "p");
    assert!(!a.git(&["cat-file", "commit", "refs/planx/p"]).contains("gpgsig"));
    for text in ["one", "two"] {
        revise(&a, "p", text);
        a.planx(&["comment", "p", "latest", "-m", text]).ok();
        a.planx(&["push", "p"]).ok();
    }
    for commit in server.git(&["rev-list", "--all"]).lines() {
        assert!(server.git(&["cat-file", "commit", commit]).contains(" users\n"));
    }
    assert_eq!(comments(&server, "p"), ["one", "two"]);
}
