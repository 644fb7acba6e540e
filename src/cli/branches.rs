use super::Context;
use anyhow::Result;
use serde_json::{Value, json};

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
        let app = cx.app()?;
        let plan = app.plan(&self.id)?;
        if let Some(name) = self.delete {
            app.delete_branch(&plan, &name)?;
            return cx.report(json!({"plan_id": plan.id, "deleted": name}), &format!("Deleted the branch {name}."));
        }
        let branches = plan.branches();
        if cx.json {
            let entries = branches
                .iter()
                .map(|(name, head)| json!({"name": name, "version": head.number, "commit": head.commit}));
            return cx.print_json(&entries.collect::<Value>());
        }
        if branches.is_empty() {
            cx.warn(&format!("No branches. Make one with `planx capture FILE --plan-id {} --branch NAME`.", plan.id));
        }
        branches.iter().try_for_each(|(name, head)| cx.say(&format!("{name}  {}  {}", head.name(), head.title)))
    }
}
