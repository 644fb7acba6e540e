//! `changes` with no plan.

use super::*;
use std::os::unix::fs::PermissionsExt;

#[test]
fn the_feedback_goes_down_a_pipe_while_the_review_is_on_the_terminal() {
    let s = project();
    s.shell("sed -i s/system_time/stored_time/ src/clock.rs; git add src; echo fresh > new.txt");
    let before = s.user_state();
    let mut review = Terminal::start(&s, "sh", &["-c", "planx changes | cat > ~/feedback"], (100, 35));
    review.sees("fresh").seek("stored_time").press("f").types("Cache it").press("enter").sees("┃ Cache it");
    review.press("n").types("Add tests").press("enter").sees("┃ Add tests").press("q").ends();
    let feedback = s.shell("cat ~/feedback");
    has(&feedback, &["src/clock.rs:2", "stored_time()", "Cache it", "Add tests"]);
    lacks(&feedback, &["\x1b", "fresh"]);
    assert_eq!(s.user_state(), before);
    assert_eq!(s.data("list").as_array().unwrap().len(), 1);
}

#[test]
fn a_deleted_line_takes_a_comment() {
    let s = project();
    s.shell("sed -i /system_time/d src/clock.rs");
    let mut review = s.screen(&["changes"]);
    review
        .sees_row(&["▌", "system_time"])
        .press("f")
        .types("Keep it")
        .press("enter")
        .sees("┃ Keep it")
        .press("q")
        .ends();
    has(&s.ok("changes --print"), &["### src/clock.rs", "deleted lines", "Keep it"]);
}

#[test]
fn code_that_moves_between_files_shows_as_deleted_and_added() {
    let s = project();
    let long: String = (1..=20).map(|n| format!("line number {n}\n")).collect();
    s.write("notes.txt", &long);
    s.commit_all("Longer");
    s.write("README.md", &long);
    s.write("notes.txt", "short\n");
    let shown = s.ok("changes --print");
    let (readme, notes) = shown.split_once("notes.txt").unwrap();
    has(readme, &["+ line number 10"]);
    has(notes, &["- line number 10"]);
    lacks(&shown, &["```"]);
}

#[test]
fn tab_reaches_each_kind_of_change_and_the_header_names_its_file() {
    let s = project();
    s.shell("rm README.md; echo fresh > new.txt; sed -i 's/^    //' src/clock.rs");
    let mut review = s.screen(&["changes"]);
    review.sees_row(&["▌", "A clock."]).sees_row(&["3 files", "README.md"]);
    review.press("tab").sees_row(&["3 files", "new.txt"]);
    review
        .press("tab")
        .sees_row(&["▌", "+ system_time()"])
        .press("|")
        .sees_row(&["-     system_time()", "+ system_time()"]);
    lacks(&review.text(), &["```"]);
    review.press("q").ends().sees("no feedback");
}

#[test]
fn every_kind_of_change_is_visible() {
    let s = project();
    has(&s.ok("changes --print"), &["no changes"]);
    assert_eq!(s.ok("changes --plain"), "");
    s.write("logo.png", b"\x89PNG\0");
    s.write("notes.txt", "one\r\ntwo\r\n");
    s.write("tricky.md", "```\n## `fake.rs`\n\x1b[2Jlast");
    s.shell("rm README.md; echo hidden > .env");
    fs::set_permissions(s.dir.join("src/clock.rs"), fs::Permissions::from_mode(0o755)).unwrap();
    let shown = s.ok("changes --print");
    has(&shown, &["binary", "one␍", "deleted", "A clock.", "executable", "No newline"]);
    lacks(&shown, &["\x1b", "hidden"]);
    let files = fields(&s.data("changes --print")["files"], &["change"]);
    assert_eq!(files, json!([["deleted"], ["added"], ["changed"], ["changed"], ["added"]]));
    has(&s.ok("changes --on tricky.md:2 -m Why"), &["tricky.md:2", "fake.rs"]);
    s.line("changes --on notes.txt:3 -m Why").fails(2);
    s.line("changes --on .gitignore -m Why").fails(2);
    s.shell("planx changes --plain > ../patch; git apply --reverse ../patch");
    assert_eq!(s.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_file_that_is_too_large_or_not_text_is_one_line() {
    let s = project();
    s.write("large.txt", "filler\n".repeat(200_000));
    s.write("latin.txt", b"filler caf\xe9\n");
    let shown = s.ok("changes --print");
    assert_eq!((shown.matches("not shown").count(), shown.contains("filler")), (2, false));
}

#[test]
fn a_comment_follows_its_line_until_a_commit_ends_the_review() {
    let s = project();
    s.shell("echo three >> notes.txt; planx changes --on notes.txt:3 -m Why; sed -i '1i zero' notes.txt");
    let comments = || fields(&s.data("changes --print")["comments"], &["path", "lines", "text"]);
    assert_eq!(comments(), json!([["notes.txt", [4, 4], "Why"]]));
    s.shell("git commit -qam More; echo four >> notes.txt");
    assert_eq!(comments(), json!([]));
}

#[test]
fn a_repository_with_no_commit_has_changes_too() {
    let s = Sandbox::empty();
    s.shell("git init -q; echo first > a.txt");
    has(&s.ok("changes --print"), &["a.txt", "first"]);
}

#[test]
fn a_comment_never_moves_to_another_file() {
    let s = built(
        "rm -f junk.txt; [ $call = 1 ] && echo 'the very same line' > junk.txt || echo 'the very same line' > real.txt",
    );
    s.shell("planx changes p --on junk.txt:1 -m Pointless; planx build p v1; planx build p v1");
    has(&s.asked("builder", 2), &["Pointless"]);
    lacks(&s.asked("builder", 3), &["Pointless"]);
}
