//! What a plan is handed to an agent for, and the first prompt that says so.

use super::Vendor;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HandoffKind {
    Revise,
    Execute,
}

impl HandoffKind {
    /// The name of both the skill's branch and the planx command.
    pub fn name(self) -> &'static str {
        match self {
            HandoffKind::Revise => "revise",
            HandoffKind::Execute => "execute",
        }
    }
}

/// The prompt as `vendor` needs it spelt. An unknown agent gets the usual slash command.
pub fn prompt(vendor: Option<Vendor>, kind: HandoffKind, plan: &str, version: &str) -> String {
    let command = format!("planx {} {plan} {version}", kind.name());
    match (vendor.map_or(Some('/'), |vendor| vendor.facts().skill_sigil), kind) {
        (Some(sigil), _) => format!("{sigil}{command}"),
        (None, HandoffKind::Revise) => format!("Run `{command} --to-file` and revise the plan as its output says."),
        (None, HandoffKind::Execute) => format!("Run `{command}` and build the plan as its output says."),
    }
}
