//! Making a commit as `git commit` would: with the user's hooks, identity and signature.
//!
//! `git commit` itself is not used, because it moves the branch before anyone can see what a hook did to the tree.

use super::program::{output, run, text};
use super::{Repo, raw_path};
use crate::plan::ObjectId;
use crate::problem::failure;
use anyhow::Result;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

pub(super) struct UserCommit<'a> {
    repo: &'a Repo,
    hooks: PathBuf,
    /// The variables in which git tells hooks of the author.
    author: Vec<(&'static str, String)>,
    /// Skip `pre-commit` and `commit-msg`, as `git commit --no-verify` does.
    no_verify: bool,
}

fn is_executable(file: &Path) -> bool {
    let Ok(found) = file.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&found) & 0o111 == 0 {
        return false;
    }
    found.is_file()
}

impl Repo {
    /// The folder that git takes this checkout's hooks from.
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        let printed = output(self.git().args(["rev-parse", "--git-path", "hooks"]), b"")?;
        let top = self.work_tree().unwrap_or(self.inner.path());
        Ok(top.join(raw_path::from_bytes(printed.trim_ascii_end())))
    }
}

impl<'a> UserCommit<'a> {
    pub fn new(repo: &'a Repo, no_verify: bool) -> Result<UserCommit<'a>> {
        let identity = text(repo.git().args(["var", "GIT_AUTHOR_IDENT"]))?;
        let mut author = Vec::new();
        if let Some((name, rest)) = identity.split_once(" <")
            && let Some((email, date)) = rest.split_once("> ")
        {
            author.push(("GIT_AUTHOR_NAME", name.into()));
            author.push(("GIT_AUTHOR_EMAIL", email.into()));
            author.push(("GIT_AUTHOR_DATE", format!("@{date}")));
        }
        Ok(UserCommit { repo, hooks: repo.hooks_dir()?, author, no_verify })
    }

    /// Runs a hook if the user has it. What it prints goes to standard error, as under git.
    fn run_hook(&self, name: &str, args: &[&OsStr], index: &Path) -> Result<()> {
        let hook = self.hooks.join(name);
        let can_be_skipped = ["pre-commit", "commit-msg"].contains(&name);
        if !is_executable(&hook) || self.no_verify && can_be_skipped {
            return Ok(());
        }
        // `git hook run` needs git 2.36. An alias too gives a hook git's own shell, folder and PATH.
        // Git starts that shell only for an alias that has shell syntax in it, hence the `:;`.
        let mut git = self.repo.git();
        git.args(["-c", "alias.planx-hook=!:; exec", "planx-hook"]).arg(&hook).args(args);
        git.env("GIT_INDEX_FILE", index).env("GIT_EDITOR", ":").envs(self.author.iter().cloned());
        if git.stdout(std::io::stderr()).stderr(std::io::stderr()).status()?.success() {
            return Ok(());
        }
        let way_round = if can_be_skipped { ", or skip it with --no-verify" } else { "" };
        Err(failure(format!("your {name} hook refused the commit"), format!("mend what it reports{way_round}")))
    }

    /// Runs the hooks that come before a commit of `index`, and returns the message as they leave it.
    pub(super) fn run_hooks(&self, index: &Path, message: &str) -> Result<Vec<u8>> {
        self.run_hook("pre-commit", &[], index)?;
        let file = self.repo.inner.path().join("COMMIT_EDITMSG");
        fs::write(&file, message)?;
        self.run_hook("prepare-commit-msg", &[file.as_os_str(), "message".as_ref()], index)?;
        self.run_hook("commit-msg", &[file.as_os_str()], index)?;
        let message = output(self.repo.git().arg("stripspace"), &fs::read(&file)?)?;
        anyhow::ensure!(!message.is_empty(), "a commit hook left the message empty");
        Ok(message)
    }

    /// Writes the commit, which is on no branch yet.
    pub fn write(&self, parent: ObjectId, tree: ObjectId, message: &[u8]) -> Result<ObjectId> {
        let signs = run(self.repo.git().args(["config", "--type=bool", "commit.gpgSign"]), b"")?.stdout;
        let mut git = self.repo.git();
        git.args(["commit-tree", "-p", &parent.to_string(), &tree.to_string()]);
        if signs.starts_with(b"true") {
            git.arg("-S");
        }
        Ok(String::from_utf8_lossy(&output(&mut git, message)?).trim().parse()?)
    }

    /// As in git, this hook cannot fail a commit.
    pub(super) fn run_post_commit(&self, index: &Path) {
        _ = self.run_hook("post-commit", &[], index);
    }
}
