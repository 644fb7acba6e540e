//! What an import of a feedback file or a link brought, to tell the user.

use crate::plan::{Action, Event, Plan, PlanId, VersionEvent};
use crate::text::one_line;

/// One thing that a reader said or did.
pub struct Arrival {
    pub plan: PlanId,
    /// The number of the version that it is on.
    pub version: u32,
    version_name: String,
    pub event: Event,
}

impl Arrival {
    pub(super) fn new(plan: &Plan, arrived: &VersionEvent) -> Option<Arrival> {
        let version = plan.version(arrived.on)?;
        Some(Arrival {
            plan: plan.id.clone(),
            version: version.number,
            version_name: version.name(),
            event: arrived.event.clone(),
        })
    }

    /// One line that says who did what. None for an event that says nothing of its own.
    pub fn describe(&self) -> Option<String> {
        let version = format!("{} {}", self.plan, self.version_name);
        let what = match &self.event.action {
            Action::Comment(comment) => {
                let mut what = format!("comments on {version}");
                if !comment.quote.is_empty() {
                    what += &format!(", at \"{}\"", one_line(&comment.quote, 60));
                }
                if let Some(label) = &comment.label {
                    what += &format!(" [{}]", one_line(label, 40));
                }
                if !comment.text.is_empty() {
                    what += &format!(": {}", comment.text);
                }
                what
            }
            Action::Reply { to, text } => format!("replies to {to}: {text}"),
            Action::Reword { to, text } => format!("rewords {to}: {text}"),
            Action::Retract { to } => format!("deletes {to}"),
            Action::Approve { .. } => format!("approves {version}, which does not count as your approval"),
            Action::Withdraw { .. } => format!("withdraws their approval of {version}"),
            _ => return None,
        };
        Some(one_line(&format!("{} {what}", self.event.by.name()), 400))
    }
}
