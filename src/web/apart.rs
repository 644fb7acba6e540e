//! Running a library in a process of its own, because a plan's text may make it take any time, or crash it.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(5);

/// What planx prints when it is run with these arguments and this input, unless it prints nothing in time.
pub fn run(args: &[&str], text: &str) -> Option<Vec<u8>> {
    let (mut command, text) = (Command::new(std::env::current_exe().ok()?), text.to_owned());
    let mut child =
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let ((sender, printed), mut input, mut output) =
        (std::sync::mpsc::channel(), child.stdin.take()?, child.stdout.take()?);
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = input.write_all(text.as_bytes());
        drop(input);
        _ = output.read_to_end(&mut bytes).map(|_| sender.send(bytes));
    });
    let bytes = printed.recv_timeout(PATIENCE).ok().filter(|bytes| !bytes.is_empty());
    _ = child.kill();
    _ = child.wait();
    bytes
}
