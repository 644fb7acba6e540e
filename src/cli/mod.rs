//! The command line: one file per command, which parses its arguments, calls the library and prints.

mod annotate;
mod apply;
mod approve;
mod archive;
mod blame;
mod branches;
mod browser;
mod build;
mod capture;
mod changes;
mod clipboard;
mod comment;
mod comments;
mod completions;
mod context;
mod defaults;
mod demo;
mod diff;
mod doctor;
mod done;
mod execute;
mod export;
mod handoff;
mod help;
mod hook;
mod import;
mod list;
mod log;
mod man;
mod mcp;
mod models;
mod mv;
mod pane;
mod pins;
mod ps;
mod reply;
mod resolve;
mod restore;
mod review;
mod revise;
mod rewind;
mod rm;
mod rm_secrets;
mod run;
mod runs;
mod search;
mod show;
mod skills;
mod status;
mod sync;
mod trust;

pub use man::pages as man_pages;

use crate::problem::{Fault, explain};
use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use context::Context;
use std::{ffi::OsString, io::Write, path::PathBuf};

#[derive(Parser)]
#[command(name = "planx", version, about)]
struct Cli {
    /// Print JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Use no colour (also NO_COLOR)
    #[arg(long, global = true, help_heading = "Global options")]
    no_color: bool,
    /// Use the repository at PATH
    #[arg(short = 'C', long, global = true, value_name = "PATH", help_heading = "Global options")]
    dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

/// A version of a plan, named in full.
#[derive(clap::Args)]
struct Named {
    /// A plan's id, or a unique part of it
    id: String,
    /// v3, 3, latest, prev, first, ~N, approved, a branch, or the start of a commit id
    #[arg(value_name = "VER")]
    version: String,
}

// Only the command that is run has its arguments set up.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Capture(capture::Args),
    Review(review::Args),
    Diff(diff::Args),
    Show(show::Args),
    List(list::Args),
    Comment(comment::Args),
    Comments(comments::Args),
    Reply(reply::Args),
    Resolve(resolve::Args),
    Approve(approve::Args),
    Revise(revise::Args),
    Execute(execute::Args),
    Handoff(handoff::Args),
    Log(log::Args),
    Search(search::Args),
    Rewind(rewind::Args),
    Branches(branches::Args),
    /// Hide a plan from the list and the picker
    Archive(archive::Args),
    /// Bring an archived plan back
    Unarchive(archive::Args),
    Mv(mv::Args),
    Rm(rm::Args),
    Restore(restore::Args),
    Push(sync::Push),
    Pull(sync::Pull),
    Import(import::Args),
    Doctor(doctor::Args),
    Hook(hook::Args),
    Mcp(mcp::Args),
    Run(run::Args),
    Ps(ps::Ps),
    Connect(ps::Connect),
    Stop(ps::Stop),
    Convo(ps::Convo),
    Models(models::Args),
    Trust(trust::Args),
    Status(status::Args),
    Done(done::Args),
    Context(pins::Args),
    Build(build::Args),
    Changes(changes::Args),
    Apply(apply::Args),
    Blame(blame::Args),
    Annotate(annotate::Args),
    Export(export::Args),
    Mermaid(browser::Mermaid),
    Demo(demo::Args),
    /// Install the planx skill for your agents, with the permission it needs
    AddSkills(skills::AddArgs),
    /// Remove what add-skills installed
    RemoveSkills(skills::Args),
    Defaults(defaults::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    fn run(self, cx: &mut Context) -> Result<()> {
        match self {
            Command::Capture(args) => args.run(cx),
            Command::Review(args) => args.run(cx),
            Command::Diff(args) => args.run(cx),
            Command::Show(args) => args.run(cx),
            Command::List(args) => args.run(cx),
            Command::Comment(args) => args.run(cx),
            Command::Comments(args) => args.run(cx),
            Command::Reply(args) => args.run(cx),
            Command::Resolve(args) => args.run(cx),
            Command::Approve(args) => args.run(cx),
            Command::Revise(args) => args.run(cx),
            Command::Execute(args) => args.run(cx),
            Command::Handoff(args) => args.run(cx),
            Command::Log(args) => args.run(cx),
            Command::Search(args) => args.run(cx),
            Command::Rewind(args) => args.run(cx),
            Command::Branches(args) => args.run(cx),
            Command::Archive(args) => args.run(cx, true),
            Command::Unarchive(args) => args.run(cx, false),
            Command::Mv(args) => args.run(cx),
            Command::Rm(args) => args.run(cx),
            Command::Restore(args) => args.run(cx),
            Command::Push(args) => args.run(cx),
            Command::Pull(args) => args.run(cx),
            Command::Import(args) => args.run(cx),
            Command::Doctor(args) => args.run(cx),
            Command::Hook(args) => args.run(cx),
            Command::Mcp(args) => args.run(cx),
            Command::Run(args) => args.run(cx),
            Command::Ps(args) => args.run(cx),
            Command::Connect(args) => args.run(cx),
            Command::Stop(args) => args.run(cx),
            Command::Convo(args) => args.run(cx),
            Command::Models(args) => args.run(cx),
            Command::Trust(args) => args.run(cx),
            Command::Status(args) => args.run(cx),
            Command::Done(args) => args.run(cx),
            Command::Context(args) => args.run(cx),
            Command::Build(args) => args.run(cx),
            Command::Changes(args) => args.run(cx),
            Command::Apply(args) => args.run(cx),
            Command::Blame(args) => args.run(cx),
            Command::Annotate(args) => args.run(cx),
            Command::Export(args) => args.run(cx),
            Command::Mermaid(args) => args.run(cx),
            Command::Demo(args) => args.run(cx),
            Command::AddSkills(args) => args.run(cx),
            Command::RemoveSkills(args) => args.remove(cx),
            Command::Defaults(args) => args.run(cx),
            Command::Completions(args) => args.run(cx),
            Command::Man(args) => args.run(cx),
        }
    }
}

/// Every command, with its arguments and its help.
pub fn definition() -> clap::Command {
    help::grouped(Cli::command())
}

/// Parses a command line. `planx ID` is short for `planx diff ID`.
pub fn parse(mut args: Vec<OsString>) -> Result<clap::ArgMatches, clap::Error> {
    let bare_definition = Cli::command();
    let mut at = 1;
    while let Some(word) = args.get(at).map(|word| word.to_string_lossy()) {
        match &*word {
            "-C" | "--dir" => at += 2,
            flag if flag.starts_with('-') => at += 1,
            // The word may be a plan's id, and flags of the review may come before an id.
            review::NAME => {
                args[1..=at].rotate_right(1);
                break;
            }
            name => {
                if name != "help" && bare_definition.find_subcommand(name).is_none() {
                    args.insert(1, "diff".into());
                }
                break;
            }
        }
    }
    // Help comes as an error, and needs the whole definition.
    bare_definition
        .try_get_matches_from(&args)
        .or_else(|_| definition().try_get_matches_from(args).map_err(help::with_tip))
}

/// Runs a command line as this whole process's work, and returns the exit code.
pub fn main(args: Vec<OsString>) -> u8 {
    crate::panics::install_hook();
    let parsed = parse(args).and_then(|matches| Cli::from_arg_matches(&matches));
    let cli = parsed.unwrap_or_else(|error| error.exit());
    let mut cx = Context::new(cli.json, cli.no_color, cli.dir);
    let result = match cli.command {
        Some(command) => command.run(&mut cx),
        None => list::pick(&mut cx),
    };
    let flushed = cx.out.flush();
    let is_closed_pipe = |error: &anyhow::Error| {
        error.downcast_ref::<std::io::Error>().is_some_and(|e| e.kind() == std::io::ErrorKind::BrokenPipe)
    };
    match result.and(flushed.map_err(Into::into)) {
        Err(error) if !is_closed_pipe(&error) => {
            cx.warn(&format!("Error: {}", explain(&error)));
            Fault::of(&error).exit_code()
        }
        _ => cx.exit_code,
    }
}
