//! Plans in git: refs, trailers and notes, and the local state beside them. See `docs/storage.md`.

mod approvals;
mod authorship;
mod builds;
mod cache;
mod index;
mod journal;
mod local;
mod merge;
mod message;
mod moved;
mod notes;
mod pins;
mod recovery;
mod removal;
mod removed_pins;
pub mod rewrite;
mod runs;
pub mod shared_history;
mod summary;
pub mod texts;
mod tracking;
mod versions;
mod waiting;
mod whereabouts;
mod work_folder;

pub use builds::{Build, BuildCommit, Checks};
pub use journal::{Draft, Journal, Pending, PendingEdit};
pub use local::Launched;
pub use pins::PinList;
pub use runs::RunFiles;
pub use summary::Summary;
pub use tracking::Fetched;
pub use versions::NewVersion;
pub use waiting::{Exchange, Receipt, Waiting, WaitingHook};
pub use work_folder::WorkFolder;

use crate::git::Repo;
use crate::plan::copies::replace_link_copies;
use crate::plan::{ObjectId, Plan, PlanId, RESERVED};
use crate::problem::usage;
use crate::text::nearest;
use anyhow::{Context, Result};
use cache::Objects;

pub const PLANS: &str = "refs/planx/";
pub const NOTES: &str = "refs/notes/planx/";

pub fn plan_ref(id: &PlanId) -> String {
    format!("{PLANS}{id}")
}

pub fn notes_ref(id: &PlanId) -> String {
    format!("{NOTES}{id}")
}

/// Where a plan's two refs stand. Everything that git holds of the plan follows from these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Tips {
    pub plan: ObjectId,
    pub notes: Option<ObjectId>,
}

pub struct Store {
    pub repo: Repo,
}

fn no_plan(typed: &str) -> anyhow::Error {
    usage(format!("there is no plan `{typed}` in this repository"), "`planx list` shows the plans")
}

/// Joins the refs of plans with those of their notes. A name that is no id is not a plan.
fn join_tips(plans: Vec<(String, ObjectId)>, notes: &[(String, ObjectId)]) -> Vec<(PlanId, Tips)> {
    let join = |(name, plan): (String, ObjectId)| {
        let notes = notes.binary_search_by(|(other, _)| other.cmp(&name)).ok().map(|at| notes[at].1);
        Some((PlanId::try_from(name).ok()?, Tips { plan, notes }))
    };
    plans.into_iter().filter_map(join).collect()
}

impl Store {
    pub fn exists(&self, id: &PlanId) -> Result<bool> {
        Ok(self.repo.tip(&plan_ref(id))?.is_some() || self.tips(id)?.is_some())
    }

    /// The plan as git holds it, without what reviews in progress have added.
    pub fn load(&self, id: &PlanId) -> Result<Plan> {
        self.load_at(id, self.tips(id)?.ok_or_else(|| no_plan(id.as_str()))?)
    }

    pub fn load_at(&self, id: &PlanId, tips: Tips) -> Result<Plan> {
        let mut objects = Objects::open(self, id);
        let read = versions::read(&mut objects, tips.plan)
            .and_then(|versions| Ok((versions, notes::Notes::read(&mut objects, tips.notes)?.events())));
        let (mut versions, mut events) = read.with_context(|| format!("cannot open plan `{id}`"))?;
        objects.save();
        let moved = self.follow_rewrites(id, &mut versions, &mut events);
        let originals = replace_link_copies(&mut versions, &mut events, |version| self.text_id(version).ok());
        let mut plan = Plan::new(id.clone(), versions, events);
        plan.add_own_approvals(self.own_approvals(id));
        plan.stand_for(&moved.same_texts());
        plan.stand_for(&originals);
        Ok(plan)
    }

    fn no_such_plan(&self, typed: &str) -> anyhow::Error {
        let ids = self.repo.tips(PLANS).unwrap_or_default();
        let ids = ids.iter().map(|(id, _)| id.as_str());
        let hint = match nearest(typed, ids.chain(RESERVED.iter().copied())) {
            _ if self.find_in_trash(typed).is_ok() => {
                format!("it is in the trash; `planx restore {typed}` brings it back")
            }
            _ if std::path::Path::new(typed).is_file() => {
                "to review a file, use `planx capture` or `planx annotate`".into()
            }
            Some(meant) => format!("did you mean `{meant}`? `planx list` shows the plans"),
            None => "`planx list` shows the plans, and `planx --help` the commands".into(),
        };
        usage(no_plan(typed).to_string(), hint)
    }

    /// The plan that a user means: an id, a former id, or a unique part of an id.
    pub fn resolve(&self, typed: &str) -> Result<PlanId> {
        let folded = PlanId::fold(typed.trim());
        if let Ok(id) = PlanId::parse(&folded)
            && let Some(found) = self.follow_aliases(id)?
        {
            return Ok(found);
        }
        let all = self.all_tips()?.into_iter().map(|(id, _)| id);
        one_of(typed, all).unwrap_or_else(|| Err(self.no_such_plan(typed)))
    }
}

/// The id that `typed` is, or is a part of. None if there is no such id.
pub fn one_of(typed: &str, ids: impl Iterator<Item = PlanId>) -> Option<Result<PlanId>> {
    const SHOWN: usize = 12;
    let folded = PlanId::fold(typed.trim());
    let mut found: Vec<PlanId> = ids.filter(|id| !folded.is_empty() && id.as_str().contains(&folded)).collect();
    if let Some(exact) = found.iter().position(|id| id.as_str() == folded).or((found.len() == 1).then_some(0)) {
        return Some(Ok(found.swap_remove(exact)));
    }
    let names: Vec<&str> = found.iter().take(SHOWN).map(PlanId::as_str).collect();
    let more = if found.len() > SHOWN { format!(" and {} more", found.len() - SHOWN) } else { String::new() };
    let cause = format!("`{typed}` is ambiguous: it matches {}{more}", names.join(", "));
    (!found.is_empty()).then(|| Err(usage(cause, "type more of the id")))
}
