//! Running git on a folder of files without running anything that those files could choose.

use super::Repo;
use super::program::{git_in, output, run, text};
use super::raw_path::{self, fields, joined};
use super::trees::{FileChange, SUBMODULE};
use crate::plan::ObjectId;
use crate::problem::failure;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The settings of planx's own snapshots and checkouts.
const OWN_SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    // Git before 2.36 would take `false` for the name of a program.
    "core.fsmonitor=",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.ignoreStat=false",
    "submodule.recurse=false",
    "gc.auto=0",
];

/// Makes git run no hook and no file monitor.
pub(super) fn without_hooks(mut git: Command) -> Command {
    for setting in OWN_SETTINGS {
        git.args(["-c", setting]);
    }
    git
}

/// A folder of files and the git directory that it is read with. The folder's own `.git` is not relied on.
#[derive(Debug, Clone)]
pub struct WorkDir {
    pub dir: PathBuf,
    pub(super) git_dir: PathBuf,
    /// The index to use in place of the git directory's.
    index: Option<PathBuf>,
    /// The user's filters, as settings that start each in the user's own checkout.
    filters: Vec<String>,
}

pub(super) struct IndexEntry {
    pub path: PathBuf,
    pub mode: u32,
    pub object: ObjectId,
    /// It has the skip-worktree bit, as files outside a sparse checkout do.
    pub is_skipped: bool,
    pub is_assumed_unchanged: bool,
}

impl IndexEntry {
    /// Reads `<tag> <mode> <object> <stage>\t<path>`.
    fn parse(line: &[u8]) -> Option<IndexEntry> {
        let tab = line.iter().position(|&byte| byte == b'\t')?;
        let mut facts = str::from_utf8(&line[..tab]).ok()?.split(' ');
        let tag = facts.next()?;
        Some(IndexEntry {
            path: raw_path::from_bytes(&line[tab + 1..]),
            mode: u32::from_str_radix(facts.next()?, 8).ok()?,
            object: facts.next()?.parse().ok()?,
            is_skipped: tag.eq_ignore_ascii_case("s"),
            is_assumed_unchanged: tag.chars().all(|letter| letter.is_ascii_lowercase()),
        })
    }

    pub(super) fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE
    }
}

impl Repo {
    /// The checkout that the user is in.
    pub fn own_checkout(&self) -> Result<WorkDir> {
        let top =
            self.work_tree().ok_or_else(|| failure("this repository has no work tree", "run this in a checkout"))?;
        Ok(WorkDir { dir: top.into(), git_dir: self.inner.path().into(), index: None, filters: Vec::new() })
    }

    /// A folder that a builder may have written in.
    pub(super) fn work_dir_at(&self, dir: &Path, git_dir: &Path) -> Result<WorkDir> {
        let filters = self.filters_started_in(&self.home_of(dir))?;
        Ok(WorkDir { dir: dir.into(), git_dir: git_dir.into(), index: None, filters })
    }

    /// A checkout of the user's own: this one, unless the user has stepped into `worktree`.
    pub(super) fn home_of(&self, worktree: &Path) -> PathBuf {
        if let Some(top) = self.work_tree().filter(|top| *top != worktree) {
            return top.into();
        }
        self.main_work_tree().unwrap_or_else(|| self.common_dir().into())
    }

    /// Git starts a filter at the top of the files that it filters, where `./clean.sh` would be the builder's script.
    fn filters_started_in(&self, home: &Path) -> Result<Vec<String>> {
        let pattern = r"^filter\..*\.(clean|smudge|process)$";
        let listed = run(self.git().args(["config", "-z", "--get-regexp", pattern]), b"")?.stdout;
        let home = home.to_string_lossy();
        let enter = format!("cd {} || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE;", shell_words::quote(&home));
        let mut settings = Vec::new();
        for entry in fields(&listed) {
            let entry = String::from_utf8_lossy(entry);
            match entry.split_once('\n') {
                Some((key, "")) => settings.push(format!("{key}=")),
                Some((key, command)) if key.ends_with(".process") => settings.push(format!("{key}={enter} {command}")),
                Some((key, command)) => settings.push(format!("{key}={} {command}", enter.replace('%', "%%"))),
                None => {}
            }
        }
        Ok(settings)
    }
}

impl WorkDir {
    pub(super) fn git(&self) -> Command {
        let mut git = without_hooks(git_in(&self.dir));
        git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.dir).env("GIT_INDEX_FILE", self.index_file());
        if self.index.is_some() {
            git.args(["-c", "index.sparse=false"]);
        }
        for filter in &self.filters {
            git.args(["-c", filter]);
        }
        git
    }

    pub(super) fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        output(self.git().args(args), b"")
    }

    pub(super) fn index_file(&self) -> PathBuf {
        self.index.clone().unwrap_or_else(|| self.git_dir.join("index"))
    }

    /// The same files, with an index of `tree` at `index`.
    pub(super) fn with_index_of(&self, tree: ObjectId, index: &Path) -> Result<WorkDir> {
        let scratch = WorkDir { index: Some(index.into()), ..self.clone() };
        scratch.run(&["read-tree", &tree.to_string()])?;
        Ok(scratch)
    }

    /// The same files, with a copy of their index at `index`.
    pub(super) fn with_index_copy(&self, index: &Path) -> Result<WorkDir> {
        let real = self.index_file();
        if real.exists() {
            // Git trusts a file's timestamp only if it is older than the index's.
            let written = real.metadata()?.modified()?;
            fs::copy(&real, index)?;
            File::options().write(true).open(index)?.set_modified(written)?;
        }
        Ok(WorkDir { index: Some(index.into()), ..self.clone() })
    }

    pub(super) fn entries(&self) -> Result<Vec<IndexEntry>> {
        let listed = self.run(&["ls-files", "-z", "-v", "--stage"])?;
        fields(&listed).map(|line| IndexEntry::parse(line).context("cannot read git's index")).collect()
    }

    /// Runs `git update-index` with `input` from a file. From a pipe, git would act on half a name if planx died.
    fn update_index(&self, args: &[&str], input: &[u8]) -> Result<()> {
        if input.is_empty() {
            return Ok(());
        }
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        let ended = self.git().args(["update-index", "-z"]).args(args).stdin(file).output()?;
        anyhow::ensure!(ended.status.success(), "git says: {}", String::from_utf8_lossy(&ended.stderr).trim());
        Ok(())
    }

    pub(super) fn update_paths(&self, flags: &[&str], paths: &[PathBuf]) -> Result<()> {
        self.update_index(&[flags, &["--stdin"]].concat(), &joined(paths))
    }

    /// Gives the index the new side of each change. No file is read.
    pub(super) fn stage(&self, changes: &[FileChange]) -> Result<()> {
        self.update_index(&["--index-info"], &super::trees::index_info(changes))
    }

    /// Brings the index's record of sizes and times up to date. That only saves work, so it may fail.
    pub(super) fn refresh(&self) {
        _ = self.run(&["update-index", "-q", "--ignore-submodules", "--refresh"]);
    }

    pub(super) fn write_tree(&self) -> Result<ObjectId> {
        Ok(text(self.git().arg("write-tree"))?.parse()?)
    }

    /// Writes these files of `tree` into the folder, through the filters that `tree` names.
    pub(super) fn write_files(&self, tree: ObjectId, paths: &[PathBuf]) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let source = self.with_index_of(tree, &scratch.path().join("index"))?;
        output(source.git().args(["checkout-index", "--force", "-z", "--stdin"]), &joined(paths)).map(drop)
    }

    /// Those of `paths` that have a filter, if any filter is set up.
    pub(super) fn filtered(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        if self.filters.is_empty() {
            return Ok(Vec::new());
        }
        let listed = output(self.git().args(["check-attr", "-z", "--stdin", "filter"]), &joined(paths))?;
        let listed: Vec<&[u8]> = listed.split(|&byte| byte == 0).collect();
        let filtered = listed.chunks_exact(3).filter(|row| row[2] != b"unspecified" && row[2] != b"unset");
        Ok(filtered.map(|row| raw_path::from_bytes(row[0])).collect())
    }
}
