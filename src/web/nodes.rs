//! The page's content as data. The browser builds it from text nodes and a fixed list of elements, so nothing in a
//! plan, or in a link from a stranger, is ever parsed as HTML.

use crate::document::diff::{DiffLine, LineKind, Side};
use crate::document::highlight::{self, Class};
use crate::document::{CodeBlock, Document};
use crate::review::{DiffView, describe_move};
use crate::text::visible;
use serde::ser::{Serialize, SerializeSeq, Serializer};
use std::borrow::Cow;
use std::ops::Range;

/// Text; `[from, to]`, for those bytes of the plan; or `[tag, attributes, …children]`.
#[derive(Debug)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(test, ts(rename = "Content", type = "string | Span | [string, Attributes, ...Content[]]"))]
pub enum Node {
    Text(String),
    Bytes(usize, usize),
    Element(Box<Element>),
}

#[derive(Debug)]
pub struct Element {
    pub tag: &'static str,
    pub attributes: Attributes,
    pub children: Vec<Node>,
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Node::Text(text) => text.serialize(serializer),
            Node::Bytes(from, to) => [from, to].serialize(serializer),
            Node::Element(element) => {
                let mut list = serializer.serialize_seq(Some(element.children.len() + 2))?;
                list.serialize_element(element.tag)?;
                list.serialize_element(&element.attributes)?;
                for child in &element.children {
                    list.serialize_element(child)?;
                }
                list.end()
            }
        }
    }
}

#[derive(Debug, Default, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "kebab-case")]
pub struct Attributes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub href: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub src: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alt: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub colspan: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_from: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_to: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_number: Option<u32>,
}

pub fn class(name: &'static str) -> Attributes {
    Attributes { class: Some(name), ..Attributes::default() }
}

/// The attributes of something that can be selected or commented on as a whole.
pub fn covering(name: &'static str, span: &Range<usize>) -> Attributes {
    Attributes { data_from: Some(span.start as u32), data_to: Some(span.end as u32), ..class(name) }
}

pub fn element(tag: &'static str, attributes: Attributes, children: impl IntoIterator<Item = Node>) -> Node {
    Node::Element(Box::new(Element { tag, attributes, children: children.into_iter().collect() }))
}

fn text_node(text: &str) -> Node {
    Node::Text(visible(text).into())
}

pub fn classed(tag: &'static str, name: &'static str, text: &str) -> Node {
    element(tag, class(name), [text_node(text)])
}

pub fn inserted(children: impl IntoIterator<Item = Node>) -> Node {
    element("ins", Attributes::default(), children)
}

/// Text that stands for some bytes without being them, such as an entity.
pub fn standing_for(span: &Range<usize>, text: &str) -> Node {
    element("span", covering("leaf whole", span), [text_node(text)])
}

/// Bytes of the old text.
pub fn deleted(name: &'static str, old: &Document, span: &Range<usize>) -> Node {
    element("del", covering(name, span), [text_node(&old.text()[span.clone()])])
}

fn leaf(document: &Document, span: Range<usize>) -> Node {
    match visible(&document.text()[span.clone()]) {
        Cow::Borrowed(_) => Node::Bytes(span.start, span.end),
        Cow::Owned(marked) => standing_for(&span, &marked),
    }
}

/// The highlighted parts of a code block, as bytes of the document, ascending.
pub fn colours(document: &Document, block: &CodeBlock) -> Vec<(Range<usize>, Class)> {
    let mut colours = Vec::new();
    for (line, parts) in block.lines.clone().zip(highlight::classes(document, block)) {
        let start = document.span(line..line + 1).start;
        for (part, colour) in parts {
            let span = start + part.start..start + part.end;
            if document.text().get(span.clone()).is_some() {
                colours.push((span, colour));
            }
        }
    }
    colours
}

fn colour_name(colour: Class) -> &'static str {
    match colour {
        Class::Comment => "comment",
        Class::Keyword => "keyword",
        Class::Literal => "literal",
        Class::Name => "name",
    }
}

/// Some bytes of the plan, split where their colour changes.
pub fn coloured(document: &Document, span: Range<usize>, colours: &[(Range<usize>, Class)]) -> Vec<Node> {
    let mut nodes = Vec::new();
    let mut at = span.start;
    let first = colours.partition_point(|(part, _)| part.end <= span.start);
    for (part, colour) in colours[first..].iter().take_while(|(part, _)| part.start < span.end) {
        let part = part.start.max(at)..part.end.min(span.end);
        if at < part.start {
            nodes.push(leaf(document, at..part.start));
        }
        at = part.end;
        nodes.push(element("span", class(colour_name(*colour)), [leaf(document, part)]));
    }
    if at < span.end {
        nodes.push(leaf(document, at..span.end));
    }
    nodes
}

/// A line that is not code: a file's name, or a remark on the file.
fn file_heading(document: &Document, line: usize) -> Option<Node> {
    let span = document.span(line..line + 1);
    let text = document.line(line);
    let heading = document.heading_over(line).map(|index| &document.headings[index]);
    match heading.filter(|heading| heading.line == line) {
        Some(heading) if heading.level > 1 => {
            Some(element("h2", covering("block unit file", &span), [standing_for(&span, &heading.text)]))
        }
        None if text.starts_with('(') => Some(classed("p", "remark", text)),
        _ => None,
    }
}

fn code_line(diff_view: &DiffView, row: &DiffLine, colours: &[(Range<usize>, Class)]) -> Option<Node> {
    let diff = &diff_view.diff;
    let Some((side, line)) = row.source() else {
        let LineKind::Moved(index) = row.kind else { return None };
        return Some(classed("p", "moved", &describe_move(diff, index)));
    };
    let document = diff.document(side);
    let Some(number) = diff_view.number(side, line) else {
        return if side == Side::New { file_heading(document, line) } else { None };
    };
    let span = document.span(line..line + 1);
    let mut parts = Vec::new();
    let mut at = span.start;
    for (text, is_changed) in diff.segments(side, line) {
        let part = at..at + text.len();
        at = part.end;
        match side {
            Side::Old => parts.push(deleted(if is_changed { "leaf words" } else { "leaf" }, document, &part)),
            Side::New if is_changed => parts.push(inserted(coloured(document, part, colours))),
            Side::New => parts.extend(coloured(document, part, colours)),
        }
    }
    let attributes = match side {
        Side::Old => class("line gone"),
        Side::New if row.is_change() => covering("line block unit added", &span),
        Side::New => covering("line block unit", &span),
    };
    Some(element("div", Attributes { data_number: Some(number as u32), ..attributes }, parts))
}

/// Changed files, line by line: the same lines that the terminal draws.
pub fn code_lines(diff_view: &DiffView) -> Vec<Node> {
    let document = diff_view.document();
    let colours: Vec<_> = document.code.iter().flat_map(|block| colours(document, block)).collect();
    diff_view.diff.lines.iter().filter_map(|row| code_line(diff_view, row, &colours)).collect()
}
