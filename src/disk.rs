//! Replacing a file in one step.

use std::io::{self, Write};
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outlives {
    /// Enough for what can be made again.
    Process,
    PowerCut,
}

/// A reader sees the old content or the new. A symlink at `path` is replaced, never followed.
pub fn replace(path: &Path, bytes: &[u8], outlives: Outlives) -> io::Result<()> {
    let dir = path.parent().unwrap_or(path);
    std::fs::create_dir_all(dir)?;
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(bytes)?;
    if outlives == Outlives::PowerCut {
        file.as_file().sync_all()?;
    }
    Ok(file.persist(path).map(drop)?)
}
