//! Claude Code's deny and ask rules. With nobody to ask, both refuse.
//!
//! A rule's path is a gitignore pattern. It starts at the root after `//`, at home after `~/`, at the root of its
//! settings file after `/`, and otherwise at the current directory.

use crate::agent::headless::Place;
use crate::agent::headless::dialect::values_of;
use crate::agent::headless::moves::Guard;
use crate::agent::headless::place::{home, strings};
use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::RegexSet;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;

const FILE_TOOLS: [&str; 5] = ["Read", "Edit", "Write", "Glob", "Grep"];

#[derive(Default)]
pub struct Rules {
    pub deny: BTreeSet<String>,
    pub ask: BTreeSet<String>,
}

/// The tool, and what is in the brackets.
fn split(rule: &str) -> (&str, Option<&str>) {
    match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some((tool, specifier)) => (tool, Some(specifier)),
        None => (rule, None),
    }
}

/// A pattern that matches just this directory, with a slash at each end. Claude spells `C:\` as `/c/`.
fn literal(dir: &Path) -> String {
    let mut path = dir.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = format!("/{}", path.replace(':', "").replace('\\', "/"));
    }
    let mut pattern = String::new();
    for c in path.trim_end_matches('/').chars() {
        if "[]*?".contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern + "/"
}

/// The absolute patterns that a rule's path stands for, in the checkout and in the worktree.
fn absolute_patterns(path: &str, root: &Path, place: Place) -> Vec<String> {
    let mut patterns = Vec::new();
    if let Some(rest) = path.strip_prefix("//") {
        patterns.push(format!("/{rest}"));
    } else if let Some(rest) = path.strip_prefix("~/") {
        patterns.push(literal(&home()) + rest);
    } else if let Some(rest) = path.strip_prefix('/') {
        patterns.push(literal(root) + rest);
    } else {
        let rest = path.strip_prefix("./").unwrap_or(path);
        let is_name = !rest.trim_end_matches("/**").trim_end_matches('/').contains('/');
        let depth = if is_name && rest == path { "**/" } else { "" };
        for dir in place.user_dirs() {
            patterns.push(format!("{}{depth}{rest}", literal(dir)));
        }
    }
    if place.is_worktree() {
        let top = literal(&place.checkout.top);
        let plain_top = top.replace('\\', "");
        for pattern in patterns.clone() {
            if let Some(inside) = pattern.strip_prefix(&top).or(pattern.strip_prefix(&plain_top)) {
                patterns.push(literal(place.cwd) + inside);
            }
        }
    }
    patterns
}

/// Rules that mean what `rule` did, whichever file they are in and wherever the agent starts.
fn anchored(rule: &str, root: &Path, place: Place) -> Vec<String> {
    let (tool, Some(path)) = split(rule) else { return vec![rule.into()] };
    if !FILE_TOOLS.contains(&tool) {
        return vec![rule.into()];
    }
    // In one merged list, a repository's exception would undo the user's rule.
    if path.trim_start_matches("./").starts_with('!') {
        return Vec::new();
    }
    let patterns = absolute_patterns(path, root, place);
    let mut rules: Vec<String> = patterns.iter().map(|pattern| format!("{tool}(/{pattern})")).collect();
    if !path.starts_with('/') {
        rules.push(rule.into());
    }
    rules
}

impl Rules {
    /// `root` is where the paths of these settings start if they begin with one slash.
    pub fn add(&mut self, settings: &Value, root: &Path, place: Place) {
        for (key, rules) in [("deny", &mut self.deny), ("ask", &mut self.ask)] {
            for rule in strings(&settings["permissions"][key]) {
                rules.extend(anchored(rule, root, place));
            }
        }
    }

    pub fn add_arguments(&mut self, own: &[String], place: Place) {
        let one_rule = regex::Regex::new(r"\w+(\([^)]*\))?").expect("the pattern is valid");
        for list in values_of(own, &["--disallowedTools", "--disallowed-tools"]) {
            for rule in one_rule.find_iter(list) {
                self.deny.extend(anchored(rule.as_str(), &place.checkout.cwd, place));
            }
        }
    }

    fn paths_of(&self, tools: &[&str]) -> Result<Gitignore> {
        let mut builder = GitignoreBuilder::new("/");
        builder.case_insensitive(true)?;
        for (tool, path) in self.deny.iter().chain(&self.ask).map(|rule| split(rule)) {
            let pattern = match path {
                Some(path) => path.strip_prefix('/').unwrap_or(path).trim_start_matches("./"),
                None => "*",
            };
            if tools.contains(&tool) {
                // A pattern that cannot be parsed matches nothing, as in git.
                _ = builder.add_line(None, pattern);
            }
        }
        Ok(builder.build()?)
    }

    pub fn guard(&self) -> Result<FileRules> {
        let mut commands = Vec::new();
        for rule in &self.deny {
            // Denying the whole shell says nothing about deleting files.
            if let ("Bash", Some(pattern)) = split(rule)
                && pattern != "*"
            {
                let pattern = pattern.strip_suffix(":*").map_or(pattern.into(), |prefix| format!("{prefix} *"));
                commands.push(format!("^{}$", regex::escape(&pattern).replace(r"\*", ".*")));
            }
        }
        Ok(FileRules {
            reading: self.paths_of(&["Read"])?,
            writing: self.paths_of(&["Read", "Edit", "Write"])?,
            commands: RegexSet::new(commands)?,
        })
    }
}

pub struct FileRules {
    reading: Gitignore,
    writing: Gitignore,
    commands: RegexSet,
}

fn matches(patterns: &Gitignore, file: &Path) -> bool {
    let path = literal(file).replace('\\', "");
    patterns.matched_path_or_any_parents(path.trim_matches('/'), false).is_ignore()
}

impl Guard for FileRules {
    fn denies_reading(&self, file: &Path) -> bool {
        matches(&self.reading, file)
    }

    fn denies_writing(&self, file: &Path) -> bool {
        matches(&self.writing, file)
    }

    fn denies_command(&self, command: &str) -> bool {
        self.commands.is_match(command)
    }
}
