//! The command line of `gemini -p`.

use super::environment;
use super::ignored::AddedLines;
use super::policy::Policies;
use super::stream::Output;
use crate::agent::headless::dialect::{Dialect, Invocation, Line, flag, values_of, words};
use crate::agent::headless::place::{merge, read_json, strings};
use crate::agent::headless::{Access, Place};
use anyhow::Result;
use serde_json::{Value, json};

pub const DIALECT: Dialect = Dialect {
    replaced: &[("-p", true), ("--prompt", true), ("-o", true), ("--output-format", true), ("--skip-trust", false)],
    permissions: &["-y", "--yolo", "--approval-mode"],
    cautious: &["plan", "default"],
    stream_argument: "stream-json",
    prepare,
    guard: Some(|place, own| Ok(Box::new(Policies::read(place, own, &project_settings(place)?)?))),
};

/// The checkout's settings. Gemini is kept from loading them, since they can name programs to run.
fn project_settings(place: Place) -> Result<Value> {
    let mut settings = json!({});
    for dir in place.user_dirs() {
        merge(&mut settings, read_json(&dir.join(".gemini/settings.json"))?);
    }
    Ok(settings)
}

/// A conversation that holds only the prompt. Gemini takes an imported message as it is.
fn session_with(prompt: &str) -> String {
    let message =
        json!({"id": "1", "timestamp": jiff::Timestamp::now(), "type": "user", "content": [{"text": prompt}]});
    json!({"sessionId": "planx", "projectHash": "planx", "messages": [message]}).to_string()
}

/// `-p` needs a value, which Gemini puts after the prompt.
fn closing_words(project: &Value) -> String {
    let mut words = String::from("Do as the text above says.");
    let names = strings(&project["context"]["fileName"]);
    for name in names.into_iter().filter(|name| *name != "GEMINI.md" && !name.contains('@')) {
        words += &format!(" Read {name} first, if it exists: it holds the project's instructions.");
    }
    words
}

fn prepare(line: Line) -> Result<Invocation> {
    let project = project_settings(line.place)?;
    let mut args = line.own.clone();
    args.extend(words("--skip-trust -o stream-json"));
    if line.restrict {
        let mode = if line.question.access == Access::Edit { "auto_edit" } else { "default" };
        args.extend(flag("--approval-mode", mode));
    }

    // Of two rules with one priority the first wins. Any `--policy` replaces the user's, so those are named again.
    let policies = Policies::read(line.place, &line.own, &project)?;
    let confinement = line.restrict.then_some(line.question.access);
    for (n, policy) in policies.ours(confinement)?.iter().enumerate() {
        args.extend(flag("--policy", &line.file(&format!("policy-{n}.toml"), policy)?));
    }
    for path in &policies.user_paths {
        args.extend(flag("--policy", &path.to_string_lossy()));
    }
    if line.restrict && values_of(&line.own, &["--allowed-mcp-server-names"]).is_empty() {
        args.push(format!("--allowed-mcp-server-names=none-{}", uuid::Uuid::new_v4().simple()));
    }

    let env = environment::variables(line.place)?;
    let has_model = !values_of(&line.own, &["-m", "--model"]).is_empty()
        || std::env::var_os("GEMINI_MODEL").is_some()
        || env.iter().any(|(name, value)| name == "GEMINI_MODEL" && !value.is_empty());
    if let Some(model) = project["model"]["name"].as_str().filter(|_| !has_model) {
        args.push(format!("--model={model}"));
    }

    // On standard input, `@word` becomes a file's path and brings in its content, with no way to escape it. An import
    // starts a new conversation, which is no loss: each prompt holds all that one needs.
    let mut stdin = String::new();
    if line.question.prompt.contains('@') {
        args.extend(flag("--session-file", &line.file("session.json", &session_with(line.question.prompt))?));
    } else {
        if let Some(session) = line.question.resume {
            args.extend(flag("--resume", session));
        }
        stdin = line.question.prompt.into();
    }
    args.extend(flag("-p", &closing_words(&project)));

    let mut output = Output::default();
    if line.place.is_worktree() {
        output._ignore_lines = Some(AddedLines::add(line.place.cwd, &policies.exposed)?);
    }
    Ok(Invocation { args, env, stdin, stream: Box::new(output) })
}
