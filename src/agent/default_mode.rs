//! Starting a builder out of plan mode, when the agent's own settings begin every session in it.
//!
//! Plan mode is how a session starts, and no rule: the user leaves it to build. The mode that replaces it asks before
//! each edit.

use super::Vendor;
use super::flag::parse;
use super::headless::Checkout;
use super::headless::place::{read_json, settings_folder};
use std::path::PathBuf;

/// Where a vendor keeps the mode that its sessions start in.
pub(super) struct ModeSetting {
    /// The flag that overrides the setting.
    pub flag: &'static str,
    /// The JSON pointer to it in a settings file.
    pub pointer: &'static str,
    /// The files that are read after the user's and the project's `settings.json`. A later file wins.
    pub more_files: fn(&Checkout) -> Vec<PathBuf>,
}

impl Vendor {
    fn starts_in_plan_mode(self, setting: &ModeSetting, checkout: &Checkout) -> bool {
        let mut files = vec![
            settings_folder(self).join("settings.json"),
            checkout.cwd.join(self.facts().folder).join("settings.json"),
        ];
        files.extend((setting.more_files)(checkout));
        let mode = files.iter().rev().find_map(|file| read_json(file).ok()?.pointer(setting.pointer).cloned());
        mode.is_some_and(|mode| mode == "plan")
    }

    /// The flags for a builder in `checkout`: without a mode that forbids edits, and with one that allows them if the
    /// settings would choose plan mode.
    pub fn out_of_plan_mode(self, flags: &[String], checkout: &Checkout) -> Vec<String> {
        let mut flags = self.for_building(flags);
        let Some(setting) = &self.facts().mode_setting else { return flags };
        let given = parse(self.facts().flags, &flags).flags;
        let has_mode = given.iter().any(|given| given.is(setting.flag) || given.is_bypass());
        if !has_mode && self.starts_in_plan_mode(setting, checkout) {
            flags.extend([setting.flag.into(), "default".into()]);
        }
        flags
    }
}
