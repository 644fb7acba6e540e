//! A review as every front end shows it: threads placed on a text, rows to draw, and the agent's brief. No I/O.

mod anchor;
mod brief;
mod code;
mod setting;
mod sheet;
mod subject;
mod summary;
mod tasks;
mod threads;
mod timeline;
mod undone;

pub use anchor::{Place, Places, place_all};
pub use brief::{
    Brief, Circumstances, Message, Task, TextPlace, amendment, asks_for_something, describe_thread, fits_one_answer,
};
pub use code::{CODE, file_name, file_section, find_file};
pub use setting::{Change, Drift, Pinned, Pins, describe_pins, describe_total};
pub use sheet::{Folds, Row, Sheet, Tally, describe_move};
pub use subject::{Subject, SubjectFile};
pub use summary::{Contents, ItemKind, Summary, SummaryItem, without_strike_outs};
pub use tasks::{TaskItem, progress, tasks};
pub use threads::{Thread, ThreadState, gather};
pub use timeline::{Moment, timeline};
pub use undone::undone_edits;
