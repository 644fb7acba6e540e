//! Questions about the user's own code and its history.

use super::program::{output, text};
use super::raw_path::fields;
use super::work_dir::without_hooks;
use super::{Repo, id, oid};
use crate::plan::ObjectId;
use anyhow::Result;
use rustc_hash::FxHashMap;

/// Looks paths up in one commit, reading each directory once and no others.
pub struct Snapshot<'a> {
    repo: &'a Repo,
    directories: FxHashMap<String, Option<git2::Tree<'a>>>,
}

impl<'a> Snapshot<'a> {
    fn entry(&mut self, path: &str) -> Option<(git2::Oid, i32)> {
        let (dir, name) = path.rsplit_once('/').unwrap_or(("", path));
        if !self.directories.contains_key(dir) {
            let tree = self.entry(dir).and_then(|(tree, _)| self.repo.inner.find_tree(tree).ok());
            self.directories.insert(dir.into(), tree);
        }
        self.directories[dir].as_ref()?.get_name(name).map(|entry| (entry.id(), entry.filemode()))
    }

    /// The blob of a regular file.
    pub fn file(&mut self, path: &str) -> Option<ObjectId> {
        self.entry(path).filter(|(_, mode)| mode & 0o170000 == 0o100000).map(|(blob, _)| id(blob))
    }
}

/// A commit of the user's, with the values of one of its trailers.
#[derive(Debug, Clone)]
pub struct CodeCommit {
    pub id: ObjectId,
    pub author: String,
    pub seconds: i64,
    pub subject: String,
    pub trailers: Vec<String>,
}

impl Repo {
    /// None if this clone lacks the commit.
    pub fn snapshot_of(&self, commit: ObjectId) -> Option<Snapshot<'_>> {
        let top = self.inner.find_commit(oid(commit)).and_then(|commit| commit.tree()).ok()?;
        Some(Snapshot { repo: self, directories: FxHashMap::from_iter([(String::new(), Some(top))]) })
    }

    /// Whether a filter program stands between the file and its blob. Agents may ask about drift, so none is run.
    pub fn is_filtered(&self, path: &str) -> bool {
        let declares =
            |file: std::path::PathBuf| std::fs::read_to_string(file).is_ok_and(|text| text.contains("filter="));
        // Asking for an attribute reads the whole index, so it is done only where filters are in use.
        self.work_tree().is_some_and(|top| declares(top.join(".gitattributes")))
            && self
                .inner
                .get_attr_bytes(path.as_ref(), "filter", git2::AttrCheckFlags::default())
                .is_ok_and(|value| matches!(git2::AttrValue::from_bytes(value), git2::AttrValue::String(_)))
    }

    pub fn is_sparse(&self) -> bool {
        self.setting("core.sparseCheckout").is_some_and(|on| on == "true")
    }

    /// The new name of each file that was renamed between `base` and a commit, or else the index.
    pub fn renames(&self, base: ObjectId, until: Option<ObjectId>) -> FxHashMap<String, String> {
        let mut git = without_hooks(self.git());
        git.env("GIT_NO_LAZY_FETCH", "1");
        match until {
            // Git would read the whole index even to compare two commits, so it is given an empty one.
            Some(_) => git.env("GIT_INDEX_FILE", self.local_dir().join("no-index")).args(["diff-tree", "-r"]),
            None => git.args(["diff-index", "--cached"]),
        };
        git.args(["-M", "--diff-filter=R", "--name-status", "-z", &base.to_string()]);
        let listed = output(git.args(until.map(|commit| commit.to_string())), b"").unwrap_or_default();
        let names: Vec<String> = fields(&listed).map(|name| String::from_utf8_lossy(name).into()).collect();
        names.chunks_exact(3).map(|row| (row[1].clone(), row[2].clone())).collect()
    }

    fn log(&self, trailer: &str, args: &[String]) -> Result<Vec<CodeCommit>> {
        let log = text(
            self.git()
                .args(["log", "--no-patch", "--no-show-signature", "--format=%x01%H%x00%an%x00%at%x00%B"])
                .args(args),
        )?;
        let commit = |entry: &str| {
            let [id, author, seconds, message] = entry.split('\0').collect::<Vec<_>>()[..] else { return None };
            // A squash merge indents the messages that it joins, so any line counts.
            let values = message
                .lines()
                .filter_map(|line| Some(line.trim().strip_prefix(trailer)?.strip_prefix(':')?.trim().to_owned()));
            Some(CodeCommit {
                id: id.parse().ok()?,
                author: author.into(),
                seconds: seconds.parse().ok()?,
                subject: message.lines().next()?.into(),
                trailers: values.collect(),
            })
        };
        Ok(log.split('\u{1}').filter_map(commit).collect())
    }

    /// The commits on any branch that have the trailer and are not already in `since`, newest first.
    pub fn commits_with(&self, trailer: &str, since: Option<ObjectId>) -> Vec<CodeCommit> {
        let bounds = self
            .head()
            .map(|head| head.to_string())
            .into_iter()
            .chain(since.filter(|&since| self.snapshot_of(since).is_some()).map(|since| format!("^{since}")));
        let args: Vec<String> = ["--branches".into(), "--fixed-strings".into(), format!("--grep={trailer}:")]
            .into_iter()
            .chain(bounds)
            .collect();
        self.log(trailer, &args).unwrap_or_default()
    }

    /// The commits that changed a line of a file as it is now, newest first, and the name that the file had in the
    /// newest. Empty for a line that is not committed.
    pub fn line_history(&self, path: &str, line: u32, trailer: &str) -> Result<(Vec<CodeCommit>, String)> {
        let blame = text(self.git().args([
            "-c",
            "core.quotePath=false",
            "blame",
            "--porcelain",
            &format!("-L{line},{line}"),
            "--",
            path,
        ]))?;
        let name = blame
            .lines()
            .find_map(|line| line.strip_prefix("filename "))
            .filter(|name| !name.starts_with('"'))
            .unwrap_or(path);
        match blame.split(' ').collect::<Vec<_>>()[..] {
            [commit, line, ..] if commit.bytes().any(|digit| digit != b'0') => {
                Ok((self.log(trailer, &[format!("-L{line},{line}:{name}"), commit.into()])?, name.into()))
            }
            _ => Ok((Vec::new(), name.into())),
        }
    }
}
