//! `diff`.

use crate::document::diff::{Diff, DiffLine, LineKind, Side};
use crate::plan::{Plan, PlanId};
use crate::review::compare::Comparison;
use crate::review::describe_move;
use serde::Serialize;
use std::borrow::Cow;

#[derive(Serialize)]
pub struct VersionDiff<'a> {
    pub plan_id: &'a PlanId,
    /// The old side. Null if there is no version to compare with.
    #[serde(rename = "versionA")]
    pub version_a: Option<u32>,
    #[serde(rename = "versionB")]
    pub version_b: u32,
    pub rows: Vec<DiffRow<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DiffRow<'a> {
    pub kind: RowKind,
    /// The line, or for a move, a sentence about it.
    pub text: Cow<'a, str>,
    /// Both count from 1, and are null on a side that lacks the line.
    pub old_line: Option<usize>,
    pub new_line: Option<usize>,
    /// The line, cut where its changed words start and end.
    pub segments: Vec<Segment<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RowKind {
    Context,
    Add,
    Del,
    Moved,
}

#[derive(Serialize)]
pub struct Segment<'a> {
    pub text: &'a str,
    pub changed: bool,
}

impl<'a> VersionDiff<'a> {
    pub fn new(plan: &'a Plan, compared: Comparison, diff: &'a Diff) -> Self {
        VersionDiff {
            plan_id: &plan.id,
            version_a: compared.base.map(|base| base.number),
            version_b: compared.target.number,
            rows: diff.lines.iter().map(|line| DiffRow::new(diff, line)).collect(),
        }
    }
}

impl<'a> DiffRow<'a> {
    fn new(diff: &'a Diff, line: &DiffLine) -> Self {
        let kind = match line.kind {
            LineKind::Context => RowKind::Context,
            LineKind::Add => RowKind::Add,
            LineKind::Del => RowKind::Del,
            LineKind::Moved(_) => RowKind::Moved,
        };
        let text = match line.kind {
            LineKind::Moved(index) => describe_move(diff, index).into(),
            _ => line.source().map_or("", |(side, n)| diff.document(side).line(n)).into(),
        };
        let segments = line.source().map(|(side, n)| diff.segments(side, n)).unwrap_or_default();
        DiffRow {
            kind,
            text,
            old_line: line.line(Side::Old).map(|n| n + 1),
            new_line: line.line(Side::New).map(|n| n + 1),
            segments: segments.into_iter().map(|(text, changed)| Segment { text, changed }).collect(),
        }
    }
}
