//! Letting the user write in their own editor. What they saved is never thrown away.

use crate::document::decode;
use crate::problem::failure;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::{fs, io::Write, process::Command};

/// A file that the editor changed. It stays on disk unless it is accepted.
pub struct Edited {
    path: PathBuf,
    editor_succeeded: bool,
}

/// Opens `text` in a new file in `dir`. None if it comes back the same.
pub fn edit(text: &str, dir: &Path) -> Result<Option<Edited>> {
    let named =
        ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok()).find(|e| !e.trim().is_empty());
    let command = named.unwrap_or(if cfg!(windows) { "notepad" } else { "vi" }.into());
    let argv = shell_words::split(&command).context("$EDITOR has an open quote")?;
    fs::create_dir_all(dir)?;
    let mut file = tempfile::Builder::new().prefix("edit-").suffix(".md").disable_cleanup(true).tempfile_in(dir)?;
    file.write_all(text.as_bytes())?;
    let path = file.path().to_owned();
    let status = argv.split_first().map(|(program, args)| Command::new(program).args(args).arg(&path).status());
    if fs::read(&path).is_ok_and(|saved| saved != text.as_bytes()) {
        return Ok(Some(Edited { path, editor_succeeded: matches!(status, Some(Ok(status)) if status.success()) }));
    }
    _ = fs::remove_file(&path);
    match status {
        Some(Err(error)) => Err(failure(format!("cannot start `{command}`: {error}"), "set $EDITOR to your editor")),
        _ => Ok(None),
    }
}

impl Edited {
    /// Gives the text to `take`, and removes the file only if that works.
    pub fn accept<T>(self, take: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let taken = match self.editor_succeeded {
            true => fs::read(&self.path).map_err(Into::into).and_then(|bytes| take(&decode(&bytes)?)),
            false => Err(anyhow::anyhow!("the editor exited with an error")),
        };
        let kept =
            |error| failure(format!("Not applied: {error}."), format!("your text is kept in {}", self.path.display()));
        taken.map_err(kept).inspect(|_| _ = fs::remove_file(&self.path))
    }
}
