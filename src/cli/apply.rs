use super::Context;
use crate::api::build::AppliedBuild;
use crate::build::{Applied, User, apply};
use crate::text::count;
use anyhow::Result;

/// Commit a build on the current branch, leaving your other work as it is
///
/// The checks run again if they have not passed on exactly what would be committed, and then your commit hooks run.
/// If it fails or is interrupted, run it again.
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// Do not ask when the checks fail, the build is unfinished or of another branch, or a hook changes the commit
    #[arg(short, long)]
    yes: bool,
    /// Skip the pre-commit and commit-msg hooks
    #[arg(long)]
    no_verify: bool,
}

/// Runs a job that may warn and ask. With `yes`, the reason for each question is still said.
pub(super) fn with_user<T>(cx: &Context, yes: bool, job: impl FnOnce(&User) -> T) -> T {
    let confirm = |cause: &str, question: &str| {
        if yes {
            cx.warn(&format!("Warning: {cause}"));
        }
        cx.confirm(&format!("{cause} {question}"), yes)
    };
    job(&User { warn: &|warning| cx.warn(warning), confirm: &confirm })
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let plan = workspace.plan(&self.id)?;
        let Applied { commit, version } =
            with_user(cx, self.yes, |user| apply(&workspace, &plan, self.no_verify, user))?;
        let files = count(commit.files.len(), "file");
        let mut said = format!("Applied {} {} as {}: {files}.", plan.id, version.name(), commit.id.short());
        if !commit.rejected.is_empty() {
            said += &format!(" Left out: {}.", commit.rejected.join(", "));
        }
        let data = AppliedBuild {
            plan_id: &plan.id,
            version: version.number,
            commit: commit.id,
            files: &commit.files,
            rejected: &commit.rejected,
        };
        cx.report(data, &said)
    }
}
