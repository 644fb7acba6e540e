//! Comparing versions, and placing threads on them.

use super::App;
use crate::document::Document;
use crate::document::diff::{Alignment, Diff, Fate};
use crate::plan::{ObjectId, Plan, Version};
use crate::review::{Places, Sheet, Thread, ThreadState, gather, place_all};
use anyhow::Result;
use std::{collections::BTreeMap, sync::Arc};

fn is_code(plan: &Plan) -> bool {
    plan.versions[0].origin.source == crate::review::CODE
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

impl App {
    pub(super) fn align(&self, plan: &Plan, from: ObjectId, shown: &Arc<Document>) -> Result<Option<Arc<Alignment>>> {
        let text = plan.version(from).map(|version| self.store.text(version)).transpose()?;
        let other = text.filter(|text| text != shown.text()).map(|text| Arc::new(Document::parse(text)));
        Ok(other.map(|other| Arc::new(Alignment::new(other, shown.clone()))))
    }

    pub(super) fn place(&self, plan: &Plan, threads: &mut [Thread], shown: &Arc<Document>) -> Result<()> {
        place_all(threads, shown, is_code(plan), &mut Places::default(), |from| self.align(plan, from, shown))?;
        self.discount_edits(plan, threads, shown)
    }

    /// A comment has not been dealt with if its words were changed only by the edits of its own review.
    fn discount_edits(&self, plan: &Plan, threads: &mut [Thread], shown: &Arc<Document>) -> Result<()> {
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
            let (sent, mut then) =
                (self.store.document(edited)?, Vec::from_iter(threads.iter().map(|t| (**t).clone())));
            place_all(&mut then, &sent, false, &mut Places::default(), |from| self.align(plan, from, &sent))?;
            let since = self.align(plan, edited.commit, shown)?;
            for (now, then) in
                threads.into_iter().zip(then).filter_map(|(now, then)| now.place.as_mut().zip(then.place))
            {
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
    fn gather_threads(&self, plan: &Plan, version: &Version) -> Vec<Thread> {
        let mut threads = gather(plan, version);
        for thread in &mut threads {
            thread.can_be_answered = !self.is_desk;
        }
        threads
    }

    pub fn threads(&self, plan: &Plan, version: &Version, shown: &Arc<Document>) -> Result<Vec<Thread>> {
        let mut threads = self.gather_threads(plan, version);
        self.place(plan, &mut threads, shown).map(|()| threads)
    }

    /// The diff to `shown`, which is the target's text or an edit of it.
    pub fn diff(&self, base: Option<&Version>, shown: Arc<Document>) -> Result<Diff> {
        Ok(Diff::between(base.map_or(Ok(shown.clone()), |base| self.store.document(base))?, shown))
    }

    /// Puts the target's threads on a sheet. `places` saves finding each one again.
    pub fn fill_sheet(&self, plan: &Plan, compared: Comparison, sheet: &mut Sheet, places: &mut Places) -> Result<()> {
        let mut threads = self.gather_threads(plan, compared.target);
        let shown = sheet.document();
        place_all(&mut threads, shown, is_code(plan), places, |from| {
            match compared.base.filter(|base| base.commit == from) {
                Some(_) => Ok(Some(sheet.diff.alignment.clone())),
                None => self.align(plan, from, shown),
            }
        })?;
        self.discount_edits(plan, &mut threads, shown)?;
        if !plan.snapshot().task_marks.is_empty() {
            sheet.tasks = self.tasks(plan, sheet.document())?;
        }
        sheet.is_code = is_code(plan);
        sheet.set_threads(threads);
        Ok(())
    }

    pub fn sheet(&self, plan: &Plan, compared: Comparison) -> Result<Sheet> {
        let mut sheet = Sheet::new(self.diff(compared.base, self.store.document(compared.target)?)?);
        self.fill_sheet(plan, compared, &mut sheet, &mut Places::default()).map(|()| sheet)
    }
}
