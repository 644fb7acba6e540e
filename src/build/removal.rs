//! The one rule for when a build's worktree may go.
//!
//! A file may be deleted only if it is in the commit that the user was shown, or is in a folder of build output, which
//! is named first. Anything else is moved to a folder of kept files, and named. If that cannot be worked out or done,
//! the worktree stays.

use crate::config;
use crate::git::{KeptFiles, Repo, SUBMODULE, WorkDir, Worktree};
use crate::plan::ObjectId;
use crate::store::{Build, WorkFolder};
use crate::text::one_line;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Folders that only a package manager, a compiler or a test runner fills.
const OUTPUT_FOLDERS: [&str; 14] = [
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".gradle",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".parcel-cache",
    ".dart_tool",
    ".zig-cache",
];

/// Files by which a tool marks a folder as its own.
const OUTPUT_MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

/// Names that source folders have too. They are output only beside the file of a tool that writes there.
const OUTPUT_BESIDE: [(&str, &[&str]); 4] = [
    ("target", &["Cargo.toml", "pom.xml", "build.sbt"]),
    ("build", &["build.gradle", "build.gradle.kts", "pubspec.yaml"]),
    ("_build", &["mix.exs", "dune-project"]),
    (".build", &["Package.swift"]),
];

/// A folder with more unsaved files than this is named in their place.
const MOST_NAMED: usize = 20;

fn is_build_output(dir: &Path) -> bool {
    let name = dir.file_name().unwrap_or_default();
    let is_beside = |files: &[&str]| files.iter().any(|file| dir.with_file_name(file).is_file());
    OUTPUT_FOLDERS.iter().any(|output| name == *output)
        || OUTPUT_MARKS.iter().any(|mark| dir.join(mark).is_file())
        || OUTPUT_BESIDE.iter().any(|(output, files)| name == *output && is_beside(files))
}

/// A brief that planx wrote for the builder, or the file that hides it from git.
fn is_brief(path: &Path) -> bool {
    path.ends_with(".planx/.gitignore")
        || WorkFolder::is_reading_file(path) && path.parent().is_some_and(|folder| folder.ends_with(".planx"))
}

/// A list of paths for a message.
pub(super) fn named(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let names = paths.into_iter().map(|path| one_line(&path.as_ref().to_string_lossy(), 300));
    names.collect::<Vec<_>>().join(", ")
}

/// Where the files go that must leave a place, and that no commit has.
pub(super) fn kept_files(name: impl AsRef<Path>) -> KeptFiles {
    KeptFiles { dir: config::state_folder().join("kept").join(name) }
}

/// What is in a worktree at paths that a commit does not have. It is read from the disk, whatever git ignores.
#[derive(Default)]
pub(super) struct Extras {
    pub unsaved: Vec<PathBuf>,
    pub output: Vec<PathBuf>,
}

type Files = BTreeMap<PathBuf, (u32, ObjectId)>;

impl Extras {
    pub fn find(top: &Path, committed: &Files) -> Result<Extras> {
        let mut extras = Extras::default();
        extras.add_folder(top, Path::new(""), committed)?;
        extras.unsaved.sort();
        extras.output.sort();
        Ok(extras)
    }

    fn add_folder(&mut self, top: &Path, folder: &Path, committed: &Files) -> Result<()> {
        let dir = top.join(folder);
        for entry in fs::read_dir(&dir).with_context(|| format!("cannot read {}", dir.display()))? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if !entry.file_type()?.is_dir() {
                if !committed.contains_key(&path) && path != Path::new(".git") && !is_brief(&path) {
                    self.unsaved.push(path);
                }
                continue;
            }
            match committed.range(path.clone()..).next().filter(|(first, _)| first.starts_with(&path)) {
                Some((first, (SUBMODULE, _))) if *first == path => {}
                Some(_) => self.add_folder(top, &path, committed)?,
                None if entry.file_name() == ".git" => self.unsaved.push(path),
                None if is_build_output(&entry.path()) => self.output.push(path),
                None => self.add_new_folder(top, path, committed)?,
            }
        }
        Ok(())
    }

    fn add_new_folder(&mut self, top: &Path, folder: PathBuf, committed: &Files) -> Result<()> {
        let before = self.unsaved.len();
        self.add_folder(top, &folder, committed)?;
        if self.unsaved.len() - before > MOST_NAMED {
            self.unsaved.truncate(before);
            self.output.retain(|output| !output.starts_with(&folder));
            self.unsaved.push(folder);
        }
        Ok(())
    }
}

/// All that would be lost with a worktree whose user has seen the commit `shown`.
fn take_stock(repo: &Repo, worktree: &WorkDir, base: ObjectId, shown: ObjectId) -> Result<Extras> {
    let committed = repo.files_in(shown)?;
    let Extras { unsaved, mut output } = Extras::find(&worktree.dir, &committed)?;
    let mut unsaved = BTreeSet::from_iter(unsaved);

    for change in repo.changed_files(shown, repo.snapshot(worktree, base)?)? {
        if change.new.is_some() {
            unsaved.insert(change.file);
        }
    }
    let mut files = Vec::new();
    for (path, (mode, _)) in committed {
        if mode != SUBMODULE {
            files.push(path);
            continue;
        }
        let work = repo.submodule_work(worktree, &path)?;
        let is_all_output = work.ignored.iter().all(|ignored| is_build_output(&worktree.dir.join(ignored)));
        if work.has_own_commits || !is_all_output || work.edits.iter().any(|edit| edit.new.is_some()) {
            unsaved.insert(path);
        } else {
            output.extend(work.ignored);
        }
    }
    unsaved.extend(repo.lost_to_filters(worktree, shown, &files)?);

    // A folder is moved with all that is in it.
    let is_in_unsaved_folder = |path: &Path| path.ancestors().skip(1).any(|folder| unsaved.contains(folder));
    output.retain(|path| !is_in_unsaved_folder(path));
    Ok(Extras { unsaved: unsaved.iter().filter(|path| !is_in_unsaved_folder(path)).cloned().collect(), output })
}

fn remove(repo: &Repo, build: &Build, shown: ObjectId, warn: &dyn Fn(&str)) -> Result<()> {
    let kept = kept_files(build.worktree.dir.file_name().unwrap_or_default());
    let mut to_keep = Vec::new();
    let mut output = Vec::new();
    if let Some(worktree) = repo.open_worktree(&build.worktree, shown)? {
        let stock = take_stock(repo, &worktree, build.base, shown)?;
        to_keep.extend(stock.unsaved.into_iter().map(|path| (worktree.dir.join(&path), path)));
        output = stock.output;
    }
    if let Some(store) = repo.submodule_store(&build.worktree) {
        to_keep.push((store, ".git-modules".into()));
    }
    if !to_keep.is_empty() {
        let names = named(to_keep.iter().map(|(_, name)| name));
        warn(&format!("In no commit, and kept in {}: {names}.", kept.dir.display()));
    }
    for (file, name) in &to_keep {
        kept.keep(file, name)?;
    }
    if !output.is_empty() {
        warn(&format!("Deleting build output: {}.", named(&output)));
    }
    repo.delete_worktree(&build.worktree)
}

/// Removes a build's worktree, or says why it stays. `shown` is a commit of its files that the user knows of.
pub(super) fn remove_worktree(repo: &Repo, build: &Build, shown: ObjectId, warn: &dyn Fn(&str)) {
    if let Err(error) = remove(repo, build, shown, warn) {
        let dir = repo.locate_worktree(&build.worktree).unwrap_or_else(|| build.worktree.dir.clone());
        warn(&format!("The worktree is left in {}, for you to look at and delete: {error:#}", dir.display()));
    }
}

/// The checks' worktree needs no such care. It holds a commit, and what checks wrote, which was named when they ended.
pub(super) fn remove_check_worktree(repo: &Repo, worktree: &Worktree, warn: &dyn Fn(&str)) {
    if let Err(error) = repo.delete_worktree(worktree) {
        warn(&format!("The checks' worktree is left in {}: {error:#}", worktree.dir.display()));
    }
}
