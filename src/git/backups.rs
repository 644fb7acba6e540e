//! A backup of each ref that holds a plan or a review, in a file that no git command touches.
//!
//! `git fetch` can reset or prune any ref, a filter can rewrite it, and `git gc` then deletes what it held. So every
//! move that planx makes is also written here, with its objects. A ref that differs from its backup was moved by
//! something else, and `store::recovery` decides what to do about it.
//!
//! A backup is a series of records: a length, the objects that the move added (compressed), and a footer with the
//! ref's new value. It is not fsynced, because the ref and its objects are.

use super::locks::WriteLock;
use super::{Repo, cannot_write, oid};
use crate::disk::{self, Outlives};
use crate::plan::ObjectId;
use anyhow::Result;
use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use git2::ObjectType;
use rustc_hash::FxHashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const BACKED_UP: [&str; 3] = ["refs/planx/", "refs/notes/planx/", "refs/planx-trash/"];
const KINDS: [ObjectType; 3] = [ObjectType::Commit, ObjectType::Tree, ObjectType::Blob];
const FOOTER_BYTES: usize = 65;

/// The ref's value after a move. `is_whole` is false if an earlier record holds commits that this value lacks.
fn footer(tip: ObjectId, is_whole: bool) -> Vec<u8> {
    format!("{:<64}{}", tip.to_string(), if is_whole { '.' } else { '!' }).into_bytes()
}

fn tip_in(footer: &[u8]) -> Option<ObjectId> {
    str::from_utf8(footer.get(..FOOTER_BYTES - 1)?).ok()?.trim_end().parse().ok()
}

fn last_footer(path: &Path) -> io::Result<[u8; FOOTER_BYTES]> {
    let mut file = File::open(path)?;
    let mut footer = [0; FOOTER_BYTES];
    file.seek(SeekFrom::End(-(FOOTER_BYTES as i64)))?;
    file.read_exact(&mut footer)?;
    Ok(footer)
}

struct Record<'a> {
    objects: &'a [u8],
    tip: ObjectId,
}

/// The records up to the first that a crash cut short, and how many bytes they take.
fn parse(bytes: &[u8]) -> (Vec<Record<'_>>, usize) {
    fn first(bytes: &[u8]) -> Option<(Record<'_>, &[u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (objects, rest) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        let (footer, rest) = rest.split_at_checked(FOOTER_BYTES)?;
        Some((Record { objects, tip: tip_in(footer)? }, rest))
    }
    let mut records = Vec::new();
    let mut rest = bytes;
    while let Some((record, after)) = first(rest) {
        records.push(record);
        rest = after;
    }
    (records, bytes.len() - rest.len())
}

/// Where a ref is, and where its backup has it.
pub struct BackedUp {
    pub tip: Option<ObjectId>,
    /// The newest backed-up value that `tip` contains.
    pub contained: Option<ObjectId>,
    /// The backed-up values that `tip` lacks. Their objects are in the repository again.
    pub displaced: Vec<ObjectId>,
}

impl Repo {
    fn backups_dir(&self) -> PathBuf {
        self.local_dir().join("backups")
    }

    fn backup_file(&self, name: &str) -> Option<PathBuf> {
        let is_backed_up = !self.is_private && BACKED_UP.iter().any(|prefix| name.starts_with(prefix));
        is_backed_up.then(|| self.backups_dir().join(name))
    }

    /// A cache file that every change to a backup removes. While it exists, no backup has changed since it was written.
    pub fn backups_stamp(&self) -> PathBuf {
        self.backups_dir().join("stamp")
    }

    /// The refs under `prefix` that have a backup, by the rest of their names.
    pub fn backed_up_refs(&self, prefix: &str) -> Vec<String> {
        let dir = self.backups_dir().join(prefix);
        let name = |path: &Path| Some(path.strip_prefix(&dir).ok()?.to_str()?.replace('\\', "/"));
        let entries = ignore::WalkBuilder::new(&dir).standard_filters(false).build().flatten();
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        files.filter_map(|file| name(file.path())).collect()
    }

    /// Whether `tip` is where planx left the ref. It reads only the end of one file.
    pub fn matches_backup(&self, name: &str, tip: Option<ObjectId>) -> bool {
        let Some(path) = self.backup_file(name) else { return true };
        match tip {
            Some(tip) => last_footer(&path).is_ok_and(|last| last[..] == footer(tip, true)),
            None => !path.is_file(),
        }
    }

    /// Whether `tip` lacks what planx last wrote to the ref.
    pub fn is_behind_backup(&self, name: &str, tip: Option<ObjectId>) -> bool {
        let last = self.backup_file(name).and_then(|path| tip_in(&last_footer(&path).ok()?));
        last.is_some_and(|last| tip.is_none_or(|tip| matches!(self.contains(tip, last), Ok(false))))
    }

    /// The objects that `tip` reaches and `base` does not, and perhaps a few more.
    fn objects_since(&self, base: Option<ObjectId>, tip: ObjectId) -> Result<Vec<ObjectId>> {
        let mut seen = FxHashSet::default();
        if let Some(base) = base {
            let entries = self.read_tree(self.read_commit(base)?.tree)?;
            seen.extend(entries.iter().map(|entry| entry.id));
        }
        let mut objects = Vec::new();
        let mut trees = Vec::new();
        for (id, commit) in self.commits_since(base.as_slice(), tip)? {
            objects.push(id);
            if seen.insert(commit.tree) {
                trees.push(commit.tree);
            }
        }
        while let Some(tree) = trees.pop() {
            objects.push(tree);
            for entry in self.read_tree(tree)?.into_iter().filter(|entry| seen.insert(entry.id)) {
                if entry.is_tree {
                    trees.push(entry.id);
                } else {
                    objects.push(entry.id);
                }
            }
        }
        Ok(objects)
    }

    /// Reads everything that `tip` reaches, which checks each object against its id.
    pub fn verify_history(&self, tip: ObjectId) -> Result<()> {
        for object in self.objects_since(None, tip)? {
            super::objects::read(object, || self.inner.odb()?.read(oid(object)).map(drop))?;
        }
        Ok(())
    }

    fn record(&self, base: Option<ObjectId>, tip: ObjectId, is_whole: bool) -> Result<Vec<u8>> {
        let odb = self.inner.odb()?;
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        for id in self.objects_since(base, tip)? {
            let object = super::objects::read(id, || odb.read(oid(id)))?;
            let kind = KINDS.iter().position(|kind| *kind == object.kind());
            encoder.write_all(&[kind.ok_or_else(|| anyhow::anyhow!("{id} is a tag"))? as u8])?;
            encoder.write_all(&(object.len() as u64).to_le_bytes())?;
            encoder.write_all(object.data())?;
        }
        let objects = encoder.finish()?;
        Ok([&(objects.len() as u64).to_le_bytes()[..], &objects, &footer(tip, is_whole)].concat())
    }

    fn unpack(&self, record: &Record) -> Result<()> {
        let odb = self.inner.odb()?;
        let mut decoder = ZlibDecoder::new(record.objects);
        let mut header = [0; 9];
        while decoder.read_exact(&mut header).is_ok() {
            let [kind, length @ ..] = header;
            let mut data = Vec::new();
            (&mut decoder).take(u64::from_le_bytes(length)).read_to_end(&mut data)?;
            let kind = KINDS.get(usize::from(kind)).ok_or_else(|| anyhow::anyhow!("its backup is damaged"))?;
            odb.write(*kind, &data).map_err(|error| cannot_write("to the repository", error.message()))?;
        }
        Ok(())
    }

    /// Call it before planx moves a ref. If the move drops commits, this deletes the backup and returns true, so that
    /// recovery after a crash cannot bring back what was removed on purpose.
    pub(super) fn before_move(&self, name: &str, old: Option<ObjectId>, new: Option<ObjectId>) -> Result<bool> {
        let (Some(path), Some(old)) = (self.backup_file(name), old) else { return Ok(false) };
        if let Some(new) = new
            && self.contains(new, old)?
        {
            return Ok(false);
        }
        self.remove_backup(&path)?;
        Ok(true)
    }

    fn remove_backup(&self, path: &Path) -> Result<()> {
        _ = fs::remove_file(self.backups_stamp());
        if path.is_file() {
            fs::remove_file(path).map_err(|error| cannot_write(&path.display().to_string(), &error.to_string()))?;
            // Not every system can sync a directory.
            _ = path.parent().map(|dir| File::open(dir)?.sync_all());
        }
        Ok(())
    }

    /// Call it after planx has moved a ref, while still holding the ref's lock.
    pub(super) fn after_move(&self, name: &str, old: Option<ObjectId>, new: ObjectId) -> Result<()> {
        let Some(path) = self.backup_file(name) else { return Ok(()) };
        _ = fs::remove_file(self.backups_stamp());
        let mut options = File::options();
        options.append(true).create(true);
        if self.matches_backup(name, old) {
            let record = self.record(old, new, true)?;
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            return Ok(options.open(&path)?.write_all(&record)?);
        }
        // Something else has moved the ref since planx did. What the backup holds stays, for recovery to look at.
        let (_, sound) = parse(&fs::read(&path).unwrap_or_default());
        let record = self.record(None, new, sound == 0)?;
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let mut file = options.open(&path)?;
        file.set_len(sound as u64)?;
        Ok(file.write_all(&record)?)
    }

    /// `git filter-branch` keeps each ref's old value under `refs/original/`. This deletes those that could hold what
    /// planx has just taken out of `name`.
    pub(super) fn delete_filter_leftovers(&self, name: &str) -> Result<()> {
        for (rest, _) in self.tips("refs/original/")? {
            if rest == name || rest == "refs/refs/planx" || rest.starts_with("refs/planx-remotes/") {
                self.update(&format!("refs/original/{rest}"), |_| Ok(None))?;
            }
        }
        Ok(())
    }

    /// Compares a ref with its backup, and brings back the objects of whatever the ref has lost.
    pub fn compare_with_backup(&self, name: &str) -> Result<BackedUp> {
        let _lock = self.ref_turn(name)?;
        let tip = self.tip(name)?;
        if self.matches_backup(name, tip) {
            return Ok(BackedUp { tip, contained: tip, displaced: Vec::new() });
        }
        let bytes = self.backup_file(name).and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let (records, _) = parse(&bytes);
        let history = |tip| Ok::<_, anyhow::Error>(self.commits_since(&[], tip)?.into_iter().map(|(id, _)| id));
        let mut reached = FxHashSet::default();
        if let Some(tip) = tip {
            reached.extend(history(tip)?);
        }
        let contained = records.iter().map(|record| record.tip).rfind(|tip| reached.contains(tip));
        for record in records.iter().filter(|record| !reached.contains(&record.tip)) {
            self.unpack(record)?;
        }
        let mut displaced = Vec::new();
        for record in records.iter().rev() {
            if !reached.contains(&record.tip) {
                self.verify_history(record.tip)?;
                reached.extend(history(record.tip)?);
                displaced.push(record.tip);
            }
        }
        Ok(BackedUp { tip, contained, displaced })
    }

    /// Makes the backup hold `tip` and nothing else, unless the ref has moved on from there.
    pub fn reset_backup(&self, name: &str, tip: Option<ObjectId>) -> Result<()> {
        let Some(path) = self.backup_file(name) else { return Ok(()) };
        let _lock = self.ref_turn(name)?;
        if self.tip(name)? != tip || self.matches_backup(name, tip) {
            return Ok(());
        }
        let Some(tip) = tip else { return self.remove_backup(&path) };
        let record = self.record(None, tip, true)?;
        _ = fs::remove_file(self.backups_stamp());
        disk::replace(&path, &record, Outlives::Process)
            .map_err(|error| cannot_write(&path.display().to_string(), &error.to_string()))
    }

    /// Keeps other planx processes from recovering refs until it is dropped. None if this thread is in the middle of
    /// a write, where it could wait for a lock that it holds itself.
    pub fn recovery_turn(&self) -> Result<Option<impl Sized + use<>>> {
        if WriteLock::is_any_held() {
            return Ok(None);
        }
        WriteLock::take_file(&self.local_dir(), "recovery", "the backups").map(Some)
    }

    /// Whether the last `git fetch` brought this commit.
    pub fn was_fetched(&self, commit: ObjectId) -> bool {
        let fetched = fs::read(self.inner.path().join("FETCH_HEAD")).unwrap_or_default();
        memchr::memmem::find(&fetched, commit.to_string().as_bytes()).is_some()
    }

    /// What git filter-repo says that it made of a commit.
    pub fn filtered_to(&self, commit: ObjectId) -> Option<ObjectId> {
        let map = fs::read_to_string(self.common_dir().join("filter-repo/commit-map")).ok()?;
        let old = commit.to_string();
        map.lines().find_map(|line| line.strip_prefix(&old)?.trim().parse().ok())
    }

    /// Whether it is a repository that others push to: bare, with no remote of its own.
    pub fn is_server(&self) -> bool {
        self.inner.is_bare() && self.inner.remotes().is_ok_and(|remotes| remotes.is_empty())
    }
}
