use super::Context;
use super::diff::View;
use crate::plan::PlanId;
use crate::problem::usage;
use anyhow::Result;

pub const NAME: &str = "review";

/// Open a plan's review, as `planx ID` does
///
/// If a stored plan has the id `review`, then `planx review` alone or followed by one of its versions opens that plan.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx review
  planx review rate-limit
  planx review rate-limit v1 v3 --web")]
pub struct Args {
    /// A plan's id, or a unique part of it [default: pick one from the list]
    id: Option<String>,
    #[command(flatten)]
    view: View,
}

impl Args {
    pub fn run(mut self, cx: &mut Context) -> Result<()> {
        if self.is_plan_named_review(cx)? {
            self.view.b = self.view.a.take();
            self.view.a = self.id.replace(NAME.into());
        }
        match &self.id {
            Some(id) => self.view.show(cx, id),
            None if self.view.needs_a_plan() => {
                Err(usage("no plan is named", "name one, as in `planx review ID`; `planx list` shows them"))
            }
            None => super::list::pick(cx),
        }
    }

    /// Whether the command line reads as `planx ID [A] [B]`, for a stored plan that has this command's name.
    fn is_plan_named_review(&self, cx: &Context) -> Result<bool> {
        if self.view.b.is_some() {
            return Ok(false);
        }
        let workspace = cx.workspace()?;
        let Some(id) = workspace.find(PlanId::parse(NAME)?)? else {
            return Ok(false);
        };
        let Some(word) = &self.id else {
            return Ok(true);
        };
        // A plan that cannot be read must not keep the command from opening the others.
        Ok(workspace.load(&id).is_ok_and(|plan| plan.select(word).is_ok()))
    }
}
