use super::Context;
use super::runs::RunOptions;
use crate::api::build::DiscardedBuild;
use crate::build;
use crate::plan::State;
use anyhow::Result;

/// Have an agent build a version in a worktree of its own
///
/// Your files stay untouched until `planx apply`. Run it again to send your comments from `planx changes` to the
/// builder.
#[derive(clap::Args)]
#[command(override_usage = "planx build [OPTIONS] <ID> <VER>\n       planx build [OPTIONS] <ID> --discard")]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// The version to build, such as approved or v3
    #[arg(value_name = "VER", required_unless_present = "discard")]
    version: Option<String>,
    /// The builder: claude, codex, gemini, or an agent in the workflow file
    #[arg(long)]
    agent: Option<String>,
    /// Do not ask before building what is not approved or is already built, or discarding changes made by hand
    #[arg(short, long)]
    yes: bool,
    /// Throw the build away, with its worktree
    #[arg(long)]
    discard: bool,
    #[command(flatten)]
    options: RunOptions,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let Some(typed) = self.version.filter(|_| !self.discard) else {
            let id = workspace.resolve(&self.id)?;
            let commit = super::apply::with_user(cx, self.yes, |user| build::discard(&workspace, &id, user))?;
            let said = format!(
                "Discarded the build of {id}. Until git prunes it, `git show {}` is the commit of its files.",
                commit.short()
            );
            return cx.report(DiscardedBuild { plan_id: &id, discarded: true, commit }, &said);
        };
        let (plan, version) = workspace.version(&self.id, &typed)?;
        cx.confirm(
            &format!("{} {} is not approved in this clone. Build it anyway?", plan.id, version.name()),
            self.yes || plan.is_approved(&version),
        )?;
        if plan.state_of(&version) == State::Built {
            let question = format!(
                "{} {} is already built, and its finished tasks will be skipped. Build it again?",
                plan.id,
                version.name()
            );
            cx.confirm(&question, self.yes)?;
        }
        let job = build::build_job(&workspace, &plan, &version, self.agent, &|warning| cx.warn(warning))?;
        self.options.start(cx, &workspace, job)
    }
}
