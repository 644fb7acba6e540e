//! Approvals and requests for changes, and which of them still stand.

use super::{Discussion, Position};
use crate::plan::{Action, Actor, ContentHash, Coverage, ObjectId, Plan, Version, VersionEvent};
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    pub id: String,
    pub on: ObjectId,
    pub by: Actor,
    pub time: Timestamp,
    /// False for a request for changes.
    pub approves: bool,
    pub text: String,
    /// What its author was shown. None for an agent's, and for one that 0.1.0 stored.
    pub covers: Option<Coverage>,
    /// A person made it in this clone.
    pub is_own: bool,
    /// Nothing has ended it.
    pub stands: bool,
    /// The event of its author's that ended it, if one did.
    ended_at: Option<Position>,
    pub(in crate::plan) position: Position,
}

/// Tells which decisions have ended.
struct Judge<'a> {
    plan: &'a Plan,
    /// The events at which a thread asked for something.
    requests: FxHashSet<Position>,
    /// Each actor's events, oldest first.
    by_actor: FxHashMap<&'a Actor, Vec<Position>>,
    withdrawals: FxHashMap<&'a str, Position>,
    position_of: FxHashMap<&'a str, Position>,
}

impl<'a> Judge<'a> {
    fn new(plan: &'a Plan, discussions: &[Discussion]) -> Judge<'a> {
        let raised = discussions.iter().flat_map(|discussion| &discussion.raised);
        let mut judge = Judge {
            plan,
            requests: raised.map(|raised| raised.position).collect(),
            by_actor: FxHashMap::default(),
            withdrawals: FxHashMap::default(),
            position_of: FxHashMap::default(),
        };
        for (position, noted) in plan.events().iter().enumerate() {
            judge.by_actor.entry(&noted.event.by).or_default().push(position);
            judge.position_of.insert(&noted.event.id, position);
            if let Action::Withdraw { to } = &noted.event.action
                && noted.event.by.is_person()
            {
                judge.withdrawals.entry(to).or_insert(position);
            }
        }
        // Deleting a request that others have seen does not bring back an approval that it ended.
        for (position, noted) in plan.events().iter().enumerate() {
            if matches!(&noted.event.action, Action::Comment(comment) if comment.asks_for_something()) {
                judge.requests.insert(position);
            }
        }
        judge
    }

    fn ended_at(&self, decision: &Decision) -> Option<Position> {
        if !decision.by.is_person() {
            return self.later_verdict(decision);
        }
        let withdrawal = self.withdrawals.get(decision.id.as_str()).copied();
        withdrawal.into_iter().chain(self.overturned_at(decision)).min()
    }

    /// An agent gives a verdict on each version, and only its next on that same version replaces one.
    fn later_verdict(&self, decision: &Decision) -> Option<Position> {
        self.by_actor[&decision.by].iter().copied().find(|&position| {
            let noted = &self.plan.events()[position];
            let is_verdict = matches!(noted.event.action, Action::Approve { .. } | Action::Reject { .. });
            is_verdict && position > decision.position && noted.on == decision.on
        })
    }

    /// Whether all that an approval names is here, exactly as its author saw it.
    fn is_whole(&self, decision: &Decision) -> bool {
        let Some(covers) = &decision.covers else { return true };
        self.plan.has_tree(decision.on, covers.tree)
            && covers.events.iter().all(|hash| self.plan.position_of_hash(hash).is_some())
    }

    /// When its author next decided otherwise, asked for something, or changed words that it covers.
    fn overturned_at(&self, decision: &Decision) -> Option<Position> {
        // An approval lists what came before it, because counters from two clones do not tell.
        let listed: Option<FxHashSet<&ContentHash>> =
            decision.covers.as_ref().map(|covers| covers.events.iter().chain(&covers.supersedes).collect());
        let is_earlier = |position: Position| match &listed {
            Some(listed) => listed.contains(self.plan.hash_at(position)),
            None => position < decision.position,
        };
        let overturns = |position: Position| {
            let noted = &self.plan.events()[position];
            match &noted.event.action {
                Action::Approve { .. } => !decision.approves || noted.on != decision.on,
                Action::Reject { .. } => decision.approves,
                Action::Reword { to, .. } | Action::Retract { to } => {
                    decision.approves && self.position_of.get(to.as_str()).is_some_and(|&changed| is_earlier(changed))
                }
                _ => decision.approves && self.requests.contains(&position),
            }
        };
        self.by_actor[&decision.by].iter().copied().find(|&position| overturns(position) && !is_earlier(position))
    }
}

fn decision_in(plan: &Plan, position: Position, noted: &VersionEvent) -> Option<Decision> {
    let event = &noted.event;
    let (approves, text, covers) = match &event.action {
        Action::Approve { text, covers } => (true, text, covers.clone()),
        Action::Reject { text } => (false, text, None),
        _ => return None,
    };
    Some(Decision {
        id: event.id.clone(),
        on: noted.on,
        by: event.by.clone(),
        time: event.time,
        approves,
        text: text.clone(),
        covers,
        is_own: approves && event.by.is_person() && plan.was_approved_here(position),
        stands: true,
        ended_at: None,
        position,
    })
}

pub(super) fn replay(plan: &Plan, discussions: &[Discussion]) -> Vec<Decision> {
    let events = plan.events().iter().enumerate();
    let mut decisions: Vec<Decision> = events.filter_map(|(at, noted)| decision_in(plan, at, noted)).collect();
    // An excerpt holds only decisions that stood when it was approved.
    if !decisions.is_empty() && !plan.is_excerpt() {
        let judge = Judge::new(plan, discussions);
        for decision in &mut decisions {
            decision.ended_at = judge.ended_at(decision);
            decision.stands = decision.ended_at.is_none() && judge.is_whole(decision);
        }
    }
    decisions
}

impl Plan {
    /// The decisions on a version that still stand, oldest first.
    pub fn decisions_on(&self, version: &Version) -> impl DoubleEndedIterator<Item = &Decision> + use<'_> {
        let commit = version.commit;
        self.snapshot().decisions.iter().filter(move |decision| decision.on == commit && decision.stands)
    }

    /// Everyone's standing approvals of a version. One that adds no words to an earlier one of theirs is left out.
    pub fn approvals(&self, version: &Version) -> impl Iterator<Item = &Decision> + use<'_> {
        let mut seen = FxHashSet::default();
        let is_news = move |decision: &&Decision| {
            seen.insert((decision.by.clone(), decision.is_own)) || !decision.text.is_empty()
        };
        self.decisions_on(version).filter(|decision| decision.approves).filter(is_news)
    }

    /// Who is answerable for code that was built from a version: each approver, unless they withdrew before any
    /// build of it began. Going on to a later version takes nothing back.
    pub fn approvals_behind(&self, version: &Version) -> impl Iterator<Item = &Decision> + use<'_> {
        let commit = version.commit;
        let began = self.snapshot().builds.iter().rfind(|build| build.on == commit).map(|build| build.position);
        let held = move |decision: &Decision| {
            decision.stands || decision.ended_at.zip(began).is_some_and(|(ended, began)| ended > began)
        };
        let mut seen = FxHashSet::default();
        let approvals =
            self.snapshot().decisions.iter().filter(move |decision| decision.on == commit && decision.approves);
        approvals.filter(move |approval| held(approval) && seen.insert(approval.by.clone()))
    }

    /// The last approval that a person made in this clone, if it stands. An older one never takes its place.
    pub fn approval(&self) -> Option<&Decision> {
        self.snapshot().decisions.iter().rfind(|decision| decision.is_own).filter(|decision| decision.stands)
    }

    pub fn approval_of(&self, version: &Version) -> Option<&Decision> {
        self.approval().filter(|approval| approval.on == version.commit)
    }

    pub fn is_approved(&self, version: &Version) -> bool {
        self.approval_of(version).is_some()
    }

    /// The version that a person in this clone has approved.
    pub fn approved(&self) -> Option<&Version> {
        self.version(self.approval()?.on)
    }
}
