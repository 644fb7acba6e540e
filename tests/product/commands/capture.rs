//! Whatever form a plan arrives in, and whatever else is happening, it is stored once or refused.

use super::*;
use serde_json::json;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};
use std::{collections::BTreeSet, io::Write, process::Stdio, thread};

#[test]
fn sixteen_writers_get_sixteen_numbers() {
    let s = with_plan();
    let text = |n| format!("# Rate limits\n\nWriter {n}.\n");
    let start = |n| {
        let file = s.write(format!("{n}.md"), text(n));
        s.command("planx", &["capture", "--json", "--plan-id", "p", file.to_str().unwrap()]).spawn().unwrap()
    };
    let mut numbers = BTreeSet::new();
    for (n, writer) in (0..16).map(start).collect::<Vec<_>>().into_iter().enumerate() {
        let said: Value = serde_json::from_str(&Ran::from(writer.wait_with_output().unwrap()).ok()).unwrap();
        assert_eq!(s.px(&format!("show p {}", said["version"])).ok(), text(n));
        numbers.insert(said["version"].as_u64().unwrap());
    }
    assert_eq!(numbers, (2..=17).collect());
    assert_eq!(s.plain_git("rev-parse refs/planx"), s.plain_git("rev-parse refs/planx/p"));
}

#[test]
fn a_slow_megabyte_is_read_to_its_end() {
    let s = Sandbox::new();
    let text = format!("# Large\n\n{}", "One more line of the plan.\n".repeat(40_000));
    let mut child = s.command("planx", &["capture", "--stdin", "--name", "p"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    for part in text.as_bytes().chunks(400_000) {
        pipe.write_all(part).unwrap();
        thread::sleep(Duration::from_millis(100));
    }
    drop(pipe);
    Ran::from(child.wait_with_output().unwrap()).ok();
    assert!(s.px("show p v1").ok() == text);
}

#[test]
fn line_ends_and_encodings_do_not_make_another_plan() {
    let (s, text) = (Sandbox::new(), "# Café\n\nA break  \nfollows.\n");
    let first = s.capture(text, &[]);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 5] = [
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        text.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for form in forms {
        s.write("plan.md", form);
        let again = s.value("capture --file plan.md");
        assert_eq!((&again["commit"], &again["created"]), (&first["commit"], &json!(false)));
    }
    assert_eq!(s.px("show café v1").ok(), text);
}

#[test]
fn what_is_no_plan_is_refused() {
    let s = Sandbox::new();
    let (huge, deep) = (vec![b'a'; (8 << 20) + 1], format!("{} x\n", ">".repeat(5000)));
    for bytes in [&b"# A\n\xff\xfe\xfd"[..], b"# A\0", b"", b" \n\t\r\n", &huge, deep.as_bytes()] {
        assert!(!s.planx_with_input(&["capture"], bytes).fails(1).is_empty());
    }
    assert!(s.px("capture missing.md").fails(1).contains("missing.md"));
    assert_eq!(s.plain_git("for-each-ref --format=%(refname)"), "refs/heads/main\n");
}

#[test]
fn the_real_title_is_found() {
    let s = Sandbox::new();
    for (text, title) in [
        ("---\n# a comment\nowner: x\n---\n\n# After matter\n", "After matter"),
        ("Setext\n======\n\nText.\n", "Setext"),
        ("Here is the plan.\n\n# Below text\n", "Below text"),
        ("No heading at all\n\nMore.\n", "No heading at all"),
        ("````md\n```\n# x\n- [ ] y\n```\n# z\n````\n\n# Past the fence\n", "Past the fence"),
    ] {
        assert_eq!(s.capture(text, &[])["title"], title);
    }
    let id = s.value("comment past v1 --lines 4 -m here")["id"].clone();
    let thread = &s.value("comments past")[0];
    assert_eq!((&thread["id"], &thread["section"]), (&id, &Value::Null));
}

#[test]
fn any_title_gives_a_ref_that_a_reader_recognises() {
    let s = Sandbox::new();
    let long = "長".repeat(90);
    for (title, start) in [
        ("認証の改善", "認証の改善-"),
        ("План Миграции", "план-миграции-"),
        ("Re\u{301}e\u{301}crire l'API", "réécrire-lapi-"),
        ("Fix a..b @{x}.lock", "fix-a-b-x-lock-"),
        ("list", "list-"),
        (&long, "長長"),
    ] {
        let id = s.capture(&format!("# {title}\n"), &[])["planId"].as_str().unwrap().to_owned();
        assert!(id.starts_with(start) && id.len() <= 100, "{id}");
        assert_eq!(s.git(&["show", &format!("refs/planx/{id}:plan.md")]), format!("# {title}\n"));
    }
}

#[test]
fn a_new_title_is_the_next_version_and_the_same_text_is_none() {
    let s = with_plan();
    let said = |v: Value| json!([v["planId"], v["version"], v["title"], v["created"], v["isNewPlan"]]);
    assert_eq!(said(revise(&s, "# Quotas\n")), json!(["p", 2, "Quotas", true, false]));
    assert_eq!(said(revise(&s, "# Quotas\n")), json!(["p", 2, "Quotas", false, false]));
    assert_eq!(said(s.capture("# Other\n", &["--name", "P", "--title", "T"])), json!(["p-2", 1, "T", true, true]));
}

#[test]
fn a_first_text_captured_again_returns_its_version() {
    let s = Sandbox::new();
    let first = s.capture(PLAN, &[]);
    s.capture("# Second\n", &["--plan-id", "rate"]);
    let refs = s.plain_git("for-each-ref");
    assert_eq!(s.capture(PLAN, &[])["commit"], first["commit"]);
    assert_eq!(s.plain_git("for-each-ref"), refs);
}

#[test]
fn another_text_with_the_same_id_gets_more_digits() {
    let id = Sandbox::new().capture(PLAN, &[])["planId"].as_str().unwrap().to_owned();
    let s = Sandbox::new();
    s.capture("# Someone else's\n", &["--name", &id]);
    let longer = s.capture(PLAN, &[]);
    assert!(longer["planId"].as_str().unwrap().strip_prefix(&id).is_some_and(|more| !more.is_empty()));
    assert_eq!(longer["version"], 1);
}

#[test]
fn a_killed_capture_leaves_the_old_state_or_the_new() {
    const TRIALS: u32 = 20;
    let s = with_plan();
    let started = Instant::now();
    revise(&s, "# Timed\n");
    // The kills are spread over the time that a capture takes on this machine.
    let mut step = started.elapsed() / TRIALS;
    let mut kills = 0;
    for trial in 0..10 * TRIALS {
        let old = s.px("show p latest").ok();
        let new = format!("# Killed {trial}\n");
        s.write("plan.md", &new);
        let mut child = s.command("planx", &["capture", "plan.md", "--plan-id", "p"]).spawn().unwrap();
        thread::sleep(step * kills);
        child.kill().unwrap();
        let status = child.wait().unwrap();
        let latest = s.px("show p latest").ok();
        if status.signal() == Some(signal_hook::consts::SIGKILL) {
            kills += 1;
            assert!(latest == old || latest == new, "{latest}");
        } else {
            assert!(status.success() && latest == new, "{status}: {latest}");
            step = step * 3 / 4;
        }
        assert_eq!(revise(&s, &format!("# After {trial}\n"))["created"], true);
        if kills == TRIALS {
            break;
        }
    }
    assert_eq!(kills, TRIALS, "too few captures were still running when they were killed");
    s.plain_git("fsck --strict");
}

#[test]
fn lock_files_of_a_dead_writer_stop_nothing() {
    let s = with_plan();
    s.remark("v1 -m first");
    for name in ["refs/planx/p", "refs/notes/planx/p", "refs/refs/planx"] {
        s.write(format!(".git/{name}.lock"), "");
    }
    assert_eq!(revise(&s, "# Next\n")["version"], 2);
    s.remark("v2 -m second");
    assert_eq!(column(&s.value("comments p"), "text"), json!(["first", "second"]));
    assert_eq!(s.plain_git("rev-parse refs/planx"), s.plain_git("rev-parse refs/planx/p"));
}
