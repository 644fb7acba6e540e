//! Calling agents within a run: logging, retries, and giving up.

use super::record::{Run, Said, Step, TALK};
use crate::agent::headless::{Agent, Answer, Call, Checkout, Event, Failure, Question, Trouble, Usage};
use crate::problem::failure;
use crate::store::RunFiles;
use crate::text::one_line;
use crate::workflow::{Team, prompts};
use anyhow::Result;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

pub struct Runner<'a> {
    pub team: Team,
    pub checkout: Checkout,
    files: &'a RunFiles,
    observe: &'a (dyn Fn(&Step) + Sync),
    signalled: &'a AtomicBool,
    calls: AtomicUsize,
}

/// Makes sense of an answer to a prompt, and sums it up in a few words; or says why it cannot.
pub type Reader<'a, T> = &'a dyn Fn(&str, &str) -> Result<(T, String), String>;

impl<'a> Runner<'a> {
    pub(super) fn new(
        files: &'a RunFiles,
        team: Team,
        checkout: Checkout,
        observe: &'a (dyn Fn(&Step) + Sync),
        signalled: &'a AtomicBool,
    ) -> Self {
        Runner { team, checkout, files, observe, signalled, calls: AtomicUsize::new(0) }
    }

    pub fn is_stopped(&self) -> bool {
        self.signalled.load(Ordering::SeqCst) || self.files.is_asked_to_stop()
    }

    /// What matters is in git, so a log that cannot be written does not end the run.
    pub fn log(&self, step: Step) {
        (self.observe)(&step);
        _ = Run::log(self.files, step);
    }

    pub fn phase(&self, name: &str, round: u32) {
        self.log(Step::Phase { name: name.into(), round: round.max(1), of: self.team.rules.max_rounds });
    }

    /// One call. The inner error is an answer that could not be read.
    pub fn ask_once<T>(
        &self,
        agent: &Agent,
        question: Question,
        hear: &mut dyn FnMut(&str),
        read: Reader<T>,
    ) -> Result<Result<(T, Answer), String>, Failure> {
        let call = self.calls.fetch_add(1, Ordering::SeqCst);
        let mut usage = Usage::default();
        let say = |kind: &str, text: &str| {
            _ = self.files.append(TALK, &Said { call, agent: agent.name.clone(), kind: kind.into(), text: text.into() })
        };
        self.log(Step::Called { call, agent: agent.name.clone() });
        say("prompt", question.prompt);
        let mut observe = |event: &Event| match event {
            Event::Started(group) => self.log(Step::Started { call, group: *group }),
            Event::Text(text) => {
                say("output", text);
                hear(text);
            }
            Event::Tool(tool) => {
                say("tool", tool);
                // Gemini does not end the line that it wrote before using a tool.
                hear("\n");
            }
            Event::Usage(more) => usage += *more,
            _ => {}
        };
        let answer = agent.call(
            Call { question, checkout: &self.checkout, limits: self.team.limits(), is_stopped: &|| self.is_stopped() },
            &mut observe,
        );
        say("reply", answer.as_ref().map_or_else(|failure| &failure.message, |answer| &answer.text));
        let answer = answer.map(|answer| (read(&answer.text, question.prompt), answer));
        let result = match &answer {
            Ok((Ok((_, summary)), _)) => summary.clone(),
            Ok((Err(fault), answer)) => format!("its answer cannot be used, because {fault}: {}", answer.text),
            Err(failure) => failure.message.clone(),
        };
        self.log(Step::Returned {
            call,
            agent: agent.name.clone(),
            usage,
            result: one_line(&result, 240),
            is_ok: matches!(answer, Ok((Ok(_), _))),
        });
        answer.map(|(read, answer)| read.map(|(value, _)| (value, answer)))
    }

    /// How long to wait before calling again, or the cause to give up with.
    fn pause_before_retry(&self, failure: Failure, retries: u32) -> Result<Duration, String> {
        let (backoff, asked) = match failure.trouble {
            Trouble::RateLimit { retry_after } => (self.team.backoff(retries, true), retry_after.unwrap_or_default()),
            Trouble::Transient => (self.team.backoff(retries, false), Duration::ZERO),
            Trouble::Permanent | Trouble::Missing | Trouble::Stopped => return Err(failure.message),
        };
        if asked > self.team.limits().total {
            return Err(format!("the server asks for a wait of {} s; {}", asked.as_secs(), failure.message));
        }
        backoff.map(|backoff| backoff.max(asked)).ok_or(failure.message)
    }

    /// An answer that cannot be read gets one retry. A failed call gets the policy's retries.
    pub fn ask<T>(
        &self,
        agent: &Agent,
        mut question: Question,
        hear: &mut dyn FnMut(&str),
        read: Reader<T>,
    ) -> Result<(T, Answer)> {
        let mut retries = 0;
        let mut second_prompt = None::<String>;
        let gave_up = |cause: &str| {
            failure(format!("{} failed: {}", agent.name, one_line(cause, 600)), "`planx convo` shows all that it said")
        };
        loop {
            match self.ask_once(
                agent,
                Question { prompt: second_prompt.as_deref().unwrap_or(question.prompt), ..question },
                hear,
                read,
            ) {
                Ok(Ok(answered)) => return Ok(answered),
                Ok(Err(fault)) if second_prompt.is_none() => {
                    second_prompt = Some(prompts::retry(question.prompt, &fault))
                }
                Ok(Err(fault)) => return Err(gave_up(&format!("its answer could not be used, because {fault}"))),
                // The conversation may be gone. The prompt holds all that a new one needs.
                Err(Failure { trouble: Trouble::Transient, .. }) if question.resume.take().is_some() => {}
                Err(failure) => {
                    let pause = self.pause_before_retry(failure, retries).map_err(|cause| gave_up(&cause))?;
                    let since = Instant::now();
                    self.log(Step::Remark(format!("  Trying {} again in {} s", agent.name, pause.as_secs_f32())));
                    while since.elapsed() < pause && !self.is_stopped() {
                        std::thread::sleep(Duration::from_millis(20));
                    }
                    anyhow::ensure!(!self.is_stopped(), "the run was stopped");
                    retries += 1;
                }
            }
        }
    }
}
