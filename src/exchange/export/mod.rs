//! A plan for someone without the repository. Nothing here carries a session id, a launch line or a local path.

pub mod link;
pub mod obsidian;
mod page;
mod scope;

use crate::plan::{Plan, Version};
use crate::review::context::gather;
use crate::review::{compare, describe_thread, journal};
use crate::text::fenced;
use crate::workspace::Workspace;
pub(crate) use link::{Carried, Link};
pub use scope::{Carries, Export};

use anyhow::Result;

/// What follows the plan's text in a Markdown export starts with one of these, and a version's name.
const REVIEW_HEADING: &str = "\n---\n\n## Review of ";
const EARLIER_HEADING: &str = "\n---\n\n## Earlier version ";

/// The text as it is stored; with `review`, followed by its threads; then any earlier versions.
pub fn export_markdown(workspace: &Workspace, export: Export, review: bool) -> Result<String> {
    let Export { plan, version, .. } = export;
    export.check_texts(&workspace.store, Carries { threads: review, earlier_texts: true, notes: false })?;
    let document = workspace.store.document(version)?;
    let mut threads = if review { compare::threads(workspace, plan, version, &document)? } else { Vec::new() };
    export.trim_threads(&mut threads, &document);
    let mut text = document.text().to_owned();
    if !threads.is_empty() {
        text += &format!("{REVIEW_HEADING}{}\n", version.name());
    }
    for thread in &threads {
        text += &format!("\n{}\nState: {}\n", describe_thread(thread), thread.state().label());
    }
    for earlier in export.versions().into_iter().skip(1) {
        let quoted = fenced(&workspace.store.text(earlier)?, "markdown");
        text += &format!("{EARLIER_HEADING}{}\n\n{quoted}", earlier.name());
    }
    Ok(text)
}

/// Whether a text is a link, or a version of this plan with or without its review and history.
pub fn is_export_of(workspace: &Workspace, plan: &Plan, text: &str) -> bool {
    let end = [REVIEW_HEADING, EARLIER_HEADING].iter().filter_map(|heading| text.find(heading)).min();
    let without_review = &text[..end.unwrap_or(text.len())];
    Link::read(text).is_ok()
        || journal::with_text(workspace, &plan.versions, without_review).is_ok_and(|found| found.is_some())
}

/// A picture that a plan shows, if it is a file that could be pinned: in the work tree, and not ignored.
pub fn picture(workspace: &Workspace, version: &Version, path: &str) -> Option<(String, Vec<u8>)> {
    let kind = path.rsplit_once('.')?.1.to_lowercase();
    let kind =
        [("png", "png"), ("jpg", "jpeg"), ("jpeg", "jpeg"), ("gif", "gif"), ("webp", "webp"), ("svg", "svg+xml")]
            .into_iter()
            .find(|known| known.0 == kind)?
            .1;
    let places = [workspace.top().join(&version.origin.dir).join(path), workspace.top().join(path)];
    let name = places
        .iter()
        .filter(|place| place.is_file())
        .find_map(|place| gather::path_from_top(workspace, place.to_str()?).ok())?;
    gather::pinnable_under(workspace, name.as_ref())
        .ok()?
        .contains(&name)
        .then(|| gather::pinned_file(workspace, &name))?
        .map(|bytes| (kind.into(), bytes))
}
