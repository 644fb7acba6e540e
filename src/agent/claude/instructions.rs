//! The instructions that a restricted Claude Code does not load from an `--add-dir`.

use crate::agent::Vendor;
use crate::agent::headless::Place;
use crate::agent::headless::dialect::values_of;
use crate::agent::headless::place::{files_under, home, read_text, settings_folder};
use anyhow::{Context, Result};
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

pub const TEXT_FLAG: &str = "--append-system-prompt";
pub const FILE_FLAG: &str = "--append-system-prompt-file";

const PROJECT_FILES: [&str; 2] = ["CLAUDE.md", ".claude/CLAUDE.md"];
const LOCAL_FILE: &str = "CLAUDE.local.md";
const NESTED: &str = "A folder may have a CLAUDE.md of its own. Read it before you work on the files there.\n";

/// The files that the user wrote, from the most general to the most particular.
fn own_files(place: Place) -> Vec<PathBuf> {
    let folder = settings_folder(Vendor::Claude);
    let mut files = vec![folder.join("CLAUDE.md")];
    files.extend(files_under(&folder.join("rules"), "md"));
    let above: Vec<&Path> = place.checkout.top.ancestors().skip(1).collect();
    for dir in above.into_iter().rev() {
        files.extend([dir.join("CLAUDE.md"), dir.join(LOCAL_FILE)]);
    }
    for dir in place.user_dirs() {
        let mut unloaded = vec![dir.join(LOCAL_FILE)];
        if place.is_worktree() {
            unloaded.extend(PROJECT_FILES.map(|name| dir.join(name)));
            unloaded.extend(files_under(&dir.join(".claude/rules"), "md"));
        }
        files.extend(unloaded.into_iter().filter(|file| place.checkout.is_untracked(file)));
    }
    files
}

/// The Markdown files that a text brings in with `@path`.
fn imports(text: &str, file: &Path) -> Vec<PathBuf> {
    let paths = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    let resolve = |path: &str| match path.strip_prefix("~/") {
        Some(rest) => home().join(rest),
        None => file.with_file_name("").join(path),
    };
    paths.filter(|path| path.ends_with(".md")).map(resolve).collect()
}

fn section(file: &Path, text: &str) -> String {
    format!("Follow these instructions, from {}:\n\n{text}\n\n", file.display())
}

pub fn gather(place: Place, own: &[String]) -> Result<String> {
    let mut gathered = String::new();
    let mut waiting = VecDeque::from(own_files(place));
    let mut seen = BTreeSet::new();
    while let Some(file) = waiting.pop_front() {
        if !file.canonicalize().is_ok_and(|real| real.is_file() && seen.insert(real)) {
            continue;
        }
        let text = read_text(&file)?.unwrap_or_default();
        gathered += &section(&file, &text);
        // A file that came with the repository may not choose what else is sent.
        if !file.starts_with(&place.checkout.top) || place.checkout.is_untracked(&file) {
            waiting.extend(imports(&text, &file));
        }
    }

    // Claude falls back on AGENTS.md in a project that has no CLAUDE.md.
    let dirs = place.agent_dirs();
    if !dirs.iter().any(|dir| PROJECT_FILES.iter().any(|name| dir.join(name).exists())) {
        for file in dirs.iter().map(|dir| dir.join("AGENTS.md")).filter(|file| file.is_file() && !file.is_symlink()) {
            gathered += &section(&file, &read_text(&file)?.unwrap_or_default());
        }
    }
    gathered += NESTED;

    for text in values_of(own, &[TEXT_FLAG]) {
        gathered += &format!("\n{text}\n");
    }
    for file in values_of(own, &[FILE_FLAG]) {
        let file = place.checkout.cwd.join(file);
        gathered += &read_text(&file)?.with_context(|| format!("{} is missing", file.display()))?;
    }
    Ok(gathered)
}
