//! The local files that a rewrite carries along, and its own record of what it has replaced.
//!
//! A new id is as long as the old, and so is a text that is blanked out. So files are patched in place, and a record
//! that another process appends meanwhile is not lost.

use super::{Edit, Replaced, blanked};
use crate::disk::{self, Outlives};
use crate::plan::{ObjectId, PlanId};
use crate::store::approvals::{APPROVALS, DETAILS};
use crate::store::index::INDEX;
use crate::store::local::{append, records, refused};
use crate::store::{Store, WorkFolder, moved, pins};
use crate::text::digest;
use anyhow::Result;
use rustc_hash::FxHashSet;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Lines of an old commit's id and a new one's.
const RECORD: &str = "rewritten";
/// Exists from before the first ref moves until local state has followed.
const UNFINISHED: &str = "rewriting";

/// Where `text` has the whole id of an object.
fn ids_in(text: &str) -> impl Iterator<Item = (Range<usize>, ObjectId)> {
    text.split(|c: char| !c.is_ascii_hexdigit()).filter(|word| matches!(word.len(), 40 | 64)).filter_map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Some((start..start + word.len(), word.parse().ok()?))
    })
}

pub fn replace_ids(text: &str, name: impl Fn(ObjectId) -> ObjectId) -> String {
    let mut new = text.to_owned();
    for (span, id) in ids_in(text) {
        if name(id) != id {
            new.replace_range(span, &name(id).to_string());
        }
    }
    new
}

pub fn recorded_pairs(store: &Store, id: &PlanId) -> Vec<(ObjectId, ObjectId)> {
    let parse = |line: &str| {
        let (old, new) = line.split_once(' ')?;
        Some((old.parse().ok()?, new.parse().ok()?))
    };
    records(&store.plan_dir(id).join(RECORD)).lines().filter_map(parse).collect()
}

fn append_durably(path: &Path, lines: &[String]) -> Result<()> {
    append(path, &lines.join("\n"))?.sync_all().map_err(refused(path))
}

/// Call it before moving a ref.
pub fn record(store: &Store, id: &PlanId, replaced: &Replaced) -> Result<()> {
    if replaced.is_empty() {
        return Ok(());
    }
    append_durably(&store.plan_dir(id).join(UNFINISHED), &[])?;
    let lines: Vec<String> = replaced.iter().map(|(old, new)| format!("{old} {new}")).collect();
    append_durably(&store.plan_dir(id).join(RECORD), &lines)
}

pub fn is_unfinished(store: &Store, id: &PlanId) -> bool {
    store.plan_dir(id).join(UNFINISHED).exists()
}

pub fn mark_finished(store: &Store, id: &PlanId) -> Result<()> {
    let path = store.plan_dir(id).join(UNFINISHED);
    fs::remove_file(&path).map_err(refused(&path))
}

/// Whether the index or its reflog can reach a commit of the plan's own ref that was replaced.
pub fn index_names_replaced(store: &Store, id: &PlanId) -> Result<bool> {
    let is_version = |&(old, _): &(ObjectId, ObjectId)| store.plan_named_in(old).is_some();
    Ok(store.repo.tip(INDEX)?.is_none() || recorded_pairs(store, id).iter().any(is_version))
}

/// Adds a copy of each approval, launch and seen mark for the new commit, so that they hold on both sides of the move.
pub fn extend_records(store: &Store, id: &PlanId, replaced: &Replaced) -> Result<()> {
    let dir = store.plan_dir(id);
    for path in [dir.join(APPROVALS), dir.join("launches"), store.repo.local_dir().join("seen")] {
        let held = records(&path);
        let present: FxHashSet<&str> = held.lines().collect();
        let copies = held.lines().map(|line| replace_ids(line, |id| *replaced.get(&id).unwrap_or(&id)));
        let copies: Vec<String> = copies.filter(|copy| !present.contains(copy.as_str())).collect();
        if !copies.is_empty() {
            append_durably(&path, &copies)?;
        }
    }
    Ok(())
}

fn plain_files_in(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|entry| entry.path())
}

/// The files of local state that can name the plan's commits or hold its words. A build's worktree is not one.
fn state_files(store: &Store, id: &PlanId) -> Vec<PathBuf> {
    let local = store.repo.local_dir();
    let mut dirs = vec![store.plan_dir(id), store.build_dir(id), store.journal_dir(id), local.join("conversations")];
    dirs.extend(store.runs().iter().map(|run| local.join("runs").join(&run.id)));
    let mut files: Vec<PathBuf> = dirs.iter().flat_map(|dir| plain_files_in(dir)).collect();
    // Two of them are there to name the old commits, and the cache is dropped.
    let skipped = [store.plan_dir(id).join(RECORD), store.plan_dir(id).join(moved::FILE), store.cache_file(id)];
    files.retain(|path| !skipped.contains(path));
    files.push(local.join("seen"));
    files
}

/// Overwrites the parts of a file that `changes` gives, each as an offset and its new bytes.
fn patch(path: &Path, changes: impl Fn(&str) -> Vec<(usize, Vec<u8>)>) -> Result<()> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(()),
        read => read.map_err(refused(path))?,
    };
    let mut patches = Vec::new();
    let mut start = 0;
    for chunk in bytes.utf8_chunks() {
        patches.extend(changes(chunk.valid()).into_iter().map(|(at, new)| (start + at, new)));
        start += chunk.valid().len() + chunk.invalid().len();
    }
    if patches.is_empty() {
        return Ok(());
    }
    let write = || {
        let mut file = File::options().write(true).open(path)?;
        for (at, new) in &patches {
            file.seek(SeekFrom::Start(*at as u64))?;
            file.write_all(new)?;
        }
        file.sync_all()
    };
    write().map_err(refused(path))
}

/// Makes local state name the commits that took the place of those it names.
pub fn follow(store: &Store, id: &PlanId, replaced: &Replaced) -> Result<()> {
    let new_id = |(span, id): (Range<usize>, ObjectId)| Some((span.start, replaced.get(&id)?.to_string().into()));
    for path in state_files(store, id) {
        patch(&path, |text| ids_in(text).filter_map(new_id).collect())?;
    }
    Ok(())
}

/// Removes the files that a plan's briefs were given in. They are written again when a brief is next asked for.
pub fn remove_briefs(store: &Store, id: &PlanId) -> Result<()> {
    for file in store.work_folders().iter().flat_map(WorkFolder::files) {
        let is_its = file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&format!("{id}.")));
        if is_its && WorkFolder::is_reading_file(&file) {
            fs::remove_file(&file).map_err(refused(&file))?;
        }
    }
    Ok(())
}

/// Gives approvals' copies of private pins the hashes that their texts will have once they are blanked out.
fn rehash_approved_pins(store: &Store, id: &PlanId, edit: &dyn Edit) -> Result<()> {
    for pin in store.approved_private_pins(id) {
        let Some(text) = pin.text.and_then(|text| blanked(edit, &text)) else { continue };
        let new_hash = digest(text.as_bytes()).into_bytes();
        patch(&store.plan_dir(id).join(DETAILS), |details| {
            details.match_indices(&pin.hash).map(|(at, _)| (at, new_hash.clone())).collect()
        })?;
    }
    Ok(())
}

pub fn blank_out(store: &Store, id: &PlanId, edit: &dyn Edit) -> Result<()> {
    // A pin holds its text's hash too.
    rehash_approved_pins(store, id, edit)?;
    let private_pins = store.plan_dir(id).join(pins::FILE);
    if let Some(new) = pins::edit_texts(&records(&private_pins), |text| blanked(edit, text))? {
        disk::replace(&private_pins, new.as_bytes(), Outlives::PowerCut).map_err(refused(&private_pins))?;
    }
    let work_files = store.work_folders().iter().flat_map(WorkFolder::files).collect();
    for path in [state_files(store, id), work_files].concat() {
        patch(&path, |text| {
            let new = blanked(edit, text).unwrap_or_default();
            let bytes = text.bytes().zip(new.bytes()).enumerate();
            bytes.filter(|(_, (old, new))| old != new).map(|(at, (_, new))| (at, vec![new])).collect()
        })?;
    }
    Ok(())
}
