//! Exact, line-by-line comparisons: for `patch`, and for telling an agent what a reviewer typed.

use crate::document::Document;
use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops, udiff::UnifiedHunkHeader};
use std::fmt::Write;

/// The library's own line splitter also breaks at a lone CR, which `patch` does not.
fn line_ops(old: &str, new: &str) -> Vec<DiffOp> {
    let (old, new): (Vec<_>, Vec<_>) = (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    capture_diff_slices(Algorithm::Myers, &old, &new)
}

/// A unified diff, empty if the texts are equal.
pub fn unified(old: &Document, new: &Document, old_name: &str, new_name: &str) -> String {
    let mut patch = String::new();
    for hunk in group_diff_ops(line_ops(&old.text, &new.text), 3) {
        if patch.is_empty() {
            patch = format!("--- {old_name}\n+++ {new_name}\n");
        }
        _ = writeln!(patch, "{}", UnifiedHunkHeader::new(&hunk));
        for (tag, from, to) in hunk.iter().map(DiffOp::as_tag_tuple) {
            let sign = if tag == DiffTag::Equal { " " } else { "-" };
            patch.extend(from.flat_map(|line| [sign, old.line(line), "\n"]));
            patch.extend(to.filter(|_| tag != DiffTag::Equal).flat_map(|line| ["+", new.line(line), "\n"]));
        }
    }
    patch
}

/// Lines that were rewritten. `before` is empty for an insertion, and `after` for a removal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LineEdit {
    /// In the edited text, counted from 1.
    pub line: usize,
    pub before: String,
    pub after: String,
}

pub fn line_edits(old: &Document, new: &Document) -> Vec<LineEdit> {
    let mut edits = Vec::new();
    for (tag, from, to) in line_ops(&old.text, &new.text).iter().map(DiffOp::as_tag_tuple) {
        let mut edit = |from, to: std::ops::Range<usize>| {
            edits.push(LineEdit { line: to.start + 1, before: old.lines(from).into(), after: new.lines(to).into() });
        };
        match tag {
            DiffTag::Equal => {}
            _ if from.len() == to.len() => from.zip(to).for_each(|(i, j)| edit(i..i + 1, j..j + 1)),
            _ => edit(from, to),
        }
    }
    edits
}
