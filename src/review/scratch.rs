//! Reviewing what is not a plan. It is kept as one in a small repository of its own, so that threads, journals and
//! both front ends work unchanged, and nothing of it can be pushed.

use crate::config;
use crate::document::Document;
use crate::git::Repo;
use crate::plan::{Origin, Plan, PlanId, Version};
use crate::problem::failure;
use crate::review::compare::Comparison;
use crate::review::session::{Command, Saving, Session};
use crate::review::work_file::read_input;
use crate::review::{Brief, Task, briefing, journal};
use crate::store::{NewVersion, Store};
use crate::text::digest;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use std::path::Path;
use std::sync::Arc;

pub struct ScratchReview {
    pub workspace: Workspace,
    pub id: PlanId,
    /// The names of the versions to review: what to compare with, if that is fixed, and what to read.
    pub base: Option<String>,
    pub version: String,
}

impl ScratchReview {
    /// `host` lends its user's identity.
    pub(crate) fn open(dir: &Path, name: &str, host: Option<&Workspace>) -> Result<ScratchReview> {
        let repo = Repo::private(dir, host.map(|workspace| workspace.store.repo.identity()))?;
        let workspace = Workspace {
            store: Store { repo },
            cwd: dir.into(),
            caller: host.map(|workspace| workspace.caller.clone()).unwrap_or_default(),
            is_scratch: true,
        };
        Ok(ScratchReview { workspace, id: PlanId::parse(name)?, base: None, version: "latest".into() })
    }

    /// Stores a text on a branch, unless it is already the newest there, and returns the version's name.
    pub(crate) fn put(&self, text: String, title: &str, source: &str, branch: Option<&str>) -> Result<String> {
        let workspace = &self.workspace;
        let document = Arc::new(Document::checked(text)?);
        let mut same = None;
        journal::commit_abandoned_reviews(workspace, &self.id)?;
        let decide = |plan: Option<&Plan>| {
            let on_branch = || {
                plan.into_iter()
                    .flat_map(|plan| plan.versions.iter().rev())
                    .filter(|version| version.branch.as_deref() == branch)
            };
            // Edits made in the review are requests, so an unchanged file is still the version that they were made to.
            if journal::with_text(
                workspace,
                on_branch().find(|version| version.is_agents()).into_iter().chain(on_branch().next()),
                document.text(),
            )?
            .is_some()
            {
                same = on_branch().next().map(Version::name);
                return Ok(None);
            }
            let origin = Origin { source: source.into(), ..Origin::default() };
            let new =
                NewVersion::revising(on_branch().next(), document.clone(), origin, workspace.store.repo.identity());
            Ok(Some(NewVersion { title: Some(title.into()), branch: branch.map(String::from), ..new }))
        };
        let added = workspace.store.add_version(&self.id, decide, |_| Ok(()))?;
        Ok(added.map(|version| version.name()).or(same).unwrap_or_default())
    }

    /// The versions, as `planx diff` takes them.
    pub fn named(&self) -> (Option<&str>, Option<&str>) {
        self.base.as_deref().map_or((Some(&self.version), None), |base| (Some(base), Some(&self.version)))
    }

    pub fn compared<'p>(&self, plan: &'p Plan) -> Result<Comparison<'p>> {
        Comparison::select(plan, self.named().0, self.named().1)
    }

    /// Runs one command on the newest version.
    pub fn run(&self, command: Command) -> Result<()> {
        Session::open(&self.workspace, &self.id, Saving::AllAtOnce)?.run_on("latest", command).map(drop)
    }

    pub fn brief(&self) -> Result<Brief> {
        let plan = self.workspace.load(&self.id)?;
        briefing::brief(
            &self.workspace,
            Task::Replan,
            &plan,
            plan.latest(),
            briefing::pending_edit(&self.workspace, &plan, plan.latest())?.as_ref(),
        )
    }

    /// Opens any Markdown file. Its earlier states are kept in its repository's local state, or else the user's.
    pub fn annotate(file: &Path) -> Result<ScratchReview> {
        let path = dunce::canonicalize(file)
            .map_err(|error| failure(format!("cannot read {}: {error}", file.display()), "check the path"))?;
        let text = std::fs::File::open(&path)
            .map_err(Into::into)
            .and_then(read_input)
            .with_context(|| file.display().to_string())?;
        let host = Workspace::open(path.parent().unwrap_or(&path)).ok();
        let state = host.as_ref().map_or_else(config::state_folder, |workspace| workspace.store.repo.local_dir());
        let scratch = ScratchReview::open(
            &state.join("desks").join(&digest(path.as_os_str().as_encoded_bytes())[..16]),
            "file",
            host.as_ref(),
        )?;
        let name = host
            .as_ref()
            .map(|workspace| workspace.relative(&path))
            .filter(|name| !name.is_empty())
            .unwrap_or(path.display().to_string());
        let mut scratch = ScratchReview { version: scratch.put(text, &name, "file", None)?, ..scratch };
        scratch.workspace.cwd = path.parent().unwrap_or(&path).into();
        Ok(scratch)
    }
}
