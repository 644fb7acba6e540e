//! Running an agent that is a program.

use super::{Access, Event, Failure, Group, Listener, MAX_OUTPUT, Question, Trouble, claude, codex, gemini};
use crate::agent::{Vendor, forget_agents};
use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

/// What makes a vendor's CLI run headless, and how its stream reads.
pub(super) struct Dialect {
    /// The user's arguments that ours replace, each with whether a value may follow.
    pub replaced: &'static [(&'static str, bool)],
    /// With one of these, the user has chosen the permissions, and we add none.
    pub permissions: &'static [&'static str],
    /// The modes among those that ask for no more than reading. Alone they do not ensure it, so ours replace them.
    pub cautious: &'static [&'static str],
    pub arguments: fn(Line) -> std::io::Result<Vec<String>>,
    pub events: fn(&Value) -> Vec<Event>,
}

impl Dialect {
    /// The user's arguments that are kept, and whether they leave the permissions to us.
    fn own_arguments(&self, given: &[String], has_model: bool, access: Access) -> (Vec<String>, bool) {
        let models: &[_] = if has_model { &[("--model", true), ("-m", true)] } else { &[] };
        let (mut given, mut own, mut restrict) = (given.iter().peekable(), Vec::new(), true);
        while let Some(arg) = given.next() {
            let (name, attached) = arg.split_once('=').map_or((&**arg, None), |(name, value)| (name, Some(value)));
            let value = attached.or(given.peek().map(|next| next.as_str()));
            let is_permission = self.permissions.contains(&name);
            let is_cautious =
                is_permission && access == Access::ReadOnly && value.is_some_and(|mode| self.cautious.contains(&mode));
            let replaced = self.replaced.iter().chain(models).find(|(flag, _)| *flag == name);
            match replaced.map(|(_, has_value)| *has_value).or(is_cautious.then_some(true)) {
                Some(has_value) => _ = given.next_if(|next| has_value && attached.is_none() && !next.starts_with('-')),
                None => {
                    restrict &= !is_permission;
                    own.push(arg.clone());
                }
            }
        }
        (own, restrict)
    }
}

/// What a command line is made from.
pub(super) struct Line<'a> {
    pub question: Question<'a>,
    /// The user's own arguments, and the model.
    pub own: Vec<String>,
    pub restrict: bool,
    /// For files that must last as long as the call.
    pub scratch: &'a std::path::Path,
}

impl Line<'_> {
    pub fn file(&self, name: &str, text: &str) -> std::io::Result<String> {
        std::fs::write(self.scratch.join(name), text).map(|()| self.scratch.join(name).to_string_lossy().into())
    }
}

pub(super) fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

pub(super) fn flag(name: &str, value: Option<&str>) -> Vec<String> {
    value.into_iter().flat_map(|value| [name.into(), value.into()]).collect()
}

pub(super) fn run_cli(
    vendor: Vendor,
    argv: &[String],
    model: Option<&str>,
    listener: &mut Listener,
) -> Result<(), Failure> {
    let dialect = match vendor {
        Vendor::Claude => claude::DIALECT,
        Vendor::Codex => codex::DIALECT,
        Vendor::Gemini => gemini::DIALECT,
    };
    let (mut own, restrict) = dialect.own_arguments(&argv[1..], model.is_some(), listener.call.question.access);
    own.extend(flag("--model", model));
    let unprepared = |error: std::io::Error| Failure::of(format!("cannot write a temporary file: {error}"));
    let scratch = tempfile::tempdir().map_err(unprepared)?;
    let arguments =
        (dialect.arguments)(Line { question: listener.call.question, own, restrict, scratch: scratch.path() })
            .map_err(unprepared)?;
    let events = |line: &str| serde_json::from_str(line).map(|value| (dialect.events)(&value)).unwrap_or_default();
    run(&[&argv[..1], &arguments].concat(), None, events, listener)?;
    match listener.is_finished || listener.error.is_some() {
        true => Ok(()),
        false => Err(Failure::of("its stream ended before its answer did")),
    }
}

/// Sends each line, with whether it is from standard error.
fn forward(from: Option<impl Read + Send + 'static>, is_error: bool, to: SyncSender<(bool, String)>) {
    let Some(from) = from else { return };
    std::thread::spawn(move || {
        let (mut from, mut line) = (BufReader::new(from.take(MAX_OUTPUT as u64 + 1)), Vec::new());
        while from.read_until(b'\n', &mut line).is_ok_and(|n| n > 0)
            && to.send((is_error, String::from_utf8_lossy(&line).into())).is_ok()
        {
            line.clear();
        }
    });
}

fn listen(
    child: &mut Child,
    group: Group,
    events: impl Fn(&str) -> Vec<Event>,
    listener: &mut Listener,
) -> Result<(), Failure> {
    let (sender, lines) = sync_channel(256);
    forward(child.stdout.take(), false, sender.clone());
    forward(child.stderr.take(), true, sender);
    let (mut complaint, mut quiet_since_exit) = (String::new(), 0);
    let status = loop {
        let message = listener.receive(&lines)?;
        if let Some(Some((is_error, line))) = &message {
            listener.bytes += line.len();
            match is_error {
                true => complaint += line,
                false => events(line).into_iter().for_each(|event| listener.hear(event)),
            }
            continue;
        }
        match child.try_wait().map_err(|error| Failure::of(error.to_string()))? {
            Some(status) if message.is_some() || quiet_since_exit > 4 => break status,
            // Something that it started still holds its output open.
            Some(_) => {
                group.kill();
                quiet_since_exit += 1;
            }
            None if message.is_some() => std::thread::sleep(Duration::from_millis(1)),
            None => {}
        }
    };
    if status.success() || listener.error.is_some() {
        return Ok(());
    }
    let said = [listener.answer.text.trim(), complaint.trim()].join("\n");
    Err(Failure::of(format!(
        "it ended with {status}: {}",
        said[said.ceil_char_boundary(said.len().saturating_sub(4000))..].trim()
    )))
}

/// A plain command learns its model from `PLANX_MODEL`.
pub(super) fn run(
    argv: &[String],
    model: Option<&str>,
    events: impl Fn(&str) -> Vec<Event>,
    listener: &mut Listener,
) -> Result<(), Failure> {
    let missing = |cause: String| Failure {
        trouble: Trouble::Missing,
        message: format!("`{}` cannot be started: {cause}", argv[0]),
    };
    let program = which::which_in(&argv[0], std::env::var_os("PATH"), listener.call.question.cwd)
        .map_err(|_| missing("it is not on PATH".into()))?;
    let mut command = Command::new(program);
    command.args(&argv[1..]).current_dir(listener.call.question.cwd).envs(model.map(|model| ("PLANX_MODEL", model)));
    // These would point an agent in a build's worktree back at the user's own.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    forget_agents(&mut command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, group) = Group::spawn(&mut command).map_err(|error| missing(error.to_string()))?;
    listener.hear(Event::Started(group));
    // One argument holds only 128 KiB, so the prompt goes in on standard input, which is then closed.
    let (stdin, prompt) = (child.stdin.take(), listener.call.question.prompt.to_owned());
    std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(prompt.as_bytes())));
    let result = listen(&mut child, group, events, listener);
    group.kill();
    _ = child.wait();
    result
}
