use super::Context;
use super::annotate::Surface;
use crate::api::build::ChangesView;
use crate::build::{self, Changes, changes};
use crate::review::compare;
use crate::review::context::gather;
use crate::workspace::Workspace;
use anyhow::Result;
use std::io::Write;

/// Review a build's code, or with no plan, your uncommitted changes
///
/// In the review, `x` on a file's name rejects the file. Afterwards it prints the feedback for an agent.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx changes rate-limit
  planx changes rate-limit --on src/limit.rs:40 -m \"Handle the overflow\"
  planx changes rate-limit --reject Cargo.lock")]
pub struct Args {
    /// The plan whose build to review [default: what is not committed]
    id: Option<String>,
    /// Comment on these lines, or on a file
    #[arg(long, value_name = "FILE[:A[-B]]", requires = "message")]
    on: Option<String>,
    /// The comment
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true, requires = "on")]
    message: Option<String>,
    /// Leave this file out of `planx apply`
    #[arg(long, value_name = "FILE")]
    reject: Vec<String>,
    /// Take a rejection back
    #[arg(long, value_name = "FILE")]
    keep: Vec<String>,
    /// Print a unified diff, without the rejected files
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    surface: Surface,
}

fn print_patch(cx: &mut Context, workspace: &Workspace, changes: &Changes) -> Result<()> {
    for edit in &changes.submodule_edits {
        cx.warn(&format!("Warning: the patch lacks {}, which is inside a submodule.", edit.path));
    }
    let patch = changes::patch(workspace, changes)?;
    if cx.is_terminal {
        return cx.verbatim(&String::from_utf8_lossy(&patch));
    }
    Ok(cx.out.write_all(&patch)?)
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let id = self.id.map(|typed| workspace.resolve(&typed)).transpose()?;
        let changes = changes::changes(&workspace, id.as_ref())?;
        if self.plain {
            return print_patch(cx, &workspace, &changes);
        }
        let build = id.as_ref().and_then(|id| build::record_of(&workspace, id));
        let outside = build.as_ref().map(|build| changes::outside_build(&workspace, build)).transpose()?.flatten();
        if changes.shown().is_empty() && !cx.json {
            if let Some(outside) = &outside {
                cx.warn(outside);
            }
            return cx.say("There are no changes.");
        }
        if let Some((place, text)) = self.on.as_deref().zip(self.message) {
            let (file, lines) = super::comment::file_and_lines(place);
            changes.comment(&gather::path_from_top(&workspace, file)?, lines, &text, None)?;
        }
        for file in &self.reject {
            changes.set_rejected(&gather::path_from_top(&workspace, file)?, true)?;
        }
        for file in &self.keep {
            changes.set_rejected(&gather::path_from_top(&workspace, file)?, false)?;
        }
        let wants_review = self.on.is_none() && self.reject.is_empty() && self.keep.is_empty();
        if wants_review && !self.surface.review(cx, &changes.scratch)? && !cx.json {
            let plan = changes.scratch.workspace.load(&changes.scratch.id)?;
            cx.print_view(&compare::diff_view(&changes.scratch.workspace, &plan, changes.scratch.compared(&plan)?)?)?;
        }
        let brief = changes.scratch.brief()?;
        if cx.json {
            return cx.print_json(&ChangesView::new(&changes.shown(), &changes.rejected()?, &brief));
        }
        let feedback = brief.code_feedback();
        if !feedback.is_empty() {
            let owner = id.as_ref().map_or("changes", |id| id.as_str());
            cx.tell(&workspace, owner, &format!("\n## Review of the changes\n{feedback}"))?;
        } else if id.is_none() {
            cx.say("There is no feedback on the changes.")?;
        }
        if let Some((id, build)) = id.zip(build) {
            let version = workspace.load(&id)?.version(build.version).map(|version| version.name()).unwrap_or_default();
            let again = if feedback.is_empty() {
                String::new()
            } else {
                format!("`planx build {id} {version}` sends this to the builder. ")
            };
            cx.out.flush()?;
            let warnings: String =
                outside.into_iter().chain(build::unfinished_build(&workspace, &id)).map(|text| text + " ").collect();
            cx.warn(&format!("\n{warnings}{again}`planx apply {id}` commits the build."));
        }
        Ok(())
    }
}
