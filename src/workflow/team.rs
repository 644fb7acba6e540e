//! The agents of a run, each in its role, and the limits that they work under.

use super::Rules;
use super::file::FailurePolicy;
use crate::agent::headless::{Agent, Limits};
use std::time::Duration;

/// An agent in a role, with what the user added to its prompt.
#[derive(Debug, Clone)]
pub struct Member {
    pub agent: Agent,
    pub focus: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Team {
    pub planner: Member,
    pub reviewers: Vec<Member>,
    pub reviser: Member,
    pub builder: Agent,
    pub build_reviewer: Option<Member>,
    pub checks: Vec<String>,
    pub rules: Rules,
    pub(super) policy: FailurePolicy,
}

impl Team {
    pub fn agents_mut(&mut self) -> impl Iterator<Item = &mut Agent> {
        let members = [&mut self.planner, &mut self.reviser]
            .into_iter()
            .chain(&mut self.reviewers)
            .chain(&mut self.build_reviewer);
        members.map(|member| &mut member.agent).chain([&mut self.builder])
    }

    pub fn limits(&self) -> Limits {
        let seconds = |n: u32| Duration::from_secs(n.into());
        Limits { idle: seconds(self.policy.idle_timeout_secs), total: seconds(self.policy.total_timeout_secs) }
    }

    /// How long to wait before the retry with this number, from 0. None if there is to be no such retry.
    pub fn backoff(&self, retry: u32, is_rate_limit: bool) -> Option<Duration> {
        let seconds = self.policy.backoff_secs * if is_rate_limit { 2f64.powi(retry.min(6) as i32) } else { 1.0 };
        (retry < self.policy.max_retries).then(|| Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }

    pub fn describe(&self) -> String {
        let name = |agent: &Agent| {
            agent.model.as_ref().map_or(agent.name.clone(), |model| format!("{} ({model})", agent.name))
        };
        let reviewers: Vec<_> = self.reviewers.iter().map(|reviewer| name(&reviewer.agent)).collect();
        let planner = name(&self.planner.agent);
        let reviser = name(&self.reviser.agent);
        let builder = name(&self.builder);
        format!("plans: {planner}; reviews: {}; revises: {reviser}; builds: {builder}", reviewers.join(", "))
    }
}
