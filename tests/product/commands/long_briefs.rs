//! What an agent is given when the plan or its review is too long for one answer.

use super::*;
use std::{fs, os::unix::fs::symlink};

const LIMIT: usize = 8_000;

fn long_plan(steps: usize) -> String {
    let step =
        |n| format!("\n## Step {n}\n\nHandler {n} refills its bucket from the clock.\n\n- [ ] Change file {n}\n");
    format!("# Long\n{}", String::from_iter((1..=steps).map(step)))
}

fn with_long_plan(steps: usize) -> (Sandbox, Sandbox) {
    let person = Sandbox::new();
    person.capture(&long_plan(steps), &["--name", "p"]);
    (person.with_env("CLAUDECODE", "1"), person)
}

/// The files that an answer lists, in order.
fn listed(answer: &str) -> Vec<String> {
    let entry = regex::Regex::new(r"(?m)^\d+\. (/.+\.md) \(").unwrap();
    entry.captures_iter(answer).map(|found| found[1].to_owned()).collect()
}

#[track_caller]
fn read_all(answer: &str) -> String {
    assert!(answer.len() <= LIMIT, "{} bytes", answer.len());
    listed(answer).iter().fold(answer.into(), |all, path| all + &fs::read_to_string(path).unwrap())
}

#[test]
fn an_agent_gets_a_long_plan_in_files_and_a_person_gets_it_printed() {
    let (agent, person) = with_long_plan(600);
    person.remark("v1 --lines 5 -m 'Which clock?'");
    person.px("approve p v1").ok();
    let answer = agent.px("execute p v1").ok();
    assert!(answer.contains("Which clock?") && answer.contains("Planx-Implements: p v1"), "{answer}");
    let all = read_all(&answer);
    assert!(all.ends_with(&long_plan(600)) && all.contains("600. [ ] Change file 600"));
    assert!(person.px("execute p v1 --no-mark").ok().contains(&long_plan(600)));
    assert_eq!(agent.value("execute p v1 --no-mark")["text"], long_plan(600));
    assert_eq!(person.plain_git("status --porcelain --untracked-files=all"), "");
}

#[test]
fn one_comment_costs_an_agent_little_however_much_it_quotes() {
    for lines in ["5", "3-3000"] {
        let (agent, person) = with_long_plan(600);
        person.remark(&format!("v1 --lines {lines} -m 'Which clock?'"));
        for command in ["revise p v1 --to-file", "revise p v1"] {
            let answer = agent.px(command).ok();
            assert!(answer.len() <= 1_500 && answer.contains("Which clock?") && listed(&answer).is_empty(), "{answer}");
            assert_eq!(fs::read_to_string(person.dir.join(".planx/p.md")).unwrap(), long_plan(600));
        }
    }
}

#[test]
fn an_agent_that_is_halfway_through_a_revision_can_ask_again() {
    let (agent, person) = with_long_plan(600);
    let file = person.write(".planx/p.md", "# Half done\n");
    assert!(read_all(&agent.px("revise p v1").ok()).ends_with(&long_plan(600)));
    assert_eq!(fs::read_to_string(file).unwrap(), "# Half done\n");
}

#[test]
fn a_long_review_and_its_report_arrive_whole() {
    let (agent, person) = with_long_plan(200);
    let ids: Vec<String> =
        (0..200).map(|n| person.remark(&format!("v1 --lines {} -m 'Remark {n}.'", 5 + 6 * n))).collect();
    let brief = read_all(&agent.px("revise p v1 --to-file").ok());
    assert!((0..200).all(|n| brief.contains(&format!("Remark {n}."))));
    person.write(".planx/p.md", long_plan(201));
    let report = read_all(&agent.px("capture .planx/p.md").ok());
    assert!(ids.iter().all(|id| report.contains(id)));
}

#[test]
fn show_stays_exact_for_an_agent_and_names_a_copy() {
    let (agent, _) = with_long_plan(600);
    let shown = agent.px("show p v1");
    assert!(read_all(&shown.err).ends_with(&long_plan(600)));
    let parts = listed(&shown.err).into_iter().map(|path| agent.planx(&["show", "--part", &path]).ok());
    assert_eq!(String::from_iter(parts), shown.ok());
}

#[test]
fn only_planxs_own_files_are_printed_as_parts() {
    let (agent, person) = with_long_plan(1);
    let secret = person.write(".env", "KEY=1\n");
    person.write("notes.read.md", "KEY=1\n");
    person.write(".planx/draft.md", "KEY=1\n");
    symlink(secret, person.dir.join(".planx/p.1.read.md")).unwrap();
    for path in [".env", "notes.read.md", ".planx/draft.md", ".planx/p.1.read.md", ".planx/../.env", "absent"] {
        agent.planx(&["show", "--part", path]).fails(2);
    }
}

#[test]
fn a_purge_removes_the_files_of_briefs_in_every_worktree() {
    let (agent, person) = with_long_plan(600);
    person.plain_git("worktree add -q ../other");
    let files = [agent.clone(), agent.cd("../other")].map(|agent| listed(&agent.px("execute p v1").ok())).concat();
    assert!(files.iter().any(|file| file.contains("/other/")));
    person.px("rm p --purge --yes").ok();
    assert!(files.iter().all(|file| !fs::exists(file).unwrap()));
}

#[test]
fn a_version_that_the_reviewer_edited_gives_one_instruction() {
    let s = with_plan();
    edit_in_review(&s, &PLAN.replace("staging", "production"));
    for reader in [s.clone(), s.with_env("CLAUDECODE", "1")] {
        let brief = reader.px("revise p v1 --to-file").ok();
        assert!(brief.contains("planx revise p v2") && !brief.contains("planx capture"), "{brief}");
    }
}

#[test]
fn a_builder_is_told_to_ask_while_changes_are_requested() {
    let s = with_plan();
    let says_to_ask = || s.px("execute p v1").ok().contains("Changes were requested");
    assert!(!says_to_ask());
    s.remark("v1 --lines 10 -m 'Which store?'");
    assert!(says_to_ask() && says_to_ask());
    s.px("approve p v1").ok();
    assert!(!says_to_ask());
    s.remark("v1 -m 'Stop'");
    assert!(says_to_ask());
}
