//! Each use case, once. Front ends parse, call these, and display.

mod amend;
mod approval;
mod briefs;
mod build;
mod capture;
mod cautions;
mod comments;
mod compare;
mod context;
mod delivery;
mod demo;
mod desk;
mod doctor;
mod drift;
mod export;
mod files;
mod gate;
mod handoff;
mod history;
mod hook_answer;
mod import;
mod listing;
mod plan_file;
mod private_files;
mod progress;
mod pull;
mod push;
mod run;
mod search;
pub mod secrets;
mod session;
mod settle;

pub use build::{Applied, Blame, Changes, User, apply, discard};
pub use capture::{Capture, Captured};
pub use comments::Remark;
pub use compare::Comparison;
pub use context::Gathered;
pub use demo::demo;
pub use desk::Desk;
pub use doctor::{Finding, Health};
pub use export::{Carries, Export};
pub use files::{read_input, read_text};
pub use gate::Verdict;
pub use handoff::{Exit, Obstacle, Route, check_default, nothing_asked, set_default};
pub use import::Imported;
pub use listing::{Filter, Listed, NO_PLANS};
pub use progress::Standing;
pub use pull::{Gain, Synced};
pub use run::{Job, Packs, Run, Said, Stage, Status, Step, Work};
pub use search::Hit;
pub use session::{Anchor, Command, Extent, News, Outcome, Saving, Seen, Session};

use crate::agent::{self, Caller};
use crate::git::Repo;
use crate::plan::{Action, Actor, Noted, Plan, PlanId, Version};
use crate::store::Store;
use anyhow::{Context, Result};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

pub struct App {
    pub store: Store,
    /// The directory that the user is in.
    pub cwd: PathBuf,
    caller: OnceCell<Option<Caller>>,
    /// What it holds are files or code under review, not plans.
    is_desk: bool,
}

impl App {
    pub fn open(dir: &Path) -> Result<App> {
        let cwd = dunce::canonicalize(dir).with_context(|| format!("cannot use the directory {}", dir.display()))?;
        Ok(App { store: Store { repo: Repo::open(&cwd)? }, cwd, caller: OnceCell::new(), is_desk: false })
    }

    /// Says who is acting, where the front end knows better than the environment. None is a person.
    pub fn acting_as(self, caller: Option<Caller>) -> App {
        App { caller: OnceCell::from(caller), ..self }
    }

    /// The same place, with an agent acting.
    fn as_agent(&self, caller: Caller) -> Result<App> {
        Ok(App::open(&self.cwd)?.acting_as(Some(caller)))
    }

    fn caller(&self) -> Option<&Caller> {
        self.caller.get_or_init(|| agent::caller(None, None)).as_ref()
    }

    pub fn actor(&self) -> Actor {
        Actor { author: self.store.repo.identity(), agent: self.caller().map(|caller| caller.agent.clone()) }
    }

    /// The top of the work tree, or a bare repository's own directory.
    pub fn top(&self) -> &Path {
        self.store.repo.work_tree().unwrap_or(self.store.repo.common_dir())
    }

    /// What a whole path in the work tree starts with.
    fn top_prefix(&self) -> String {
        format!("{}/", self.top().display())
    }

    /// A path from the top, with `/` between its parts. Empty for one that is outside the work tree.
    fn relative(&self, path: &Path) -> String {
        let inside = self.store.repo.work_tree().and_then(|top| path.strip_prefix(top).ok());
        inside.into_iter().flatten().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// A plan with all that its reviews have said so far, in git or not.
    pub fn load(&self, id: &PlanId) -> Result<Plan> {
        // The journals first: what leaves them in between is in git by then.
        let pending = self.store.pending(id, None)?;
        let mut plan = self.store.load(id)?;
        plan.add_pending(&pending.events);
        Ok(plan)
    }

    pub fn plan(&self, typed: &str) -> Result<Plan> {
        self.load(&self.store.resolve(typed)?)
    }

    pub fn version(&self, plan: &str, version: &str) -> Result<(Plan, Version)> {
        let plan = self.plan(plan)?;
        let version = plan.select(version)?.clone();
        Ok((plan, version))
    }

    /// Writes one event on a version.
    fn record(&self, plan: &Plan, on: &Version, action: Action) -> Result<Noted> {
        self.write_one(&plan.id, Noted::new(on.commit, self.actor(), action))
    }

    fn write_one(&self, id: &PlanId, noted: Noted) -> Result<Noted> {
        self.write(id, std::slice::from_ref(&noted)).map(|()| noted)
    }

    /// Writes all of the events or none.
    fn write(&self, id: &PlanId, events: &[Noted]) -> Result<()> {
        self.settle(id)?;
        let before = self.store.tips(id)?.and_then(|tips| tips.notes);
        let was_first = self.store.append(id, events)? == 0;
        // What a person wrote themselves is no news to them.
        if self.caller().is_none() && (was_first || before.is_some_and(|notes| self.store.seen().contains(&notes))) {
            let notes = self.store.tips(id)?.and_then(|tips| tips.notes);
            self.store.mark_seen(notes);
        }
        Ok(())
    }
}
