//! One version of a plan, and where it came from.

use super::{ObjectId, PlanId, Selector};
use crate::problem::usage;
use anyhow::Result;
use jiff::Timestamp;

/// The source of a version that a reviewer made by editing.
pub const HUMAN: &str = "human";
/// The source of a version that brings back an earlier text.
pub const REWIND: &str = "rewind";
pub const UNKNOWN: &str = "unknown";

/// Who wrote a version, as far as is safe to share.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Origin {
    pub source: String,
    pub session: Option<String>,
    /// Only flags that are harmless and portable.
    pub launch: Vec<String>,
    /// Relative to the top of the work tree; empty for the top itself.
    pub dir: String,
    /// The commit that HEAD named.
    pub base: Option<ObjectId>,
    /// For a rewind, the version whose text it brings back.
    pub restores: Option<ObjectId>,
}

#[derive(Debug, Clone)]
pub struct Version {
    pub commit: ObjectId,
    pub tree: ObjectId,
    pub number: u32,
    /// Another version has the same number, because two clones each made one.
    pub twin: bool,
    pub title: String,
    pub note: String,
    /// The version that this one revises.
    pub parent: Option<ObjectId>,
    pub branch: Option<String>,
    pub origin: Origin,
    pub author: String,
    pub time: Timestamp,
}

impl Version {
    /// The name that selects exactly this version.
    pub fn name(&self) -> String {
        if self.twin { format!("v{}.{}", self.number, self.commit.short()) } else { format!("v{}", self.number) }
    }

    pub fn is_reviewers_edit(&self) -> bool {
        self.origin.source == HUMAN
    }

    /// Neither a reviewer's edit nor a rewind.
    pub fn is_agents(&self) -> bool {
        ![HUMAN, REWIND].contains(&self.origin.source.as_str())
    }

    /// Who made it, on which branch, and their note, as one safe line.
    pub fn describe(&self) -> String {
        let person = super::Actor::name_in(&self.author);
        let who = match self.origin.source.as_str() {
            HUMAN => format!("edited by {person}"),
            REWIND | UNKNOWN => person.into(),
            agent => agent.into(),
        };
        let parts = [who.as_str(), self.branch.as_deref().unwrap_or(""), &self.note];
        crate::text::one_line(&parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · "), 100)
    }

    pub fn rank(&self) -> (u32, ObjectId) {
        (self.number, self.commit)
    }
}

/// A branch name is spelt like a plan id, and must not read as any other way of naming a version.
pub fn check_branch(typed: &str) -> Result<String> {
    let name = PlanId::fold(typed);
    if matches!(Selector::parse(&name), Selector::Named(_)) && PlanId::parse(&format!("{name}_")).is_ok() {
        return Ok(name);
    }
    Err(usage(
        format!("`{typed}` cannot be a branch name"),
        "use letters, digits and `-`, and a name that is not a version's, such as `with-redis`",
    ))
}
