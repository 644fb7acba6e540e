//! What people have done in a review since an agent last heard of it.

use crate::plan::{Action, Decision, Plan};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// The events that an agent has been told of.
#[derive(Debug, Default)]
pub struct Told(FxHashSet<String>);

#[derive(Debug, Clone, Copy)]
pub struct ReviewNews<'a> {
    pub is_empty: bool,
    /// Someone has ended their review.
    pub was_sent: bool,
    /// This clone's approval, if it stands and is new.
    pub approval: Option<&'a Decision>,
}

impl Plan {
    /// How far the log has come. Pass it to `told_up_to` later.
    pub fn log_length(&self) -> usize {
        self.events().len()
    }

    pub fn told_up_to(&self, log_length: usize) -> Told {
        Told(self.events().iter().take(log_length).map(|noted| noted.event.id.clone()).collect())
    }

    /// Only what these `people` did themselves counts.
    pub fn news_since(&self, told: &Told, people: &BTreeSet<String>) -> ReviewNews<'_> {
        let mut news = ReviewNews { is_empty: true, was_sent: false, approval: None };
        for event in self.events().iter().map(|noted| &noted.event) {
            if event.by.is_person() && people.contains(&event.by.author) && !told.0.contains(&event.id) {
                news.is_empty = false;
                news.was_sent |= event.action == Action::Review;
            }
        }
        news.approval = self.approval().filter(|approval| !told.0.contains(&approval.id));
        news
    }
}
