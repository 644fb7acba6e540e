//! What a run's two logs hold, and the state that replaying them gives.

use crate::agent::headless::{Group, Usage};
use crate::plan::{ObjectId, Plan, PlanId, Version};
use crate::store::RunFiles;
use crate::text::one_line;
use crate::workflow::Outcome;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const STEPS: &str = "steps.jsonl";
pub(super) const REVISING: &str = "revising";
pub(super) const TALK: &str = "talk.jsonl";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Plan {
        objective: Option<String>,
        name: Option<String>,
        /// Paths, globs or URLs to pin.
        context: Vec<String>,
        /// The round that an interrupted run was in.
        round: u32,
    },
    Build {
        version: ObjectId,
        agent: Option<String>,
        /// The version was approved when the build was asked for, so the build stops if that approval ends.
        #[serde(default)]
        is_approved: bool,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub work: Work,
    pub plan: Option<PlanId>,
    pub config: Option<PathBuf>,
    pub pack: Option<String>,
    pub max_rounds: Option<u32>,
}

/// One entry in the log of a run.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Began(Job),
    Phase { name: String, round: u32, of: u32 },
    Called { call: usize, agent: String },
    Started { call: usize, group: Group },
    Returned { call: usize, agent: String, usage: Usage, result: String, is_ok: bool },
    Stored { plan: PlanId, version: String, number: u32 },
    Remark(String),
    Ended { outcome: Outcome, error: Option<String> },
}

impl Step {
    pub(crate) fn stored(plan: &Plan, version: &Version) -> Step {
        Step::Stored { plan: plan.id.clone(), version: version.name(), number: version.number }
    }

    /// A line of progress, if it is worth one.
    pub fn describe(&self) -> Option<String> {
        match self {
            Step::Phase { name, round, of } => Some(format!("Round {round} of {of}: {name}")),
            Step::Returned { agent, result, .. } => Some(format!("  {agent}: {result}")),
            Step::Stored { plan, version, .. } => Some(format!("  {plan} {version}")),
            Step::Remark(text) => Some(text.clone()),
            _ => None,
        }
    }
}

/// Part of a conversation: a `prompt`, some `output`, a `tool` used, or the whole `reply`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Said {
    pub call: usize,
    pub agent: String,
    pub kind: String,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Running,
    Ended(Outcome),
    /// Its process died.
    Interrupted,
}

/// One call of an agent.
#[derive(Debug, Clone)]
pub struct Stage {
    pub call: usize,
    pub agent: String,
    pub phase: String,
    pub started: Timestamp,
    /// When it returned, with what, and whether that was an answer.
    pub returned: Option<(Timestamp, String, bool)>,
    pub usage: Usage,
    group: Option<Group>,
}

#[derive(Debug, Clone)]
pub struct Run {
    pub files: RunFiles,
    pub job: Job,
    pub status: Status,
    pub started: Timestamp,
    pub updated: Timestamp,
    pub plan: Option<PlanId>,
    /// The name and number of the version that it has reached.
    pub version: Option<(String, u32)>,
    pub phase: String,
    pub round: (u32, u32),
    pub stages: Vec<Stage>,
    pub usage: Usage,
    pub steps: Vec<Step>,
    pub error: Option<String>,
}

impl Run {
    pub(super) fn log(files: &RunFiles, step: Step) -> Result<()> {
        files.append(STEPS, &(Timestamp::now(), step))
    }

    pub fn open(files: RunFiles) -> Option<Run> {
        // Asked first: a run that ends in between has logged its end by the time that the log is read.
        let status = if files.is_running() { Status::Running } else { Status::Interrupted };
        let mut steps = files.read::<(Timestamp, Step)>(STEPS, &mut 0).into_iter();
        let (started, Step::Began(job)) = steps.next()? else { return None };
        let plan = job.plan.clone();
        let phase = "starting".into();
        let usage = Usage::default();
        let mut run = Run {
            files,
            job,
            status,
            started,
            updated: started,
            plan,
            version: None,
            phase,
            round: (0, 0),
            stages: vec![],
            usage,
            steps: vec![],
            error: None,
        };
        for (time, step) in steps {
            run.apply(time, step);
        }
        Some(run)
    }

    fn apply(&mut self, time: Timestamp, step: Step) {
        self.updated = time;
        self.steps.push(step.clone());
        match step {
            Step::Phase { name, round, of } => {
                self.phase = name;
                self.round = (round, of);
            }
            Step::Called { call, agent } => {
                self.stages.push(Stage {
                    call,
                    agent,
                    phase: self.phase.clone(),
                    started: time,
                    returned: None,
                    usage: Usage::default(),
                    group: None,
                });
            }
            Step::Started { call, group } => {
                for stage in self.stages.iter_mut().filter(|stage| stage.call == call) {
                    stage.group = Some(group);
                }
            }
            Step::Returned { call, usage, result, is_ok, .. } => {
                self.usage += usage;
                if let Some(stage) = self.stages.iter_mut().find(|stage| stage.call == call) {
                    stage.returned = Some((time, result, is_ok));
                    stage.usage = usage;
                    stage.group = None;
                }
            }
            Step::Stored { plan, version, number } => {
                self.plan = Some(plan);
                self.version = Some((version, number));
            }
            Step::Ended { outcome, error } => {
                self.status = Status::Ended(outcome);
                self.error = error;
            }
            Step::Began(_) | Step::Remark(_) => {}
        }
    }

    /// What was said after `offset`, which moves past it.
    pub fn talk(&self, offset: &mut u64) -> Vec<Said> {
        self.files.read(TALK, offset)
    }

    /// Kills the agents that a killed run left running.
    pub(super) fn end_leftovers(&self) {
        for group in self.stages.iter().filter_map(|stage| stage.group) {
            group.kill_if_alive();
        }
    }

    /// Whether it had got as far as a revision, and not yet stored it.
    pub(super) fn is_revising(&self) -> bool {
        let last = self.steps.iter().rfind(|step| matches!(step, Step::Phase { .. } | Step::Stored { .. }));
        matches!(last, Some(Step::Phase { name, .. }) if name == REVISING)
    }

    pub fn is_build(&self) -> bool {
        matches!(self.job.work, Work::Build { .. })
    }

    pub fn status_word(&self) -> &'static str {
        match self.status {
            Status::Running => "running",
            Status::Interrupted => "interrupted",
            Status::Ended(Outcome::Approved) if self.is_build() => "built",
            Status::Ended(Outcome::Approved) => "approved",
            Status::Ended(Outcome::Limit) => "limit",
            Status::Ended(Outcome::Failed) => "failed",
            Status::Ended(Outcome::Stopped) => "stopped",
        }
    }

    /// Its plan, or else its objective.
    pub fn subject(&self) -> String {
        match (&self.plan, &self.job.work) {
            (Some(plan), _) => {
                format!("{plan} {}", self.version.as_ref().map_or("", |(name, _)| name)).trim_end().into()
            }
            (None, Work::Plan { objective: Some(objective), .. }) => one_line(objective, 60),
            _ => self.files.id.clone(),
        }
    }

    /// How it stands, and what to do next.
    pub fn describe(&self) -> String {
        let subject = self.subject();
        let id = self.plan.as_ref().map_or(self.files.id.as_str(), PlanId::as_str);
        match (self.status, self.is_build()) {
            (Status::Running, _) => format!(
                "{0} is running. Follow it with `planx connect {0}`, or end it with `planx stop {0}`.",
                self.files.id
            ),
            (Status::Ended(Outcome::Approved), true) => {
                format!("Built {subject}. Read it with `planx changes {id}`, then `planx apply {id}`.")
            }
            (Status::Ended(Outcome::Approved), _) => {
                format!("The reviewers approve {subject}. To review it, run: planx {subject}")
            }
            (Status::Ended(Outcome::Limit), true) => {
                format!("The build of {subject} still does not pass, at the iteration limit. See `planx changes {id}`.")
            }
            (Status::Ended(Outcome::Limit), _) => format!(
                "The reviewers still ask for changes, at the iteration limit. To review it, run: planx {subject}"
            ),
            _ => {
                let ending = self.status_word().replace("interrupted", "was interrupted");
                match self.command_to_go_on(id) {
                    Some(command) => format!("The run {ending}. To go on from there, run: {command}"),
                    None => format!("The run {ending}."),
                }
            }
        }
    }

    /// None for a build that never began. A build does not remember who its builder was, so the command says it again.
    fn command_to_go_on(&self, id: &str) -> Option<String> {
        let Work::Build { agent, .. } = &self.job.work else { return Some(format!("planx run --continue {id}")) };
        let (version, _) = self.version.as_ref()?;
        let config = self.job.config.as_ref().map(|path| path.display().to_string());
        let mut words = vec!["planx", "build", id, version];
        for (flag, value) in [("--agent", agent), ("--config", &config), ("--pack", &self.job.pack)] {
            if let Some(value) = value {
                words.extend([flag, value]);
            }
        }
        Some(shell_words::join(words))
    }
}
