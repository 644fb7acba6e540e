//! Installing hooks and the MCP server beside the user's own settings.

use super::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Formatted by hand, each in another way.
const OWN: [(&str, &str); 5] = [
    (
        ".claude/settings.json",
        "{\n\t\"permissions\": { \"allow\": [\"Bash(ls:*)\"] },\n\n\t\"hooks\": {\n\t\t\"PostToolUse\": [\n\t\t\t\
         {\"hooks\": [{\"type\": \"command\", \"command\": \"caf\\u00e9\"}]}\n\t\t]\n\t},\n\t\"n\": 1.50\n}\n",
    ),
    (".claude.json", "{\"mcpServers\":{\"mine\":{\"command\":\"mine\"}},\"big\":123456789012345678901234567890}"),
    (".codex/hooks.json", "\u{feff}{\r\n  \"hooks\": {\r\n    \"Stop\": []\r\n  }\r\n}\r\n"),
    (".codex/config.toml", "# Mine\nmodel   = 'm1'\n\n[mcp_servers.mine]\ncommand = \"mine\" # too\n\n[tui]\n# Last\n"),
    (".gemini/settings.json", "// Mine\n{ /* Eyes */ \"theme\" : \"dark\" // too\n\n}\n\n"),
];
const HOOK_FILES: [&str; 3] = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"];
const SERVER_FILES: [&str; 3] = [".claude.json", ".codex/config.toml", ".gemini/settings.json"];

fn with_own_settings() -> Sandbox {
    let s = Sandbox::new();
    OWN.iter().for_each(|(path, text)| _ = s.write(s.home.join(path), text));
    s
}

/// Every file and folder under `dir`.
fn snapshot(dir: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let entries = ignore::WalkBuilder::new(dir).standard_filters(false).build().map(Result::unwrap);
    entries.map(|entry| (entry.path().into(), std::fs::read_to_string(entry.path()).ok())).collect()
}

fn counts(s: &Sandbox, files: [&str; 3], text: &str) -> [usize; 3] {
    files.map(|file| std::fs::read_to_string(s.home.join(file)).unwrap().matches(text).count())
}

/// What doctor says of the agents' items of this kind.
fn findings(s: &Sandbox, what: &str) -> Vec<String> {
    s.planx(&["doctor"]).ok().lines().filter(|line| line.contains(&format!(" {what}: "))).map(String::from).collect()
}

#[test]
fn twice_is_once_and_removal_restores_every_byte() {
    for flags in [&["--hooks"][..], &["--capture-only"], &["--mcp"], &["--hooks", "--mcp"]] {
        let s = with_own_settings();
        let (before, add) = (snapshot(&s.home), [&["add-skills"], flags].concat());
        s.planx(&add).ok();
        let installed = snapshot(&s.home);
        assert_eq!(counts(&s, HOOK_FILES, "\"planx hook\""), [usize::from(flags.contains(&"--hooks")); 3]);
        assert_eq!(counts(&s, SERVER_FILES, "\"mcp\""), [usize::from(flags.contains(&"--mcp")); 3]);
        for again in [&add[..], &["add-skills"]] {
            s.planx(again).ok();
            assert_eq!(snapshot(&s.home), installed);
        }
        s.planx(&["remove-skills"]).ok();
        assert_eq!(snapshot(&s.home), before);
    }
}

#[test]
fn removal_from_a_fresh_home_or_project_leaves_nothing() {
    for place in [&[][..], &["--local"]] {
        let s = Sandbox::new();
        let before = snapshot(&s.path("dev"));
        s.planx(&[&["add-skills", "--hooks", "--mcp", "--agent", "claude,codex,gemini"], place].concat()).ok();
        assert_ne!(snapshot(&s.path("dev")), before);
        s.planx(&[&["remove-skills"], place].concat()).ok();
        assert_eq!(snapshot(&s.path("dev")), before);
    }
}

#[test]
fn one_form_of_hook_replaces_the_other() {
    let s = with_own_settings();
    let before = snapshot(&s.home);
    for (flag, waiting) in [("--hooks", 1), ("--capture-only", 0), ("--hooks", 1)] {
        s.planx(&["add-skills", flag]).ok();
        assert_eq!(counts(&s, HOOK_FILES, "\"planx hook\""), [waiting; 3]);
        assert_eq!(counts(&s, HOOK_FILES, "--capture-only")[1..], [1 - waiting; 2]);
        assert_eq!(findings(&s, "hook").iter().filter(|line| line.contains("installed")).count(), 3);
    }
    s.planx(&["remove-skills"]).ok();
    assert_eq!(snapshot(&s.home), before);
}

#[test]
fn a_hook_edited_by_hand_is_neither_doubled_nor_removed() {
    let s = with_own_settings();
    s.planx(&["add-skills", "--hooks"]).ok();
    for file in HOOK_FILES.map(|file| s.home.join(file)) {
        s.write(&file, std::fs::read_to_string(&file).unwrap().replace("\"planx hook\"", "\"planx hook --timeout 9\""));
    }
    for command in [&["add-skills", "--hooks"][..], &["remove-skills"]] {
        s.planx(command).ok();
        assert_eq!(["\"planx hook\"", "--timeout 9"].map(|text| counts(&s, HOOK_FILES, text)), [[0; 3], [1; 3]]);
    }
}

#[test]
fn doctor_sees_the_extras_that_were_installed_and_names_their_repair() {
    let s = with_own_settings();
    assert_eq!([findings(&s, "hook").len(), findings(&s, "mcp").len()], [0, 0]);
    s.planx(&["add-skills", "--hooks", "--mcp"]).ok();
    OWN.iter().for_each(|(path, text)| _ = s.write(s.home.join(path), text));
    for (what, repair) in [("hook", "add-skills --hooks"), ("mcp", "add-skills --mcp")] {
        assert_eq!(findings(&s, what).iter().filter(|line| line.contains(repair)).count(), 3);
        s.planx(&repair.split(' ').collect::<Vec<_>>()).ok();
        assert_eq!(findings(&s, what).iter().filter(|line| line.contains("installed")).count(), 3);
    }
}

#[test]
fn doctor_sees_a_projects_extras() {
    let s = with_own_settings();
    s.planx(&["add-skills", "--local", "--hooks", "--mcp"]).ok();
    assert_eq!([findings(&s, "hook").len(), findings(&s, "mcp").len()], [3, 3]);
}

#[test]
fn settings_that_cannot_be_read_stop_everything() {
    let s = with_own_settings();
    s.write(s.home.join(".gemini/settings.json"), "{");
    let before = snapshot(&s.home);
    assert!(s.planx(&["add-skills", "--hooks"]).fails(1).contains(".gemini/settings.json"));
    assert_eq!(snapshot(&s.home), before);
}

#[test]
fn comments_are_refused_where_the_agent_would_ignore_the_file() {
    for file in [".claude/settings.json", ".claude.json", ".codex/hooks.json"] {
        let s = with_own_settings();
        s.write(s.home.join(file), "{\n  // Mine\n}\n");
        let before = snapshot(&s.home);
        let error = s.planx(&["add-skills", "--hooks", "--mcp"]).fails(1);
        assert!(error.contains(file) && error.contains("comments"), "{error}");
        assert_eq!(snapshot(&s.home), before);
    }
}

#[test]
fn a_comment_in_what_planx_made_outlives_its_removal() {
    let s = Sandbox::new();
    s.planx(&["add-skills", "--agent", "gemini", "--hooks"]).ok();
    let file = s.home.join(".gemini/settings.json");
    let installed = std::fs::read_to_string(&file).unwrap();
    s.write(&file, installed.replace("\"BeforeTool\"", "// Ask Sam about AfterTool\n\n\"BeforeTool\""));
    s.planx(&["remove-skills"]).ok();
    let left = std::fs::read_to_string(&file).unwrap();
    assert!(left.contains("// Ask Sam") && !left.contains("planx"), "{left}");
}

#[test]
fn what_version_0_1_installed_is_removed_byte_for_byte() {
    let s = Sandbox::new();
    let server = r#"{"command":"planx","args":["mcp"]}"#;
    let file = s.write(s.home.join(".claude.json"), format!(r#"{{ "a":1, "mcpServers": {{"planx":{server}}} }}"#));
    s.write(s.home.join(".planx-mcp.json"), format!(r#"{{"digest":"","entries":[{server}],"levels":1,"folders":0}}"#));
    s.planx(&["remove-skills"]).ok();
    assert_eq!(std::fs::read_to_string(file).unwrap(), r#"{ "a":1 }"#);
}

#[test]
fn gemini_cli_home_moves_everything_of_geminis() {
    let s = Sandbox::new();
    let moved = s.home.join("moved");
    let s = s.with_env("GEMINI_CLI_HOME", moved.to_str().unwrap());
    let plan = s.write(moved.join(".gemini/tmp/repo/s1/plans/plan.md"), PLAN);
    let before = snapshot(&s.home);
    let steps = s.json(&["add-skills", "--hooks", "--mcp"]);
    assert_eq!(steps.as_array().unwrap().len(), 5);
    assert_eq!(s.home.read_dir().unwrap().count(), 2, "only .gitconfig and the moved home");
    assert!(moved.join(".agents/skills/planx/SKILL.md").exists());
    for what in ["skill", "permissions", "hook", "mcp"] {
        let found = findings(&s, what).concat();
        assert!(found.contains("installed") && found.contains("/moved/"), "{found}");
    }
    s.with_env("GEMINI_CLI", "1").planx(&["capture", plan.to_str().unwrap()]).ok();
    s.planx(&["remove-skills"]).ok();
    assert_eq!(snapshot(&moved), before.into_iter().filter(|(path, _)| path.starts_with(&moved)).collect());
}

#[test]
fn codexs_config_keeps_its_line_ends() {
    for own in ["# Mine\r\nmodel = 'm1'\r\n", "# Mine\r\nmodel = 'm1'\n[tui]\r\n", "model = 'm1'", "\u{feff}a = 1\n"] {
        let s = Sandbox::new();
        let file = s.write(s.home.join(".codex/config.toml"), own);
        s.planx(&["add-skills", "--mcp"]).ok();
        let installed = std::fs::read_to_string(&file).unwrap();
        assert!(installed.starts_with(own) && installed.contains("[mcp_servers.planx]"), "{installed:?}");
        s.planx(&["remove-skills"]).ok();
        assert_eq!(std::fs::read_to_string(&file).unwrap(), own);
    }
}

#[test]
fn comments_written_around_the_server_outlast_it() {
    let s = with_own_settings();
    s.planx(&["add-skills", "--mcp"]).ok();
    let file = s.home.join(".codex/config.toml");
    let installed = std::fs::read_to_string(&file).unwrap();
    let header = "[mcp_servers.planx]\n";
    s.write(&file, installed.replace(header, &format!("# cwd = '/srv'\n{header}# enabled = false\n")));
    s.planx(&["remove-skills"]).ok();
    let (_, own) = OWN.iter().find(|(path, _)| file.ends_with(path)).unwrap();
    let expected = own.replace("# too\n", "# too\n# cwd = '/srv'\n# enabled = false\n");
    let without_blank_lines = |text: &str| text.replace("\n\n", "\n");
    assert_eq!(without_blank_lines(&std::fs::read_to_string(&file).unwrap()), without_blank_lines(&expected));
}
