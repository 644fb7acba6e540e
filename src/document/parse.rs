//! Reading a text's structure from pulldown-cmark's events.

use super::indent::VisualNesting;
use super::{Block, CodeBlock, Document, Heading, Kind, MAX_NESTING, Shape, Task, whitespace};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::ops::Range;

pub(super) const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_TASKLISTS).union(Options::ENABLE_STRIKETHROUGH);

/// The parser's tree is several times the size of its text, so it gets a long text in pieces of about this size.
const PIECE_BYTES: usize = 32 << 10;

/// The length of the YAML front matter. The parser would also take any later pair of `---` rules for front
/// matter, so it is asked about the start of the text alone.
fn front_matter(text: &str) -> usize {
    if !text.starts_with("---") {
        return 0;
    }
    let head = &text[..text.floor_char_boundary(1 << 16)];
    match Parser::new_ext(head, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), span)) => span.end,
        _ => 0,
    }
}

#[derive(Default)]
struct Reader {
    document: Document,
    /// The first line that is in no block yet.
    next_line: usize,
    lists: usize,
    quotes: usize,
    /// The prose read since the last block began or ended.
    prose: Option<Range<usize>>,
    /// The text of the heading being read.
    heading: Option<String>,
    /// Inside a block whose lines are already recorded.
    inside: bool,
    /// The last event was the end of a quote.
    after_quote: bool,
    /// For the next block.
    reopens: bool,
    nesting: VisualNesting,
}

impl Document {
    /// The parser's events for all but the front matter, each with its bytes, for rendering.
    pub fn events(&self) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
        let body = front_matter(&self.text);
        Parser::new_ext(&self.text[body..], OPTIONS)
            .into_offset_iter()
            .map(move |(event, span)| (event, span.start + body..span.end + body))
    }

    pub fn parse(text: String) -> Document {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1));
        if !text.is_empty() && !text.ends_with('\n') {
            starts.push(text.len() as u32);
        }
        let document = Document { text: String::new(), starts, ..Document::default() };
        let mut reader = Reader { document, ..Reader::default() };
        let body = front_matter(&text);
        if body > 0 {
            reader.push(&text, 0..body, Kind::FrontMatter);
        }
        let mut from = body;
        let mut size = PIECE_BYTES;
        while from < text.len() {
            let cut = text.len().min(from + size);
            let end = memchr::memchr(b'\n', &text.as_bytes()[cut..]).map_or(text.len(), |at| cut + at + 1);
            let next = reader.read_piece(&text, from..end);
            size = if next - from < size / 2 { size * 16 } else { PIECE_BYTES };
            from = next;
        }
        reader.fill(&text, reader.document.line_count());
        Document { text, ..reader.document }
    }
}

impl Reader {
    /// Reads a piece up to its last outermost block or item, which may go on in the next, and says where it stopped.
    fn read_piece(&mut self, text: &str, piece: Range<usize>) -> usize {
        let source = &text[piece.clone()];
        let unsure = if piece.end == text.len() { usize::MAX } else { source.trim_end().len() };
        let mut depth = 0;
        for (event, span) in Parser::new_ext(source, OPTIONS).into_offset_iter() {
            match event {
                Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => {}
                Event::Start(_) if depth == 0 && span.end >= unsure => {
                    return piece.start + source[..span.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
                }
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                _ => {}
            }
            self.read(text, event, piece.start + span.start..piece.start + span.end);
        }
        piece.end
    }

    fn read(&mut self, text: &str, event: Event, span: Range<usize>) {
        let after_quote = std::mem::replace(&mut self.after_quote, matches!(event, Event::End(TagEnd::BlockQuote(_))));
        if after_quote && matches!(event, Event::Start(Tag::BlockQuote(_))) {
            let line = self.document.line_at(span.start).max(self.next_line);
            self.fill(text, line);
            self.next_line = line;
            self.reopens = true;
        }
        match event {
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => self.extend_prose(span),
            Event::Start(Tag::Link { title, dest_url, .. } | Tag::Image { title, dest_url, .. }) => {
                if !title.is_empty() || dest_url.contains([' ', '\t']) {
                    self.keep_spaces(&span);
                }
                self.extend_prose(span);
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image) => {}
            Event::Start(tag) => {
                self.end_prose(text);
                self.start(text, tag, span);
            }
            Event::End(tag) => {
                self.end_prose(text);
                self.end(tag);
            }
            Event::Rule => self.end_prose(text),
            inline => self.inline(text, inline, span),
        }
    }

    fn start(&mut self, text: &str, tag: Tag, span: Range<usize>) {
        match tag {
            Tag::Item | Tag::BlockQuote(_) => {
                if tag == Tag::Item {
                    self.lists += 1;
                } else {
                    self.quotes += 1;
                }
                if self.lists + self.quotes > MAX_NESTING && self.document.too_deep.is_none() {
                    self.document.too_deep = Some(self.document.line_at(span.start));
                }
            }
            Tag::Heading { level, .. } => {
                let lines = self.push(text, span, Kind::Heading(level as u8));
                if !lines.is_empty() {
                    self.document.headings.push(Heading { line: lines.start, level: level as u8, text: String::new() });
                    self.heading = Some(String::new());
                }
                self.inside = true;
            }
            Tag::CodeBlock(style) => {
                let column = text[..span.start].bytes().rev().take(255).take_while(|&b| b != b'\n').count();
                let lines = self.push(text, span, Kind::Code);
                if style.is_indented() {
                    self.set_inset(lines.len(), column as u8);
                }
                let (first, language) = match &style {
                    CodeBlockKind::Fenced(info) => (lines.start + 1, info.split([' ', ',', '{']).next().unwrap_or("")),
                    CodeBlockKind::Indented => (lines.start, ""),
                };
                self.document.code.push(CodeBlock { lines: first..first, language: language.to_lowercase() });
                self.inside = true;
            }
            Tag::HtmlBlock => {
                self.push(text, span, Kind::Other);
                self.inside = true;
            }
            Tag::Table(_) => {
                let lines = self.push(text, span, Kind::TableRow);
                self.document.tables.push(lines);
                self.inside = true;
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Item => self.lists -= 1,
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::Table => {
                if let (Some(text), Some(heading)) = (self.heading.take(), self.document.headings.last_mut()) {
                    heading.text = text.trim().into();
                }
                self.inside = false;
            }
            _ => {}
        }
    }

    fn inline(&mut self, text: &str, event: Event, span: Range<usize>) {
        match (&event, &mut self.heading) {
            (Event::Text(words) | Event::Code(words), Some(heading)) => heading.push_str(words),
            (Event::SoftBreak | Event::HardBreak, Some(heading)) => heading.push(' '),
            _ => {}
        }
        match event {
            Event::TaskListMarker(checked) => {
                let at = span.start + text[span.clone()].find('[').unwrap_or(0);
                self.document.tasks.push(Task { at: at as u32, checked });
            }
            Event::HardBreak => self.keep_spaces(&span),
            Event::Code(_) | Event::InlineHtml(_) if text[span.clone()].contains([' ', '\t', '\n']) => {
                self.keep_spaces(&span);
            }
            Event::Text(_)
                if self.inside && self.document.blocks.last().is_some_and(|b| b.shape.kind == Kind::Code) =>
            {
                if let Some(code) = self.document.code.last_mut() {
                    let starts = self.document.starts.iter().skip(code.lines.end);
                    code.lines.end += starts.take_while(|&&start| (start as usize) < span.end).count();
                }
            }
            _ => {}
        }
        self.extend_prose(span);
    }

    fn keep_spaces(&mut self, span: &Range<usize>) {
        if self.document.exact_spaces.last().is_none_or(|outer| outer.end as usize <= span.start) {
            self.document.exact_spaces.push(span.start as u32..span.end as u32);
        }
    }

    fn extend_prose(&mut self, span: Range<usize>) {
        if !self.inside {
            let prose = self.prose.get_or_insert(span.clone());
            prose.end = prose.end.max(span.end);
        }
    }

    fn end_prose(&mut self, text: &str) {
        if let Some(span) = self.prose.take() {
            self.push(text, span, Kind::Prose);
        }
    }

    /// The line of `offset`, looking no earlier than `from`. Blocks come in order, so this is linear in all.
    fn line_from(&self, from: usize, offset: usize) -> usize {
        from + self.document.starts[from + 1..].iter().take_while(|&&start| start as usize <= offset).count()
    }

    /// Records the lines of `span`. A stray CR is a line end to the parser alone, so two of its blocks can share
    /// one of our lines; the first keeps it.
    fn push(&mut self, text: &str, span: Range<usize>, kind: Kind) -> Range<usize> {
        let last = span.start + text[span.clone()].trim_end_matches([' ', '\t']).len().saturating_sub(1);
        if last < self.document.starts[self.next_line] as usize {
            return self.next_line..self.next_line;
        }
        let first = self.line_from(self.next_line, span.start);
        let end = self.line_from(first, last) + 1;
        self.fill(text, first);
        let source = &text[self.document.starts[first] as usize..self.document.starts[end] as usize];
        match kind {
            Kind::Prose if whitespace::matters_in_prose(source, self.quotes > 0) => {
                for line in first..end {
                    self.block(line..line + 1, Kind::Other);
                }
                self.set_inset(end - first - 1, 1);
            }
            Kind::Prose | Kind::Heading(_) => {
                self.block(first..end, kind);
                let depth = self.nesting.depth_of(source, self.quotes);
                self.set_inset(1, depth);
            }
            Kind::TableRow => self.push_rows(source, first),
            _ => {
                for line in first..end {
                    self.block(line..line + 1, kind);
                }
            }
        }
        self.next_line = end;
        first..end
    }

    /// Records each row of a table that starts on line `first`.
    fn push_rows(&mut self, table: &str, first: usize) {
        let header_margin = whitespace::margin(table).len();
        // Renderers disagree on whether a table can start with no blank line before it, except under a heading.
        let touches = |above: &Block| above.lines().end == first && !matches!(above.shape.kind, Kind::Heading(_));
        let touches_block_above = self.document.blocks.last().is_some_and(touches);
        for (n, row) in table.split_terminator('\n').enumerate() {
            let kind = if whitespace::matters_in_row(row, header_margin) {
                Kind::Other
            } else if n == 1 {
                Kind::TableRule
            } else {
                Kind::TableRow
            };
            self.block(first + n..first + n + 1, kind);
            if n == 0 && touches_block_above {
                self.set_inset(1, 1);
            }
        }
    }

    /// Sets the inset of the last `count` blocks.
    fn set_inset(&mut self, count: usize, inset: u8) {
        for block in self.document.blocks.iter_mut().rev().take(count) {
            block.inset = inset;
        }
    }

    /// Gives each line before `end` that the parser made no event for, and that is not blank, a block of its own.
    fn fill(&mut self, text: &str, end: usize) {
        for line in self.next_line..end {
            let bytes = self.document.starts[line] as usize..self.document.starts[line + 1] as usize;
            if !text[bytes].trim_matches([' ', '\t', '\n']).is_empty() {
                self.block(line..line + 1, Kind::Other);
            }
        }
    }

    fn block(&mut self, lines: Range<usize>, kind: Kind) {
        let depth = |n: usize| u8::try_from(n).unwrap_or(u8::MAX);
        let shape = Shape { kind, lists: depth(self.lists), quotes: depth(self.quotes) };
        let reopens = std::mem::take(&mut self.reopens);
        self.document.blocks.push(Block { first: lines.start as u32, end: lines.end as u32, shape, inset: 0, reopens });
    }
}
