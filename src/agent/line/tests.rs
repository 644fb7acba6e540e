use crate::agent::Vendor::{self, *};
use crate::agent::{HandoffKind, words};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::path::Path;

const UUID: &str = "03228114-b666-4ce2-aec9-8e96c5f969b7";

/// The argv of a new session, with `UUID` for any id that was made for it.
fn started(vendor: Vendor, flags: &str, prompt: &str) -> Vec<String> {
    started_for(HandoffKind::Revise, vendor, flags, prompt)
}

fn started_for(kind: HandoffKind, vendor: Vendor, flags: &str, prompt: &str) -> Vec<String> {
    let fixed = |word: String| if crate::agent::flag::is_uuid(&word) { UUID.into() } else { word };
    vendor.start(&words(flags), kind, Path::new("/app"), prompt).into_iter().map(fixed).collect()
}

#[test]
fn flags_come_back_whole_and_nothing_else_does() {
    for (vendor, line, flags) in [
        (Codex, "-m m1 -c key=high -s workspace-write", "-m m1 -c key=high -s workspace-write"),
        (Codex, "exec --json -p work -o out -C /x resume ID -mm1 -i a b", "-p work --model=m1"),
        (
            Claude,
            "--append-system-prompt 'be very brief' --add-dir /a /b -- 'fix the --force bug' --bare",
            "--append-system-prompt 'be very brief' --add-dir /a /b",
        ),
        (Claude, "-p hi -c -r ID --output-format json --add-dir=a hi --new-flag x --model", "--add-dir=a"),
        (Claude, "--system-prompt '- be brief' --tools ''", "'--system-prompt=- be brief' --tools ''"),
        (
            Gemini,
            "-i '--yolo now' --yolo false -r latest --include-directories a hi",
            "--yolo false --include-directories a",
        ),
    ] {
        assert_eq!(vendor.flags_in(&words(line)), words(flags), "{line}");
    }
}

#[test]
fn only_harmless_flags_are_portable() {
    for (vendor, line, flags) in [
        (
            Claude,
            "--model opus --add-dir /a ../b ~/c 'C:\\d' 'fix it' --settings '{}' --bare",
            "--model opus --add-dir ../b",
        ),
        (Claude, "--model arn:aws:bedrock:eu:1234:profile/x --add-dir /a --effort=high", "--effort=high"),
        (Codex, "-m /models/m -c token=abc -c model_reasoning_effort=high --yolo", "-c model_reasoning_effort=high"),
        (Gemini, "-m pro --include-directories a,/b --include-directories c,d -y", "-m pro --include-directories c,d"),
    ] {
        assert_eq!(vendor.portable(&words(line)), words(flags), "{line}");
    }
}

#[test]
fn a_bypass_returns_only_to_its_own_session() {
    for (vendor, line) in [
        (Claude, "--dangerously-skip-permissions"),
        (Claude, "--allow-dangerously-skip-permissions"),
        (Claude, "--permission-mode=bypassPermissions"),
        (Claude, "--allowedTools Read 'Edit,Bash(*)'"),
        (Codex, "--yolo"),
        (Codex, "--dangerously-bypass-approvals-and-sandbox"),
        (Codex, "-s danger-full-access"),
        (Codex, "--ask-for-approval=never"),
        (Codex, r#"-c 'sandbox_mode = "danger-full-access"'"#),
        (Codex, r#"--config 'profiles.a={approval_policy="never"}'"#),
        (Codex, "-c sandbox_workspace_write.network_access=true"),
        (Codex, "-c default_permissions=:danger-full-access"),
        (Gemini, "-y"),
        (Gemini, "--yolo=true"),
        (Gemini, "--approval-mode yolo"),
    ] {
        let flags = words(line);
        assert_eq!(started(vendor, line, "go"), started(vendor, "", "go"), "{line}");
        let resumed = vendor.resume(&flags, UUID, Path::new("/app"), None).unwrap();
        assert!(resumed.windows(flags.len()).any(|window| window == flags), "{line}");
    }
}

#[test]
fn a_builder_starts_in_no_read_only_mode() {
    for (vendor, line) in [
        (Claude, "--permission-mode plan"),
        (Claude, "--permission-mode=dontAsk"),
        (Codex, "-s read-only"),
        (Codex, r#"-c 'sandbox_mode="read-only"'"#),
        (Codex, "-c default_permissions=:read-only"),
        (Gemini, "--approval-mode plan"),
    ] {
        assert_eq!(started_for(HandoffKind::Execute, vendor, line, "go"), started(vendor, "", "go"), "{line}");
        assert_eq!(vendor.flags_in(&started(vendor, line, "go")), words(line));
    }
}

#[test]
fn the_users_own_rules_reach_every_session() {
    for (vendor, line) in [
        (Claude, "--disallowedTools 'Read(.env)' WebFetch --tools Read,Edit --permission-mode acceptEdits"),
        (Claude, "--settings work.json"),
        (Claude, r#"--settings '{"permissions":{"allow":["Bash(ls)"],"deny":["Read(.env)"]},"hooks":{}}'"#),
        (Codex, r#"-c default_permissions=work -c 'permissions.work.filesystem={".env"="none"}' -p work"#),
        (Codex, "-c sandbox_workspace_write.network_access=false -c sandbox_workspace_write.exclude_slash_tmp=true"),
        (Gemini, "--policy deny.toml --admin-policy admin.toml --sandbox"),
    ] {
        let flags = words(line);
        assert_eq!(vendor.flags_in(&vendor.resume(&flags, UUID, Path::new("/app"), None).unwrap()), flags);
        for kind in [HandoffKind::Revise, HandoffKind::Execute] {
            assert_eq!(vendor.flags_in(&started_for(kind, vendor, line, "go")), flags);
        }
    }
}

#[test]
fn a_mode_in_claudes_settings_is_overridden_and_the_settings_stay() {
    let dir = tempfile::tempdir().unwrap();
    for (mode, kind, is_overridden) in [
        ("\\u0062ypassPermissions", HandoffKind::Revise, true),
        ("plan", HandoffKind::Execute, true),
        ("plan", HandoffKind::Revise, false),
        ("acceptEdits", HandoffKind::Execute, false),
    ] {
        let json = format!(r#"{{"permissions": {{"defaultMode": "{mode}"}}}}"#);
        std::fs::write(dir.path().join("work.json"), &json).unwrap();
        for settings in ["work.json", &json] {
            let flags = vec!["--settings".to_string(), settings.into()];
            let added = words(if is_overridden { "--permission-mode default" } else { "" });
            assert_eq!(Claude.flags_in(&Claude.start(&flags, kind, dir.path(), "go")), [flags, added].concat());
        }
    }
}

#[test]
fn each_vendor_gets_its_own_argv() {
    for (vendor, flags, start, resume) in [
        (Claude, "--permission-mode plan --add-dir a", "claude FLAGS -- -go", "claude FLAGS --resume ID -- -go"),
        (
            Codex,
            "-c k=v -s read-only",
            "codex --no-daemon FLAGS -- -go",
            "codex resume --no-daemon FLAGS -C /app ID -- -go",
        ),
        (
            Gemini,
            "-s",
            "gemini FLAGS --session-id ID --prompt-interactive=-go",
            "gemini FLAGS --resume ID --prompt-interactive=-go",
        ),
    ] {
        let filled = |line: &str| words(&line.replace("FLAGS", flags).replace("ID", UUID));
        assert_eq!(started(vendor, flags, "-go"), filled(start));
        assert_eq!(vendor.resume(&words(flags), UUID, Path::new("/app"), Some("-go")).unwrap(), filled(resume));
    }
}

#[test]
fn an_id_that_could_mean_something_else_is_not_resumed() {
    let takers = |id| Vendor::ALL.map(|vendor| vendor.resume(&[], id, Path::new("/"), None).is_some());
    assert_eq!(takers("sess-1"), [true, false, true]);
    assert_eq!(takers("latest"), [true, false, false]);
    assert_eq!(takers("5"), [true, false, false]);
    for id in ["", "--yolo", "a b", "../x.jsonl"] {
        assert_eq!(takers(id), [false; 3], "{id}");
    }
}

/// Words that are flags of some vendor, values of those flags, or noise.
fn any_args() -> impl Strategy<Value = Vec<String>> {
    let known = words(
        "-- - -m --model --model=x -mx -c -s -y -p -d -r -i -C --add-dir --add-dir=/a --yolo --tools --resume --settings \
         --dangerously-skip-permissions --approval-mode --include-directories yolo true false resume a ../b /c '' -é",
    );
    prop::collection::vec(prop_oneof![4 => prop::sample::select(known), 1 => "-{0,2}\\PC{0,6}"], 0..12)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_line_replays_safely(vendor in prop::sample::select(&Vendor::ALL), args in any_args()) {
        let flags = vendor.flags_in(&args);
        prop_assert_eq!(&vendor.flags_in(&flags), &flags);
        let resumed = vendor.resume(&flags, UUID, Path::new("/app"), Some("go")).unwrap();
        prop_assert_eq!(&vendor.flags_in(&resumed[1..]), &flags);
        let bypasses = ["-y", "--yolo", "--dangerously-skip-permissions"];
        prop_assert!(!vendor.start(&flags, HandoffKind::Execute, Path::new("/app"), "go").iter().any(|word| bypasses.contains(&word.as_str())));
        prop_assert!(!vendor.portable(&flags).iter().any(|word| word.starts_with('/') || word.contains("=/")));
    }

    #[test]
    fn a_value_stays_whole_and_a_prompt_stays_out(
        vendor in prop::sample::select(&Vendor::ALL),
        value in "[^-]\\PC{0,20}",
        prompt in "[^-]\\PC{0,20}",
        rest in any_args(),
    ) {
        let flags = vec!["--model".to_string(), value];
        let args = [vec![prompt.clone()], flags.clone(), vec![prompt, "--".into()], rest].concat();
        prop_assert_eq!(vendor.flags_in(&args), flags);
    }
}
