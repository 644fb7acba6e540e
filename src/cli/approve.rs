use super::context::{keeping, message};
use super::{Context, Named};
use anyhow::Result;
use serde_json::json;

/// Approve exactly this version
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    /// Words for the builder; `-` reads them from standard input
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let (app, text) = (cx.app()?, message(self.message.as_deref())?);
        let (plan, version) = self.named.find(&app)?;
        let agent = keeping(&text, app.approve(&plan, &version, &text))?.event.by.agent;
        // The edits of a review that was killed have just become a version.
        let plan = app.load(&plan.id)?;
        let (id, name, head) = (&plan.id, version.name(), plan.head_of(&version));
        app.after_approval(&plan, &version).iter().for_each(|said| cx.warn(said));
        if head.commit != version.commit {
            cx.warn(&format!("A newer version exists, {}, and this does not approve it.", head.name()));
        }
        let said = match &agent {
            Some(agent) => {
                format!("Recorded that {agent} approves {id} {name}. Only a person's approval makes it approved.")
            }
            None => format!("Approved {id} {name} ({}).", version.commit.short()),
        };
        cx.report(json!({"plan_id": id, "version": version.number, "commit": version.commit, "agent": agent}), &said)
    }
}
