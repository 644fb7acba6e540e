//! The only user of git2. It returns the project's own types and names the action that failed.

mod backups;
mod branches;
mod code;
mod file_swap;
mod ignored;
mod kept;
mod landing;
mod listing;
mod locks;
mod objects;
mod own_commits;
pub mod program;
pub mod raw_path;
mod reflog;
mod refs;
mod settings;
mod snapshot;
mod submodules;
mod transport;
mod trees;
mod user_commit;
mod work_dir;
mod worktree;

pub use backups::BackedUp;
pub use code::{CodeCommit, Snapshot};
pub use kept::{KeptFiles, link_all};
pub use landing::{Landing, Proposal};
pub use objects::{Commit, Entry, NewCommit, merge_texts};
pub use own_commits::{credited_author, without_credit};
pub use program::file_history;
pub use transport::{PushOutcome, RefUpdate, Remote};
pub use trees::{FileChange, Merged, SUBMODULE};
pub use work_dir::WorkDir;
pub use worktree::Worktree;

use crate::plan::ObjectId;
use crate::problem::{Fault, failure};
use anyhow::Result;
use git2::{ErrorCode, Oid, Repository, RepositoryOpenFlags};
use settings::{Identity, Settings};
use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};
use std::sync::Once;

pub struct Repo {
    inner: Repository,
    /// It is planx's own, and the user runs no git command in it.
    is_private: bool,
    is_pushing: Cell<bool>,
    settings: OnceCell<Settings>,
    identity: OnceCell<Identity>,
}

fn oid(id: ObjectId) -> Oid {
    Oid::from_bytes(id.as_bytes()).expect("an object id has the length of a digest")
}

fn id(oid: Oid) -> ObjectId {
    ObjectId::from_bytes(oid.as_bytes())
}

static CONFIGURED: Once = Once::new();

fn configure_library() {
    // SAFETY: these set process-wide options. They run once, before any repository is open.
    unsafe {
        git2::opts::strict_object_creation(false);
        git2::opts::enable_caching(false);
        _ = git2::opts::set_extensions(&["partialclone"]);
        libgit2_sys::git_libgit2_opts(libgit2_sys::GIT_OPT_ENABLE_FSYNC_GITDIR as i32, 1);
    }
}

/// The error for a write that the system refused.
pub fn cannot_write(what: &str, cause: &str) -> anyhow::Error {
    Fault::Unwritable.because(
        format!("cannot write {what}: {cause}"),
        "check that the disk has room and that the git directory is writable. If an agent's sandbox blocked this, \
         run `planx add-skills` outside the agent, restart the agent, and give it the planx command on its own, with \
         no pipe, heredoc or `cd`",
    )
}

impl Repo {
    fn new(inner: Repository) -> Repo {
        Repo {
            inner,
            is_private: false,
            is_pushing: Cell::new(false),
            settings: OnceCell::new(),
            identity: OnceCell::new(),
        }
    }

    /// The repository that `dir` is in, found as git would find it.
    pub fn open(dir: &Path) -> Result<Repo> {
        CONFIGURED.call_once(configure_library);
        let opened = match std::env::var_os("GIT_DIR") {
            Some(_) => Repository::open_from_env(),
            None => Repository::open_ext(dir, RepositoryOpenFlags::FROM_ENV, [""; 0]),
        };
        opened.map(Repo::new).map_err(|error| match error.code() {
            ErrorCode::NotFound => failure(
                format!("{} is not in a git repository", dir.display()),
                "planx keeps plans in git: run `git init`, go to a repository, or name one with `-C PATH`",
            ),
            _ => failure(format!("cannot open the repository: {}", error.message()), "see what `git status` says"),
        })
    }

    /// A bare repository of planx's own, at exactly `dir`, made if need be.
    pub fn private(dir: &Path, identity: Option<String>) -> Result<Repo> {
        CONFIGURED.call_once(configure_library);
        let create =
            |_| Repository::init_opts(dir, git2::RepositoryInitOptions::new().bare(true).external_template(false));
        let inner = Repository::open_bare(dir)
            .or_else(create)
            .map_err(|error| cannot_write(&dir.display().to_string(), error.message()))?;
        let identity = identity.map(|author| Identity { committer: author.clone(), author });
        Ok(Repo { is_private: true, identity: identity.map(OnceCell::from).unwrap_or_default(), ..Repo::new(inner) })
    }

    /// Keeps other planx processes from the work called `name` until it is dropped.
    pub fn write_lock(&self, name: &str) -> Result<impl Sized + use<>> {
        locks::WriteLock::take(&self.local_dir(), name)
    }

    pub fn create(dir: &Path) -> Result<()> {
        Repository::init(dir).map(drop).map_err(|error| cannot_write("a new repository", error.message()))
    }

    /// The git directory that all linked worktrees share.
    pub fn common_dir(&self) -> &Path {
        self.inner.commondir()
    }

    /// Where this clone keeps what is never pushed.
    pub fn local_dir(&self) -> PathBuf {
        self.common_dir().join("planx")
    }

    /// None in a bare repository.
    pub fn work_tree(&self) -> Option<&Path> {
        self.inner.workdir().map(|top| top.components().as_path())
    }

    /// None before the first commit.
    pub fn head(&self) -> Option<ObjectId> {
        self.inner.refname_to_id("HEAD").ok().map(id)
    }
}
