//! Bringing plans in from files, links and other tools, and writing them out.

pub mod export;
pub mod import;
