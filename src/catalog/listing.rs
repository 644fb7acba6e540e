//! The plans of a repository, newest first.

use crate::plan::{Actor, State};
use crate::review::progress;
use crate::store::{Summary, Tips};
use crate::text::one_line;
use crate::workspace::Workspace;
use anyhow::Result;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, Default)]
pub struct Filter {
    /// Only plans written in this directory or below it, in this checkout.
    pub here: bool,
    /// Archived plans too.
    pub archived: bool,
}

#[derive(Debug, Clone)]
pub struct Listed {
    pub summary: Summary,
    /// The directory that it was written in: in the checkout that wrote it if that is known, else in this one.
    pub cwd: PathBuf,
    /// It has a version or a comment that this user has not had on screen.
    pub is_unseen: bool,
    /// Someone other than this user wrote its first version.
    pub is_others: bool,
    /// None if no remote is known to have it; else whether this clone has more than any remote.
    pub is_unpushed: Option<bool>,
}

pub const NO_PLANS: &str = "No plans yet. Run `planx add-skills`, then ask your agent for one with `/planx TASK`; \
                            or store a file with `planx capture FILE`.";

impl Listed {
    /// What to say after the title.
    pub fn remarks(&self) -> String {
        let remarks = [
            self.summary.progress.map(|(done, total)| format!("{done}/{total} tasks")),
            self.is_others.then(|| format!("by {}", one_line(&self.summary.author, 30))),
            self.is_unpushed.map(|unpushed| if unpushed { "unpushed changes" } else { "shared" }.into()),
            (self.is_unseen && (self.is_others || self.summary.is_joint)).then(|| "new since you looked".into()),
        ];
        remarks.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// Also returns an error for each plan that cannot be opened.
pub fn list(workspace: &Workspace, filter: Filter) -> Result<(Vec<Listed>, Vec<anyhow::Error>)> {
    let (mut summaries, mut broken) = workspace.store.summaries(|plan| progress::task_counts(workspace, plan))?;
    for id in workspace.store.plans_with_journals() {
        if let Ok(at) = summaries.binary_search_by(|summary| summary.id.cmp(&id)) {
            match workspace.load(&id) {
                Ok(plan) => {
                    summaries[at] = Summary::of(&plan, summaries[at].tips, progress::task_counts(workspace, &plan))
                }
                Err(error) => broken.push(error),
            }
        }
    }
    let here = workspace.relative(&workspace.cwd);
    let seen = workspace.store.seen();
    let checkouts = workspace.store.repo.work_trees();
    let top_of = |summary: &Summary| {
        let written_in = (checkouts.len() > 1).then(|| workspace.store.checkout_written_in(&summary.id, &checkouts));
        written_in.flatten().map_or(workspace.top(), PathBuf::as_path)
    };
    summaries.retain(|summary| {
        (filter.archived || summary.state != State::Archived)
            && (!filter.here || Path::new(&summary.dir).starts_with(&here) && top_of(summary) == workspace.top())
    });
    workspace.store.sort_newest_first(&mut summaries);
    let me = workspace.store.repo.identity();
    let shared = workspace.store.shared_copies()?;
    let listed = |summary: Summary| {
        let is_unseen = !seen.contains(&summary.latest_commit)
            || summary.has_events && summary.tips.notes.is_some_and(|notes| !seen.contains(&notes));
        let lacks = |copy: &Tips| !workspace.store.covers(*copy, summary.tips);
        let is_unpushed = shared.get(&summary.id).map(|copies| copies.iter().all(lacks));
        let cwd = top_of(&summary).join(&summary.dir).components().collect();
        Listed { is_others: summary.author != Actor::name_in(&me), cwd, summary, is_unseen, is_unpushed }
    };
    Ok((summaries.into_iter().map(listed).collect(), broken))
}
