//! Reading a plan's text, and keeping the file that an agent edits it in.

use crate::document::{MAX_PLAN_BYTES, decode};
use crate::plan::Plan;
use crate::problem::{failure, usage};
use crate::review::delivery;
use crate::review::journal;
use crate::store::WorkFolder;
use crate::workspace::Workspace;
use anyhow::Result;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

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

/// Whether the plan's work file holds something other than `text` or a stored version.
pub(crate) fn has_uncaptured_changes(
    workspace: &Workspace,
    folder: &WorkFolder,
    plan: &Plan,
    text: &str,
) -> Result<bool> {
    let bytes = folder.read(&folder.work_file(&plan.id))?;
    if bytes.trim_ascii().is_empty() {
        return Ok(false);
    }
    let present = decode(&bytes).unwrap_or_default();
    Ok(present != text && journal::with_text(workspace, plan.versions.iter().rev(), &present)?.is_none())
}

pub(crate) fn write_work_file(workspace: &Workspace, plan: &Plan, text: &str) -> Result<PathBuf> {
    let folder = delivery::callers_folder(workspace);
    let path = folder.work_file(&plan.id);
    if has_uncaptured_changes(workspace, &folder, plan, text)? {
        let file = shell_words::quote(&path.to_string_lossy()).into_owned();
        return Err(failure(
            format!("{file} has changes that were never captured, so it was left as it is"),
            format!("keep them with `planx capture {file} --plan-id {}`, or delete the file", plan.id),
        ));
    }
    workspace.store.write_in(&folder, &path, text)?;
    Ok(path)
}

/// Removes the files in `.planx/`, whatever their names, that hold one of the plan's versions.
pub(crate) fn remove_drafts_of(workspace: &Workspace, plan: &Plan) {
    for path in workspace.store.work_folders().iter().flat_map(WorkFolder::files) {
        let text = File::open(&path).ok().and_then(|file| read_input(file).ok());
        if text
            .is_some_and(|text| journal::with_text(workspace, &plan.versions, &text).is_ok_and(|found| found.is_some()))
        {
            _ = fs::remove_file(path);
        }
    }
}
