//! Rendered Markdown with the word diff inside it. Every piece of text keeps its place in the source, and whatever
//! rendering would hide (HTML, link definitions, a changed address) is shown as source.

use super::nodes::{
    Attributes, Element, Node, class, classed, coloured, colours, covering, deleted, element, inserted, standing_for,
};
use crate::document::diff::{Replacement, Side};
use crate::document::highlight::Class;
use crate::document::{Document, Kind};
use crate::review::{DiffView, describe_move};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Tag, TagEnd};
use std::ops::Range;

/// Gives the address of a picture, if it may be shown.
pub struct Pictures<'a> {
    /// From a path in the plan.
    pub image: &'a dyn Fn(&str) -> Option<String>,
    /// From the first line of a Mermaid block, and its code.
    pub diagram: &'a dyn Fn(usize, &str) -> Option<String>,
}

/// How much of a change has been put out.
#[derive(Default)]
struct Progress {
    has_old_text: bool,
    has_new_text: bool,
}

/// The table that is open.
#[derive(Default)]
struct Table {
    alignments: Vec<Alignment>,
    next_column: usize,
    is_in_head: bool,
}

impl Table {
    fn next_cell(&mut self) -> (&'static str, Attributes) {
        let alignment = match self.alignments.get(self.next_column) {
            Some(Alignment::Left) => class("left"),
            Some(Alignment::Center) => class("center"),
            Some(Alignment::Right) => class("right"),
            Some(Alignment::None) | None => Attributes::default(),
        };
        self.next_column += 1;
        (if self.is_in_head { "th" } else { "td" }, alignment)
    }
}

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

struct Renderer<'a> {
    diff_view: &'a DiffView,
    new: &'a Document,
    pictures: &'a Pictures<'a>,
    /// The elements that are open, the page itself first.
    open: Vec<Element>,
    changes: &'a [Replacement],
    /// Of the first of `changes`.
    progress: Progress,
    /// Where each move begins, with its index, last first.
    moves: Vec<(usize, u32)>,
    /// How far the source has been shown.
    shown: usize,
    colours: Vec<(Range<usize>, Class)>,
    table: Table,
    /// The addresses of the links and images that are open.
    addresses: Vec<String>,
}

impl Renderer<'_> {
    fn push(&mut self, node: Node) {
        self.innermost().children.push(node);
    }

    fn innermost(&mut self) -> &mut Element {
        self.open.last_mut().expect("the page is always open")
    }

    fn begin(&mut self, tag: &'static str, attributes: Attributes) {
        self.open.push(Element { tag, attributes, children: Vec::new() });
    }

    fn end(&mut self) {
        let mut closed = self.open.pop().expect("the parser balances its tags");
        closed.children.shrink_to_fit();
        self.push(Node::Element(Box::new(closed)));
    }

    /// Whole lines that are gone, with nothing in their place.
    fn is_removal(&self, change: &Replacement) -> bool {
        let old = self.diff_view.diff.document(Side::Old);
        change.new.is_empty()
            && old.span(old.lines_of(&change.old)) == change.old
            && (change.new.start == 0 || self.new.text()[..change.new.start].ends_with('\n'))
    }

    fn show_old(&mut self, change: &Replacement) {
        let was_shown = std::mem::replace(&mut self.progress.has_old_text, true);
        if was_shown || change.old.is_empty() {
            return;
        }
        let name = if self.is_removal(change) { "leaf lines" } else { "leaf" };
        let node = deleted(name, self.diff_view.diff.document(Side::Old), &change.old);
        match self.innermost().tag {
            "ul" | "ol" => self.push(element("li", class("gone"), [node])),
            "table" => {
                let colspan = Some(self.table.alignments.len() as u32);
                let cell = element("td", Attributes { colspan, ..Attributes::default() }, [node]);
                self.push(element("tr", class("gone"), [cell]));
            }
            _ => self.push(node),
        }
    }

    /// Deals with the changes that end by `offset`. One that touched no rendered text is shown as its source.
    fn pass(&mut self, offset: usize, removals_too: bool) {
        while let Some(change) =
            self.changes.first().filter(|change| change.new.end <= offset && (removals_too || !self.is_removal(change)))
        {
            self.show_old(change);
            let source = &self.new.text()[change.new.clone()];
            if !self.progress.has_new_text && !source.trim().is_empty() {
                self.push(classed("ins", "source", source));
            }
            self.changes = &self.changes[1..];
            self.progress = Progress::default();
        }
    }

    /// Bytes of the source, split where they changed.
    fn source(&mut self, span: Range<usize>) {
        let mut at = span.start;
        while at < span.end {
            self.pass(at, true);
            let change = self.changes.first().filter(|change| change.new.start < span.end);
            let inside = change.filter(|change| change.new.start <= at);
            let end = inside
                .map(|change| change.new.end)
                .or(change.map(|change| change.new.start))
                .unwrap_or(span.end)
                .min(span.end);
            let nodes = coloured(self.new, at..end, &self.colours);
            match inside {
                Some(change) => {
                    self.show_old(change);
                    self.progress.has_new_text = true;
                    self.push(inserted(nodes));
                }
                None => self.innermost().children.extend(nodes),
            }
            at = end;
        }
        self.shown = self.shown.max(span.end);
    }

    /// Something that stands for its bytes as a whole. A task's box that replaces a box needs no more said.
    fn whole(&mut self, span: Range<usize>, node: Node, is_box: bool) {
        self.pass(span.start, true);
        let change = self.changes.first().filter(|change| change.new.start < span.end);
        if let Some(change) = change {
            let old = &self.diff_view.diff.document(Side::Old).text()[change.old.clone()];
            self.progress.has_old_text |= is_box && change.new == span && ["[ ]", "[x]", "[X]"].contains(&old);
            self.show_old(change);
            self.progress.has_new_text = true;
        }
        self.push(if change.is_some() { inserted([node]) } else { node });
        self.shown = self.shown.max(span.end);
    }

    fn wrapped(&mut self, tag: &'static str, attributes: Attributes, span: Range<usize>) {
        self.pass(span.start, true);
        self.begin(tag, attributes);
        self.source(span);
        self.end();
    }

    /// Shows any words before `offset` that the parser gave no event for, because an agent would still read them.
    fn reveal(&mut self, tag: &'static str, offset: usize) {
        let span = self.shown.min(offset)..offset;
        if self.new.text()[span.clone()].contains(char::is_alphanumeric) {
            self.wrapped(tag, class("remark"), span);
        }
        self.shown = self.shown.max(offset);
    }

    fn text(&mut self, text: &str, span: Range<usize>) {
        self.reveal("span", span.start);
        let source = &self.new.text()[span.clone()];
        match source.find(text).filter(|_| source == text || !source.starts_with('&')) {
            Some(at) => self.source(span.start + at..span.start + at + text.len()),
            None => self.whole(span.clone(), standing_for(&span, text), false),
        }
        self.shown = self.shown.max(span.end);
    }

    /// What the element replaces goes before it, so that deleted prose is not drawn as code or as a link.
    fn begin_inline(&mut self, tag: &'static str, attributes: Attributes, span: &Range<usize>) {
        self.reveal("span", span.start);
        self.pass(span.start, true);
        if let Some(change) = self.changes.first().filter(|change| change.new.start <= span.start) {
            self.show_old(change);
        }
        self.begin(tag, attributes);
    }

    /// A link's address is its tooltip. It is spelt out if it changed, or if a title or a label comes with it.
    fn end_link(&mut self, span: Range<usize>) {
        let text = self.new.text();
        let address = self.addresses.pop().unwrap_or_default();
        let rest = text[self.shown.clamp(span.start, span.end)..span.end].trim_start_matches([']', '`', '*']);
        let from = span.end - rest.len();
        let mut near = self.changes.iter().take_while(|change| change.new.start < span.end);
        let has_changed = rest.len() > 1 && near.any(|change| change.new.end > from);
        self.end();
        if has_changed
            || rest.contains(char::is_whitespace)
            || rest.replacen(&address, "", 1).contains(char::is_alphanumeric)
        {
            self.wrapped("span", class("remark address"), from..span.end);
        }
        self.shown = self.shown.max(span.end);
    }

    /// What comes before a block: lines that the parser gave no event for, deletions, and a move's announcement.
    fn catch_up(&mut self, offset: usize) {
        let new = self.new;
        let mut at = self.shown.min(offset);
        for line in new.text()[at..offset].split_inclusive('\n') {
            let span = at..at + line.trim_end_matches('\n').len();
            let is_front_matter =
                new.block_at(new.line_at(at)).is_some_and(|block| block.shape.kind == Kind::FrontMatter);
            if is_front_matter || line.contains(char::is_alphanumeric) {
                self.wrapped("pre", covering("raw unit", &span), span);
            }
            at += line.len();
        }
        self.pass(offset, true);
        while let Some((_, index)) = self.moves.pop_if(|(start, _)| *start <= offset) {
            self.push(classed("p", "moved", &describe_move(&self.diff_view.diff, index)));
        }
        self.shown = self.shown.max(offset);
    }

    fn begin_block(&mut self, tag: &'static str, is_unit: bool, span: &Range<usize>) {
        self.catch_up(span.start);
        let name = match (self.open.len() == 1, is_unit) {
            (true, true) => "block unit",
            (true, false) => "block",
            (false, true) => "unit",
            (false, false) => "",
        };
        let span = span.start..span.start + self.new.text()[span.clone()].trim_end().len();
        self.begin(tag, covering(name, &span));
    }

    fn begin_code(&mut self, kind: &CodeBlockKind, span: &Range<usize>) {
        self.begin_block("figure", true, span);
        let first = self.new.line_at(span.start) + usize::from(kind.is_fenced());
        let block = self.new.code_at(first).filter(|block| block.lines.start == first);
        let diagram = block
            .filter(|block| block.language == "mermaid")
            .and_then(|block| (self.pictures.diagram)(first, self.new.lines(block.lines.clone())));
        if let Some(address) = diagram {
            self.push(picture(address, "Diagram", class("diagram")));
        }
        if let CodeBlockKind::Fenced(info) = kind
            && !info.is_empty()
        {
            let line = self.new.text()[span.clone()].split(['\n', '\r']).next().unwrap_or("");
            let end = span.start + line.len();
            self.wrapped(
                "figcaption",
                Attributes::default(),
                end - line.trim_start_matches(['`', '~', ' ']).len()..end,
            );
        }
        self.colours = block.map(|block| colours(self.new, block)).unwrap_or_default();
        self.begin("pre", Attributes::default());
    }

    fn start(&mut self, tag: Tag, span: Range<usize>) {
        match tag {
            Tag::Paragraph => self.begin_block("p", true, &span),
            Tag::Heading { level, .. } => self.begin_block(HEADINGS[level as usize - 1], true, &span),
            Tag::BlockQuote(_) => self.begin_block("blockquote", false, &span),
            Tag::CodeBlock(kind) => self.begin_code(&kind, &span),
            Tag::HtmlBlock => self.begin_block("pre", true, &span),
            Tag::List(first) => {
                self.begin_block(if first.is_some() { "ol" } else { "ul" }, false, &span);
                self.innermost().attributes.start = first.map(|first| first as u32);
            }
            Tag::Item => {
                self.begin_block("li", true, &span);
                let after_number = self.new.text()[span.clone()]
                    .trim_start_matches(|c: char| c.is_ascii_digit() || " \t\r\n>".contains(c));
                self.shown = self.shown.max(span.end - after_number.len());
            }
            Tag::Table(alignments) => {
                self.begin_block("div", false, &span);
                self.begin("table", Attributes::default());
                self.table.alignments = alignments;
            }
            Tag::TableHead | Tag::TableRow => {
                self.begin_block("tr", true, &span);
                self.table.next_column = 0;
                self.table.is_in_head = tag == Tag::TableHead;
            }
            Tag::TableCell => {
                let (tag, attributes) = self.table.next_cell();
                self.begin(tag, attributes);
            }
            Tag::Link { dest_url, .. } => {
                let href = Some(Box::from(&*dest_url));
                let title = Some(crate::text::visible(&dest_url).into());
                self.begin_inline("a", Attributes { href, title, ..Attributes::default() }, &span);
                self.addresses.push(dest_url.into_string());
            }
            Tag::Image { dest_url, .. } => {
                self.begin_inline("span", class("picture"), &span);
                self.addresses.push(dest_url.to_string());
                let shown = (self.pictures.image)(&dest_url).map(|address| picture(address, "", Attributes::default()));
                self.push(
                    shown.unwrap_or_else(|| classed("span", "remark", &format!("Image not loaded ({dest_url}) "))),
                );
            }
            Tag::Emphasis => self.begin_inline("em", Attributes::default(), &span),
            Tag::Strong => self.begin_inline("strong", Attributes::default(), &span),
            _ => self.begin_inline("s", Attributes::default(), &span),
        }
    }

    fn finish(&mut self, tag: TagEnd, span: Range<usize>) {
        match tag {
            TagEnd::Link | TagEnd::Image => return self.end_link(span),
            TagEnd::List(_) | TagEnd::BlockQuote(_) => {}
            TagEnd::Item => {
                // A link definition may end the item, and is dealt with before the next block.
                let has_more = self.new.text()[self.shown.min(span.end)..span.end].contains(char::is_alphanumeric);
                self.pass(if has_more { self.shown } else { span.end }, false);
            }
            // Cells past the head's last.
            TagEnd::TableRow | TagEnd::TableHead => self.reveal("td", span.end),
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableCell | TagEnd::HtmlBlock => {
                self.reveal("span", span.end);
                self.pass(span.end, false);
            }
            TagEnd::CodeBlock | TagEnd::Table => {
                self.reveal("span", span.end);
                self.pass(span.end.saturating_sub(1), true);
                self.colours.clear();
                self.end();
            }
            _ => self.reveal("span", span.end),
        }
        self.end();
    }

    fn event(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, span),
            Event::End(tag) => self.finish(tag, span),
            Event::Code(text) | Event::InlineHtml(text) => {
                self.begin_inline("code", Attributes::default(), &span);
                self.text(&text, span);
                self.end();
            }
            Event::Text(text) | Event::Html(text) => self.text(&text, span),
            Event::SoftBreak => self.push(Node::Text(" ".into())),
            Event::HardBreak => self.push(element("br", Attributes::default(), [])),
            Event::Rule => {
                self.begin_block("hr", false, &span);
                self.end();
            }
            Event::TaskListMarker(checked) => {
                let is_done = checked || self.diff_view.is_done(self.new.line_at(span.start));
                self.reveal("span", span.start);
                self.whole(span, task_box(is_done), true);
            }
            _ => {}
        }
    }
}

fn picture(address: String, alt: &'static str, attributes: Attributes) -> Node {
    element("img", Attributes { src: Some(address.into()), alt: Some(alt), ..attributes }, [])
}

fn task_box(is_done: bool) -> Node {
    let name = if is_done { "box ticked" } else { "box" };
    let title = if is_done { "done" } else { "to do" };
    element("span", Attributes { title: Some(title.into()), ..class(name) }, [])
}

pub fn render(diff_view: &DiffView, pictures: &Pictures) -> Vec<Node> {
    let new = &**diff_view.document();
    let mut moves = Vec::new();
    for (index, moved) in diff_view.diff.alignment.moves.iter().enumerate() {
        moves.push((new.span(moved.new.clone()).start, index as u32));
    }
    moves.sort_by(|a, b| b.cmp(a));
    let mut renderer = Renderer {
        diff_view,
        new,
        pictures,
        open: Vec::new(),
        changes: diff_view.diff.changes(),
        progress: Progress::default(),
        moves,
        shown: 0,
        colours: Vec::new(),
        table: Table::default(),
        addresses: Vec::new(),
    };
    renderer.begin("article", Attributes::default());
    let mut events = new.events().peekable();
    while let Some((event, mut span)) = events.next() {
        // A task's box is inside its paragraph, but the parser leaves it out of the paragraph's bytes.
        if let (Event::Start(Tag::Paragraph), Some((Event::TaskListMarker(_), marker))) = (&event, events.peek()) {
            span.start = span.start.min(marker.start);
        }
        renderer.event(event, span);
    }
    renderer.catch_up(new.text().len());
    renderer.open.swap_remove(0).children
}
