//! Calling an agent with nobody at the keyboard. Each kind's stream becomes one kind of event here.

pub(super) mod dialect;
mod endpoint;
mod group;
pub(super) mod moves;
pub(super) mod place;
mod process;

pub use endpoint::Endpoint;
pub use group::Group;
pub use moves::{Move, Mover};
pub use place::{Checkout, Place};

use super::{Caller, Vendor};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// More than any plan, with room for the tool calls around it.
const MAX_OUTPUT: usize = 64 << 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Backend {
    /// A vendor's CLI, with the user's own arguments.
    Cli(Vendor, Vec<String>),
    /// The prompt goes in on standard input, and the answer comes out on standard output.
    Command(Vec<String>),
    Endpoint(Endpoint),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Agent {
    /// What its work is signed with.
    pub name: String,
    pub backend: Backend,
    pub model: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    /// It may edit files in its directory, and nowhere else.
    Edit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub idle: Duration,
    pub total: Duration,
}

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub prompt: &'a str,
    pub cwd: &'a Path,
    pub access: Access,
    pub resume: Option<&'a str>,
    /// The JSON Schema that the answer should follow.
    pub schema: Option<&'a str>,
}

impl<'a> Question<'a> {
    pub fn reading(prompt: &'a str, cwd: &'a Path) -> Question<'a> {
        Question { prompt, cwd, access: Access::ReadOnly, resume: None, schema: None }
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub question: Question<'a>,
    pub checkout: &'a Checkout,
    pub limits: Limits,
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// In US dollars, where the agent says.
    pub cost: Option<f64>,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Usage) {
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.cost = self.cost.into_iter().chain(other.cost).reduce(|a, b| a + b);
    }
}

impl Usage {
    pub(super) fn of(counts: &serde_json::Value, input: &[&str], output: &str) -> Usage {
        let count = |key: &str| counts[key].as_u64().unwrap_or(0);
        Usage { input_tokens: input.iter().map(|key| count(key)).sum(), output_tokens: count(output), cost: None }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    Started(Group),
    Session(String),
    /// More of what the agent is saying.
    Text(String),
    /// A tool that it used. What it said before that was not its answer.
    Tool(String),
    /// The whole answer, where the stream repeats it.
    Answer(String),
    /// The path of a write that its CLI would not make.
    Refused(String),
    /// What this call used, without the earlier calls of its conversation.
    Usage(Usage),
    /// The stream's own mark of a complete answer.
    Finished,
    Failed(String),
}

#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub text: String,
    pub session: Option<String>,
    /// The paths of the writes that its CLI refused.
    pub refused: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// The server is busy, and may have said for how long.
    RateLimit {
        retry_after: Option<Duration>,
    },
    /// Trying again may work.
    Transient,
    Permanent,
    Missing,
    Stopped,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub trouble: Trouble,
    pub message: String,
}

const BUSY: &[&str] = &["rate limit", "rate_limit", "resource_exhausted", "overloaded", "too many requests"];
const HOPELESS: &[&str] = &[
    "unauthorized",
    "unauthenticated",
    "authentication",
    "api key",
    "unexpected argument",
    "unknown option",
    "max_tokens",
];

impl Failure {
    fn of(message: impl Into<String>) -> Failure {
        let message = message.into();
        // A status counts only as a word of its own: its digits also turn up inside ids and ports.
        let lower = message.to_lowercase();
        let has_status = |codes: &[&str]| lower.split(|c: char| !c.is_alphanumeric()).any(|word| codes.contains(&word));
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let trouble = match () {
            () if has_status(&["429"]) || says(BUSY) => Trouble::RateLimit { retry_after: None },
            () if has_status(&["401", "403"]) || says(HOPELESS) => Trouble::Permanent,
            () => Trouble::Transient,
        };
        Failure { trouble, message }
    }
}

/// Gathers an answer from events, and keeps the call within its limits.
struct Listener<'a> {
    call: Call<'a>,
    observe: &'a mut dyn FnMut(&Event),
    answer: Answer,
    error: Option<String>,
    is_finished: bool,
    started: Instant,
    heard: Instant,
    bytes: usize,
}

impl Listener<'_> {
    fn hear(&mut self, event: Event) {
        (self.observe)(&event);
        match event {
            Event::Session(session) => self.answer.session = Some(session),
            Event::Text(text) => self.answer.text += &text,
            Event::Tool(_) => self.answer.text.clear(),
            Event::Answer(text) => self.answer.text = text,
            Event::Refused(path) => self.answer.refused.push(path),
            Event::Finished => self.is_finished = true,
            Event::Failed(message) => self.error = Some(message),
            Event::Started(_) | Event::Usage(_) => {}
        }
    }

    fn check_limits(&self) -> Result<(), Failure> {
        let Limits { idle, total } = self.call.limits;
        let (trouble, message) = match () {
            () if (self.call.is_stopped)() => (Trouble::Stopped, "it was stopped".into()),
            () if self.bytes > MAX_OUTPUT => (Trouble::Permanent, "it printed more than 64 MiB".into()),
            () if self.started.elapsed() > total => {
                (Trouble::Permanent, format!("it timed out after {} s", total.as_secs()))
            }
            () if self.heard.elapsed() > idle => {
                (Trouble::Transient, format!("it timed out, silent for {} s", idle.as_secs()))
            }
            () => return Ok(()),
        };
        Err(Failure { trouble, message })
    }

    /// The next message, or None if it is time to look around. The inner None is the end of the stream.
    fn receive<T>(&mut self, from: &Receiver<T>) -> Result<Option<Option<T>>, Failure> {
        self.check_limits()?;
        Ok(match from.recv_timeout(Duration::from_millis(50)) {
            Ok(message) => {
                self.heard = Instant::now();
                Some(Some(message))
            }
            Err(RecvTimeoutError::Disconnected) => Some(None),
            Err(RecvTimeoutError::Timeout) => None,
        })
    }
}

impl Agent {
    pub fn call(&self, call: Call, observe: &mut dyn FnMut(&Event)) -> Result<Answer, Failure> {
        let now = Instant::now();
        let mut listener = Listener {
            call,
            observe,
            answer: Answer::default(),
            error: None,
            is_finished: false,
            started: now,
            heard: now,
            bytes: 0,
        };
        match &self.backend {
            Backend::Cli(vendor, argv) => dialect::run(*vendor, argv, self.model.as_deref(), &mut listener)?,
            Backend::Command(argv) => process::run_command(argv, self.model.as_deref(), &mut listener)?,
            Backend::Endpoint(endpoint) => endpoint.run(self.model.as_deref().unwrap_or_default(), &mut listener)?,
        }
        listener.error.map_or(Ok(listener.answer), |error| Err(Failure::of(error)))
    }

    /// An endpoint has no tools, so it must be given the text of any file that it should know.
    pub fn reads_files(&self) -> bool {
        !matches!(self.backend, Backend::Endpoint(_))
    }

    pub fn program(&self) -> Option<&str> {
        match &self.backend {
            Backend::Cli(_, argv) | Backend::Command(argv) => argv.first().map(String::as_str),
            Backend::Endpoint(_) => None,
        }
    }

    /// Makes a program's relative path absolute, from the first of these directories that has it.
    pub fn anchor_program(&mut self, cwd: &Path, top: &Path) {
        if let Backend::Cli(_, argv) | Backend::Command(argv) = &mut self.backend
            && let Some(path) =
                [cwd, top].iter().map(|dir| dir.join(&argv[0])).find(|path| argv[0].contains('/') && path.is_file())
        {
            argv[0] = path.to_string_lossy().into();
        }
    }

    pub fn can_resume(&self, session: &str) -> bool {
        matches!(self.backend, Backend::Cli(vendor, _) if vendor.resume(&[], session, Path::new(""), None).is_some())
    }

    /// Who to record as the author of an answer, so that a hand-off can return to its session.
    pub fn as_caller(&self, session: Option<String>) -> Caller {
        let Backend::Cli(vendor, argv) = &self.backend else {
            return Caller { agent: self.name.clone(), ..Caller::default() };
        };
        let model = self.model.iter().flat_map(|model| ["--model".into(), model.clone()]);
        let own = argv.iter().skip(1).cloned().chain(model).collect::<Vec<_>>();
        Caller { agent: vendor.name().into(), session, flags: vendor.portable(&own), ..Caller::default() }
    }
}
