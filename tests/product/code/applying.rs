use super::*;

#[test]
fn a_conflict_names_the_files_and_changes_nothing() {
    let cases = [
        ("echo mine > src/clock.rs; git commit -qam Mine", "src/clock.rs", "src/clock.rs"),
        ("echo mine > src/clock.rs", "src/clock.rs", "src/clock.rs"),
        ("echo mine > src/clock.rs; git add src", "src/clock.rs", "src/clock.rs"),
        ("echo mine > src/guard.rs", "src/guard.rs", "src/guard.rs"),
        // Ignored files, which git itself would overwrite.
        ("echo mine > run.log", "run.log", "run.log"),
        ("echo mine > cache", "cache", "cache/entry"),
        ("mkdir run.log; echo mine > run.log/old", "run.log/old", "run.log"),
    ];
    let builder = "mkdir cache; for f in src/clock.rs src/guard.rs run.log cache/entry; do echo built > $f; done
        git add -f run.log cache";
    for (script, mine, named) in cases {
        let s = built(builder);
        s.shell(script);
        let before = s.user_state();
        has(&s.line("apply p").fails(1), &[named]);
        assert_eq!((s.user_state(), s.content(mine)), (before, "mine\n".into()), "{script}");
        s.ok(&format!("changes p --reject {named}"));
        s.ok("apply p");
        assert_eq!(s.content(mine), "mine\n", "{script}");
    }
}

#[test]
fn a_build_merges_with_later_commits_on_the_current_branch() {
    let s = built("sed -i s/u64/i64/ src/clock.rs");
    s.shell("git switch -qc topic; echo '// end' >> src/clock.rs; git commit -qam Later; planx apply p");
    assert_eq!(s.git(&["show", "topic:src/clock.rs"]), CLOCK.replace("u64", "i64") + "// end\n");
    assert_eq!(s.git(&["show", "main:src/clock.rs"]), CLOCK);
    assert_eq!(s.git(&["status", "--porcelain"]), "");
}

#[test]
fn every_kind_of_file_arrives_as_it_was_built() {
    let s = built(
        r"printf 'a\0b' > logo.png; printf 'a\r\nb' > 'dos é.txt'; cp ~/../../bin/builder run.sh; rm README.md
        rm -r src notes.txt; echo file > src; mkdir notes.txt; echo inner > notes.txt/inner; echo x > ignored.log",
    );
    s.ok("apply p");
    assert_eq!([s.content("logo.png"), s.content("dos é.txt"), s.content("src")], ["a\0b", "a\r\nb", "file\n"]);
    s.shell("[ -x run.sh ]; [ ! -e README.md ]; [ ! -e ignored.log ]; [ -f notes.txt/inner ]");
    assert_eq!(s.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_rejection_stays_with_its_own_file_through_rounds() {
    let s = built("rm -f src/guard_*; echo same > src/guard_$((call % 2)).rs; echo $call > other.txt");
    let rejected = || fields(&s.data("changes p --print")["files"], &["path", "rejected"]);
    s.shell("planx changes p --reject src/guard_1.rs; planx build p v1");
    assert_eq!(rejected(), json!([["other.txt", false], ["src/guard_0.rs", false]]));
    s.ok("build p v1");
    assert_eq!(rejected(), json!([["other.txt", false], ["src/guard_1.rs", true]]));
    s.ok("changes p --reject other.txt");
    has(&s.line("apply p").fails(1), &["--keep"]);
    s.ok("changes p --keep src/guard_1.rs");
    assert_eq!(s.data("apply p")["files"], json!(["src/guard_1.rs"]));
}

#[test]
fn a_rejection_stands_when_the_files_content_moves_to_another() {
    let long = "i=0; while [ $i -lt 40 ]; do i=$((i + 1)); echo \"line number $i\"; done";
    let s = built(&format!(
        "long() {{ {long}; }}\necho a > a.rs; echo b > b.rs; echo c > c.rs\n[ $call = 1 ] && long > c.rs || long > a.rs"
    ));
    s.shell("planx changes p --reject b.rs --reject c.rs; planx build p v1");
    assert_eq!(s.data("apply p")["files"], json!(["a.rs"]));
}

#[test]
fn striking_a_line_that_looks_like_a_files_name_rejects_nothing() {
    let s = built("printf '## `src/guard.rs` is here\\n## `src/guard.rs`\\n' > README.md; echo new > src/guard.rs");
    s.screen(&["changes", "p"]).sees("is here").seek("is here").press("down x q").ends().sees("README.md:2");
    assert_eq!(s.data("apply p")["rejected"], json!([]));
}

#[test]
fn work_done_by_hand_in_the_worktree_is_shown_and_applied_never_lost() {
    let s = built("echo built > src/guard.rs");
    let worktree = fs::read_dir(s.home.join(".local/state/planx/builds")).unwrap().next().unwrap().unwrap().path();
    s.write(worktree.join("by-hand.txt"), "mine\n");
    let before = s.user_state();
    has(&s.line("apply p").fails(1), &["by-hand.txt", "planx changes p"]);
    has(&s.cd(&worktree).line("apply p").fails(2), &["own worktree"]);
    assert_eq!(s.user_state(), before);
    has(&s.ok("changes p --print"), &["by-hand.txt", "mine"]);
    s.ok("apply p");
    assert_eq!([s.content("by-hand.txt"), s.content("src/guard.rs")], ["mine\n", "built\n"]);
    has(&s.line("apply p").fails(2), &["already built"]);
}

#[test]
fn a_conflict_can_be_resolved_in_the_worktree() {
    let s = built("echo built > src/clock.rs");
    s.shell("echo mine > src/clock.rs; echo more >> README.md; git commit -qam Mine");
    let worktree = s.data("status p")["worktree"].as_str().unwrap().to_owned();
    has(&s.line("apply p").fails(1), &[&worktree, "git merge"]);
    s.shell(&format!(
        "cd {worktree}; git commit -qam Build; git merge main && exit 1; echo both > src/clock.rs; git commit -qam Merge"
    ));
    has(&s.line("apply p").fails(1), &["planx changes p"]);
    assert_eq!(fields(&s.data("changes p --print")["files"], &["path"]), json!([["src/clock.rs"]]));
    s.ok("apply p");
    assert_eq!([s.content("src/clock.rs"), s.content("README.md")], ["both\n", "A clock.\nmore\n"]);
}

#[test]
fn the_patch_leaves_out_what_is_rejected() {
    let s = built("echo kept > one.txt; echo dropped > two.txt");
    s.shell("planx changes p --reject two.txt; planx changes p --plain | git apply; [ -f one.txt ]; [ ! -e two.txt ]");
}
