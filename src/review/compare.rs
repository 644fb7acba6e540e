//! Comparing versions, and placing threads on them.

use crate::document::Document;
use crate::document::diff::{Alignment, Diff, Fate};
use crate::plan::{ObjectId, Plan, Version};
use crate::review::{CODE, DiffView, Places, Thread, ThreadState, gather, place_all, progress};
use crate::workspace::Workspace;
use anyhow::Result;
use std::{collections::BTreeMap, sync::Arc};

fn is_code(plan: &Plan) -> bool {
    plan.versions[0].origin.source == CODE
}

/// A version, and what it is compared with. Without a base, it is read on its own.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub base: Option<&'a Version>,
    pub target: &'a Version,
}

impl<'a> Comparison<'a> {
    /// `B` against `A`, or the one version named (else the latest) against the version that it revises.
    pub fn select(plan: &'a Plan, a: Option<&str>, b: Option<&str>) -> Result<Comparison<'a>> {
        let target = plan.select(b.or(a).unwrap_or("latest"))?;
        let base = a.filter(|_| b.is_some()).map(|typed| plan.select(typed)).transpose()?;
        Ok(Comparison { base: base.or(plan.parent(target)), target })
    }
}

pub(crate) fn align(
    workspace: &Workspace,
    plan: &Plan,
    from: ObjectId,
    shown: &Arc<Document>,
) -> Result<Option<Arc<Alignment>>> {
    let text = plan.version(from).map(|version| workspace.store.text(version)).transpose()?;
    let other = text.filter(|text| text != shown.text()).map(|text| Arc::new(Document::parse(text)));
    Ok(other.map(|other| Arc::new(Alignment::new(other, shown.clone()))))
}

pub(crate) fn place(workspace: &Workspace, plan: &Plan, threads: &mut [Thread], shown: &Arc<Document>) -> Result<()> {
    place_all(threads, shown, is_code(plan), &mut Places::default(), |from| align(workspace, plan, from, shown))?;
    discount_edits(workspace, plan, threads, shown)
}

/// A comment has not been dealt with if its words were changed only by the edits of its own review.
fn discount_edits(workspace: &Workspace, plan: &Plan, threads: &mut [Thread], shown: &Arc<Document>) -> Result<()> {
    let mut changed: BTreeMap<ObjectId, Vec<&mut Thread>> = BTreeMap::new();
    for thread in threads.iter_mut().filter(|thread| thread.state() == ThreadState::Changed) {
        if thread.comment.deleted_from.is_none() {
            changed.entry(thread.on).or_default().push(thread);
        }
    }
    for (on, threads) in changed {
        let Some(edited) = plan.version(on).and_then(|version| plan.edited_successors(version).pop()) else {
            continue;
        };
        let sent = workspace.store.document(edited)?;
        let mut then = Vec::from_iter(threads.iter().map(|t| (**t).clone()));
        place_all(&mut then, &sent, false, &mut Places::default(), |from| align(workspace, plan, from, &sent))?;
        let since = align(workspace, plan, edited.commit, shown)?;
        for (now, then) in threads.into_iter().zip(then).filter_map(|(now, then)| now.place.as_mut().zip(then.place)) {
            if then.state == ThreadState::Changed
                && since.as_ref().is_none_or(|since| since.map(then.span).fate == Fate::Kept)
            {
                now.state = ThreadState::Open;
            }
        }
    }
    Ok(())
}

/// The threads that `version` shows, not yet placed.
fn gather_threads(workspace: &Workspace, plan: &Plan, version: &Version) -> Vec<Thread> {
    let mut threads = gather(plan, version);
    for thread in &mut threads {
        thread.can_be_answered = !workspace.is_scratch;
    }
    threads
}

pub fn threads(workspace: &Workspace, plan: &Plan, version: &Version, shown: &Arc<Document>) -> Result<Vec<Thread>> {
    let mut threads = gather_threads(workspace, plan, version);
    place(workspace, plan, &mut threads, shown).map(|()| threads)
}

/// The diff to `shown`, which is the target's text or an edit of it.
pub fn diff(workspace: &Workspace, base: Option<&Version>, shown: Arc<Document>) -> Result<Diff> {
    Ok(Diff::between(base.map_or(Ok(shown.clone()), |base| workspace.store.document(base))?, shown))
}

/// Puts the target's threads on a diff view. `places` saves finding each one again.
pub fn fill_view(
    workspace: &Workspace,
    plan: &Plan,
    compared: Comparison,
    diff_view: &mut DiffView,
    places: &mut Places,
) -> Result<()> {
    let mut threads = gather_threads(workspace, plan, compared.target);
    let shown = diff_view.document();
    place_all(&mut threads, shown, is_code(plan), places, |from| {
        match compared.base.filter(|base| base.commit == from) {
            Some(_) => Ok(Some(diff_view.diff.alignment.clone())),
            None => align(workspace, plan, from, shown),
        }
    })?;
    discount_edits(workspace, plan, &mut threads, shown)?;
    if !plan.snapshot().task_marks.is_empty() {
        diff_view.tasks = progress::tasks_of(workspace, plan, diff_view.document())?;
    }
    diff_view.is_code = is_code(plan);
    diff_view.set_threads(threads);
    Ok(())
}

pub fn diff_view(workspace: &Workspace, plan: &Plan, compared: Comparison) -> Result<DiffView> {
    let mut diff_view = DiffView::new(diff(workspace, compared.base, workspace.store.document(compared.target)?)?);
    fill_view(workspace, plan, compared, &mut diff_view, &mut Places::default()).map(|()| diff_view)
}
