//! Commands that end a review: approving, withdrawing an approval, and sending the plan back.

use super::{Outcome, Seen, Session};
use crate::plan::{Action, Decision, State, Version, VersionEvent};
use crate::problem::usage;
use crate::review::Contents;
use crate::review::approved;
use crate::review::briefing;
use crate::review::handoff;
use crate::review::handoff::Exit;
use crate::review::remark::tidy;
use anyhow::{Context, Result};

impl Session<'_> {
    /// Stores the review so far. In a terminal the approval itself stays in the journal, so that it can be undone.
    pub(super) fn approve(&mut self, seen: &Seen, version: Version, text: &str) -> Result<Outcome> {
        let text = tidy(text, true)?;
        self.check_text_seen(seen, &version)?;
        if !self.me.is_person() {
            // An agent's verdict is stored as the agent's. It covers nothing, and makes nothing approved.
            let version = self.finish(&version, true)?;
            self.add(vec![VersionEvent::new(version.commit, self.me.clone(), Action::Approve { text, covers: None })])?;
            return Ok(Outcome::on(version));
        }
        let contents = self.contents(seen, &version)?;
        self.check_summary_seen(seen, &version, &contents)?;
        // These two are taken before anything is written, because a write also reads what has arrived since.
        let mut covers = contents.coverage(&self.plan, &version, &self.me);
        let tips = self.tips;
        self.remove_strike_outs(&version, &contents)?;
        // Another open review's comments were shown too, and the approval must not outlive them.
        self.workspace.store.append(&self.plan.id, &self.others.events)?;
        let approved = self.finish(&version, true)?;
        self.resolve_strike_outs(&approved, &contents)?;
        covers.tree = approved.tree;
        let approval =
            VersionEvent::new(approved.commit, self.me.clone(), Action::Approve { text, covers: Some(covers) });
        let hash = self.plan.hash_of(&approval).context("the approved version is gone")?;
        let private_pins = contents.pins(false).cloned().collect();
        let record = self.workspace.store.record_approval(&self.plan.id, &approval, hash, tips, private_pins)?;
        self.stored.add_own_approvals([record]);
        self.add(vec![approval])?;
        Ok(Outcome::on(approved))
    }

    fn remove_strike_outs(&mut self, version: &Version, contents: &Contents) -> Result<()> {
        if contents.strike_outs.taken_out.is_empty() {
            return Ok(());
        }
        let text = contents.strike_outs.document.text();
        if text.trim().is_empty() {
            return Err(usage("the whole plan is struck out, so there is nothing to approve", "send it back instead"));
        }
        self.set_text(version, text)
    }

    /// Resolves the strike-outs that `approved` has carried out. One with words of its own still asks for those.
    fn resolve_strike_outs(&mut self, approved: &Version, contents: &Contents) -> Result<()> {
        let mut resolutions = Vec::new();
        for thread in contents.strike_outs.taken_out.iter().filter(|thread| thread.comment.text.is_empty()) {
            resolutions.push(VersionEvent::new(approved.commit, self.me.clone(), thread.resolution(true)));
        }
        if !resolutions.is_empty() {
            self.add(resolutions)?;
            self.finish(approved, true)?;
        }
        Ok(())
    }

    fn own_approvals(&self, version: &Version) -> impl Iterator<Item = &Decision> + use<'_> {
        let me = &self.me;
        let approvals = self.plan.decisions_on(version).filter(|decision| decision.approves);
        approvals.filter(move |approval| approval.is_own || approval.by == *me)
    }

    pub fn can_withdraw(&self, version: &Version) -> bool {
        self.me.is_person() && self.own_approvals(version).next().is_some()
    }

    pub(super) fn withdraw(&mut self, version: Version) -> Result<Outcome> {
        if !self.me.is_person() {
            return Err(usage("an agent cannot withdraw an approval", "ask the user to"));
        }
        let own = self.own_approvals(&version);
        let withdrawal =
            |to: &String| VersionEvent::new(version.commit, self.me.clone(), Action::Withdraw { to: to.clone() });
        let events: Vec<VersionEvent> = own.map(|approval| withdrawal(&approval.id)).collect();
        if events.is_empty() {
            let hint = match self.plan.approved() {
                Some(approved) => format!("your approval is of {}", approved.name()),
                None => format!("`planx status {}` says where the plan stands", self.plan.id),
            };
            return Err(usage(format!("you have no approval of {} to withdraw", version.name()), hint));
        }
        self.add(events)?;
        Ok(Outcome::on(version))
    }

    pub(super) fn request_changes(&mut self, seen: &Seen, version: Version) -> Result<Outcome> {
        self.check_text_seen(seen, &version)?;
        let mut actions = vec![Action::Review];
        if self.me.is_person() && self.asks_for_changes(&version)? {
            actions.push(Action::Reject { text: String::new() });
        }
        self.add(
            actions.into_iter().map(|action| VersionEvent::new(version.commit, self.me.clone(), action)).collect(),
        )?;
        self.finish(&version, false).map(Outcome::on)
    }

    pub(super) fn hand_over(&mut self, seen: &Seen, version: Version) -> Result<Outcome> {
        self.check_text_seen(seen, &version)?;
        // The brief must not call the version unreviewed.
        if !self.plan.snapshot().was_reviewed(version.commit) {
            self.add(vec![VersionEvent::new(version.commit, self.me.clone(), Action::Review)])?;
        }
        self.finish(&version, true).map(Outcome::on)
    }

    /// Whether a revision of the text on screen would have anything to do.
    pub fn asks_for_changes(&self, version: &Version) -> Result<bool> {
        briefing::is_asked(self.workspace, &self.plan, version, self.edited(version))
    }

    /// Whether the text on screen is approved.
    pub fn is_approved(&self, version: &Version) -> bool {
        self.plan.is_approved(version) && self.edited(version).is_none()
    }

    /// The state of the text on screen. Edits make a text that nobody has approved or built.
    pub fn state_of(&self, version: &Version) -> State {
        if self.edited(version).is_some() { State::ChangesRequested } else { self.plan.state_of(version) }
    }

    /// Whether approving the text on screen would do anything: take in more, or answer an agent that is waiting.
    pub fn has_more_to_approve(&self, version: &Version) -> Result<bool> {
        if !self.is_approved(version) || self.waiting_agent().is_some() {
            return Ok(true);
        }
        Ok(approved::as_approved(self.workspace, &self.plan, version)?.left_out.is_some())
    }

    /// The hand-off list, and whether the review asks for a revision.
    pub fn exits(&self, version: &Version) -> Result<(Vec<Exit>, bool)> {
        let is_asked = self.asks_for_changes(version)?;
        Ok((handoff::exits(self.workspace, &self.plan, version, &self.coming_name(version), is_asked)?, is_asked))
    }

    pub fn waiting_agent(&self) -> Option<String> {
        self.workspace.store.waiting_agent(&self.plan.id)
    }
}
