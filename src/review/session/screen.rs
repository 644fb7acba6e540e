//! All that a front end needs to draw one version of an open review.

use super::{Seen, Session};
use crate::plan::Version;
use crate::review::compare::{self, Comparison};
use crate::review::strike_outs::StrikeOuts;
use crate::review::{DiffView, Places, drift, lost_work};
use anyhow::Result;

/// What to compare a version with.
pub enum Baseline {
    /// The version that this user opened last.
    LastRead,
    Nothing,
    Version(Box<Version>),
}

pub struct Screen {
    pub base: Option<Version>,
    /// The version that the deleted words are from. With no base, edits are compared with their own version.
    pub deleted_from: Option<Version>,
    pub diff_view: DiffView,
    pub seen: Seen,
    /// How the text differs by now from the one that the reader still holds. None if it does not.
    pub text_changes: Option<Vec<String>>,
    pub warnings: Vec<String>,
    /// None of the text may be folded away.
    pub is_all_new: bool,
    /// The name of the version that an approval would be of.
    pub approval_name: String,
}

impl Session<'_> {
    /// With `held`, the digest of a text that the reader has on screen, that text is drawn again, so that nobody
    /// else's edit enters it unannounced. Drawing a version does not mark it as read.
    pub fn screen(&mut self, target: &Version, baseline: Baseline, held: Option<String>) -> Result<Screen> {
        self.carry_edits(target)?;
        let held = held.map(|text| Seen { version: target.commit, text, summary: None });
        let text_changes = held.as_ref().map(|held| self.text_changes(held, target)).transpose()?.flatten();
        let document = match held.and_then(|held| self.subject_seen(&held, target).ok()) {
            Some(subject) => subject.files()[0].document.clone(),
            None => self.document(target)?,
        };
        let is_all_new = matches!(baseline, Baseline::LastRead) && self.is_all_new(target);
        let base = match baseline {
            Baseline::LastRead => self.last_reviewed(target).cloned(),
            Baseline::Nothing => None,
            Baseline::Version(version) => Some(*version),
        };
        let deleted_from = base.clone().or_else(|| self.edited(target).map(|_| target.clone()));

        let mut diff_view = DiffView::new(compare::diff(self.workspace, deleted_from.as_ref(), document.clone())?);
        let compared = Comparison { base: deleted_from.as_ref(), target };
        compare::fill_view(self.workspace, &self.plan, compared, &mut diff_view, &mut Places::default())?;
        let mut warnings = lost_work::lost_work(self.workspace, &self.plan, target, &document)?;
        warnings.extend(self.edits_elsewhere(target));
        warnings.extend(drift::drift_warning(self.workspace, &self.plan, target, &document)?);
        let struck = diff_view.threads.iter().filter(|thread| thread.strikes_out()).cloned().collect();
        let approval_name = self.name_with_text(target, StrikeOuts::apply(&document, struck).document.text())?;
        let seen = self.see(target, &document);
        Ok(Screen { base, deleted_from, diff_view, seen, text_changes, warnings, is_all_new, approval_name })
    }
}
