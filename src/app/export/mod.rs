//! A plan for someone without the repository. Nothing here carries a session id, a launch line or a local path.

mod link;
mod obsidian;

pub(super) use link::{Carried, Link};

use super::App;
use crate::plan::{Plan, Version};
use crate::review::{Thread, describe_thread};
use anyhow::Result;

impl App {
    /// The text as it is stored; with `review`, followed by every thread.
    pub fn export_markdown(&self, plan: &Plan, version: &Version, review: bool) -> Result<String> {
        let document = self.store.document(version)?;
        let threads = if review { self.threads(plan, version, &document)? } else { Vec::new() };
        let describe = |thread: &Thread| format!("\n{}\nState: {}\n", describe_thread(thread), thread.state().label());
        let heading =
            if threads.is_empty() { String::new() } else { format!("\n---\n\n## Review of {}\n", version.name()) };
        Ok([document.text().into(), heading].into_iter().chain(threads.iter().map(describe)).collect())
    }

    /// Whether a text is a link, or a version of this plan with or without its review.
    pub fn is_export_of(&self, plan: &Plan, text: &str) -> bool {
        let without_review = text.split("\n---\n\n## Review of v").next().unwrap_or(text);
        Link::read(text).is_ok() || self.with_text(&plan.versions, without_review).is_ok_and(|found| found.is_some())
    }

    /// A picture that a plan shows, if it is a file that could be pinned: in the work tree, and not ignored.
    pub fn picture(&self, version: &Version, path: &str) -> Option<(String, Vec<u8>)> {
        let kind = path.rsplit_once('.')?.1.to_lowercase();
        let kind =
            [("png", "png"), ("jpg", "jpeg"), ("jpeg", "jpeg"), ("gif", "gif"), ("webp", "webp"), ("svg", "svg+xml")]
                .into_iter()
                .find(|known| known.0 == kind)?
                .1;
        let places = [self.top().join(&version.origin.dir).join(path), self.top().join(path)];
        let name =
            places.iter().filter(|place| place.is_file()).find_map(|place| self.path_from_top(place.to_str()?).ok())?;
        self.pinnable_under(name.as_ref())
            .ok()?
            .contains(&name)
            .then(|| self.pinned_file(&name))?
            .map(|bytes| (kind.into(), bytes))
    }
}
