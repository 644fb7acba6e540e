//! A repository's plans as a whole: listing, searching, renaming and removing them.

pub mod history;
pub mod listing;
pub mod search;
