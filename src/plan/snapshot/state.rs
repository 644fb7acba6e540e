//! Where a version stands, in one word, and who must act next.

use super::{Discussion, Position};
use crate::plan::{ObjectId, Plan, Version};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    New,
    ChangesRequested,
    Approved,
    Building,
    Built,
    Archived,
}

impl State {
    pub fn label(self) -> &'static str {
        match self {
            State::New => "new",
            State::ChangesRequested => "changes requested",
            State::Approved => "approved",
            State::Building => "building",
            State::Built => "built",
            State::Archived => "archived",
        }
    }

    /// `is_own_plan` says whether the user wrote the plan, so that its agent is theirs.
    pub fn waiting_on(self, is_own_plan: bool) -> WaitingOn {
        match self {
            State::New => WaitingOn::You,
            State::ChangesRequested | State::Approved if !is_own_plan => WaitingOn::Others,
            State::ChangesRequested | State::Approved | State::Building => WaitingOn::Agent,
            State::Built | State::Archived => WaitingOn::Nobody,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WaitingOn {
    You,
    Agent,
    Others,
    Nobody,
}

impl Plan {
    /// The threads that `target` shows, oldest first: its own, and those of earlier versions, except on alternatives
    /// that it neither descends from nor has adopted.
    pub fn discussions_of(&self, target: &Version) -> Vec<&Discussion> {
        let discussions = &self.snapshot().discussions;
        if discussions.is_empty() {
            return Vec::new();
        }
        let sources = self.sources(target);
        let reaches = |from: &Version| {
            sources.contains(&from.commit) || (from.number <= target.number && from.branch == target.branch)
        };
        discussions.iter().filter(|discussion| self.version(discussion.on).is_some_and(reaches)).collect()
    }

    /// `target`, and every version that it revises or restores, however far back.
    fn sources(&self, target: &Version) -> FxHashSet<ObjectId> {
        let mut sources = FxHashSet::default();
        let mut waiting = vec![target];
        while let Some(version) = waiting.pop() {
            if sources.insert(version.commit) {
                waiting.extend(self.parent(version));
                waiting.extend(version.origin.restores.and_then(|commit| self.version(commit)));
            }
        }
        sources
    }

    /// When the review of `version` last raised something that is still unanswered.
    fn last_request(&self, version: &Version) -> Option<Position> {
        let round: Vec<ObjectId> = self.round(version).map(|version| version.commit).collect();
        let waiting = self.discussions_of(version).into_iter().filter(|discussion| discussion.is_waiting());
        let raised = waiting.flat_map(|discussion| &discussion.raised);
        raised.filter(|raised| round.contains(&raised.on)).map(|raised| raised.position).max()
    }

    /// Whether the review of `version` asks for something that no agent has answered, and it is not approved.
    pub fn are_changes_requested(&self, version: &Version) -> bool {
        !self.is_approved(version) && self.last_request(version).is_some()
    }

    /// Whether the review of `version` asked for changes, even if an agent has answered since.
    pub fn was_sent_back(&self, version: &Version) -> bool {
        let was_rejected = self.decisions_on(version).any(|decision| !decision.approves && decision.by.is_person());
        let is_raised_here =
            |discussion: &&Discussion| discussion.raised.iter().any(|raised| raised.on == version.commit);
        let was_answered =
            self.discussions_of(version).into_iter().filter(is_raised_here).any(|asked| asked.is_answered());
        match self.state_of(version) {
            State::New => was_rejected || was_answered,
            state => state == State::ChangesRequested,
        }
    }

    /// The review's outcome, unless a build has come after it.
    pub fn state_of(&self, version: &Version) -> State {
        let outcome = match self.approval_of(version) {
            Some(approval) => Some((approval.position, State::Approved)),
            None => self.last_request(version).map(|position| (position, State::ChangesRequested)),
        };
        let progress = self.snapshot().progress.state_of(version.commit);
        match outcome.into_iter().chain(progress).max_by_key(|(position, _)| *position) {
            Some((_, state)) => state,
            None if version.is_reviewers_edit() => State::ChangesRequested,
            None => State::New,
        }
    }

    pub fn state(&self) -> State {
        if self.is_archived() { State::Archived } else { self.state_of(self.latest()) }
    }
}
