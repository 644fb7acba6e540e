//! Exact, line-by-line comparisons: for `patch`, and for telling an agent what a reviewer typed.

use super::common::{common, gaps};
use crate::document::Document;
use serde::Serialize;
use similar::{DiffOp, DiffTag, group_diff_ops, udiff::UnifiedHunkHeader};
use std::fmt::Write;

/// The library's own line splitter also breaks at a lone CR, which `patch` does not.
fn line_ops(old: &str, new: &str) -> Vec<DiffOp> {
    let old: Vec<_> = old.split_inclusive('\n').collect();
    let new: Vec<_> = new.split_inclusive('\n').collect();
    let mut ops = Vec::new();
    let mut at = (0, 0);
    let equal = |(old_index, new_index), end| DiffOp::Equal { old_index, new_index, len: end - old_index };
    for (from, to) in gaps(at, &common(&old, &new, 1), (old.len(), new.len())) {
        if at.0 < from.start {
            ops.push(equal(at, from.start));
        }
        ops.push(DiffOp::Replace {
            old_index: from.start,
            old_len: from.len(),
            new_index: to.start,
            new_len: to.len(),
        });
        at = (from.end, to.end);
    }
    if at.0 < old.len() {
        ops.push(equal(at, old.len()));
    }
    ops
}

fn patch_line<'a>(sign: &'a str, document: &'a Document, line: usize) -> [&'a str; 3] {
    let is_open = line + 1 == document.line_count() && !document.text.ends_with('\n');
    [sign, document.line(line), if is_open { "\n\\ No newline at end of file\n" } else { "\n" }]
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
            patch.extend(from.flat_map(|line| patch_line(sign, old, line)));
            patch.extend(to.filter(|_| tag != DiffTag::Equal).flat_map(|line| patch_line("+", new, line)));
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

impl LineEdit {
    pub fn describe(&self) -> String {
        // A long line is quoted from a few words before the first one that differs.
        let same = self.before.bytes().zip(self.after.bytes()).take_while(|(a, b)| a == b).count();
        let from =
            self.after[..self.after.floor_char_boundary(same.saturating_sub(50))].rfind(' ').map_or(0, |at| at + 1);
        let lead = if from > 0 { "…" } else { "" };
        let quote = |text: &str| crate::text::one_line(&format!("{lead}{}", &text[from..]), 100);
        let before = quote(&self.before);
        let after = quote(&self.after);
        if after.is_empty() { format!("that removed \"{before}\"") } else { format!("that wrote \"{after}\"") }
    }
}

pub fn line_edits(old: &Document, new: &Document) -> Vec<LineEdit> {
    let mut edits = Vec::new();
    for (tag, from, to) in line_ops(&old.text, &new.text).iter().map(DiffOp::as_tag_tuple) {
        let mut edit = |from, to: std::ops::Range<usize>| {
            edits.push(LineEdit { line: to.start + 1, before: old.lines(from).into(), after: new.lines(to).into() });
        };
        match tag {
            DiffTag::Equal => {}
            _ if from.len() == to.len() => {
                for (i, j) in from.zip(to) {
                    edit(i..i + 1, j..j + 1);
                }
            }
            _ => edit(from, to),
        }
    }
    edits
}
