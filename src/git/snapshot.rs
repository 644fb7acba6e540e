//! Recording a folder's files as a tree. No real index is touched.
//!
//! `git add` is not used: it runs `git status` in each inner repository, with that repository's own settings, and it
//! fails on one that has no commit and on files outside a sparse checkout.

use super::program::{output, run};
use super::raw_path::{self, fields};
use super::trees::FileChange;
use super::work_dir::{WorkDir, without_hooks};
use super::{Repo, submodules};
use crate::plan::ObjectId;
use crate::text::digest;
use anyhow::Result;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// What is at `path` under `top`. None if there is nothing, or if the way there is through a file or a link.
pub(super) fn found_at(top: &Path, path: &Path) -> Option<fs::Metadata> {
    let mut folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    if folders.any(|folder| !top.join(folder).symlink_metadata().is_ok_and(|found| found.is_dir())) {
        return None;
    }
    top.join(path).symlink_metadata().ok()
}

/// Makes git look at the files that it was told to pass over. One that a sparse checkout left out stays as it is.
fn reveal_hidden_edits(files: &WorkDir) -> Result<()> {
    let mut skipped = Vec::new();
    let mut assumed = Vec::new();
    for entry in files.entries()? {
        if entry.is_skipped && found_at(&files.dir, &entry.path).is_some() {
            skipped.push(entry.path.clone());
        }
        if entry.is_assumed_unchanged {
            assumed.push(entry.path);
        }
    }
    files.update_paths(&["--no-skip-worktree"], &skipped)?;
    files.update_paths(&["--no-assume-unchanged"], &assumed)
}

fn record_tracked(files: &WorkDir) -> Result<()> {
    let listed = files.run(&["diff-files", "-z", "--raw", "--no-renames", "--ignore-submodules=dirty"])?;
    let mut gone = Vec::new();
    let mut changed = Vec::new();
    for pair in fields(&listed).collect::<Vec<_>>().chunks_exact(2) {
        let was_submodule = pair[0].starts_with(b":160000");
        let path = raw_path::from_bytes(pair[1]);
        match found_at(&files.dir, &path) {
            Some(found) if was_submodule || !found.is_dir() => changed.push(path),
            _ => gone.push(path),
        }
    }
    files.update_paths(&["--force-remove"], &gone)?;
    files.update_paths(&["--add", "--replace"], &changed)
}

/// The paths that `.gitmodules` gives to submodules.
fn declared_submodules(files: &WorkDir) -> Result<BTreeSet<PathBuf>> {
    let mut git = files.git();
    git.args(["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"]);
    let listed = run(&mut git, b"")?.stdout;
    let paths = fields(&listed).filter_map(|entry| entry.splitn(2, |&byte| byte == b'\n').nth(1));
    Ok(paths.map(raw_path::from_bytes).collect())
}

impl Repo {
    /// Adds the new files. An inner repository counts as a folder of files, unless it is taken as a submodule.
    fn record_untracked(&self, files: &WorkDir, is_submodule: impl Fn(&Path) -> bool) -> Result<()> {
        let mut placeholders = Vec::new();
        loop {
            let mut new = Vec::new();
            let mut to_enter = Vec::new();
            for name in fields(&files.run(&["ls-files", "-z", "--others", "--exclude-standard"])?) {
                let path = raw_path::from_bytes(name.strip_suffix(b"/").unwrap_or(name));
                let is_repository = name.ends_with(b"/");
                if !is_repository || is_submodule(&path) && submodules::head_of(&files.dir.join(&path)).is_some() {
                    new.push(path);
                    continue;
                }
                // Git looks inside another repository only if the index has a path in it.
                let placeholder = raw_path::from_bytes(&[name, b".planx-placeholder"].concat());
                anyhow::ensure!(
                    !placeholders.contains(&placeholder),
                    "git cannot list the files in {}",
                    path.display()
                );
                placeholders.push(placeholder.clone());
                to_enter.push(FileChange::new(placeholder, None, Some((0o100644, self.write_blob(b"")?))));
            }
            if to_enter.is_empty() {
                files.update_paths(&["--force-remove"], &placeholders)?;
                return files.update_paths(&["--add", "--replace"], &new);
            }
            files.stage(&to_enter)?;
        }
    }

    /// The tree of everything in the user's checkout that is not ignored.
    pub fn snapshot_own(&self) -> Result<ObjectId> {
        let scratch = tempfile::tempdir()?;
        let files = self.own_checkout()?.with_index_copy(&scratch.path().join("index"))?;
        record_tracked(&files)?;
        self.record_untracked(&files, |_| true)?;
        files.write_tree()
    }

    /// The tree of everything that is not ignored in a worktree that began at `base`. A repository that was made in
    /// it, as project generators do, gives its files: as a submodule it would name a commit that nobody else has.
    pub fn snapshot(&self, worktree: &WorkDir, base: ObjectId) -> Result<ObjectId> {
        let scratch = tempfile::tempdir()?;
        let files = worktree.with_index_copy(&scratch.path().join("index"))?;
        reveal_hidden_edits(&files)?;
        record_tracked(&files)?;

        let declared = declared_submodules(&files)?;
        let base = self.inner.find_commit(super::oid(base))?.tree()?;
        let is_submodule = |path: &Path| declared.contains(path) || submodules::is_submodule_in(&base, path);
        let mut made_here = Vec::new();
        for entry in files.entries()? {
            if entry.is_submodule() && !is_submodule(&entry.path) {
                made_here.push(entry.path);
            }
        }
        files.update_paths(&["--force-remove"], &made_here)?;
        self.record_untracked(&files, is_submodule)?;
        files.write_tree()
    }

    /// Those of `paths` that a checkout of `tree` would not give back, because a filter drops part of them.
    pub fn lost_to_filters(&self, worktree: &WorkDir, tree: ObjectId, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut filtered = worktree.filtered(paths)?;
        filtered.retain(|path| found_at(&worktree.dir, path).is_some_and(|found| found.is_file()));
        if filtered.is_empty() {
            return Ok(filtered);
        }
        let scratch = tempfile::tempdir_in(&worktree.git_dir)?;
        self.work_dir_at(scratch.path(), &worktree.git_dir)?.write_files(tree, &filtered)?;
        let mut lost = Vec::new();
        for path in filtered {
            if fingerprint(&worktree.dir.join(&path))? != fingerprint(&scratch.path().join(&path))? {
                lost.push(path);
            }
        }
        Ok(lost)
    }

    /// The paths with staged or unstaged changes, and untracked ones.
    pub fn dirty_paths(&self) -> Result<Vec<String>> {
        let mut git = without_hooks(self.git());
        git.args(["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"]);
        let listed = output(&mut git, b"")?;
        Ok(fields(&listed)
            .filter_map(|entry| entry.get(3..))
            .map(|path| String::from_utf8_lossy(path).into())
            .collect())
    }
}

/// A hash of a file's bytes as they are on disk, or of where a link leads.
pub(super) fn fingerprint(file: &Path) -> Result<String> {
    if file.is_symlink() {
        return Ok(format!("link {}", digest(raw_path::bytes(&fs::read_link(file)?))));
    }
    Ok(git2::Oid::hash_file(git2::ObjectType::Blob, file)?.to_string())
}
