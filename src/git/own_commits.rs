//! Writing the commits that can be pushed. Each is the user's own, and signed if they ask for that. Agents can cause
//! this to run outside their sandbox, so only the user's own git settings turn signing on or choose the program.

use super::objects::{name_and_email, read};
use super::program::output;
use super::{NewCommit, Repo, oid};
use crate::plan::ObjectId;
use crate::problem::Fault;
use crate::text::visible;
use anyhow::Result;

/// Each setting that names a signing program, under all its names, and what git uses without it.
const SIGNERS: [(&[&str], &str); 4] = [
    (&["gpg.program", "gpg.openpgp.program"], "gpg"),
    (&["gpg.x509.program"], "gpgsm"),
    (&["gpg.ssh.program"], "ssh-keygen"),
    (&["gpg.ssh.defaultKeyCommand"], ""),
];

/// Starts the last line of a message whose commit was written for someone else, as in an import.
const AUTHOR_TRAILER: &str = "Planx-Author: ";

/// Who wrote what a commit holds, if that is not the commit's author.
pub fn credited_author(message: &str) -> Option<&str> {
    message.lines().next_back()?.strip_prefix(AUTHOR_TRAILER)
}

/// `message` without the line that [`credited_author`] reads.
pub fn without_credit(message: &str) -> &str {
    let start = credited_author(message).and_then(|_| message.rfind(&format!("\n{AUTHOR_TRAILER}")));
    start.map_or(message, |start| &message[..=start])
}

impl Repo {
    fn signs(&self) -> bool {
        let settings = self.settings();
        let like_git_commit = || self.is_pushing.get() && settings.users_flag("commit.gpgSign") == Some(true);
        settings.users_flag("planx.sign").unwrap_or_else(like_git_commit)
    }

    /// Makes later commits obey `commit.gpgSign`. Only a push does this, because a capture that an agent runs must
    /// not wait for a passphrase.
    pub fn start_pushing(&self) {
        self.is_pushing.set(true);
    }

    /// Whether a commit has the author, the committer and the signature that it would have if it were written now.
    pub fn is_own_commit(&self, id: ObjectId) -> Result<bool> {
        let commit = read(id, || self.inner.find_commit(oid(id)))?;
        let is_signed = ["gpgsig", "gpgsig-sha256"].iter().any(|header| commit.header_field_bytes(*header).is_ok());
        Ok(commit.author().to_string() == self.identity()
            && commit.committer().to_string() == self.committer()
            && (is_signed || !self.signs()))
    }

    /// Writes a commit as the user. If `commit` names another author and ends in trailers, one more credits them.
    pub fn write_own_commit(&self, commit: &NewCommit) -> Result<ObjectId> {
        let user = self.identity();
        let mut message = commit.message.to_owned();
        let has_trailers = message.lines().next_back().is_some_and(|line| line.starts_with("Planx-"));
        if commit.author != user && has_trailers && credited_author(&message).is_none() {
            let author = visible(commit.author).replace('\n', " ");
            message = format!("{}\n{AUTHOR_TRAILER}{author}\n", message.trim_end());
        }
        let own = NewCommit { author: &user, message: &message, ..*commit };
        if self.signs() { self.write_signed_commit(&own) } else { self.write_commit(&own) }
    }

    fn write_signed_commit(&self, commit: &NewCommit) -> Result<ObjectId> {
        let mut git = self.git();
        for (keys, usual) in SIGNERS {
            let program = self.settings().users(keys).unwrap_or(usual);
            git.arg("-c").arg(format!("{}={program}", keys[0]));
        }
        git.args(["-c", "core.fsync=loose-object", "commit-tree", "-S", &commit.tree.to_string()]);
        for parent in commit.parents {
            git.arg("-p").arg(parent.to_string());
        }
        for (role, identity) in [("AUTHOR", commit.author), ("COMMITTER", self.committer())] {
            let (name, email) = name_and_email(identity);
            git.env(format!("GIT_{role}_NAME"), name);
            git.env(format!("GIT_{role}_EMAIL"), email);
            git.env(format!("GIT_{role}_DATE"), format!("@{} +0000", commit.time.as_second().max(1)));
        }
        let printed = output(&mut git, commit.message.as_bytes()).map_err(|error| {
            Fault::Unwritable.because(
                format!("cannot write a signed commit: {error}"),
                "check your signing key, or run `git config --global planx.sign false`",
            )
        })?;
        Ok(String::from_utf8_lossy(&printed).trim().parse()?)
    }
}
