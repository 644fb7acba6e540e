//! The files that the user's ignore files hide from Gemini, where Gemini would not find that out by itself.
//!
//! It reads ignore files only from the directory that it runs in, and a build's worktree lacks the untracked ones. Nor
//! does it learn of those that the project's settings name, since it is kept from loading those settings.

use crate::agent::Vendor;
use crate::agent::headless::Place;
use crate::agent::headless::place::{read_json, read_text, settings_folder, strings};
use anyhow::{Result, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::bytes::Regex;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

pub const IGNORE_FILE: &str = ".geminiignore";
const BLOCK_START: &str = "\n# planx: hidden by your own ignore files, for this call\n";
const BLOCK_END: &str = "# planx: end\n";

fn custom_names(settings: &Value) -> Vec<&str> {
    strings(&settings["context"]["fileFiltering"]["customIgnoreFilePaths"])
}

/// The patterns in `text`, for paths under `dir`.
fn patterns(dir: &Path, text: &str) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(dir);
    for line in text.lines() {
        // A pattern that cannot be parsed matches nothing, as in git.
        _ = builder.add_line(None, line.trim());
    }
    Ok(builder.build()?)
}

/// The user's ignore files that Gemini may not read, each as it applies to the agent's directory.
fn users_patterns(place: Place, project: &Value) -> Result<Vec<Gitignore>> {
    let user = read_json(&settings_folder(Vendor::Gemini).join("settings.json"))?;
    let mut names = custom_names(project);
    if place.is_worktree() {
        names.extend(custom_names(&user));
        names.push(IGNORE_FILE);
    }
    let mut found = Vec::new();
    for dir in place.user_dirs() {
        let applies_to = place.in_worktree(dir).unwrap_or(dir.into());
        for name in &names {
            if let Some(text) = read_text(&dir.join(name))? {
                found.push(patterns(&applies_to, &text)?);
            }
        }
    }
    Ok(found)
}

/// The files and folders in the agent's directory that the user hides, and that the ignore file there does not.
pub fn exposed_paths(place: Place, project: &Value) -> Result<Vec<PathBuf>> {
    let users = users_patterns(place, project)?;
    if users.is_empty() {
        return Ok(Vec::new());
    }
    let own_text = read_text(&place.cwd.join(IGNORE_FILE))?.unwrap_or_default();
    let own = patterns(place.cwd, &String::from_utf8_lossy(&without_block(own_text.as_bytes())))?;
    let mut exposed = Vec::new();
    let mut folders = vec![place.cwd.to_path_buf()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            let is_dir = entry.file_type()?.is_dir();
            let hides = |rules: &Gitignore| path.starts_with(rules.path()) && rules.matched(&path, is_dir).is_ignore();
            if entry.file_name() == ".git" || hides(&own) {
                continue;
            }
            if users.iter().any(hides) {
                exposed.push(path.strip_prefix(place.cwd)?.into());
            } else if is_dir {
                folders.push(path);
            }
        }
    }
    Ok(exposed)
}

fn without_block(text: &[u8]) -> Vec<u8> {
    let block = format!("(?s-u){}.*?{}", regex::escape(BLOCK_START), regex::escape(BLOCK_END));
    Regex::new(&block).expect("the pattern is valid").replace_all(text, &b""[..]).into_owned()
}

/// A line of an ignore file that matches just this path.
fn line_for(path: &Path) -> String {
    let mut line = String::new();
    for name in path {
        line.push('/');
        for c in name.to_string_lossy().chars() {
            match c {
                // Gemini trims each line, and a line break would end it.
                _ if c.is_whitespace() => line.push('?'),
                '[' | ']' | '*' | '?' | '\\' => line.extend(['\\', c]),
                _ => line.push(c),
            }
        }
    }
    line + "\n"
}

/// Lines added to a worktree's ignore file for one call. Whatever else the builder writes there is kept.
pub struct AddedLines {
    file: PathBuf,
}

impl AddedLines {
    pub fn add(worktree: &Path, paths: &[PathBuf]) -> Result<AddedLines> {
        let added = AddedLines { file: worktree.join(IGNORE_FILE) };
        // A call that was killed has left its lines behind.
        added.remove()?;
        if paths.is_empty() {
            return Ok(added);
        }
        let file = &added.file;
        ensure!(!file.is_symlink(), "your ignore rules cannot be added to {}, which is a link", file.display());
        let mut text = if file.exists() { fs::read(file)? } else { Vec::new() };
        let lines: String = paths.iter().map(|path| line_for(path)).collect();
        text.extend(format!("{BLOCK_START}{lines}{BLOCK_END}").bytes());
        fs::write(file, text)?;
        Ok(added)
    }

    fn remove(&self) -> std::io::Result<()> {
        if self.file.is_symlink() || !self.file.is_file() {
            return Ok(());
        }
        let text = fs::read(&self.file)?;
        let rest = without_block(&text);
        if rest == text {
            Ok(())
        } else if rest.is_empty() {
            fs::remove_file(&self.file)
        } else {
            fs::write(&self.file, rest)
        }
    }
}

impl Drop for AddedLines {
    fn drop(&mut self) {
        _ = self.remove();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn added_lines_go_after_a_killed_call_and_the_builders_own_stay() {
        let worktree = tempfile::tempdir().unwrap();
        let file = worktree.path().join(IGNORE_FILE);
        fs::write(&file, "old").unwrap();
        std::mem::forget(AddedLines::add(worktree.path(), &["first".into()]).unwrap());

        let added = AddedLines::add(worktree.path(), &["app/[id].key".into()]).unwrap();
        let text = fs::read_to_string(&file).unwrap();
        let rules = patterns(worktree.path(), &text).unwrap();
        assert!(rules.matched("app/[id].key", false).is_ignore() && rules.matched("first", false).is_none());
        fs::write(&file, text.replace("old", "new")).unwrap();
        drop(added);
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
    }
}
