use super::*;

const BUILDER: &str = r#"case $call in
1) printf 'fn guard(time: u64) {\n    time.unwrap();\n}\n' > src/guard.rs
   sed -i s/system_time/stored_time/ src/clock.rs
   echo scribble > scratch.txt
   echo '[DONE:1] [DONE:2]';;
2) sed -i 's/time.unwrap()/refuse(time)/' src/guard.rs; echo '[DONE:3]';;
esac"#;

#[test]
fn from_an_approved_plan_to_blame() {
    let s = approved(BUILDER);
    s.ok("comment p v1 --lines 11 -m 'Keep the guard small'");
    s.ok("comment p v1 --lines 5 -m 'About reading only'");
    s.ok("approve p v1");
    s.shell("echo staged >> notes.txt; git add notes.txt; echo unstaged >> notes.txt; echo x > untracked");
    s.shell("echo y > intended; git add -N intended; echo z > added; git add added; git rm -q --cached README.md");
    let before = s.user_state();
    s.ok("build p approved");
    has(&s.asked("builder", 1), &["Refuse an earlier time", "Keep the guard small"]);

    let mut review = s.screen(&["changes", "p"]);
    review.sees("src/guard.rs").seek("time.unwrap").press("f").types("Do not panic").press("enter");
    review.sees("┃ Do not panic").seek("scratch.txt").press("x q").ends().sees("src/guard.rs:2");
    s.ok("build p approved");
    has(&s.asked("builder", 2), &["src/guard.rs:2", "time.unwrap();", "Do not panic", "scratch.txt", "rejected"]);
    assert_eq!(s.user_state(), before);
    assert_eq!(s.data("changes p --print")["comments"].as_array().unwrap().len(), 1, "only the rejection still stands");

    let applied = s.data("apply p");
    assert_eq!(applied["rejected"], json!(["scratch.txt"]));
    let (old_head, uncommitted) = before.split_once('\n').unwrap();
    assert_eq!(s.user_state(), format!("{}\n{uncommitted}", applied["commit"].as_str().unwrap()));
    assert_eq!(
        s.git(&["show", "--format=%P %s%n%(trailers)", "--name-only", "main"]),
        format!("{old_head} Guard the clock\nPlanx-Implements: p v1\n\n\nsrc/clock.rs\nsrc/guard.rs\n")
    );
    has(&s.content("src/guard.rs"), &["refuse(time)"]);
    assert_eq!(s.data("status p")["state"], "built");
    super::building::left_nothing(&s);
    has(&s.ok("log p"), &[&applied["commit"].as_str().unwrap()[..7]]);

    let told = s.cd("src").ok("blame guard.rs:2");
    has(&told, &["p v1: Guard the clock", "Approved by dev", "## Refusing", "Keep the guard small"]);
    lacks(&told, &["## Reading", "About reading only"]);
    has(&s.line("blame src/clock.rs:1").fails(1), &["Add the clock"]);
}

#[test]
fn blame_follows_a_trailer_through_edits_and_renames() {
    let s = project();
    s.capture(&format!("# Limit\n\n## Where\n\nIn {}/src/limit.rs.\n", s.dir.display()), &["--plan-id", "p"]);
    s.write("src/limit.rs", "one\ntwo\nthree\nfour\nfive\n");
    s.commit_all("Add a limit\n\nPlanx-Implements: p v2");
    s.ok("mv p renamed");
    s.shell("sed -i s/two/2/ src/limit.rs; git commit -qam Tidy; git mv src/limit.rs cap.rs; git commit -qm Move");
    s.shell("sed -i '1i zero' cap.rs");
    let blame = s.data("blame cap.rs:3");
    assert_eq!((&blame["plan_id"], &blame["version"]), (&json!("renamed"), &json!(2)));
    assert_eq!(blame["later_commits"], json!([s.git(&["rev-parse", "HEAD~"]).trim()]));
    assert_eq!(fields(&blame["sections"], &["section"]), json!([["## Where"]]));
    has(&s.ok("log renamed"), &["Add a limit"]);
    has(&s.line("blame cap.rs:1").fails(1), &["not committed"]);
    s.line("blame cap.rs").fails(2);
    s.commit_all("Elsewhere\n\nPlanx-Implements: unknown v1");
    has(&s.line("blame cap.rs:1").fails(1), &["planx pull unknown"]);
}
