//! What a plan is: its id, its versions, the events of its review, and what those come to. No I/O.

mod content_hash;
pub mod copies;
mod coverage;
mod event;
mod file_path;
mod history;
mod id;
mod label;
mod object_id;
mod pin;
mod snapshot;
mod version;

pub use content_hash::{ContentHash, stored_id};
pub use coverage::Coverage;
pub use event::{
    Action, Actor, Comment, Event, ImportedEdit, LineRange, MAX_COMMENT_BYTES, Purpose, VersionEvent, check_length, now,
};
pub use file_path::FilePath;
pub use history::{OwnApproval, Plan, Selector};
pub use id::{PlanId, RESERVED};
pub use label::{LOOKS_GOOD, Label, REMOVE, builtin_labels};
pub use object_id::ObjectId;
pub use pin::{Pin, PinKind, tokens};
pub use snapshot::{
    BuildStart, Decision, Discussion, Raised, Reply, Request, ReviewNews, Snapshot, State, TaskMark, Told, WaitingOn,
};
pub use version::{HUMAN, Origin, REWIND, UNKNOWN, Version, check_branch};

/// The trailer that ties a commit of code to a version of a plan.
pub const IMPLEMENTS: &str = "Planx-Implements";
