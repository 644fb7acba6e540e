//! Getting a long answer to an agent whole: its start directly, and the rest as files under `.planx/`.

use crate::agent::{ReadLimits, Vendor, read_limits};
use crate::plan::PlanId;
use crate::problem::usage;
use crate::review::{Brief, Message, fits_one_answer};
use crate::store::WorkFolder;
use crate::text::digest;
use crate::workspace::Workspace;
use anyhow::Result;
use std::path::Path;

/// An agent's file tools reach only below the directory that it was started in, so its files go there.
pub(crate) fn callers_folder(workspace: &Workspace) -> WorkFolder {
    let started_in = workspace.caller().and_then(|caller| {
        // Codex's shared daemon hides that directory, but runs each command in it.
        if caller.in_daemon { Some(workspace.cwd.as_path()) } else { caller.cwd.as_deref() }
    });
    workspace.store.work_folder(started_in)
}

pub(crate) fn callers_limits(workspace: &Workspace) -> ReadLimits {
    read_limits(workspace.caller().and_then(|caller| Vendor::parse(&caller.agent)))
}

/// What to answer the calling agent with. `owner` starts the names of any files: a plan's id, if there is one.
pub fn deliver(workspace: &Workspace, owner: &str, message: &Message) -> Result<String> {
    let folder = callers_folder(workspace);
    let limits = callers_limits(workspace);
    // Another agent may be halfway through an earlier answer's files, so other content gets other names.
    let fingerprint = digest(format!("{limits:?}{}", message.whole()).as_bytes());
    let path_of = |number: usize| folder.reading_file(owner, &format!("{}.{number}", &fingerprint[..6]));
    let split = message.split(limits, path_of);
    if !split.files.is_empty() {
        folder.remove_stale_reading_files();
    }
    for (text, number) in split.files.iter().zip(1..) {
        workspace.store.write_in(&folder, &path_of(number), text)?;
    }
    Ok(split.answer)
}

pub fn deliver_brief(workspace: &Workspace, brief: &Brief) -> Result<String> {
    deliver(workspace, brief.plan.id.as_str(), &brief.message(callers_limits(workspace)))
}

/// A plan's text as it is, or else the list of the files that hold it.
pub fn deliver_text(workspace: &Workspace, id: &PlanId, text: &str) -> Result<String> {
    if fits_one_answer(text) {
        return Ok(text.into());
    }
    deliver(workspace, id.as_str(), &Message { title: String::new(), blocks: Vec::new(), plan_text: Some(text) })
}

/// The text of a file that an answer named, for an agent whose own tools cannot read it.
pub fn read_part(workspace: &Workspace, named: &Path) -> Result<String> {
    let path = dunce::canonicalize(workspace.cwd.join(named)).ok();
    let is_part = |path: &Path| {
        workspace.store.work_folder_holding(path).is_some() && WorkFolder::is_reading_file(path) && path.is_file()
    };
    let Some(path) = path.filter(|path| is_part(path)) else {
        return Err(usage(
            format!("{} is not a file that planx wrote for an agent to read", named.display()),
            "give the path exactly as it was listed, or run the command that listed it again",
        ));
    };
    Ok(std::fs::read_to_string(path)?)
}
