//! The files that planx reads for no agent and pins for nobody: git's own, and those that are ignored.

use crate::git::Repo;
use crate::problem::failure;
use anyhow::Result;
use ignore::DirEntry;
use std::path::Path;

const IGNORE_FILE: &str = ".planxignore";

/// Whether this is `.git`, or a git directory by another name, such as a bare repository.
pub fn is_git_dir(path: &Path) -> bool {
    let has = |name: &str| path.join(name).exists();
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git"))
        || (has("HEAD") && (has("commondir") || (has("objects") && has("refs"))))
}

/// The walk passes over a list that it cannot read, and would let through what the list keeps out.
fn check_legible(list: &Path) -> Result<()> {
    let Ok(bytes) = std::fs::read(list) else { return Ok(()) };
    if str::from_utf8(&bytes).is_ok_and(|text| !text.lines().any(|line| line.contains('\r'))) {
        return Ok(());
    }
    Err(failure(
        format!("{} cannot be read as it is saved", list.display()),
        "save it as UTF-8, with LF or CRLF line ends",
    ))
}

/// The files and folders of a work tree that git and `.planxignore` allow, looking only where `leads_there` says. It
/// is given paths from the top.
pub fn open_entries(repo: &Repo, leads_there: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Result<Vec<DirEntry>> {
    let Some(top) = repo.work_tree() else { return Ok(Vec::new()) };
    let mut walk = ignore::WalkBuilder::new(top);
    walk.hidden(false).ignore(false).require_git(false).parents(false).add_custom_ignore_filename(IGNORE_FILE);
    let root = top.to_owned();
    walk.filter_entry(move |entry| {
        entry.path().strip_prefix(&root).is_ok_and(&leads_there)
            && entry.file_name() != ".planx"
            && !is_git_dir(entry.path())
    });
    let mut entries = Vec::new();
    for entry in walk.build().flatten().filter(|entry| !entry.path_is_symlink()) {
        // The walk knows neither the repository's own `core.excludesFile`, nor `info/exclude` in a linked worktree.
        if entry.depth() > 0 && repo.ignores(entry.path().strip_prefix(top)?)? {
            continue;
        }
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            check_legible(&entry.path().join(IGNORE_FILE))?;
        }
        entries.push(entry);
    }
    Ok(entries)
}

/// Whether `file` is in the repository's work tree, is not ignored, and is reached through no symlink.
pub fn is_open(repo: &Repo, file: &Path) -> Result<bool> {
    let Some(from_top) = repo.work_tree().and_then(|top| file.strip_prefix(top).ok()) else { return Ok(false) };
    let from_top = from_top.to_owned();
    Ok(open_entries(repo, move |step| from_top.starts_with(step))?.iter().any(|entry| entry.path() == file))
}
