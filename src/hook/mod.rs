//! The plan-mode hook: store the plan that an agent proposes, and hold the agent until a person has reviewed it.

pub mod answer;

use crate::agent::hook::Proposal;
use crate::capture::{self, Capture, Captured};
use crate::document::{Document, clean};
use crate::plan::{Plan, PlanId, Told, Version};
use crate::review::{Brief, Task, amendment, briefing, journal};
use crate::store::{Exchange, Receipt, Waiting};
use crate::workspace::Workspace;
use anyhow::Result;
use rustc_hash::FxHashSet;
use serde_json::Value;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(100);
/// Comments made on the command line have no "send" step. Send them once none has been added for this long.
const QUIET: Duration = Duration::from_secs(3);

pub enum Verdict {
    Approved(Brief),
    Changes(Brief),
    /// Nobody decided, which leaves the question to the agent's own dialog.
    Undecided,
}

/// A verdict that the agent has yet to be told. Reviews see the agent as waiting until this is answered or dropped.
pub struct Decided {
    verdict: Verdict,
    /// How many of the plan's events it takes in. None if the wait ended without a verdict.
    told: Option<usize>,
    plan: PlanId,
    waiting: Waiting,
}

impl Decided {
    /// Gives the answer to `send`. Only once that has succeeded does the agent count as told.
    pub fn answer(
        self,
        workspace: &Workspace,
        proposal: &Proposal,
        send: impl FnOnce(&Value) -> Result<()>,
    ) -> Result<()> {
        let is_answer = !matches!(self.verdict, Verdict::Undecided);
        let mut receipt = match &self.verdict {
            Verdict::Approved(brief) => Receipt::Approved(brief.version.commit),
            Verdict::Changes(brief) => Receipt::SentBack(brief.version.commit),
            Verdict::Undecided => Receipt::NoAnswer,
        };
        match answer::hook_answer(workspace, proposal, self.verdict)? {
            Some(answer) => send(&answer)?,
            None => receipt = Receipt::NoAnswer,
        }
        if let Some(told) = self.told {
            note_exchange(workspace, proposal, &self.plan, told, is_answer)?;
        }
        self.waiting.end_with(receipt)
    }
}

pub struct Proposed {
    pub captured: Captured,
    /// The events that the agent has already been told of.
    told: Told,
}

/// The plan of this conversation that `document` revises: the one just sent back, else one about the same task.
fn plan_revised(workspace: &Workspace, exchanges: &[Exchange], document: &Document) -> Result<Option<Plan>> {
    let mut tried = FxHashSet::default();
    for exchange in exchanges.iter().filter(|exchange| tried.insert(exchange.plan.clone())) {
        let Some(id) = workspace.store.follow_aliases(exchange.plan.clone())? else { continue };
        let plan = workspace.load(&id)?;
        let was_sent_back =
            exchange.plan == exchanges[0].plan && exchange.told > 0 && plan.was_sent_back(plan.latest());
        if was_sent_back || workspace.store.document(plan.latest())?.is_about_the_same_as(document) {
            return Ok(Some(plan));
        }
    }
    Ok(None)
}

fn note_exchange(
    workspace: &Workspace,
    proposal: &Proposal,
    plan: &PlanId,
    told: usize,
    is_answer: bool,
) -> Result<()> {
    let exchange = Exchange { plan: plan.clone(), key: proposal.key.clone(), told, is_answer };
    proposal.session().map_or(Ok(()), |session| workspace.store.record_exchange(session, &exchange))
}

/// The agent's last version, if `text` repeats it. Storing that again would undo edits that it never heard of.
fn repeated(workspace: &Workspace, plan: &Plan, text: &str) -> Result<Option<Captured>> {
    journal::commit_abandoned_reviews(workspace, &plan.id)?;
    let plan = workspace.store.load(&plan.id)?;
    let same = journal::with_text(workspace, plan.round(plan.latest()).last(), text)?.cloned();
    Ok(same.map(|version| Captured::unchanged(plan.id, version)))
}

/// Stores a proposal. None if there is nothing left to decide about it.
pub fn propose(workspace: &Workspace, proposal: &Proposal) -> Result<Option<Proposed>> {
    let exchanges = proposal.session().map(|session| workspace.store.exchanges(session)).unwrap_or_default();
    if proposal.key.is_some() && exchanges.iter().any(|exchange| exchange.key == proposal.key) {
        return Ok(None);
    }
    let text = amendment::strip(&proposal.text);
    // An approval of a long plan leaves only planx's own words in the agent's copy.
    if text.trim().is_empty() && text != proposal.text {
        return Ok(None);
    }
    let text = clean(&text)?;
    let earlier = plan_revised(workspace, &exchanges, &Document::parse(text.clone()))?;
    if let Some(plan) = earlier.as_ref().filter(|_| proposal.is_past()) {
        workspace.store.stop_waiting(&plan.id);
        if journal::with_text(workspace, plan.versions.iter().rev(), &text)?.is_some() {
            return Ok(None);
        }
    }
    let last = earlier.as_ref().and_then(|plan| exchanges.iter().find(|exchange| exchange.plan == plan.id));
    let unanswered = earlier.as_ref().filter(|_| last.is_none_or(|last| !last.is_answer));
    let captured = match unanswered.map(|plan| repeated(workspace, plan, &text)).transpose()?.flatten() {
        Some(captured) => captured,
        None => capture::store_version(
            workspace,
            Capture { text, plan_id: earlier.map(|plan| plan.id.to_string()), ..Capture::default() },
        )?,
    };
    let plan = workspace.store.load(&captured.id)?;
    // If the agent repeats a text, it must still hear the comments made since its last answer. A new text, or a
    // conversation that is new to the plan, starts from the end of the log.
    let told = last.filter(|_| !captured.created).map_or(plan.log_length(), |last| last.told);
    note_exchange(workspace, proposal, &captured.id, told, false)?;
    let told = plan.told_up_to(told);
    Ok((!proposal.is_past()).then_some(Proposed { captured, told }))
}

/// The verdict, if there is one yet. With `is_over`, comments count even if the reviewer has not sent them.
fn verdict(workspace: &Workspace, plan: &Plan, proposed: &Proposed, is_over: bool) -> Result<Option<Verdict>> {
    // Pulled comments go in the brief, but only a local reviewer ends the wait.
    let mut local_authors = workspace.store.local_authors(&plan.id);
    local_authors.insert(workspace.store.repo.identity());
    local_authors
        .extend(workspace.store.pending(&plan.id, None)?.events.into_iter().map(|noted| noted.event.by.author));
    let news = plan.news_since(&proposed.told, &local_authors);
    let shown = &proposed.captured.version;
    let edited: &Version =
        plan.edited_successors(shown).into_iter().rfind(|edit| local_authors.contains(&edit.author)).unwrap_or(shown);
    if let Some(approved) = news.approval.and_then(|approval| plan.version(approval.on)) {
        return Ok(Some(Verdict::Approved(briefing::brief(workspace, Task::Proceed, plan, approved, None)?)));
    }
    let was_sent = news.was_sent;
    if !(was_sent || is_over) {
        return Ok(None);
    }
    let unstored = briefing::pending_edit(workspace, plan, edited)?;
    let brief = briefing::brief(workspace, Task::Replan, plan, edited, unstored.as_ref())?;
    let is_edited = edited.commit != shown.commit || unstored.is_some();
    let has_more = brief.asks_for_something() && (!news.is_empty || is_edited);
    Ok(if has_more { Some(Verdict::Changes(brief)) } else { was_sent.then_some(Verdict::Undecided) })
}

/// Waits until the person decides or `is_wanted` says to stop. Only their approval approves. `invite` runs once
/// a review can see that the agent is waiting.
pub fn await_verdict(
    workspace: &Workspace,
    proposal: &Proposal,
    proposed: &Proposed,
    invite: impl FnOnce(),
    is_wanted: impl Fn() -> bool,
) -> Result<Decided> {
    let id = &proposed.captured.id;
    let waiting = workspace.store.start_waiting(id, proposal.vendor.title())?;
    let mut invite = Some(invite);
    let mut looked = None;
    let mut changed = Instant::now();
    loop {
        journal::commit_abandoned_reviews(workspace, id)?;
        let is_last = !is_wanted();
        let pending = workspace.store.pending(id, None)?;
        let tips = workspace.store.tips(id)?;
        if looked.is_some_and(|(before, _)| before != tips) {
            changed = Instant::now();
        }
        let is_over = is_last || (changed.elapsed() > QUIET && !workspace.store.is_under_review(id));
        // A review that is ending writes its events before the version that holds its edits.
        if is_last || (pending.edits.is_empty() && looked.replace((tips, is_over)) != Some((tips, is_over))) {
            let mut plan = workspace.store.load(id)?;
            let told = plan.log_length();
            // With no later chance, a review that is still open counts as far as it has come.
            if is_last {
                plan.add_pending(&pending.events);
            }
            if let Some(verdict) = verdict(workspace, &plan, proposed, is_over)? {
                return Ok(Decided { verdict, told: Some(told), plan: id.clone(), waiting });
            }
        }
        if is_last || !waiting.is_current() {
            return Ok(Decided { verdict: Verdict::Undecided, told: None, plan: id.clone(), waiting });
        }
        if let Some(invite) = invite.take() {
            invite();
        }
        std::thread::sleep(POLL);
    }
}
