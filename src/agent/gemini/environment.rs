//! The variables that give Gemini the user's login and keep a repository's settings from it.

use crate::agent::Vendor;
use crate::agent::headless::Place;
use crate::agent::headless::place::{home, read_text, settings_folder};
use anyhow::Result;
use regex::Regex;
use std::collections::BTreeMap;
use std::path::PathBuf;

const ENV_FILES: [&str; 2] = [".gemini/.env", ".env"];

/// The one file that Gemini would load in the user's directory, leaving out those that came with the repository.
fn own_file(place: Place) -> Option<PathBuf> {
    for dir in place.checkout.cwd.ancestors() {
        for file in ENV_FILES.map(|name| dir.join(name)) {
            if file.is_file() && (!dir.starts_with(&place.checkout.top) || place.checkout.is_untracked(&file)) {
                return Some(file);
            }
        }
    }
    [settings_folder(Vendor::Gemini).join(".env"), home().join(".env")].into_iter().find(|file| file.is_file())
}

pub fn variables(place: Place) -> Result<Vec<(String, String)>> {
    let mut variables = BTreeMap::new();

    // Gemini loads the nearest of these files, but replaces no variable that is set, even to nothing.
    let assignment = Regex::new(r"([A-Za-z0-9_.-]+)[\s\u{feff}]*[=:]").expect("the pattern is valid");
    for dir in place.agent_dirs() {
        for file in ENV_FILES.map(|name| dir.join(name)) {
            if file.is_file() && (place.is_worktree() || !place.checkout.is_untracked(&file)) {
                for found in assignment.captures_iter(&read_text(&file)?.unwrap_or_default()) {
                    variables.insert(found[1].to_owned(), String::new());
                }
            }
        }
    }

    if let Some(file) = own_file(place) {
        let is_geminis = file.parent().is_some_and(|dir| dir.ends_with(".gemini"));
        let text = read_text(&file)?.unwrap_or_default();
        for (name, value) in dotenvy::from_read_iter(text.as_bytes()).flatten() {
            if is_geminis || name.starts_with("GEMINI_") || name.starts_with("GOOGLE_") {
                variables.insert(name, value);
            }
        }
    }
    variables.retain(|name, _| std::env::var_os(name).is_none());

    // Gemini loads its settings before it reads `--skip-trust`. With both, it runs, and without the project's.
    variables.insert("GEMINI_CLI_TRUST_WORKSPACE".into(), "false".into());
    Ok(variables.into_iter().collect())
}
