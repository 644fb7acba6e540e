use super::Context;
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
        let event = app.resolve(&app.plan(&self.id)?, &self.comment, !self.reopen)?.event;
        let (id, verb) = (event.action.thread().unwrap_or_default(), if self.reopen { "Reopened" } else { "Resolved" });
        cx.report(json!({"id": id, "resolved": !self.reopen}), &format!("{verb} {id}."))
    }
}
