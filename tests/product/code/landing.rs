//! `apply` lands the tree that passed the checks, as the user's own commit, or changes nothing.

use super::building::left_nothing;
use super::*;

const OWN_WORK: &str = "echo staged >> notes.txt; git add notes.txt; echo unstaged >> notes.txt; echo x > untracked";

fn hook(s: &Sandbox, name: &str, script: &str) {
    s.stub(name, script);
    fs::create_dir_all(s.dir.join(".git/hooks")).unwrap();
    fs::rename(s.path("bin").join(name), s.dir.join(".git/hooks").join(name)).unwrap();
}

/// A build whose check records each tree that it sees, and passes unless `needed` is missing or `broken` is there.
fn checked() -> Sandbox {
    let s = approved("echo built > src/guard.rs; echo built > needed; echo built > spare");
    s.stub("check", "git write-tree >> ~/checked; git diff --quiet && [ -e needed ] && [ ! -e broken ]");
    s.workflow("agent: builder, checks: [check]");
    s.ok("build p v1");
    s
}

#[test]
fn the_tree_that_lands_is_the_last_that_was_checked() {
    let cases = [
        (":", 1),
        ("planx changes p --reject spare", 2),
        ("echo later > later; git add later; git commit -qm Later", 2),
        ("(cd ~/.local/state/planx/builds/*; echo mine > mine); planx changes p --print", 2),
    ];
    for (script, runs) in cases {
        let s = checked();
        s.shell(&format!("{script}; planx apply p"));
        let trees = s.shell("cat ~/checked");
        assert!(trees.ends_with(&s.git(&["rev-parse", "HEAD^{tree}"])), "{script}");
        assert_eq!(trees.lines().count(), runs, "{script}");
        left_nothing(&s);
    }
}

#[test]
fn a_tree_that_fails_the_checks_lands_only_after_a_yes() {
    let cases = [
        "planx changes p --reject needed",
        ": > broken; git add broken; git commit -qm Later",
        "(cd ~/.local/state/planx/builds/*; : > broken); planx changes p --print",
    ];
    for script in cases {
        let s = checked();
        s.shell(script);
        let before = s.user_state();
        has(&s.line("apply p").fails(2), &["`check` failed", "--yes"]);
        assert_eq!(s.screen(&["apply", "p"]).sees("[y/N]").press("enter").exit_code(), 1);
        assert_eq!(s.user_state(), before);
        s.ok("apply p --yes");
        assert_eq!(s.content("src/guard.rs"), "built\n");
    }
}

#[test]
fn a_build_that_did_not_finish_is_asked_about() {
    let s = approved("echo half > src/guard.rs; exit 1");
    s.line("build p v1").fails(1);
    has(&s.line("apply p").fails(2), &["--yes"]);
    s.screen(&["apply", "p"]).sees("[y/N]").press("y enter").ends();
    assert_eq!(s.content("src/guard.rs"), "half\n");
}

#[test]
fn the_users_hooks_run_in_order_and_see_only_the_build() {
    let s = built("echo built > src/guard.rs");
    hook(&s, "pre-commit", "git diff --cached --name-only >> ~/log; cat src/guard.rs >> ~/log");
    hook(&s, "prepare-commit-msg", "echo \"prepare $2\" >> ~/log");
    hook(&s, "commit-msg", "echo \"Signed-off-by: $GIT_AUTHOR_NAME\" >> \"$1\"");
    hook(&s, "post-commit", "git log -1 --format=%s >> ~/log; echo 'not JSON'; exit 1");
    s.shell(OWN_WORK);
    let before = s.user_state();
    s.data("apply p");
    assert_eq!(s.shell("cat ~/log"), "src/guard.rs\nbuilt\nprepare message\nGuard the clock\n");
    has(&s.git(&["log", "-1"]), &["Planx-Implements: p v1", "Signed-off-by: dev"]);
    assert_eq!(s.user_state().split_once('\n').unwrap().1, before.split_once('\n').unwrap().1);
}

#[test]
fn the_commit_is_signed_as_git_would_sign_it() {
    let s = built("echo built > src/guard.rs");
    s.stub("signer", "cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo SIGNATURE");
    s.shell("git config gpg.program signer; GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=commit.gpgSign GIT_CONFIG_VALUE_0=yes planx apply p");
    has(&s.git(&["cat-file", "commit", "HEAD"]), &["gpgsig SIGNATURE"]);
}

#[test]
fn a_hook_that_changes_the_tree_is_asked_about() {
    let s = built("echo built > src/guard.rs");
    hook(&s, "pre-commit", "echo formatted > src/guard.rs; git add src/guard.rs");
    let before = s.user_state();
    has(&s.line("apply p").fails(2), &["src/guard.rs", "--yes"]);
    assert_eq!(s.user_state(), before);
    s.ok("apply p --yes");
    assert_eq!(s.git(&["show", "HEAD:src/guard.rs"]), "formatted\n");
    assert_eq!(s.git(&["status", "--porcelain"]), "");
}

#[test]
fn what_a_hook_makes_is_checked_before_it_lands() {
    let s = checked();
    hook(&s, "pre-commit", "git rm -qf needed");
    has(&s.line("apply p").fails(2), &["`check` failed"]);

    hook(&s, "pre-commit", "echo formatted > src/guard.rs; git add src/guard.rs");
    let error = s.line("apply p").fails(2);
    lacks(&error, &["`check` failed"]);
    let command = error.split('`').find(|span| span.starts_with("git diff")).unwrap();
    has(&s.shell(command), &["-built\n+formatted"]);
    s.ok("apply p --yes");
    assert!(s.shell("cat ~/checked").ends_with(&s.git(&["rev-parse", "HEAD^{tree}"])));
    left_nothing(&s);
}

#[test]
fn a_signal_ends_the_checks_of_what_a_hook_made() {
    let s = checked();
    hook(&s, "pre-commit", "echo formatted > src/guard.rs; git add src/guard.rs");
    s.stub("check", "kill $(cat ~/pid); sleep 30 && : > ~/finished");
    let before = s.user_state();
    has(&s.run("sh", &["-c", "echo $$ > ~/pid; exec planx apply p --yes"]).fails(1), &["interrupted"]);
    assert!(!s.home.join("finished").exists());
    assert_eq!(s.user_state(), before);
}

#[test]
fn a_build_mended_by_hand_is_asked_about_only_if_its_reviewer_has_not_approved() {
    for reviewer in ["", ", reviewer: judge"] {
        let s = approved("echo built > src/guard.rs");
        s.stub("judge", "exit 1");
        s.workflow(&format!("agent: builder, checks: ['cat needed']{reviewer}"));
        s.line("build p v1 --max-iterations 1").fails(3);
        has(&s.line("apply p").fails(2), &["`cat needed` failed"]);
        s.in_worktree().write("needed", "mine\n");
        s.ok("changes p --print");
        if reviewer.is_empty() {
            s.ok("apply p");
        } else {
            has(&s.line("apply p").fails(2), &["--yes"]);
        }
    }
}

#[test]
fn a_failure_at_any_step_changes_nothing_and_apply_can_be_repeated() {
    let failures = [
        ("git config filter.own.smudge 'exit 1'", "git config filter.own.smudge cat; planx apply p"),
        ("cp ~/refuse .git/hooks/pre-commit", "planx apply p --no-verify"),
        ("cp ~/refuse .git/hooks/commit-msg", "planx apply p --no-verify"),
        ("git config commit.gpgSign true", "git config commit.gpgSign false; planx apply p"),
        (": > .git/index.lock", "rm .git/index.lock; planx apply p"),
        (": > .git/refs/heads/main.lock", "rm .git/refs/heads/main.lock; planx apply p"),
    ];
    for (cause, repair) in failures {
        let s =
            approved("rm -r README.md src; echo file > src; mkdir README.md; echo new > README.md/a; echo new > z.bin");
        hook(&s, "refuse", "exit 1");
        s.shell(
            "cp .git/hooks/refuse ~; echo '*.bin filter=own' > .gitattributes; echo old > z.bin
            git config filter.own.clean cat; git config filter.own.smudge cat; git config filter.own.required true
            git add .; git commit -qm Filter; planx build p v1",
        );
        s.shell(OWN_WORK);
        let before = s.user_state();
        s.shell(cause);
        s.line("apply p").fails(1);
        assert_eq!(s.user_state(), before, "{cause}");
        s.shell(repair);
        assert_eq!([s.content("src"), s.content("README.md/a"), s.content("z.bin")], ["file\n", "new\n", "new\n"]);
        assert_eq!(s.git(&["status", "--porcelain"]), "MM notes.txt\n?? untracked\n", "{cause}");
    }
}

#[test]
fn an_edit_that_git_was_told_to_pass_over_is_in_the_way() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let s = built("echo built > README.md");
        s.shell(&format!("git update-index {flag} README.md; echo mine > README.md"));
        has(&s.line("apply p").fails(1), &["README.md"]);
        assert_eq!(s.content("README.md"), "mine\n");
    }
}

#[test]
fn an_interruption_puts_the_files_back_at_once() {
    let s = built("echo built > README.md");
    hook(&s, "pre-commit", "kill -TERM $(cat ~/pid)");
    let before = s.user_state();
    s.run("sh", &["-c", "echo $$ > ~/pid; exec planx apply p"]).fails(1);
    assert_eq!(s.user_state(), before);
}

#[test]
fn an_edit_made_after_a_crash_is_kept() {
    let s = built("echo built > README.md");
    hook(&s, "pre-commit", "kill -9 $(cat ~/pid)");
    s.run("sh", &["-c", "echo $$ > ~/pid; exec planx apply p"]).fails(-1);
    s.shell("rm .git/hooks/pre-commit; echo mine >> README.md");
    has(&s.shell("planx apply p 2>&1"), &["README.md"]);
    assert_eq!(s.content("README.md"), "built\n");
    assert_eq!(s.kept(), "built\nmine\n");
}

#[test]
fn a_git_that_cannot_merge_trees_still_applies_and_names_conflicts() {
    let s = built("sed -i s/u64/i64/ src/clock.rs; echo built > README.md");
    let git = which::which("git").unwrap();
    fs::remove_file(s.path("bin/git")).unwrap();
    s.stub("git", &format!("case \"$*\" in *--write-tree*) exit 129;; esac; exec {} \"$@\"", git.display()));
    s.shell("echo '// end' >> src/clock.rs; echo mine > README.md; git commit -qam Later");
    has(&s.line("apply p").fails(1), &["conflicts", "README.md"]);
    s.shell("planx changes p --reject README.md; planx apply p");
    assert_eq!(s.content("src/clock.rs"), CLOCK.replace("u64", "i64") + "// end\n");
}
