use super::Context;
use crate::app::{Command, Session};
use anyhow::Result;
use serde_json::json;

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
        let app = cx.app()?;
        let to = self.comment;
        let (command, verb) =
            if self.reopen { (Command::Reopen { to }, "Reopened") } else { (Command::Resolve { to }, "Resolved") };
        let outcome = Session::briefly(&app, &self.id)?.run_on("latest", command)?;
        cx.warn_all(&outcome.notices);
        let id = outcome.thread.unwrap_or_default();
        cx.report(json!({"id": id, "resolved": !self.reopen}), &format!("{verb} {id}."))
    }
}
