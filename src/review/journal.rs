//! Putting events, and the journals of reviews that have ended, into git.

use crate::document::Document;
use crate::git::merge_texts;
use crate::plan::{Action, HUMAN, ObjectId, Origin, Plan, PlanId, Version, VersionEvent};
use crate::store::{Draft, NewVersion, Pending, PendingEdit};
use crate::workspace::Workspace;
use anyhow::Result;
use std::sync::Arc;

/// How a review ended.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Killed,
    /// With this version on screen.
    On(ObjectId),
    /// With an approval or a build of this version, which must be exactly the text on screen.
    Deciding(ObjectId),
}

/// A draft's lines are those of the edited text, so it goes to the version that was `made` of the edits.
pub(super) fn move_drafts(drafts: &mut [Draft], made: &[(ObjectId, Version)]) {
    for draft in drafts {
        draft.on = made.iter().find(|(of, _)| *of == draft.on).map_or(draft.on, |(_, made)| made.commit);
    }
}

/// Ends the reviews of this plan that were killed. Their drafts stay for the next review to open.
pub(crate) fn commit_abandoned_reviews(workspace: &Workspace, id: &PlanId) -> Result<()> {
    for journal in workspace.store.abandoned_journals(id) {
        let made = store_review(workspace, id, &journal.pending()?, Ending::Killed)?;
        let mut drafts = journal.drafts();
        move_drafts(&mut drafts, &made);
        journal.save_drafts(&drafts)?;
        journal.save(&Pending::default())?;
    }
    Ok(())
}

/// Returns each edited version with the version that now holds its edits. Running it twice changes nothing.
pub(super) fn store_review(
    workspace: &Workspace,
    id: &PlanId,
    pending: &Pending,
    ending: Ending,
) -> Result<Vec<(ObjectId, Version)>> {
    workspace.store.append(id, &pending.events)?;
    let mut made = Vec::new();
    for edit in &pending.edits {
        let mut existing = None;
        let decide = |plan: Option<&Plan>| {
            let Some((plan, base)) = plan.and_then(|plan| Some((plan, plan.version(edit.of)?))) else {
                return Ok(None);
            };
            let (parent, text) = edit_onto(workspace, plan, base, edit, ending)?;
            existing = with_text(workspace, plan.edited_successors(base).into_iter().chain([parent]), &text)?.cloned();
            let origin = Origin {
                source: HUMAN.into(),
                dir: parent.origin.dir.clone(),
                base: parent.origin.base,
                ..Origin::default()
            };
            let document = Arc::new(Document::parse(text));
            let mut new = NewVersion::revising(Some(parent), document, origin, workspace.store.repo.identity());
            // A title that was given, not read from the text, stays.
            new.title = (parent.title != workspace.store.document(parent)?.title()).then(|| parent.title.clone());
            // Edits that the reviewer left behind must not take the place of the version that they went on to.
            if matches!(ending, Ending::On(shown) | Ending::Deciding(shown) if shown != edit.of)
                && plan.head_of(parent).commit != parent.commit
            {
                new.branch = Some(format!("edits-to-v{}", base.number));
            }
            Ok(existing.is_none().then_some(new))
        };
        let added = workspace.store.add_version(id, decide, |_| Ok(()))?;
        if let Some(version) = added.or(existing) {
            made.push((edit.of, version));
        }
    }
    Ok(made)
}

/// The parent and the text of the version that stores an edit. Where possible the edit is merged into a newer
/// revision, or another review's edits, so that it undoes neither.
fn edit_onto<'a>(
    workspace: &Workspace,
    plan: &'a Plan,
    base: &'a Version,
    edit: &PendingEdit,
    ending: Ending,
) -> Result<(&'a Version, String)> {
    let unseen = Some(plan.head_of(base))
        .filter(|head| plan.descends_from(head, base.commit) && !workspace.store.seen().contains(&head.commit));
    let is_exact = matches!(ending, Ending::Deciding(shown) if shown == edit.of);
    for other in unseen.into_iter().chain(plan.edited_successors(base).pop()).filter(|_| !is_exact) {
        if let Some(merged) = merge_texts(&workspace.store.text(base)?, &workspace.store.text(other)?, &edit.text) {
            return Ok((other, merged));
        }
    }
    Ok((base, edit.text.to_string()))
}

/// The first of `versions` that has exactly this text.
pub(crate) fn with_text<'a>(
    workspace: &Workspace,
    versions: impl IntoIterator<Item = &'a Version>,
    text: &str,
) -> Result<Option<&'a Version>> {
    let wanted = workspace.store.repo.blob_id(text.as_bytes())?;
    for version in versions {
        if workspace.store.text_id(version)? == wanted {
            return Ok(Some(version));
        }
    }
    Ok(None)
}

/// Writes one event on a version.
pub(crate) fn record(workspace: &Workspace, plan: &Plan, on: &Version, action: Action) -> Result<()> {
    write(workspace, &plan.id, &[VersionEvent::new(on.commit, workspace.actor(), action)])
}

/// Writes all of the events or none.
pub(crate) fn write(workspace: &Workspace, id: &PlanId, events: &[VersionEvent]) -> Result<()> {
    commit_abandoned_reviews(workspace, id)?;
    let store = &workspace.store;
    let before = store.tips(id)?.and_then(|tips| tips.notes);
    let was_first = store.append(id, events)? == 0;
    // Do not show a person's own events to them as unread.
    let was_up_to_date = || was_first || before.is_some_and(|notes| store.seen().contains(&notes));
    if workspace.caller().is_none() && was_up_to_date() {
        store.mark_seen(store.tips(id)?.and_then(|tips| tips.notes));
    }
    Ok(())
}
