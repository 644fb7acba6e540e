//! The plan as an approval has it. A builder gets this, and nothing that came later.

use crate::plan::{ContentHash, Decision, Pin, Plan, Version};
use crate::review::gather;
use crate::store::PinList;
use crate::text::{count, one_line};
use crate::workspace::Workspace;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

pub struct Covered {
    pub plan: Plan,
    pub pins: PinList,
    /// A sentence about what these lack.
    pub left_out: Option<String>,
}

pub(crate) fn as_it_is(workspace: &Workspace, plan: &Plan) -> Result<Covered> {
    Ok(Covered { plan: plan.clone(), pins: workspace.store.pin_list(&plan.id)?, left_out: None })
}

/// If `version` is not approved in this clone, this is the plan as it is.
pub fn as_approved(workspace: &Workspace, plan: &Plan, version: &Version) -> Result<Covered> {
    let Some(approval) = plan.approval_of(version) else { return as_it_is(workspace, plan) };
    let present = workspace.store.pin_list(&plan.id)?;
    let (hashes, pins) = covered_by(workspace, plan, approval, &present)?;
    let excerpt = plan.excerpt(version, approval, &hashes);
    let left_out = left_out(plan, &excerpt, version, pins != present);
    Ok(Covered { plan: excerpt, pins, left_out })
}

fn covered_by(
    workspace: &Workspace,
    plan: &Plan,
    approval: &Decision,
    present: &PinList,
) -> Result<(Vec<ContentHash>, PinList)> {
    let then = workspace.store.tips_when_approved(&plan.id, &approval.id);
    let mut shared: Vec<Pin> = match then {
        Some(tips) => workspace.store.pins_at(tips.plan)?,
        None => present.shared.clone(),
    };
    let Some(covers) = &approval.covers else {
        // 0.1.0 recorded only where the plan stood.
        let stored = then.map(|tips| workspace.store.load_at(&plan.id, tips)).transpose()?;
        let hashes = plan.hashes_before(approval, stored.as_ref().unwrap_or(plan));
        return Ok((hashes, PinList::new(shared, present.private.clone())));
    };
    shared.retain(|pin| covers.pins.contains(&ContentHash::of_pin(pin)));
    let private = workspace.store.private_pins_when_approved(&plan.id, &approval.id);
    Ok((covers.events.clone(), PinList::new(shared, private)))
}

/// The authors of what a builder would be told of `version` now, and is not because it came after the approval.
fn late_authors(plan: &Plan, excerpt: &Plan, version: &Version) -> Vec<String> {
    let known: BTreeSet<&str> = excerpt.events().iter().map(|noted| noted.event.id.as_str()).collect();
    let mut authors = Vec::new();
    for thread in gather(plan, version) {
        let is_covered = known.contains(thread.id.as_str());
        if !is_covered && (thread.is_waiting() || thread.is_remark()) {
            // The thread may be older than the approval, and have come back with its latest words.
            let raised_by = thread.raised.last().map(|raised| &raised.by);
            let latest = raised_by.or(thread.replies.last().map(|reply| &reply.by)).unwrap_or(&thread.by);
            authors.push(latest.name().to_owned());
        } else if is_covered {
            let late = thread.replies.iter().filter(|reply| !known.contains(reply.id.as_str()));
            authors.extend(late.map(|reply| reply.by.name().to_owned()));
        }
    }
    for decision in plan.decisions_on(version) {
        if !known.contains(decision.id.as_str()) && (!decision.text.is_empty() || !decision.approves) {
            authors.push(decision.by.name().to_owned());
        }
    }
    authors
}

/// The words of each comment and reply, by its id.
fn words_of(plan: &Plan) -> BTreeMap<&str, &str> {
    let mut words = BTreeMap::new();
    for thread in &plan.snapshot().discussions {
        words.insert(thread.id.as_str(), thread.comment.text.as_str());
        for reply in &thread.replies {
            words.insert(reply.id.as_str(), reply.text.as_str());
        }
    }
    words
}

/// The ids of the threads that a person has resolved.
fn closed_threads(plan: &Plan) -> BTreeSet<&str> {
    let closed = plan.snapshot().discussions.iter().filter(|thread| thread.is_closed());
    closed.map(|thread| thread.id.as_str()).collect()
}

/// How many of the remarks and decisions that an approval covers have since been reworded, deleted, resolved or
/// withdrawn.
fn count_taken_back(plan: &Plan, excerpt: &Plan, version: &Version) -> usize {
    let words_now = words_of(plan);
    let closed_since = &closed_threads(plan) - &closed_threads(excerpt);
    let is_taken_back = |(id, then): &(&str, &str)| words_now.get(id) != Some(then) || closed_since.contains(id);
    let remarks = words_of(excerpt).into_iter().filter(is_taken_back);
    let standing: BTreeSet<&str> = plan.decisions_on(version).map(|decision| decision.id.as_str()).collect();
    let decisions = excerpt.decisions_on(version).filter(|decision| !standing.contains(decision.id.as_str()));
    remarks.count() + decisions.count()
}

fn left_out(plan: &Plan, excerpt: &Plan, version: &Version, have_pins_changed: bool) -> Option<String> {
    let authors = late_authors(plan, excerpt, version);
    let mut parts = Vec::new();
    if !authors.is_empty() {
        let names = Vec::from_iter(BTreeSet::from_iter(authors.iter().map(String::as_str)));
        parts.push(format!("{} from {}", count(authors.len(), "remark"), one_line(&names.join(", "), 120)));
    }
    let taken_back = count_taken_back(plan, excerpt, version);
    if taken_back > 0 {
        parts.push(format!("the rewording or withdrawal of {}", count(taken_back, "remark")));
    }
    if have_pins_changed {
        parts.push("changes to the context".into());
    }
    (!parts.is_empty()).then(|| {
        format!(
            "Left out of a build: {} that came after the approval. To take everything in, approve {} again.",
            parts.join(" and "),
            version.name()
        )
    })
}
