//! Which bytes can be taken out of Markdown without leaving half of some markup behind.

use super::Document;
use pulldown_cmark::{Event, Tag};
use std::ops::Range;

/// An inline element's bytes, and those of the words inside its markup.
struct Element {
    whole: Range<usize>,
    content: Range<usize>,
}

/// The inline elements that overlap `span`, each before the ones that hold it.
fn elements_at(document: &Document, span: &Range<usize>) -> Vec<Element> {
    let mut elements = Vec::new();
    for (event, whole) in document.events().filter(|(_, whole)| whole.start < span.end && span.start < whole.end) {
        let source = &document.text()[whole.clone()];
        let (opening, closing) = match event {
            Event::Start(Tag::Emphasis) => (1, 1),
            Event::Start(Tag::Strong) => (2, 2),
            Event::Start(Tag::Strikethrough) | Event::Code(_) => {
                let fence = source.len() - source.trim_start_matches(&source[..1]).len();
                (fence, fence)
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                let label_end = source.rfind("](").or_else(|| source.rfind("][")).unwrap_or(source.len() - 1);
                (if source.starts_with('!') { 2 } else { 1 }, source.len() - label_end)
            }
            _ => continue,
        };
        elements.push(Element { content: whole.start + opening..whole.end - closing, whole });
    }
    elements.reverse();
    elements
}

/// `span`, with all of each bold run, code span or link that it empties or crosses an edge of.
pub fn removable_span(document: &Document, mut span: Range<usize>) -> Range<usize> {
    let text = document.text();
    for Element { whole, content } in elements_at(document, &span) {
        let is_inside = content.start <= span.start && span.end <= content.end;
        // Emphasis may not start or end with a space.
        if is_inside && span.start == content.start && text.get(span.end..).is_some_and(|rest| rest.starts_with(' ')) {
            span.end = content.end.min(span.end + 1);
        }
        if is_inside && span.end == content.end && text.get(..span.start).is_some_and(|rest| rest.ends_with(' ')) {
            span.start = content.start.max(span.start - 1);
        }
        if !is_inside || span == content {
            span = span.start.min(whole.start)..span.end.max(whole.end);
        }
    }
    span
}

/// Whether taking out the marked bytes would leave only some of the markup of a bold run, a code span or a link.
pub fn splits_markup(document: &Document, is_taken: &[bool]) -> bool {
    for Element { whole, content } in elements_at(document, &(0..is_taken.len())) {
        let mut markup = (whole.start..content.start).chain(content.end..whole.end);
        if markup.any(|at| is_taken[at] != is_taken[whole.start]) {
            return true;
        }
    }
    false
}
