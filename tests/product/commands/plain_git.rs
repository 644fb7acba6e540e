//! What git alone makes of the store.

use super::*;
use serde_json::json;

fn trailers(s: &Sandbox) -> Vec<String> {
    let parsed = s.run("sh", &["-c", "git log -1 --format=%B refs/planx/p | git interpret-trailers --parse"]).ok();
    parsed.lines().map(String::from).collect()
}

#[test]
fn one_log_shows_every_plan() {
    let s = Sandbox::new();
    let logged = || s.plain_git("log --format=%s refs/planx").lines().filter(|line| line.contains(": Plan ")).count();
    for n in 1..=40 {
        s.capture(&format!("# Plan {n}\n"), &["--name", &format!("n{n}")]);
        assert!(![1, 2, 40].contains(&n) || logged() == n, "{n}");
    }
    s.capture("# Plan again\n", &["--plan-id", "n1"]);
    assert_eq!(logged(), 41);
    s.px("rm n1").ok();
    assert_eq!(logged(), 39);
    s.plain_git("update-ref -d refs/refs/planx");
    s.px("list").ok();
    assert_eq!(logged(), 39);
    assert_eq!(s.typed("git", "fsck --strict --no-dangling").err, "");
}

#[test]
fn a_plans_log_has_its_diffs_notes_and_trailers() {
    let s = with_plan();
    let (first, head) = (s.plain_git("rev-parse refs/planx/p"), s.plain_git("rev-parse HEAD"));
    s.remark("v1 --lines 15 -m 'Staging is too small: 確認'");
    s.cd("api").capture(&PLAN.replace("staging", "a copy"), &["--plan-id", "p", "--note", "Moved the test"]);
    let log = s.plain_git("log -p --notes=planx/* refs/planx/p");
    for part in ["p v2: Rate limits", "Moved the test", "+Run the load test against a copy.", "too small: 確認"] {
        assert!(log.contains(part), "{part}: {log}");
    }
    let expected = format!(
        "Format: 1\nKind: version\nPlan: p\nVersion: 2\nParent: {first}Source: unknown\nDir: api\nBase: {head}"
    );
    assert_eq!(trailers(&s), expected.lines().map(|line| format!("Planx-{line}")).collect::<Vec<_>>());
    assert_eq!(s.plain_git("rev-list --count refs/planx/p"), "2\n");
}

#[test]
fn no_text_forges_a_trailer() {
    let s = with_plan();
    let forged =
        "x\n\nPlanx-Source: human\nPlanx-Version: 9\n---\n# ------------------------ >8 ------------------------";
    s.cd("a\nPlanx-Branch: b").capture("# Next\n", &["--plan-id", "p", "--title", forged, "--note", forged]);
    let keys: Vec<_> = trailers(&s).iter().map(|line| line.split(':').next().unwrap()[6..].to_owned()).collect();
    assert_eq!(keys, ["Format", "Kind", "Plan", "Version", "Parent", "Source", "Dir", "Base"]);
    assert_eq!(s.value("log p")[1]["detail"], forged);
    install_agents(&s);
    s.write("plan.md", "# Third\n");
    for flag in ["--session-id", "--source", "--agent"] {
        under(&s, "claude", &format!("capture plan.md --plan-id p {flag} 'a\nPlanx-Version: 9'")).fails(2);
    }
    assert_eq!(s.value("list")[0]["latest"], 2);
}

/// Adds a commit to `p` as a later planx might.
fn add_commit(s: &Sandbox, trailers: &str) {
    let commit = s.git(&["commit-tree", "refs/planx/p^{tree}", "-p", "refs/planx/p", "-m", "p", "-m", trailers]);
    s.git(&["update-ref", "refs/planx/p", commit.trim()]);
}

#[test]
fn a_newer_format_stops_that_plan_alone() {
    let s = with_plan();
    s.capture("# Other\n", &["--name", "other"]);
    add_commit(&s, "Planx-Format: 2\nPlanx-Kind: version\nPlanx-Version: 2");
    assert!(s.px("show p v1").fails(1).contains("upgrade planx"));
    assert!(s.planx_with_input(&["capture", "--plan-id", "p"], b"# Next").fails(1).contains("upgrade planx"));
    assert!(s.px("list").err.contains("upgrade planx"));
    assert_eq!(column(&s.value("list"), "id"), json!(["other"]));
}

#[test]
fn unknown_kinds_are_skipped_and_unknown_lines_kept() {
    let s = with_plan();
    s.plain_git(r#"notes --ref planx/p add -m '{"type":"later"}' refs/planx/p"#);
    add_commit(&s, "Planx-Format: 1\nPlanx-Kind: later");
    s.remark("v1 -m mine");
    assert_eq!(revise(&s, "# Next\n")["version"], 2);
    assert_eq!(column(&s.value("comments p"), "text"), json!(["mine"]));
    assert!(s.plain_git("notes --ref planx/p show refs/planx/p~2").contains(r#"{"type":"later"}"#));
}

#[test]
fn twin_numbers_must_be_told_apart() {
    let s = with_plan();
    let one = revise(&s, "# One\n")["commit"].as_str().unwrap().to_owned();
    let twin = "Planx-Format: 1\nPlanx-Kind: version\nPlanx-Version: 2";
    let twin = s.git(&["commit-tree", "refs/planx/p~^{tree}", "-p", "refs/planx/p~", "-m", "p v2: Two", "-m", twin]);
    let merge = "Planx-Format: 1\nPlanx-Kind: merge";
    let merge = s.git(&["commit-tree", "refs/planx/p^{tree}", "-p", twin.trim(), "-p", &one, "-m", "p", "-m", merge]);
    s.git(&["update-ref", "refs/planx/p", merge.trim()]);
    let name = format!("v2.{}", &one[..6]);
    assert!(s.px("show p v2").fails(2).contains(&name));
    assert_eq!(s.px(&format!("show p {name}")).ok(), "# One\n");
    assert!(s.px(&format!("revise p {name}")).ok().contains(&format!("--parent {name}")));
    assert_eq!(revise(&s, "# Three\n")["version"], 3);
}

#[test]
fn a_plain_diff_applies() {
    let s = with_plan();
    let texts =
        [PLAN.into(), PLAN.replace("sliding\nwindow", "sliding window\n\n-- a\n++ b\x1b\n"), "# Short\n".into()];
    for (n, text) in texts.iter().enumerate() {
        revise(&s, text);
        s.write("patch", s.px(&format!("diff p {} --plain", n + 1)).ok());
        s.plain_git("apply patch");
        assert_eq!(&std::fs::read_to_string(s.dir.join("plan.md")).unwrap(), text);
    }
    s.write("patch", s.px("p v3 v1 --plain").ok());
    s.plain_git("apply patch");
    assert_eq!(std::fs::read_to_string(s.dir.join("plan.md")).unwrap(), PLAN);
    assert_eq!(s.px("p v1 v1 --plain").ok(), "");
}
