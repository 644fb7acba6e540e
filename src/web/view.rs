//! One version as the page is given it. Links hold these too, and a hosted viewer may be older or newer than a link, so
//! a field may be added but not renamed. They have names only: an export must carry no email address.

use super::nodes::{Node, code_lines};
use super::rendered::{Pictures, render};
use crate::config::Config;
use crate::plan::{Actor, ObjectId, Plan, PlanId, Version};
use crate::review::compare::Comparison;
use crate::review::{DiffView, Folds, Row, Thread, ThreadState};
use crate::text::{digest, one_line, visible};
use anyhow::Result;
use serde::Serialize;

/// Bytes of the plan's text.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Span(usize, usize);

/// Tells whether the reader may reword or delete what someone wrote.
type MayChange<'a> = &'a dyn Fn(&Actor) -> bool;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ReplyView {
    id: String,
    author: String,
    text: String,
    /// The words as they were typed, if the reader may reword or delete them.
    own_text: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ThreadView {
    id: String,
    author: String,
    /// The name of the version that the comment was made on.
    version: String,
    /// It was made in the review of the version shown.
    current: bool,
    state: ThreadState,
    /// A person has resolved it.
    closed: bool,
    is_unanswered: bool,
    strikes_out: bool,
    label: Option<String>,
    text: String,
    /// The words as they were typed, if the reader may reword or delete them.
    own_text: Option<String>,
    /// None for a note on the whole plan.
    span: Option<Span>,
    /// The words that it was about, if they are no longer there.
    was: Option<String>,
    replies: Vec<ReplyView>,
}

impl ThreadView {
    fn new(thread: &Thread, may_change: MayChange) -> ThreadView {
        let mut replies = Vec::new();
        for reply in &thread.replies {
            replies.push(ReplyView {
                id: reply.id.clone(),
                author: visible(reply.by.name()).into(),
                text: visible(&reply.text).into(),
                own_text: may_change(&reply.by).then(|| reply.text.clone()),
            });
        }
        let has_other_words = thread.state_of_words() != ThreadState::Open || thread.comment.deleted_from.is_some();
        ThreadView {
            id: thread.id.clone(),
            author: visible(thread.by.name()).into(),
            version: thread.version.clone(),
            current: thread.is_current,
            state: thread.state(),
            closed: thread.is_closed(),
            is_unanswered: thread.is_waiting(),
            strikes_out: thread.strikes_out(),
            label: thread.comment.label.as_deref().map(|label| visible(label).into()),
            text: visible(&thread.words()).into(),
            own_text: may_change(&thread.by).then(|| thread.comment.text.clone()),
            span: thread.place.as_ref().map(|place| Span(place.span.start, place.span.end)),
            was: has_other_words.then(|| one_line(&thread.comment.quote, 400)),
            replies,
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct VersionName {
    name: String,
    commit: ObjectId,
}

impl VersionName {
    pub fn of(version: &Version) -> VersionName {
        VersionName { name: version.name(), commit: version.commit }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct VersionEntry {
    name: String,
    commit: ObjectId,
    about: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PlanView {
    id: String,
    /// The versions that the page can open, oldest first.
    versions: Vec<VersionEntry>,
}

impl PlanView {
    pub fn new<'v>(id: &PlanId, versions: impl IntoIterator<Item = &'v Version>) -> PlanView {
        let entry = |version: &Version| VersionEntry {
            name: version.name(),
            commit: version.commit,
            about: version.describe(),
        };
        PlanView { id: id.to_string(), versions: versions.into_iter().map(entry).collect() }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LabelView {
    name: String,
    instruction: String,
}

impl LabelView {
    pub fn configured() -> Result<Vec<LabelView>> {
        let labels = Config::load()?.labels();
        Ok(labels.into_iter().map(|label| LabelView { name: label.name, instruction: label.instruction }).collect())
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OutlineEntry {
    text: String,
    level: u8,
    /// The byte that the heading starts at.
    at: usize,
    changes: usize,
    comments: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub commit: ObjectId,
    pub name: String,
    pub title: String,
    pub state: &'static str,
    pub approvals: Vec<String>,
    pub base: Option<ObjectId>,
    /// The version that the deleted words are from.
    pub deleted_from: Option<ObjectId>,
    pub changes: usize,
    pub newer: Option<VersionName>,
    pub text: String,
    pub digest: String,
    pub is_code: bool,
    /// None of the text may be folded away at first.
    pub is_all_new: bool,
    pub nodes: Vec<Node>,
    /// The unchanged runs that can be folded away.
    pub gaps: Vec<Span>,
    pub outline: Vec<OutlineEntry>,
    pub threads: Vec<ThreadView>,
    pub notices: Vec<String>,
    /// In an export, the ids of what has been imported, which may have come from this reader's feedback file.
    pub known: Vec<String>,
    /// In an export, the versions before this one, which its reader may have commented on in an earlier export.
    pub earlier: Vec<VersionName>,
}

fn gaps(diff_view: &DiffView) -> Vec<Span> {
    let mut gaps = Vec::new();
    for row in diff_view.rows(&Folds::default()) {
        if let Row::Gap(first, end) = row {
            let lines = diff_view.line_near(first as usize)..diff_view.line_near(end as usize - 1) + 1;
            let span = diff_view.document().span(lines);
            gaps.push(Span(span.start, span.end));
        }
    }
    gaps
}

fn outline(diff_view: &DiffView) -> Vec<OutlineEntry> {
    let document = diff_view.document();
    let mut outline = Vec::new();
    for (index, heading) in document.headings.iter().enumerate() {
        let tally = diff_view.own_tally(index);
        outline.push(OutlineEntry {
            text: one_line(&heading.text, 100),
            level: heading.level,
            at: document.span(heading.line..heading.line + 1).start,
            changes: tally.changes,
            comments: tally.comments,
        });
    }
    outline
}

impl View {
    pub fn new(
        plan: &Plan,
        compared: Comparison,
        diff_view: &DiffView,
        pictures: &Pictures,
        may_change: MayChange,
    ) -> View {
        let Comparison { base, target } = compared;
        let text = diff_view.document().text();
        let head = plan.head_of(target);
        View {
            commit: target.commit,
            name: target.name(),
            title: visible(&target.title).into(),
            state: plan.state_of(target).label(),
            approvals: plan.approvals(target).map(|approval| visible(approval.by.name()).into()).collect(),
            base: base.map(|base| base.commit),
            deleted_from: base.map(|base| base.commit),
            changes: diff_view.tally(0..diff_view.diff.lines.len()).changes,
            newer: (head.commit != target.commit).then(|| VersionName::of(head)),
            text: text.into(),
            digest: digest(text.as_bytes()),
            is_code: diff_view.is_code,
            is_all_new: true,
            nodes: if diff_view.is_code { code_lines(diff_view) } else { render(diff_view, pictures) },
            gaps: if base.is_some() { gaps(diff_view) } else { Vec::new() },
            outline: outline(diff_view),
            threads: diff_view.threads.iter().map(|thread| ThreadView::new(thread, may_change)).collect(),
            notices: Vec::new(),
            known: Vec::new(),
            earlier: Vec::new(),
        }
    }
}
