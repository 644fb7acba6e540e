//! Installing the skill, and the permission that its commands need, where each agent looks.
//!
//! Each vendor lists its items. A receipt beside each file records what planx added, which tells an old install
//! from a hand edit and planx's entries from the user's.

mod entries;
pub(super) mod item;
mod json;
mod member;
mod target;

pub use item::Extra;

use super::Vendor;
use super::vendor::{Variables, variable};
use crate::problem::failure;
use anyhow::{Context, Result};
use item::{Content, Item, Location, State};
use serde::Serialize;
use std::path::{Path, PathBuf};
use target::Target;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The top of a work tree, to set up that project instead of the user.
    pub project: Option<PathBuf>,
    /// Empty means those installed, or every vendor when removing.
    pub vendors: Vec<Vendor>,
    /// What to add besides the skill. Removing takes out every extra.
    pub extras: Vec<Extra>,
}

/// What became of one item, or how it stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ItemReport {
    /// A vendor's name, or several with commas between where they share the file.
    pub agent: String,
    pub what: String,
    pub path: PathBuf,
    pub outcome: Outcome,
}

impl ItemReport {
    /// The flag of `add-skills` that installs this item, if it is an extra.
    pub fn flag(&self) -> Option<&'static str> {
        let mut extras = Vendor::ALL.into_iter().flat_map(|vendor| vendor.facts().extras);
        extras.find(|(_, item)| item.what == self.what).map(|(extra, _)| match extra {
            Extra::Hooks | Extra::CaptureHooks => "--hooks",
            Extra::Mcp => "--mcp",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Written,
    Unchanged,
    /// The user edited it, or put it there.
    Kept,
    Removed,
    Missing,
    Outdated,
    /// Only from `check`; `add` gives the cause as an error.
    Unreadable,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Outcome::Written => "written",
            Outcome::Unchanged => "unchanged",
            Outcome::Kept => "kept (edited by hand)",
            Outcome::Removed => "removed",
            Outcome::Missing => "missing",
            Outcome::Outdated => "outdated",
            Outcome::Unreadable => "unreadable",
        }
    }
}

pub fn add(options: &Options) -> Result<Vec<ItemReport>> {
    Site { options, home: &home()?, variable: &variable }.add()
}

/// What to tell the user after `add`: how to start the skill, and what an agent will ask about its new hook.
pub fn next_steps(reports: &[ItemReport]) -> String {
    let hints: Vec<&str> = Vendor::ALL.iter().filter_map(|vendor| vendor.facts().skill_hint).collect();
    let mut text = format!("Restart your agent, then type `/planx TASK` ({}).", hints.join("; "));
    for vendor in Vendor::ALL {
        let has_hook = reports.iter().any(|report| report.agent == vendor.name() && report.what == "hook");
        if has_hook && let Some(notice) = vendor.facts().hook_notice {
            text += &format!(" {notice}");
        }
    }
    text
}

/// Takes out what `add` put in. Items that were not there get no report.
pub fn remove(options: &Options) -> Result<Vec<ItemReport>> {
    Site { options, home: &home()?, variable: &variable }.remove()
}

/// How each item stands. Nothing is written.
pub fn check(options: &Options) -> Vec<ItemReport> {
    home().map(|home| Site { options, home: &home, variable: &variable }.check()).unwrap_or_default()
}

fn home() -> Result<PathBuf> {
    std::env::home_dir().ok_or_else(|| failure("there is no home folder", "set HOME"))
}

/// `Content::add` or `Content::remove`.
type Operation = fn(&Content, &State) -> Result<(Outcome, State)>;

/// The options, and the surroundings that decide where things go.
struct Site<'a> {
    options: &'a Options,
    home: &'a Path,
    variable: Variables<'a>,
}

impl Site<'_> {
    fn add(&self) -> Result<Vec<ItemReport>> {
        let mut reports = self.apply(&self.targets(&self.chosen(), &self.options.extras), Content::add)?;
        for report in reports.iter_mut().filter(|report| matches!(report.outcome, Outcome::Missing | Outcome::Outdated))
        {
            report.outcome = Outcome::Written;
        }
        Ok(reports)
    }

    fn remove(&self) -> Result<Vec<ItemReport>> {
        let named = &self.options.vendors;
        let (leaving, staying): (Vec<_>, Vec<_>) =
            Vendor::ALL.into_iter().partition(|vendor| named.is_empty() || named.contains(vendor));
        let mut targets = self.targets(&leaving, &[Extra::Hooks, Extra::Mcp]);
        // A shared file stays while another agent is fully set up with it.
        for others in staying.into_iter().map(|vendor| self.targets(&[vendor], &[])) {
            if others.len() > 1 && others.iter().all(|other| other.receipt_path().exists()) {
                targets.retain(|target| others.iter().all(|other| other.path != target.path));
            }
        }
        // Last in, first out: the item that made a folder finds it empty.
        targets.reverse();
        let reports = self.apply(&targets, Content::remove)?;
        Ok(reports.into_iter().rev().filter(|report| report.outcome != Outcome::Missing).collect())
    }

    fn check(&self) -> Vec<ItemReport> {
        let vendors = self.chosen();
        let mut reports: Vec<ItemReport> =
            self.targets(&vendors, &[]).iter().map(|target| self.inspect(target)).collect();
        // An extra counts only if it was installed, and hooks in whichever of their two forms is there.
        for extra in [Extra::Hooks, Extra::CaptureHooks, Extra::Mcp] {
            for target in self.targets(&vendors, &[extra]) {
                if !target.receipt_path().exists() {
                    continue;
                }
                let found = self.inspect(&target);
                match reports.iter_mut().find(|other| other.path == found.path && other.what == found.what) {
                    Some(other) if found.outcome == Outcome::Unchanged => *other = found,
                    Some(_) => {}
                    None => reports.push(found),
                }
            }
        }
        reports
    }

    fn inspect(&self, target: &Target) -> ItemReport {
        match self.rehearse(target, Content::add) {
            Ok((_, outcome, _)) => target.report(outcome),
            Err(_) => target.report(Outcome::Unreadable),
        }
    }

    fn apply(&self, targets: &[Target], operation: Operation) -> Result<Vec<ItemReport>> {
        // A file that cannot be understood stops everything before the first write.
        for target in targets {
            self.rehearse(target, operation)?;
        }
        let mut reports = Vec::new();
        for target in targets {
            let (now, outcome, next) = self.rehearse(target, operation)?;
            target.write(&now, next).with_context(|| format!("cannot write {}", target.path.display()))?;
            reports.push(target.report(outcome));
        }
        Ok(reports)
    }

    /// The state now, what `operation` makes of it, and the state after.
    fn rehearse(&self, target: &Target, operation: Operation) -> Result<(State, Outcome, State)> {
        let context = || format!("cannot update {}", target.path.display());
        let now = target.read(self.options.project.as_deref()).with_context(context)?;
        let (outcome, next) = operation(&(target.item.content)(), &now).with_context(context)?;
        Ok((now, outcome, next))
    }

    fn chosen(&self) -> Vec<Vendor> {
        if !self.options.vendors.is_empty() {
            return self.options.vendors.clone();
        }
        let is_installed = |vendor: &Vendor| {
            vendor.settings_folder(self.home, self.variable).is_dir()
                || which::which_in(vendor.name(), (self.variable)("PATH"), self.home).is_ok()
        };
        let installed: Vec<_> = Vendor::ALL.into_iter().filter(is_installed).collect();
        if installed.is_empty() { Vendor::SET_UP_BY_DEFAULT.into() } else { installed }
    }

    fn targets(&self, vendors: &[Vendor], extras: &[Extra]) -> Vec<Target> {
        let mut targets: Vec<Target> = Vec::new();
        for vendor in Vendor::ALL.into_iter().filter(|vendor| vendors.contains(vendor)) {
            let asked = vendor.facts().extras.iter().filter(|(extra, _)| extras.contains(extra));
            for item in vendor.facts().items.iter().chain(asked.map(|(_, item)| item)) {
                let Some(path) = self.path(vendor, item) else { continue };
                match targets.iter_mut().find(|target| target.path == path && target.item.what == item.what) {
                    Some(shared) => shared.vendors.push(vendor),
                    None => targets.push(Target { vendors: vec![vendor], item, path }),
                }
            }
        }
        targets
    }

    fn path(&self, vendor: Vendor, item: &Item) -> Option<PathBuf> {
        Some(match (&item.location, self.options.project.as_deref()) {
            (Location::Beside { project, .. }, Some(top)) => top.join(project),
            (Location::Beside { user, .. }, None) => vendor
                .facts()
                .folder_variable
                .and_then(self.variable)
                .map_or(vendor.home(self.home, self.variable), PathBuf::from)
                .join(user),
            (Location::Top(path), Some(top)) => top.join(path),
            (Location::Top(path), None) => vendor.home(self.home, self.variable).join(path),
            (Location::Settings { project, .. }, Some(top)) => top.join(vendor.facts().folder).join((*project)?),
            (Location::Settings { user, .. }, None) => vendor.settings_folder(self.home, self.variable).join(user),
        })
    }
}

#[cfg(test)]
mod tests;
