//! The review core. A [`session::Session`] takes the commands of every front end, and the other modules turn a plan's
//! snapshot into what is shown: placed threads, rows to draw, the approval summary, and an agent's brief.

mod amend;
mod anchor;
pub(crate) mod approved;
mod brief;
pub mod briefing;
mod code;
pub mod compare;
pub mod context;
pub mod delivery;
mod diff_view;
pub mod drift;
pub mod handoff;
pub(crate) mod journal;
pub mod lost_work;
mod pins;
pub(crate) mod private_files;
pub mod progress;
pub mod remark;
pub mod scratch;
pub mod session;
mod strike_outs;
mod subject;
mod summary;
mod tasks;
mod threads;
mod timeline;
mod undone;
pub mod work_file;

pub use anchor::{Place, Places, place_all};
pub use brief::{
    Brief, Circumstances, Message, Task, TextPlace, amendment, asks_for_something, describe_thread, fits_one_answer,
};
pub use code::{CODE, file_name, file_section, find_file};
pub use diff_view::{DiffView, Folds, Row, Tally, describe_move};
pub use drift::{Change, Drift};
pub use pins::{Pinned, Pins, describe_pins, describe_total};
pub use subject::{Subject, SubjectFile};
pub use summary::{Contents, ItemKind, Summary, SummaryItem};
pub use tasks::{TaskItem, progress, tasks};
pub use threads::{Thread, ThreadState, gather};
pub use timeline::{Moment, timeline};
pub use undone::undone_edits;
