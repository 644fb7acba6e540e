//! Keeping credentials from leaving the machine. See `docs/secrets.md`.

mod cleaning;
mod ids;

pub use cleaning::Cleaning;

use crate::document::credentials::{self, Credential};
use crate::plan::{Plan, PlanId};
use crate::problem::failure;
use crate::store::shared_history::SharedHistory;
use crate::store::texts::{Part, TextPlace, each_text};
use crate::store::{Store, Tips};
use crate::text::one_line;
use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

/// How many places a message lists.
const LISTED: usize = 20;

/// One place that holds what looks like a credential. No part of the credential is ever printed.
#[derive(Clone, Serialize)]
pub struct Sighting {
    pub place: String,
    pub kind: &'static str,
    #[serde(skip)]
    pieces: Vec<String>,
}

#[derive(Default, Clone, Serialize)]
pub struct Sightings(Vec<Sighting>);

/// A place's name can be a user's text too, such as a pin's URL.
fn without_credentials(name: &str) -> String {
    let mut name = name.to_owned();
    for credential in credentials::find(&name).into_iter().rev() {
        name.replace_range(credential.span, "…");
    }
    one_line(&name, 160)
}

impl Sightings {
    pub(crate) fn search(&mut self, place: TextPlace, text: &str) {
        let mut line = 1;
        let mut counted = 0;
        for Credential { kind, span, pieces } in credentials::find(text) {
            line += text[counted..span.start].matches('\n').count();
            counted = span.start;
            let name = without_credentials(&place.name);
            let place = if place.has_lines { format!("{name}, line {line}") } else { name };
            self.0.push(Sighting { place, kind, pieces });
        }
    }

    fn in_history(store: &Store, plan: &Plan, tips: Tips, part: Part) -> Result<Sightings> {
        let mut found = Sightings::default();
        each_text(store, plan, tips, part, &mut |place, text| found.search(place, text))?;
        Ok(found)
    }

    /// Takes out, and returns, the sightings of credentials that `other` has too.
    fn take_those_in(&mut self, other: &Sightings) -> Sightings {
        let theirs: FxHashSet<&String> = other.0.iter().flat_map(|sighting| &sighting.pieces).collect();
        Sightings(self.0.extract_if(.., |ours| ours.pieces.iter().all(|piece| theirs.contains(piece))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An indented line for each place.
    pub fn list(&self) -> String {
        let mut lines: Vec<String> =
            self.0.iter().take(LISTED).map(|sighting| format!("  {}: {}", sighting.place, sighting.kind)).collect();
        if self.0.len() > LISTED {
            lines.push(format!("  and {} more", self.0.len() - LISTED));
        }
        lines.join("\n")
    }

    /// Fails unless there are none. `verb` is what was about to be done, and `command` goes ahead with the flag.
    pub(crate) fn stop(&self, id: &PlanId, verb: &str, command: &str) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        Err(failure(
            format!("`{id}` was not {verb}, because it holds what looks like a credential:\n{}", self.list()),
            format!(
                "`planx rm {id} --secrets` blanks it out of history that has not been shared, and keeps the review. \
                 To go ahead as it is, add --allow-secrets to `{command}`"
            ),
        ))
    }
}

/// The credentials that pushing `ours` would give to a remote that has the copies `theirs`.
fn in_push(store: &Store, id: &PlanId, ours: Tips, theirs: &[Tips]) -> Result<Sightings> {
    let plan = store.load_at(id, ours)?;
    let versions: Vec<_> = theirs.iter().map(|tips| tips.plan).collect();
    let notes: Vec<_> = theirs.iter().filter_map(|tips| tips.notes).collect();
    let there = SharedHistory::reachable(store, id, &versions, &notes)?;
    let mut found = Sightings::in_history(store, &plan, ours, Part::Unshared(&there))?;
    if !found.is_empty() {
        // A credential that the remote has already must not stop every later version that repeats it.
        found.take_those_in(&Sightings::in_history(store, &plan, ours, Part::Shared(&there))?);
    }
    Ok(found)
}

/// Fails, saying where, if a push would send what looks like a credential.
pub fn check_push(store: &Store, id: &PlanId, ours: Tips, theirs: &[Tips]) -> Result<()> {
    in_push(store, id, ours, theirs)?.stop(id, "pushed", &format!("planx push {id}"))
}
