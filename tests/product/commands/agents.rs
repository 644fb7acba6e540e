//! Agents, as stubs: what is recorded of them, what they may do, and how they are started again.

use super::*;
use serde_json::json;
use std::fs;

/// A repository whose plan `p` was written by an agent started with `launch`, and has a comment.
fn written_by(launch: &str) -> Sandbox {
    let s = Sandbox::new();
    install_agents(&s);
    s.write(".planx/draft.md", PLAN);
    under(&s, launch, "capture .planx/draft.md --name p").ok();
    s.remark("v1 -m More");
    s
}

#[track_caller]
fn starts(s: &Sandbox, action: &str, line: &str) {
    assert_eq!(s.value(&format!("handoff p {action}")), json!({"argv": words(line), "cwd": s.dir}));
}

#[test]
fn codex_gets_each_flag_back_with_its_value() {
    let flags = "-m m1 -c key=high -s workspace-write";
    let s = written_by(&format!("codex {flags}"));
    let resume = format!("codex resume --no-daemon {flags} -C '{}' {SESSION} -- '$planx revise p v1'", s.dir.display());
    starts(&s, "v1 revise", &resume);
    starts(&s, "v1 execute", &format!("codex --no-daemon {flags} -- '$planx execute p v1'"));
}

#[test]
fn claude_gets_whole_values_and_no_word_of_the_old_prompt() {
    let flags = "--append-system-prompt 'be very brief' --add-dir /a /b";
    let s = written_by(&format!("claude {flags} -- 'fix the --force bug'"));
    let argv = s.value("handoff p v1 execute")["argv"].clone();
    let got = s.px("handoff p v1 execute").ok();
    assert_eq!(json!(["claude"].into_iter().chain(got.lines()).collect::<Vec<_>>()), argv);
    assert_eq!(argv, json!(words(&format!("claude {flags} -- '/planx execute p v1'"))));
    assert_eq!(s.plain_git("status --porcelain"), "");
}

#[test]
fn only_harmless_flags_are_shared_and_a_bypass_returns_only_to_its_session() {
    let (kept, bypass) = ("--model opus --add-dir ../shared --system-prompt private", "--dangerously-skip-permissions");
    let s = written_by(&format!("claude {kept} {bypass}"));
    let message = s.plain_git("log --format=%B refs/planx/p");
    assert!(message.contains("Planx-Launch: [\"--model\",\"opus\",\"--add-dir\",\"../shared\"]\n"), "{message}");
    assert!(message.contains(&format!("Planx-Source: claude\nPlanx-Session: {SESSION}")));
    starts(&s, "v1 revise", &format!("claude {kept} {bypass} --resume {SESSION} -- '/planx revise p v1'"));
    starts(&s, "v1 execute", &format!("claude {kept} -- '/planx execute p v1'"));

    let other = s.person("other");
    other.plain_git("init -q");
    other.plain_git("fetch -q ../../dev/repo refs/planx/*:refs/planx/*");
    assert_eq!(other.value("handoff p v1 execute")["argv"], json!([]));
    assert_eq!(other.px("handoff p v1 execute").ok(), "/planx execute p v1\n");
}

#[test]
fn a_source_that_is_no_agent_keeps_the_way_back() {
    let s = written_by("claude");
    s.write("plan.md", "# Next\n");
    under(&s, "claude --model opus", "capture plan.md --plan-id p --source plan-mode").ok();
    assert_eq!(s.value("log p")[2]["agent"], "plan-mode");
    starts(&s, "v2 revise", &format!("claude --model opus --resume {SESSION} -- '/planx revise p v2'"));
}

#[test]
fn gemini_is_sent_a_sentence() {
    let s = written_by("gemini -m pro");
    let got = s.px("handoff p v1 revise").ok();
    assert!(got.starts_with("-m\npro\n") && got.contains("`planx revise p v1") && !got.contains("/planx"), "{got}");
}

#[test]
fn an_edit_and_a_build_lead_back_to_their_sessions() {
    let s = written_by("claude");
    edit_in_review(&s, "# Edited\n");
    starts(&s, "v2 revise", &format!("claude --resume {SESSION} -- '/planx revise p v2'"));
    s.px("handoff p v2 resume").fails(1);
    under(&s, "claude --model haiku", "execute p v2 --session-id builder").ok();
    s.px("mv p pq").ok();
    starts(&s, "v2 resume", "claude --model haiku --resume builder");
}

#[test]
fn an_agents_exit_code_passes_through() {
    let s = written_by("claude");
    s.with_env("CODE", "7").px("handoff p v1 revise").fails(7);
    fs::remove_file(s.path("bin/claude")).unwrap();
    assert!(s.px("handoff p v1 revise --print").ok().starts_with("claude "));
    s.px("handoff p v1 revise").fails(127);
}

#[test]
fn a_custom_command_is_split_and_never_given_to_a_shell() {
    let s = with_plan();
    install_agents(&s);
    let command = "claude && a | $(mkdir made)";
    let set = s.json(&["defaults", "--revise", command, "--execute", "codex"]);
    assert_eq!(set, json!({"revise_command": command, "execute_command": "codex"}));
    s.remark("v1 --lines 1 --label looks-good");
    s.px("handoff p v1 revise").fails(1);
    s.remark("v1 -m More");
    assert_eq!(s.px("handoff p v1 revise").ok(), "&&\na\n|\n$(mkdir\nmade)\n/planx revise p v1\n");
    starts(&s, "v1 execute", "codex '$planx execute p v1'");
    s.planx(&["defaults", "--revise", "gemini", "--execute", "a 'open"]).fails(2);
    assert_eq!(s.value("defaults"), set);
    assert_eq!(s.value("defaults --revise ''"), json!({"revise_command": null, "execute_command": "codex"}));
}

#[test]
fn setting_a_default_keeps_the_rest_of_the_file() {
    let s = Sandbox::empty();
    let file =
        s.write(s.home.join(".config/planx/config.toml"), "\u{feff}# Mine\r\nrevise_command = ''\r\n[labels]\r\n");
    assert_eq!(s.value("defaults --execute codex"), json!({"revise_command": null, "execute_command": "codex"}));
    assert!(fs::read_to_string(&file).unwrap().contains("# Mine"));
    for broken in [&b"revise_command = claude"[..], b"# caf\xe9\n"] {
        s.write(&file, broken);
        assert!(s.px("defaults --execute gemini").fails(1).contains("config.toml"));
        assert_eq!(fs::read(&file).unwrap(), broken);
    }
}

#[test]
fn a_session_id_never_becomes_a_flag() {
    let s = written_by("claude");
    under(&s, "claude", "execute p v1 --session-id=--verbose").ok();
    s.px("handoff p v1 resume --print").fails(1);
}

#[test]
fn an_agent_reaches_no_further_than_its_own_places() {
    let s = written_by("claude");
    let private = s.write(s.home.join("private.md"), "# Private\n");
    std::os::unix::fs::symlink(&private, s.dir.join("link.md")).unwrap();
    for agent in ["claude", "codex", "gemini"] {
        for task in ["capture ../home/private.md", "capture link.md"] {
            under(&s, agent, task).fails(2);
        }
    }
    let id = s.remark("v1 -m Why?");
    let reply = format!("reply p {id} -m x");
    for task in ["capture .planx/draft.md", "revise p 1", "execute p 1", "show p 1", "list", "comments p", &reply] {
        under(&s, "claude", &format!("{task} -C .")).fails(2);
        under(&s, "claude", task).ok();
    }
    for (n, place) in [s.path("tmp/a.md"), s.home.join(".claude/plans/a.md")].iter().enumerate() {
        s.write(place, format!("# Open {n}\n"));
        under(&s, "claude", &format!("capture '{}'", place.display())).ok();
    }
    assert_eq!(s.value("search private"), json!([]));
    s.px("capture link.md").ok();
}

#[test]
fn what_an_agent_says_is_marked_and_approves_nothing() {
    let s = written_by("codex");
    let id = s.remark("v1 -m Why?");
    under(&s, "codex", &format!("reply p {id} -m Because")).ok();
    assert_eq!(s.value("comments p")[1]["replies"][0]["agent"], "codex");
    under(&s, "codex", "approve p v1").ok();
    s.px("show p approved").fails(2);
    for flag in ["--source", "--agent"] {
        under(&s, "codex", &format!("capture .planx/draft.md {flag} human")).fails(2);
    }
}

#[test]
fn installing_twice_and_removing_leaves_the_users_own() {
    let s = Sandbox::new();
    install_agents(&s);
    let own = json!({"hooks": {"Stop": [{"command": "mine"}]}, "permissions": {"allow": ["Bash(ls:*)"]}});
    let file = s.write(s.home.join(".claude/settings.json"), own.to_string());
    let settings = || serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap();
    s.px("add-skills").ok();
    let skill = s.home.join(".claude/skills/planx/SKILL.md");
    let edited = fs::read_to_string(&skill).unwrap() + "\nMy own rule.\n";
    s.write(&skill, &edited);
    s.px("add-skills").ok();
    assert_eq!(settings().to_string().matches("planx capture").count(), 1);
    assert_eq!(settings()["hooks"], own["hooks"]);
    assert!(s.home.join(".codex/rules/planx.rules").exists());
    s.px("remove-skills").ok();
    assert_eq!((settings(), fs::read_to_string(skill).unwrap()), (own, edited));
    assert!(!s.home.join(".codex/rules/planx.rules").exists());

    s.px("add-skills --local --agent claude").ok();
    assert!(s.dir.join(".claude/skills/planx/SKILL.md").exists());
    s.px("remove-skills --local").ok();
    assert!(!s.dir.join(".claude").exists());
}

#[test]
fn an_agent_may_capture_from_tmp_when_tmpdir_is_elsewhere() {
    let s = written_by("claude");
    let scratch = tempfile::tempdir_in("/tmp").unwrap();
    let plan = s.write(scratch.path().join("plan.md"), "# Scratch\n");
    under(&s, "claude", &format!("capture '{}' --name scratch", plan.display())).ok();
    assert_eq!(s.px("show scratch v1 --plain").ok(), "# Scratch\n");
}

#[test]
fn plan_mode_returns_for_a_revision_and_never_for_a_build() {
    let rules = "--settings work.json --disallowedTools WebFetch";
    let planner = format!("claude --permission-mode plan {rules}");
    let s = written_by(&planner);
    starts(&s, "v1 revise", &format!("{planner} --resume {SESSION} -- '/planx revise p v1'"));
    starts(&s, "v1 execute", &format!("claude {rules} -- '/planx execute p v1'"));
    under(&s, &planner, "execute p v1").ok();
    starts(&s, "v1 resume", &format!("claude {rules} --resume {SESSION}"));
}
