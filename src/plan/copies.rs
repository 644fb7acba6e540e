//! What came in a link is a copy. Once the original has been pulled, the copy gives way to it.

use super::{Action, ObjectId, Version, VersionEvent};
use rustc_hash::{FxHashMap, FxHashSet};

/// The source of a version that came in a link.
pub const LINK: &str = "link";
/// Stands for the address of a name that came in an export, which nobody has checked.
pub const UNCHECKED: &str = " <unknown>";

/// The id of the event that marks a copied comment as dealt with.
pub fn resolution_id(comment: &str) -> String {
    format!("{comment}-r")
}

/// Takes the copies out, moves what was said and made of them to their originals, and returns each copy's original.
pub fn replace_link_copies(
    versions: &mut Vec<Version>,
    events: &mut Vec<VersionEvent>,
    text_of: impl Fn(&Version) -> Option<ObjectId>,
) -> FxHashMap<ObjectId, ObjectId> {
    let is_copied = |noted: &VersionEvent| noted.event.by.author.ends_with(UNCHECKED);
    if events.iter().any(is_copied) {
        let originals = events.iter().filter(|noted| !is_copied(noted)).map(|noted| &noted.event.id);
        let replaced: FxHashSet<String> = originals.flat_map(|id| [id.clone(), resolution_id(id)]).collect();
        events.retain(|noted| !(is_copied(noted) && replaced.contains(&noted.event.id)));
    }
    let original_of = |copy: &Version| {
        let text = text_of(copy)?;
        let peers = versions.iter().filter(|other| other.number == copy.number && other.origin.source != LINK);
        Some((copy.commit, peers.filter(|other| text_of(other) == Some(text)).map(|other| other.commit).min()?))
    };
    let originals: FxHashMap<_, _> =
        versions.iter().filter(|v| v.origin.source == LINK).filter_map(original_of).collect();
    let follow = |commit: &mut ObjectId| *commit = *originals.get(commit).unwrap_or(commit);
    if !originals.is_empty() {
        versions.retain(|version| !originals.contains_key(&version.commit));
        versions.iter_mut().flat_map(|v| v.parent.iter_mut().chain(&mut v.origin.restores)).for_each(follow);
        for noted in events {
            follow(&mut noted.on);
            if let Action::Comment(comment) = &mut noted.event.action {
                comment.deleted_from.iter_mut().for_each(follow);
            }
        }
    }
    originals
}
