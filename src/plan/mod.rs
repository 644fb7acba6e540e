//! What a plan is: its id, its versions and the events of its review. No I/O.

pub mod copies;
mod event;
mod history;
mod id;
mod label;
mod object_id;
mod pin;
mod state;
mod version;

pub use event::{Action, Actor, Comment, Event, LineRange, MAX_COMMENT_BYTES, Noted, Purpose, check_length, now};
pub use history::{Plan, Selector};
pub use id::{PlanId, RESERVED};
pub use label::{LOOKS_GOOD, Label, REMOVE, builtin_labels};
pub use object_id::ObjectId;
pub use pin::{Pin, PinKind, tokens};
pub use state::State;
pub use version::{HUMAN, Origin, REWIND, UNKNOWN, Version, check_branch};

/// The trailer that ties a commit of code to a version of a plan.
pub const IMPLEMENTS: &str = "Planx-Implements";
