//! An item at its path: reading its state, and writing a new one without ever leaving half a file.

use super::item::{Item, Receipt, State};
use super::{ItemReport, Outcome};
use crate::agent::Vendor;
use crate::problem::failure;
use anyhow::Result;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub struct Target {
    /// Everyone who reads this path.
    pub vendors: Vec<Vendor>,
    pub item: &'static Item,
    pub path: PathBuf,
}

impl Target {
    pub fn report(&self, outcome: Outcome) -> ItemReport {
        let agent = self.vendors.iter().map(|vendor| vendor.name()).collect::<Vec<_>>().join(", ");
        ItemReport { agent, what: self.item.what.into(), path: self.path.clone(), outcome }
    }

    /// Beside the file, so that the two are moved, shared and deleted together.
    pub fn receipt_path(&self) -> PathBuf {
        self.path.with_file_name(format!(".planx-{}.json", self.item.what))
    }

    /// A cloned repository's symlinks must not steer a write out of `project`.
    pub fn read(&self, project: Option<&Path>) -> Result<State> {
        let read = |path: &Path| {
            if let Some(project) = project
                && let Some(real) = path.ancestors().find_map(|path| dunce::canonicalize(path).ok())
                && !real.starts_with(dunce::canonicalize(project)?)
            {
                let hint = "remove the link, or set planx up without `--local`";
                return Err(failure("a symlink leads out of the project", hint));
            }
            match fs::read_to_string(path) {
                Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => Ok(None),
                found => found.map(Some).map_err(refused),
            }
        };
        // A damaged receipt proves nothing, so everything is then taken for the user's.
        let receipt = read(&self.receipt_path())?.and_then(|text| serde_json::from_str(&text).ok());
        Ok(State { text: read(&self.path)?, receipt: receipt.unwrap_or_default() })
    }

    /// The file goes first, so that a receipt never claims what was not written.
    pub fn write(&self, now: &State, mut next: State) -> Result<()> {
        let folders = || self.path.ancestors().skip(1);
        if next.text != now.text {
            next.receipt.folders = next.receipt.folders.max(folders().take_while(|folder| !folder.exists()).count());
            put(&self.path, next.text.as_deref()).map_err(refused)?;
        }
        if next.receipt == now.receipt {
            return Ok(());
        }
        let receipt = (next.receipt != Receipt::default()).then(|| serde_json::to_string(&next.receipt)).transpose()?;
        put(&self.receipt_path(), receipt.as_deref()).map_err(refused)?;
        for folder in folders().take(if next.text.is_none() { now.receipt.folders } else { 0 }) {
            // This fails for a folder that has come to hold something else, which then stays.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

fn refused(error: io::Error) -> anyhow::Error {
    failure(error.to_string(), "check that it is a text file that you can write, and run this outside any sandbox")
}

/// Replaces or removes a file in one step. A symlink stays a symlink, and the file keeps its mode.
fn put(path: &Path, text: Option<&str>) -> io::Result<()> {
    let Some(text) = text else { return fs::remove_file(path) };
    let path = if path.is_symlink() { dunce::canonicalize(path)? } else { path.into() };
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    // A temporary file is private by default; one opened this way gets the user's usual mode.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
