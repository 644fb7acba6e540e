//! A plan's text: its lines, outline and tasks, and what changed between two texts. No I/O.

pub mod credentials;
pub mod diff;
pub mod highlight;
mod indent;
mod inline;
mod input;
mod parse;
mod paths;
mod removable;
mod replace;
mod topic;
mod whitespace;
mod words;

pub use inline::{Inline, cell_ends, inline_styles};
pub use input::{MAX_PLAN_BYTES, clean, decode};
pub use removable::{removable_span, splits_markup};
pub use replace::{Splice, replace_words};
pub use topic::is_rewording;

use crate::problem::failure;
use crate::text::one_line;
use anyhow::Result;
use std::ops::Range;

/// Lists and quotes inside one another. Real plans stay under ten.
const MAX_NESTING: usize = 64;
/// Enough bytes of any list or quote markers to go deeper than that.
const PROBE: usize = 2048;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Prose,
    Heading(u8),
    TableRow,
    /// The row of dashes under a table's header.
    TableRule,
    Code,
    FrontMatter,
    /// HTML, a rule, a link definition: compared exactly, like code.
    Other,
}

impl Kind {
    /// Whether every space counts.
    pub fn is_exact(self) -> bool {
        matches!(self, Kind::Code | Kind::FrontMatter | Kind::Other)
    }
}

/// What a block is and how deep it sits. A change of shape is a change of meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kind: Kind,
    pub lists: u8,
    pub quotes: u8,
}

/// The unit that texts are compared in: a paragraph, an item's own text, a heading, or one exact line.
#[derive(Debug, Clone, Copy)]
pub struct Block {
    first: u32,
    end: u32,
    pub shape: Shape,
    /// For indented code, the column at which it starts. That depends on the item above as well as on its own bytes.
    /// For the later lines of a paragraph that is compared exactly, 1, so that a blank line between two of them shows.
    /// For prose and headings, how deep their indentation makes them look.
    /// For a table's header, 1 if no blank line parts it from the block above.
    inset: u8,
    /// It starts a quote straight after another, from which only a blank line parts it.
    reopens: bool,
}

impl Block {
    pub fn lines(&self) -> Range<usize> {
        self.first as usize..self.end as usize
    }

    /// Everything about it that is not in its text. Different forms never get the same number.
    fn form(&self) -> u32 {
        let kind = match self.shape.kind {
            Kind::Heading(level) => level,
            Kind::Prose => 7,
            Kind::TableRow => 8,
            Kind::TableRule => 9,
            Kind::Code => 10,
            Kind::FrontMatter => 11,
            Kind::Other => 12,
        };
        u32::from_le_bytes([kind | u8::from(self.reopens) << 7, self.shape.lists, self.shape.quotes, self.inset])
    }
}

#[derive(Debug, Clone)]
pub struct Heading {
    pub line: usize,
    pub level: u8,
    pub text: String,
}

/// A checkbox.
#[derive(Debug, Clone, Copy)]
pub struct Task {
    /// The byte offset of its `[`.
    pub at: u32,
    pub checked: bool,
}

#[derive(Debug, Clone)]
pub struct CodeBlock {
    /// The lines of code, without the fences.
    pub lines: Range<usize>,
    pub language: String,
}

/// Lines are indexed from 0 here; front ends add 1.
#[derive(Debug, Default)]
pub struct Document {
    text: String,
    /// Where each line starts, then the length of the text.
    starts: Vec<u32>,
    blocks: Vec<Block>,
    /// White space in prose that has meaning: hard breaks, and runs inside code spans, tags and links.
    exact_spaces: Vec<Range<u32>>,
    /// The first line that is nested past the limit.
    too_deep: Option<usize>,
    pub headings: Vec<Heading>,
    pub tasks: Vec<Task>,
    pub code: Vec<CodeBlock>,
    pub tables: Vec<Range<usize>>,
}

impl Document {
    /// Parses text that is about to be stored, and refuses what is past the limits.
    pub fn checked(text: String) -> Result<Document> {
        // The parser needs memory for each level, so a line of endless markers is first tried cut short.
        let is_endless =
            |line: &str| line.len() > PROBE && line.bytes().take(PROBE).all(|b| b" \t>-*+.)0123456789".contains(&b));
        if text.lines().any(is_endless) {
            Document::checked(
                text.lines().flat_map(|line| [if is_endless(line) { &line[..PROBE] } else { line }, "\n"]).collect(),
            )?;
        }
        let document = Document::parse(text);
        match document.too_deep {
            Some(line) => Err(failure(
                format!("line {} is nested more than {MAX_NESTING} lists or quotes deep", line + 1),
                "flatten the list or quote",
            )),
            None => Ok(document),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The bytes of these lines, without the last line's end.
    pub fn span(&self, lines: Range<usize>) -> Range<usize> {
        let offset = |line: usize| self.starts[line.min(self.line_count())] as usize;
        let start = offset(lines.start);
        let end = offset(lines.end);
        start..end - usize::from(self.text[start..end].ends_with('\n'))
    }

    pub fn lines(&self, lines: Range<usize>) -> &str {
        &self.text[self.span(lines)]
    }

    pub fn line(&self, line: usize) -> &str {
        self.lines(line..line + 1)
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.starts[..self.line_count()].partition_point(|&start| start as usize <= offset).saturating_sub(1)
    }

    /// The lines that these bytes touch; at least one.
    pub fn lines_of(&self, span: &Range<usize>) -> Range<usize> {
        self.line_at(span.start)..self.line_at(span.end.saturating_sub(1).max(span.start)) + 1
    }

    /// None for a blank line between blocks.
    pub fn block_at(&self, line: usize) -> Option<&Block> {
        let next = self.blocks.partition_point(|block| block.end as usize <= line);
        self.blocks.get(next).filter(|block| block.lines().contains(&line))
    }

    pub fn code_at(&self, line: usize) -> Option<&CodeBlock> {
        self.code.get(self.code.partition_point(|code| code.lines.end <= line)).filter(|c| c.lines.contains(&line))
    }

    pub fn table_at(&self, line: usize) -> Option<&Range<usize>> {
        self.tables.get(self.tables.partition_point(|table| table.end <= line)).filter(|t| t.contains(&line))
    }

    pub fn task_on(&self, line: usize) -> Option<&Task> {
        let span = self.span(line..line + 1);
        let next = self.tasks.partition_point(|task| (task.at as usize) < span.start);
        self.tasks.get(next).filter(|task| (task.at as usize) < span.end)
    }

    /// The index of the nearest heading at or above `line`.
    pub fn heading_over(&self, line: usize) -> Option<usize> {
        self.headings.partition_point(|heading| heading.line <= line).checked_sub(1)
    }

    /// The lines from a heading to the next one of its level or higher.
    pub fn section(&self, heading: usize) -> Range<usize> {
        let Heading { line, level, .. } = self.headings[heading];
        let next = self.headings[heading + 1..].iter().find(|next| next.level <= level);
        line..next.map_or(self.line_count(), |next| next.line)
    }

    /// The heading over `line`, as in `### Limiter`.
    pub fn section_name(&self, line: usize) -> Option<String> {
        let heading = &self.headings[self.heading_over(line)?];
        Some(format!("{} {}", "#".repeat(heading.level.into()), heading.text))
    }

    /// The first top-level heading; else a heading that opens the text; else the front matter's `title`; else the
    /// first line.
    pub fn title(&self) -> String {
        let line = |block: &Block| self.line(block.first as usize);
        let (front, body) = self.blocks.split_at(self.blocks.partition_point(|b| b.shape.kind == Kind::FrontMatter));
        let first = body.iter().find(|block| line(block).chars().any(char::is_alphanumeric));
        let named = || self.headings.iter().filter(|heading| !heading.text.is_empty());
        let heading = named()
            .find(|heading| heading.level == 1)
            .or_else(|| named().find(|heading| first.is_some_and(|block| block.lines().contains(&heading.line))));
        let title = (heading.map(|heading| heading.text.as_str()))
            .or_else(|| {
                front.iter().find_map(|b| Some(line(b).strip_prefix("title:")?.trim().trim_matches(['"', '\''])))
            })
            .or_else(|| first.or(self.blocks.first()).map(line));
        one_line(title.unwrap_or_default(), 200)
    }

    /// The text with `lines` replaced. An empty `replacement` removes them.
    pub fn replacing(&self, lines: Range<usize>, replacement: &str) -> String {
        let before = self.starts[lines.start] as usize;
        let after = self.starts[lines.end] as usize;
        let end = if replacement.is_empty() { "" } else { "\n" };
        [&self.text[..before], replacement, end, &self.text[after..]].concat()
    }
}
