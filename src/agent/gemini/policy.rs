//! Gemini's policies: the user's, and one of ours that only denies.

use super::ignored::{IGNORE_FILE, exposed_paths};
use crate::agent::Vendor;
use crate::agent::headless::dialect::values_of;
use crate::agent::headless::moves::Guard;
use crate::agent::headless::place::{files_under, home, read_json, read_toml, settings_folder, strings};
use crate::agent::headless::{Access, Place};
use anyhow::Result;
use ignore::gitignore::Gitignore;
use regex::Regex;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const SHELL: &str = "run_shell_command";
const READING_TOOLS: [&str; 4] = ["read_file", "list_directory", "glob", "grep_search"];
pub const WRITING_TOOLS: [&str; 2] = ["write_file", "replace"];
const TOP_PRIORITY: u64 = 999;
/// The keys of a rule that say which calls it matches.
const CONDITIONS: [&str; 6] = ["toolName", "argsPattern", "commandPrefix", "commandRegex", "mcpName", "modes"];

const SYSTEM_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli"
} else {
    "/etc/gemini-cli"
};

pub struct Policies {
    cwd: PathBuf,
    /// The files and folders that Gemini would load by itself.
    pub user_paths: Vec<PathBuf>,
    admin_rules: Vec<Value>,
    user_rules: Vec<Value>,
    /// What Gemini would otherwise miss: the project's denials, and the user's as they apply to a worktree.
    denials: Vec<Value>,
    ignored: Gitignore,
    /// What the user's ignore files hide and `ignored` does not, from the agent's directory.
    pub exposed: Vec<PathBuf>,
}

fn paths(listed: Vec<&str>, from: &Path) -> Vec<PathBuf> {
    let resolve = |path: &str| path.strip_prefix("~/").map_or(from.join(path), |rest| home().join(rest));
    listed.into_iter().flat_map(|list| list.split(',')).map(resolve).collect()
}

fn project_policy_paths(place: Place, project: &Value) -> Vec<PathBuf> {
    let mut project_paths = Vec::new();
    for dir in place.user_dirs() {
        project_paths.extend(paths(strings(&project["policyPaths"]), dir));
        project_paths.push(dir.join(".gemini/policies"));
    }
    project_paths
}

fn rules_in(paths: &[PathBuf]) -> Result<Vec<Value>> {
    let mut rules = Vec::new();
    for file in paths.iter().flat_map(|path| files_under(path, "toml")) {
        rules.extend_from_slice(read_toml(&file)?["rule"].as_array().map_or(&[], Vec::as_slice));
    }
    Ok(rules)
}

fn deny_tools(tools: &[&str]) -> Value {
    json!({"toolName": tools, "decision": "deny", "priority": TOP_PRIORITY})
}

/// Whether a rule stops a headless call. One that would ask the user does, since nobody is there to answer.
fn refuses(rule: &Value) -> bool {
    rule["decision"] != "allow" && rule["interactive"] != true
}

/// A rule that denies what this one matches.
fn denial_like(rule: &Value) -> Value {
    let mut denial = json!({"decision": "deny", "priority": rule["priority"].as_u64().unwrap_or(0).min(TOP_PRIORITY)});
    for key in CONDITIONS.into_iter().filter(|key| !rule[key].is_null()) {
        denial[key] = rule[key].clone();
    }
    denial
}

/// A path as it is spelled inside a tool's JSON arguments.
fn spelled(path: &Path) -> String {
    let quoted = json!(path.to_string_lossy()).to_string();
    quoted[1..quoted.len() - 1].into()
}

/// Gemini drops a rule whose pattern looks around, or repeats a group.
fn pattern_of(path: &Path) -> String {
    regex::escape(&spelled(path))
}

/// planx writes no ignore file in the user's checkout, so there a rule takes its place. A search could show any
/// file's lines, and no rule can tell which.
fn deny_reading(paths: &[PathBuf]) -> Value {
    let alternatives: Vec<String> = paths.iter().map(|path| pattern_of(path)).collect();
    let mut rule = deny_tools(&["read_file", "grep_search"]);
    rule["argsPattern"] = format!(r#""pattern":|["/\\@]({})["/\\]"#, alternatives.join("|")).into();
    rule
}

impl Policies {
    pub fn read(place: Place, own: &[String], project: &Value) -> Result<Policies> {
        let folder = settings_folder(Vendor::Gemini);
        let user = read_json(&folder.join("settings.json"))?;
        let system_folder = Path::new(SYSTEM_FOLDER);
        let system = read_json(&system_folder.join("settings.json")).unwrap_or_default();
        let cwd = &place.checkout.cwd;

        let mut user_paths = paths(values_of(own, &["--policy"]), cwd);
        user_paths.extend(paths(strings(&user["policyPaths"]), cwd));
        user_paths.extend(paths(strings(&system["policyPaths"]), cwd));
        if user_paths.is_empty() {
            user_paths.push(folder.join("policies"));
        }
        let mut admin_paths = paths(values_of(own, &["--admin-policy"]), cwd);
        admin_paths.push(system_folder.join("policies"));
        for settings in [&user, &system] {
            admin_paths.extend(paths(strings(&settings["adminPolicyPaths"]), cwd));
        }
        let mut project_paths = project_policy_paths(place, project);
        project_paths.retain(|path| !user_paths.contains(path));

        let user_rules = rules_in(&user_paths)?;
        let admin_rules = rules_in(&admin_paths)?;
        let mut denials: Vec<Value> =
            rules_in(&project_paths)?.iter().filter(|rule| refuses(rule)).map(denial_like).collect();
        for settings in [&system, &user, project] {
            denials.extend(denials_of_settings(settings));
        }
        if place.is_worktree() {
            let all = user_rules.iter().chain(&admin_rules).chain(&denials);
            let carried: Vec<Value> = all.filter_map(|rule| carry_to_worktree(rule, place)).collect();
            denials.extend(carried);
        }
        let exposed = exposed_paths(place, project)?;
        if !place.is_worktree() && !exposed.is_empty() {
            denials.push(deny_reading(&exposed));
        }
        let ignored = Gitignore::new(place.cwd.join(IGNORE_FILE)).0;
        Ok(Policies { cwd: place.cwd.into(), user_paths, admin_rules, user_rules, denials, ignored, exposed })
    }

    /// The text of each policy file of ours. `access` is None if the user has chosen the permissions.
    pub fn ours(&self, access: Option<Access>) -> Result<Vec<String>> {
        // Leaving plan mode switches a headless Gemini to allowing everything, so it may never enter it.
        let mut rules = vec![deny_tools(&["enter_plan_mode", "exit_plan_mode"])];
        match access {
            Some(Access::ReadOnly) => rules.push(deny_tools(&WRITING_TOOLS)),
            Some(Access::Edit) => rules.extend(self.deny_writing_outside()),
            None => {}
        }
        if access.is_some() {
            // A project can define subagents, with servers of their own.
            rules.push(deny_tools(&[SHELL, "invoke_agent"]));
        }
        // One malformed rule voids its whole file, so each that came from elsewhere has a file to itself.
        let mut files = vec![toml_edit::ser::to_string(&json!({"rule": rules}))?];
        for denial in &self.denials {
            files.push(toml_edit::ser::to_string(&json!({"rule": [denial]}))?);
        }
        Ok(files)
    }

    /// Gemini also writes to the user's `includeDirectories`, by any path that leads there.
    fn deny_writing_outside(&self) -> Vec<Value> {
        const FOLDERS: &str = r#"([^"]*[/\\@ ]|)"#;
        let mut paths = vec![
            r"([@\s\\]+[/\\~]|~|[A-Za-z][A-Za-z]+:)".into(),
            format!(r"{FOLDERS}\.\.[/\\]"),
            r#"[^"]*%(2[eEfF]|5[cC])"#.into(),
        ];
        // A whole path is outside if it parts from the worktree's at any character.
        let inside = spelled(&self.cwd.join(""));
        for (at, next) in inside.char_indices().skip(1) {
            paths.push(format!(r"{}[^\x{{{:x}}}]", regex::escape(&inside[..at]), next as u32));
        }
        let real = self.cwd.canonicalize().unwrap_or(self.cwd.clone());
        for entry in ignore::WalkBuilder::new(&self.cwd).hidden(false).build().flatten() {
            if entry.path_is_symlink() && !entry.path().canonicalize().is_ok_and(|target| target.starts_with(&real)) {
                paths.push(format!(r#"{FOLDERS}{}[/\\"]"#, pattern_of(entry.file_name().as_ref())));
            }
        }
        let rule = |path: &String| {
            let mut rule = deny_tools(&WRITING_TOOLS);
            rule["argsPattern"] = format!(r#"\x00"file_path":"{path}"#).into();
            rule
        };
        paths.iter().map(rule).collect()
    }

    /// Within a tier, the matching rule of highest priority decides.
    fn denies(&self, is_match: &dyn Fn(&Value) -> bool) -> bool {
        let user_tier = self.user_rules.iter().chain(&self.denials).collect();
        let tiers: [Vec<&Value>; 2] = [self.admin_rules.iter().collect(), user_tier];
        tiers.into_iter().any(|rules| {
            let matching = rules.into_iter().filter(|rule| applies_to_builder(rule) && is_match(rule));
            matching.max_by_key(|rule| (rule["priority"].as_u64(), refuses(rule))).is_some_and(refuses)
        })
    }

    /// The model could have spelled the path in either way.
    fn denies_tool(&self, tool: &str, file: &Path) -> bool {
        [file, file.strip_prefix(&self.cwd).unwrap_or(file)].into_iter().any(|path| {
            let arguments = format!("{{\0\"file_path\":{}\0}}", json!(path.to_string_lossy()));
            self.denies(&|rule| {
                let is_named = strings(&rule["toolName"]).iter().any(|name| *name == tool || *name == "*");
                is_named && (rule["argsPattern"].is_null() || matches(rule, "argsPattern", "", &arguments))
            })
        })
    }
}

fn applies_to_builder(rule: &Value) -> bool {
    let modes = strings(&rule["modes"]);
    rule["interactive"] != true && rule["mcpName"].is_null() && (modes.is_empty() || modes.contains(&"autoEdit"))
}

/// A pattern that cannot be read is taken to match if its rule refuses.
fn matches(rule: &Value, key: &str, anchor: &str, text: &str) -> bool {
    let Some(pattern) = rule[key].as_str() else { return false };
    Regex::new(&format!("{anchor}(?:{pattern})")).map_or(refuses(rule), |pattern| pattern.is_match(text))
}

fn denials_of_settings(settings: &Value) -> Vec<Value> {
    let tools = &settings["tools"];
    let mut denied = strings(&tools["exclude"]);
    denied.extend(strings(&tools["confirmationRequired"]));
    if tools["core"].is_array() {
        let allowed = strings(&tools["core"]);
        denied.extend(READING_TOOLS.iter().chain(&WRITING_TOOLS).filter(|tool| !allowed.contains(tool)));
    }
    denied.into_iter().filter(|tool| !tool.is_empty()).map(|tool| deny_tools(&[tool])).collect()
}

/// The same denial for the worktree, if the rule spells out the checkout's path.
fn carry_to_worktree(rule: &Value, place: Place) -> Option<Value> {
    let pattern = rule["argsPattern"].as_str().filter(|_| refuses(rule))?;
    let top = place.checkout.top.to_string_lossy();
    let spellings = [top.to_string(), top.replace('.', r"\."), pattern_of(&place.checkout.top)];
    let spelling = spellings.iter().find(|spelling| pattern.contains(*spelling))?;
    // The model may give the path from the top of the worktree, or whole.
    let carried = pattern.replace(&format!("{spelling}/"), &format!(r"({}/|\./|)", pattern_of(place.cwd)));
    let mut denial = denial_like(rule);
    denial["argsPattern"] = carried.into();
    Some(denial)
}

impl Guard for Policies {
    fn denies_reading(&self, file: &Path) -> bool {
        let relative = file.strip_prefix(&self.cwd).unwrap_or(file);
        // Gemini itself never reads these.
        let is_secret = relative.iter().any(|name| name == ".env" || name.as_encoded_bytes().starts_with(b".env."));
        let is_ignored = self.ignored.matched_path_or_any_parents(relative, false).is_ignore();
        let is_hidden = self.exposed.iter().any(|path| relative.starts_with(path));
        is_secret || is_ignored || is_hidden || self.denies_tool("read_file", file)
    }

    fn denies_writing(&self, file: &Path) -> bool {
        WRITING_TOOLS.iter().any(|tool| self.denies_tool(tool, file))
    }

    /// Denying the whole shell says nothing about deleting files, so only a rule about this command counts.
    fn denies_command(&self, command: &str) -> bool {
        self.denies(&|rule| {
            let is_prefix = |prefix: &&str| format!("{command} ").starts_with(&format!("{} ", prefix.trim_end()));
            let is_match =
                strings(&rule["commandPrefix"]).iter().any(is_prefix) || matches(rule, "commandRegex", "^", command);
            is_match && rule["decision"] != "ask_user"
        })
    }
}
