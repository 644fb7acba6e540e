//! Noticing that a revision took back what a reviewer had written by hand.

use crate::document::Document;
use crate::document::diff::{Alignment, Diff, Fate, LineEdit, Side, line_edits};
use std::ops::Range;
use std::sync::Arc;

/// The edits from `before` to `edited` whose words `revised` does not keep. Wrapping them anew keeps them.
pub fn undone_edits(before: &Arc<Document>, edited: &Arc<Document>, revised: &Arc<Document>) -> Vec<LineEdit> {
    let edit = Diff::between(before.clone(), edited.clone());
    let since_edit = Alignment::new(edited.clone(), revised.clone());
    let since_before = Alignment::new(before.clone(), revised.clone());
    let is_restored = |old: &Range<usize>| since_before.map(old.clone()).fate == Fate::Kept;
    let is_kept = |new: &Range<usize>| since_edit.map(new.clone()).fate == Fate::Kept;
    let is_undone = |line_edit: &LineEdit| {
        let first = line_edit.line - 1;
        // A removal is recorded at the end of the block before it, which may be two lines up.
        let lines = if line_edit.after.is_empty() {
            first.saturating_sub(2)..first + 1
        } else {
            first..first + line_edit.after.lines().count()
        };
        lines.flat_map(|line| edit.changes_on(Side::New, line)).any(|change| {
            if change.new.is_empty() {
                is_restored(&change.old)
            } else {
                !line_edit.after.is_empty() && !is_kept(&change.new)
            }
        })
    };
    line_edits(before, edited).into_iter().filter(is_undone).collect()
}
