//! A scratch repository with one plan that has been through a round of review.

use super::{App, Capture, Remark};
use crate::agent::Caller;
use crate::config::Config;
use crate::git::Repo;
use crate::plan::{LineRange, PlanId};
use anyhow::Result;
use std::path::Path;

const FIRST: &str = include_str!("../../fixtures/demo/v1.md");
const SECOND: &str = include_str!("../../fixtures/demo/v2.md");

/// The words commented on, a label, the comment, and the agent's answer.
const REVIEW: [(&str, &str, &str, &str); 3] = [
    ("| 4xx", "question", "Is 429 really final?", ""),
    ("worker's memory", "", "A deploy would lose them all.", "They are rows in Postgres now."),
    ("Email the customer", "remove", "", ""),
];

pub fn demo(dir: &Path) -> Result<(App, PlanId)> {
    Repo::create(dir)?;
    let person = App::open(dir)?.acting_as(None);
    let agent = App::open(dir)?.acting_as(Some(Caller { agent: "agent".into(), ..Caller::default() }));
    let id =
        agent.capture(Capture { text: FIRST.into(), name: Some("webhook-retries".into()), ..Capture::default() })?.id;
    let mut answers = Vec::new();
    for (words, label, text, answer) in REVIEW {
        let (plan, line) = (person.load(&id)?, FIRST.lines().take_while(|line| !line.contains(words)).count());
        let (label, lines) = (Config::default().label(label).ok(), Some(LineRange::of(line..line + 1)));
        let comment =
            person.comment(&plan, plan.latest(), Remark { text: text.into(), label, lines, ..Remark::default() })?;
        answers.extend((!answer.is_empty()).then_some((comment.event.id, answer)));
    }
    agent.capture(Capture { text: SECOND.into(), plan_id: Some(id.to_string()), ..Capture::default() })?;
    for (comment, answer) in answers {
        agent.reply(&agent.load(&id)?, &comment, answer, false)?;
    }
    Ok((person, id))
}
