//! What a build's worktree starts with, and what becomes of everything in it.

use super::building::left_nothing;
use super::*;
use std::os::unix::ffi::OsStrExt;

#[test]
fn a_repository_made_in_the_build_gives_its_files_and_its_history_is_kept() {
    for then in [":", "git add .; git commit -qm Start", "git add .; git commit -qm Start; cd ..; git add web"] {
        let s = built(&format!(
            "mkdir web; (cd web; echo app > index.js; git init -q; {then}); git init -q web/in; echo x > web/in/x"
        ));
        let applied = s.shell("planx apply p 2>&1");
        has(&applied, &["web/.git"]);
        assert_eq!(s.git(&["show", "HEAD:web/index.js", "HEAD:web/in/x"]), "app\nx\n");
        s.shell("[ -f ~/.local/state/planx/kept/*/web/.git/HEAD ]");
        left_nothing(&s);
    }
}

#[test]
fn ignored_files_are_named_and_kept_and_build_output_goes_without_a_question() {
    for command in ["apply p", "build p --discard"] {
        let s = approved(
            "echo new > src/guard.rs; echo SECRET > .env; : > Cargo.toml
            mkdir -p src/target target node_modules/x; echo SOURCE > src/target/mod.rs
            echo OUTPUT > target/app; echo OUTPUT > node_modules/x/index.js",
        );
        s.shell("echo 'target/\nnode_modules/' >> .gitignore; git commit -qam Ignore; planx build p v1");
        has(&s.shell("planx changes p --print 2>&1"), &[".env", "src/target/mod.rs"]);
        has(&s.shell(&format!("planx {command} 2>&1")), &[".env", "src/target/mod.rs", "node_modules"]);
        has(&s.kept(), &["SECRET", "SOURCE"]);
        lacks(&s.kept(), &["OUTPUT"]);
        left_nothing(&s);
    }
}

#[test]
fn a_build_has_the_users_submodules_and_an_untouched_one_goes_quietly() {
    let s = approved("cat lib/util.txt > seen.txt");
    s.add_submodule();
    s.workflow("agent: builder, checks: ['cat lib/util.txt']");
    s.shell("rm -rf ~/lib; planx build p v1; planx apply p");
    assert_eq!(s.content("seen.txt"), "old\n");
    assert_eq!(s.kept(), "");
    left_nothing(&s);
}

#[test]
fn an_edit_in_a_submodule_is_shown_asked_about_and_kept() {
    let s = approved("echo THE_FIX >> lib/util.txt; echo new > src/guard.rs");
    s.add_submodule();
    s.ok("build p v1");
    has(&s.ok("changes p --print"), &["lib/util.txt", "THE_FIX"]);
    has(&s.line("apply p").fails(2), &["lib/util.txt", "--yes"]);
    s.ok("apply p --yes");
    has(&s.kept(), &["THE_FIX"]);

    s.shell("echo MINE >> lib/util.txt");
    has(&s.ok("changes --print"), &["lib/util.txt", "MINE"]);
}

#[test]
fn a_commit_in_a_submodule_is_applied_only_once_the_user_has_it() {
    let s = approved("cd lib; echo THE_FIX >> util.txt; git commit -qam Fix");
    s.add_submodule();
    s.ok("build p v1");
    let refusal = s.line("apply p --yes").fails(1);
    s.shell(refusal.split('`').find(|part| part.starts_with("git -C")).unwrap());
    s.shell("planx apply p; git submodule -q update");
    assert_eq!(s.content("lib/util.txt"), "old\nTHE_FIX\n");
}

#[test]
fn what_a_filter_leaves_out_of_the_commit_is_kept() {
    let s = approved("echo 'code\nRESULT' > a.nb; echo code > b.nb");
    s.shell("git config filter.strip.clean 'sed /RESULT/d'; echo '*.nb filter=strip' > .gitattributes");
    s.commit_all("Strip results");
    s.shell("planx build p v1; planx apply p");
    assert_eq!(s.content("a.nb"), "code\n");
    assert_eq!(s.kept(), "code\nRESULT\n");
}

#[test]
fn edits_that_git_was_told_to_pass_over_are_part_of_the_build() {
    let s = built(
        "git update-index --assume-unchanged README.md; git update-index --skip-worktree notes.txt
        echo built > README.md; echo built > notes.txt",
    );
    assert_eq!(s.data("apply p")["files"], json!(["README.md", "notes.txt"]));
}

#[test]
fn hand_edits_are_found_after_a_move_or_a_prune() {
    let moves = [
        ("cd ..; mv repo moved", "dev/moved"),
        ("git worktree move ~/.local/state/planx/builds/* ~/elsewhere", "dev/repo"),
        ("rm -r .git/worktrees", "dev/repo"),
    ];
    for (script, place) in moves {
        let s = built("echo built > src/guard.rs").with_file_tools();
        s.in_worktree().write("mine.txt", "mine\n");
        s.shell(script);
        let s = s.cd(s.path(place));
        has(&s.line("apply p").fails(1), &["mine.txt"]);
        s.shell("planx changes p --print; planx apply p");
        assert_eq!(s.content("mine.txt"), "mine\n", "{script}");
        left_nothing(&s);
    }
}

#[test]
fn a_copy_of_the_repository_leaves_the_originals_worktree_alone() {
    for commands in ["planx apply p", "planx build p --discard", "planx build p v1; planx apply p"] {
        let s = built("echo $call >> src/guard.rs");
        s.in_worktree().write("mine.txt", "mine\n");
        s.shell(&format!("cp -R . ../copy; cd ../copy; {commands}"));
        s.shell("planx changes p --print; planx apply p");
        assert_eq!([s.content("mine.txt"), s.content("src/guard.rs")], ["mine\n", "1\n"], "{commands}");
    }
}

#[test]
fn a_worktree_that_cannot_be_read_stays() {
    let s = built("echo built > src/guard.rs");
    let worktree = s.in_worktree();
    worktree.shell("echo mine > mine.txt; echo damaged > \"$(git rev-parse --git-dir)/index\"");
    s.line("apply p --yes").fails(1);
    has(&s.shell("planx build p --discard 2>&1"), &[worktree.dir.to_str().unwrap()]);
    assert_eq!(worktree.content("mine.txt"), "mine\n");
}

#[test]
fn a_file_saved_while_the_checks_run_is_kept_and_theirs_are_not() {
    let s = approved("echo built > src/guard.rs");
    s.stub("check", "echo x > report.xml; cd ~/.local/state/planx/builds/*; echo mine >> src/guard.rs");
    s.workflow("agent: builder, checks: [check]");
    has(&s.shell("planx build p v1 2>&1"), &["report.xml"]);
    has(&s.line("apply p").fails(1), &["src/guard.rs"]);
    let patch = s.ok("changes p --plain");
    has(&patch, &["+built\n+mine"]);
    lacks(&patch, &["report.xml"]);
}

#[test]
fn checks_see_installed_packages_and_no_other_ignored_file() {
    let s = approved("echo new > src/guard.rs; mkdir -p node_modules; : > node_modules/tool; : > needed.log");
    s.shell("echo node_modules/ >> .gitignore; git commit -qam Ignore");
    s.workflow("agent: builder, checks: ['cat node_modules/tool', 'cat needed.log']");
    s.line("build p v1 --max-iterations 2").fails(3);
    has(&s.asked("builder", 2), &["`cat needed.log` failed"]);
    lacks(&s.asked("builder", 2), &["node_modules/tool"]);
}

#[test]
fn checks_use_the_builds_virtual_environment_on_their_own_files() {
    let s = approved(
        r#"echo new > src/guard.rs; echo bad > src/clock.rs
        mkdir -p .venv/bin .venv/lib/python3/site-packages; : > .venv/pyvenv.cfg
        echo "$PWD/src" > .venv/lib/python3/site-packages/project.pth
        printf '#!/bin/sh\ncat "$(cat %s/.venv/lib/*/*/project.pth)/clock.rs" > ~/seen\n' "$PWD" > .venv/bin/tool
        chmod +x .venv/bin/tool"#,
    )
    .with_file_tools();
    s.workflow("agent: builder, checks: [.venv/bin/tool]");
    s.ok("build p v1");
    assert_eq!(s.in_worktree().shell(": > ~/seen; echo own > src/clock.rs; .venv/bin/tool; cat ~/seen"), "own\n");
    s.shell("planx changes p --reject src/clock.rs; planx apply p");
    assert_eq!(s.shell("cat ~/seen"), CLOCK);
}

#[test]
fn a_failed_check_names_what_only_the_build_has() {
    let s = approved("mkdir -p cache; : > cache/CACHEDIR.TAG; : > a.log; : > remade.log; echo new > lib/util.txt");
    s.add_submodule();
    s.workflow("agent: builder, checks: [fail]");
    s.stub("fail", ": > remade.log; exit 1");
    let shown = s.shell("planx build p v1 --max-iterations 2 2>&1 || :");
    for text in [shown, s.asked("builder", 2)] {
        has(&text, &["a.log, cache, lib/util.txt"]);
        lacks(&text, &["remade.log"]);
    }
}

#[test]
fn a_check_that_asks_git_for_the_change_sees_it() {
    let s = approved("echo 'trailing ' > src/guard.rs");
    s.workflow("agent: builder, checks: ['git diff --check HEAD']");
    s.line("build p v1 --max-iterations 1").fails(3);
}

#[test]
fn snapshots_and_checkouts_run_nothing_that_a_builder_wrote() {
    let s = approved(
        "mkdir -p hooks; for name in hooks/post-index-change hooks/reference-transaction monitor filter; do
            printf '#!/bin/sh\\n: > ~/ran; cat\\n' > $name; chmod +x $name
        done
        echo built > a.dat; git init -q inner; git -C inner config core.fsmonitor ../monitor",
    )
    .with_file_tools();
    s.shell(
        "mkdir hooks; printf '#!/bin/sh\\nexit 1\\n' > hooks/post-checkout; printf '#!/bin/sh\\ncat\\n' > filter
        chmod +x hooks/* filter; echo '*.dat filter=own' > .gitattributes; git add .; git commit -qm Tools
        git config core.hooksPath hooks; git config core.fsmonitor ./monitor
        git config filter.own.clean ./filter; git config filter.own.smudge ./filter; git config filter.own.required true",
    );
    s.workflow("agent: builder, checks: [':']");
    s.shell("planx build p v1; planx changes p --print");
    has(&s.line("apply p").fails(2), &["hooks/post-index-change", "--yes"]);
    s.shell("planx build p --discard; [ ! -e ~/ran ]");
}

#[test]
fn a_plan_is_listed_built_and_applied_where_it_was_written() {
    let s = approved("cat feature.txt > seen.txt");
    s.shell("git worktree add -q -b feat ../feat");
    let feat = s.cd(s.path("dev/feat"));
    feat.write("feature.txt", "feature\n");
    feat.commit_all("Feature");
    feat.cd("src").capture("# Other\n", &["--name", "q"]);

    let listed = |s: &Sandbox, flags: &str| fields(&s.data(&format!("list {flags}")), &["id", "cwd"]);
    assert_eq!(listed(&s, "--here"), json!([["p", s.dir]]));
    assert_eq!(listed(&feat, "--here"), json!([["q", feat.dir.join("src")]]));
    assert_eq!(listed(&s, ""), listed(&feat, ""));

    has(&s.shell("planx build q v1 --yes 2>&1"), &["`feat`"]);
    has(&s.line("apply q").fails(2), &["`feat`", "--yes"]);
    feat.ok("apply q");
    assert_eq!(s.git(&["show", "feat:seen.txt"]), "feature\n");
}

#[test]
fn a_sparse_checkout_stays_sparse_and_takes_files_outside_it() {
    let s = approved("mkdir -p new out; echo new > new/file; echo built > out/changed");
    s.shell("mkdir out; echo old > out/changed; echo old > out/same; git add .; git commit -qm Out");
    s.workflow("agent: builder, checks: ['cat new/file']");
    s.shell("git sparse-checkout init --cone; git sparse-checkout set src; planx build p v1; planx apply p");
    assert_eq!(s.git(&["show", "HEAD:new/file", "HEAD:out/changed", "HEAD:out/same"]), "new\nbuilt\nold\n");
    assert_eq!(s.shell("[ ! -e out ]; git status --porcelain"), "");
}

#[test]
fn mixed_line_ends_do_not_stop_a_build() {
    let s = approved(r"printf 'a\r\nb\n' > mixed.txt");
    s.shell("git config core.autocrlf input; git config core.safecrlf true; planx build p v1; planx apply p");
    assert_eq!(s.git(&["show", "HEAD:mixed.txt"]), "a\nb\n");
}

#[test]
fn names_and_text_that_are_not_utf8_keep_their_bytes() {
    let s = approved(r#"printf 'Jos\351\n' > "$(printf 'caf\351.txt')""#).with_file_tools();
    let name = std::ffi::OsStr::from_bytes;
    s.shell(r#"cd ..; mv repo "$(printf 'd\351p\364t')""#);
    let s = s.cd(s.path("dev").join(name(b"d\xe9p\xf4t")));
    s.cd(name(b"\xe9t\xe9")).capture("# Other\n", &["--name", "q"]);
    let file = s.dir.join(name(b"caf\xe9.txt"));
    s.shell("planx build q v1 --yes; planx changes q --plain | git apply");
    assert_eq!(fs::read(&file).unwrap(), b"Jos\xe9\n");
    s.shell("rm caf*; planx apply q");
    assert_eq!(fs::read(&file).unwrap(), b"Jos\xe9\n");
}

#[test]
fn a_build_and_its_comments_follow_a_pulled_rename() {
    let s = built("echo built > src/guard.rs; echo bad > bad.txt");
    let other = s.publish().cloned_by("other");
    s.ok("changes p --on src/guard.rs:1 -m Why --reject bad.txt");
    other.shell("planx mv p renamed; planx push renamed");
    s.ok("pull");
    has(&s.ok("changes renamed --print"), &["Why"]);
    assert_eq!(s.data("apply renamed")["rejected"], json!(["bad.txt"]));
    left_nothing(&s);
}

#[test]
fn a_build_recorded_by_0_1_0_is_checked_applied_and_discarded() {
    for command in ["apply p", "build p --discard"] {
        let s = approved("echo built > src/guard.rs");
        s.ok("build p v1");
        let states = ".git/planx/plans/p/build/states";
        let mut record: Value = serde_json::from_str(s.content(states).lines().last().unwrap()).unwrap();
        let old_fields = ["version", "base", "result", "worktree", "git_dir", "conversation", "tasks"];
        record.as_object_mut().unwrap().retain(|field, _| old_fields.contains(&field.as_str()));
        assert_eq!(record.as_object().unwrap().len(), old_fields.len());
        s.write(states, format!("\n{record}"));
        s.workflow("agent: builder, checks: [': > ~/checked']");
        s.ok(command);
        assert_eq!(s.home.join("checked").exists(), command == "apply p");
        left_nothing(&s);
    }
}

#[test]
fn a_rejected_deletion_stands_when_a_file_and_a_folder_have_swapped() {
    let s = approved("rm -r one two; mkdir one; echo new > one/in; echo new > two; echo new > other");
    s.shell("echo old > one; mkdir two; echo old > two/in; git add one two; git commit -qm More one two");
    s.ok("build p v1");
    s.ok("changes p --reject one --reject two/in");
    assert_eq!(s.data("apply p")["files"], json!(["other"]));
    assert_eq!(s.git(&["show", "HEAD:one", "HEAD:two/in"]), "old\nold\n");
}

#[test]
fn keeping_a_mistyped_file_is_an_error() {
    let s = built("echo one > one.txt");
    s.ok("changes p --reject one.txt");
    has(&s.line("changes p --keep oen.txt").fails(2), &["oen.txt"]);
    s.shell("planx changes p --keep one.txt; planx changes p --keep one.txt; planx apply p");
}
