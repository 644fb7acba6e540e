use super::*;

#[test]
fn a_push_sends_one_plan_with_its_review_and_nothing_else() {
    let (server, [a, b]) = team(["a", "b"]);
    ["shared", "private"].iter().for_each(|name| new_plan(&a, name));
    a.planx(&["comment", "shared", "v1", "-m", "why?"]).ok();
    let pushed = a.planx(&["push", "shared"]);
    assert!(pushed.err.contains("1 version") && pushed.err.contains("1 comment"), "{}", pushed.err);
    assert_eq!(refs(&server), ["refs/notes/planx/shared", "refs/planx/shared"]);
    assert!(!server.git(&["log", "--all", "-p"]).contains("private"));

    revise(&a, "shared", "More.");
    let state = |person: &Sandbox| {
        let list = person.json(&["list"]);
        list.as_array().unwrap().iter().find(|plan| plan["id"] == "shared").unwrap().clone()
    };
    assert_eq!(state(&a)["unpushed"], true);
    assert_eq!(a.planx(&["push"]).err, "");
    assert_eq!(state(&a)["unpushed"], false);
    b.planx(&["pull"]).ok();
    assert_eq!((ids(&b), comments(&b, "shared")), (vec!["shared".into()], vec!["why?".into()]));
    assert_eq!(
        (&state(&b)["author"], &state(&b)["unseen"], &state(&b)["latest"]),
        (&"a".into(), &true.into(), &2.into())
    );
    assert!(b.git(&["log", "refs/planx"]).contains("shared v2"));

    a.planx(&["push", "--all"]).ok();
    b.planx(&["pull", "priv"]).ok();
    assert_eq!(ids(&b), ["private", "shared"]);
    b.planx(&["pull", "absent"]).fails(2);
}

#[test]
fn two_clones_that_push_comments_at_once_both_arrive() {
    let (server, [a, b, c]) = team(["a", "b", "c"]);
    hook(&server, "hooks/update", "case $2 in *[1-9a-f]*) git merge-base --is-ancestor $2 $3;; esac");
    new_plan(&a, "p");
    a.planx(&["push", "p"]).ok();
    b.planx(&["pull"]).ok();
    let mut said = Vec::new();
    for round in 0..4 {
        for (person, name) in [(&a, "a"), (&b, "b")] {
            said.push(format!("{name}{round}"));
            person.planx(&["comment", "p", "v1", "-m", said.last().unwrap()]).ok();
        }
        std::thread::scope(|scope| [&a, &b].iter().for_each(|person| _ = scope.spawn(|| person.planx(&["push"]).ok())));
    }
    c.planx(&["pull"]).ok();
    said.sort();
    assert_eq!(comments(&c, "p"), said);
}

#[test]
fn a_push_that_loses_a_race_merges_and_tries_again() {
    let (_, [a, b]) = team(["a", "b"]);
    new_plan(&a, "p");
    a.planx(&["push", "p"]).ok();
    b.planx(&["pull"]).ok();
    [(&a, "from a"), (&b, "from b")]
        .iter()
        .for_each(|(person, text)| _ = person.planx(&["comment", "p", "v1", "-m", text]).ok());
    hook(&a, ".git/hooks/pre-push", &format!("cd {} && env -u GIT_DIR planx push", b.dir.display()));
    a.planx(&["push"]).ok();
    b.planx(&["pull"]).ok();
    assert_eq!(comments(&b, "p"), ["from a", "from b"]);
}

#[test]
fn a_refusal_has_the_servers_words_and_holds_back_no_other_plan() {
    let (server, [a]) = team(["a"]);
    hook(&server, "hooks/update", "case $1 in *bad) echo 'not on a Friday'; exit 1;; esac");
    ["bad", "good"].iter().for_each(|name| new_plan(&a, name));
    a.planx(&["comment", "bad", "v1", "-m", "x"]).ok();
    assert!(a.planx(&["push", "--all"]).fails(1).contains("not on a Friday"));
    assert_eq!(refs(&server), ["refs/notes/planx/good", "refs/planx/good"]);
    hook(&a, ".git/hooks/pre-push", "echo 'stopped here' >&2; exit 1");
    revise(&a, "good", "More.");
    assert!(a.planx(&["push"]).fails(1).contains("stopped here"));
}

#[test]
fn diverged_versions_both_stay_and_approvals_stay_personal() {
    let (_, [a, b]) = team(["a", "b"]);
    new_plan(&a, "p");
    a.planx(&["push", "p"]).ok();
    b.planx(&["pull"]).ok();
    let [ours, theirs] = [(&a, "By a."), (&b, "By b.")].map(|(person, body)| revise(person, "p", body));
    a.planx(&["approve", "p", "v2"]).ok();
    a.planx(&["push"]).ok();
    assert!(b.planx(&["push"]).ok().contains("v2.") && a.planx(&["pull"]).ok().contains("v2."));
    for person in [&a, &b] {
        let error = person.planx(&["show", "p", "v2"]).fails(2);
        for (made, body) in [(&ours, "By a."), (&theirs, "By b.")] {
            let name = format!("v2.{}", &made["commit"].as_str().unwrap()[..8]);
            assert!(error.contains(&name));
            assert_eq!(person.planx(&["show", "p", &name]).ok(), plan("p", body));
            assert!(person.planx(&["revise", "p", &name]).ok().contains(&format!("--parent {name}")));
        }
        person.git(&["fsck", "--strict"]);
    }
    assert_eq!(a.planx(&["show", "p", "approved"]).ok(), plan("p", "By a."));
    b.planx(&["show", "p", "approved"]).fails(2);
    let log = b.json(&["log", "p"]);
    let approval = log.as_array().unwrap().iter().find(|moment| moment["kind"] == "approve").unwrap();
    assert_eq!((&approval["author"], &approval["commit"]), (&"a".into(), &ours["commit"]));
    assert_eq!(revise(&b, "p", "Both.")["version"], 3);
}

#[test]
fn one_id_is_one_plan_only_with_the_same_first_text() {
    let (_, [a, b]) = team(["a", "b"]);
    [&a, &b].iter().for_each(|person| new_plan(person, "same"));
    new_plan(&a, "fine");
    [(&a, "Hers."), (&b, "His.")]
        .iter()
        .for_each(|(person, body)| _ = person.capture(&plan("T", body), &["--name", "clash"]));
    a.planx(&["push", "--all"]).ok();
    for command in [&["pull"][..], &["push", "clash"]] {
        assert!(b.planx(command).fails(1).contains("planx mv clash"));
    }
    assert_eq!(ids(&b), ["clash", "fine", "same"]);
    b.planx(&["show", "same", "v1"]).ok();
    b.planx(&["mv", "clash", "mine"]).ok();
    b.planx(&["pull"]).ok();
    b.planx(&["push", "--all"]).ok();
    a.planx(&["pull"]).ok();
    for person in [&a, &b] {
        assert_eq!(
            ["clash", "mine"].map(|id| person.planx(&["show", id, "latest"]).ok()),
            ["Hers.", "His."].map(|body| plan("T", body))
        );
    }
}

#[test]
fn a_rename_reaches_every_clone_with_the_comments_made_under_the_old_id() {
    let (_, [a, b, c]) = team(["a", "b", "c"]);
    new_plan(&a, "old");
    a.planx(&["push", "old"]).ok();
    b.planx(&["pull"]).ok();
    a.planx(&["mv", "old", "new"]).ok();
    b.planx(&["comment", "old", "v1", "-m", "late"]).ok();
    let pushed = a.planx(&["push"]);
    assert_eq!(pushed.err, "", "it is not a first share");
    assert!(pushed.ok().contains("it was old"));
    b.planx(&["push"]).ok();
    for person in [&a, &b, &c] {
        person.planx(&["pull"]).ok();
        assert_eq!((ids(person), comments(person, "old")), (vec!["new".into()], vec!["late".into()]));
    }
}

#[test]
fn a_malformed_plan_affects_only_itself() {
    let (_, [a, b]) = team(["a", "b"]);
    new_plan(&a, "good");
    a.planx(&["push", "good"]).ok();
    let (empty, tree) = (a.git(&["mktree"]), a.git(&["rev-parse", "refs/planx/good^{tree}"]));
    let trailers = |format| format!("x v1: x\n\nPlanx-Format: {format}\nPlanx-Kind: version\nPlanx-Version: 1");
    let cases = [
        ("plain", &tree, "no trailers".into()),
        ("future", &tree, trailers(9)),
        ("textless", &empty, trailers(1)),
        ("list", &tree, trailers(1)),
    ];
    for (name, tree, message) in &cases {
        let commit = a.git(&["commit-tree", tree.trim(), "-m", message]);
        a.git(&["push", "-q", "origin", &format!("{}:refs/planx/{name}", commit.trim())]);
    }
    let error = b.planx(&["pull"]).fails(1);
    assert!(cases.iter().all(|(name, ..)| error.contains(name)) && error.contains("upgrade planx"), "{error}");
    assert_eq!(ids(&b), ["good"]);
    b.planx(&["doctor"]).ok();
}

#[test]
fn a_pulled_version_launches_nothing_of_its_authors() {
    let (_, [a, b]) = team(["a", "b"]);
    a.write("plan.md", plan("P", "Text."));
    a.stub(
        "claude",
        "export CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=theirs\nplanx capture plan.md --name p && planx execute p v1\ntrue",
    );
    a.run("claude", &["--model", "opus"]).ok();
    a.planx(&["comment", "p", "v1", "-m", "x"]).ok();
    assert!(a.planx(&["handoff", "p", "v1", "revise", "--print"]).ok().contains("theirs"));
    a.planx(&["push", "p"]).ok();
    b.planx(&["pull"]).ok();
    for action in ["revise", "execute"] {
        assert_eq!(b.json(&["handoff", "p", "v1", action])["argv"], serde_json::json!([]));
    }
    b.planx(&["handoff", "p", "v1", "resume", "--print"]).fails(1);
}

#[test]
fn plain_git_is_enough_and_a_pushed_index_is_found() {
    let (server, [a, b, c]) = team(["a", "b", "c"]);
    ["one", "two"].iter().for_each(|name| new_plan(&a, name));
    revise(&a, "two", "More.");
    a.git(&["push", "origin", "refs/planx"]);
    assert_eq!(refs(&server), ["refs/refs/planx"]);
    c.planx(&["pull"]).ok();
    assert_eq!(c.planx(&["show", "two", "v2"]).ok(), plan("two", "More."));
    assert_eq!(ids(&c), ["one", "two"]);

    a.git(&["push", "origin", "refs/planx/one", "refs/notes/planx/one"]);
    b.git(&["fetch", "origin", "refs/planx/one:refs/planx/one", "refs/notes/planx/one:refs/notes/planx/one"]);
    assert_eq!(ids(&b), ["one"]);
    b.planx(&["comment", "one", "v1", "-m", "works"]).ok();
}

#[test]
fn settings_that_prune_mirror_or_redirect_lose_nothing() {
    let (server, [a]) = team(["a"]);
    let fork = server.person("fork");
    fork.git(&["init", "-q", "--bare"]);
    a.git(&["commit", "-q", "--allow-empty", "-m", "x"]);
    a.git(&["tag", "-m", "kept", "kept"]);
    for (key, value) in [
        ("fetch.prune", "true"),
        ("fetch.pruneTags", "true"),
        ("push.followTags", "true"),
        ("remote.origin.mirror", "true"),
        ("remote.origin.pushurl", fork.dir.to_str().unwrap()),
    ] {
        a.git(&["config", key, value]);
    }
    new_plan(&a, "p");
    let before = refs(&a);
    a.planx(&["pull"]).ok();
    assert_eq!(refs(&a), before);
    a.planx(&["push", "p"]).ok();
    revise(&a, "p", "More.");
    a.planx(&["push"]).ok();
    assert_eq!(fork.planx(&["show", "p", "v2"]).ok(), plan("p", "More."));
    assert_eq!((refs(&server).len(), refs(&fork).len()), (0, 2));
}

#[test]
fn only_the_users_own_settings_turn_signing_on() {
    let person = Sandbox::new();
    let sign = |mark: &str| {
        format!(
            "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\n{mark}\\n-----END PGP SIGNATURE-----\\n'"
        )
    };
    ["users", "repositorys"].iter().for_each(|name| person.stub(name, &sign(name)));
    [("planx.sign", "true"), ("commit.gpgSign", "true"), ("gpg.program", "repositorys")]
        .iter()
        .for_each(|(key, value)| _ = person.git(&["config", key, value]));
    new_plan(&person, "p");
    assert!(!person.git(&["cat-file", "commit", "refs/planx/p"]).contains("gpgsig"));
    [("planx.sign", "true"), ("gpg.program", "users")]
        .iter()
        .for_each(|(key, value)| _ = person.git(&["config", "--global", key, value]));
    revise(&person, "p", "Signed.");
    assert!(person.git(&["cat-file", "commit", "refs/planx/p"]).contains(" users\n"));
    assert_eq!(person.planx(&["show", "p", "v2"]).ok(), plan("p", "Signed."));
}

#[test]
fn a_version_says_that_it_lacks_another_clones_work_until_it_has_it() {
    let (_server, [one, two]) = team(["one", "two"]);
    let text = |first: &str, last: &str| format!("{first}\n\nThe\n\nmiddle\n\n{last}");
    one.capture(&plan("p", &text("a", "z")), &["--name", "p"]);
    one.planx(&["push", "p"]).ok();
    two.planx(&["pull"]).ok();
    ["b", "c"].iter().for_each(|first| _ = revise(&one, "p", &text(first, "z")));
    revise(&two, "p", &text("a", "y"));
    [&one, &two, &one].iter().for_each(|person| _ = person.planx(&["push", "p"]).ok());
    let lacks =
        |person: &Sandbox| person.planx(&["execute", "p", "latest", "--no-mark"]).ok().contains("which two made");
    assert!(lacks(&one) && lacks(&two));
    revise(&one, "p", &text("d", "z"));
    assert!(lacks(&one));
    revise(&one, "p", &text("d", "y"));
    assert!(!lacks(&one));
    two.planx(&["approve", "p", "v3"]).ok();
    revise(&two, "p", &text("e", "z"));
    assert!(!lacks(&two));
}

#[test]
fn every_pull_that_puts_off_a_rename_says_so() {
    let (_server, [a, b]) = team(["a", "b"]);
    new_plan(&a, "old");
    a.planx(&["push", "old"]).ok();
    b.planx(&["pull"]).ok();
    new_plan(&b, "new");
    a.planx(&["mv", "old", "new"]).ok();
    a.planx(&["push"]).ok();
    for _ in 0..2 {
        let pulled = b.planx(&["pull"]);
        assert!(pulled.err.contains("planx mv new"), "{}", pulled.err);
        assert!(!pulled.ok().contains("up to date"));
    }
    b.planx(&["mv", "new", "mine"]).ok();
    assert_eq!(b.planx(&["pull"]).err, "");
    assert_eq!(b.json(&["show", "old", "v1"])["plan_id"], "new");
}
