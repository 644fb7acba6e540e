//! Where an agent works, and where the user's rules for that work are kept.
//!
//! A builder works in a worktree, which lacks the user's untracked settings and holds whatever the builder wrote. So
//! rules are read from the user's checkout, and those that name a path are carried over to the worktree.

use crate::agent::Vendor;
use crate::agent::vendor::variable;
use crate::git::program::{git_in, text};
use anyhow::{Context, Result};
use serde_json::Value;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// The checkout in which the user ran planx.
#[derive(Debug, Clone)]
pub struct Checkout {
    pub top: PathBuf,
    pub cwd: PathBuf,
}

impl Checkout {
    /// The repository's main checkout: this one, unless it is a linked worktree. Claude Code keeps the user's local
    /// settings there, and both it and Codex trust a linked worktree if they trust that.
    pub fn main(&self) -> Checkout {
        let common = text(git_in(&self.top).args(["rev-parse", "--git-common-dir"])).ok();
        let common = common.and_then(|dir| dunce::canonicalize(self.top.join(dir)).ok());
        let top = common.as_deref().filter(|dir| dir.ends_with(".git")).and_then(Path::parent).unwrap_or(&self.top);
        Checkout { top: top.into(), cwd: top.into() }
    }

    /// Whether a file in the checkout is the user's own: it did not come with the repository, and nor did a link to it.
    pub(in crate::agent) fn is_untracked(&self, file: &Path) -> bool {
        let top = &self.top;
        let Ok(inside) = file.strip_prefix(top) else { return false };
        if !file.is_file() {
            return false;
        }
        // Git is asked at the top, since a folder that came with a clone can pose as a repository.
        let mut git = git_in(top);
        git.args(["ls-files", "--recurse-submodules", "--"]);
        for path in inside.ancestors().filter(|path| *path == inside || top.join(path).is_symlink()) {
            git.arg(format!(":(icase,literal){}", path.display()));
        }
        text(&mut git).is_ok_and(|listed| listed.is_empty())
    }
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub checkout: &'a Checkout,
    /// The agent's directory: the user's own, or the top of a build's worktree.
    pub cwd: &'a Path,
}

impl Place<'_> {
    pub(in crate::agent) fn is_worktree(&self) -> bool {
        self.cwd != self.checkout.cwd
    }

    /// The user's directories, from the top of the checkout down to where planx was run.
    pub(in crate::agent) fn user_dirs(&self) -> Vec<&Path> {
        let ancestors = self.checkout.cwd.ancestors();
        let mut dirs: Vec<&Path> = ancestors.filter(|dir| dir.starts_with(&self.checkout.top)).collect();
        dirs.reverse();
        dirs
    }

    /// The agent's directories, from the top of its work tree down to where it starts.
    pub(in crate::agent) fn agent_dirs(&self) -> Vec<&Path> {
        if self.is_worktree() { vec![self.cwd] } else { self.user_dirs() }
    }

    /// The worktree's counterpart of a path in the checkout.
    pub(in crate::agent) fn in_worktree(&self, path: &Path) -> Option<PathBuf> {
        let relative = path.strip_prefix(&self.checkout.top).ok()?;
        self.is_worktree().then(|| self.cwd.join(relative))
    }
}

pub fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

pub fn settings_folder(vendor: Vendor) -> PathBuf {
    vendor.settings_folder(&home(), &variable)
}

/// A file's text, or None if there is no such file. Any other failure is an error, since rules would be lost.
pub fn read_text(file: &Path) -> Result<Option<String>> {
    match std::fs::read(file) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", file.display())),
    }
}

fn malformed(file: &Path) -> String {
    format!("its rules cannot be kept until you correct {}", file.display())
}

/// Null if there is no such file. Comments are allowed.
pub fn read_json(file: &Path) -> Result<Value> {
    let text = read_text(file)?.unwrap_or_default();
    let root = jsonc_parser::cst::CstRootNode::parse(&text, &Default::default()).with_context(|| malformed(file))?;
    Ok(root.to_serde_value().unwrap_or_default())
}

/// An empty table if there is no such file.
pub fn read_toml(file: &Path) -> Result<Value> {
    toml_edit::de::from_str(&read_text(file)?.unwrap_or_default()).with_context(|| malformed(file))
}

/// The files under a folder that have this extension, in order of name. A file stands for itself.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    let paths = walk.build().flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| path.is_file() && path.extension().is_some_and(|found| found == extension)).collect()
}

/// A setting that is a string or a list of strings.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::from_iter(value.as_str()),
    }
}

pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Lays one layer of settings over another. Tables merge, lists are joined, and anything else is replaced.
pub fn merge(base: &mut Value, layer: Value) {
    match (base, layer) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(layer)) => {
            for (key, value) in layer {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(layer)) => base.extend(layer),
        (base, layer) => *base = layer,
    }
}

/// The records of a CLI's transcript, after so many bytes of it.
pub fn records(transcript: &Path, offset: u64) -> impl Iterator<Item = Value> + use<> {
    use std::io::{BufRead, BufReader, Seek, SeekFrom};
    let file = std::fs::File::open(transcript).and_then(|mut file| file.seek(SeekFrom::Start(offset)).map(|_| file));
    let lines = file.into_iter().flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    lines.filter_map(|line| serde_json::from_str(&line).ok())
}

/// The transcript of a session, somewhere under a folder.
pub fn find_transcript(folder: &Path, session: &str) -> Option<PathBuf> {
    let ending = format!("{session}.jsonl");
    files_under(folder, "jsonl").into_iter().rfind(|path| path.to_string_lossy().ends_with(&ending))
}
