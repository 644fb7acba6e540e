//! Calling an agent with nobody at the keyboard. Each kind's stream becomes one kind of event here.

pub(super) mod dialect;
mod endpoint;
mod failure;
mod group;
mod listener;
pub(super) mod moves;
pub(super) mod place;
mod process;

pub use endpoint::Endpoint;
pub use failure::{Failure, Trouble};
pub use group::Group;
pub use moves::{Move, Mover};
pub use place::{Checkout, Place};

use super::{Caller, Vendor};
use listener::{Listener, Poll};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::time::Duration;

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
        if let Some(cost) = other.cost {
            self.cost = Some(self.cost.unwrap_or(0.0) + cost);
        }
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

impl Agent {
    pub fn call(&self, call: Call, observe: &mut dyn FnMut(&Event)) -> Result<Answer, Failure> {
        let mut listener = Listener::new(call, observe);
        match &self.backend {
            Backend::Cli(vendor, argv) => dialect::run(*vendor, argv, self.model.as_deref(), &mut listener)?,
            Backend::Command(argv) => process::run_command(argv, self.model.as_deref(), &mut listener)?,
            Backend::Endpoint(endpoint) => endpoint.run(self.model.as_deref().unwrap_or_default(), &mut listener)?,
        }
        match listener.error {
            Some(error) => Err(Failure::of(error)),
            None => Ok(listener.answer),
        }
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
        let (Backend::Cli(_, argv) | Backend::Command(argv)) = &mut self.backend else { return };
        if !argv[0].contains('/') {
            return;
        }
        let candidates = [cwd.join(&argv[0]), top.join(&argv[0])];
        if let Some(path) = candidates.iter().find(|path| path.is_file()) {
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
        let mut own: Vec<String> = argv.iter().skip(1).cloned().collect();
        if let Some(model) = &self.model {
            own.extend(dialect::flag("--model", model));
        }
        Caller { agent: vendor.name().into(), session, flags: vendor.portable(&own), ..Caller::default() }
    }
}
