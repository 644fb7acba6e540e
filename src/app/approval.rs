//! An approval covers the text, and what had been said about it by then. What other people add later is no part of it.

use super::App;
use super::comments::tidy;
use crate::plan::{Action, Noted, Plan, Version};
use crate::store::Tips;
use crate::text::{count, one_line};
use anyhow::Result;
use std::collections::BTreeSet;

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

    /// The plan without what has come from other people since this clone last approved `version`, and a sentence
    /// about that if it bears on the version.
    pub fn as_approved(&self, plan: &Plan, version: &Version) -> Result<(Plan, Option<String>)> {
        let mut approved = plan.clone();
        let Some(approval) = plan.events_on(version).rfind(|noted| plan.is_own_approval(noted)) else {
            return Ok((approved, None));
        };
        let is_others = |noted: &Noted| {
            noted.event.by.author != approval.event.by.author && could_steer_a_build(&noted.event.action)
        };
        if !plan.events.iter().any(is_others) {
            return Ok((approved, None));
        }
        // The order of events cannot tell, because one that was made earlier may have been pulled later.
        let notes = self.store.notes_when_approved(&plan.id, approval);
        let tips = self.store.tips(&plan.id)?.map(|tips| Tips { notes, ..tips });
        let then = tips.map(|tips| self.store.load_at(&plan.id, tips)).transpose()?;
        let known: BTreeSet<&str> = then.iter().flat_map(|then| &then.events).map(|noted| &*noted.event.id).collect();
        let late: Vec<Noted> = approved
            .events
            .extract_if(.., |noted| is_others(noted) && !known.contains(&*noted.event.id))
            .filter(|noted| plan.position(noted.on) <= plan.position(version.commit))
            .collect();
        let names = Vec::from_iter(BTreeSet::from_iter(late.iter().map(|noted| noted.event.by.name())));
        let said = (!late.is_empty()).then(|| {
            format!(
                "Left out of a build: {} from {} that came after the approval. To take everything in, approve {} again.",
                count(late.len(), "remark"),
                one_line(&names.join(", "), 120),
                version.name()
            )
        });
        Ok((approved, said))
    }
}
