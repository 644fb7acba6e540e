use super::Context;
use crate::api::history::{self, DeletedBranch};
use crate::catalog;
use anyhow::Result;

/// List a plan's named alternatives
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// Forget this name; its versions keep their numbers
    #[arg(long, value_name = "NAME")]
    delete: Option<String>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let plan = workspace.plan(&self.id)?;
        if let Some(name) = self.delete {
            catalog::history::delete_branch(&workspace, &plan, &name)?;
            let deleted = DeletedBranch { plan_id: &plan.id, deleted: &name };
            return cx.report(deleted, &format!("Deleted the branch {name}."));
        }
        if cx.json {
            return cx.print_json(&history::branches(&plan));
        }
        let branches = plan.branches();
        if branches.is_empty() {
            cx.warn(&format!("No branches. Make one with `planx capture FILE --plan-id {} --branch NAME`.", plan.id));
        }
        for (name, head) in branches {
            cx.say(&format!("{name}  {}  {}", head.name(), head.title))?;
        }
        Ok(())
    }
}
