//! The plans of a repository, newest first.

use super::App;
use crate::plan::State;
use crate::store::Summary;
use anyhow::Result;

#[derive(Debug, Clone, Copy, Default)]
pub struct Filter {
    /// Only plans written in this directory or below it.
    pub here: bool,
    /// Archived plans too.
    pub archived: bool,
}

#[derive(Debug, Clone)]
pub struct Listed {
    pub summary: Summary,
    /// It has a version or a comment that this user has not had on screen.
    pub is_unseen: bool,
}

pub const NO_PLANS: &str = "No plans yet. Run `planx add-skills`, then ask your agent for one with `/planx TASK`; \
                            or store a file with `planx capture FILE`.";

impl Listed {
    /// What to say after the title.
    pub fn remarks(&self) -> String {
        String::new()
    }
}

impl App {
    /// Also returns an error for each plan that cannot be opened.
    pub fn list(&self, filter: Filter) -> Result<(Vec<Listed>, Vec<anyhow::Error>)> {
        let (mut summaries, mut broken) = self.store.summaries()?;
        for id in self.store.plans_with_journals() {
            if let Ok(at) = summaries.binary_search_by(|summary| summary.id.cmp(&id)) {
                match self.load(&id) {
                    Ok(plan) => summaries[at] = Summary::of(&plan, summaries[at].tips),
                    Err(error) => broken.push(error),
                }
            }
        }
        let (here, seen) = (self.relative_cwd(), self.store.seen());
        summaries.retain(|summary| {
            (filter.archived || summary.state != State::Archived)
                && (!filter.here || std::path::Path::new(&summary.dir).starts_with(&here))
        });
        self.store.sort_newest_first(&mut summaries);
        let listed = |summary: Summary| {
            let is_unseen =
                [summary.latest_commit].iter().chain(&summary.tips.notes).any(|commit| !seen.contains(commit));
            Listed { summary, is_unseen }
        };
        Ok((summaries.into_iter().map(listed).collect(), broken))
    }
}
