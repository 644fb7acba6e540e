//! Sharing plans through a git remote. See `docs/sharing.md`.

pub mod pull;
pub mod push;
