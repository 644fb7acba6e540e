//! Replacing words that were selected in rendered Markdown, so that the markup around them stays whole.

use super::Document;
use crate::problem::usage;
use anyhow::Result;
use pulldown_cmark::{Event, Tag, TagEnd};
use std::ops::Range;

/// The characters that can begin inline markup or end a table's cell.
const SYNTAX: &str = "\\`*_[]<>|~&";

/// New source for some bytes of a text.
#[derive(Debug)]
pub struct Splice {
    pub span: Range<usize>,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Markup {
    Emphasis,
    Code,
    Link,
}

/// One inline element. Its start in the source tells it from the others.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Element {
    markup: Markup,
    start: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Text,
    Typed,
    Break,
    /// A character in a code span. The span's `Open` piece holds all of its source.
    Code,
    Open(Element),
    Close(Element),
}

/// One rendered character, or the markup at one edge of an element.
#[derive(Clone)]
struct Piece {
    role: Role,
    span: Range<usize>,
    source: String,
    shown: String,
}

impl Piece {
    fn element(&self) -> Option<Element> {
        match self.role {
            Role::Open(element) | Role::Close(element) => Some(element),
            _ => None,
        }
    }

    fn is_space(&self) -> bool {
        self.element().is_none() && self.role != Role::Code && self.shown.trim().is_empty()
    }
}

/// The inline content of one paragraph, heading, item or cell.
#[derive(Default)]
struct Run {
    pieces: Vec<Piece>,
    is_in_table: bool,
    /// Where the source of the last piece ends.
    end: usize,
}

impl Run {
    /// Source that the parser skipped goes with the opening or the line break before it, or else with the new piece.
    fn push(&mut self, text: &str, role: Role, mut span: Range<usize>, shown: &str) {
        if role == Role::Text && span.start > self.end && text[..span.start].ends_with('\\') {
            span.start -= 1;
        }
        span.start = span.start.max(self.end);
        span.end = span.end.max(span.start);
        match self.pieces.last_mut() {
            Some(last) if matches!(last.role, Role::Open(_) | Role::Break) => {
                last.source += &text[self.end..span.start];
            }
            Some(_) => span.start = self.end,
            None => {}
        }
        self.end = span.end;
        self.pieces.push(Piece { role, source: text[span.clone()].into(), span, shown: shown.into() });
    }

    fn push_text(&mut self, text: &str, span: Range<usize>, shown: &str) {
        if text[span.clone()] != *shown {
            return self.push(text, Role::Text, span, shown);
        }
        for (offset, character) in shown.char_indices() {
            let start = span.start + offset;
            let bytes = start..start + character.len_utf8();
            self.push(text, Role::Text, bytes.clone(), &text[bytes]);
        }
    }

    fn push_code(&mut self, text: &str, span: Range<usize>, shown: &str) {
        let element = Element { markup: Markup::Code, start: span.start };
        self.push(text, Role::Open(element), span.clone(), "");
        let content_start = text[span.clone()].find(shown).map(|offset| span.start + offset);
        for (offset, character) in shown.char_indices() {
            let exact = content_start.map(|start| start + offset..start + offset + character.len_utf8());
            let span = exact.unwrap_or(span.clone());
            self.pieces.push(Piece { role: Role::Code, span, source: String::new(), shown: character.into() });
        }
        self.push(text, Role::Close(element), span.end..span.end, "");
    }

    fn span(&self) -> Range<usize> {
        self.pieces.first().map_or(self.end, |first| first.span.start)..self.end
    }
}

fn inline_markup(tag: TagEnd) -> Option<Markup> {
    match tag {
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => Some(Markup::Emphasis),
        TagEnd::Link | TagEnd::Image => Some(Markup::Link),
        _ => None,
    }
}

fn ends_a_run(event: &Event) -> bool {
    match event {
        Event::Start(tag) => inline_markup(tag.to_end()).is_none(),
        Event::End(tag) => inline_markup(*tag).is_none(),
        Event::Rule | Event::TaskListMarker(_) => true,
        _ => false,
    }
}

/// The run that holds all of `selection`.
fn run_around(document: &Document, selection: &Range<usize>) -> Option<Run> {
    let text = document.text();
    let mut run = Run::default();
    let lines = document.span(document.lines_of(selection));
    let mut events = Vec::new();
    let mut is_in_table = false;
    for (event, span) in document.events() {
        if !ends_a_run(&event) {
            events.push((event, span));
            continue;
        }
        let reaches_selection = events.last().is_some_and(|(_, last)| last.end >= selection.end);
        if reaches_selection && event != Event::End(TagEnd::CodeBlock) {
            break;
        }
        events.clear();
        is_in_table = event == Event::Start(Tag::TableCell);
    }
    run.is_in_table = is_in_table;
    run.end = events.first().map_or(0, |(_, first)| first.start).min(lines.start);
    for (event, span) in events {
        let element = |tag| inline_markup(tag).map(|markup| Element { markup, start: span.start });
        match event {
            Event::Start(tag) => run.push(text, Role::Open(element(tag.to_end())?), span.start..span.start, ""),
            Event::End(tag) => run.push(text, Role::Close(element(tag)?), run.end..span.end, ""),
            Event::Code(shown) => run.push_code(text, span, &shown),
            Event::Text(shown) | Event::InlineHtml(shown) => run.push_text(text, span, &shown),
            Event::SoftBreak | Event::HardBreak => run.push(text, Role::Break, span, " "),
            _ => return None,
        }
    }
    (run.span().start <= selection.start).then_some(run)
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What a reader sees: where each run that is not blank ends, and its words.
fn rendered_runs(document: &Document) -> Vec<(usize, String)> {
    let mut runs = Vec::new();
    let mut words = String::new();
    let mut end = 0;
    for (event, span) in document.events() {
        match &event {
            Event::Text(shown) | Event::Code(shown) | Event::InlineHtml(shown) | Event::Html(shown) => {
                words += shown;
                end = span.end;
            }
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            _ if ends_a_run(&event) => runs.push((end, squeezed(&std::mem::take(&mut words)))),
            _ => {}
        }
    }
    runs.retain(|(_, words)| !words.is_empty());
    runs
}

/// How many of the `selected` pieces start `typed`, in whole words, and what is left of `typed` after them.
fn common_start<'t>(selected: &[&Piece], typed: &'t str) -> (usize, &'t str) {
    let mut common = (0, typed);
    let mut rest = typed;
    for (index, piece) in selected.iter().enumerate() {
        let Some(after) = rest.strip_prefix(&piece.shown) else { break };
        rest = after;
        if piece.shown == " " {
            common = (index + 1, rest);
        }
    }
    common
}

/// The same from the end.
fn common_end<'t>(selected: &[&Piece], typed: &'t str) -> (usize, &'t str) {
    let mut common = (0, typed);
    let mut rest = typed;
    for (index, piece) in selected.iter().rev().enumerate() {
        let Some(before) = rest.strip_suffix(&piece.shown) else { break };
        rest = before;
        if piece.shown == " " {
            common = (index + 1, rest);
        }
    }
    common
}

/// A run with the typed words in it, and the elements at or around them.
struct Edited {
    pieces: Vec<Piece>,
    touched: Vec<Element>,
}

/// Words that were typed again as they were keep their markup. The rest take that of the first word replaced.
fn put_in(run: &Run, selection: &Range<usize>, typed: &str) -> Option<Edited> {
    let is_selected = |piece: &Piece| {
        piece.element().is_none() && piece.span.start < selection.end && selection.start < piece.span.end
    };
    let indices: Vec<usize> = (0..run.pieces.len()).filter(|&index| is_selected(&run.pieces[index])).collect();
    let selected: Vec<&Piece> = indices.iter().map(|&index| &run.pieces[index]).collect();
    let (kept_before, typed) = common_start(&selected, typed);
    let (kept_after, typed) = common_end(&selected[kept_before..], typed);
    let removed = &indices[kept_before..indices.len() - kept_after];
    let (start, neighbour) = match indices.get(kept_before) {
        Some(&first) => (first, first),
        None => (indices.last()? + 1, *indices.last()?),
    };
    let end = removed.last().map_or(start, |last| last + 1);

    let role = if run.pieces[neighbour].role == Role::Code { Role::Code } else { Role::Typed };
    let mut pieces = run.pieces[..start].to_vec();
    for character in typed.chars() {
        let source = if role == Role::Code { String::new() } else { character.into() };
        pieces.push(Piece { role, span: 0..0, source, shown: character.into() });
    }
    pieces.extend(run.pieces[start..end].iter().filter(|piece| piece.element().is_some()).cloned());
    pieces.extend_from_slice(&run.pieces[end..]);
    Some(Edited { pieces, touched: elements_at(&run.pieces, start..end) })
}

/// The elements that hold some of `range`, or have an edge in it or next to it.
fn elements_at(pieces: &[Piece], range: Range<usize>) -> Vec<Element> {
    let start = pieces[..range.start].iter().rposition(|piece| piece.element().is_none()).unwrap_or(0);
    let edges_after = pieces[range.end..].iter().take_while(|piece| piece.element().is_some()).count();
    let mut elements = Vec::new();
    for piece in &pieces[..start] {
        match piece.role {
            Role::Open(element) => elements.push(element),
            Role::Close(_) => _ = elements.pop(),
            _ => {}
        }
    }
    elements.extend(pieces[start..range.end + edges_after].iter().filter_map(Piece::element));
    elements
}

/// Drops the lines and the touched elements that are now empty, and moves spaces out of emphasis, which may not start
/// or end with one.
fn tidy(pieces: &mut Vec<Piece>, touched: &[Element]) {
    let is_emphasis = |element: Element| element.markup == Markup::Emphasis;
    let mut index = 0;
    while index + 1 < pieces.len() {
        match (pieces[index].role, pieces[index + 1].role) {
            (Role::Open(element), Role::Close(_)) if touched.contains(&element) => _ = pieces.drain(index..index + 2),
            (Role::Open(element), _) if is_emphasis(element) && pieces[index + 1].is_space() => {
                pieces.swap(index, index + 1);
            }
            (_, Role::Close(element)) if is_emphasis(element) && pieces[index].is_space() => {
                pieces.swap(index, index + 1);
            }
            (_, Role::Break) if pieces[index].is_space() => _ = pieces.remove(index),
            _ => {
                index += 1;
                continue;
            }
        }
        index = index.saturating_sub(1);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Escaping {
    None,
    TypedSyntax,
    /// Also the text that was there, whose punctuation may have come to mean something.
    AllPunctuation,
}

/// One way to write an edited run as Markdown.
struct Spelling {
    escaping: Escaping,
    /// Touched elements of these kinds lose their markup.
    dropped: &'static [Markup],
}

/// From the one that changes least to the one that changes most.
const SPELLINGS: [Spelling; 6] = [
    Spelling { escaping: Escaping::None, dropped: &[] },
    Spelling { escaping: Escaping::TypedSyntax, dropped: &[] },
    Spelling { escaping: Escaping::AllPunctuation, dropped: &[] },
    Spelling { escaping: Escaping::TypedSyntax, dropped: &[Markup::Emphasis] },
    Spelling { escaping: Escaping::AllPunctuation, dropped: &[Markup::Emphasis] },
    Spelling { escaping: Escaping::AllPunctuation, dropped: &[Markup::Emphasis, Markup::Code, Markup::Link] },
];

fn code_span(content: &str, is_in_table: bool) -> String {
    let longest = content.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let is_padded = content.starts_with(' ') && content.ends_with(' ') && !content.trim().is_empty();
    let padding = if is_padded || content.starts_with('`') || content.ends_with('`') { " " } else { "" };
    let content = if is_in_table { content.replace('|', "\\|") } else { content.into() };
    format!("{fence}{padding}{content}{padding}{fence}")
}

impl Spelling {
    fn character(&self, piece: &Piece) -> String {
        let source = if piece.role == Role::Code { &piece.shown } else { &piece.source };
        let is_escaped = match self.escaping {
            Escaping::None => false,
            Escaping::TypedSyntax => piece.role == Role::Typed && SYNTAX.contains(source),
            Escaping::AllPunctuation => source.len() == 1 && source.as_bytes()[0].is_ascii_punctuation(),
        };
        if is_escaped { format!("\\{source}") } else { source.clone() }
    }

    fn write(&self, edited: &Edited, is_in_table: bool) -> String {
        let mut source = String::new();
        let mut is_code_written = false;
        for (index, piece) in edited.pieces.iter().enumerate() {
            let touched = piece.element().filter(|element| edited.touched.contains(element));
            let is_dropped = touched.is_some_and(|element| self.dropped.contains(&element.markup));
            match piece.role {
                Role::Open(_) | Role::Close(_) if is_dropped => is_code_written = false,
                Role::Open(element) if element.markup == Markup::Code && touched.is_some() => {
                    let inside = edited.pieces[index + 1..].iter().take_while(|piece| piece.role == Role::Code);
                    source += &code_span(&shown_by(inside), is_in_table);
                    is_code_written = true;
                }
                Role::Open(_) | Role::Close(_) => {
                    source += &piece.source;
                    is_code_written = true;
                }
                Role::Code if is_code_written => {}
                _ => source += &self.character(piece),
            }
        }
        source
    }
}

fn shown_by<'p>(pieces: impl IntoIterator<Item = &'p Piece>) -> String {
    pieces.into_iter().map(|piece| piece.shown.as_str()).collect()
}

/// Leaves out of a splice the source on either side of `selection` that it would only write again.
fn narrowed(text: &str, splice: Splice, selection: &Range<usize>) -> Splice {
    let Splice { mut span, text: new } = splice;
    let mut new = new.as_str();
    if let Some(rest) = new.strip_prefix(&text[span.start..selection.start]) {
        new = rest;
        span.start = selection.start;
    }
    if let Some(rest) = new.strip_suffix(&text[selection.end..span.end]) {
        new = rest;
        span.end = selection.end;
    }
    Splice { span, text: new.into() }
}

/// The change of source after which the rendered text reads as before, with `typed` in place of what `selection`
/// showed. Markdown has too many rules to predict, so each spelling is rendered, and the first that is right is taken.
pub fn replace_words(document: &Document, selection: &Range<usize>, typed: &str) -> Result<Splice> {
    let refusal = |cause: &str| usage(cause, "edit the Markdown instead");
    let text = document.text();
    if text.get(selection.clone()).is_none_or(str::is_empty) {
        return Err(usage("that is not a part of the text", "select it again"));
    }
    let typed = typed.trim_matches(['\n', '\r']);
    if typed.lines().any(|line| line.trim().is_empty()) && !typed.trim().is_empty() {
        return Err(refusal("words inside a paragraph cannot be replaced with several paragraphs"));
    }
    let typed = typed.lines().collect::<Vec<_>>().join(" ");
    let not_words = || refusal("the selection is not words of one paragraph or cell");
    let run = run_around(document, selection).ok_or_else(not_words)?;
    let mut edited = put_in(&run, selection, &typed).ok_or_else(not_words)?;
    tidy(&mut edited.pieces, &edited.touched);

    let span = run.span();
    let before = rendered_runs(document);
    let words = squeezed(&shown_by(&edited.pieces));
    let earlier = before.iter().filter(|(end, _)| *end <= span.start).map(|(_, words)| words);
    let later = before.iter().filter(|(end, _)| *end > span.end).map(|(_, words)| words);
    let expected: Vec<&String> = earlier.chain([&words]).chain(later).filter(|words| !words.is_empty()).collect();
    for spelling in &SPELLINGS {
        let source = spelling.write(&edited, run.is_in_table);
        // Spaces at the start of a block could make it code.
        let source = source.trim_start_matches(' ');
        let result = Document::parse([&text[..span.start], source, &text[span.end..]].concat());
        if rendered_runs(&result).iter().map(|(_, words)| words).eq(expected.iter().copied()) {
            return Ok(narrowed(text, Splice { span, text: source.into() }, selection));
        }
    }
    Err(refusal("those words cannot be put there without changing the text around them"))
}
