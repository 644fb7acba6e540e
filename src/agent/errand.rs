//! What an agent is sent off to do, and the first prompt that says so.

use super::Vendor;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Errand {
    Revise,
    Execute,
}

impl Errand {
    /// The name of both the skill's branch and the planx command.
    pub fn name(self) -> &'static str {
        match self {
            Errand::Revise => "revise",
            Errand::Execute => "execute",
        }
    }
}

/// The prompt as `vendor` needs it spelt. An unknown agent gets the usual slash command.
pub fn prompt(vendor: Option<Vendor>, errand: Errand, plan: &str, version: &str) -> String {
    let command = format!("planx {} {plan} {version}", errand.name());
    match (vendor.map_or(Some('/'), |vendor| vendor.facts().skill_sigil), errand) {
        (Some(sigil), _) => format!("{sigil}{command}"),
        (None, Errand::Revise) => format!("Run `{command} --to-file` and revise the plan as its output says."),
        (None, Errand::Execute) => format!("Run `{command}` and build the plan as its output says."),
    }
}
