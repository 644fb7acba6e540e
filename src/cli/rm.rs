use super::Context;
use crate::api::removal::Removed;
use crate::catalog::history;
use crate::sync::push;
use anyhow::Result;

/// Move a plan to this clone's trash, or take credentials out of it
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Remove every ref to it, with no way back
    #[arg(long)]
    purge: bool,
    /// Withdraw it from this remote too [default: origin]
    #[arg(long, value_name = "R")]
    remote: Option<Option<String>>,
    /// Keep the plan and its review, and blank out what looks like a credential in history that has not been shared
    #[arg(long, conflicts_with_all = ["purge", "remote"])]
    secrets: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        if self.secrets {
            return super::rm_secrets::run(cx, &self.id, self.yes);
        }
        let workspace = cx.workspace()?;
        let mut said = Vec::new();
        let id = if self.purge || self.remote.is_some() {
            history::resolve_removed(&workspace, &self.id)?
        } else {
            workspace.resolve(&self.id)?
        };
        if self.purge {
            cx.confirm(&format!("Remove {id} and its review for good?"), self.yes)?;
        }
        if let Some(remote) = &self.remote {
            cx.confirm(&format!("Withdraw {id} from the remote, for everyone?"), self.yes)?;
            let remote = push::withdraw(&workspace, &id, remote.as_deref())?;
            said.push(format!("Withdrew {id} from {remote}. Clones that pulled it still have it."));
        }
        if self.purge {
            history::purge(&workspace, &id)?;
            said.push(format!("Purged {id}. Its objects stay in the git directory until `git gc --prune=now`."));
        } else if workspace.has_plan(&id)? {
            history::remove(&workspace, &id)?;
            said.push(format!("Moved {id} to the trash. `planx restore {id}` brings it back."));
        }
        cx.report(Removed { plan_id: &id, purged: self.purge, withdrawn: self.remote.is_some() }, &said.join("\n"))
    }
}
