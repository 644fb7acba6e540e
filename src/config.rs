//! The user's own settings. Nothing in a repository can set them.

use crate::disk::{self, Outlives};
use crate::plan::{Label, builtin_labels};
use crate::problem::{failure, usage};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::{collections::BTreeMap, fs, path::PathBuf};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub revise_command: Option<String>,
    pub execute_command: Option<String>,
    /// The pack of roles that runs use.
    pub pack: Option<String>,
    /// Where the user hosts the page from `planx export --format viewer`.
    pub viewer_url: Option<String>,
    /// Whether the plan-mode hook opens its review in the browser.
    pub hook_in_browser: bool,
    pub obsidian: Obsidian,
    /// Each label's name and the instruction that it carries.
    labels: BTreeMap<String, String>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Obsidian {
    pub vault: Option<PathBuf>,
    /// Within the vault.
    pub folder: Option<String>,
    pub on_approve: bool,
}

fn own_folder(variable: &str, usual: &str) -> PathBuf {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|dir| dir.is_absolute());
    named.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(usual)).join("planx")
}

pub fn folder() -> PathBuf {
    own_folder("XDG_CONFIG_HOME", ".config")
}

/// For what belongs in no repository: builds' worktrees, and annotations of loose files.
pub fn state_folder() -> PathBuf {
    own_folder("XDG_STATE_HOME", ".local/state")
}

pub fn path() -> PathBuf {
    folder().join("config.toml")
}

fn parse<T, E: std::fmt::Display>(parser: impl Fn(&str) -> Result<T, E>) -> Result<T> {
    let bytes = match fs::read(path()) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        read => read.with_context(|| format!("cannot read {}", path().display()))?,
    };
    let mistake = |error| failure(format!("{} has a mistake: {error}", path().display()), "correct that line");
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => parser(&text).map_err(mistake),
        _ => Err(failure(format!("{} is not valid text", path().display()), "save it as UTF-8")),
    }
}

fn fold_label(typed: &str) -> String {
    typed.to_lowercase().split([' ', '_', '-']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

impl Config {
    pub fn load() -> Result<Config> {
        let mut config: Config = parse(toml_edit::de::from_str)?;
        for command in [&mut config.revise_command, &mut config.execute_command] {
            command.take_if(|command| command.trim().is_empty());
        }
        Ok(config)
    }

    /// Sets one key, or removes it for a blank value, and leaves the rest of the file as the user wrote it.
    pub fn set(key: &str, value: &str) -> Result<()> {
        let mut document = parse(str::parse::<toml_edit::DocumentMut>)?;
        match value.trim() {
            "" => _ = document.remove(key),
            value => document[key] = toml_edit::value(value),
        }
        // The file may be a link into the user's dotfiles.
        let target = dunce::canonicalize(path()).unwrap_or(path());
        disk::replace(&target, document.to_string().as_bytes(), Outlives::PowerCut)
            .with_context(|| format!("cannot write {}", path().display()))
    }

    /// The built-in labels, then the user's. One of theirs replaces a built-in one of the same name.
    pub fn labels(&self) -> Vec<Label> {
        let mut labels = builtin_labels();
        for (name, instruction) in &self.labels {
            let label = Label { name: fold_label(name), instruction: instruction.clone() };
            match labels.iter_mut().find(|other| other.name == label.name) {
                Some(builtin) => *builtin = label,
                None => labels.push(label),
            }
        }
        labels
    }

    /// Also finds a label in a longer phrase for it, such as "verify this".
    pub fn label(&self, typed: &str) -> Result<Label> {
        let labels = self.labels();
        let name = fold_label(typed);
        let bare = name.trim_end_matches("-this").trim_start_matches("consider-");
        let found = [&name, bare].into_iter().find_map(|name| labels.iter().find(|label| label.name == name));
        found.cloned().ok_or_else(|| {
            let names: Vec<_> = labels.iter().map(|label| label.name.as_str()).collect();
            let hint = format!("use one of {}, or add it under [labels] in {}", names.join(", "), path().display());
            usage(format!("there is no label `{typed}`"), hint)
        })
    }
}
