//! Running a library in a process of its own, because a plan's text may make it take any time, or crash it.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// What planx prints when it is run with these arguments and this input, unless it prints nothing in time.
pub fn run(args: &[&str], text: &str) -> Option<Vec<u8>> {
    let mut command = Command::new(std::env::current_exe().ok()?);
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    let mut input = child.stdin.take()?;
    let mut output = child.stdout.take()?;
    let text = text.to_owned();
    let (sender, printed) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        _ = input.write_all(text.as_bytes());
        drop(input);
        let mut bytes = Vec::new();
        if output.read_to_end(&mut bytes).is_ok() {
            _ = sender.send(bytes);
        }
    });
    let bytes = printed.recv_timeout(TIME_LIMIT).ok().filter(|bytes| !bytes.is_empty());
    _ = child.kill();
    _ = child.wait();
    bytes
}
