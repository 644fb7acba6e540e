//! Reviewing code: a build's result, or the uncommitted changes.

use super::removal::{Extras, named};
use super::{changed_by_hand, existing_build};
use crate::git::{FileChange, SUBMODULE, WorkDir};
use crate::plan::{LineRange, ObjectId, PlanId, REMOVE};
use crate::problem::usage;
use crate::review::scratch::ScratchReview;
use crate::review::session::{Anchor, Command};
use crate::review::{CODE, Thread, file_name, file_section, find_file};
use crate::store::Build;
use crate::text::{digest, size};
use crate::workspace::Workspace;
use anyhow::Result;
use std::collections::HashSet;
use std::path::Path;

const MAX_FILE_BYTES: usize = 1 << 20;
/// Under the limit of a plan, with room for the names of the files that no longer fit.
const MAX_TOTAL_BYTES: usize = 6 << 20;

pub struct Changes {
    pub scratch: ScratchReview,
    pub files: Vec<FileChange>,
    /// Uncommitted edits inside submodules. They are shown, but no commit or patch can hold them.
    pub submodule_edits: Vec<FileChange>,
    /// The trees or commits compared.
    ends: (ObjectId, ObjectId),
}

fn unchanged(path: &str) -> anyhow::Error {
    usage(format!("{path} has no changes"), "`planx changes` shows the files that have")
}

fn kind_of(mode: u32) -> &'static str {
    match mode {
        0o100755 => "executable file",
        0o120000 => "symbolic link",
        SUBMODULE => "submodule",
        _ => "file",
    }
}

/// One side of a file as text, or else a line that stands for it.
fn side(workspace: &Workspace, side: Option<(u32, ObjectId)>, room: usize) -> Result<String> {
    let Some((mode, object)) = side else { return Ok(String::new()) };
    if mode == SUBMODULE {
        return Ok(format!("[submodule at {object}]\n"));
    }
    let bytes = workspace.store.repo.size_of(object)?;
    let text = (bytes <= room.min(MAX_FILE_BYTES)).then(|| workspace.store.repo.read_blob(object)).transpose()?;
    let text = text.and_then(|bytes| String::from_utf8(bytes).ok()).filter(|text| !text.contains('\0'));
    Ok(text.unwrap_or_else(|| {
        format!("[not shown: binary or too large; {}, object {}]\n", size(bytes as u64), object.short())
    }))
}

/// A plan's build, with whatever was since changed in its worktree; or with no plan, what is not committed.
pub fn changes(workspace: &Workspace, plan: Option<&PlanId>) -> Result<Changes> {
    let repo = &workspace.store.repo;
    if let Some(id) = plan {
        let mut build = existing_build(workspace, id)?;
        if let Some(changed) = changed_by_hand(workspace, id, &build)? {
            build = changed;
            workspace.store.save_build(id, &build)?;
        }
        return changes_of_build(workspace, id, &build);
    }
    let head = repo.head().map_or_else(|| repo.write_tree(&[]), Ok)?;
    // A commit ends the review, so that its comments do not come back with the next change to a file.
    let name = digest(format!("{head} {}", workspace.top().display()).as_bytes());
    let dir = repo.local_dir().join("desks").join(&name[..16]);
    changes_between(workspace, (head, repo.snapshot_own()?), Some(&repo.own_checkout()?), &dir, "Uncommitted changes")
}

/// For `git apply`. Like `planx apply`, it leaves out the rejected files.
pub fn patch(workspace: &Workspace, changes: &Changes) -> Result<Vec<u8>> {
    let repo = &workspace.store.repo;
    let (base, result) = changes.ends;
    let kept = changes.without(&changes.rejected()?);
    repo.exact_patch(base, if kept.len() == changes.files.len() { result } else { repo.tree_with(base, &kept)? })
}

/// Names the files in a build's worktree that are not part of the build, other than build output.
pub fn outside_build(workspace: &Workspace, build: &Build) -> Result<Option<String>> {
    let Some(dir) = workspace.store.repo.locate_worktree(&build.worktree) else { return Ok(None) };
    let names = named(Extras::find(&dir, &workspace.store.repo.files_in(build.result)?)?.unsaved);
    Ok((!names.is_empty()).then(|| format!("In the worktree, but not part of the build: {names}.")))
}

pub(super) fn changes_of_build(workspace: &Workspace, id: &PlanId, build: &Build) -> Result<Changes> {
    let dir = workspace.store.build_dir(id).join("desk");
    let worktree = workspace.store.repo.open_worktree(&build.worktree, build.result)?;
    // A new title would make a new round of the review.
    let title = format!("The build of {}", build.first_id.as_ref().unwrap_or(id));
    changes_between(workspace, (build.base, build.result), worktree.as_ref(), &dir, &title)
}

/// `on_disk` has the files of the newer end, and `dir` is where the review is kept.
fn changes_between(
    workspace: &Workspace,
    ends: (ObjectId, ObjectId),
    on_disk: Option<&WorkDir>,
    dir: &Path,
    title: &str,
) -> Result<Changes> {
    let repo = &workspace.store.repo;
    let files = repo.changed_files(ends.0, ends.1)?;
    let submodule_edits = on_disk.map_or(Ok(Vec::new()), |checkout| repo.submodule_edits(checkout, ends.1))?;
    let [mut old, mut new] = [(); 2].map(|()| format!("# {title}\n\n"));
    for (index, file) in files.iter().chain(&submodule_edits).enumerate() {
        let remark = match (file.old, file.new) {
            (_, None) if index >= files.len() => "deleted in a submodule, and not committed there".into(),
            _ if index >= files.len() => "in a submodule, and not committed there".into(),
            (None, Some((mode, _))) => format!("new {}", kind_of(mode)),
            (_, None) => "deleted".into(),
            (Some((before, _)), Some((after, _))) if before != after => {
                format!("{} → {}", kind_of(before), kind_of(after))
            }
            _ => String::new(),
        };
        let room = MAX_TOTAL_BYTES.saturating_sub(old.len().max(new.len()));
        let before = side(workspace, file.old, room)?;
        // On both sides, this remark stands above the deleted lines instead of below them.
        old += &file_section(&file.path, if file.new.is_none() && !before.is_empty() { &remark } else { "" }, &before);
        new += &file_section(&file.path, &remark, &side(workspace, file.new, room)?);
    }
    let scratch = ScratchReview::open(dir, "code", Some(workspace))?;
    let version = scratch.put(new, title, CODE, None)?;
    let base = Some(scratch.put(old, title, CODE, Some("before"))?);
    Ok(Changes { scratch: ScratchReview { base, version, ..scratch }, files, submodule_edits, ends })
}

impl Changes {
    /// Every file that the review shows.
    pub fn shown(&self) -> Vec<FileChange> {
        [&self.files[..], &self.submodule_edits].concat()
    }

    /// The files that the user rejected, and the new ones that could only be there in place of those.
    pub fn rejected(&self) -> Result<Vec<String>> {
        let brief = self.scratch.brief()?;
        let names: Vec<&str> =
            brief.threads.iter().filter(|thread| thread.rejects_file()).filter_map(Thread::file).collect();
        let is_struck = |file: &FileChange| names.contains(&file_name(&file.path).as_str());
        let undeleted = self.files.iter().filter(|file| file.new.is_none() && is_struck(file));
        let staying: HashSet<&Path> = undeleted.map(|file| Path::new(&file.path)).collect();
        let their_folders: HashSet<&Path> = staying.iter().flat_map(|path| path.ancestors()).collect();
        // One name cannot be both a file and a folder.
        let has_no_room = |file: &FileChange| {
            let path = Path::new(&file.path);
            their_folders.contains(path) || path.ancestors().any(|folder| staying.contains(folder))
        };
        let rejected = self.shown().into_iter().filter(|file| is_struck(file) || has_no_room(file));
        Ok(rejected.map(|file| file.path).collect())
    }

    pub(super) fn without(&self, rejected: &[String]) -> Vec<FileChange> {
        self.files.iter().filter(|file| !rejected.contains(&file.path)).cloned().collect()
    }

    /// Comments on lines of a file, or on the file as a whole.
    pub fn comment(&self, path: &str, lines: Option<LineRange>, text: &str, label: Option<String>) -> Result<()> {
        let brief = self.scratch.brief()?;
        let (heading, code) = find_file(&brief.document, path).ok_or_else(|| unchanged(path))?;
        if let Some(lines) = lines.filter(|lines| lines.1 as usize > code.len()) {
            return Err(usage(format!("{path} has no {lines}"), format!("it has {}", code.len())));
        }
        let lines = lines.map_or(LineRange::of(heading..heading + 1), |LineRange(a, b)| {
            LineRange(a + code.start as u32, b + code.start as u32)
        });
        self.scratch.run(Command::Comment { text: text.into(), label, anchor: Some(Anchor::lines(lines)) })
    }

    pub fn set_rejected(&self, path: &str, rejected: bool) -> Result<()> {
        if rejected {
            return self.comment(path, None, "", Some(REMOVE.into()));
        }
        let brief = self.scratch.brief()?;
        let name = file_name(path);
        let strikes: Vec<&Thread> =
            brief.threads.iter().filter(|thread| thread.rejects_file() && thread.file() == Some(&name)).collect();
        if strikes.is_empty() && find_file(&brief.document, path).is_none() {
            return Err(unchanged(path));
        }
        for strike in strikes {
            self.scratch.run(Command::Resolve { to: strike.id.clone() })?;
        }
        Ok(())
    }
}
