use super::*;
use crate::agent::words;

const BOTH: &str = "CLAUDE_CODE_SESSION_ID=outer CODEX_THREAD_ID=inner";

/// The caller, given variables as `A=1 B=2` and the ancestors' command lines, nearest first.
fn found(named: Option<&str>, session: Option<&str>, variables: &str, tree: &[&str]) -> Caller {
    let variable =
        |name: &str| variables.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.into()));
    let ancestors = || tree.iter().map(|line| Process { pid: 1, argv: words(line), cwd: Some("/app".into()) });
    identify(named, session, Lifetime::Command, &variable, ancestors).unwrap()
}

fn expected(agent: &str, session: Option<&str>, flags: &str, cwd: Option<&str>) -> Caller {
    Caller {
        agent: agent.into(),
        session: session.map(Into::into),
        flags: words(flags),
        cwd: cwd.map(Into::into),
        in_daemon: false,
    }
}

#[test]
fn a_person_costs_no_look_at_the_process_tree() {
    let ancestors = || -> std::iter::Empty<Process> { panic!("the tree was read") };
    assert_eq!(identify(None, Some(""), Lifetime::Command, &|_| None, ancestors), None);
}

#[test]
fn the_nearest_agent_picks_the_variable_unless_one_is_named() {
    let tree = ["bash -lc 'cd x; /bin/claude'", "node /bin/codex -m m1 -C api hi", "claude --model opus"];
    assert_eq!(found(None, None, BOTH, &tree), expected("codex", Some("inner"), "-m m1", Some("/app/api")));
    assert_eq!(
        found(Some("Claude"), None, BOTH, &tree),
        expected("claude", Some("outer"), "--model opus", Some("/app"))
    );
    assert_eq!(found(Some("gemini"), Some("s"), BOTH, &tree), expected("gemini", Some("s"), "", None));
    assert_eq!(found(Some("cursor"), None, BOTH, &tree), expected("cursor", None, "", None));
    assert_eq!(found(None, Some("given"), BOTH, &tree).session.unwrap(), "given");
}

#[test]
fn gemini_does_not_borrow_an_outer_session() {
    let tree = ["node --max-old-space-size=4096 /bin/gemini -m pro", "claude"];
    assert_eq!(found(None, None, BOTH, &tree), expected("gemini", None, "-m pro", Some("/app")));
}

#[test]
fn the_codex_daemon_and_sandbox_give_no_flags() {
    for helper in ["codex -c a=b app-server --managed-daemon", "codex-linux-sandbox --add-dir x"] {
        let tree = [helper, "codex -m another-terminal"];
        let in_daemon = helper.contains("daemon");
        assert_eq!(found(None, None, BOTH, &tree), Caller { in_daemon, ..expected("codex", Some("inner"), "", None) });
    }
}

#[test]
fn hidden_ancestors_leave_the_environment_to_decide() {
    assert_eq!(found(None, None, "CLAUDECODE=1", &["bwrap"]), expected("claude", None, "", None));
    assert_eq!(found(None, Some("s"), "", &["vim claude"]), expected("unknown", Some("s"), "", None));
}

#[test]
fn a_server_gets_claudes_current_session_or_none() {
    let settings = tempfile::tempdir().unwrap();
    let variable = |name: &str| match name {
        "CLAUDE_CONFIG_DIR" => Some(settings.path().display().to_string()),
        "CLAUDE_CODE_SESSION_ID" => Some("before-clear".into()),
        _ => None,
    };
    let ancestors = || std::iter::once(Process { pid: 42, argv: words("claude"), cwd: None });
    let session = || identify(Some("claude"), None, Lifetime::Server, &variable, ancestors).unwrap().session;
    assert_eq!(session(), None);
    std::fs::create_dir(settings.path().join("sessions")).unwrap();
    std::fs::write(settings.path().join("sessions/42.json"), r#"{"pid": 42, "sessionId": "after-clear"}"#).unwrap();
    assert_eq!(session().unwrap(), "after-clear");
}

#[cfg(unix)]
#[test]
fn a_real_process_gives_its_flags_and_directory() {
    use std::io::Read;
    use std::process::{Command, Stdio};
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("claude"), "echo; read line").unwrap();
    let flags = "--append-system-prompt 'be very brief' --add-dir /a /b";
    let mut command = Command::new("/bin/sh");
    command.args(words(&format!("./claude {flags} -- 'fix it'"))).env_clear().current_dir(&dir);
    let mut stub = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    stub.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let caller = identify(None, Some("s"), Lifetime::Command, &|_| None, || lineage(Pid::from_u32(stub.id())).take(1));
    stub.wait().unwrap();
    assert_eq!(caller.unwrap(), expected("claude", Some("s"), flags, dir.path().canonicalize().unwrap().to_str()));
}
