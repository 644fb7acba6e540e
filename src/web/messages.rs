//! What the live page and its server say to each other.

use super::view::{LabelView, PlanView, View};
use crate::plan::ObjectId;
use crate::review::Summary;
use crate::review::session::{Command, Seen};
use serde::{Deserialize, Serialize};

/// Which view the page asks for.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ViewQuery {
    pub version: Option<String>,
    /// A version, `none`, or nothing for the one that the user read last.
    pub base: Option<String>,
    /// The digest of the text on screen, to be given that text again even if it has since been edited.
    pub held: Option<String>,
}

/// The answer to the page's poll.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Pulse {
    /// Counts up whenever there is something new to show.
    pub stamp: u32,
    /// The agent that is waiting for a decision.
    pub waiting: Option<String>,
    /// Why there is nothing left to review.
    pub gone: Option<String>,
}

/// What only a page with a server has.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Live {
    pub pulse: Pulse,
    /// The first decision ends the review.
    pub once: bool,
    pub is_edited: bool,
    /// The name of the version that an approval would be of.
    pub approval_name: String,
    /// How the text differs by now from the one that the page holds.
    pub text_changes: Option<Vec<String>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PageState {
    pub plan: PlanView,
    pub view: View,
    pub labels: Vec<LabelView>,
    pub can_withdraw: bool,
    pub live: Option<Live>,
}

/// The page has had this version in front of its reader.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Opened {
    pub version: ObjectId,
}

/// What to show before an approval, and the view to approve with once it is shown.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SummaryAnswer {
    pub summary: Summary,
    pub seen: Seen,
}

#[derive(PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CommandRequest {
    /// Made up by the page. A request that is sent again, with the same id, is answered again but not run again.
    pub id: String,
    pub seen: Seen,
    pub command: Command,
}

/// The digests of a text just before and just after a command.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TextDigests {
    pub before: String,
    pub after: String,
}

/// A command that takes a decision to an agent.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Handoff {
    pub label: String,
    pub line: String,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CommandAnswer {
    /// The version to show next, and its name.
    pub commit: ObjectId,
    pub name: String,
    /// The comment or the reply that was written.
    pub id: Option<String>,
    /// None for a command that cannot change the text.
    pub text: Option<TextDigests>,
    pub notices: Vec<String>,
    pub handoffs: Vec<Handoff>,
    /// The agent that took the decision.
    pub sent_to: Option<String>,
    /// The server is about to stop.
    pub is_over: bool,
}
