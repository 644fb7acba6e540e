//! Letting the user write in their own editor. What they save is never thrown away.

use crate::document::decode;
use crate::problem::failure;
use crate::text::digest;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io::Write, process::Command};

/// How long a file that came back unchanged is kept, for an editor that may still have it open.
const KEEP_UNCHANGED: Duration = Duration::from_secs(24 * 60 * 60);

pub enum Outcome {
    Edited(Edited),
    /// With advice for the user. A command such as `code` hands the file to a window and ends at once, and that
    /// looks the same as quitting without saving.
    Unchanged(String),
}

/// A file that the editor changed. It stays on disk until it is accepted or removed.
pub struct Edited {
    path: PathBuf,
    editor_succeeded: bool,
}

fn editor_command() -> String {
    for name in ["VISUAL", "EDITOR"] {
        if let Ok(command) = std::env::var(name)
            && !command.trim().is_empty()
        {
            return command;
        }
    }
    if cfg!(windows) { "notepad".into() } else { "vi".into() }
}

/// A file's name starts with a hash of its first text, which shows later whether anything was saved in it.
fn name_prefix(text: &[u8]) -> String {
    format!("edit-{}-", &digest(text)[..12])
}

fn remove_old_unchanged_files(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let modified = entry.metadata().and_then(|file| file.modified());
        let is_old = modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEEP_UNCHANGED));
        if is_old
            && name.starts_with("edit-")
            && fs::read(entry.path()).is_ok_and(|text| name.starts_with(&name_prefix(&text)))
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn write_new_file(text: &str, dir: &Path) -> Result<PathBuf> {
    fs::create_dir_all(dir)?;
    let prefix = name_prefix(text.as_bytes());
    let mut file = tempfile::Builder::new().prefix(&prefix).suffix(".md").tempfile_in(dir)?;
    file.write_all(text.as_bytes())?;
    Ok(file.into_temp_path().keep()?)
}

/// Opens `text` in a new file in `dir`.
pub fn edit(text: &str, dir: &Path) -> Result<Outcome> {
    let command = editor_command();
    let argv = shell_words::split(&command).context("$EDITOR has an open quote")?;
    let (program, args) = argv.split_first().context("$EDITOR names no program")?;
    remove_old_unchanged_files(dir);
    let path = write_new_file(text, dir)?;
    let status = match Command::new(program).args(args).arg(&path).status() {
        Ok(status) => status,
        Err(error) => {
            _ = fs::remove_file(&path);
            return Err(failure(format!("cannot start `{command}`: {error}"), "set $EDITOR to your editor"));
        }
    };
    if fs::read(&path).is_ok_and(|saved| saved != text.as_bytes()) {
        return Ok(Outcome::Edited(Edited { path, editor_succeeded: status.success() }));
    }
    Ok(Outcome::Unchanged(format!(
        "If your editor is still open, add `--wait` to $VISUAL or $EDITOR. What you save there now stays in {}",
        path.display()
    )))
}

impl Edited {
    pub fn text(&self) -> Result<String> {
        let read = || {
            anyhow::ensure!(self.editor_succeeded, "the editor exited with an error");
            decode(&fs::read(&self.path)?)
        };
        read().map_err(|error| self.not_applied(&error))
    }

    /// Gives the text to `take`, and removes the file only if that works.
    pub fn accept<T>(self, take: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let taken = take(&self.text()?).map_err(|error| self.not_applied(&error))?;
        self.remove();
        Ok(taken)
    }

    pub fn remove(self) {
        _ = fs::remove_file(&self.path);
    }

    pub fn where_kept(&self) -> String {
        format!("your text is kept in {}", self.path.display())
    }

    fn not_applied(&self, error: &anyhow::Error) -> anyhow::Error {
        failure(format!("Not applied: {error}."), self.where_kept())
    }
}
