//! Which of the files that a plan names or pins have changed. It looks at those files alone, so the size of the
//! repository does not matter.

mod report;

pub use report::{Change, Drift};

use crate::document::Document;
use crate::git::Snapshot;
use crate::plan::{ObjectId, Plan, State, Version};
use crate::review::private_files::is_open;
use crate::review::{Pinned, context};
use crate::workspace::Workspace;
use anyhow::Result;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::{fs, path::Path};

/// The files of a commit that the text names, from the directory that it was written in or from the top.
fn named_files(document: &Document, dir: &str, top: &str, commit: &mut Snapshot) -> BTreeMap<String, ObjectId> {
    let words: BTreeSet<&str> = document.path_words(top).map(|(_, word)| word).collect();
    let find = |word: &str| {
        let near = (!dir.is_empty()).then(|| format!("{dir}/{word}"));
        near.into_iter().chain([word.to_owned()]).find_map(|path| Some((path.clone(), commit.file(&path)?)))
    };
    words.into_iter().filter_map(find).collect()
}

/// Whether a file on disk holds this blob, as it is or with the line ends of a Windows checkout.
fn holds(workspace: &Workspace, file: &Path, blob: ObjectId) -> bool {
    let is = |bytes: &[u8]| workspace.store.repo.blob_id(bytes).is_ok_and(|id| id == blob);
    // A symlink, here or in a folder above, could lead to any file.
    dunce::canonicalize(file).is_ok_and(|real| real == file)
        && file.is_file()
        && fs::read(file).is_ok_and(|bytes| {
            is(&bytes) || str::from_utf8(&bytes).is_ok_and(|text| is(text.replace("\r\n", "\n").as_bytes()))
        })
}

/// `written` is when this clone wrote the plan: an edit from before then is one that its author saw.
fn change_of(
    workspace: &Workspace,
    path: &str,
    then: ObjectId,
    in_head: Option<ObjectId>,
    written: Option<i64>,
) -> Option<Change> {
    let repo = &workspace.store.repo;
    let file = workspace.top().join(path);
    let committed = in_head.map_or(Some(Change::Deleted), |blob| (blob != then).then_some(Change::Changed));
    let Some(found) = repo.work_tree().and_then(|_| file.symlink_metadata().ok()) else {
        return if repo.work_tree().is_none() || repo.is_sparse() { committed } else { Some(Change::Deleted) };
    };
    let modified = found.modified().ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
    let was_seen =
        committed.is_none() && modified.zip(written).is_some_and(|(modified, written)| modified.as_second() < written);
    if was_seen || holds(workspace, &file, then) {
        return None;
    }
    // A filter makes the file on disk differ from its blob, so only a commit shows that it changed.
    if committed.is_none() && repo.is_filtered(path) {
        return None;
    }
    Some(Change::Changed)
}

/// A file beside the deleted one that has its content, which git does not know of until it is added.
fn untracked_twin(workspace: &Workspace, path: &str, blob: ObjectId, base: &mut Snapshot) -> Option<String> {
    let size = workspace.store.repo.size_of(blob).ok()? as u64;
    let siblings = fs::read_dir(workspace.top().join(path).parent()?)
        .ok()?
        .flatten()
        .filter(|entry| entry.metadata().is_ok_and(|found| found.len() == size));
    siblings
        .filter(|entry| is_open(&workspace.store.repo, &entry.path()).unwrap_or(false))
        .map(|entry| workspace.relative(&entry.path()))
        .find(|other| base.file(other).is_none() && holds(workspace, &workspace.top().join(other), blob))
}

pub(crate) fn drift_in(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    document: &Document,
    pins: &[Pinned],
) -> Vec<Drift> {
    // The files of a plan that has been built are meant to have changed.
    if plan.state_of(version) == State::Built {
        return Vec::new();
    }
    let repo = &workspace.store.repo;
    let dir = version.origin.dir.as_str();
    let mut base = version.origin.base.and_then(|base| repo.snapshot_of(base));
    let mut head = repo.head().and_then(|head| repo.snapshot_of(head));
    let mut changes = BTreeMap::new();
    if let Some(base) = &mut base {
        let author = plan.lineage(version).find(|version| version.is_agents()).unwrap_or(version);
        let written = workspace.store.launched(&plan.id, &author.commit.to_string()).map(|_| author.time.as_second());
        for (path, then) in named_files(document, dir, &workspace.top_prefix(), base) {
            let change = change_of(workspace, &path, then, head.as_mut().and_then(|head| head.file(&path)), written);
            if let Some(change) = change {
                changes.insert(path, change);
            }
        }
    } else if version.origin.base.is_some() {
        let named =
            head.as_mut().map(|head| named_files(document, dir, &workspace.top_prefix(), head)).unwrap_or_default();
        let paths: Vec<String> = if named.is_empty() { vec![".".into()] } else { named.into_keys().collect() };
        changes.extend(paths.into_iter().map(|path| (path, Change::Unknown)));
    }
    changes.extend(pins.iter().filter_map(Pinned::drift).map(|drift| (drift.path, drift.change)));
    let since = |until| version.origin.base.map(|base| repo.renames(base, until)).unwrap_or_default();
    let committed = LazyCell::new(|| since(repo.head()));
    let staged = LazyCell::new(|| since(None));
    let mut new_name = |path: &str| {
        let base = base.as_mut()?;
        let is_in_head = head.as_mut()?.file(path).is_some();
        let blob = base.file(path)?;
        let in_head = if is_in_head { Some(path) } else { committed.get(path).map(String::as_str) };
        let there = in_head.filter(|name| repo.work_tree().is_none() || workspace.top().join(name).exists());
        // The index grows with the repository, so it is read only for a deletion that is not committed.
        there
            .map(String::from)
            .or_else(|| untracked_twin(workspace, path, blob, base))
            .or_else(|| in_head.and_then(|_| staged.get(path).cloned()))
    };
    let drift = |(path, change): (String, Change)| {
        let to = (change == Change::Deleted).then(|| new_name(&path)).flatten();
        Drift { change: if to.is_some() { Change::Renamed } else { change }, path, to }
    };
    changes.into_iter().map(drift).collect()
}

pub fn drift_warning(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    document: &Document,
) -> Result<Option<String>> {
    Ok(Drift::summary(&drift_in(workspace, plan, version, document, &context::pins(workspace, &plan.id)?)))
}
