use super::context::{keep_text_on_failure, message};
use super::{Context, Named};
use crate::api::approval::{Approved, Withdrawn};
use crate::exchange::export::obsidian;
use crate::review::session::{Command, Session};
use anyhow::Result;
use std::io::{IsTerminal, Write, stdin};

/// Approve exactly this version, with the comments and pins that it lists
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    /// Words for the builder; `-` reads them from standard input
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// End your approval
    #[arg(long, conflicts_with = "message")]
    withdraw: bool,
    /// On a terminal, do not ask after listing what goes with the text
    #[arg(short, long)]
    yes: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let mut review = Session::briefly(&workspace, &self.named.id)?;
        if self.withdraw {
            let version = review.run_on(&self.named.version, Command::Withdraw)?.version;
            let said = format!("Withdrew your approval of {} {}.", review.plan.id, version.name());
            let withdrawn = Withdrawn { plan_id: &review.plan.id, version: version.number, withdrawn: true };
            return cx.report(withdrawn, &said);
        }
        let text = message(self.message.as_deref())?;
        let named = review.plan.select(&self.named.version)?.clone();
        let seen = review.see_now(&named)?;
        let (summary, seen) = review.summary(&seen)?;
        let agent = review.actor().agent.clone();
        if agent.is_none() && !summary.items.is_empty() && !cx.json {
            cx.say(&summary.describe())?;
            cx.out.flush()?;
            let is_asked = cx.is_terminal && stdin().is_terminal() && !self.yes;
            cx.confirm(&format!("Approve {}?", summary.version), !is_asked)?;
        }
        let version = keep_text_on_failure(&text, review.run(&seen, Command::Approve { text: text.clone() }))?.version;
        let plan = &review.plan;
        let id = &plan.id;
        let name = version.name();
        if let Some(said) = obsidian::after_approval(&workspace, plan, &version) {
            cx.warn(&said);
        }
        if plan.head_of(&version).commit != version.commit {
            cx.warn(&format!(
                "A newer version exists, {}, and this does not approve it.",
                plan.head_of(&version).name()
            ));
        }
        let said = match &agent {
            Some(agent) => {
                format!("Recorded that {agent} approves {id} {name}. Only a person's approval makes it approved.")
            }
            None if version.commit != named.commit => {
                format!(
                    "Approved {id} {name} ({}): {} without what was struck out.",
                    version.commit.short(),
                    named.name()
                )
            }
            None => format!("Approved {id} {name} ({}).", version.commit.short()),
        };
        let approved = Approved {
            plan_id: id,
            version: version.number,
            commit: version.commit,
            agent: agent.as_deref(),
            summary: &summary.items,
        };
        cx.report(approved, &said)
    }
}
