//! `show` and `export`, which give a plan's text.

use crate::plan::{FilePath, Plan, PlanId, Version};
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
pub struct VersionText<'a> {
    pub plan_id: &'a PlanId,
    pub version: u32,
    pub text: &'a str,
    pub files: Vec<PlanFile<'a>>,
}

#[derive(Serialize)]
pub struct PlanFile<'a> {
    /// From the plan's own folder.
    pub path: FilePath,
    pub text: &'a str,
}

/// A part of a long brief, or an export that goes to no file.
#[derive(Serialize)]
pub struct Text<'a> {
    pub text: &'a str,
}

#[derive(Serialize)]
pub struct ExportedFile<'a> {
    pub path: &'a Path,
}

impl<'a> VersionText<'a> {
    pub fn new(plan: &'a Plan, version: &Version, text: &'a str) -> Self {
        let files = vec![PlanFile { path: FilePath::default(), text }];
        VersionText { plan_id: &plan.id, version: version.number, text, files }
    }
}
