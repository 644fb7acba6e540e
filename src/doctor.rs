//! Checking everything that planx keeps, and repairing what is derived.

use crate::agent::setup::{self, Options, Outcome};
use crate::config::Config;
use crate::plan::PlanId;
use crate::problem::explain;
use crate::store::{NOTES, PLANS};
use crate::text::count;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    Repaired,
    /// Worth knowing, and nothing is at risk.
    Note,
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub area: &'static str,
    pub status: Health,
    pub text: String,
}

fn finding(area: &'static str, status: Health, text: impl Into<String>) -> Finding {
    Finding { area, status, text: text.into() }
}

fn check_plan(workspace: &Workspace, id: &PlanId, found: &mut Vec<Finding>) -> Result<()> {
    workspace.store.drop_cache(id);
    if workspace.store.reattach(id)? {
        found.push(finding("notes", Health::Repaired, format!("reattached the review of {id} to its versions")));
    }
    let plan = workspace.store.load(id)?;
    for version in &plan.versions {
        workspace.store.check_text(version).with_context(|| format!("plan `{id}`"))?;
        if version.parent.is_some() && plan.parent(version).is_none() {
            let text = format!("{id} {} revises a version that is not here", version.name());
            found.push(finding("plans", Health::Note, text));
        }
    }
    let unshown = workspace.store.unshown(&plan)?;
    if unshown.unread_lines > 0 {
        let lines = count(unshown.unread_lines, "note line");
        let text = format!("{id} has {lines} that this planx does not read; they are kept");
        found.push(finding("notes", Health::Note, text));
    }
    for events in unshown.detached.chunk_by(|a, b| a.on == b.on) {
        let on = events[0].on;
        let text = format!(
            "{id} has {} on {}, which is none of its versions. `planx pull` may bring that version; if it was \
             rewritten, run `git notes --ref planx/{id} append -C $(git notes --ref planx/{id} list {on}) NEW_COMMIT`",
            count(events.len(), "review event"),
            on.short()
        );
        found.push(finding("notes", Health::Problem, text));
    }
    Ok(())
}

/// Recovers the refs that plain git has moved, and checks every object that they reach against its id.
fn check_objects(workspace: &Workspace, found: &mut Vec<Finding>) -> Result<()> {
    let before = [workspace.store.repo.tips(PLANS)?, workspace.store.repo.tips(NOTES)?];
    workspace.store.all_tips()?;
    if before != [workspace.store.repo.tips(PLANS)?, workspace.store.repo.tips(NOTES)?] {
        found.push(finding("plans", Health::Repaired, "put back what a git command had reset or detached"));
    }
    for prefix in [PLANS, NOTES, "refs/planx-trash/"] {
        for (name, tip) in workspace.store.repo.tips(prefix)? {
            if let Err(error) = workspace.store.repo.verify_history(tip) {
                let text = format!("{prefix}{name}: {error:#}; `git fsck` says more, and another clone may have it");
                found.push(finding("objects", Health::Problem, text));
            }
        }
    }
    Ok(())
}

fn check_refs(workspace: &Workspace, found: &mut Vec<Finding>) -> Result<()> {
    let plans = workspace.store.repo.tips(PLANS)?;
    let mut sound = 0;
    // A plan whose ref is gone, and could not be put back, is known only by its backup.
    let mut names = BTreeSet::from_iter(workspace.store.repo.backed_up_refs(PLANS));
    names.extend(plans.iter().map(|(name, _)| name.clone()));
    for name in &names {
        match PlanId::parse(name).and_then(|id| check_plan(workspace, &id, found)) {
            Ok(()) => sound += 1,
            Err(error) => found.push(finding("plans", Health::Problem, format!("{PLANS}{name}: {error:#}"))),
        }
    }
    for file in workspace.store.repo.damaged_refs(&[PLANS, NOTES]) {
        found.push(finding(
            "plans",
            Health::Problem,
            format!("{file} is not a valid ref; `git fsck --lost-found` finds its commits"),
        ));
    }
    found.push(finding("plans", Health::Ok, format!("{} can be read whole", count(sound, "plan"))));
    for (name, _) in workspace
        .store
        .repo
        .tips(NOTES)?
        .iter()
        .filter(|(name, _)| plans.binary_search_by(|plan| plan.0.cmp(name)).is_err())
    {
        found.push(finding(
            "notes",
            Health::Note,
            format!("{NOTES}{name} has no plan here; `planx pull` may bring it"),
        ));
    }
    Ok(())
}

fn check_journals(workspace: &Workspace, found: &mut Vec<Finding>) {
    for id in workspace.store.plans_with_journals() {
        found.extend(match workspace.store.pending(&id, None) {
            Err(error) => Some(finding("journal", Health::Problem, explain(&error))),
            Ok(pending) if pending.is_empty() || workspace.store.is_under_review(&id) => None,
            Ok(pending) => {
                let left = count(pending.events.len() + pending.edits.len(), "change");
                Some(finding(
                    "journal",
                    Health::Note,
                    format!("a review of {id} ended early with {left}; nothing is lost, and `planx {id}` takes it up"),
                ))
            }
        });
    }
}

fn check_agents(workspace: &Workspace, found: &mut Vec<Finding>) {
    let local = setup::check(&Options { project: Some(workspace.top().into()), ..Options::default() });
    let local_extras = local.iter().filter(|step| step.flag().is_some()).cloned();
    for step in setup::check(&Options::default()).into_iter().chain(local_extras) {
        let here = local.iter().find(|other| {
            // Agents that share a file in the project may each have their own in a home folder.
            other.agent.contains(&step.agent) && other.what == step.what && other.outcome != Outcome::Missing
        });
        let step = here.filter(|_| step.outcome == Outcome::Missing).unwrap_or(&step);
        let (status, state) = match step.outcome {
            Outcome::Missing | Outcome::Outdated => {
                let flags = step.flag().into_iter().chain(local.contains(step).then_some("--local"));
                let flags: String = flags.flat_map(|flag| [" ", flag]).collect();
                (Health::Note, format!("{}; run `planx add-skills{flags}`", step.outcome.label()))
            }
            Outcome::Unreadable => (Health::Problem, "cannot be read; `planx add-skills` says why".into()),
            Outcome::Kept => (Health::Ok, "edited by hand".into()),
            _ => (Health::Ok, "installed".into()),
        };
        found.push(finding(
            "agents",
            status,
            format!("{} {}: {state} ({})", step.agent, step.what, step.path.display()),
        ));
    }
}

pub fn examine(workspace: &Workspace) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    match workspace.store.repo.clear_locks(&[
        "refs/planx/",
        "refs/notes/planx/",
        "refs/refs/",
        "refs/planx-remotes/",
        "refs/planx-trash/",
    ]) {
        (0, _) => {}
        (all, 0) => found.push(finding(
            "locks",
            Health::Repaired,
            format!("removed {} left by a killed writer", count(all, "lock")),
        )),
        (_, held) => {
            found.push(finding("locks", Health::Note, format!("a running process may own {}", count(held, "lock"))))
        }
    }
    check_objects(workspace, &mut found)?;
    check_refs(workspace, &mut found)?;
    let was_whole = workspace.store.index_is_exact();
    found.push(match workspace.store.rebuild_derived() {
        Ok(()) if was_whole => finding("index", Health::Ok, "`git log refs/planx` shows every plan"),
        Ok(()) => finding("index", Health::Repaired, "rebuilt"),
        Err(error) => finding("index", Health::Problem, explain(&error)),
    });
    check_journals(workspace, &mut found);
    if let Err(error) = Config::load() {
        found.push(finding("config", Health::Problem, explain(&error)));
    }
    check_agents(workspace, &mut found);
    Ok(found)
}
