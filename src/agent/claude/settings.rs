//! The settings that a confined Claude Code is given in place of the files that it ignores.

use super::rules::Rules;
use crate::agent::Vendor;
use crate::agent::headless::Place;
use crate::agent::headless::dialect::values_of;
use crate::agent::headless::place::{files_under, home, members, merge, read_json, settings_folder};
use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

const SHARED_FILE: &str = ".claude/settings.json";
pub const LOCAL_FILE: &str = ".claude/settings.local.json";
/// Settings of the user's that give an agent more tools, or more places to write.
const WIDENING: [&str; 5] = ["permissions", "enabledPlugins", "extraKnownMarketplaces", "agent", "autoMemoryDirectory"];
/// The hooks that can forbid something. Others, such as a formatter, would run what a builder has just written.
const GUARD_HOOKS: [&str; 2] = ["PreToolUse", "UserPromptSubmit"];
const LOGIN_COMMANDS: [&str; 4] = ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"];
/// How the variables that choose a gateway, a provider or a model begin.
const GATEWAY_VARIABLES: [&str; 2] = ["ANTHROPIC_", "CLAUDE_CODE_USE_"];

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

pub struct Settings {
    /// The login, gateway, model and the like, from the settings files.
    carried: Value,
    /// What the user gave with `--settings`.
    explicit: Value,
    pub rules: Rules,
}

impl Settings {
    pub fn read(place: Place, own: &[String]) -> Result<Settings> {
        let mut rules = Rules::default();
        let folder = settings_folder(Vendor::Claude);
        let user = read_json(&folder.join("settings.json"))?;
        rules.add(&user, &folder, place);
        let mut carried = json!({});
        merge(&mut carried, from_user(&user, place));

        // Each file, with its checkout and the directory that its rules start from.
        let main = place.checkout.main();
        let mut files = Vec::new();
        for dir in place.user_dirs() {
            files.push((dir.join(SHARED_FILE), place.checkout, dir));
            files.push((dir.join(LOCAL_FILE), place.checkout, dir));
        }
        if main.top != place.checkout.top {
            files.push((main.top.join(LOCAL_FILE), &main, &place.checkout.top));
        }
        for (file, checkout, dir) in files {
            let layer = read_json(&file)?;
            rules.add(&layer, dir, place);
            if file.ends_with(LOCAL_FILE) && checkout.is_untracked(&file) {
                merge(&mut carried, from_user(&layer, place));
            } else {
                let is_trusted = is_trusted(dir, &folder) || is_trusted(&main.top, &folder);
                merge(&mut carried, from_repository(&layer, is_trusted));
            }
        }

        // Claude applies managed rules itself, but neither to planx's deletions nor to the worktree's copy of a path.
        for file in managed_files(&folder) {
            rules.add(&read_json(&file)?, &place.checkout.top, place);
        }

        let explicit = from_arguments(own, place)?;
        rules.add(&explicit, &place.checkout.cwd, place);
        rules.add_arguments(own, place);
        Ok(Settings { carried, explicit, rules })
    }

    /// A Claude that is not restricted reads the settings files itself.
    pub fn into_json(self, is_restricted: bool) -> Value {
        let mut settings = if is_restricted { self.carried } else { json!({}) };
        merge(&mut settings, self.explicit);
        merge(&mut settings, json!({"permissions": {"deny": self.rules.deny, "ask": self.rules.ask}}));
        settings
    }
}

/// What the user gave with `--settings`: JSON, or the path of a file of it. Null if nothing was given.
fn from_arguments(own: &[String], place: Place) -> Result<Value> {
    let Some(given) = values_of(own, &["--settings"]).pop() else { return Ok(Value::Null) };
    if given.trim_start().starts_with('{') {
        return serde_json::from_str(given).context("the value of --settings is not JSON");
    }
    let file = place.checkout.cwd.join(given);
    anyhow::ensure!(file.is_file(), "--settings names {}, which is not a file", file.display());
    read_json(&file)
}

fn managed_files(folder: &Path) -> Vec<PathBuf> {
    let managed = Path::new(MANAGED_FOLDER);
    let mut files = vec![managed.join("managed-settings.json"), folder.join("remote-settings.json")];
    files.extend(files_under(&managed.join("managed-settings.d"), "json"));
    files
}

/// What is kept of a file that the user wrote.
fn from_user(layer: &Value, place: Place) -> Value {
    let mut kept = Map::new();
    for (key, value) in members(layer).filter(|(key, _)| !WIDENING.contains(&key.as_str())) {
        let mut value = value.clone();
        if LOGIN_COMMANDS.contains(&key.as_str()) {
            run_in_checkout(&mut value, place);
        }
        if let ("hooks", Some(events)) = (key.as_str(), value.as_object_mut()) {
            events.retain(|event, _| GUARD_HOOKS.contains(&event.as_str()));
            let groups = events.values_mut().filter_map(Value::as_array_mut).flatten();
            let hooks = groups.filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten();
            for hook in hooks.filter(|hook| hook.get("args").is_none()) {
                if let Some(command) = hook.get_mut("command") {
                    run_in_checkout(command, place);
                }
            }
        }
        kept.insert(key.clone(), value);
    }
    Value::Object(kept)
}

/// Makes a shell command find the user's scripts, and not a builder's copies of them.
fn run_in_checkout(command: &mut Value, place: Place) {
    if let Some(text) = command.as_str().filter(|_| cfg!(unix) && place.is_worktree()) {
        let top = place.checkout.top.to_string_lossy();
        let top = shell_words::quote(&top);
        *command = format!("cd {top} || exit 2; export CLAUDE_PROJECT_DIR={top}; {text}").into();
    }
}

/// What is kept of a file that may have come with a clone: the model and, in a folder that the user has told Claude
/// Code to trust, the gateway.
fn from_repository(layer: &Value, is_trusted: bool) -> Value {
    let mut kept = json!({});
    if layer["model"].is_string() {
        kept["model"] = layer["model"].clone();
    }
    for (name, value) in members(&layer["env"]) {
        let is_gateway = GATEWAY_VARIABLES.iter().any(|prefix| name.starts_with(prefix));
        if is_gateway && value.is_string() && is_trusted {
            kept["env"][name] = value.clone();
        }
    }
    kept
}

fn is_trusted(dir: &Path, folder: &Path) -> bool {
    let state_folder = if folder == home().join(".claude") { home() } else { folder.into() };
    let state = read_json(&state_folder.join(".claude.json")).unwrap_or_default();
    dir.ancestors().any(|dir| state["projects"][&*dir.to_string_lossy()]["hasTrustDialogAccepted"] == true)
}
