//! The repository that a command works in, and who is acting. Every job is a function over this.

use crate::agent::{self, Caller};
use crate::document::Document;
use crate::git::Repo;
use crate::plan::{Actor, Plan, PlanId, Version};
use crate::problem::usage;
use crate::store::{Launched, Store};
use crate::text::one_line;
use anyhow::{Context, Result};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Workspace {
    pub(crate) store: Store,
    /// The directory that the user is in.
    pub cwd: PathBuf,
    pub(crate) caller: OnceCell<Option<Caller>>,
    /// True for the private repository that holds a loose file or a code change under review.
    pub(crate) is_scratch: bool,
}

impl Workspace {
    pub fn open(dir: &Path) -> Result<Workspace> {
        let cwd = dunce::canonicalize(dir).with_context(|| format!("cannot use the directory {}", dir.display()))?;
        Ok(Workspace { store: Store { repo: Repo::open(&cwd)? }, cwd, caller: OnceCell::new(), is_scratch: false })
    }

    /// Says who is acting, where the front end knows better than the environment. None is a person.
    pub fn acting_as(self, caller: Option<Caller>) -> Workspace {
        Workspace { caller: OnceCell::from(caller), ..self }
    }

    /// The same place, with an agent acting.
    pub(crate) fn as_agent(&self, caller: Caller) -> Result<Workspace> {
        Ok(Workspace::open(&self.cwd)?.acting_as(Some(caller)))
    }

    pub(crate) fn caller(&self) -> Option<&Caller> {
        self.caller.get_or_init(|| agent::caller(None, None)).as_ref()
    }

    pub fn actor(&self) -> Actor {
        Actor { author: self.store.repo.identity(), agent: self.caller().map(|caller| caller.agent.clone()) }
    }

    /// The top of the work tree, or a bare repository's own directory.
    pub fn top(&self) -> &Path {
        self.store.repo.work_tree().unwrap_or(self.store.repo.common_dir())
    }

    /// What an absolute path in the work tree starts with.
    pub(crate) fn top_prefix(&self) -> String {
        format!("{}/", self.top().display())
    }

    /// A path from the top, with `/` between its parts. Empty for one that is outside the work tree.
    pub(crate) fn relative(&self, path: &Path) -> String {
        let inside = self.store.repo.work_tree().and_then(|top| path.strip_prefix(top).ok());
        inside.into_iter().flatten().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// A plan with all that its reviews have said so far, in git or not.
    pub fn load(&self, id: &PlanId) -> Result<Plan> {
        // Read the journals first. An event that moves from a journal to git between the two reads is then not missed.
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

    /// The plan that a user means: an id, a former id, or a unique part of an id.
    pub fn resolve(&self, typed: &str) -> Result<PlanId> {
        self.store.resolve(typed)
    }

    /// The plan that has exactly this id, or had it before a rename.
    pub fn find(&self, id: PlanId) -> Result<Option<PlanId>> {
        self.store.follow_aliases(id)
    }

    pub fn has_plan(&self, id: &PlanId) -> Result<bool> {
        self.store.exists(id)
    }

    /// A folder of this clone's for a file that the user's editor opens. A purge of `plan` removes it.
    pub fn editing_folder(&self, plan: Option<&PlanId>) -> PathBuf {
        plan.map_or_else(|| self.store.repo.local_dir(), |id| self.store.plan_dir(id))
    }

    pub fn document(&self, version: &Version) -> Result<Arc<Document>> {
        self.store.document(version)
    }

    pub fn text(&self, version: &Version) -> Result<String> {
        self.store.text(version)
    }

    /// The calling agent's conversation, if it has told one.
    pub(crate) fn session(&self) -> Result<Option<String>> {
        let session = self.caller().and_then(|caller| caller.session.clone());
        if let Some(session) = &session {
            check_word("session id", session)?;
        }
        Ok(session)
    }

    /// Notes that this clone wrote the version or build `of`, with all that is needed to launch its agent again.
    pub(crate) fn record_launch(&self, id: &PlanId, of: String) -> Result<()> {
        let caller = self.caller().cloned();
        // An agent started outside the work tree would not find the plan from there.
        let agents = caller.as_ref().and_then(|caller| caller.cwd.clone()).filter(|cwd| cwd.starts_with(self.top()));
        self.store.record_launch(id, &Launched { of, cwd: agents.unwrap_or(self.cwd.clone()), caller })
    }
}

/// Refuses what cannot stand as the value of a trailer.
pub(crate) fn check_word(what: &str, word: &str) -> Result<()> {
    if word.is_empty() || word.len() > 200 || one_line(word, 200) != word {
        return Err(usage(format!("the {what} `{}` is not one short line of text", one_line(word, 60)), "correct it"));
    }
    Ok(())
}
