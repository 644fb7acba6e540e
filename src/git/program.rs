//! Running the `git` executable, for what must behave exactly as the user's own git does.

use super::Repo;
use crate::plan::ObjectId;
use crate::problem::Fault;
use anyhow::Result;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub fn git_in(dir: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(dir).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(super) fn not_started(error: std::io::Error) -> anyhow::Error {
    Fault::Failure.because(format!("cannot run git: {error}"), "install git, and put it on your PATH")
}

/// Runs to the end, with `input` on standard input.
pub fn run(command: &mut Command, input: &[u8]) -> Result<Output> {
    let mut child = command.stdin(Stdio::piped()).spawn().map_err(not_started)?;
    let mut stdin = child.stdin.take();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.take().map(|mut stdin| stdin.write_all(input)));
        Ok(child.wait_with_output()?)
    })
}

/// What the command prints, or git's own words as the error.
pub fn output(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let Output { status, stdout, stderr } = run(command, input)?;
    anyhow::ensure!(status.success(), "git says: {}", String::from_utf8_lossy(&stderr).trim());
    Ok(stdout)
}

pub fn text(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(command, b"")?).trim_end_matches('\n').into())
}

impl Repo {
    /// Git, at the top of this repository.
    pub fn git(&self) -> Command {
        let mut command = git_in(self.work_tree().unwrap_or(self.inner.path()));
        if std::env::var_os("GIT_DIR").is_some() {
            command.env("GIT_DIR", self.inner.path()).envs(self.work_tree().map(|top| ("GIT_WORK_TREE", top)));
        }
        command
    }
}

/// One state of a tracked file.
pub struct FileState {
    pub commit: ObjectId,
    pub author: String,
    pub seconds: i64,
    pub subject: String,
    pub bytes: Vec<u8>,
}

/// Each committed state of a file, oldest first, across renames. Empty for a file that no repository tracks.
pub fn file_history(file: &Path) -> Result<Vec<FileState>> {
    let dir = file.parent().unwrap_or(file);
    let name = file.file_name().unwrap_or_default();
    let mut log = git_in(dir);
    log.args([
        "--literal-pathspecs",
        "log",
        "--follow",
        "-M",
        "--raw",
        "--no-abbrev",
        "--no-show-signature",
        "--topo-order",
    ]);
    let log = text(log.args(["--format=%x01%H%x00%an <%ae>%x00%at%x00%s%x00", "--"]).arg(name)).unwrap_or_default();
    let mut states = Vec::new();
    for entry in log.split('\u{1}') {
        let [commit, author, seconds, subject, change] = entry.split('\0').collect::<Vec<_>>()[..] else { continue };
        let [_, _, _, blob, status, ..] = change.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        if status != "D" {
            let bytes = output(git_in(dir).args(["cat-file", "blob", blob]), b"")?;
            states.push(FileState {
                commit: commit.parse()?,
                author: author.into(),
                seconds: seconds.parse()?,
                subject: subject.into(),
                bytes,
            });
        }
        // Git follows a copy back to its source, which is another file's history.
        if status.starts_with('C') {
            break;
        }
    }
    states.reverse();
    Ok(states)
}
