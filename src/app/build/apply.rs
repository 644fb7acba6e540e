//! Turning a build into one commit on the user's branch.

use crate::app::App;
use crate::plan::{Action, IMPLEMENTS, ObjectId, Plan, PlanId, Version};
use crate::problem::{failure, usage};
use crate::store::Build;
use crate::text::{count, one_line};
use anyhow::Result;

pub struct Applied {
    pub commit: ObjectId,
    pub version: Version,
    pub files: Vec<String>,
    pub rejected: Vec<String>,
    /// What was still wrong with the build.
    pub warnings: Vec<String>,
}

impl App {
    /// Applying removes the worktree, so nothing may be there that the build's record lacks.
    fn check_can_apply(&self, id: &PlanId, build: &Build) -> Result<()> {
        self.check_not_building(id)?;
        if dunce::canonicalize(&build.worktree).is_ok_and(|worktree| self.cwd.starts_with(worktree)) {
            return Err(usage("this directory is the build's own worktree", "run `planx apply` in your own checkout"));
        }
        let Some(changed) = self.changed_by_hand(id, build)? else { return Ok(()) };
        let paths = self.paths_between(build, &changed)?;
        Err(failure(
            format!(
                "nothing was changed, because the build's worktree has new changes in {}",
                if paths.is_empty() { "its history" } else { &paths }
            ),
            format!("`planx changes {id}` adds them to the build and shows them; then apply"),
        ))
    }

    /// Makes one commit on the current branch from the build, less the files that were rejected.
    pub fn apply(&self, plan: &Plan) -> Result<Applied> {
        let (build, repo) = (self.existing_build(&plan.id)?, &self.store.repo);
        self.check_can_apply(&plan.id, &build)?;
        let changes = self.changes_of_build(&plan.id, &build)?;
        let (rejected, version) = (changes.rejected()?, plan.version(build.version).unwrap_or(plan.latest()));
        let open = changes.desk.brief()?.code_requests().filter(|thread| !thread.rejects_file()).count();
        let (done, total) = crate::review::progress(&self.tasks(plan, &self.store.document(version)?)?);
        let warnings = [
            (0 < done && done < total)
                .then(|| format!("Only {done} of the plan's {total} tasks had been marked as done.")),
            self.unfinished_build(&plan.id),
            (open > 0).then(|| format!("The code still had {} open.", count(open, "comment"))),
        ];
        let warnings = warnings.into_iter().flatten().collect();
        let kept = changes.without(&rejected);
        if kept.is_empty() && !rejected.is_empty() {
            let hint = format!("take one back with `planx changes {} --keep FILE`", plan.id);
            return Err(failure("every file of the build is rejected", hint));
        }
        if kept.is_empty() {
            return Err(failure(
                "the build has no changes to apply",
                format!("build again, or remove it with `planx build {} --discard`", plan.id),
            ));
        }
        let approval = if plan.is_approved(version) { "approved " } else { "" };
        let message = format!(
            "{}\n\nBuilt from the {approval}plan, changing {}.\n\n{IMPLEMENTS}: {} {}\n",
            one_line(&version.title, 72),
            count(kept.len(), "file"),
            plan.id,
            version.name()
        );
        let commit = repo.land(
            build.base,
            self.store.repo.scratch_commit(build.base, repo.tree_with(build.base, &kept)?)?,
            &build.worktree,
            &message,
        )?;
        self.record(plan, version, Action::Built { commit: Some(commit) })?;
        self.remove_build(&plan.id, &build)?;
        Ok(Applied {
            warnings,
            commit,
            version: version.clone(),
            files: kept.into_iter().map(|file| file.path).collect(),
            rejected,
        })
    }
}
