//! Finding words in every plan and comment.

use crate::plan::{Plan, PlanId, Version};
use crate::problem::usage;
use crate::text::Needle;
use crate::workspace::Workspace;
use anyhow::Result;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Hit {
    pub plan_id: PlanId,
    pub version: u32,
    #[serde(skip)]
    pub version_name: String,
    /// For a hit in the plan's text.
    pub line: Option<usize>,
    /// For a hit in a thread.
    pub comment: Option<String>,
    pub text: String,
}

/// A plan that no longer has the words is searched back to the last version that had them.
fn search_plan(workspace: &Workspace, plan: &Plan, needle: &Needle, hits: &mut Vec<Hit>) -> Result<()> {
    let mut hit = |version: &Version, line, comment: Option<&str>, text: &str| {
        let plan_id = plan.id.clone();
        let comment = comment.map(String::from);
        let text = text.into();
        hits.push(Hit { plan_id, version: version.number, version_name: version.name(), line, comment, text });
    };
    for version in
        [plan.latest()].into_iter().chain(plan.versions.iter().rev().filter(|v| v.commit != plan.latest().commit))
    {
        let text = workspace.store.text(version)?;
        let lines: Vec<&str> = text.lines().collect();
        let found = needle.lines_in(&text);
        for &line in &found {
            hit(version, Some(line + 1), None, lines[line]);
        }
        if !found.is_empty() {
            break;
        }
    }
    for thread in &plan.snapshot().discussions {
        let Some(version) = plan.version(thread.on) else { continue };
        let replies = thread.replies.iter().map(|reply| &reply.text);
        for text in [&thread.comment.text].into_iter().chain(replies).filter(|text| needle.is_in(text)) {
            hit(version, None, Some(&thread.id), text);
        }
    }
    Ok(())
}

/// Also returns an error for each plan that cannot be opened.
pub fn search(workspace: &Workspace, text: &str) -> Result<(Vec<Hit>, Vec<anyhow::Error>)> {
    let needle = Needle::new(text).ok_or_else(|| usage("there is nothing to search for", "give a word or a phrase"))?;
    let mut hits = Vec::new();
    let mut broken = Vec::new();
    for (id, _) in workspace.store.all_tips()? {
        let searched = workspace.load(&id).and_then(|plan| search_plan(workspace, &plan, &needle, &mut hits));
        if let Err(error) = searched {
            broken.push(error);
        }
    }
    Ok((hits, broken))
}
