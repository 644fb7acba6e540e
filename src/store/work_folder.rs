//! `.planx/`: the files that an agent edits a plan in, and reads a long brief from.
//!
//! Agents run the commands that write here outside their sandbox, so nothing here is written through a symlink.

use super::Store;
use super::local::{append, records, refused};
use crate::disk::{self, Outlives};
use crate::plan::PlanId;
use crate::problem::failure;
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

const NAME: &str = ".planx";
/// Sets the files that planx can make again apart from an agent's own drafts.
const READING_SUFFIX: &str = ".read.md";
const READING_FILE_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Git ignores the whole folder. Gemini CLI reads no file that it takes for ignored, but unlike git it drops the
/// space that starts the last line, and so finds the Markdown files unignored.
const IGNORE_RULES: &str = "*\n# The next line lets Gemini CLI read these files. To git it matches nothing.\n !*.md\n";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WorkFolder {
    path: PathBuf,
}

fn refuse_symlink(path: &Path) -> Result<()> {
    if path.is_symlink() {
        let cause = format!("{} is a symbolic link, and planx writes through none", path.display());
        return Err(failure(cause, "remove the link"));
    }
    Ok(())
}

impl WorkFolder {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that a plan is edited in.
    pub fn work_file(&self, id: &PlanId) -> PathBuf {
        self.path.join(format!("{id}.md"))
    }

    /// A file for an agent to read, such as a part of a brief. An id holds no dot, so the name tells whose it is.
    pub fn reading_file(&self, owner: &str, name: &str) -> PathBuf {
        self.path.join(format!("{owner}.{name}{READING_SUFFIX}"))
    }

    pub fn is_reading_file(file: &Path) -> bool {
        file.to_string_lossy().ends_with(READING_SUFFIX)
    }

    /// Makes the folder, which ignores itself.
    pub fn prepare(&self) -> Result<()> {
        refuse_symlink(&self.path)?;
        let rules = self.path.join(".gitignore");
        // Rules that only ignore everything are planx's own. Any others are the user's.
        if ["", "*\n"].contains(&records(&rules).as_str()) {
            disk::replace(&rules, IGNORE_RULES.as_bytes(), Outlives::Process).map_err(refused(&self.path))?;
        }
        Ok(())
    }

    /// The bytes of a file here, or none if it is missing.
    pub fn read(&self, file: &Path) -> Result<Vec<u8>> {
        refuse_symlink(&self.path)?;
        refuse_symlink(file)?;
        if !file.exists() {
            return Ok(Vec::new());
        }
        fs::read(file).map_err(|error| {
            failure(format!("cannot read {}, so it was left as it is: {error}", file.display()), "check the file")
        })
    }

    /// The plain files in the folder.
    pub fn files(&self) -> Vec<PathBuf> {
        if self.path.is_symlink() {
            return Vec::new();
        }
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|entry| entry.path()).collect()
    }

    /// Removes a plan's work file and the files that it was read from.
    pub fn remove_files_of(&self, id: &PlanId) {
        for file in self.files() {
            let is_named_for_it = file.file_name().unwrap_or_default().to_string_lossy().starts_with(&format!("{id}."));
            if file == self.work_file(id) || (is_named_for_it && WorkFolder::is_reading_file(&file)) {
                _ = fs::remove_file(&file);
            }
        }
    }

    pub fn remove_stale_reading_files(&self) {
        for file in self.files().iter().filter(|file| WorkFolder::is_reading_file(file)) {
            let age = fs::metadata(file).and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > READING_FILE_LIFE) {
                _ = fs::remove_file(file);
            }
        }
    }
}

impl Store {
    /// The folder in `dir` if that is in the work tree, else the one at the top.
    pub fn work_folder(&self, dir: Option<&Path>) -> WorkFolder {
        let Some(top) = self.repo.work_tree() else { return WorkFolder { path: self.repo.local_dir().join("work") } };
        let dir = dir.filter(|dir| dir.starts_with(top) && !dir.components().any(|part| part.as_os_str() == ".git"));
        WorkFolder { path: dir.unwrap_or(top).join(NAME) }
    }

    /// The folder that `file` is in, if it is one. The path must have no symlink in it.
    pub fn work_folder_holding(&self, file: &Path) -> Option<WorkFolder> {
        let path = file.parent()?;
        Some(self.work_folder(path.parent())).filter(|folder| folder.path == path)
    }

    fn work_folder_list(&self) -> PathBuf {
        self.repo.local_dir().join("work-folders")
    }

    /// Every folder that may hold a plan's text, in any directory of any worktree.
    pub fn work_folders(&self) -> Vec<WorkFolder> {
        let mut folders = vec![self.work_folder(None)];
        for line in records(&self.work_folder_list()).lines().filter(|line| Path::new(line).ends_with(NAME)) {
            folders.push(WorkFolder { path: line.into() });
        }
        folders
    }

    /// Writes a file that `folder` has named.
    pub fn write_in(&self, folder: &WorkFolder, file: &Path, text: &str) -> Result<()> {
        folder.prepare()?;
        refuse_symlink(file)?;
        let listed = folder.path.to_string_lossy();
        if !records(&self.work_folder_list()).lines().any(|line| line == listed) {
            // A sandbox may leave `.git` read-only, and a brief must still be readable there.
            _ = append(&self.work_folder_list(), &listed);
        }
        disk::replace(file, text.as_bytes(), Outlives::Process).map_err(refused(file))
    }
}
