//! `revise`, `execute` and `annotate`.

use super::pins::{PinView, pins};
use super::show::VersionText;
use super::threads::{ThreadView, threads};
use crate::document::diff::LineEdit;
use crate::plan::{LineRange, Version};
use crate::review::{Brief, Drift, TaskItem, TextPlace, Thread};
use serde::Serialize;
use std::borrow::Cow;

#[derive(Serialize)]
pub struct BriefView<'a> {
    #[serde(flatten)]
    pub text: VersionText<'a>,
    /// The requests of this round of review, by the version that they were made on.
    pub feedback: Vec<Feedback<'a>>,
    /// Requests from earlier rounds that are still open.
    pub carried: Vec<CarriedRequest<'a>>,
    /// What a reviewer changed by hand.
    pub edits: &'a [LineEdit],
    pub comments: Vec<ThreadView<'a>>,
    pub context: Vec<PinView<'a>>,
    /// Only in a brief for building.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<&'a [TaskItem]>,
    /// The files that the plan names and that have changed since it was written. Only in a brief for building.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<&'a [Drift]>,
    pub approved: bool,
    /// The version that a reviewer made by editing this one.
    pub edited_successor: Option<u32>,
    /// An unfinished review has edits that the text does not hold.
    pub being_edited: bool,
    /// The file that the text was put in, if it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
pub struct ExecuteBrief<'a> {
    #[serde(flatten)]
    pub brief: BriefView<'a>,
    /// Whether the version was marked as being built.
    pub executed: bool,
}

#[derive(Serialize)]
pub struct Feedback<'a> {
    pub version: u32,
    /// The comments on the whole plan and the words of its approvals, with a blank line between them.
    pub general: String,
    pub annotations: Vec<Annotation<'a>>,
}

/// A comment on some lines.
#[derive(Serialize)]
pub struct Annotation<'a> {
    pub id: &'a str,
    pub anchor: AnnotatedLines,
    pub quote: &'a str,
    pub comment: String,
    pub section: Option<&'a str>,
    pub label: Option<&'a str>,
}

/// Both count from 1, and both are included.
#[derive(Serialize)]
pub struct AnnotatedLines {
    pub start_line: u32,
    pub end_line: u32,
}

#[derive(Serialize)]
pub struct CarriedRequest<'a> {
    /// The version that it was made on.
    pub version: u32,
    pub id: &'a str,
    pub quote: &'a str,
    pub comment: String,
}

impl<'a> BriefView<'a> {
    pub fn new(brief: &'a Brief) -> Self {
        let reviewed = brief.plan.round(&brief.version).filter(|version| brief.was_reviewed(version));
        let is_building = brief.task.is_building();
        let path = match &brief.text_place {
            TextPlace::WorkFile(path) => Some(path.to_string_lossy()),
            _ => None,
        };
        BriefView {
            text: VersionText::new(&brief.plan, &brief.version, brief.document.text()),
            feedback: reviewed.map(|version| Feedback::new(brief, version)).collect(),
            carried: brief.carried().map(CarriedRequest::new).collect(),
            edits: &brief.edits,
            comments: threads(&brief.threads),
            context: pins(&brief.pins),
            tasks: is_building.then_some(&brief.tasks),
            drift: is_building.then_some(&brief.drift),
            approved: brief.plan.is_approved(&brief.version),
            edited_successor: brief.circumstances.edited_successor.as_ref().map(|version| version.number),
            being_edited: brief.circumstances.is_being_edited,
            path,
        }
    }
}

impl<'a> Feedback<'a> {
    fn new(brief: &'a Brief, version: &Version) -> Self {
        let mut general = Vec::new();
        let mut annotations = Vec::new();
        for thread in brief.feedback().filter(|thread| thread.on == version.commit) {
            match &thread.place {
                Some(place) => annotations.push(Annotation::new(thread, LineRange::of(place.lines.clone()))),
                None => general.push(thread.request()),
            }
        }
        general.extend(brief.approval_notes(version).cloned());
        Feedback { version: version.number, general: general.join("\n\n"), annotations }
    }
}

impl<'a> Annotation<'a> {
    fn new(thread: &'a Thread, LineRange(start_line, end_line): LineRange) -> Self {
        Annotation {
            id: &thread.id,
            anchor: AnnotatedLines { start_line, end_line },
            quote: &thread.comment.quote,
            comment: thread.request(),
            section: thread.section(),
            label: thread.comment.label.as_deref(),
        }
    }
}

impl<'a> CarriedRequest<'a> {
    fn new(thread: &'a Thread) -> Self {
        CarriedRequest {
            version: thread.number,
            id: &thread.id,
            quote: &thread.comment.quote,
            comment: thread.request(),
        }
    }
}
