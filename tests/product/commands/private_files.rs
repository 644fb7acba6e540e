//! Outside its sandbox, an agent has planx read no ignored file and nothing of git's.

use crate::sandbox::Sandbox;
use std::os::unix::fs::symlink;

const TEXT: &str = "# Private\n\nNot for agents.\n";

#[test]
fn an_agent_captures_no_ignored_file_and_nothing_in_a_git_directory() {
    let person = Sandbox::new();
    person.write(".gitignore", ".env\nbuild/\n");
    person.write(".planxignore", "notes.md\n");
    person.write(".git/info/exclude", "excluded.md\n");
    person.git(&["config", "core.excludesFile", person.write("rules", "listed.md\n").to_str().unwrap()]);
    person.git(&["init", "-q", "--bare", "mirror"]);
    let other = person.path("tmp/other");
    for repository in ["nested", other.to_str().unwrap()] {
        person.git(&["init", "-q", repository]);
        person.write(format!("{repository}/.git/info/exclude"), "local.md\n");
        person.write(format!("{repository}/local.md"), TEXT);
    }
    let ignored = [".env", "build/out.md", "notes.md", "excluded.md", "listed.md"];
    for name in ignored.into_iter().chain(["open.md", "src/.planx/draft.md"]) {
        person.write(name, TEXT);
    }
    person.write(".planx/draft.md", TEXT);
    symlink("../.env", person.dir.join(".planx/link.md")).unwrap();
    symlink(".git", person.dir.join("door")).unwrap();
    let elsewhere = [other.join("local.md"), other.join(".git/config")].map(|path| path.display().to_string());
    let indirect = [".git/config", "door/config", ".planx/link.md", "mirror/config", "nested/.git/config"];

    let agent = person.with_env("CLAUDECODE", "1");
    for name in [&ignored[..], &indirect, &["nested/local.md", &elsewhere[0], &elsewhere[1]]].concat() {
        assert!(agent.planx(&["capture", name]).fails(2).contains(".planx/draft.md"), "{name}");
    }
    assert_eq!(person.git(&["for-each-ref", "refs/planx"]), "");
    for name in ["open.md", ".planx/draft.md", "src/.planx/draft.md"] {
        agent.planx(&["capture", name]).ok();
    }
    person.planx(&["capture", "notes.md"]).ok();
}

#[test]
fn nothing_is_pinned_that_git_ignores_in_a_linked_worktree_or_that_is_in_a_bare_repository() {
    let main = Sandbox::new();
    main.write(".git/info/exclude", "excluded.md\n");
    main.git(&["worktree", "add", "-q", "../linked"]);
    let linked = main.cd("../linked");
    linked.capture(TEXT, &["--name", "p"]);
    linked.write("excluded.md", TEXT);
    linked.write("open.md", TEXT);
    linked.git(&["init", "-q", "--bare", "mirror"]);
    linked.planx(&["context", "add", "p", "."]).ok();
    let pinned = linked.planx(&["context", "ls", "p"]).ok();
    assert!(pinned.contains("open.md") && !pinned.contains("excluded.md") && !pinned.contains("mirror"), "{pinned}");
}

#[test]
fn drift_names_no_ignored_file() {
    let s = Sandbox::new();
    s.write(".gitignore", "*.local\n");
    s.write("src/limits.rs", "const LIMIT: u32 = 5;\n");
    s.git(&["add", "."]);
    s.git(&["commit", "-qm", "Add limits"]);
    s.capture("# P\n\nChange `src/limits.rs`.\n", &["--name", "p"]);
    std::fs::rename(s.dir.join("src/limits.rs"), s.dir.join("src/limits.local")).unwrap();
    let status = s.json(&["status", "p"]).to_string();
    assert!(status.contains("deleted") && !status.contains("limits.local"), "{status}");
}
