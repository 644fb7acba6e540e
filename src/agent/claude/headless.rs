//! The command line of `claude -p`.

use super::instructions;
use super::session::cost_so_far;
use super::settings::Settings;
use super::stream::Output;
use crate::agent::headless::Access;
use crate::agent::headless::dialect::{Dialect, Invocation, Line, flag, words};
use anyhow::Result;

pub const DIALECT: Dialect = Dialect {
    replaced: &[("-p", false), ("--print", false), ("--verbose", false), ("--output-format", true)],
    permissions: &["--dangerously-skip-permissions", "--permission-mode", "--tools"],
    cautious: &["plan", "default", "dontAsk"],
    stream_argument: "stream-json",
    prepare,
    guard: Some(|place, own| Ok(Box::new(Settings::read(place, own)?.rules.guard()?))),
};

/// Only `--restricted` confines the file tools whatever the settings allow. It also ignores every settings file and
/// CLAUDE.md, so what is safe in them is handed back.
fn confinement(line: &Line) -> Result<Vec<String>> {
    let mut args = words("--restricted --strict-mcp-config");
    args.extend(words(match line.question.access {
        Access::ReadOnly => "--tools Read,Grep,Glob --permission-mode dontAsk",
        Access::Edit => "--tools Read,Grep,Glob,Edit,Write --permission-mode acceptEdits",
    }));
    for dir in line.place.agent_dirs() {
        args.push(format!("--add-dir={}", dir.display()));
    }
    let instructions = line.file("instructions.md", &instructions::gather(line.place, &line.own)?)?;
    args.extend(flag("--append-system-prompt-file", &instructions));
    Ok(args)
}

fn without_flags(args: &[String], names: &[&str]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        if names.contains(&arg.as_str()) {
            args.next();
        } else if !arg.split_once('=').is_some_and(|(name, _)| names.contains(&name)) {
            kept.push(arg.clone());
        }
    }
    kept
}

fn prepare(line: Line) -> Result<Invocation> {
    // Claude takes only one of each of these flags, so the user's are merged into ours.
    let mut args = without_flags(&line.own, &["--settings"]);
    if line.restrict {
        args = without_flags(&args, &[instructions::TEXT_FLAG, instructions::FILE_FLAG]);
    }
    args.extend(words("-p --output-format stream-json --verbose"));
    if line.restrict {
        args.extend(confinement(&line)?);
    }
    let settings = Settings::read(line.place, &line.own)?.into_json(line.restrict);
    args.extend(flag("--settings", &line.file("settings.json", &settings.to_string())?));
    if let Some(schema) = line.question.schema {
        args.extend(flag("--json-schema", schema));
    }
    if let Some(session) = line.question.resume {
        args.extend(flag("--resume", session));
    }

    // This makes Claude load the CLAUDE.md and the rules of each `--add-dir`.
    let env = vec![("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD".into(), "1".into())];
    let earlier_cost = line.question.resume.and_then(cost_so_far).unwrap_or(0.0);
    Ok(Invocation { args, env, stdin: line.question.prompt.into(), stream: Box::new(Output { earlier_cost }) })
}
