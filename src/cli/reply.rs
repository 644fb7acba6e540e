use super::context::{Context, keeping, message};
use anyhow::Result;
use serde_json::json;

/// Answer a comment
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// A comment's id, or the start of it
    comment: String,
    /// The answer; `-` reads it from standard input
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: String,
    /// Resolve the comment too
    #[arg(long)]
    resolve: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let (app, text) = (cx.confined_app()?, message(Some(&self.message))?);
        let plan = app.plan(&self.id)?;
        let reply = keeping(&text, app.reply(&plan, &self.comment, &text, self.resolve))?.event;
        let to = reply.action.thread().unwrap_or_default();
        cx.report(json!({"id": reply.id, "comment": to}), &format!("Replied to {to}."))
    }
}
