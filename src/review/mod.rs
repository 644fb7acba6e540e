//! A review as every front end shows it: threads placed on a text, rows to draw, and the agent's brief. No I/O.

mod anchor;
mod brief;
mod sheet;
mod threads;
mod timeline;
mod undone;

pub use anchor::{Place, Places, place_all};
pub use brief::{Brief, Task};
pub use sheet::{Folds, Row, Sheet, Tally, describe_move};
pub use threads::{Reply, Thread, ThreadState, gather};
pub use timeline::{Moment, timeline};
pub use undone::undone_edits;
