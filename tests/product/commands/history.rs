//! A plan's past, its alternatives, and taking it away.

use super::*;
use serde_json::json;

#[test]
fn the_log_is_one_timeline_and_a_rewind_destroys_nothing() {
    let s = with_plan();
    s.remark("v1 -m More");
    revise(&s, "# Two\n");
    ["approve p v2", "execute p v2", "rewind p"].iter().for_each(|line| _ = s.px(line).ok());
    let kinds = json!(["version", "comment", "version", "approve", "execute", "version"]);
    assert_eq!(column(&s.value("log p"), "kind"), kinds);
    assert_eq!([s.px("show p v2").ok(), s.px("show p v3").ok()], ["# Two\n", PLAN]);
    assert_eq!(s.value("rewind p v1")["created"], false);
}

#[test]
fn an_alternative_leaves_the_latest_alone_until_it_is_adopted() {
    let s = with_plan();
    s.capture("# Redis\n", &["--plan-id", "p", "--branch", "redis"]);
    s.remark("redis -m 'Only here'");
    s.capture("# Redis, again\n", &["--plan-id", "p", "--parent", "redis"]);
    assert_eq!(column(&s.value("branches p"), "version"), json!([3]));
    assert_eq!(s.px("show p latest").ok(), PLAN);
    revise(&s, "# Main\n");
    assert_eq!(json!([s.value("p")["versionA"], s.value("comments p")]), json!([1, []]));
    s.px("rewind p redis").ok();
    s.px("branches p --delete redis").ok();
    s.px("show p redis").fails(2);
    assert_eq!([s.px("show p latest").ok(), s.px("show p v3").ok()], ["# Redis, again\n"; 2]);
}

#[test]
fn search_finds_wrapped_words_old_versions_and_comments() {
    let s = with_plan();
    let id = s.remark("v1 -m 'A sliding window is costly'");
    revise(&s, "# Next\n");
    s.px("archive p").ok();
    assert_eq!(s.value("list"), json!([]));
    let hits = s.value("search 'SLIDING window'");
    assert_eq!(json!([column(&hits, "line"), column(&hits, "comment")]), json!([[5, null], [null, id]]));
    assert_eq!(s.value("search '.*'"), json!([]));
}

#[test]
fn a_renamed_plan_keeps_its_review_and_its_old_id() {
    let s = with_plan();
    s.capture("# Other\n", &["--name", "other"]);
    s.px("approve p v1").ok();
    s.px("mv p other").fails(2);
    s.px("mv p q").ok();
    assert_eq!(s.value("show p approved")["plan_id"], "q");
    assert_eq!(revise(&s, "# Next\n")["planId"], "q");
    s.px("mv q p").ok();
    assert_eq!(s.value("show q approved")["plan_id"], "p");
    assert!(!s.plain_git("for-each-ref").contains("/q"));
}

#[test]
fn the_trash_survives_gc_and_gives_everything_back() {
    let s = with_plan();
    s.remark("v1 -m Kept");
    s.px("approve p v1").ok();
    let log = s.value("log p");
    s.px("rm p").ok();
    s.px("show p v1").fails(2);
    s.plain_git("gc -q --prune=now");
    s.capture("# Another\n", &["--name", "p"]);
    assert_eq!(s.value("comments p"), json!([]));
    s.px("restore p").fails(1);
    ["mv p q", "restore p"].iter().for_each(|line| _ = s.px(line).ok());
    assert_eq!(json!([s.value("log p"), s.value("restore")]), json!([log, []]));
    assert_eq!(s.px("show p approved").ok(), PLAN);
}

fn files_holding(dir: &std::path::Path, text: &str) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let holds = |path: &std::path::Path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(text);
    let search = |path: std::path::PathBuf| match path.is_dir() {
        true => files_holding(&path, text),
        false => Vec::from_iter(holds(&path).then_some(path)),
    };
    paths.flat_map(search).collect()
}

#[test]
fn a_purge_leaves_no_copy() {
    let s = with_plan();
    (0..17).for_each(|n| _ = revise(&s, &format!("# Key hunter2 {n}\n")));
    s.remark("latest --lines 1 -m 'hunter2 is live'");
    ["list", "revise p latest --to-file", "mv p q", "rm q"].iter().for_each(|line| _ = s.px(line).ok());
    s.write(".planx/draft.md", "# Key hunter2 3\n");
    let unrelated = s.write(".planx/other.md", "# Not captured yet\n");
    assert!(!files_holding(&s.dir, "hunter2").is_empty());
    s.px("rm q --purge --yes").ok();
    assert_eq!(s.plain_git("for-each-ref --format=%(refname)"), "refs/heads/main\n");
    assert_eq!(files_holding(&s.dir, "hunter2"), [""; 0].map(std::path::PathBuf::from));
    assert!(unrelated.exists());
    s.capture("# New\n", &["--name", "q"]);
    s.px("show p v1").fails(2);
}

#[test]
fn a_purge_takes_no_plan_that_was_not_meant() {
    let s = Sandbox::new();
    ["key-a", "key-b", "c"].iter().for_each(|name| _ = s.capture(&format!("# {name}\n"), &["--name", name]));
    s.px("rm key-a").ok();
    s.px("rm key --purge --yes").fails(2);
    // The id that the purged plan once had now belongs to another, in the trash.
    ["mv key-b d", "mv c key-b", "rm key-b", "rm d --purge --yes"].iter().for_each(|line| _ = s.px(line).ok());
    s.capture("# New\n", &["--name", "key-a"]);
    s.px("rm key-a --purge --yes").fails(2);
    assert_eq!(s.value("restore"), json!(["key-a", "key-b"]));
    ["mv key-a e", "rm key-a --purge --yes"].iter().for_each(|line| _ = s.px(line).ok());
    assert_eq!(json!([column(&s.value("list"), "id"), s.value("restore")]), json!([["e"], ["key-b"]]));
}

#[test]
fn adopting_a_branch_brings_its_comments() {
    let s = with_plan();
    s.capture(&PLAN.replace("sliding", "fixed"), &["--plan-id", "p", "--branch", "fixed"]);
    s.remark("fixed --lines 5 -m 'Mind the edges'");
    assert_eq!(s.value("comments p"), serde_json::json!([]));
    s.px("rewind p fixed").ok();
    revise(&s, &(PLAN.replace("sliding", "fixed") + "\nMore.\n"));
    assert_eq!(s.value("revise p latest")["carried"][0]["comment"], "Mind the edges");
}

#[test]
fn a_version_says_when_it_was_made_without_the_one_before() {
    let s = with_plan();
    revise(&s, &PLAN.replace("sliding", "fixed"));
    s.capture(&PLAN.replace("staging", "a copy"), &["--plan-id", "p", "--parent", "v1"]);
    for command in ["revise p", "execute p", "diff p"] {
        assert!(s.px(&format!("{command} v3")).ok().contains("planx diff p v2 v3"), "{command}");
        assert!(!s.px(&format!("{command} v2")).ok().contains("not made from"), "{command}");
    }
}
