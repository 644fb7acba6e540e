use super::Context;
use anyhow::Result;
use serde_json::json;

/// Move a plan to this clone's trash
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Remove every ref to it, with no way back, as for a plan that held a secret
    #[arg(long)]
    purge: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let app = cx.app()?;
        let id = if self.purge { app.resolve_for_purge(&self.id)? } else { app.store.resolve(&self.id)? };
        let said = if self.purge {
            cx.confirm(&format!("Remove {id} and its review for good?"), self.yes)?;
            app.purge(&id)?;
            format!("Purged {id}. Its objects stay in the git directory until `git gc --prune=now`.")
        } else {
            app.remove(&id)?;
            format!("Moved {id} to the trash. `planx restore {id}` brings it back.")
        };
        cx.report(json!({"plan_id": id, "purged": self.purge}), &said)
    }
}
