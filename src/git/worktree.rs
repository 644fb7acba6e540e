//! Work trees, through the `git` executable so that filters and sparse checkouts behave as the user expects.

use super::Repo;
use super::program::{git_in, output, run, text};
use crate::plan::ObjectId;
use crate::problem::failure;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A file that differs between two trees. A side is its mode and object, or None where it does not exist.
#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub old: Option<(u32, ObjectId)>,
    pub new: Option<(u32, ObjectId)>,
    raw_path: Vec<u8>,
}

fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

pub(super) fn names(command: &mut Command) -> Result<Vec<String>> {
    Ok(fields(&output(command, b"")?).map(|name| String::from_utf8_lossy(name).into()).collect())
}

/// Git in a work tree whose link to its git directory is not relied on.
fn git_at(top: &Path, git_dir: &Path) -> Command {
    let mut git = git_in(top);
    git.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", top).env_remove("GIT_INDEX_FILE");
    git
}

/// The files on disk that creating `path` would replace: at it, under it, or where it needs a folder.
fn replaced_by(top: &Path, path: &Path) -> Vec<PathBuf> {
    let is_file = |step: &&Path| top.join(step).symlink_metadata().is_ok_and(|found| !found.is_dir());
    if let Some(file) = path.ancestors().find(is_file) {
        return vec![file.into()];
    }
    let under = ignore::WalkBuilder::new(top.join(path)).standard_filters(false).build().flatten();
    under.filter_map(|entry| entry.path().strip_prefix(top).ok().filter(is_file).map(PathBuf::from)).collect()
}

fn nothing_applied(paths: impl IntoIterator<Item = String>, cause: &str, hint: &str) -> anyhow::Error {
    failure(format!("nothing was changed, because {cause}: {}", paths.into_iter().collect::<Vec<_>>().join(", ")), hint)
}

impl Repo {
    /// Checks `commit` out in `dir`, on no branch, and returns that worktree's git directory.
    pub fn add_worktree(&self, dir: &Path, commit: ObjectId) -> Result<PathBuf> {
        text(self.git().args(["worktree", "add", "--quiet", "--force", "--detach"]).arg(dir).arg(commit.to_string()))?;
        Ok(text(git_in(dir).env_remove("GIT_DIR").args(["rev-parse", "--absolute-git-dir"]))?.into())
    }

    pub fn remove_worktree(&self, dir: &Path, git_dir: &Path) -> Result<()> {
        // Git refuses a worktree whose link has been damaged, and these two directories are all that there is to it.
        [dir, git_dir].iter().filter(|dir| dir.exists()).try_for_each(std::fs::remove_dir_all)?;
        _ = git_dir.parent().map(std::fs::remove_dir);
        Ok(())
    }

    /// Gives a build's worktree the files of `commit` again. Ignored files stay.
    pub fn reset_worktree(&self, dir: &Path, git_dir: &Path, commit: ObjectId) -> Result<()> {
        text(git_at(dir, git_dir).args(["read-tree", "--reset", "-u", &commit.to_string()]))?;
        text(git_at(dir, git_dir).args(["clean", "-d", "--force", "--quiet"])).map(drop)
    }

    /// The tree of everything in a work tree that is not ignored; this one's, or a build's with its git directory.
    /// No real index is touched.
    pub fn snapshot(&self, other: Option<(&Path, &Path)>) -> Result<ObjectId> {
        let (top, git_dir) = other
            .or(self.work_tree().zip(Some(self.inner.path())))
            .ok_or_else(|| failure("this repository has no work tree", "run this in a checkout"))?;
        let (scratch, real) = (tempfile::tempdir()?, git_dir.join("index"));
        let index = scratch.path().join("index");
        if real.exists() {
            std::fs::copy(&real, &index)?;
            // Git trusts a file's timestamp only if it is older than the index's.
            std::fs::File::options().write(true).open(&index)?.set_modified(real.metadata()?.modified()?)?;
        }
        let git = |args: &[&str]| text(git_at(top, git_dir).env("GIT_INDEX_FILE", &index).args(args));
        git(&["-c", "core.splitIndex=false", "add", "--all"])?;
        Ok(git(&["write-tree"])?.parse()?)
    }

    /// The newest commit of this checkout that has been merged into a build's worktree, if it is later than `base`.
    pub fn merged_into(&self, dir: &Path, git_dir: &Path, base: ObjectId) -> Option<ObjectId> {
        let git = |args: &[&str]| text(git_at(dir, git_dir).args(args)).ok();
        // In the worktree itself, the builder's own commits would pass for the user's.
        let head = self.head().filter(|&head| head != base && self.inner.path() != git_dir)?;
        let shared = git(&["merge-base", "HEAD", &head.to_string()])?;
        git(&["merge-base", "--is-ancestor", &base.to_string(), &shared]).and_then(|_| shared.parse().ok())
    }

    /// The paths with staged or unstaged changes, and untracked ones.
    pub fn dirty_paths(&self) -> Result<Vec<String>> {
        let entries = names(self.git().args([
            "--no-optional-locks",
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=normal",
        ]))?;
        Ok(entries.iter().filter_map(|entry| entry.get(3..)).map(String::from).collect())
    }

    pub fn changed_files(&self, old: ObjectId, new: ObjectId) -> Result<Vec<FileChange>> {
        let raw = output(
            self.git().args([
                "diff-tree",
                "-r",
                "-z",
                "--no-renames",
                "--no-abbrev",
                &old.to_string(),
                &new.to_string(),
            ]),
            b"",
        )?;
        let change = |pair: &[&[u8]]| {
            let facts = String::from_utf8_lossy(pair[0]);
            let facts: Vec<&str> = facts.trim_start_matches(':').split(' ').collect();
            let side = |n: usize| {
                Some((
                    u32::from_str_radix(facts.get(n)?, 8).ok().filter(|&mode| mode > 0)?,
                    facts.get(n + 2)?.parse().ok()?,
                ))
            };
            FileChange {
                path: String::from_utf8_lossy(pair[1]).into(),
                old: side(0),
                new: side(1),
                raw_path: pair[1].into(),
            }
        };
        Ok(fields(&raw).collect::<Vec<_>>().chunks_exact(2).map(change).collect())
    }

    /// With `binary`, it holds all that `git apply` needs; without, only what can be read.
    pub fn patch(&self, old: ObjectId, new: ObjectId, binary: bool) -> Result<String> {
        let mut git = self.git();
        git.args(["diff-tree", "-p", "-M"]).args(binary.then_some("--binary")).args([old.to_string(), new.to_string()]);
        Ok(String::from_utf8_lossy(&output(&mut git, b"")?).into())
    }

    /// A commit of `tree` on `base`, which is on no branch.
    pub fn scratch_commit(&self, base: ObjectId, tree: ObjectId) -> Result<ObjectId> {
        self.write_commit(&super::NewCommit {
            tree,
            parents: &[base],
            author: &self.identity(),
            time: crate::plan::now(),
            message: "planx build\n",
        })
    }

    /// The tree of `base` with these changes.
    pub fn tree_with(&self, base: ObjectId, changes: &[FileChange]) -> Result<ObjectId> {
        let scratch = tempfile::tempdir()?;
        let git = |args: &[&str], input: &[u8]| {
            output(self.git().env("GIT_INDEX_FILE", scratch.path().join("index")).args(args), input)
        };
        let entry = |change: &FileChange| {
            let (mode, object) = change.new.unwrap_or((0, base));
            [format!("{mode:o} {object}\t").as_bytes(), &change.raw_path, b"\0"].concat()
        };
        git(&["read-tree", &base.to_string()], b"")?;
        git(&["update-index", "-z", "--index-info"], &changes.iter().flat_map(entry).collect::<Vec<_>>())?;
        Ok(String::from_utf8_lossy(&git(&["write-tree"], b"")?).trim().parse()?)
    }

    /// Makes what `change` did to its parent `base` into one commit on HEAD, and updates the files to match. Other
    /// uncommitted work stays exactly as it is. If the two meet anywhere, nothing changes. `dir` is where the change
    /// is checked out.
    pub fn land(&self, base: ObjectId, change: ObjectId, dir: &Path, message: &str) -> Result<ObjectId> {
        let (head, top) = self
            .head()
            .zip(self.work_tree())
            .ok_or_else(|| failure("there is no checked-out commit to apply to", "run this in a checkout"))?;
        if self.inner.state() != git2::RepositoryState::Clean {
            return Err(failure("a merge, rebase or the like is in progress", "finish it, then apply"));
        }
        // HEAD's tree as a child of `base`, so that `base` is what they are merged from wherever HEAD has gone.
        let ours = self.scratch_commit(base, self.read_commit(head)?.tree)?;
        let mut merge = self.git();
        merge.args([
            "merge-tree",
            "--write-tree",
            "--name-only",
            "--no-messages",
            "-z",
            &ours.to_string(),
            &change.to_string(),
        ]);
        let merged = run(&mut merge, b"")?;
        let mut said = fields(&merged.stdout).map(|field| String::from_utf8_lossy(field).into_owned());
        let tree: ObjectId = said
            .next()
            .ok_or_else(|| {
                anyhow::anyhow!("git 2.38 or later must merge the build: {}", String::from_utf8_lossy(&merged.stderr))
            })?
            .parse()?;
        if !merged.status.success() {
            let hint = format!(
                "reject those files in `planx changes`, or resolve the conflict in {}: commit everything there, run \
                 `git merge {}`, commit the result, and read it with `planx changes`",
                dir.display(),
                head.short()
            );
            return Err(nothing_applied(said, "the build conflicts with commits made since, in", &hint));
        }
        let (touched, dirty) = (self.changed_files(head, tree)?, BTreeSet::from_iter(self.dirty_paths()?));
        anyhow::ensure!(!touched.is_empty(), "this branch already has all of the build's changes");
        let deleted: BTreeSet<&Path> =
            touched.iter().filter(|file| file.new.is_none()).map(|file| file.path.as_ref()).collect();
        // Git would overwrite an ignored file without a word.
        let is_in_the_way = |file: &&FileChange| {
            dirty.contains(&file.path)
                || file.old.is_none()
                    && replaced_by(top, file.path.as_ref()).iter().any(|found| !deleted.contains(&**found))
        };
        let blocked: Vec<String> = touched.iter().filter(is_in_the_way).map(|file| file.path.clone()).collect();
        if !blocked.is_empty() {
            let hint = "commit, stash or move that work, or reject those files in `planx changes`";
            return Err(nothing_applied(blocked, "you have uncommitted work in the way of", hint));
        }
        let signs = self.inner.config()?.get_bool("commit.gpgSign").unwrap_or(false);
        let mut commit = self.git();
        commit.args(["commit-tree", "-p", &head.to_string(), &tree.to_string()]).args(signs.then_some("-S"));
        let commit = String::from_utf8_lossy(&output(&mut commit, message.as_bytes())?).trim().to_owned();
        let (head, switch) =
            (head.to_string(), |from: &str, to: &str| text(self.git().args(["read-tree", "-m", "-u", from, to])));
        run(self.git().args(["update-index", "-q", "--refresh"]), b"")?;
        switch(&head, &commit)
            .map_err(|error| failure(format!("nothing was changed. {error}"), "move those files, then apply"))?;
        let reason = format!("planx apply: {}", message.lines().next().unwrap_or(""));
        text(self.git().args(["update-ref", "-m", &reason, "HEAD", &commit, &head]))
            .inspect_err(|_| _ = switch(&commit, &head))?;
        Ok(commit.parse()?)
    }
}
