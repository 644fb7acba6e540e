//! Fetching and pushing. The `git` executable does it, so SSH settings, credentials and hooks work as they always do.

use super::Repo;
use super::locks::Turn;
use super::program::{not_started, text};
use crate::plan::ObjectId;
use crate::problem::{failure, usage};
use anyhow::Result;
use std::io::{IsTerminal, Read, Write};
use std::process::{Command, Stdio};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    /// As the user knows it: a remote's name, or a URL.
    pub name: String,
    /// What to fetch from. For a push, that is where the push goes.
    source: String,
}

impl Remote {
    /// One ref component that stands for it.
    pub fn key(&self) -> String {
        let is_plain = self.source.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if is_plain {
            self.source.clone()
        } else {
            format!("url-{}", &crate::text::digest(self.source.as_bytes())[..12])
        }
    }
}

/// A ref to set on a remote.
pub struct RefUpdate {
    pub name: String,
    /// None deletes it.
    pub to: Option<ObjectId>,
    /// For taking something away: the value that the ref must still have. Any other update must be a fast-forward.
    pub replacing: Option<ObjectId>,
}

/// Runs git, passing its progress on to a terminal. The error is what git and the server said.
fn talk(mut git: Command, verb: &str, args: &[String]) -> Result<Result<(), String>> {
    let shows_progress = std::io::stderr().is_terminal();
    git.arg(verb)
        .arg("--quiet")
        .args(shows_progress.then_some("--progress"))
        .args(args)
        .stdout(Stdio::from(std::io::stderr()));
    let mut child = git.stdin(Stdio::inherit()).spawn().map_err(not_started)?;
    let (mut said, mut chunk) = (Vec::new(), [0; 4096]);
    while let Some(Ok(length @ 1..)) = child.stderr.as_mut().map(|stderr| stderr.read(&mut chunk)) {
        said.extend(&chunk[..length]);
        let line = String::from_utf8_lossy(&chunk[..length]);
        if let Some(progress) = line.rsplit(['\r', '\n']).find(|part| part.contains("% (")).filter(|_| shows_progress) {
            eprint!("\r{}\x1b[K", crate::text::one_line(progress, 76));
        }
    }
    if shows_progress {
        _ = std::io::stderr().write_all(b"\r\x1b[K");
    }
    let said = String::from_utf8_lossy(&said);
    let words = said
        .split(['\r', '\n'])
        .map(str::trim_end)
        .filter(|line| !line.is_empty() && !line.contains("% (") && !line.starts_with("hint:"));
    Ok(if child.wait()?.success() { Ok(()) } else { Err(words.collect::<Vec<_>>().join("\n")) })
}

impl Repo {
    /// The remote named; else `planx.remote`, `origin`, or the only one.
    pub fn remote(&self, named: Option<&str>) -> Result<Remote> {
        let names = self.inner.remotes()?;
        let names: Vec<String> = names.iter_bytes().map(|name| String::from_utf8_lossy(name).into()).collect();
        let usual = || names.iter().find(|name| *name == "origin" || names.len() == 1).cloned();
        let hint = match names.is_empty() {
            true => "add one with `git remote add origin URL`".into(),
            false => format!("choose one of {} with --remote", names.join(", ")),
        };
        let Some(mut name) = named.map(String::from).or_else(|| self.setting("planx.remote")).or_else(usual) else {
            return Err(failure("there is no remote to share plans through", hint));
        };
        if !names.contains(&name) {
            match dunce::canonicalize(&name) {
                Ok(path) => name = path.to_string_lossy().into(),
                Err(_) if name.contains([':', '/']) && !name.starts_with('-') => {}
                Err(_) => return Err(usage(format!("there is no remote `{name}`"), hint)),
            }
        }
        Ok(Remote { source: name.clone(), name })
    }

    /// The same remote, read at its push URL if it has one of its own.
    pub fn push_side(&self, remote: Remote) -> Remote {
        let url =
            |flags: &[&str]| text(self.git().args(["remote", "get-url"]).args(flags).args(["--", &remote.name])).ok();
        let has_own = self.setting(&format!("remote.{}.pushurl", remote.name)).is_some();
        let source = has_own.then(|| url(&["--push"]).filter(|push| Some(push) != url(&[]).as_ref())).flatten();
        Remote { source: source.unwrap_or(remote.source.clone()), ..remote }
    }

    /// Fetches exactly `refspecs`, whose destinations are all under `tracking`. Pruning reaches no other ref.
    pub fn fetch(&self, remote: &Remote, tracking: &str, refspecs: &[String]) -> Result<()> {
        let flags = "--no-filter --prune --no-prune-tags --no-tags --refmap= --no-write-fetch-head --no-auto-gc --no-recurse-submodules --";
        let args: Vec<String> =
            flags.split(' ').chain([remote.source.as_str()]).map(String::from).chain(refspecs.to_vec()).collect();
        let _turn = Turn::take_file(&self.local_dir(), "fetch", tracking)?;
        let mut attempts = 0..4;
        loop {
            let Err(words) = talk(self.git(), "fetch", &args)? else { return Ok(()) };
            if attempts.next().is_none() || !(self.clear_locks(&[tracking]).0 > 0 || words.contains("lock")) {
                return Err(failure(
                    format!("cannot fetch from {}:\n{words}", remote.name),
                    "nothing was changed; check that `git fetch` works",
                ));
            }
        }
    }

    /// All of the updates or none. The inner error is a refusal, in the server's own words.
    pub fn push(&self, remote: &Remote, updates: &[RefUpdate]) -> Result<Result<(), String>> {
        let mut args: Vec<String> =
            ["--atomic", "--no-follow-tags", "--recurse-submodules=no"].map(String::from).into();
        args.extend(
            updates
                .iter()
                .filter_map(|update| Some(format!("--force-with-lease={}:{}", update.name, update.replacing?))),
        );
        args.extend(["--".into(), remote.name.clone()]);
        args.extend(
            updates
                .iter()
                .map(|update| format!("{}:{}", update.to.map(|to| to.to_string()).unwrap_or_default(), update.name)),
        );
        let mut git = self.git();
        if self.setting(&format!("remote.{}.mirror", remote.name)).is_some() {
            git.arg("-c").arg(format!("remote.{}.mirror=false", remote.name));
        }
        talk(git, "push", &args)
    }
}
