//! Reading a plan from a file. An agent runs `capture` outside its sandbox, so it may name only a file in a place
//! where agents write plans.

use super::{App, read_input};
use crate::agent::Vendor;
use crate::plan::PlanId;
use crate::problem::{failure, usage};
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

impl App {
    /// A plan's text from a file, and the plan that the file belongs to if `revise --to-file` wrote it.
    pub fn read_plan_file(&self, named: &Path, by_agent: bool) -> Result<(String, Option<PlanId>)> {
        let unreadable =
            |error: io::Error| failure(format!("cannot read {}: {error}", named.display()), "check the path");
        // Opening a pipe or a device has effects of its own, so it waits until the place is known to be allowed.
        fs::metadata(named).map_err(unreadable)?;
        let path = dunce::canonicalize(named).unwrap_or(named.into());
        let project = self.store.repo.work_tree().unwrap_or(self.store.work_folder(None).path()).to_owned();
        if by_agent && !is_open_to_agents(&path, &project) {
            return Err(usage(
                format!(
                    "{} is outside the work tree, the temporary directory and the agent's plans folder",
                    named.display()
                ),
                "an agent may capture only from those; write the plan to `.planx/draft.md`",
            ));
        }
        let text = read_input(File::open(&path).map_err(unreadable)?).with_context(|| named.display().to_string())?;
        let Some(folder) = self.store.work_folder_holding(&path) else { return Ok((text, None)) };
        folder.prepare()?;
        let id =
            path.file_stem().and_then(|stem| PlanId::parse(stem.to_str()?).ok()).filter(|id| id.as_str() != "draft");
        Ok((text, id.map(|id| self.store.follow_aliases(id)).transpose()?.flatten()))
    }
}

/// `path` has no symlinks in it.
fn is_open_to_agents(path: &Path, project: &Path) -> bool {
    is_inside(path, project) || is_temporary(path) || is_in_plans_folder(path)
}

fn is_inside(path: &Path, folder: &Path) -> bool {
    dunce::canonicalize(folder).is_ok_and(|folder| path.starts_with(folder))
}

/// Agents write to `/tmp` even where `TMPDIR` names another folder, as it does on macOS.
fn is_temporary(path: &Path) -> bool {
    let home = env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    let home_of_path = home.filter(|home| path.starts_with(home));
    [env::temp_dir(), PathBuf::from("/tmp")].iter().any(|folder| {
        // A container may keep the home folder under a temporary one. Its files are still private.
        let is_private = home_of_path.as_deref().and_then(Path::parent).is_some_and(|above| is_inside(above, folder));
        is_inside(path, folder) && !is_private
    })
}

fn is_in_plans_folder(path: &Path) -> bool {
    // Gemini keeps its chats beside its plans.
    path.parent().is_some_and(|folder| folder.ends_with("plans"))
        && Vendor::ALL.iter().filter_map(|vendor| vendor.plans_folder()).any(|folder| is_inside(path, &folder))
}
