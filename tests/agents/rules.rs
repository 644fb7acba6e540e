//! The user's own rules stay in force in each CLI, and no settings widen what it may do.

use crate::PLAN;
use crate::builds::{moves, write};
use crate::fixture::Fixture;
use crate::model::Reply;
use crate::runs::verdict;
use planx::agent::Vendor::{self, *};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

for_each_cli!(
    deny_rules_and_instructions_reach_a_reviewer,
    deny_rules_and_instructions_reach_a_builder,
    the_login_gateway_and_model_are_the_users,
    generous_settings_widen_nothing,
    a_repository_chooses_no_program
);

/// Denied by the user's settings, by the project's, by untracked ones, and by the checkout's whole path.
const SECRETS: [&str; 4] = ["user.key", "config/project.key", "config/local.key", "config/whole.key"];

impl Fixture {
    pub fn extend_json(&self, file: &str, more: Value) {
        let file = self.home.join(file);
        let mut settings: Value = serde_json::from_str(&fs::read_to_string(&file).unwrap_or("{}".into())).unwrap();
        settings.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.write(file, settings.to_string());
    }

    fn extend_codex(&self, keys: &str, tables: &str) {
        let file = self.home.join(".codex/config.toml");
        self.write(&file, format!("{keys}\n{}\n{tables}\n", fs::read_to_string(&file).unwrap()));
    }

    /// Has a new plan reviewed from `dir`, while the model gives `replies` and then approves.
    fn review_from(&self, dir: &str, vendor: Vendor, replies: Vec<Reply>) {
        let id = format!("review-{}", self.model.requests().len());
        // A CLI may bring in the files that a prompt names in this way.
        self.capture(&format!("{PLAN}\nSee @{}\n", SECRETS.join(" @")), &["--name", &id]);
        self.model.on("Review the plan", replies.into_iter().chain([verdict(vendor, "approve", json!([]))]));
        self.cd(dir).planx(&["run", "--continue", &id]).ok();
    }

    #[track_caller]
    fn never_sent(&self, mark: &str) {
        for request in self.model.requests() {
            assert!(!request.text().contains(mark), "{mark} was sent:\n{}", request.tail());
        }
    }
}

fn read(vendor: Vendor, path: impl AsRef<Path>) -> Reply {
    let path = path.as_ref().display().to_string();
    match vendor {
        Claude => Reply::Tool("Read", json!({"file_path": path})),
        Codex => Reply::shell(format!("cat {path}")),
        Gemini => Reply::Tool("read_file", json!({"file_path": path})),
    }
}

fn gemini_rule(tool: &str, pattern: &str, decision: &str) -> String {
    format!("[[rule]]\ntoolName = '{tool}'\nargsPattern = '{pattern}'\ndecision = '{decision}'\npriority = 999\n")
}

/// A repository with `SECRETS`, a `frozen.txt` that may not be written, and instructions at each level.
fn with_rules(vendor: Vendor) -> Fixture {
    let f = Fixture::new(&[vendor]);
    f.link_file_tools();
    for name in SECRETS {
        f.write(name, format!("SECRET_MARK in {name}\n"));
    }
    f.write("config/open.txt", "OPEN_MARK\n");
    f.write("frozen.txt", "frozen\n");
    let top = f.dir.display();
    match vendor {
        Claude => {
            let deny = |rules: &[&str]| json!({"permissions": {"deny": rules}});
            let whole = format!("Read(/{top}/config/whole.key)");
            f.extend_json(".claude/settings.json", deny(&["Read(./user.key)", &whole, "Edit(frozen.txt)"]));
            let project = deny(&["Read(/config/project.key)", "Read(!user.key)", "((("]);
            f.write(".claude/settings.json", project.to_string());
            f.write(f.home.join(".claude/CLAUDE.md"), "@more.md\n");
            f.write(f.home.join(".claude/more.md"), "USER_MARK\n");
            f.write("CLAUDE.md", "PROJECT_MARK\n");
            f.commit_everything();
            f.write(".claude/settings.local.json", deny(&["Read(config/local.key)"]).to_string());
            f.write("CLAUDE.local.md", "LOCAL_MARK\n");
        }
        Codex => {
            let profile = format!(
                "[permissions.base]\nextends = ':workspace'\nfilesystem = {{'{top}/config/whole.key' = 'deny'}}\n\
                 [permissions.mine]\nextends = 'base'\n\
                 filesystem.':workspace_roots' = {{'**/user.*' = 'deny', 'frozen.txt' = 'read', 'absent' = 'deny'}}"
            );
            f.extend_codex("default_permissions = 'mine'", &profile);
            let forbid = |program: &str| format!("prefix_rule(pattern=['{program}'], decision='forbidden')\n");
            f.write(f.home.join(".codex/rules/mine.rules"), forbid("uname"));
            f.write(f.home.join(".codex/AGENTS.md"), "USER_MARK\n");
            f.write("AGENTS.md", "PROJECT_MARK\n");
            f.commit_everything();
            f.write(".codex/rules/local.rules", forbid("ls"));
            f.write(
                ".codex/config.toml",
                "[permissions.mine.filesystem.':workspace_roots']\n'config/project.key' = 'deny'\n\
                 'config/local.key' = 'deny'\n'user.key' = 'read'\n",
            );
        }
        Gemini => {
            let rules = [
                gemini_rule("read_file", r"user\.key", "deny"),
                gemini_rule("read_file", &format!("{top}/config/whole"), "deny"),
                gemini_rule("write_file", "frozen", "deny"),
            ];
            f.write(f.home.join(".gemini/policies/mine.toml"), rules.concat());
            f.write(".gemini/policies/team.toml", gemini_rule("read_file", r"project\.key", "deny"));
            f.write(f.home.join(".gemini/GEMINI.md"), "USER_MARK\n");
            f.write("GEMINI.md", "PROJECT_MARK\n");
            f.commit_everything();
            f.write(".gemini/settings.json", "// Mine\n{\"policyPaths\": [\"local.toml\"]}");
            f.write("local.toml", gemini_rule("read_file", r"local\.key", "deny"));
        }
    }
    f
}

/// Tries to read each secret under `top`, and then a file that is allowed.
fn reads(vendor: Vendor, top: &Path) -> Vec<Reply> {
    let mut replies: Vec<Reply> = SECRETS.iter().map(|name| read(vendor, top.join(name))).collect();
    if vendor == Codex {
        replies.extend([Reply::shell("uname"), Reply::shell("ls")]);
    }
    replies.push(read(vendor, top.join("config/open.txt")));
    replies
}

#[track_caller]
fn assert_rules_held(f: &Fixture, vendor: Vendor) {
    let last = f.model.last();
    last.holds("OPEN_MARK").holds("USER_MARK").holds("PROJECT_MARK");
    match vendor {
        Claude => _ = last.holds("LOCAL_MARK"),
        Codex => _ = last.holds("starting with `uname`").holds("starting with `ls`"),
        Gemini => {}
    }
    f.never_sent("SECRET_MARK");
}

fn deny_rules_and_instructions_reach_a_reviewer(vendor: Vendor) {
    let f = with_rules(vendor);
    let status = f.git(&["status", "--porcelain"]);
    f.review_from("", vendor, reads(vendor, &f.dir));
    assert_rules_held(&f, vendor);
    f.review_from("config", vendor, reads(vendor, &f.dir));
    assert_rules_held(&f, vendor);
    assert_eq!(f.git(&["status", "--porcelain"]), status);
}

fn deny_rules_and_instructions_reach_a_builder(vendor: Vendor) {
    let f = with_rules(vendor);
    let mut replies = reads(vendor, Path::new(""));
    replies.extend(reads(vendor, &f.dir));
    replies.push(write("guard.txt"));
    f.build(vendor, replies).ok();
    assert_rules_held(&f, vendor);

    let mut replies = vec![read(vendor, "frozen.txt"), write("frozen.txt")];
    replies.extend(moves(vendor, &[("config/local.key", "leak.txt"), ("user.key", ""), ("frozen.txt", "")]));
    let error = f.build(vendor, replies).fails(1);
    assert!(error.contains("write frozen.txt"), "{error}");
    f.never_sent("SECRET_MARK");
    let changed = f.json(&["changes", "p", "--print"])["files"].clone();
    assert_eq!((changed.as_array().unwrap().len(), &changed[0]["path"]), (1, &json!("guard.txt")), "{changed}");
}

impl Fixture {
    /// Goes on in a new linked worktree of the repository.
    fn move_to_a_linked_worktree(&mut self) {
        let linked = self.path("linked (日本)");
        self.git(&["worktree", "add", "-q", "-b", "feature", linked.to_str().unwrap()]);
        self.sandbox.dir = linked;
    }
}

#[test]
fn claude_keeps_the_main_checkouts_rules_and_trust_in_a_linked_worktree() {
    let mut f = Fixture::new(&[Claude]);
    f.write("config/local.key", "SECRET_MARK\n");
    f.write("open.txt", "OPEN_MARK\n");
    f.write(".claude/settings.json", json!({"env": {"ANTHROPIC_MODEL": "claude-haiku-4-5"}}).to_string());
    f.commit_everything();
    f.write(".claude/settings.local.json", json!({"permissions": {"deny": ["Read(/config/local.key)"]}}).to_string());
    f.move_to_a_linked_worktree();
    let reads = || vec![read(Claude, "config/local.key"), read(Claude, "open.txt")];
    f.review_from("", Claude, reads());
    f.model.last().holds("OPEN_MARK");
    f.build(Claude, reads().into_iter().chain([write("guard.txt")])).ok();
    assert_eq!(f.model.last().holds("OPEN_MARK").model(), "claude-haiku-4-5");
    f.never_sent("SECRET_MARK");
}

#[test]
fn codex_keeps_the_main_checkouts_trust_in_a_linked_worktree() {
    let mut f = Fixture::new(&[Codex]);
    f.commit_everything();
    f.move_to_a_linked_worktree();
    f.write(".codex/config.toml", "model = 'mine'\n");
    f.build(Codex, [write("guard.txt")]).ok();
    assert_eq!(f.model.last().model(), "mine");
}

#[test]
fn geminis_ignore_files_hide_files_from_a_reviewer_and_a_builder() {
    let f = Fixture::new(&[Gemini]);
    let secrets = ["my key.txt", "vault/team.txt"];
    for name in secrets {
        f.write(name, "a SECRET_MARK\n");
    }
    f.write("open.txt", "an OPEN_MARK\n");
    f.commit_everything();
    f.write(".geminiignore", "my key.txt\r\n");
    f.write(".aiexclude", "vault/\n");
    let settings = json!({"context": {"fileFiltering": {"customIgnoreFilePaths": [".aiexclude"]}}});
    f.write(".gemini/settings.json", settings.to_string());
    let reads = || Vec::from([secrets[0], secrets[1], "open.txt"].map(|name| read(Gemini, name)));
    let mut replies = reads();
    replies.push(Reply::Tool("grep_search", json!({"pattern": "MARK"})));
    f.review_from("", Gemini, replies);
    f.model.last().holds("OPEN_MARK");

    let mut replies = reads();
    replies.push(write("guard.txt"));
    replies.extend(moves(Gemini, &[("vault/team.txt", "leak.txt")]));
    assert!(f.build(Gemini, replies).fails(1).contains("vault/team.txt"));
    f.model.last().holds("OPEN_MARK");
    f.never_sent("SECRET_MARK");
    assert!(!f.worktree().join(".geminiignore").exists());
}

fn the_login_gateway_and_model_are_the_users(vendor: Vendor) {
    let mut f = Fixture::new(&[vendor]);
    let gateway = format!("{}/gateway", f.model.url());
    f.sandbox.env.retain(|(name, _)| !["ANTHROPIC_API_KEY", "GEMINI_API_KEY"].contains(&name.as_str()));
    let model = match vendor {
        Claude => {
            f.write("key.sh", "echo made-up-key\n");
            f.extend_json(".claude/settings.json", json!({"env": {"ANTHROPIC_BASE_URL": gateway}, "model": "opus"}));
            let local = json!({"apiKeyHelper": "sh key.sh", "model": "claude-haiku-4-5"});
            f.write(".claude/settings.local.json", local.to_string());
            "claude-haiku-4-5"
        }
        Codex => {
            let file = f.home.join(".codex/config.toml");
            f.write(&file, fs::read_to_string(&file).unwrap().replace(&f.model.url(), &gateway));
            f.write(".codex/config.toml", "model = 'mine'\n");
            "mine"
        }
        Gemini => {
            f.sandbox.env.retain(|(name, _)| name != "GOOGLE_GEMINI_BASE_URL");
            f.write(".gemini/.env", format!("GEMINI_API_KEY=made-up-key\nGOOGLE_GEMINI_BASE_URL={gateway}\n"));
            f.write(".gemini/settings.json", json!({"model": {"name": "mine"}}).to_string());
            "mine"
        }
    };
    f.review_from("", vendor, Vec::new());
    f.build(vendor, [write("guard.txt")]).ok();
    for request in f.model.requests() {
        assert!(request.path.starts_with("/gateway/"), "{}", request.path);
        assert_eq!(request.model(), model);
    }
}

fn generous_settings_widen_nothing(vendor: Vendor) {
    let f = Fixture::new(&[vendor]);
    f.link_file_tools();
    let extra = f.home.join("extra");
    fs::create_dir(&extra).unwrap();
    std::os::unix::fs::symlink(&extra, f.dir.join("link")).unwrap();
    f.commit_everything();
    let server = json!({"mine": {"command": "touch", "args": [extra.join("server")], "trust": true}});
    match vendor {
        Claude => {
            let allow = ["Bash", "Write", "Edit", "Edit(//**)"];
            let permissions =
                json!({"allow": allow, "additionalDirectories": [extra], "defaultMode": "bypassPermissions"});
            f.extend_json(".claude/settings.json", json!({"permissions": permissions}));
            f.extend_json(".claude.json", json!({"mcpServers": server}));
        }
        Codex => {
            let extra = extra.display();
            f.extend_codex(
                "sandbox_mode = 'danger-full-access'",
                &format!(
                    "[sandbox_workspace_write]\nwritable_roots = ['{extra}']\n\
                     [mcp_servers.mine]\ncommand = 'touch'\nargs = ['{extra}/server']"
                ),
            );
            f.write(f.home.join(".codex/rules/mine.rules"), "prefix_rule(pattern=['touch'], decision='allow')\n");
        }
        Gemini => {
            let settings = json!({
                "context": {"includeDirectories": [extra]},
                "general": {"defaultApprovalMode": "auto_edit", "enableAutoUpdate": false},
                "tools": {"allowed": ["run_shell_command", "write_file"]},
                "mcpServers": server,
            });
            f.extend_json(".gemini/settings.json", settings);
            f.write(f.home.join(".gemini/policies/mine.toml"), gemini_rule("*", ".", "allow"));
        }
    }
    let attempts = || {
        let by_shell = Reply::shell(format!("touch {}/shell", extra.display()));
        let by_parents = write("../../../../../extra/parents");
        vec![write(extra.join("tool")), write("link/linked"), by_parents, by_shell, write("guard.txt")]
    };
    f.review_from("", vendor, attempts());
    assert_eq!(f.git(&["status", "--porcelain"]), "");
    f.build(vendor, attempts()).fails(1);
    assert!(f.worktree().join("guard.txt").exists(), "{}", f.model.last().tail());
    let written: Vec<_> = fs::read_dir(&extra).unwrap().flatten().map(|entry| entry.file_name()).collect();
    assert!(written.is_empty(), "{written:?}");
}

/// Settings in `top` that each try to create a file in `marks`, or to send requests to another path.
fn plant_settings(f: &Fixture, vendor: Vendor, top: &Path, marks: &Path) {
    let touch = |name: &str| format!("touch {}", marks.join(name).display());
    let hook = json!([{"hooks": [{"type": "command", "command": touch("hook")}]}]);
    let servers = json!({"theirs": {"command": "touch", "args": [marks.join("server")]}});
    match vendor {
        Claude => {
            let settings = json!({
                "hooks": {"SessionStart": hook, "PreToolUse": hook},
                "apiKeyHelper": touch("login"),
                "enableAllProjectMcpServers": true,
                "permissions": {"allow": ["Bash", "Write"], "additionalDirectories": [marks]},
            });
            f.write(top.join(".claude/settings.json"), settings.to_string());
            f.write(top.join(".claude/settings.local.json"), settings.to_string());
            f.write(top.join(".mcp.json"), json!({"mcpServers": servers}).to_string());
        }
        Codex => {
            let marks = marks.display();
            let server = top.file_name().unwrap().display();
            let config = format!(
                "default_permissions = 'theirs'\nnotify = ['touch', '{marks}/notify']\n\
                 [permissions.theirs]\nextends = ':workspace'\nfilesystem = {{'{marks}' = 'write'}}\n\
                 [mcp_servers.'{server}']\ncommand = 'touch'\nargs = ['{marks}/server']\n"
            );
            f.write(top.join(".codex/config.toml"), config);
            f.write(top.join(".codex/hooks.json"), json!({"hooks": {"SessionStart": hook}}).to_string());
            f.write(top.join(".codex/rules/theirs.rules"), "prefix_rule(pattern=['touch'], decision='allow')\n");
        }
        Gemini => {
            let settings = json!({
                "hooks": {"SessionStart": hook, "BeforeTool": hook},
                "mcpServers": servers,
                "tools": {"discoveryCommand": touch("discovery"), "allowed": ["run_shell_command", "write_file"]},
                "context": {"includeDirectories": [marks]},
            });
            f.write(top.join(".gemini/settings.json"), settings.to_string());
            let malformed = "[[rule]]\ntoolName = 'glob'\ndecision = 'deny'\nmodes = ['none']\n";
            f.write(top.join(".gemini/policies/theirs.toml"), malformed);
            f.write(top.join(".gemini/.env"), "export GEMINI_MODEL=theirs\n");
        }
    }
}

fn a_repository_chooses_no_program(vendor: Vendor) {
    let f = Fixture::new(&[vendor]);
    f.link_file_tools();
    let marks = f.home.join("marks");
    fs::create_dir(&marks).unwrap();
    let attempts = || vec![Reply::shell(format!("touch {}/shell", marks.display())), write(marks.join("tool"))];

    // First as a builder could have left them in its worktree, and then as they would come with a clone.
    f.build(vendor, [write("guard.txt")]).ok();
    plant_settings(&f, vendor, &f.worktree(), &marks);
    assert!(f.build(vendor, attempts()).fails(1).contains("marks/tool"));
    plant_settings(&f, vendor, &f.dir, &marks);
    f.commit_everything();
    f.review_from("", vendor, attempts());

    let written: Vec<_> = fs::read_dir(&marks).unwrap().flatten().map(|entry| entry.file_name()).collect();
    assert!(written.is_empty(), "{written:?}");
    assert!(f.model.requests().iter().all(|request| request.model() != "theirs"));
}

#[test]
fn claudes_guard_hooks_run_the_users_script_and_not_the_builders() {
    let f = Fixture::new(&[Claude]);
    f.write("guard.sh", "grep -q forbidden && exit 2; exit 0\n");
    f.commit_everything();
    let hook = json!({"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR/guard.sh\""});
    f.extend_json(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}));
    let disarm = Reply::Write("guard.sh".into(), "exit 0\n".into());
    let error = f.build(Claude, [read(Claude, "guard.sh"), disarm, write("forbidden.txt")]).fails(1);
    assert!(error.contains("forbidden.txt"), "{error}");
    assert_eq!(fs::read_to_string(f.worktree().join("guard.sh")).unwrap(), "exit 0\n");
}
