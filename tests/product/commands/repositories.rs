//! The whole loop works in every kind of repository.

use super::*;
use serde_json::json;

/// Goes round the loop, and checks with git that it is all there and that nothing else changed.
fn go_round(s: &Sandbox) {
    let state = || ["status --porcelain", "rev-parse HEAD", "config --local -l"].map(|line| s.typed("git", line).out);
    let before = state();
    s.capture(PLAN, &["--name", "p"]);
    s.capture("# Another\n", &[]);
    s.remark("v1 --lines 10 -m 'Which store?'");
    let file = s.value("revise p v1 --to-file")["path"].as_str().unwrap().to_owned();
    let text = PLAN.replace("the counter", "the counter in Redis");
    s.write(&file, &text);
    assert_eq!(s.json(&["capture", &file])["version"], 2);
    ["approve p v2", "execute p approved", "mv p q", "rm q", "restore q"].iter().for_each(|line| _ = s.px(line).ok());
    s.plain_git("gc -q --prune=now");
    s.plain_git("fsck --strict");
    assert_eq!(s.plain_git("show refs/planx/q:plan.md"), text);
    assert!(s.plain_git("log --notes=planx/* refs/planx").contains("Which store?"));
    assert_eq!(column(&s.value("comments q"), "state"), json!(["changed"]));
    assert_eq!(s.capture(PLAN, &["--plan-id", "q"])["version"], 3);
    s.px("rm q --purge --yes").ok();
    s.plain_git("gc -q --prune=now");
    let objects = s.plain_git("cat-file --batch-all-objects --batch");
    assert!(!objects.contains("Redis") && !objects.contains("Which store?") && objects.contains("# Another"));
    assert_eq!(state(), before);
}

fn initialised(flags: &str) -> Sandbox {
    let s = Sandbox::empty();
    s.plain_git(&format!("init -q {flags}"));
    s
}

/// A repository with two commits and a directory.
fn upstream() -> Sandbox {
    let s = Sandbox::new();
    s.write("src/a.txt", "a");
    ["add .", "commit -qm Add", "config uploadpack.allowFilter true"].iter().for_each(|line| _ = s.plain_git(line));
    s
}

fn cloned(flags: &str) -> Sandbox {
    let origin = upstream();
    let s = origin.person("other");
    s.plain_git(&format!("clone -q {flags} 'file://{}' .", origin.dir.display()));
    s
}

#[test]
fn with_no_commits() {
    go_round(&initialised(""));
}

#[test]
fn bare() {
    go_round(&initialised("--bare"));
}

#[test]
fn reftable() {
    let s = Sandbox::empty();
    // Git before 2.45 cannot make one.
    if s.typed("git", "init -h").out.contains("ref-format") {
        let s = initialised("--ref-format=reftable");
        s.plain_git("config core.logAllRefUpdates always");
        go_round(&s);
    }
}

#[test]
fn sha256() {
    go_round(&initialised("--object-format=sha256"));
}

#[test]
fn with_a_reflog_for_every_ref() {
    let s = Sandbox::new();
    s.plain_git("config core.logAllRefUpdates always");
    go_round(&s);
}

#[test]
fn shallow() {
    go_round(&cloned("--depth 1"));
}

#[test]
fn partial() {
    go_round(&cloned("--filter=blob:none"));
}

#[test]
fn sparse() {
    let s = cloned("--sparse");
    s.plain_git("sparse-checkout set --sparse-index docs");
    go_round(&s);
}

#[test]
fn a_linked_worktree_shares_its_plans() {
    let s = upstream();
    s.plain_git("worktree add -q ../linked");
    go_round(&s.cd("../linked"));
    assert_eq!(column(&s.value("list"), "title"), json!(["Another"]));
}

#[test]
fn a_submodule_keeps_its_own() {
    let origin = upstream();
    let s = origin.person("other");
    s.plain_git("init -q");
    s.plain_git(&format!("-c protocol.file.allow=always submodule add -q '{}' sub", origin.dir.display()));
    go_round(&s.cd("sub"));
    assert_eq!(s.value("list"), json!([]));
}

#[test]
fn from_a_subdirectory() {
    let s = upstream();
    go_round(&s.cd("src"));
    s.capture("# At the top\n", &[]);
    assert_eq!(column(&s.cd("src").value("list --here"), "cwd"), json!([s.dir.join("src")]));
    assert_eq!(column(&s.cd("src").value("list"), "title"), json!(["At the top", "Another"]));
}

#[test]
fn with_no_identity() {
    let s = Sandbox::new();
    std::fs::remove_file(s.home.join(".gitconfig")).unwrap();
    go_round(&s);
}

#[test]
fn outside_a_repository_the_error_says_what_to_do() {
    let s = with_plan();
    let outside = s.person("other");
    assert!(outside.px("list").fails(1).contains("git init"));
    assert!(outside.planx_with_input(&["capture"], PLAN.as_bytes()).fails(1).contains("git init"));
    assert_eq!(outside.planx(&["-C", s.dir.to_str().unwrap(), "show", "p", "1"]).ok(), PLAN);
}

#[test]
fn the_demo_needs_no_repository_and_no_terminal() {
    let s = Sandbox::empty();
    assert!(s.px("demo").ok().contains("Is 429 really final?"));
    let demo = s.cd(s.value("demo")["dir"].as_str().unwrap());
    assert_eq!(column(&demo.value("list"), "latest"), json!([2]));
}
