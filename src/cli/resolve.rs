use super::Context;
use crate::api::threads::Resolved;
use crate::review::session::{Command, Session};
use anyhow::Result;

/// Mark a comment as settled
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// A comment's id, or the start of it
    comment: String,
    /// Open it again
    #[arg(long)]
    reopen: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let to = self.comment;
        let command = if self.reopen { Command::Reopen { to } } else { Command::Resolve { to } };
        let verb = if self.reopen { "Reopened" } else { "Resolved" };
        let outcome = Session::briefly(&workspace, &self.id)?.run_on("latest", command)?;
        cx.warn_all(&outcome.notices);
        let id = outcome.thread.unwrap_or_default();
        cx.report(Resolved { id: &id, resolved: !self.reopen }, &format!("{verb} {id}."))
    }
}
