//! A version as a note in an Obsidian vault.

use super::Export;
use crate::config::{self, Config};
use crate::exchange::export;
use crate::plan::{Plan, Version};
use crate::problem::{explain, usage};
use crate::text::one_line;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::{fs, io::Write};

/// Obsidian forbids these in a note's name, or reads them as part of a link.
fn note_name(title: &str) -> String {
    let name = one_line(&title.replace(|c| "/\\:*?\"<>|#^[]".contains(c), " "), 60);
    name.trim_start_matches(['.', ' ']).into()
}

/// Writes a new note, or finds the same one already there. `vault` overrides the configured one.
pub fn export_obsidian(workspace: &Workspace, export: Export, review: bool, vault: Option<&Path>) -> Result<PathBuf> {
    let Export { plan, version, .. } = export;
    export.check_id()?;
    let folder = notes_folder(vault)?;
    let project = note_name(&workspace.top().file_name().unwrap_or_default().to_string_lossy());
    let front = front_matter(plan, version, &project);
    let text =
        format!("---\n{front}---\n\n[[{project} plans]]\n\n{}", export::export_markdown(workspace, export, review)?);
    let stem = format!("{} {}", note_name(&version.title), version.name());
    write_note(&folder, &stem, &text).with_context(|| format!("cannot write a note in {}", folder.display()))
}

fn notes_folder(vault: Option<&Path>) -> Result<PathBuf> {
    let settings = Config::load()?.obsidian;
    let hint = format!("set `vault` under [obsidian] in {}, or give --out FOLDER", config::path().display());
    let configured = settings.vault.map(|vault| {
        vault.strip_prefix("~").map_or(vault.clone(), |rest| std::env::home_dir().unwrap_or_default().join(rest))
    });
    let folder = match (vault, configured) {
        (Some(named), _) => named.to_owned(),
        (_, Some(vault)) if vault.is_dir() => vault.join(settings.folder.as_deref().unwrap_or("Plans")),
        (_, Some(vault)) => return Err(usage(format!("the vault {} does not exist", vault.display()), hint)),
        _ => return Err(usage("no Obsidian vault is configured", hint)),
    };
    Ok(folder)
}

fn front_matter(plan: &Plan, version: &Version, project: &str) -> String {
    let tag = format!("project/{}", project.replace(|c: char| !c.is_alphanumeric(), "-"));
    // JSON is YAML, so no title can break out of its field.
    let fields = json!({"title": version.title, "plan": plan.id, "version": version.number, "created": version.time, "tags": ["planx", "plan", tag]});
    fields.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {value}\n")).collect()
}

/// Writes `text` under the first free name, unless a note before that one already has it.
fn write_note(folder: &Path, stem: &str, text: &str) -> std::io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let mut names = (1..).map(|n| folder.join(if n == 1 { format!("{stem}.md") } else { format!("{stem} ({n}).md") }));
    let is_free_or_same =
        |path: &PathBuf| path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|found| found == text.as_bytes());
    let path = names.find(is_free_or_same).unwrap_or_default();
    if !path.exists() {
        fs::File::create_new(&path)?.write_all(text.as_bytes())?;
    }
    Ok(path)
}

/// Does what the user has set to follow their approval, and says what happened. The approval stands either way.
pub fn after_approval(workspace: &Workspace, plan: &Plan, version: &Version) -> Option<String> {
    if workspace.is_scratch || !plan.is_approved(version) || !Config::load().ok()?.obsidian.on_approve {
        return None;
    }
    let export = Export { plan, version, history: false, allow_secrets: false };
    Some(match export_obsidian(workspace, export, true, None) {
        Ok(path) => format!("Saved the note {}.", path.display()),
        Err(error) => format!("No note was saved: {}", explain(&error)),
    })
}
