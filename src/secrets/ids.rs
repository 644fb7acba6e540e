//! Credentials in a plan's id. One that a user named or that 0.1.0 made can hold one in lower case, or cut short.

use super::Sightings;
use super::cleaning::fragments;
use crate::plan::PlanId;

/// `id` with an `x` for each byte of these credentials. None if it holds none of them.
pub fn blank_out(id: &PlanId, credentials: &Sightings) -> Option<PlanId> {
    let name = id.as_str();
    // A derived id ends in a hash, which comes after the place where the title was cut.
    let stem = name.rsplit_once('-').map_or(name, |(stem, _hash)| stem);
    let mut bytes = name.as_bytes().to_vec();
    for piece in credentials.0.iter().flat_map(|sighting| &sighting.pieces) {
        let Some(slug) = PlanId::named(piece).ok().and_then(|mut ids| ids.next()) else { continue };
        let slug = slug.as_str();
        let whole = name.match_indices(slug).map(|(at, _)| at..at + slug.len());
        for span in whole.chain(fragments(name, slug)).chain(fragments(stem, slug)) {
            bytes[span].fill(b'x');
        }
    }
    PlanId::parse(&String::from_utf8_lossy(&bytes)).ok().filter(|blanked| blanked != id)
}

impl Sightings {
    /// One sighting at `place`, if `id` holds any of these credentials.
    pub(crate) fn in_id(&self, id: &PlanId, place: &str) -> Sightings {
        let held = self.0.iter().find(|sighting| blank_out(id, &Sightings(vec![(*sighting).clone()])).is_some());
        Sightings(held.map(|held| super::Sighting { place: place.into(), ..held.clone() }).into_iter().collect())
    }
}
