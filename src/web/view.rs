//! One version as the page is given it.

use super::nodes::code_lines;
use super::rendered::{Pictures, render};
use crate::plan::Plan;
use crate::review::compare::Comparison;
use crate::review::{DiffView, Folds, Row, Thread};
use crate::text::{digest, one_line, visible};
use serde_json::{Value, json};

/// Names only: an export must carry no email address.
fn thread(thread: &Thread) -> Value {
    let replies =
        thread.replies.iter().map(|reply| json!({"author": visible(reply.by.name()), "text": visible(&reply.text)}));
    let place = thread.place.as_ref();
    json!({
        "id": thread.id, "author": visible(thread.by.name()), "version": thread.version, "current": thread.is_current,
        "state": thread.state(), "closed": thread.is_closed(), "label": thread.comment.label.as_deref().map(visible),
        "text": visible(&thread.words()),
        "span": place.map(|place| [place.span.start, place.span.end]), "replies": replies.collect::<Value>(),
        "was": place.filter(|place| place.state != crate::review::ThreadState::Open || thread.comment.deleted_from.is_some()).map(|_| one_line(&thread.comment.quote, 400)),
    })
}

pub fn plan(plan: &Plan) -> Value {
    let version = |version: &crate::plan::Version| json!({"name": version.name(), "commit": version.commit, "about": version.describe()});
    json!({"id": plan.id, "versions": plan.versions.iter().map(version).collect::<Value>()})
}

pub fn view(plan: &Plan, Comparison { base, target }: Comparison, diff_view: &DiffView, pictures: &Pictures) -> Value {
    let document = diff_view.document();
    let bytes = |first: u32, end: u32| {
        document.span(diff_view.line_near(first as usize)..diff_view.line_near(end as usize - 1) + 1)
    };
    let gaps =
        diff_view.rows(&Folds { whole: base.is_none(), ..Folds::default() }).into_iter().filter_map(|row| match row {
            Row::Gap(first, end) => Some(bytes(first, end)).map(|span| json!([span.start, span.end])),
            _ => None,
        });
    let outline = document.headings.iter().enumerate().map(|(n, heading)| {
        let tally = diff_view.own_tally(n);
        let at = document.span(heading.line..heading.line + 1).start;
        json!({"text": one_line(&heading.text, 100), "level": heading.level, "at": at, "changes": tally.changes, "comments": tally.comments})
    });
    let approvals = plan.approvals(target).map(|approval| visible(approval.by.name()));
    let head = plan.head_of(target);
    json!({
        "commit": target.commit, "name": target.name(), "number": target.number, "title": visible(&target.title),
        "state": plan.state_of(target).label(), "approvals": approvals.collect::<Vec<_>>(),
        "base": base.map(|base| base.commit), "changes": diff_view.tally(0..diff_view.diff.lines.len()).changes,
        "newer": (head.commit != target.commit).then(|| json!({"name": head.name(), "commit": head.commit})),
        "text": document.text(), "digest": digest(document.text().as_bytes()), "isCode": diff_view.is_code,
        "nodes": if diff_view.is_code { code_lines(diff_view) } else { render(diff_view, pictures) },
        "gaps": gaps.collect::<Value>(), "outline": outline.collect::<Value>(),
        "threads": diff_view.threads.iter().map(thread).collect::<Value>(), "notices": [],
    })
}
