//! The command line of `codex exec`.

use super::config::Config;
use super::refusals::Scope;
use super::stream::Output;
use super::transcript::Transcript;
use crate::agent::headless::dialect::{Dialect, Invocation, Line, flag, words};
use crate::agent::headless::place::{files_under, read_text};
use crate::agent::headless::{Access, Place};
use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;

pub const DIALECT: Dialect = Dialect {
    replaced: &[("--json", false), ("-", false)],
    permissions: &["--dangerously-bypass-approvals-and-sandbox", "--yolo", "-s", "--sandbox"],
    cautious: &["read-only"],
    stream_argument: "--json",
    prepare,
    guard: None,
};

fn prepare(line: Line) -> Result<Invocation> {
    // What the user put before `exec` belongs there: a launcher's arguments, or Codex's own.
    let mut args = if line.own.iter().any(|arg| arg == "exec") { Vec::new() } else { words("exec") };
    args.extend(line.own.clone());
    args.push("--json".into());

    let mut cleanup = Cleanup::default();
    cleanup.lend_rules(line.place)?;
    // These must come before `resume`, and be given again: a resumed thread does not remember them.
    if line.restrict {
        let config = Config::read(line.place, &line.own)?;
        let decoy = line.file("denied", "")?;
        let mut permissions = config.permissions(line.question.access, decoy.clone());
        if line.question.access == Access::Edit {
            let temp_dir = PathBuf::from(decoy).with_file_name("tmp");
            fs::create_dir(&temp_dir).context("cannot make a temporary folder")?;
            permissions.grant_temp_dir(temp_dir);
        }
        cleanup.placeholders = permissions.missing_paths(line.place.cwd);
        for setting in config.overrides(&permissions)? {
            args.extend(flag("-c", &setting));
        }
    }
    if let Some(schema) = line.question.schema {
        args.extend(flag("--output-schema", &line.file("schema.json", schema)?));
    }
    if let Some(session) = line.question.resume {
        args.extend(flag("resume", session));
    }
    args.push("-".into());

    let transcript = line.question.resume.map(Transcript::before_resuming).unwrap_or_default();
    let scope = Scope { cwd: line.place.cwd.into(), checkout: line.place.checkout.top.clone() };
    let stream = Box::new(Output { transcript, scope, _cleanup: cleanup });
    Ok(Invocation { args, env: Vec::new(), stdin: line.question.prompt.into(), stream })
}

/// Files in the agent's directory that are not its work, and go when the call ends.
#[derive(Default)]
pub struct Cleanup {
    lent_rules: Option<PathBuf>,
    /// The sandbox covers a missing path with an empty file, which it sometimes leaves behind.
    placeholders: Vec<PathBuf>,
}

impl Cleanup {
    /// Codex reads a project's command rules only from the work tree that it runs in, so the user's untracked ones are
    /// copied there.
    fn lend_rules(&mut self, place: Place) -> Result<()> {
        if !place.is_worktree() {
            return Ok(());
        }
        let mut rules = String::new();
        for dir in place.user_dirs() {
            for file in
                files_under(&dir.join(".codex/rules"), "rules").iter().filter(|file| place.checkout.is_untracked(file))
            {
                rules += &read_text(file)?.unwrap_or_default();
                rules.push('\n');
            }
        }
        if rules.is_empty() {
            return Ok(());
        }
        let folder = place.cwd.join(".codex/rules");
        let copy = folder.join("planx-untracked.rules");
        let is_linked = copy.ancestors().take(3).any(|path| path.is_symlink());
        anyhow::ensure!(!is_linked, "your rules cannot be copied to {}, which is a symbolic link", folder.display());
        fs::create_dir_all(&folder)?;
        fs::write(&copy, rules)?;
        self.lent_rules = Some(copy);
        Ok(())
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        if let Some(copy) = &self.lent_rules {
            _ = fs::remove_file(copy);
        }
        for path in &self.placeholders {
            if path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() == 0) {
                _ = fs::remove_file(path);
            }
        }
    }
}
