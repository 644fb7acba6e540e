//! `list`.

use crate::catalog::listing::Listed;
use crate::plan::{PlanId, State, WaitingOn};
use jiff::Timestamp;
use serde::Serialize;
use std::borrow::Cow;

#[derive(Serialize)]
pub struct ListEntry<'a> {
    pub id: &'a PlanId,
    pub title: &'a str,
    /// The directory that the plan was written in.
    pub cwd: Cow<'a, str>,
    pub created: Timestamp,
    pub updated: Timestamp,
    /// The number of the latest version.
    pub latest: u32,
    /// The last time that a build was started.
    pub executed: Option<Execution<'a>>,
    pub state: State,
    pub waiting_on: WaitingOn,
    pub author: &'a str,
    /// The user has not read the latest version.
    pub unseen: bool,
    /// A remote has the plan.
    pub shared: bool,
    /// This clone has something that was not pushed. True of any plan that is not shared.
    pub unpushed: bool,
}

#[derive(Serialize)]
pub struct Execution<'a> {
    pub version: u32,
    pub at: Timestamp,
    pub agent: Option<&'a str>,
}

pub fn list(plans: &[Listed]) -> Vec<ListEntry<'_>> {
    plans.iter().map(ListEntry::new).collect()
}

impl<'a> ListEntry<'a> {
    fn new(listed: &'a Listed) -> Self {
        let summary = &listed.summary;
        let executed = summary.executed.as_ref().map(|(version, at, agent)| Execution {
            version: *version,
            at: timestamp(*at),
            agent: agent.as_deref(),
        });
        ListEntry {
            id: &summary.id,
            title: &summary.title,
            cwd: listed.cwd.to_string_lossy(),
            created: timestamp(summary.created),
            updated: timestamp(summary.updated),
            latest: summary.latest,
            executed,
            state: summary.state,
            waiting_on: summary.state.waiting_on(!listed.is_others),
            author: &summary.author,
            unseen: listed.is_unseen,
            shared: listed.is_unpushed.is_some(),
            unpushed: listed.is_unpushed.unwrap_or(true),
        }
    }
}

fn timestamp(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}
