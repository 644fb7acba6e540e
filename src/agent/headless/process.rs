//! Running an agent that is a program.

use super::group::Watchdog;
use super::{Event, Failure, Group, Listener, MAX_OUTPUT, Poll, Trouble};
use crate::agent::mark_as_agent;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

pub(super) struct Program {
    pub argv: Vec<String>,
    pub env: Vec<(String, String)>,
    /// One argument holds only 128 KiB, so a prompt goes in on standard input, which is then closed.
    pub stdin: String,
}

/// How much of a failed program's output goes in the error.
const ERROR_TAIL_BYTES: usize = 4000;
/// How many quiet polls to wait for the output to close, after the program has exited.
const POLLS_AFTER_EXIT: u32 = 5;

enum OutputLine {
    Stdout(String),
    Stderr(String),
}

/// Sends each line of a pipe, from a thread of its own.
fn forward(pipe: Option<impl Read + Send + 'static>, wrap: fn(String) -> OutputLine, to: SyncSender<OutputLine>) {
    let Some(pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut reader = BufReader::new(pipe.take(MAX_OUTPUT as u64 + 1));
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line).is_ok_and(|n| n > 0) {
            if to.send(wrap(String::from_utf8_lossy(&line).into())).is_err() {
                break;
            }
            line.clear();
        }
    });
}

fn listen(
    child: &mut Child,
    group: Group,
    mut events: impl FnMut(&str) -> Vec<Event>,
    listener: &mut Listener,
) -> Result<(), Failure> {
    let (sender, lines) = sync_channel(256);
    forward(child.stdout.take(), OutputLine::Stdout, sender.clone());
    forward(child.stderr.take(), OutputLine::Stderr, sender);
    let mut stderr = String::new();
    let mut polls_since_exit = 0;
    let status = loop {
        let is_closed = match listener.poll(&lines)? {
            Poll::Message(OutputLine::Stdout(line)) => {
                listener.bytes += line.len();
                for event in events(&line) {
                    listener.hear(event);
                }
                continue;
            }
            Poll::Message(OutputLine::Stderr(line)) => {
                listener.bytes += line.len();
                stderr += &line;
                continue;
            }
            Poll::Quiet => false,
            Poll::Closed => true,
        };
        match child.try_wait().map_err(|error| Failure::of(error.to_string()))? {
            Some(status) if is_closed || polls_since_exit >= POLLS_AFTER_EXIT => break status,
            // Something that it started still holds its output open.
            Some(_) => {
                group.kill();
                polls_since_exit += 1;
            }
            None if is_closed => std::thread::sleep(Duration::from_millis(1)),
            None => {}
        }
    };
    if status.success() || listener.error.is_some() {
        return Ok(());
    }
    let output = [listener.answer.text.trim(), stderr.trim()].join("\n");
    let tail_start = output.ceil_char_boundary(output.len().saturating_sub(ERROR_TAIL_BYTES));
    let tail = output[tail_start..].trim();
    if tail.is_empty() {
        return Err(Failure::of(format!("it ended with {status}")));
    }
    Err(Failure::of(format!("it ended with {status}: {tail}")))
}

/// A plain command learns its model from `PLANX_MODEL`.
pub(super) fn run_command(argv: &[String], model: Option<&str>, listener: &mut Listener) -> Result<(), Failure> {
    let mut env = Vec::new();
    if let Some(model) = model {
        env.push(("PLANX_MODEL".into(), model.into()));
    }
    let program = Program { argv: argv.to_vec(), env, stdin: listener.call.question.prompt.into() };
    run(program, |line| vec![Event::Text(line.into())], listener)
}

pub(super) fn run(
    Program { argv, env, stdin }: Program,
    events: impl FnMut(&str) -> Vec<Event>,
    listener: &mut Listener,
) -> Result<(), Failure> {
    let missing = |cause: String| Failure {
        trouble: Trouble::Missing,
        message: format!("`{}` cannot be started: {cause}", argv[0]),
    };
    let program = which::which_in(&argv[0], std::env::var_os("PATH"), listener.call.question.cwd)
        .map_err(|_| missing("it is not on PATH".into()))?;
    let mut command = Command::new(program);
    command.args(&argv[1..]).current_dir(listener.call.question.cwd).envs(env);
    // These would point an agent in a build's worktree back at the user's own.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    mark_as_agent(&mut command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, watchdog) = Watchdog::spawn(&mut command).map_err(|error| missing(error.to_string()))?;
    let group = watchdog.group;
    listener.hear(Event::Started(group));
    if let Some(mut pipe) = child.stdin.take() {
        std::thread::spawn(move || pipe.write_all(stdin.as_bytes()));
    }
    let result = listen(&mut child, group, events, listener);
    drop(watchdog);
    // In case it has left its group.
    _ = child.kill();
    _ = child.wait();
    result
}
