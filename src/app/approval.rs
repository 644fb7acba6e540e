//! An approval covers the text, and what had been said about it by then. What other people add later is no part of it.

use super::App;
use super::comments::tidy;
use crate::plan::{Action, Noted, Pin, Plan, Version};
use crate::text::{count, one_line};
use anyhow::Result;
use std::collections::BTreeSet;

pub struct Covered {
    pub plan: Plan,
    /// The shared ones.
    pub pins: Vec<Pin>,
    /// A sentence about what these lack.
    pub left_out: Option<String>,
}

fn could_steer_a_build(action: &Action) -> bool {
    match action {
        Action::Approve { text } | Action::Reject { text } => !text.is_empty(),
        other => matches!(other, Action::Comment(_) | Action::Edit { .. }) || other.thread().is_some(),
    }
}

impl App {
    /// An agent's approval is stored as the agent's, and does not make the version approved.
    pub(super) fn new_approval(&self, plan: &Plan, version: &Version, text: &str) -> Result<Noted> {
        let approval = Noted::new(version.commit, self.actor(), Action::Approve { text: tidy(text, true)? });
        if approval.event.by.agent.is_none() {
            self.store.record_approval(&plan.id, &approval)?;
        }
        Ok(approval)
    }

    pub fn approve(&self, plan: &Plan, version: &Version, text: &str) -> Result<Noted> {
        self.write_one(&plan.id, self.new_approval(plan, version, text)?)
    }

    pub(super) fn as_it_is(&self, plan: &Plan) -> Result<Covered> {
        Ok(Covered { plan: plan.clone(), pins: self.store.shared_pins(&plan.id)?, left_out: None })
    }

    /// The plan without what has come from other people since this clone last approved `version`.
    pub fn as_approved(&self, plan: &Plan, version: &Version) -> Result<Covered> {
        let (id, mut covered) = (&plan.id, self.as_it_is(plan)?);
        let approval = plan.events_on(version).rfind(|noted| plan.is_own_approval(noted));
        // The order of events cannot tell, because one that was made earlier may have been pulled later.
        let Some((me, then)) =
            approval.and_then(|noted| Some((&noted.event.by.author, self.store.tips_when_approved(id, noted)?)))
        else {
            return Ok(covered);
        };
        let is_others = |noted: &Noted| noted.event.by.author != *me && could_steer_a_build(&noted.event.action);
        let before = plan.events.iter().any(is_others).then(|| self.store.load_at(id, then)).transpose()?;
        let known: BTreeSet<&str> = before.iter().flat_map(|plan| &plan.events).map(|noted| &*noted.event.id).collect();
        let late: Vec<Noted> = covered
            .plan
            .events
            .extract_if(.., |noted| is_others(noted) && !known.contains(&*noted.event.id))
            .filter(|noted| plan.position(noted.on) <= plan.position(version.commit))
            .collect();
        let names = Vec::from_iter(BTreeSet::from_iter(late.iter().map(|noted| noted.event.by.name())));
        let remarks = format!("{} from {}", count(late.len(), "remark"), one_line(&names.join(", "), 120));
        let pins = std::mem::replace(&mut covered.pins, self.store.shared_pins_since(id, then.plan, me)?);
        let parts =
            [(!late.is_empty()).then_some(&*remarks), (pins != covered.pins).then_some("changes to the context")];
        let what = Vec::from_iter(parts.into_iter().flatten()).join(" and ");
        covered.left_out = (!what.is_empty()).then(|| {
            format!(
                "Left out of a build: {what} that came after the approval. To take everything in, approve {} again.",
                version.name()
            )
        });
        Ok(covered)
    }
}
