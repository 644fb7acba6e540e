//! Moving and copying files, and a folder for those that must leave their place and that no commit holds.

use anyhow::{Context, Result};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Makes `to` like `from`, with `copy_file` for each plain file.
fn copy_all(from: &Path, to: &Path, copy_file: fn(&Path, &Path) -> io::Result<()>) -> io::Result<()> {
    #[cfg(unix)]
    if from.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(from)?, to);
    }
    if !from.is_dir() {
        return copy_file(from, to);
    }
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        copy_all(&entry.path(), &to.join(entry.file_name()), copy_file)?;
    }
    Ok(())
}

/// Copies a folder quickly: its files are hard links, where the file system allows.
pub fn link_all(from: &Path, to: &Path) -> Result<()> {
    copy_all(from, to, |from, to| fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop)))
        .with_context(|| format!("cannot copy {}", from.display()))
}

/// Moves a file, a link or a folder, also to another file system. There, `to` still appears whole or not at all.
pub(super) fn move_path(from: &Path, to: &Path) -> Result<()> {
    let attempt = || {
        let folder = to.parent().unwrap_or(to);
        fs::create_dir_all(folder)?;
        match fs::rename(from, to) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
            renamed => return renamed,
        }
        let scratch = tempfile::Builder::new().prefix(".planx-").tempdir_in(folder)?;
        let copy = scratch.path().join("copy");
        copy_all(from, &copy, |from, to| fs::copy(from, to).map(drop))?;
        fs::rename(&copy, to)?;
        if from.symlink_metadata()?.is_dir() { fs::remove_dir_all(from) } else { fs::remove_file(from) }
    };
    attempt().with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}

/// It is made when the first file arrives, and planx never empties it.
pub struct KeptFiles {
    pub dir: PathBuf,
}

impl KeptFiles {
    /// Moves `file` here as `name`. Nothing that is already here is replaced.
    pub fn keep(&self, file: &Path, name: &Path) -> Result<()> {
        let mut place = self.dir.join(name.components().collect::<PathBuf>());
        while place.symlink_metadata().is_ok() {
            place.as_mut_os_string().push("~");
        }
        move_path(file, &place)
    }
}
