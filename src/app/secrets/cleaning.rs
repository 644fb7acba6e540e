//! Blanking credentials out of the history that has not been shared.

use super::Sightings;
use crate::app::App;
use crate::plan::{Action, Plan, PlanId};
use crate::problem::failure;
use crate::store::Store;
use crate::store::rewrite::{Edit, Rewriter};
use crate::store::texts::Part;
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;

/// A shorter part of a credential gives little away, and could be any word.
const MIN_FRAGMENT_BYTES: usize = 8;

/// What a cleaning of one plan has found.
pub struct Cleaning {
    id: PlanId,
    /// Credentials that have never left this clone.
    pub removable: Sightings,
    /// Credentials that are in shared history, and so stay.
    pub shared: Sightings,
    /// The remotes that could not be asked what they have.
    pub unreachable: Vec<String>,
}

impl Cleaning {
    pub fn find(app: &App, id: &PlanId) -> Result<Cleaning> {
        app.settle(id)?;
        let unreachable = app.store.ask_remotes()?;
        let rewriter = Rewriter::open(&app.store)?;
        Ok(Cleaning { unreachable, ..Cleaning::search(&app.store, &rewriter, id)? })
    }

    fn search(store: &Store, rewriter: &Rewriter, id: &PlanId) -> Result<Cleaning> {
        let tips = store.tips(id)?.with_context(|| format!("plan `{id}` has been removed"))?;
        let plan = store.load_at(id, tips)?;
        let history = rewriter.shared(&plan)?;
        let mut removable = Sightings::in_history(store, &plan, tips, Part::Unshared(&history))?;
        let mut shared = Sightings::in_history(store, &plan, tips, Part::Shared(&history))?;
        let repeated = removable.take_those_in(&shared);
        shared.0.extend(repeated.0);
        Ok(Cleaning { id: id.clone(), removable, shared, unreachable: Vec::new() })
    }

    /// With nothing to remove, it still finishes a cleaning that was killed.
    pub fn apply(&self, store: &Store) -> Result<()> {
        let id = &self.id;
        let rewriter = Rewriter::open(store)?;
        rewriter.rewrite(id, &Blanking::of(&self.removable, &store.load(id)?))?;
        // Another process may have pushed the plan, or added to it, since it was searched.
        let after = Cleaning::search(store, &rewriter, id)?;
        let mut left = Sightings([after.removable.0, after.shared.0].concat());
        let left = left.take_those_in(&self.removable);
        if !left.is_empty() {
            let cause = format!("`{id}` changed while it was cleaned, and still holds:\n{}", left.list());
            return Err(failure(cause, format!("run `planx rm {id} --secrets` again")));
        }
        Ok(())
    }
}

struct Blanking {
    /// Blanked out wherever they are, with or without the words that gave them away.
    secrets: BTreeSet<String>,
    /// Quotes that begin or end inside a credential, with those parts.
    cut_quotes: FxHashMap<String, Vec<Range<usize>>>,
}

/// The parts of `secret` that `text` starts with, ends with or is.
fn fragments(text: &str, secret: &str) -> Vec<Range<usize>> {
    if text.len() >= MIN_FRAGMENT_BYTES && secret.contains(text) {
        return vec![Range { start: 0, end: text.len() }];
    }
    let lengths = || (MIN_FRAGMENT_BYTES..secret.len()).rev();
    let start = lengths().find(|&length| text.starts_with(&secret[secret.len() - length..]));
    let end = lengths().find(|&length| text.ends_with(&secret[..length]));
    let spans = [start.map(|length| 0..length), end.map(|length| text.len() - length..text.len())];
    spans.into_iter().flatten().collect()
}

impl Blanking {
    fn of(sightings: &Sightings, plan: &Plan) -> Blanking {
        let whole: BTreeSet<String> = sightings.0.iter().flat_map(|sighting| sighting.pieces.clone()).collect();
        let parts_in = |text: &str| whole.iter().flat_map(|secret| fragments(text, secret)).collect::<Vec<_>>();
        let mut cut_quotes = FxHashMap::default();
        for noted in plan.events() {
            if let Action::Comment(comment) = &noted.event.action {
                cut_quotes.insert(comment.quote.clone(), parts_in(&comment.quote));
            }
        }
        let mut secrets = whole.clone();
        // A long title is cut short, perhaps inside a credential.
        for title in plan.versions.iter().filter_map(|version| version.title.strip_suffix('…')) {
            secrets.extend(parts_in(title).into_iter().map(|span| title[span].to_owned()));
        }
        Blanking { secrets, cut_quotes }
    }
}

impl Edit for Blanking {
    fn blank_out(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = self.cut_quotes.get(text).cloned().unwrap_or_default();
        for secret in &self.secrets {
            spans.extend(memchr::memmem::find_iter(text.as_bytes(), secret).map(|at| at..at + secret.len()));
        }
        spans
    }
}
