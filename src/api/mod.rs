//! What programs are given, by `--json` and by the MCP tools.
//!
//! These types are apart from the model, because users' scripts depend on them: a field may be added, but none is
//! renamed or removed. Fields are printed in the order that they are declared in.

pub mod approval;
pub mod blame;
pub mod brief;
pub mod build;
pub mod capture;
pub mod diff;
pub mod handoff;
pub mod history;
pub mod list;
pub mod pins;
pub mod removal;
pub mod run;
pub mod show;
pub mod status;
pub mod sync;
pub mod threads;
