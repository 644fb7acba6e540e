//! Unattended runs, without I/O: who takes which role, what happens next, what agents are asked, and their answers.

mod answers;
mod file;
mod machine;
pub mod patch;
pub mod prompts;
mod roles;
mod team;
mod yaml;

pub use answers::{Finding, Judgement, SCHEMA, Written, tasks_done};
pub use file::WorkflowFile;
pub use machine::{Aggregation, NextAction, Outcome, Position, Rules};
pub use team::{Member, Team};
