//! The ways out of a review and back to an agent. Only this clone's own records choose a program or a flag.

use crate::agent::headless::Checkout;
use crate::agent::{self, Caller, HandoffKind, Launch, Vendor, custom};
use crate::config::Config;
use crate::plan::{Plan, Version};
use crate::problem::failure;
use crate::review::briefing;
use crate::store::Launched;
use crate::text::one_line;
use crate::workspace::Workspace;
use anyhow::Result;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Custom,
    /// The agent that wrote the plan: its own session to revise, a new one to build.
    Agent,
    /// The agent that is waiting in a hook. It takes the place of its own session.
    Waiting,
    Paste,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    NothingAsked,
    NotInstalled(String),
    NoCommand(String),
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Obstacle::NothingAsked => f.write_str("nothing to revise: add a comment, an edit or a note first"),
            Obstacle::NotInstalled(program) => write!(f, "`{program}` is not on your PATH"),
            Obstacle::NoCommand(reason) => f.write_str(reason),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Exit {
    pub route: Route,
    pub kind: HandoffKind,
    pub label: String,
    /// The whole command, or the line to paste.
    pub line: String,
    pub launch: Option<Launch>,
    pub obstacle: Option<Obstacle>,
}

/// What to say at the end of a review that asked for nothing.
pub fn nothing_asked(waiting: Option<&str>) -> String {
    let next = waiting.map_or(String::new(), |agent| format!(", so {agent} will ask you in its own dialog"));
    format!("You asked for no change{next}.")
}

pub fn check_default(kind: HandoffKind, command: &str) -> Result<()> {
    if command.trim().is_empty() { Ok(()) } else { custom::argv(command, kind, "ID", "v1").map(drop) }
}

/// Stores a custom command, or clears it if it is blank.
pub fn set_default(kind: HandoffKind, command: &str) -> Result<()> {
    check_default(kind, command)?;
    Config::set(&format!("{}_command", kind.name()), command)
}

impl Exit {
    fn launching(
        route: Route,
        kind: HandoffKind,
        label: String,
        launch: Result<Launch, String>,
        is_asked: bool,
    ) -> Exit {
        let obstacle = match &launch {
            Err(reason) => Some(Obstacle::NoCommand(reason.clone())),
            Ok(_) if kind == HandoffKind::Revise && !is_asked => Some(Obstacle::NothingAsked),
            Ok(launch) => (!launch.is_installed()).then(|| Obstacle::NotInstalled(launch.argv[0].clone())),
        };
        Exit {
            route,
            kind,
            label,
            line: launch.as_ref().map(Launch::line).unwrap_or_default(),
            launch: launch.ok(),
            obstacle,
        }
    }

    /// The exit with its command as the user rewrote it. A custom row keeps that as its new default.
    pub fn rewritten(&self, line: &str, plan: &Plan, version: &str, cwd: PathBuf) -> Result<Exit> {
        let mut exit = self.clone();
        let line = line.trim();
        if self.route != Route::Paste {
            let argv = shell_words::split(line).ok().filter(|argv| !argv.is_empty());
            let argv = argv.ok_or_else(|| failure("the command is empty or has an open quote", "correct it"))?;
            let launch = Launch { argv, cwd: self.launch.as_ref().map_or(cwd, |launch| launch.cwd.clone()) };
            exit = Exit::launching(self.route, self.kind, self.label.clone(), Ok(launch), true);
        }
        if self.route == Route::Custom
            && let Some(command) = custom::default_from(line, self.kind, plan.id.as_str(), version)
        {
            set_default(self.kind, &command)?;
        }
        Ok(Exit { line: line.into(), ..exit })
    }
}

/// An agent that this clone knows how to start again.
struct Known {
    vendor: Vendor,
    caller: Caller,
    cwd: PathBuf,
    /// The directory that it ran in is still there.
    is_at_home: bool,
}

impl Known {
    fn start(&self, kind: HandoffKind, prompt: &str) -> Launch {
        let mut flags = self.vendor.for_new_session(&self.caller.flags);
        if kind == HandoffKind::Execute {
            flags = self.for_building(&flags);
        }
        Launch { argv: self.vendor.start(&flags, kind, &self.cwd, prompt), cwd: self.cwd.clone() }
    }

    fn for_building(&self, flags: &[String]) -> Vec<String> {
        let top = self.cwd.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(&self.cwd);
        self.vendor.out_of_plan_mode(flags, &Checkout { top: top.into(), cwd: self.cwd.clone() })
    }

    fn resume(&self, prompt: Option<&str>) -> Result<Launch, String> {
        let session = self.caller.session.as_deref().ok_or("no session id was recorded")?;
        if self.vendor.resumes_only_in_place() && !self.is_at_home {
            return Err("the directory of that session is gone".into());
        }
        let argv = self.caller.resume(&self.cwd, prompt);
        let argv = argv.ok_or_else(|| format!("{} cannot resume `{}`", self.vendor.title(), one_line(session, 40)))?;
        Ok(Launch { argv, cwd: self.cwd.clone() })
    }
}

fn directory_of(workspace: &Workspace, launched: Option<&Launched>) -> PathBuf {
    launched.map(|launched| launched.cwd.clone()).filter(|cwd| cwd.is_dir()).unwrap_or(workspace.top().into())
}

fn known(workspace: &Workspace, launched: Option<&Launched>) -> Result<Known, String> {
    let record = launched.ok_or("it was made in another clone")?;
    let caller = record.caller.clone().ok_or("no agent was recorded")?;
    let vendor =
        Vendor::parse(&caller.agent).ok_or_else(|| format!("planx cannot start `{}`", one_line(&caller.agent, 40)))?;
    let cwd = directory_of(workspace, launched);
    Ok(Known { vendor, caller, is_at_home: cwd == record.cwd, cwd })
}

/// The hand-off list for `version`. Rows call it `name`, which is the next version's name if there are unstored edits.
pub(crate) fn exits(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    name: &str,
    is_asked: bool,
) -> Result<Vec<Exit>> {
    let config = Config::load()?;
    let id = plan.id.as_str();
    let written = plan.lineage(version).find(|version| version.is_agents()).unwrap_or(version);
    let launched = workspace.store.launched(&plan.id, &written.commit.to_string());
    let known = known(workspace, launched.as_ref());
    let vendor = known.as_ref().ok().map(|known| known.vendor);
    let agent = vendor.map_or("agent", |v| v.title());
    let prompt = |kind| agent::prompt(vendor, kind, id, name);
    let kinds = [
        (HandoffKind::Revise, "Revise", &config.revise_command),
        (HandoffKind::Execute, "Execute", &config.execute_command),
    ];

    let mut exits = Vec::new();
    for (kind, verb, command) in kinds {
        if let Some(command) = command {
            let argv = custom::argv(command, kind, id, name).map_err(|error| error.to_string());
            let launch = argv.map(|argv| Launch { argv, cwd: directory_of(workspace, launched.as_ref()) });
            exits.push(Exit::launching(
                Route::Custom,
                kind,
                format!("{verb} {name} with your command"),
                launch,
                is_asked,
            ));
        }
    }
    let known = known.as_ref().map_err(String::clone);
    exits.push(match workspace.store.waiting_agent(&plan.id) {
        Some(waiting) => waiting_exit(&waiting, name, is_asked),
        None => revise_exit(known.clone(), name, &prompt(HandoffKind::Revise), is_asked),
    });
    let launch = known.map(|known| known.start(HandoffKind::Execute, &prompt(HandoffKind::Execute)));
    exits.push(Exit::launching(
        Route::Agent,
        HandoffKind::Execute,
        format!("Execute {name} in a new {agent} session"),
        launch,
        is_asked,
    ));
    for (kind, ..) in kinds {
        let label = format!("Copy the line to {} {name}", kind.name());
        exits.push(Exit { route: Route::Paste, kind, label, line: prompt(kind), launch: None, obstacle: None });
    }
    Ok(exits)
}

/// The row that sends the review to an agent that is waiting in a hook.
fn waiting_exit(agent: &str, name: &str, is_asked: bool) -> Exit {
    Exit {
        route: Route::Waiting,
        kind: HandoffKind::Revise,
        label: format!("Send the review of {name} to {agent}, which is waiting"),
        line: String::new(),
        launch: None,
        obstacle: (!is_asked).then_some(Obstacle::NothingAsked),
    }
}

/// The row that has the plan's author revise it, in its own session if that can be resumed.
fn revise_exit(known: Result<&Known, String>, name: &str, prompt: &str, is_asked: bool) -> Exit {
    let vendor = known.as_ref().ok().map(|known| known.vendor);
    let agent = vendor.map_or("agent", |vendor| vendor.title());
    let mut label = format!("Revise {name} in the {agent} session that wrote it");
    let mut launch = known.clone().and_then(|known| known.resume(Some(prompt)));
    // There is often no session id to resume. The brief holds all that a new session needs.
    if launch.is_err() && vendor.is_some_and(|vendor| !vendor.tells_session_id()) {
        label = format!("Revise {name} in a new {agent} session");
        launch = known.map(|known| known.start(HandoffKind::Revise, prompt));
    }
    Exit::launching(Route::Agent, HandoffKind::Revise, label, launch, is_asked)
}

/// The first row of the hand-off list for this kind that has a command; else its line to paste.
pub fn handoff(workspace: &Workspace, plan: &Plan, version: &Version, kind: HandoffKind) -> Result<Exit> {
    let is_asked = kind == HandoffKind::Execute
        || briefing::is_asked(workspace, plan, version, briefing::pending_edit(workspace, plan, version)?.as_ref())?;
    let exits = exits(workspace, plan, version, &version.name(), is_asked)?;
    // A session can be returned to with nothing asked, to talk; a custom command may run unattended.
    let is_ready = |exit: &Exit| match exit.route {
        Route::Custom => is_asked,
        Route::Agent => exit.launch.is_some(),
        Route::Paste => is_asked,
        Route::Waiting => false,
    };
    let hint = format!("review it with `planx {} {}`", plan.id, version.name());
    match exits.into_iter().find(|exit| exit.kind == kind && is_ready(exit)) {
        Some(Exit { obstacle: Some(Obstacle::NoCommand(reason)), .. }) => {
            Err(failure(reason, "correct it with `planx defaults`"))
        }
        exit => exit.ok_or_else(|| failure(Obstacle::NothingAsked.to_string(), hint)),
    }
}

/// The way back into the session that last built `version`, or any version.
pub fn resume_build(workspace: &Workspace, plan: &Plan, version: Option<&Version>) -> Result<Launch> {
    let mut builds = plan
        .snapshot()
        .builds
        .iter()
        .rev()
        .filter(|build| version.is_none_or(|version| version.commit == build.on))
        .peekable();
    let what = version.map_or(plan.id.to_string(), |version| format!("{} {}", plan.id, version.name()));
    let hint = format!("start a build from the review: `planx {what}`, then `s`");
    if builds.peek().is_none() {
        return Err(failure(format!("{what} has not been built"), hint));
    }
    let launched = builds.find_map(|build| workspace.store.launched(&plan.id, &build.id));
    let launch = known(workspace, launched.as_ref()).and_then(|mut known| {
        // The session may have begun in plan mode, and left it to build.
        known.caller.flags = known.for_building(&known.caller.flags);
        known.resume(None)
    });
    launch.map_err(|reason| failure(format!("the build of {what} cannot be resumed: {reason}"), hint))
}
