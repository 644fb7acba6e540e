use super::*;
use std::io::{BufRead, BufReader, Write};
use std::{fs, process::Stdio};

#[test]
fn doctor_repairs_the_index_and_names_a_broken_plan() {
    let person = Sandbox::new();
    ["one", "two"].iter().for_each(|name| new_plan(&person, name));
    for damage in ["junk\n".to_owned(), person.git(&["rev-parse", "HEAD"])] {
        person.write(".git/refs/refs/planx", damage);
        person.write(".git/planx/summaries", "junk");
        assert!(column(&person.json(&["doctor"]), "status").contains(&"repaired".into()));
        let log = person.git(&["log", "refs/planx"]);
        assert!(log.contains("one v1") && log.contains("two v1") && !log.contains("Start"));
    }
    assert!(!column(&person.json(&["doctor"]), "status").contains(&"repaired".into()));
    person.git(&["update-ref", "refs/planx/stray", "HEAD"]);
    let ran = person.planx(&["doctor"]);
    assert!(ran.code == 1 && ran.out.contains("stray"), "{}", ran.out);
    assert_eq!(ids(&person), ["one", "two"]);
}

#[test]
fn a_dead_writers_lock_is_cleared_and_a_live_ones_is_not() {
    let person = Sandbox::new();
    new_plan(&person, "p");
    let lock = person.write(".git/refs/planx/p.lock", "");
    assert_eq!(revise(&person, "p", "Second.")["version"], 2);

    let mut git = person.command("git", &["update-ref", "--stdin"]).stdin(Stdio::piped()).spawn().unwrap();
    let tip = person.git(&["rev-parse", "refs/planx/p"]);
    write!(git.stdin.as_mut().unwrap(), "start\nverify refs/planx/p {tip}prepare\n").unwrap();
    assert!(BufReader::new(git.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "prepare: ok"));
    let error = person.planx_with_input(&["capture", "--plan-id", "p"], b"# Third\n").fails(1);
    person.planx(&["doctor"]).ok();
    assert!(error.contains("locked") && lock.exists(), "{error}");
    let kept = error.split_whitespace().find(|word| word.contains("/planx-")).unwrap().trim_end_matches(':');
    assert_eq!(fs::read_to_string(kept).unwrap(), "# Third\n");
    git.kill().and_then(|()| git.wait()).unwrap();
    assert_eq!(revise(&person, "p", "Third.")["version"], 3);
}

#[test]
fn a_write_that_the_system_refuses_keeps_the_text() {
    let person = Sandbox::new();
    new_plan(&person, "p");
    // The limit on file size stands in for a full disk, and binds root too.
    let script = "trap '' XFSZ; ulimit -f 0; planx comment p v1 -m 'hard-won words'";
    let error = person.run("sh", &["-c", script]).fails(1);
    assert!(error.contains("cannot write") && error.contains("hard-won words"), "{error}");
    person.git(&["fsck", "--strict"]);
    person.planx(&["comment", "p", "v1", "-m", "again"]).ok();
    assert_eq!(comments(&person, "p"), ["again"]);
}
