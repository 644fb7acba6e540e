use super::{Context, Named};
use crate::agent::HandoffKind;
use crate::api::handoff::Handoff;
use crate::review::handoff;
use crate::review::session::{Command, Delivery, Session};
use crate::tui::Departure;
use anyhow::Result;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    Revise,
    Execute,
    /// Return to the session that built the version
    Resume,
}

/// Start an agent on a version, as the review's hand-off list would
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    action: Action,
    /// Print the command, and start nothing
    #[arg(long)]
    print: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let (plan, version) = self.named.find(&workspace)?;
        // With --print or --json the command is only shown, so no review is sent.
        let is_sent_back = matches!(self.action, Action::Revise) && !cx.json && !self.print;
        if is_sent_back {
            let mut review = Session::briefly(&workspace, plan.id.as_str())?;
            let waiting = review.waiting_hook();
            if waiting.is_some() || review.asks_for_changes(&version)? {
                let seen = review.see_now(&version)?;
                cx.warn_all(&review.run(&seen, Command::RequestChanges)?.notices);
            }
            if let Some(hook) = waiting {
                return cx.say(&match review.delivery(&hook, &version, false)? {
                    Delivery::Taken => format!("Sent the review to {}, which was waiting for it.", hook.agent),
                    Delivery::NotTaken(instead) => instead,
                });
            }
        }
        // Ok is a command to start. Err is a line for the user to paste into their agent.
        let hand_off =
            |kind| handoff::handoff(&workspace, &plan, &version, kind).map(|exit| exit.launch.ok_or(exit.line));
        let launch = match self.action {
            Action::Revise => hand_off(HandoffKind::Revise)?,
            Action::Execute => hand_off(HandoffKind::Execute)?,
            Action::Resume => Ok(handoff::resume_build(&workspace, &plan, Some(&version))?),
        };
        if !cx.json && !self.print {
            return cx.depart(launch.map_or_else(Departure::Paste, Departure::Launch));
        }
        match launch {
            Ok(launch) => cx.report(Handoff::launch(&launch), &launch.line_from(&workspace.cwd)),
            Err(line) => cx.report(Handoff::paste(&line, &workspace.cwd), &line),
        }
    }
}
