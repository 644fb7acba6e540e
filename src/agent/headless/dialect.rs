//! What the vendors' CLIs have in common: how a call becomes a command line, and a stream becomes events.

use super::moves::Guard;
use super::process::{self, Program};
use super::{Access, Event, Failure, Listener, Place, Question, Trouble};
use crate::agent::Vendor;
use anyhow::{Context, Result};
use serde_json::Value;
use std::path::Path;

/// What makes a vendor's CLI run headless and confined.
pub struct Dialect {
    /// Flags that planx sets itself, and so drops from the user's arguments. Each says whether a value may follow it.
    pub replaced: &'static [(&'static str, bool)],
    /// With one of these, the user has chosen the permissions, and we add none.
    pub permissions: &'static [&'static str],
    /// Values of those flags that ask for a read-only agent but do not enforce it. planx's own confinement replaces them.
    pub cautious: &'static [&'static str],
    /// The argument that asks for the stream of JSON events.
    pub stream_argument: &'static str,
    pub prepare: fn(Line) -> Result<Invocation>,
    /// Reads the user's deny rules, if planx must delete and rename files for this CLI.
    pub guard: Option<ReadGuard>,
}

pub type ReadGuard = fn(Place, &[String]) -> Result<Box<dyn Guard>>;

impl Dialect {
    /// The user's arguments that are kept, and whether they leave the permissions to us.
    fn own_arguments(&self, given: &[String], has_model: bool, access: Access) -> (Vec<String>, bool) {
        let models: &[_] = if has_model { &[("--model", true), ("-m", true)] } else { &[] };
        let mut given = given.iter().peekable();
        let mut own = Vec::new();
        let mut restrict = true;
        while let Some(arg) = given.next() {
            let (name, attached) = arg.split_once('=').map_or((&**arg, None), |(name, value)| (name, Some(value)));
            let value = attached.or(given.peek().map(|next| next.as_str()));
            let is_permission = self.permissions.contains(&name);
            let is_cautious =
                is_permission && access == Access::ReadOnly && value.is_some_and(|mode| self.cautious.contains(&mode));
            let replaced = self.replaced.iter().chain(models).find(|(flag, _)| *flag == name);
            if replaced.is_none() && !is_cautious {
                restrict &= !is_permission;
                own.push(arg.clone());
                continue;
            }
            let takes_value = replaced.is_none_or(|(_, takes_value)| *takes_value);
            if takes_value && attached.is_none() {
                // The flag is dropped, so its value is too.
                given.next_if(|next| !next.starts_with('-'));
            }
        }
        (own, restrict)
    }
}

/// What a command line is made from.
pub struct Line<'a> {
    pub question: Question<'a>,
    pub place: Place<'a>,
    /// The user's own arguments, and the model.
    pub own: Vec<String>,
    /// Whether planx confines the agent. It does unless the user's arguments choose the permissions.
    pub restrict: bool,
    /// For files that must last as long as the call.
    scratch: &'a Path,
}

impl Line<'_> {
    /// Writes a file for this call, and returns its path.
    pub fn file(&self, name: &str, text: &str) -> Result<String> {
        let path = self.scratch.join(name);
        std::fs::write(&path, text).context("cannot write a temporary file")?;
        Ok(path.to_string_lossy().into())
    }
}

pub struct Invocation {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub stdin: String,
    pub stream: Box<dyn Stream>,
}

/// Reads one call's output.
pub trait Stream {
    fn events(&mut self, event: &Value) -> Vec<Event>;

    /// What can be learned only once the CLI has exited.
    fn finish(&mut self) -> Vec<Event> {
        Vec::new()
    }
}

pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

pub fn flag(name: &str, value: &str) -> [String; 2] {
    [name.into(), value.into()]
}

/// The values that the arguments give to a flag with one of these names.
pub fn values_of<'a>(args: &'a [String], names: &[&str]) -> Vec<&'a str> {
    let mut values = Vec::new();
    for (at, arg) in args.iter().enumerate() {
        match arg.split_once('=') {
            Some((name, value)) if names.contains(&name) => values.push(value),
            None if names.contains(&arg.as_str()) && at + 1 < args.len() => values.push(args[at + 1].as_str()),
            _ => {}
        }
    }
    values
}

pub fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or("").to_owned()
}

/// Only the user may look inside, since settings can hold a key.
fn private_folder() -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.tempdir().context("cannot make a temporary folder")
}

pub(super) fn run(
    vendor: Vendor,
    argv: &[String],
    model: Option<&str>,
    listener: &mut Listener,
) -> Result<(), Failure> {
    let dialect = &vendor.facts().dialect;
    let question = listener.call.question;
    let place = Place { checkout: listener.call.checkout, cwd: question.cwd };
    let (mut own, restrict) = dialect.own_arguments(&argv[1..], model.is_some(), question.access);
    if let Some(model) = model {
        own.extend(flag("--model", model));
    }

    let unprepared = |error: anyhow::Error| Failure { trouble: Trouble::Permanent, message: format!("{error:#}") };
    let scratch = private_folder().map_err(unprepared)?;
    let line = Line { question, place, own, restrict, scratch: scratch.path() };
    let Invocation { args, env, stdin, mut stream } = (dialect.prepare)(line).map_err(unprepared)?;

    let program = Program { argv: [&argv[..1], &args].concat(), env, stdin };
    let events = |line: &str| serde_json::from_str(line).map(|value| stream.events(&value)).unwrap_or_default();
    process::run(program, events, listener)?;
    for event in stream.finish() {
        listener.hear(event);
    }
    if !listener.is_finished && listener.error.is_none() {
        return Err(Failure::of("its stream ended before its answer did"));
    }
    Ok(())
}
