//! Blanking credentials out of the history that has not been shared.

use super::{Sightings, ids};
use crate::catalog::history;
use crate::plan::{Action, Plan, PlanId};
use crate::problem::failure;
use crate::review::journal;
use crate::store::Store;
use crate::store::rewrite::{Edit, Rewriter};
use crate::store::texts::{Part, TextPlace, each_text};
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;

/// A shorter part of a credential gives little away, and could be any word.
const MIN_FRAGMENT_BYTES: usize = 8;

/// What a cleaning of one plan has found.
pub struct Cleaning {
    id: PlanId,
    /// The plan's ids, present and former, that hold one of the removable credentials, each with its replacement.
    new_ids: Vec<(PlanId, PlanId)>,
    /// Credentials that have never left this clone.
    pub removable: Sightings,
    /// Credentials that are in shared history, and so stay.
    pub shared: Sightings,
    /// The remotes that could not be asked what they have.
    pub unreachable: Vec<String>,
}

impl Cleaning {
    pub fn find(workspace: &Workspace, id: &PlanId) -> Result<Cleaning> {
        journal::commit_abandoned_reviews(workspace, id)?;
        let unreachable = workspace.store.ask_remotes()?;
        let rewriter = Rewriter::open(&workspace.store)?;
        let cleaning = Cleaning { unreachable, ..Cleaning::search(&workspace.store, &rewriter, id)? };
        if cleaning.id_after() != id {
            history::check_not_in_use(workspace, id)?;
        }
        Ok(cleaning)
    }

    /// The plan's id once it is clean.
    pub fn id_after(&self) -> &PlanId {
        self.new_ids.iter().find(|(old, _)| *old == self.id).map_or(&self.id, |(_, new)| new)
    }

    fn search(store: &Store, rewriter: &Rewriter, id: &PlanId) -> Result<Cleaning> {
        let tips = store.tips(id)?.with_context(|| format!("plan `{id}` has been removed"))?;
        let plan = store.load_at(id, tips)?;
        let history = rewriter.shared(&plan)?;
        let mut removable = Sightings::in_history(store, &plan, tips, Part::Unshared(&history))?;
        let mut shared = Sightings::in_history(store, &plan, tips, Part::Shared(&history))?;
        for tips in rewriter.trashed_copies(&plan)? {
            let copy = store.load_at(id, tips)?;
            for (found, part) in [(&mut removable, Part::Unshared(&history)), (&mut shared, Part::Shared(&history))] {
                let mut in_copy = Sightings::in_history(store, &copy, tips, part)?;
                in_copy.take_those_in(found);
                for sighting in &mut in_copy.0 {
                    sighting.place += ", in the trash";
                }
                found.0.extend(in_copy.0);
            }
        }
        for pin in store.private_pins(id) {
            removable.search(TextPlace::field("the name of a private pin".into()), &pin.name);
            removable.search(TextPlace::field("the login of a pinned URL".into()), &pin.from.unwrap_or_default());
            removable.search(TextPlace::file(format!("the private pin {}", pin.name)), &pin.text.unwrap_or_default());
        }
        let repeated = removable.take_those_in(&shared);
        shared.0.extend(repeated.0);

        // A cleaning that was killed after the rename has left the old id only in the trailers.
        let mut known_ids: BTreeSet<PlanId> = plan.aliases().chain([id]).cloned().collect();
        known_ids.extend(plan.versions.iter().filter_map(|version| store.plan_named_in(version.commit)));
        let mut new_ids = Vec::new();
        for old in known_ids {
            let Some(new) = ids::blank_out(&old, &removable) else { continue };
            let found = removable.in_id(&old, if old == *id { "the plan's id" } else { "a former id of the plan" });
            let mut is_shared = false;
            each_text(store, &plan, tips, Part::Shared(&history), &mut |_, text| {
                is_shared |= text.contains(old.as_str());
            })?;
            if is_shared {
                shared.0.extend(found.0);
            } else {
                removable.0.extend(found.0);
                new_ids.push((old, new));
            }
        }
        Ok(Cleaning { id: id.clone(), new_ids, removable, shared, unreachable: Vec::new() })
    }

    /// Moves the plan's refs to the clean id. No `rename` event is written, because it would name the old one.
    fn rename(&self, store: &Store) -> Result<()> {
        let plan = store.load(&self.id)?;
        let to = self.id_after();
        if *to != self.id && store.exists(to)? && !store.are_related(&plan, &store.load(to)?)? {
            let cause = format!("this plan's id would become `{to}`, which another plan has");
            return Err(failure(cause, format!("rename that one with `planx mv {to} NEW`, and try again")));
        }
        for (old, _) in &self.new_ids {
            store.rename_in_trash(&plan, old, to)?;
        }
        if *to != self.id {
            store.rename(&self.id, to)?;
        }
        Ok(())
    }

    /// With nothing to remove, it still finishes a cleaning that was killed.
    pub fn apply(&self, workspace: &Workspace) -> Result<()> {
        let store = &workspace.store;
        let id = self.id_after();
        let rewriter = Rewriter::open(store)?;
        // The id goes first: once the title is clean, nothing would tell that the id holds a credential.
        self.rename(store)?;
        rewriter.rewrite(id, &Blanking::of(self, &store.load(id)?))?;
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
    new_ids: Vec<(PlanId, PlanId)>,
    /// Blanked out wherever they are, with or without the words that gave them away.
    secrets: BTreeSet<String>,
    /// Quotes that begin or end inside a credential, with those parts.
    cut_quotes: FxHashMap<String, Vec<Range<usize>>>,
}

/// The parts of `secret` that `text` starts with, ends with or is.
pub(super) fn fragments(text: &str, secret: &str) -> Vec<Range<usize>> {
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
    fn of(cleaning: &Cleaning, plan: &Plan) -> Blanking {
        let sightings = &cleaning.removable;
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
        Blanking { new_ids: cleaning.new_ids.clone(), secrets, cut_quotes }
    }
}

impl Edit for Blanking {
    fn new_ids(&self) -> &[(PlanId, PlanId)] {
        &self.new_ids
    }

    fn blank_out(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = self.cut_quotes.get(text).cloned().unwrap_or_default();
        for secret in &self.secrets {
            spans.extend(memchr::memmem::find_iter(text.as_bytes(), secret).map(|at| at..at + secret.len()));
        }
        spans
    }
}
