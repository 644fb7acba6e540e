//! Fetching and pushing. The `git` executable does it, so SSH settings, credentials and hooks work as they always do.

use super::Repo;
use super::locks::WriteLock;
use super::program::{not_started, text};
use crate::plan::ObjectId;
use crate::problem::{failure, usage};
use crate::text::{digest, one_line};
use anyhow::Result;
use rustc_hash::FxHashSet;
use std::io::{IsTerminal, Read, Seek, Write};
use std::process::{Command, Stdio};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    /// As the user knows it: a remote's name, or a URL.
    pub name: String,
    /// Set if it is read where a push goes, and that is not where a fetch comes from.
    push_url: Option<String>,
}

/// A stand-in name for the place that a push goes to.
const PUSH_SIDE: &str = "planx-push-side";

impl Remote {
    /// One ref component that stands for it.
    pub fn key(&self) -> String {
        let source = self.push_url.as_ref().unwrap_or(&self.name);
        let is_plain = source.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if is_plain { source.clone() } else { format!("url-{}", &digest(source.as_bytes())[..12]) }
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

/// The result of one run of git.
struct Reply {
    succeeded: bool,
    stdout: String,
    /// What git and the server said, without progress or hints.
    words: String,
}

/// What became of the updates in a push.
#[derive(Default)]
pub struct PushOutcome {
    /// The refs that the remote now has as they were sent.
    pub landed: FxHashSet<String>,
    /// The refs that it turned down. One in neither set was only held back by these.
    pub refused: FxHashSet<String>,
    /// Why, in the words of git and the server.
    pub words: String,
}

/// Runs git, passing its progress on to a terminal.
fn talk(mut git: Command, verb: &str, args: &[String]) -> Result<Reply> {
    let shows_progress = std::io::stderr().is_terminal();
    // A file cannot fill up while standard error is being read, as a pipe would.
    let mut stdout = tempfile::tempfile()?;
    git.arg(verb).args(shows_progress.then_some("--progress")).args(args).stdout(stdout.try_clone()?);
    let mut child = git.stdin(Stdio::inherit()).spawn().map_err(not_started)?;
    let mut said = Vec::new();
    let mut chunk = [0; 4096];
    while let Some(Ok(length @ 1..)) = child.stderr.as_mut().map(|stderr| stderr.read(&mut chunk)) {
        said.extend(&chunk[..length]);
        let line = String::from_utf8_lossy(&chunk[..length]);
        if let Some(progress) = line.rsplit(['\r', '\n']).find(|part| part.contains("% (")).filter(|_| shows_progress) {
            eprint!("\r{}\x1b[K", one_line(progress, 76));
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
    let succeeded = child.wait()?.success();
    let mut printed = Vec::new();
    stdout.rewind()?;
    stdout.read_to_end(&mut printed)?;
    Ok(Reply {
        succeeded,
        stdout: String::from_utf8_lossy(&printed).into(),
        words: words.collect::<Vec<_>>().join("\n"),
    })
}

impl PushOutcome {
    /// Adds what `git push --porcelain` said of `updates`: a line for each ref at each URL, among a hook's output.
    fn read(&mut self, updates: &[&RefUpdate], reply: &Reply) {
        let mut words = Vec::new();
        let mut accepted = FxHashSet::default();
        let mut failed = FxHashSet::default();
        let mut at_fault = Vec::new();
        for line in reply.stdout.lines() {
            let [flag, refspec, summary] = line.split('\t').collect::<Vec<_>>()[..] else {
                if line != "Done" && !line.starts_with("To ") {
                    words.push(line.to_owned());
                }
                continue;
            };
            let name = refspec.rsplit(':').next().unwrap_or(refspec);
            if flag != "!" {
                accepted.insert(name);
                continue;
            }
            failed.insert(name);
            if !summary.contains("(atomic ") {
                at_fault.push(name.to_owned());
                words.push(format!("{name} {summary}"));
            }
        }
        for RefUpdate { name, .. } in updates {
            if reply.succeeded || accepted.contains(name.as_str()) && !failed.contains(name.as_str()) {
                self.landed.insert(name.clone());
            } else if at_fault.is_empty() || at_fault.contains(name) {
                self.refused.insert(name.clone());
            }
        }
        if !reply.succeeded {
            words.extend([reply.words.clone(), std::mem::take(&mut self.words)]);
            self.words = words.join("\n").trim().to_owned();
        }
    }
}

impl Repo {
    /// The remote named; else `planx.remote`, `origin`, or the only one.
    pub fn remote(&self, named: Option<&str>) -> Result<Remote> {
        let names = self.remote_names()?;
        let usual = || names.iter().find(|name| *name == "origin" || names.len() == 1).cloned();
        let hint = if names.is_empty() {
            "add one with `git remote add origin URL`".into()
        } else {
            format!("choose one of {} with --remote", names.join(", "))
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
        Ok(Remote { name, push_url: None })
    }

    /// The same remote, read where a push to it goes. `pushurl` and `pushInsteadOf` can make that another place.
    pub fn push_side(&self, remote: Remote) -> Remote {
        let mut git = self.git();
        let mut name = remote.name.as_str();
        if self.inner.find_remote(name).is_err() {
            // Git says where a push goes only for a remote that has a name.
            git.arg("-c").arg(format!("remote.{PUSH_SIDE}.url={name}"));
            name = PUSH_SIDE;
        }
        // If git cannot list its remotes, the fetch that follows says why.
        let listing = text(git.args(["remote", "-v"])).unwrap_or_default();
        let url = |side: &str| {
            let mut urls = listing.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix('\t'));
            urls.find_map(|rest| Some(rest.rsplit_once(side)?.0))
        };
        let push_url = url(" (push)").filter(|&push| Some(push) != url(" (fetch)"));
        Remote { push_url: push_url.map(String::from), ..remote }
    }

    /// Fetches exactly `refspecs`, whose destinations are all under `tracking`. Pruning reaches no other ref.
    pub fn fetch(&self, remote: &Remote, tracking: &str, refspecs: &[String]) -> Result<()> {
        let flags = "--quiet --no-filter --prune --no-prune-tags --no-tags --refmap= --no-write-fetch-head --no-auto-gc --no-recurse-submodules --";
        let source = if remote.push_url.is_some() { PUSH_SIDE } else { &remote.name };
        let args: Vec<String> = flags.split(' ').chain([source]).map(String::from).chain(refspecs.to_vec()).collect();
        let _lock = WriteLock::take_file(&self.local_dir(), "fetch", tracking)?;
        let mut attempts = 0..4;
        loop {
            let mut git = self.git();
            if let Some(url) = &remote.push_url {
                // Git rewrites a URL once, so this keeps the user's `insteadOf` from sending it somewhere else again.
                git.arg(format!("--config-env=url.{url}.insteadOf=PLANX_PUSH_SIDE")).env("PLANX_PUSH_SIDE", PUSH_SIDE);
            }
            let Reply { succeeded: false, words, .. } = talk(git, "fetch", &args)? else { return Ok(()) };
            if attempts.next().is_none() || !(self.clear_locks(&[tracking]).0 > 0 || words.contains("lock")) {
                return Err(failure(
                    format!("cannot fetch from {}:\n{words}", remote.name),
                    "nothing was changed; check that `git fetch` works",
                ));
            }
        }
    }

    /// Sends groups of updates, all in one atomic push if the host takes those. Otherwise it sends the first update of
    /// each group, then the second of each group whose first has landed, and so on.
    pub fn push(&self, remote: &Remote, groups: &[Vec<RefUpdate>]) -> Result<PushOutcome> {
        let mut outcome = PushOutcome::default();
        let all: Vec<&RefUpdate> = groups.iter().flatten().collect();
        let is_atomic = all.len() > 1;
        let reply = self.push_once(remote, &all, is_atomic)?;
        // Git stops before it sends anything, and names the flag in every language.
        let is_unsupported = is_atomic && !reply.succeeded && reply.words.contains("--atomic");
        if !is_unsupported {
            outcome.read(&all, &reply);
            return Ok(outcome);
        }
        for step in 0.. {
            let is_due =
                |group: &&Vec<RefUpdate>| group.iter().take(step).all(|sent| outcome.landed.contains(&sent.name));
            let updates: Vec<&RefUpdate> = groups.iter().filter(is_due).filter_map(|group| group.get(step)).collect();
            if updates.is_empty() {
                break;
            }
            outcome.read(&updates, &self.push_once(remote, &updates, false)?);
        }
        Ok(outcome)
    }

    fn push_once(&self, remote: &Remote, updates: &[&RefUpdate], is_atomic: bool) -> Result<Reply> {
        let mut args = Vec::from(["--porcelain", "--no-follow-tags", "--recurse-submodules=no"].map(String::from));
        if is_atomic {
            args.push("--atomic".into());
        }
        for update in updates {
            if let Some(expected) = update.replacing {
                args.push(format!("--force-with-lease={}:{expected}", update.name));
            }
        }
        args.extend(["--".into(), remote.name.clone()]);
        for update in updates {
            let source = update.to.map(|to| to.to_string()).unwrap_or_default();
            args.push(format!("{source}:{}", update.name));
        }
        let mut git = self.git();
        if self.setting(&format!("remote.{}.mirror", remote.name)).is_some() {
            git.arg("-c").arg(format!("remote.{}.mirror=false", remote.name));
        }
        talk(git, "push", &args)
    }
}
