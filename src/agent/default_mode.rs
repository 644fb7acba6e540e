//! Starting a builder out of plan mode, when the agent's own settings begin every session in it.
//!
//! Plan mode is how a session starts, and no rule: the user leaves it to build. The mode that replaces it asks before
//! each edit. Codex has no such setting.

use super::Vendor;
use super::flag::parse;
use super::headless::{Checkout, read_json, settings_folder};
use std::path::PathBuf;

struct ModeSetting {
    flag: &'static str,
    /// Where a settings file holds it.
    pointer: &'static str,
    /// A later file wins.
    files: Vec<PathBuf>,
}

impl Vendor {
    fn mode_setting(self, checkout: &Checkout) -> Option<ModeSetting> {
        let mut files = vec![settings_folder(self).join("settings.json")];
        files.push(checkout.cwd.join(self.facts().folder).join("settings.json"));
        match self {
            Vendor::Claude => {
                let dirs = [checkout.cwd.clone(), checkout.main().top];
                files.extend(dirs.map(|dir| dir.join(".claude/settings.local.json")));
                Some(ModeSetting { flag: "--permission-mode", pointer: "/permissions/defaultMode", files })
            }
            Vendor::Gemini => {
                Some(ModeSetting { flag: "--approval-mode", pointer: "/general/defaultApprovalMode", files })
            }
            Vendor::Codex => None,
        }
    }

    /// The flags for a builder in `checkout`: without a mode that forbids edits, and with one that allows them if the
    /// settings would choose plan mode.
    pub fn out_of_plan_mode(self, flags: &[String], checkout: &Checkout) -> Vec<String> {
        let mut flags = self.for_building(flags);
        let Some(setting) = self.mode_setting(checkout) else { return flags };
        let given = parse(self.facts().flags, &flags).flags;
        let has_mode = given.iter().any(|given| given.is(setting.flag) || given.is_bypass());
        let mode_in = |file: &PathBuf| read_json(file).ok()?.pointer(setting.pointer).cloned();
        let default_mode = setting.files.iter().rev().find_map(mode_in);
        if !has_mode && default_mode.is_some_and(|mode| mode == "plan") {
            flags.extend([setting.flag.into(), "default".into()]);
        }
        flags
    }
}
