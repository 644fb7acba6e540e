//! Bringing in plans from elsewhere. The source is only read, and a second import changes nothing.

mod arrival;
mod feedback;
mod markdown;
mod npm;
mod shared;

pub use arrival::Arrival;
pub use feedback::{EntryKind, Feedback, FeedbackEntry};

use crate::agent::Caller;
use crate::exchange::export::Link;
use crate::plan::{ObjectId, Plan, PlanId};
use crate::problem::{failure, usage};
use crate::review::journal;
use crate::store::{Launched, NewVersion};
use crate::sync::pull::{Gain, Synced};
use crate::workspace::Workspace;
use anyhow::Result;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Imported {
    pub synced: Synced,
    /// Plans that were already here whole.
    pub unchanged: usize,
    /// Plans that were made in other repositories.
    pub left: usize,
    pub took_commands: bool,
    /// What readers said in the links and the feedback files.
    pub arrivals: Vec<Arrival>,
}

impl Imported {
    fn note_arrivals(&mut self, before: Option<&Plan>, after: &Plan) {
        let known: FxHashSet<&str> =
            before.iter().flat_map(|plan| plan.events()).map(|noted| noted.event.id.as_str()).collect();
        let new = after.events().iter().filter(|noted| !known.contains(noted.event.id.as_str()));
        self.arrivals.extend(new.filter_map(|noted| Arrival::new(after, noted)));
    }
}

/// Adds a version unless an earlier import did, and returns its commit.
fn import_version(
    workspace: &Workspace,
    id: &PlanId,
    new: NewVersion,
    by: Option<(Caller, PathBuf)>,
) -> Result<Option<ObjectId>> {
    let mut same = None;
    let decide = |plan: Option<&Plan>| {
        let earlier = plan.into_iter().flat_map(|plan| {
            let is_twin = |v: &&crate::plan::Version| {
                v.number == new.number || (v.time, v.origin.base) == (new.time, new.origin.base)
            };
            plan.versions.iter().filter(is_twin).chain((new.number == 0).then(|| plan.latest()))
        });
        same = journal::with_text(workspace, earlier, new.document.text())?.map(|version| version.commit);
        Ok(same
            .is_none()
            .then(|| NewVersion { parent: new.parent.or(plan.map(|plan| plan.latest().commit)), ..new.clone() }))
    };
    let added = workspace.store.add_version(id, decide, |version| {
        let (caller, cwd) = by.clone().map_or((None, workspace.top().into()), |(caller, cwd)| (Some(caller), cwd));
        workspace.store.record_launch(id, &Launched { of: version.commit.to_string(), cwd, caller })
    })?;
    Ok(added.map(|version| version.commit).or(same))
}

/// Runs `import`, and notes what it added to the plan.
fn counting(
    workspace: &Workspace,
    id: &PlanId,
    imported: &mut Imported,
    import: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let before = workspace.store.tips(id)?;
    import()?;
    if before.is_some() && workspace.store.tips(id)? == before {
        imported.unchanged += 1;
        return Ok(());
    }
    let earlier = before.map(|tips| workspace.store.load_at(id, tips)).transpose()?;
    imported.synced.plans.insert(id.clone(), Gain::between(earlier.as_ref(), &workspace.store.load(id)?));
    Ok(())
}

/// `path` is an npm PlanX store, a Markdown file, a folder of them, a feedback file, or a link or a file that holds one.
pub fn import(workspace: &Workspace, path: &Path, all: bool, imported: &mut Imported) -> Result<()> {
    if let Some(typed) = path.to_str().filter(|typed| Link::is_in(typed) && !path.exists()) {
        return shared::import_link(workspace, Link::read(typed)?, imported);
    }
    let path = dunce::canonicalize(path)
        .map_err(|error| failure(format!("cannot read {}: {error}", path.display()), "check the path"))?;
    let text = std::fs::File::open(&path)
        .ok()
        .and_then(|file| crate::review::work_file::read_input(file).ok())
        .unwrap_or_default();
    if text.get(..14).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype html")) {
        let hint = "open an exported page in a browser; what planx imports is the feedback file that it saves";
        return Err(usage(format!("{} is a web page, not a plan", path.display()), hint));
    }
    let is_named = |kind: &str| path.is_file() && path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind));
    if is_named("json") || text.contains("\"planx_feedback\"") && (text.starts_with('{') || !is_named("md")) {
        let damaged = |error| {
            usage(
                format!("{} is not a whole feedback file: {error}", path.display()),
                "save it again from the exported page",
            )
        };
        return feedback::import(workspace, serde_json::from_str(&text).map_err(damaged)?, imported);
    }
    if text.split_whitespace().count() == 1 && Link::is_in(&text) {
        return shared::import_link(workspace, Link::read(&text)?, imported);
    }
    if npm::is_store(&path) {
        npm::import_npm(workspace, &path, all, imported)
    } else {
        markdown::import_markdown(workspace, &path, imported)
    }
}
