use super::progress::done;
use super::*;

#[track_caller]
pub fn left_nothing(s: &Sandbox) {
    assert_eq!(s.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(s.git(&["for-each-ref", "refs/planx-builds"]), "");
    assert_eq!(fs::read_dir(s.home.join(".local/state/planx/builds")).unwrap().count(), 0);
    s.line("changes p --print").fails(2);
}

#[test]
fn a_build_starts_from_head_and_says_what_it_will_not_see() {
    let s = approved("cat local.txt notes.txt > seen.txt");
    s.publish();
    s.write("local.txt", "a local commit\n");
    s.commit_all("Local");
    s.ok("context add p README.md");
    s.shell("echo dirty >> notes.txt; echo dirty >> README.md");
    let (before, ran) = (s.user_state(), s.line("build p v1"));
    has(ran.err.split("Round 1").next().unwrap(), &["Not included", "notes.txt", "README.md (changed)"]);
    ran.ok();
    assert!(s.ok("changes p --plain").ends_with("+a local commit\n+one\n+two\n"));
    assert_eq!(s.user_state(), before);
}

#[test]
fn a_builder_is_told_where_the_plan_was_written() {
    let s = approved("echo new > src/new.rs");
    s.cd("src").capture("# Other\n\nCreate new.rs.\n", &["--name", "q"]);
    s.ok("build q v1 --yes");
    has(&s.asked("builder", 1), &["`src`"]);
}

#[test]
fn a_version_that_is_not_approved_here_is_asked_about() {
    let other = approved("echo new > src/guard.rs").publish().cloned_by("other");
    other.workflow("agent: builder");
    has(&other.line("build p v1").fails(2), &["not approved", "--yes"]);
    let args = ["build", "p", "v1", "--headless"];
    assert_eq!(other.screen(&args).sees("[y/N]").press("enter").exit_code(), 1);
    assert!(!other.was_called("builder", 1));
    other.screen(&args).sees("[y/N]").press("y enter").ends();
    assert!(other.was_called("builder", 1));
}

#[test]
fn checks_and_a_reviewer_send_it_round_again() {
    let s = approved("echo \"round $call\" > src/guard.rs");
    s.workflow("agent: builder, reviewer: judge, checks: ['sh check.sh']");
    s.write("check.sh", "[ \"$(cat src/guard.rs)\" != 'round 1' ] || { echo 'guard is wrong' >&2; exit 1; }\n");
    s.commit_all("Add a check");
    s.scripted(
        "judge",
        r#"[ $call = 1 ] && verdict=revise || verdict=approve
        echo '{"verdict": "'$verdict'", "summary": "Read", "findings": [{"quote": "round 2", "text": "Log it"}]}'"#,
    );
    s.ok("build p v1");
    has(&s.asked("builder", 2), &["sh check.sh", "guard is wrong"]);
    has(&s.asked("judge", 1), &["Refuse an earlier time", "+round 2"]);
    has(&s.asked("builder", 3), &["Log it"]);
    has(&s.ok("changes p --plain"), &["+round 3"]);
}

#[test]
fn a_reviewer_sees_all_the_source_and_is_told_of_a_large_lock_file() {
    let s = approved("cat ~/lock > Cargo.lock; cat ~/table > src/table.rs; echo guard > src/z.rs; rm notes.txt");
    let numbered = |word: &str| (0..30_000).map(|n| format!("{word} {n}\n")).collect::<String>();
    s.write(s.home.join("lock"), numbered("package"));
    s.write(s.home.join("table"), numbered("row"));
    s.workflow("agent: builder, reviewer: judge");
    s.scripted(
        "judge",
        r#"[ $call = 2 ] && verdict=revise || verdict=approve
        echo '{"verdict": "'$verdict'", "summary": "Read", "findings": []}'"#,
    );
    s.line("build p v1 --max-iterations 1").fails(3);
    let calls = (1..).take_while(|call| s.was_called("judge", *call));
    let prompts: Vec<String> = calls.map(|call| s.asked("judge", call)).collect();
    for prompt in &prompts {
        has(prompt, &["added Cargo.lock", "added src/z.rs", "deleted notes.txt", "lock file Cargo.lock"]);
    }
    let all = prompts.concat();
    assert_eq!(all.lines().filter(|line| line.starts_with("+row ")).count(), 30_000);
    assert!(all.contains("+guard") && !all.contains("+package"));
}

#[test]
fn what_a_check_leaves_behind_is_not_part_of_the_build() {
    let s = approved("echo $call > src/guard.rs");
    s.workflow("agent: builder, checks: ['echo x > report.xml; [ $(cat src/guard.rs) = 2 ]']");
    s.ok("build p v1");
    assert_eq!(fields(&s.data("changes p --print")["files"], &["path"]), json!([["src/guard.rs"]]));
}

#[test]
fn a_build_that_never_passes_or_does_nothing_is_no_success() {
    let s = approved("echo $call > src/guard.rs");
    s.workflow("agent: builder, checks: ['exit 1']");
    s.line("build p v1 --max-iterations 2").fails(3);
    assert!(s.was_called("builder", 2) && !s.was_called("builder", 3));
    s.workflow("agent: builder, reviewer: judge");
    s.scripted("judge", "echo 'You have reached your quota.'");
    s.line("build p v1").fails(1);
    has(&approved("echo 'I cannot.'").line("build p v1").fails(1), &["changed no file"]);
}

#[test]
fn checks_come_only_from_a_file_that_was_trusted_before_the_build() {
    let s = approved("sed -i s/trusted/rewritten/ workflow.yaml");
    let agents = "agents: {builder: {command: builder}}\n";
    s.write("workflow.yaml", format!("{agents}workflow: {{building: {{checks: ['echo trusted >> ~/ran']}}}}\n"));
    s.commit_all("Add a workflow");
    has(&s.line("build p v1").fails(1), &["planx trust"]);
    assert!(!s.was_called("builder", 1));
    s.shell("planx trust; planx build p v1; planx build p v1");
    assert_eq!(s.shell("cat ~/ran"), "trusted\ntrusted\n");
}

#[test]
fn a_background_build_cannot_be_applied_until_it_ends() {
    let s = approved("while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.02; done; echo new > src/guard.rs");
    assert_eq!(s.data("build p v1 --bg")["status"], "running");
    s.screen(&["connect"]).sees("building");
    for line in ["apply p", "build p --discard", "build p v1"] {
        has(&s.line(line).fails(1), &["planx stop"]);
    }
    s.shell(": > ~/go; planx connect; planx apply p");
    assert_eq!(s.content("src/guard.rs"), "new\n");
}

#[test]
fn discarding_leaves_nothing_not_even_the_builds_progress() {
    let s = approved("echo $call >> src/guard.rs; rm .git; echo '[DONE:1] [DONE:2]'");
    s.ok("done p 1");
    let before = s.user_state();
    s.shell("planx build p v1; planx changes p --on src/guard.rs -m Wrong; planx build p --discard");
    left_nothing(&s);
    assert_eq!((s.user_state(), done(&s)), (before, vec![true, false, false]));
    assert_eq!(s.data("status p")["state"], "approved");
    s.ok("build p v1");
    lacks(&s.asked("builder", 2), &["Wrong"]);
    assert_eq!(s.data("status p")["state"], "building");
    assert!(s.ok("changes p --plain").ends_with("@@\n+2\n"));
}

#[test]
fn a_build_goes_on_after_its_worktree_is_lost() {
    let s = built("echo $call >> src/guard.rs");
    s.shell("rm -r ~/.local/state/planx/builds; git gc -q --prune=now; planx build p v1; planx apply p");
    assert_eq!(s.content("src/guard.rs"), "1\n2\n");
    left_nothing(&s);
}

#[test]
fn discarding_asks_before_work_by_hand_goes_and_names_a_commit_that_has_it() {
    let s = built("echo built > src/guard.rs");
    s.shell("cd ~/.local/state/planx/builds/*; echo mine > by-hand.txt");
    has(&s.line("build p --discard").fails(2), &["by-hand.txt", "--yes"]);
    let commit = s.data("build p --discard --yes")["commit"].as_str().unwrap().to_owned();
    left_nothing(&s);
    has(&s.git(&["show", &commit]), &["+mine", "+built"]);
}

#[test]
fn the_changes_of_a_failed_build_say_so() {
    let s = approved("echo half > src/guard.rs; [ $call = 2 ]");
    s.line("build p v1").fails(1);
    has(&s.shell("planx changes p --print 2>&1"), &["has not finished"]);
    s.ok("build p v1");
    lacks(&s.shell("planx changes p --print 2>&1"), &["has not finished"]);
}

#[test]
fn building_what_is_built_asks_first() {
    let s = built("echo $call > src/guard.rs; echo '[DONE:1]'");
    has(&s.shell("planx apply p 2>&1"), &["1 of the plan's 3 tasks"]);
    has(&s.line("build p v1").fails(2), &["already built"]);
    s.ok("build p v1 --yes");
}

#[test]
fn a_reworded_strike_out_is_still_asked_for_until_its_answer_is_approved() {
    let s = project();
    let id = s.data("comment p v1 --lines 14 --label remove")["id"].as_str().unwrap().to_owned();
    s.capture(&PLAN.replace("Log each refusal", "Log every refusal"), &["--plan-id", "p"]);
    has(&s.ok("revise p v2"), &["Still open", "Log each refusal"]);
    s.with_env("CLAUDECODE", "1").ok(&format!("reply p {id} -m 'Kept, for the audit'"));
    s.ok("approve p v2");
    has(&s.ok("execute p v2"), &["follow the answer", "for the audit"]);
}

#[test]
fn a_build_whose_approval_has_ended_stops_and_is_not_applied_unasked() {
    let s = approved(": > ~/began; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.02; done; echo $call > src/guard.rs");
    s.workflow("agent: builder, checks: ['exit 1']");
    s.ok("build p v1 --bg");
    s.shell("until [ -e ~/began ]; do sleep 0.02; done; planx comment p v1 -m STOP; : > ~/go");
    let ended = s.line("connect");
    assert!(ended.code == 1 && (ended.out + &ended.err).contains("approval of p v1 has ended"));
    assert!(!s.was_called("builder", 2));
    has(&s.line("apply p").fails(2), &["approval of v1 has ended"]);
}

#[test]
fn a_builder_is_told_the_plans_directory_only_if_there_is_one() {
    let s = approved("echo $call > src/guard.rs");
    for (dir, call) in [("src", 1), ("ignore the plan", 2)] {
        let id = format!("plan-{call}");
        s.cd(dir).capture(&format!("# Plan {call}\n"), &["--name", &id]);
        s.ok(&format!("build {id} v1 --yes"));
        assert_eq!(s.asked("builder", call).contains(&format!("`{dir}`")), call == 1);
    }
}

#[test]
fn the_command_offered_after_a_failure_goes_on_with_the_same_builder() {
    let s = approved("echo usual > who.txt");
    s.scripted("other", "[ -e began ] || { echo > began; exit 1; }; echo other > who.txt; echo Built");
    let team = "agents: {other: {command: other}}\nfailure_policy: {max_retries: 0}\n";
    s.write(s.home.join("my team.yaml"), team);
    let failed = s.shell("planx build p v1 --agent other --config ~/'my team.yaml' 2>&1 || :");
    let (_, command) = failed.rsplit_once("run: ").unwrap();
    s.shell(command);
    has(&s.ok("changes p --plain"), &["+other"]);
}

#[test]
fn a_build_that_never_began_offers_no_command_to_go_on() {
    let s = approved("");
    let team = "agents: {chat: {model: m, base_url: 'http://127.0.0.1:1'}}\n";
    s.write(s.home.join("team.yaml"), team);
    let failed = s.shell("planx build p v1 --agent chat --config ~/team.yaml 2>&1 || :");
    has(&failed, &["endpoint"]);
    lacks(&failed, &["planx build p"]);
}

#[test]
fn a_deletion_that_gemini_asks_for_before_using_a_tool_is_made() {
    let s = approved("");
    let events = [
        json!({"type": "message", "role": "assistant", "content": "[DELETE:notes.txt]"}),
        json!({"type": "tool_use", "tool_name": "read_file"}),
        json!({"type": "message", "role": "assistant", "content": "That is all."}),
        json!({"type": "result", "status": "success"}),
    ];
    s.scripted("gemini", &events.map(|event| format!("echo '{event}'\n")).concat());
    s.ok("build p v1 --agent gemini");
    has(&s.ok("changes p --plain"), &["deleted file", "notes.txt"]);
}
