//! Reading a plan from a file. An agent runs `capture` outside its sandbox, so it may name only a file in a place
//! where agents write plans, and none that is ignored or is git's own.

use crate::agent::Vendor;
use crate::git::Repo;
use crate::plan::PlanId;
use crate::problem::{failure, usage};
use crate::review::private_files::{is_git_dir, is_open};
use crate::review::work_file::read_input;
use crate::store::Store;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

/// A plan's text from a file, and the plan that the file belongs to if `revise --to-file` wrote it.
pub fn read_plan_file(workspace: &Workspace, named: &Path, by_agent: bool) -> Result<(String, Option<PlanId>)> {
    let unreadable = |error: io::Error| failure(format!("cannot read {}: {error}", named.display()), "check the path");
    // Opening a pipe or a device has effects of its own, so it waits until the place is known to be allowed.
    fs::metadata(named).map_err(unreadable)?;
    let path = dunce::canonicalize(named).unwrap_or(named.into());
    if by_agent && let Some(reason) = why_closed_to_agents(&workspace.store, &path)? {
        return Err(usage(
            format!("{} {reason}", named.display()),
            "an agent may not capture it; write the plan to `.planx/draft.md`",
        ));
    }
    let text = read_input(File::open(&path).map_err(unreadable)?).with_context(|| named.display().to_string())?;
    let Some(folder) = workspace.store.work_folder_holding(&path) else { return Ok((text, None)) };
    folder.prepare()?;
    let id = path.file_stem().and_then(|stem| PlanId::parse(stem.to_str()?).ok()).filter(|id| id.as_str() != "draft");
    Ok((text, id.map(|id| workspace.store.follow_aliases(id)).transpose()?.flatten()))
}

/// None if an agent may have the file read. `path` has no symlinks in it.
fn why_closed_to_agents(store: &Store, path: &Path) -> Result<Option<&'static str>> {
    if store.work_folder_holding(path).is_some() || is_in_plans_folder(path) {
        return Ok(None);
    }
    let project = store.repo.work_tree().filter(|top| is_inside(path, top));
    if project.is_none() && !is_temporary(path) {
        return Ok(Some("is outside the work tree, the temporary directory and the agent's plans folder"));
    }
    // A work tree can itself be in a git directory, as a build's is.
    let below_top: Vec<&Path> = path.ancestors().take_while(|place| Some(*place) != project).collect();
    if below_top.iter().any(|place| is_git_dir(place)) {
        return Ok(Some("is part of a git directory"));
    }
    if project.is_some() && is_ignored(&store.repo, path)? {
        return Ok(Some("is ignored"));
    }
    // A submodule, or another checkout in the temporary folder, has rules of its own.
    for top in below_top.iter().filter(|place| place.join(".git").exists()) {
        if is_ignored(&Repo::open(top)?, path)? {
            return Ok(Some("is ignored"));
        }
    }
    Ok(None)
}

fn is_ignored(repo: &Repo, path: &Path) -> Result<bool> {
    // A temporary folder inside a work tree is bound to be ignored, and is still for drafts.
    let temporary = dunce::canonicalize(env::temp_dir()).ok().filter(|folder| path.starts_with(folder));
    let is_draft =
        temporary.zip(repo.work_tree()).is_some_and(|(folder, top)| folder != top && folder.starts_with(top));
    Ok(!is_draft && !is_open(repo, path)?)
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
