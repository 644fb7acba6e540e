//! What an import of a feedback file or a link brought, to tell the user.

use crate::plan::{Action, Plan, VersionEvent};
use crate::text::one_line;

/// One line that says who did what. None for an event that says nothing of its own.
pub(super) fn describe(plan: &Plan, arrived: &VersionEvent) -> Option<String> {
    let version = format!("{} {}", plan.id, plan.version(arrived.on)?.name());
    let what = match &arrived.event.action {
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
    Some(one_line(&format!("{} {what}", arrived.event.by.name()), 400))
}
