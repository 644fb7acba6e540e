//! Launch lines: which flags of one are worth keeping, and the argv that starts or resumes an agent with them.

use super::flag::{Given, Role, parse};
use super::{HandoffKind, Vendor};
use std::path::Path;

/// One piece of a vendor's argv, after the program and before the prompt.
pub(super) enum Part {
    Word(&'static str),
    Flags,
    Session,
    NewSession,
    Directory,
}

/// How a prompt is passed so that no flag can swallow it and it is never read as a flag.
pub(super) enum PromptForm {
    AfterDashes,
    JoinedTo(&'static str),
}

impl Vendor {
    fn replayable(self, args: &[String]) -> impl Iterator<Item = Given<'_>> {
        parse(self.facts().flags, args).flags.into_iter().filter(|given| given.flag.role == Role::Replayed)
    }

    /// The flags in `args` (a command line without its program) that a later launch should have too.
    pub fn flags_in(self, args: &[String]) -> Vec<String> {
        self.replayable(args).flat_map(|given| given.words()).collect()
    }

    /// The flags that may be pushed: the model, the effort and relative extra directories.
    pub fn portable(self, flags: &[String]) -> Vec<String> {
        let harmless = |mut given: Given| {
            given.values.retain(|value| (given.flag.is_portable)(value));
            if given.values.is_empty() { Vec::new() } else { given.words() }
        };
        self.replayable(flags).flat_map(harmless).collect()
    }

    /// The flags without a mode that forbids edits, such as plan mode. Lists of denied tools stay.
    pub fn for_building(self, flags: &[String]) -> Vec<String> {
        self.replayable(flags).filter(|given| !given.is_read_only()).flat_map(|given| given.words()).collect()
    }

    /// The flags for a new session. A flag that bypasses permissions was meant for the old session alone.
    pub fn for_new_session(self, flags: &[String]) -> Vec<String> {
        self.replayable(flags).filter(|given| !given.is_bypass()).flat_map(|given| given.words()).collect()
    }

    /// The argv of a new session in `cwd`.
    pub fn start(self, flags: &[String], kind: HandoffKind, cwd: &Path, prompt: &str) -> Vec<String> {
        let flags = if kind == HandoffKind::Execute { self.for_building(flags) } else { flags.to_vec() };
        let flags = self.for_new_session(&flags);
        let kept: Vec<Given> = self.replayable(&flags).collect();
        let mut words = flags.clone();
        for word in (self.facts().mode_override)(&kept, kind, cwd) {
            words.push(word.to_string());
        }
        self.argv(self.facts().start, &words, "", cwd, Some(prompt))
    }

    /// The argv that returns to `session`, unless the agent could take that id for something else.
    pub fn resume(self, flags: &[String], session: &str, cwd: &Path, prompt: Option<&str>) -> Option<Vec<String>> {
        let is_safe = session.len() <= 128
            && session.starts_with(|c: char| c.is_ascii_alphanumeric())
            && session.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
            && (self.facts().is_session)(session);
        is_safe.then(|| self.argv(self.facts().resume, &self.flags_in(flags), session, cwd, prompt))
    }

    fn argv(self, parts: &[Part], flags: &[String], session: &str, cwd: &Path, prompt: Option<&str>) -> Vec<String> {
        let mut argv = vec![self.name().to_string()];
        for part in parts {
            match part {
                Part::Word(word) => argv.push(word.to_string()),
                Part::Flags => argv.extend_from_slice(flags),
                Part::Session => argv.push(session.into()),
                Part::NewSession => argv.push(uuid::Uuid::new_v4().to_string()),
                Part::Directory => argv.push(cwd.to_string_lossy().into()),
            }
        }
        match (prompt, &self.facts().prompt) {
            (None, _) => {}
            (Some(prompt), PromptForm::AfterDashes) => argv.extend(["--".into(), prompt.into()]),
            (Some(prompt), PromptForm::JoinedTo(flag)) => argv.push(format!("{flag}={prompt}")),
        }
        argv
    }
}

#[cfg(test)]
mod tests;
