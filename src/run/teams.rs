//! Finding the workflow file. One in a repository chooses programs to run, so it counts only once it is trusted.

use super::{Job, Work};
use crate::agent::{self, Vendor};
use crate::config::{self, Config};
use crate::problem::{failure, usage};
use crate::workflow::{Team, WorkflowFile};
use crate::workspace::Workspace;
use anyhow::Result;
use std::path::{Path, PathBuf};

const FILE: &str = "workflow.yaml";

pub struct Packs {
    pub selected: String,
    /// Each pack's name, and who does what in it or why it cannot be used.
    pub all: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

fn read(path: &Path) -> Result<(Vec<u8>, Result<WorkflowFile>)> {
    let bytes = std::fs::read(path)
        .map_err(|error| usage(format!("cannot read {}: {error}", path.display()), "check the path"))?;
    let file = WorkflowFile::parse(&path.display().to_string(), &bytes);
    Ok((bytes, file))
}

fn installed() -> Vec<Vendor> {
    Vendor::ALL.into_iter().filter(|vendor| which::which(vendor.name()).is_ok()).collect()
}

/// The pack that the user selected. A vendor's own pack gives way to a file that was named for this run.
fn selected(file: &WorkflowFile, is_named: bool) -> Result<Option<String>> {
    Ok(Config::load()?.pack.filter(|pack| file.has_pack(pack) || !is_named && Vendor::parse(pack).is_some()))
}

fn repositorys_workflow(workspace: &Workspace) -> Option<PathBuf> {
    workspace.store.repo.work_tree().map(|top| top.join(FILE)).filter(|path| path.is_file())
}

fn workflow(workspace: &Workspace, named: Option<&Path>) -> Result<WorkflowFile> {
    if let Some(path) = named {
        return read(path)?.1;
    }
    if let Some(path) = repositorys_workflow(workspace) {
        match read(&path)? {
            (bytes, file) if workspace.store.is_trusted(&bytes) => return file,
            (_, Ok(file)) if file.is_another_tools() => {}
            _ => {
                let cause = format!("{} can run programs, and is not trusted as it now stands", path.display());
                return Err(failure(cause, "read it, then run `planx trust`; or name another file with --config"));
            }
        }
    }
    let own = config::folder().join(FILE);
    if own.exists() { read(&own)?.1 } else { Ok(WorkflowFile::default()) }
}

/// Also returns a warning for each key in the file that planx does not act on.
pub(crate) fn team_for(workspace: &Workspace, job: &Job) -> Result<(Team, Vec<String>)> {
    let file = workflow(workspace, job.config.as_deref())?;
    let pack = job.pack.clone().or(selected(&file, job.config.is_some())?);
    let builder = if let Work::Build { agent, .. } = &job.work { agent.as_deref() } else { None };
    let mut team = file.team(pack.as_deref(), builder, &installed())?;
    team.rules.max_rounds = job.max_rounds.unwrap_or(team.rules.max_rounds);
    // A relative program is the user's own, never one that a builder wrote in its worktree.
    for agent in team.agents_mut() {
        agent.anchor_program(&workspace.cwd, workspace.top());
    }
    Ok((team, file.warnings))
}

/// Lists the packs, first selecting one if it is named.
pub fn packs(workspace: &Workspace, config: Option<&Path>, select: Option<&str>) -> Result<Packs> {
    let file = workflow(workspace, config)?;
    let installed = installed();
    if let Some(name) = select {
        if name != "default" {
            file.team(Some(name), None, &installed)?;
        }
        Config::set("pack", if name == "default" { "" } else { name })?;
    }
    let describe = |name: String| {
        let about =
            file.team(Some(&name), None, &installed).map_or_else(|error| error.to_string(), |team| team.describe());
        (name, about)
    };
    let all = file.packs().into_iter().map(describe).collect();
    Ok(Packs { selected: selected(&file, config.is_some())?.unwrap_or("default".into()), all, warnings: file.warnings })
}

/// Trusts the repository's workflow file as it now stands, and returns it.
pub fn trust(workspace: &Workspace) -> Result<(PathBuf, WorkflowFile)> {
    if agent::in_any_agent() {
        return Err(usage("only a person can trust a workflow file", "run `planx trust` in your own terminal"));
    }
    let path = repositorys_workflow(workspace).ok_or_else(|| {
        usage(format!("there is no {FILE} at the top of this repository"), "there is nothing to trust")
    })?;
    let (bytes, file) = read(&path)?;
    let file = file?;
    // Refuse a broken file now: correcting it changes its bytes, so it would have to be trusted again.
    file.team(None, None, &Vendor::ALL)?;
    workspace.store.trust(&bytes).map(|()| (path, file))
}

/// Withdraws the trust in every workflow file of this repository.
pub fn distrust(workspace: &Workspace) -> Result<()> {
    workspace.store.distrust_all()
}
