//! The files that agents write plans in. An agent runs these commands outside its sandbox, so they reach no further
//! than the agent itself could.

use super::App;
use crate::disk::{self, Outlives};
use crate::document::{MAX_PLAN_BYTES, decode};
use crate::git::cannot_write;
use crate::plan::{Plan, PlanId};
use crate::problem::{failure, usage};
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// Reads to the end, or to just past the limit, so that endless input is refused quickly.
pub fn read_input(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(MAX_PLAN_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    decode(&bytes)
}

/// Reads other text as a plan is read. A refusal speaks of `what`.
pub fn read_text(source: impl Read, what: &str, hint: &str) -> Result<String> {
    read_input(source).map_err(|_| usage(format!("{what} is empty, too large, or not text"), hint))
}

fn refuse_symlink(path: &Path) -> Result<()> {
    match path.is_symlink() {
        true => Err(failure(
            format!("{} is a symbolic link, and planx writes through none", path.display()),
            "remove the link",
        )),
        false => Ok(()),
    }
}

impl App {
    pub(super) fn work_dir(&self) -> PathBuf {
        self.store.repo.work_tree().map_or(self.store.repo.local_dir().join("work"), |top| top.join(".planx"))
    }

    fn work_file(&self, id: &PlanId) -> PathBuf {
        self.work_dir().join(format!("{id}.md"))
    }

    /// Makes `.planx/`, which ignores itself.
    pub(super) fn prepare_work_dir(&self) -> Result<()> {
        let (dir, ignore) = (self.work_dir(), self.work_dir().join(".gitignore"));
        refuse_symlink(&dir)?;
        let made = if ignore.exists() { Ok(()) } else { disk::replace(&ignore, b"*\n", Outlives::Process) };
        made.map_err(|error| cannot_write(&dir.display().to_string(), &error.to_string()))
    }

    pub(super) fn write_work_file(&self, plan: &Plan, text: &str) -> Result<PathBuf> {
        self.prepare_work_dir()?;
        let path = self.work_file(&plan.id);
        refuse_symlink(&path)?;
        let bytes = if path.exists() { fs::read(&path) } else { Ok(Vec::new()) };
        let bytes = bytes.with_context(|| format!("cannot read {}, so it was left as it is", path.display()))?;
        if !bytes.trim_ascii().is_empty() {
            let present = decode(&bytes).unwrap_or_default();
            if present != text && self.with_text(plan.versions.iter().rev(), &present)?.is_none() {
                let file = shell_words::quote(&path.to_string_lossy()).into_owned();
                return Err(failure(
                    format!("{file} has changes that were never captured, so it was left as it is"),
                    format!("keep them with `planx capture {file} --plan-id {}`, or delete the file", plan.id),
                ));
            }
        }
        disk::replace(&path, text.as_bytes(), Outlives::Process)
            .map_err(|error| cannot_write(&path.display().to_string(), &error.to_string()))?;
        Ok(path)
    }

    pub(super) fn remove_work_file(&self, id: &PlanId) {
        if !self.work_dir().is_symlink() {
            _ = fs::remove_file(self.work_file(id));
        }
    }

    /// Removes the files in `.planx/`, whatever their names, that hold one of the plan's versions.
    pub(super) fn remove_drafts_of(&self, plan: &Plan) {
        let dir = Some(self.work_dir()).filter(|dir| !dir.is_symlink());
        for entry in dir.into_iter().flat_map(fs::read_dir).flatten().flatten() {
            let file = entry.file_type().ok().filter(|kind| kind.is_file()).and_then(|_| File::open(entry.path()).ok());
            let text = file.and_then(|file| read_input(file).ok());
            if text.is_some_and(|text| self.with_text(&plan.versions, &text).is_ok_and(|found| found.is_some())) {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}
