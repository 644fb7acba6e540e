use super::context::{Context, keep_text_on_failure, message};
use crate::api::threads::Replied;
use crate::review::session::{Command, Session};
use anyhow::Result;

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
        let workspace = cx.confined_workspace()?;
        let text = message(Some(&self.message))?;
        let command = Command::Reply { to: self.comment, text: text.clone(), resolve: self.resolve };
        let outcome = keep_text_on_failure(&text, Session::briefly(&workspace, &self.id)?.run_on("latest", command))?;
        cx.warn_all(&outcome.notices);
        let to = outcome.thread.unwrap_or_default();
        cx.report(Replied { id: outcome.id.as_deref(), comment: &to }, &format!("Replied to {to}."))
    }
}
