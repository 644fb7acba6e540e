//! The local record of unattended runs: what was asked, and a log of all that happened. It is never pushed.

use super::Store;
use super::local::{append, refused};
use crate::text::digest;
use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::PathBuf;

/// The lock files of the process that began a run and of the one that took it over. There are two because a child
/// inherits no lock on Windows. They are tried in this order, so that a run is never missed while it changes hands.
const LOCKS: [&str; 2] = ["lock", "detached"];

#[derive(Debug, Clone)]
pub struct RunFiles {
    pub id: String,
    dir: PathBuf,
}

impl RunFiles {
    /// The log of prompts and output is kept apart from the short one of steps, which listing reads.
    pub fn append(&self, log: &str, entry: &impl Serialize) -> Result<()> {
        append(&self.dir.join(log), &(serde_json::to_string(entry)? + "\n")).map(drop)
    }

    /// The whole entries after `offset`, which moves past them.
    pub fn read<T: DeserializeOwned>(&self, log: &str, offset: &mut u64) -> Vec<T> {
        let Ok(mut file) = File::open(self.dir.join(log)).map(BufReader::new) else { return Vec::new() };
        let mut entries = Vec::new();
        let mut line = Vec::new();
        _ = file.seek(SeekFrom::Start(*offset));
        while file.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
            *offset += line.len() as u64;
            if let Ok(entry) = serde_json::from_slice(&line) {
                entries.push(entry);
            }
            line.clear();
        }
        entries
    }

    /// The system holds a lock for as long as the run's process lives.
    pub fn is_running(&self) -> bool {
        LOCKS.iter().any(|name| File::open(self.dir.join(name)).is_ok_and(|lock| lock.try_lock_shared().is_err()))
    }

    fn lock(&self, name: &str) -> Result<File> {
        let lock = fs::create_dir_all(&self.dir).and_then(|()| File::create_new(self.dir.join(name)));
        lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(refused(&self.dir))
    }

    /// Makes this process the run, in place of the one that began it.
    pub fn take_over(&self) -> Result<File> {
        self.lock(LOCKS[1])
    }

    pub fn ask_to_stop(&self) -> Result<()> {
        fs::write(self.dir.join("stop"), "").map_err(refused(&self.dir))
    }

    pub fn is_asked_to_stop(&self) -> bool {
        self.dir.join("stop").exists()
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_dir_all(&self.dir).map_err(refused(&self.dir))
    }
}

impl Store {
    pub fn run_files(&self, id: &str) -> RunFiles {
        RunFiles { id: id.into(), dir: self.repo.local_dir().join("runs").join(id) }
    }

    /// A new run, and its lock, held.
    pub fn new_run(&self) -> Result<(RunFiles, File)> {
        let run = self.run_files(&format!("run-{:06x}", fastrand::u32(..1 << 24)));
        run.lock(LOCKS[0]).map(|lock| (run, lock))
    }

    pub fn runs(&self) -> Vec<RunFiles> {
        let dirs = fs::read_dir(self.repo.local_dir().join("runs")).into_iter().flatten().flatten();
        dirs.map(|dir| self.run_files(&dir.file_name().to_string_lossy())).collect()
    }

    fn trusted_file(&self) -> PathBuf {
        self.repo.local_dir().join("trusted")
    }

    /// Whether the user has trusted exactly these bytes.
    pub fn is_trusted(&self, bytes: &[u8]) -> bool {
        super::local::records(&self.trusted_file()).lines().any(|line| line == digest(bytes))
    }

    pub fn trust(&self, bytes: &[u8]) -> Result<()> {
        append(&self.trusted_file(), &digest(bytes)).map(drop)
    }

    pub fn distrust_all(&self) -> Result<()> {
        fs::create_dir_all(self.repo.local_dir())
            .and_then(|()| fs::write(self.trusted_file(), ""))
            .map_err(refused(&self.trusted_file()))
    }
}
