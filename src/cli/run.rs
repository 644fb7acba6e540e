use super::Context;
use super::runs::{RunOptions, perform_detached};
use crate::editor::{self, Edited};
use crate::plan::PlanId;
use crate::problem::usage;
use crate::review::work_file::read_text;
use crate::run::{Job, Work, planning};
use crate::workspace::Workspace;
use anyhow::{Context as _, Result};
use std::io::{IsTerminal, stdin};
use std::path::PathBuf;

/// Have agents write a plan, review it and revise it before you read it
///
/// Without a terminal, or with --headless, it exits 0 when the reviewers approve, 3 at the iteration limit, and 1 on
/// failure.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx run \"Add rate limiting to the API\"
  planx run --file task.md --context src/api --headless
  planx run --continue rate-limit")]
pub struct Args {
    /// What to plan [default: from a pipe, else your editor]
    #[arg(group = "task")]
    objective: Vec<String>,
    /// Read the objective from a file
    #[arg(long, value_name = "F", group = "task")]
    file: Option<PathBuf>,
    /// Take up an interrupted run, or put any plan through the reviewers
    #[arg(long = "continue", value_name = "ID", group = "task", conflicts_with = "name")]
    resume: Option<String>,
    /// The id for the new plan
    #[arg(long, value_name = "N")]
    name: Option<String>,
    /// Pin a file, folder, glob or URL, or another plan's context, and give it to the agents
    #[arg(long, value_name = "PATH")]
    context: Vec<String>,
    #[command(flatten)]
    options: RunOptions,
    #[arg(long, hide = true, exclusive = true)]
    perform: Option<String>,
}

const HINT: &str = "say what to plan, as in `planx run \"Add rate limiting\"`";

fn read(source: impl std::io::Read) -> Result<String> {
    read_text(source, "the objective", HINT)
}

impl Args {
    /// The objective, and the editor's file if the user wrote it in an editor.
    fn objective(&self, workspace: &Workspace) -> Result<(String, Option<Edited>)> {
        let mut editors_file = None;
        let text = match (&self.file, self.objective.join(" ")) {
            (Some(file), _) => read(std::fs::File::open(file).with_context(|| file.display().to_string())?)?,
            (_, typed) if !typed.is_empty() && typed != "-" => typed,
            _ if !stdin().is_terminal() => read(stdin())?,
            _ => match editor::edit("", &workspace.editing_folder(None))? {
                editor::Outcome::Edited(edited) => editors_file.insert(edited).text()?,
                editor::Outcome::Unchanged(advice) => return Err(usage("there is no objective", advice)),
            },
        };
        if text.trim().is_empty() {
            return Err(usage("there is no objective", HINT));
        }
        Ok((text, editors_file))
    }

    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?.acting_as(None);
        if let Some(id) = &self.perform {
            return perform_detached(&workspace, id);
        }
        if let Some(name) = &self.name {
            // Refuse a bad name before the user writes an objective.
            _ = PlanId::named(name)?;
        }
        if let [word] = &self.objective[..]
            && PlanId::parse(word).is_ok_and(|id| workspace.has_plan(&id).unwrap_or(false))
        {
            return Err(usage(
                format!("`{word}` is a plan, not an objective"),
                format!("run `planx run --continue {word}`"),
            ));
        }
        let mut editors_file = None;
        let mut job = match &self.resume {
            Some(typed) => planning::continuation(&workspace, typed)?,
            None => {
                let (objective, edited) = self.objective(&workspace)?;
                editors_file = edited;
                let work = Work::Plan { objective: Some(objective), name: self.name, context: Vec::new(), round: 0 };
                Job { work, plan: None, config: None, pack: None, max_rounds: None }
            }
        };
        if let Work::Plan { context, .. } = &mut job.work {
            context.extend(self.context);
        }
        let started = self.options.start(cx, &workspace, job);
        match (editors_file, started) {
            (Some(edited), Err(error)) => Err(error.context(edited.where_kept())),
            (Some(edited), Ok(())) => {
                edited.remove();
                Ok(())
            }
            (None, started) => started,
        }
    }
}
