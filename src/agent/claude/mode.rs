//! Claude Code's permission modes, and the settings that choose one.

use super::settings::LOCAL_FILE;
use crate::agent::HandoffKind;
use crate::agent::default_mode::ModeSetting;
use crate::agent::flag::Given;
use crate::agent::headless::Checkout;
use std::path::{Path, PathBuf};

pub const MODE: &str = "--permission-mode";
pub const EXTRA_SETTINGS: &str = "--settings";

pub const SETTING: ModeSetting =
    ModeSetting { flag: MODE, pointer: "/permissions/defaultMode", more_files: local_files };

fn local_files(checkout: &Checkout) -> Vec<PathBuf> {
    vec![checkout.cwd.join(LOCAL_FILE), checkout.main().top.join(LOCAL_FILE)]
}

pub fn is_bypass_mode(mode: &str) -> bool {
    mode.to_ascii_lowercase().contains("bypass")
}

/// `dontAsk` refuses whatever no rule allows, edits included.
pub fn is_read_only_mode(mode: &str) -> bool {
    matches!(mode, "plan" | "dontAsk")
}

/// `--settings` can choose a mode that a new session must not start in. The flag for the mode wins over it.
pub fn override_flags(flags: &[Given], kind: HandoffKind, cwd: &Path) -> &'static [&'static str] {
    if flags.iter().any(|given| given.is(MODE)) {
        return &[];
    }
    let settings = flags.iter().filter(|given| given.is(EXTRA_SETTINGS));
    let mut modes = settings.filter_map(|given| default_mode(given.values[0], cwd));
    let is_unfit = modes.any(|mode| is_bypass_mode(&mode) || kind == HandoffKind::Execute && is_read_only_mode(&mode));
    if is_unfit { &[MODE, "default"] } else { &[] }
}

/// `settings` is JSON, or the path of a file of it.
fn default_mode(settings: &str, cwd: &Path) -> Option<String> {
    let file = cwd.join(settings);
    let text = if file.is_file() { std::fs::read_to_string(file).ok()? } else { settings.into() };
    let json: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    json["permissions"]["defaultMode"].as_str().map(String::from)
}
