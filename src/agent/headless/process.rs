//! Running an agent that is a program.

use super::group::Watchdog;
use super::{Event, Failure, Group, Listener, MAX_OUTPUT, Trouble};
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
    mut events: impl FnMut(&str) -> Vec<Event>,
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
pub(super) fn run_command(argv: &[String], model: Option<&str>, listener: &mut Listener) -> Result<(), Failure> {
    let env = Vec::from_iter(model.map(|model| ("PLANX_MODEL".into(), model.into())));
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
    let pipe = child.stdin.take();
    std::thread::spawn(move || pipe.map(|mut pipe| pipe.write_all(stdin.as_bytes())));
    let result = listen(&mut child, group, events, listener);
    drop(watchdog);
    // In case it has left its group.
    _ = child.kill();
    _ = child.wait();
    result
}
