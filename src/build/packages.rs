//! Giving the checks the packages that were installed in the build's worktree.
//!
//! A link to the folder would not do: a project's own packages would then be loaded from the build's files, rejected
//! ones included.

use crate::disk::{Outlives, replace};
use crate::git::link_all;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};

/// Copies the packages among the `output` folders from the worktree `from` to the worktree `to`.
pub(super) fn share_packages(from: &Path, to: &Path, output: &[PathBuf]) -> Result<()> {
    for folder in output {
        let is_venv = from.join(folder).join("pyvenv.cfg").is_file();
        if !is_venv && !folder.ends_with("node_modules") {
            continue;
        }
        let copy = to.join(folder);
        if !copy.parent().is_some_and(|parent| dunce::canonicalize(parent).is_ok_and(|real| real == parent)) {
            continue;
        }
        _ = fs::remove_dir_all(&copy);
        link_all(&from.join(folder), &copy)?;
        if is_venv {
            relocate_venv(&copy, from, to).with_context(|| format!("cannot set up {}", copy.display()))?;
        }
    }
    Ok(())
}

/// Whether installers write whole paths in this file of a virtual environment: a script, or an editable install.
fn holds_paths(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_in = |folder: &str| file.parent().is_some_and(|parent| parent.ends_with(folder));
    let is_editable_install = name.ends_with(".pth") || name.ends_with(".egg-link") || name.contains("editable");
    is_in("bin") || is_in("Scripts") || is_in("site-packages") && is_editable_install
}

/// Makes a copied virtual environment lead to the worktree `to` wherever it led to `from`.
fn relocate_venv(venv: &Path, from: &Path, to: &Path) -> Result<()> {
    let (Some(from), Some(to)) = (from.to_str(), to.to_str()) else { return Ok(()) };
    // The deepest is `lib/python3.x/site-packages/FILE`.
    for entry in ignore::WalkBuilder::new(venv).standard_filters(false).max_depth(Some(4)).build() {
        let entry = entry?;
        let file = entry.path();
        if !entry.file_type().is_some_and(|kind| kind.is_file()) || !holds_paths(file) {
            continue;
        }
        let Ok(text) = String::from_utf8(fs::read(file)?) else { continue };
        if text.contains(from) {
            let permissions = entry.metadata()?.permissions();
            // The file is a hard link, so writing to it would change the build's too.
            replace(file, text.replace(from, to).as_bytes(), Outlives::Process)?;
            fs::set_permissions(file, permissions)?;
        }
    }
    Ok(())
}
