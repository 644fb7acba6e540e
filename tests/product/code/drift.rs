use super::*;

fn drift(s: &Sandbox, id: &str) -> Value {
    fields(&s.json(&["status", id])["drift"], &["path", "change", "to"])
}

#[test]
fn a_named_file_drifts_whether_or_not_that_is_committed() {
    let cases = [
        ("echo more >> src/clock.rs", "changed", None),
        ("rm src/clock.rs", "deleted", None),
        ("cp src/clock.rs src/time.rs; rm src/clock.rs", "renamed", Some("src/time.rs")),
        ("mkdir lib; git mv src/clock.rs lib/time.rs", "renamed", Some("lib/time.rs")),
    ];
    for (script, change, to) in cases {
        let s = project();
        assert_eq!(drift(&s, "p"), json!([]));
        for step in [script, "git add --all", "git commit -qm Move"] {
            s.shell(step);
            assert_eq!(drift(&s, "p"), json!([["src/clock.rs", change, to]]), "{script}: {step}");
        }
    }
}

#[test]
fn a_file_that_is_renamed_twice_is_found_where_it_now_is() {
    let s = project();
    s.shell("git mv src/clock.rs first.rs; git commit -qm Move; git mv first.rs second.rs");
    assert_eq!(drift(&s, "p"), json!([["src/clock.rs", "renamed", "second.rs"]]));
}

#[test]
fn files_to_be_created_or_not_named_are_no_drift() {
    let s = project();
    s.shell("echo new > src/guard.rs; echo three >> notes.txt");
    assert_eq!(drift(&s, "p"), json!([]));
    s.commit_all("More");
    assert_eq!(drift(&s, "p"), json!([]));
}

#[test]
fn an_edit_from_before_the_plan_is_no_drift() {
    let s = project();
    let file = fs::File::options().write(true).open(s.write("README.md", "Edited.\n")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    s.capture("# Other\n\nExtend README.md.\n", &["--name", "q"]);
    assert_eq!(drift(&s, "q"), json!([]));
    s.write("README.md", "Edited again.\n");
    assert_eq!(drift(&s, "q"), json!([["README.md", "changed", null]]));
}

#[test]
fn files_are_known_however_the_plan_writes_them() {
    let s = project();
    let names = ["LICENSE", "api/lib.rs", "app/(shop)/[id].tsx", "my notes.md", "notes.txt", "src/clock.rs"];
    names.iter().chain(&["lib.rs"]).for_each(|name| _ = s.write(name, "before\n"));
    s.commit_all("More");
    let top = s.dir.display();
    let text = format!(
        "# Names\n\n`LICENSE`, lib.rs:12, `app/(shop)/[id].tsx`, `my notes.md`, [it](notes.txt), {top}/src/clock.rs.\n"
    );
    s.cd("api").capture(&text, &["--name", "q"]);
    names.iter().chain(&["lib.rs"]).for_each(|name| _ = s.write(name, "after\n"));
    let expected: Value = names.iter().map(|name| json!([name, "changed", null])).collect();
    assert_eq!(drift(&s, "q"), expected);
    assert_eq!(drift(&s.cd("src"), "q"), expected);
}

#[test]
fn a_base_that_the_clone_lacks_is_unknown() {
    let s = project();
    let server = s.publish();
    s.git(&["commit", "-q", "--allow-empty", "-m", "Not pushed"]);
    s.capture("# Other\n\nExtend src/clock.rs.\n", &["--name", "q"]);
    s.ok("context add q README.md");
    s.ok("push q");
    let other = server.cloned_by("other");
    assert_eq!(drift(&other, "p"), json!([]));
    assert_eq!(drift(&other, "q"), json!([["src/clock.rs", "unknown", null]]));
    other.write("README.md", "Changed.\n");
    other.screen(&["q"]).sees("unknown").sees("README.md (changed)");
}

#[test]
fn status_the_brief_and_the_review_all_tell_of_named_and_pinned_files() {
    let s = project();
    s.ok("context add p notes.txt");
    s.shell("echo three >> notes.txt; git mv src/clock.rs src/time.rs");
    let told = ["notes.txt (changed)", "src/clock.rs (renamed to src/time.rs)"];
    has(&s.ok("status p"), &told);
    has(&s.ok("execute p v1"), &told);
    s.screen(&["p"]).sees_row(&told);
}
