//! The page's content as data. The browser builds it from text nodes and a fixed list of elements, so nothing in a
//! plan, or in a link from a stranger, is ever parsed as HTML.
//!
//! A node is a string; `[from, to]`, for those bytes of the plan; or `[tag, attributes, …children]`.

use crate::document::diff::Side;
use crate::document::highlight::{self, Class};
use crate::document::{CodeBlock, Document};
use crate::review::{DiffView, describe_move};
use crate::text::visible;
use serde_json::{Value, json};
use std::ops::Range;

pub fn element(tag: &str, attributes: Value, children: impl IntoIterator<Item = Value>) -> Value {
    [tag.into(), attributes].into_iter().chain(children).collect()
}

pub fn classed(tag: &str, class: &str, text: &str) -> Value {
    json!([tag, {"class": class}, visible(text)])
}

/// The attributes of something that can be selected or commented on as a whole.
pub fn covering(class: &str, span: &Range<usize>) -> Value {
    json!({"class": class, "data-from": span.start, "data-to": span.end})
}

/// Text that stands for some bytes without being them, such as an entity.
pub fn standing_for(span: &Range<usize>, text: &str) -> Value {
    element("span", covering("leaf whole", span), [visible(text).into()])
}

/// Bytes of the old text.
pub fn deleted(class: &str, old: &Document, span: &Range<usize>) -> Value {
    element("del", covering(class, span), [visible(&old.text()[span.clone()]).into()])
}

pub fn leaf(document: &Document, span: Range<usize>) -> Value {
    match visible(&document.text()[span.clone()]) {
        std::borrow::Cow::Borrowed(_) => json!([span.start, span.end]),
        marked => standing_for(&span, &marked),
    }
}

/// The highlighted parts of a code block, as bytes of the document, ascending.
pub fn colours(document: &Document, block: &CodeBlock) -> Vec<(Range<usize>, Class)> {
    let lines = block.lines.clone().zip(highlight::classes(document, block));
    let shifted = |(line, parts): (usize, Vec<(Range<usize>, Class)>)| {
        let start = document.span(line..line + 1).start;
        parts.into_iter().map(move |(span, class)| (start + span.start..start + span.end, class))
    };
    lines.flat_map(shifted).filter(|(span, _)| document.text().get(span.clone()).is_some()).collect()
}

/// Some bytes of the plan, split where their colour changes.
pub fn coloured(document: &Document, span: Range<usize>, colours: &[(Range<usize>, Class)]) -> Vec<Value> {
    let (mut nodes, mut at) = (Vec::new(), span.start);
    for (part, class) in colours[colours.partition_point(|(part, _)| part.end <= span.start)..]
        .iter()
        .take_while(|(part, _)| part.start < span.end)
    {
        let part = part.start.max(at)..part.end.min(span.end);
        nodes.extend((at < part.start).then(|| leaf(document, at..part.start)));
        at = part.end;
        nodes.push(element("span", json!({"class": format!("{class:?}").to_lowercase()}), [leaf(document, part)]));
    }
    nodes.extend((at < span.end).then(|| leaf(document, at..span.end)));
    nodes
}

/// Changed files, line by line: the same lines that the terminal draws.
pub fn code_lines(diff_view: &DiffView) -> Vec<Value> {
    let (diff, new) = (&diff_view.diff, diff_view.document());
    let colours: Vec<_> = new.code.iter().flat_map(|block| colours(new, block)).collect();
    let row = |line: &crate::document::diff::DiffLine| {
        let Some((side, n)) = line.source() else {
            let crate::document::diff::LineKind::Moved(index) = line.kind else { return None };
            return Some(classed("p", "moved", &describe_move(diff, index)));
        };
        let (document, number) = (diff.document(side), diff_view.number(side, n));
        let (span, text) = (document.span(n..n + 1), document.line(n));
        let Some(number) = number else {
            let heading = document.heading_over(n).map(|at| &document.headings[at]).filter(|heading| heading.line == n);
            return match (side, heading) {
                (Side::New, Some(heading)) if heading.level > 1 => {
                    Some(element("h2", covering("block unit file", &span), [standing_for(&span, &heading.text)]))
                }
                (Side::New, None) if text.starts_with('(') => Some(classed("p", "remark", text)),
                _ => None,
            };
        };
        let mut at = span.start;
        let part = |(text, is_changed): (&str, bool)| {
            let part = at..at + text.len();
            at = part.end;
            match side {
                Side::Old => vec![deleted(if is_changed { "leaf words" } else { "leaf" }, document, &part)],
                Side::New if is_changed => vec![element("ins", json!({}), coloured(new, part, &colours))],
                Side::New => coloured(new, part, &colours),
            }
        };
        let parts: Vec<Value> = diff.segments(side, n).into_iter().flat_map(part).collect();
        let mut attributes = match side {
            Side::Old => json!({"class": "line gone"}),
            Side::New => covering(if line.is_change() { "line block unit added" } else { "line block unit" }, &span),
        };
        attributes["data-number"] = number.into();
        Some(element("div", attributes, parts))
    };
    diff.lines.iter().filter_map(row).collect()
}
