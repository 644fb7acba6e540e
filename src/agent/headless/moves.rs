//! Deleting and renaming files for a builder whose CLI could do that only through a shell, which nothing confines.
//!
//! The builder asks with a line in its answer. planx does it if the user's rules for that CLI allow it.

use super::{Agent, Backend, Place};
use crate::agent::Vendor;
use crate::document::Document;
use anyhow::{Result, bail, ensure};
use regex::Regex;
use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

/// A line that is only something in brackets. Models write Markdown, so it may be a list item, code or bold.
static REQUEST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*(?:(?:[-*+]|\d+[.)])\s+)?[`*]*\[(.*)\][`*]*\s*$").unwrap());

/// Whether this is a folder whose files say what git or an agent runs and allows.
fn is_protected(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
        || Vendor::ALL.iter().any(|vendor| name.eq_ignore_ascii_case(vendor.facts().folder))
}

/// The user's deny rules for one CLI.
pub trait Guard {
    fn denies_reading(&self, file: &Path) -> bool;
    fn denies_writing(&self, file: &Path) -> bool;
    fn denies_command(&self, command: &str) -> bool;
}

/// A file to rename or, with no new name, to delete.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    pub from: String,
    pub to: Option<String>,
}

impl Move {
    /// The requests in an answer. Each must be a whole line outside any code block, so that talking about one does not
    /// make it.
    pub fn all_in(answer: &str) -> Vec<Move> {
        Move::on_lines(answer, false)
    }

    /// Those in code blocks, which may be requests or only examples.
    pub fn quoted_in(answer: &str) -> Vec<Move> {
        Move::on_lines(answer, true)
    }

    fn on_lines(answer: &str, in_code: bool) -> Vec<Move> {
        let document = Document::parse(answer.into());
        let is_code = |line: &usize| document.code.iter().any(|block| block.lines.contains(line));
        let lines = (0..document.line_count()).filter(|line| is_code(line) == in_code);
        lines.filter_map(|line| Move::parse(document.line(line))).collect()
    }

    /// Whether both name the same file, give or take its folder, its letter case and quotation marks.
    pub fn is_about_same_name(&self, other: &Move) -> bool {
        let name =
            |path: &str| Path::new(path.trim_matches(['"', '\'', '`'])).file_name().map(OsStr::to_ascii_lowercase);
        name(&self.from) == name(&other.from)
    }

    fn parse(line: &str) -> Option<Move> {
        let inside = REQUEST.captures(line)?.get(1)?.as_str();
        if let Some(path) = inside.strip_prefix("DELETE:") {
            return Some(Move { from: path.trim().into(), to: None });
        }
        let names = inside.strip_prefix("RENAME:")?;
        let (from, to) = [" -> ", "->", "→"].into_iter().find_map(|arrow| names.split_once(arrow))?;
        Some(Move { from: from.trim().into(), to: Some(to.trim().into()) })
    }

    pub fn describe(&self) -> String {
        match &self.to {
            Some(to) => format!("rename {} to {to}", self.from),
            None => format!("delete {}", self.from),
        }
    }
}

pub struct Mover<'a> {
    worktree: &'a Path,
    guard: Box<dyn Guard>,
}

impl Agent {
    /// None for an agent that deletes and renames files by itself.
    pub fn mover<'a>(&self, place: Place<'a>) -> Result<Option<Mover<'a>>> {
        let Backend::Cli(vendor, argv) = &self.backend else { return Ok(None) };
        let Some(read_guard) = vendor.facts().dialect.guard else { return Ok(None) };
        Ok(Some(Mover { worktree: place.cwd, guard: read_guard(place, &argv[1..])? }))
    }
}

impl Mover<'_> {
    /// The path from the top of the worktree, if it stays inside.
    fn confine(&self, typed: &str) -> Result<PathBuf> {
        let typed = Path::new(typed);
        let mut relative = PathBuf::new();
        for part in typed.strip_prefix(self.worktree).unwrap_or(typed).components() {
            let name = match part {
                Component::CurDir => continue,
                Component::Normal(name) => name,
                _ => bail!("it is outside the worktree"),
            };
            ensure!(!is_protected(name), "{} is protected", name.display());
            let is_linked = relative.file_name().is_some() && self.worktree.join(&relative).is_symlink();
            ensure!(!is_linked, "its path goes through a symbolic link");
            relative.push(name);
        }
        Ok(relative)
    }

    /// The error says why nothing was done.
    pub fn perform(&self, request: &Move) -> Result<()> {
        const DENIED: &str = "one of the user's rules denies it";
        let from = self.confine(&request.from)?;
        let source = self.worktree.join(&from);
        match source.symlink_metadata() {
            Ok(found) => ensure!(!found.is_dir(), "it is a folder; name each file"),
            Err(_) => bail!("there is no such file"),
        }
        // Renaming a file would get around a rule against reading it.
        ensure!(!self.guard.denies_reading(&source) && !self.guard.denies_writing(&source), DENIED);
        let Some(to) = &request.to else {
            ensure!(!self.guard.denies_command(&format!("rm {}", from.display())), DENIED);
            return Ok(fs::remove_file(source)?);
        };

        let to = self.confine(to)?;
        let target = self.worktree.join(&to);
        ensure!(!self.guard.denies_writing(&target), DENIED);
        ensure!(!self.guard.denies_command(&format!("mv {} {}", from.display(), to.display())), DENIED);
        // Each CLI has its own list of configuration files that it will not write, such as `.npmrc`.
        let is_hidden = to.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        ensure!(!is_hidden, "the new name is hidden; write the new file, and delete the old one");
        ensure!(target.symlink_metadata().is_err(), "the new name is taken");
        fs::create_dir_all(target.parent().unwrap_or(self.worktree))?;
        Ok(fs::rename(source, target)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_line_is_a_request() {
        let answer = "I will not write [DELETE:a]\r\n[DELETE: app/[id].ts ]\r\n`[RENAME:a b -> c]`\n[RENAME:a]\n";
        let expected =
            [Move { from: "app/[id].ts".into(), to: None }, Move { from: "a b".into(), to: Some("c".into()) }];
        assert_eq!(Move::all_in(answer), expected);
    }

    #[test]
    fn a_request_is_read_through_its_markdown() {
        let expected = [Move { from: "a".into(), to: Some("b".into()) }];
        for line in ["- [RENAME:a -> b]", " 12. `[RENAME:a->b]`", "* **[RENAME:a → b]**"] {
            assert_eq!(Move::all_in(line), expected, "{line}");
        }
        assert_eq!(Move::all_in("- not [DELETE:a]\n- [DELETE:a] is not needed\n> [DELETE:a]"), []);
    }
}
