//! A scratch repository with one plan that has been through a round of review.

use crate::agent::Caller;
use crate::capture::{self, Capture};
use crate::git::Repo;
use crate::plan::{LineRange, PlanId};
use crate::review::session::{Anchor, Command, Session};
use crate::workspace::Workspace;
use anyhow::Result;
use std::path::Path;

const FIRST: &str = include_str!("../fixtures/demo/v1.md");
const SECOND: &str = include_str!("../fixtures/demo/v2.md");

/// The words commented on, a label, the comment, and the agent's answer.
const REVIEW: [(&str, &str, &str, &str); 3] = [
    ("| 4xx", "question", "Is 429 really final?", ""),
    ("worker's memory", "", "A deploy would lose them all.", "They are rows in Postgres now."),
    ("Email the customer", "remove", "", "Removed."),
];

pub fn demo(dir: &Path) -> Result<(Workspace, PlanId)> {
    Repo::create(dir)?;
    let person = Workspace::open(dir)?.acting_as(None);
    let agent = Workspace::open(dir)?.acting_as(Some(Caller { agent: "agent".into(), ..Caller::default() }));
    let id = capture::store_version(
        &agent,
        Capture { text: FIRST.into(), name: Some("webhook-retries".into()), ..Capture::default() },
    )?
    .id;
    let mut answers = Vec::new();
    for (words, label, text, answer) in REVIEW {
        let line = FIRST.lines().take_while(|line| !line.contains(words)).count();
        let anchor = Some(Anchor::lines(LineRange::of(line..line + 1)));
        let label = (!label.is_empty()).then(|| label.to_owned());
        let command = Command::Comment { text: text.into(), label, anchor };
        let comment = Session::briefly(&person, id.as_str())?.run_on("latest", command)?;
        answers.push((comment.id.unwrap_or_default(), answer));
    }
    capture::store_version(
        &agent,
        Capture { text: SECOND.into(), plan_id: Some(id.to_string()), ..Capture::default() },
    )?;
    for (to, answer) in answers.into_iter().filter(|(_, answer)| !answer.is_empty()) {
        let command = Command::Reply { to, text: answer.into(), resolve: false };
        Session::briefly(&agent, id.as_str())?.run_on("latest", command)?;
    }
    // The demo opens as if its reader had reviewed the first version.
    person.store.mark_seen([person.load(&id)?.versions[0].commit]);
    Ok((person, id))
}
