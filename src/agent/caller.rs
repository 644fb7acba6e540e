//! Which agent is running this process, in which session, and how that agent was started.

use super::flag::{Role, is_uuid, parse};
use super::vendor::{Variables, Vendor, program_name, variable};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// Windows reuses the ids of dead parents, so a chain of ancestors can loop.
const MAX_ANCESTORS: usize = 32;
/// planx sets this to the name of each agent, check or hand-off that it starts. Their children inherit it.
pub const STARTED_AGENT: &str = "PLANX_AGENT";
const RUNTIMES: &[&str] = &["node", "nodejs", "bun"];
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    /// A vendor's name, any other name that was given, or `unknown` when only a session was.
    pub agent: String,
    pub session: Option<String>,
    pub flags: Vec<String>,
    /// The agent's own working directory, which relative flags and some vendors' sessions belong to.
    #[serde(default, with = "crate::git::raw_path::optional")]
    pub cwd: Option<PathBuf>,
    /// The session ran in its vendor's shared daemon.
    #[serde(default)]
    pub in_daemon: bool,
}

impl Caller {
    /// The argv that returns to this session. The daemon keeps hold of a session after its terminal has gone, so
    /// the way back to one of those is through the daemon.
    pub fn resume(&self, cwd: &Path, prompt: Option<&str>) -> Option<Vec<String>> {
        let vendor = Vendor::parse(&self.agent)?;
        let mut argv = vendor.resume(&self.flags, self.session.as_deref()?, cwd, prompt)?;
        if self.in_daemon
            && let Some(daemon) = &vendor.facts().daemon
        {
            argv.retain(|word| word != daemon.opt_out);
        }
        Some(argv)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Lifetime {
    /// The agent started this process for one command, so its environment is current.
    Command,
    /// The agent keeps this process across sessions, as after `/clear`, so its environment is not.
    Server,
}

struct Process {
    pid: u32,
    argv: Vec<String>,
    cwd: Option<PathBuf>,
}

/// A process that is a vendor's CLI.
struct RunningAgent {
    pid: u32,
    vendor: Vendor,
    /// What its command line and its directory say about the session.
    caller: Caller,
}

/// Whether the environment says that one of the vendors' CLIs started this process.
pub fn in_agent() -> bool {
    marked(&variable).is_some()
}

/// Whether this process is under any agent: a vendor's CLI, or a program that planx started.
pub fn in_any_agent() -> bool {
    in_agent() || variable(STARTED_AGENT).is_some()
}

/// The agent that is running this process. `named` and `session` come from flags, and win over what is found.
pub fn caller(named: Option<&str>, session: Option<&str>) -> Option<Caller> {
    identify(named, session, Lifetime::Command, &variable, ancestors)
}

/// The agent that is calling this process as its MCP server, with the session that it is in now, or none.
pub fn mcp_caller(named: Option<&str>, session: Option<&str>) -> Option<Caller> {
    identify(named, session, Lifetime::Server, &variable, ancestors)
}

/// The session that a running agent has on record for itself.
fn live_session(vendor: Vendor, pid: u32, variable: Variables) -> Option<String> {
    let read = vendor.facts().live_session?;
    read(&vendor.settings_folder(&std::env::home_dir()?, variable), pid)
}

/// The first vendor whose variables are in the environment.
fn marked(variable: Variables) -> Option<Vendor> {
    Vendor::ALL.into_iter().find(|vendor| vendor.signs().any(|name| variable(name).is_some()))
}

fn identify<I: Iterator<Item = Process>>(
    named: Option<&str>,
    session: Option<&str>,
    lifetime: Lifetime,
    variable: Variables,
    ancestors: impl FnOnce() -> I,
) -> Option<Caller> {
    let named = non_blank(named);
    let session = non_blank(session).map(String::from);
    let wanted = named.and_then(Vendor::parse);
    if let Some(name) = named
        && wanted.is_none()
    {
        return Some(Caller { agent: name.into(), session, ..Caller::default() });
    }
    let marked = marked(variable);
    if wanted.is_none() && session.is_none() && marked.is_none() {
        return variable(STARTED_AGENT).map(|agent| Caller { agent, ..Caller::default() });
    }
    // An outer agent's variables leak into an inner one, so only the process tree can tell which is nearer.
    let nearest =
        ancestors().filter_map(Process::agent).find(|agent| wanted.is_none_or(|wanted| wanted == agent.vendor));
    let Some(vendor) = nearest.as_ref().map(|agent| agent.vendor).or(wanted).or(marked) else {
        return Some(Caller { agent: "unknown".into(), session, ..Caller::default() });
    };
    let session = session.or_else(|| match lifetime {
        Lifetime::Command => vendor.facts().session_variables.iter().find_map(|name| variable(name)),
        Lifetime::Server => live_session(vendor, nearest.as_ref()?.pid, variable),
    });
    let found = nearest.map(|agent| agent.caller).unwrap_or_default();
    Some(Caller { agent: vendor.name().into(), session: session.or(found.session), ..found })
}

fn non_blank(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

impl Process {
    /// The program or script that this process runs, and its arguments.
    fn command(&self) -> Option<(&String, &[String])> {
        let (program, args) = self.argv.split_first()?;
        let name = program_name(program);
        let is_shell = SHELLS.contains(&name.as_str());
        if !is_shell && !RUNTIMES.contains(&name.as_str()) {
            return Some((program, args));
        }
        let (options, script) = args.split_at(args.iter().position(|arg| !arg.starts_with('-'))?);
        // After `-c` or `-lc` comes a command's text, which may well end in an agent's name.
        let is_inline = is_shell && options.iter().any(|option| !option.starts_with("--") && option.contains('c'));
        script.split_first().filter(|_| !is_inline)
    }

    /// None if this process is no agent.
    fn agent(self) -> Option<RunningAgent> {
        let (program, args) = self.command()?;
        let vendor = Vendor::of_program(program)?;
        let parsed = parse(vendor.facts().flags, args);
        let name = program_name(program);
        if vendor.facts().helpers.iter().any(|&helper| helper == name || Some(helper) == parsed.first_word) {
            let daemon = vendor.facts().daemon.as_ref();
            let in_daemon = daemon.is_some_and(|daemon| parsed.first_word == Some(daemon.subcommand));
            return Some(RunningAgent { pid: self.pid, vendor, caller: Caller { in_daemon, ..Caller::default() } });
        }
        let moved = parsed.flags.iter().rfind(|given| given.flag.role == Role::Directory);
        let cwd = self.cwd.as_ref().map(|cwd| moved.map_or(cwd.clone(), |given| cwd.join(given.values[0])));
        let named = parsed.flags.iter().filter(|given| given.flag.role == Role::Session);
        let session = named.flat_map(|given| &given.values).find(|id| is_uuid(id)).map(|id| id.to_string());
        let caller = Caller { flags: vendor.flags_in(args), cwd, session, ..Caller::default() };
        Some(RunningAgent { pid: self.pid, vendor, caller })
    }
}

fn ancestors() -> impl Iterator<Item = Process> {
    lineage(Pid::from_u32(std::process::id())).skip(1)
}

/// A process and then its ancestors, each read only when it is asked for.
fn lineage(pid: Pid) -> impl Iterator<Item = Process> {
    let wanted =
        ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always).with_cwd(UpdateKind::Always);
    let mut system = System::new().ok();
    let mut next = Some(pid);
    let read = move || {
        let system = system.as_mut()?;
        let pid = next?;
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        let process = system.process(pid)?;
        next = process.parent();
        let argv = process.cmd().iter().map(|arg| arg.to_string_lossy().into()).collect();
        Some(Process { pid: pid.as_u32(), argv, cwd: process.cwd().map(PathBuf::from) })
    };
    std::iter::from_fn(read).take(MAX_ANCESTORS)
}

#[cfg(test)]
mod tests;
