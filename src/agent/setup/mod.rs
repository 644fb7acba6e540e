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
use item::{Content, Item, Place, State};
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

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Step {
    /// A vendor's name, or several with commas between where they share the file.
    pub agent: String,
    pub what: String,
    pub path: PathBuf,
    pub outcome: Outcome,
}

impl Step {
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

pub fn add(options: &Options) -> Result<Vec<Step>> {
    Site { options, home: &home()?, variable: &variable }.add()
}

/// Takes out what `add` put in. Items that were not there get no step.
pub fn remove(options: &Options) -> Result<Vec<Step>> {
    Site { options, home: &home()?, variable: &variable }.remove()
}

/// How each item stands. Nothing is written.
pub fn check(options: &Options) -> Vec<Step> {
    home().map(|home| Site { options, home: &home, variable: &variable }.check()).unwrap_or_default()
}

fn home() -> Result<PathBuf> {
    std::env::home_dir().ok_or_else(|| failure("there is no home folder", "set HOME"))
}

type Change = fn(&Content, &State) -> Result<(Outcome, State)>;

/// The options, and the surroundings that decide where things go.
struct Site<'a> {
    options: &'a Options,
    home: &'a Path,
    variable: Variables<'a>,
}

impl Site<'_> {
    fn add(&self) -> Result<Vec<Step>> {
        let mut steps = self.apply(&self.targets(&self.chosen(), &self.options.extras), Content::add)?;
        for step in steps.iter_mut().filter(|step| matches!(step.outcome, Outcome::Missing | Outcome::Outdated)) {
            step.outcome = Outcome::Written;
        }
        Ok(steps)
    }

    fn remove(&self) -> Result<Vec<Step>> {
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
        let steps = self.apply(&targets, Content::remove)?;
        Ok(steps.into_iter().rev().filter(|step| step.outcome != Outcome::Missing).collect())
    }

    fn check(&self) -> Vec<Step> {
        let standing =
            |target: &Target| self.rehearse(target, Content::add).map_or(Outcome::Unreadable, |(_, found, _)| found);
        let step = |target: Target| target.step(standing(&target));
        let mut steps: Vec<Step> = self.targets(&self.chosen(), &[]).into_iter().map(step).collect();
        // An extra counts only if it was installed, and hooks in whichever of their two forms is there.
        for extra in [Extra::Hooks, Extra::CaptureHooks, Extra::Mcp] {
            for found in
                self.targets(&self.chosen(), &[extra]).into_iter().filter(|t| t.receipt_path().exists()).map(step)
            {
                match steps.iter_mut().find(|other| (&other.path, &other.what) == (&found.path, &found.what)) {
                    Some(other) if found.outcome == Outcome::Unchanged => *other = found,
                    Some(_) => {}
                    None => steps.push(found),
                }
            }
        }
        steps
    }

    fn apply(&self, targets: &[Target], change: Change) -> Result<Vec<Step>> {
        // A file that cannot be understood stops everything before the first write.
        targets.iter().try_for_each(|target| self.rehearse(target, change).map(drop))?;
        let perform = |target: &Target| {
            let (now, outcome, next) = self.rehearse(target, change)?;
            target.write(&now, next).with_context(|| format!("cannot write {}", target.path.display()))?;
            Ok(target.step(outcome))
        };
        targets.iter().map(perform).collect()
    }

    /// The state now, what `change` makes of it, and the state after.
    fn rehearse(&self, target: &Target, change: Change) -> Result<(State, Outcome, State)> {
        let context = || format!("cannot update {}", target.path.display());
        let now = target.read(self.options.project.as_deref()).with_context(context)?;
        let (outcome, next) = change(&(target.item.content)(), &now).with_context(context)?;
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
        if installed.is_empty() { vec![Vendor::Claude, Vendor::Codex] } else { installed }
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
        Some(match (&item.place, self.options.project.as_deref()) {
            (Place::Beside { project, .. }, Some(top)) => top.join(project),
            (Place::Beside { user, .. }, None) => vendor
                .facts()
                .folder_variable
                .and_then(self.variable)
                .map_or(vendor.home(self.home, self.variable), PathBuf::from)
                .join(user),
            (Place::Top(path), Some(top)) => top.join(path),
            (Place::Top(path), None) => vendor.home(self.home, self.variable).join(path),
            (Place::Settings { project, .. }, Some(top)) => top.join(vendor.facts().folder).join((*project)?),
            (Place::Settings { user, .. }, None) => vendor.settings_folder(self.home, self.variable).join(user),
        })
    }
}

#[cfg(test)]
mod tests;
