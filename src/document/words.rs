//! Splitting blocks into the tokens that are compared. How prose is wrapped leaves no trace in them.

use super::indent::HangingIndent;
use super::{Block, Document, Kind};
use rustc_hash::FxBuildHasher;
use std::{hash::BuildHasher, ops::Range};
use unicode_segmentation::UnicodeSegmentation;

/// What comes before a token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// The token is a block's start, and stands for its shape, or starts a line that steps in or out within a
    /// paragraph. Its bytes are the indent.
    Start,
    None,
    Space,
    /// A space here means nothing: a line break in a script without spaces, or a table cell's padding.
    Either,
}

#[derive(Debug, Clone, Copy)]
pub struct Token {
    pub hash: u32,
    start: u32,
    end: u32,
    pub gap: Gap,
    /// It has a letter or a digit.
    pub is_word: bool,
}

impl Token {
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Scripts that put no spaces between words, where each character is a token.
fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{312f}' | '\u{31a0}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether a line break between these reads as nothing. Beside Markdown's signs it can decide what they mean.
fn joins_up(before: &str, after: &str) -> bool {
    let is_inert = |c: char| c.is_alphanumeric() || c == '`' || is_unspaced(c);
    let ends = before.chars().next_back().zip(after.chars().next());
    ends.is_some_and(|(a, b)| (is_unspaced(a) || is_unspaced(b)) && is_inert(a) && is_inert(b))
}

fn is_word_char(c: char) -> bool {
    c == '_' || (c.is_alphanumeric() && !is_unspaced(c))
}

/// The length of the token that `text` starts with, and whether it is a word.
fn token_length(text: &str) -> (usize, bool) {
    let bytes = text.as_bytes();
    let ascii_word = bytes.iter().take_while(|&&b| b.is_ascii_alphanumeric() || b == b'_').count();
    let length = match ascii_word {
        0 if bytes[0].is_ascii() => return (bytes.iter().take_while(|&&b| b == bytes[0]).count(), false),
        n if n > 0 && bytes.get(n).is_none_or(u8::is_ascii) => n,
        _ if text.starts_with(is_word_char) => {
            text.graphemes(true).take_while(|g| g.starts_with(is_word_char)).map(str::len).sum()
        }
        _ => text.graphemes(true).next().map_or(1, str::len),
    };
    (length, text.starts_with(char::is_alphanumeric))
}

/// The hash for a line that is this many columns out of line. No block's form has a low byte of 0.
fn step_hash(columns: isize) -> u32 {
    (columns as u32) << 8
}

impl Document {
    /// The tokens of some blocks. A line that `whole` has a hash for is one token, to save splitting it.
    pub(super) fn tokens(
        &self,
        blocks: Range<usize>,
        whole: impl Fn(usize) -> Option<u32>,
        mut take: impl FnMut(Token),
    ) {
        for block in &self.blocks[blocks] {
            self.tokenize(block, &whole, &mut take);
        }
    }

    /// The length of a line's indent, and of the quote marks that only repeat the first line's.
    fn margin(&self, block: &Block, line: usize) -> usize {
        if block.shape.kind.is_exact() {
            return 0;
        }
        let text = self.line(line);
        let mut rest = text.trim_start_matches([' ', '\t']);
        for _ in 0..if line == block.lines().start { 0 } else { block.shape.quotes } {
            rest = rest.strip_prefix('>').unwrap_or(rest).trim_start_matches([' ', '\t']);
        }
        text.len() - rest.len()
    }

    /// A number for each block, equal for blocks that differ only in white space. It is a hint: equality is always
    /// checked on the text.
    pub(super) fn keys(&self) -> Vec<u64> {
        let mut buffer = Vec::new();
        let key = |block: &Block| {
            let mut bytes = self.lines(block.lines()).as_bytes();
            if !block.shape.kind.is_exact() {
                let padding = if block.shape.kind == Kind::TableRule { b'-' } else { b'>' };
                buffer.resize(buffer.len().max(bytes.len()), 0);
                // Without a branch, which the spaces between words would keep mispredicting.
                let length = bytes.iter().fold(0, |length, &b| {
                    buffer[length] = b;
                    length + usize::from((b > b' ') & (b != padding))
                });
                bytes = &buffer[..length];
            }
            FxBuildHasher.hash_one((block.form(), bytes))
        };
        self.blocks.iter().map(key).collect()
    }

    fn keeps_space_at(&self, offset: usize) -> bool {
        let next = self.exact_spaces.partition_point(|span| span.end as usize <= offset);
        self.exact_spaces.get(next).is_some_and(|span| span.start as usize <= offset)
    }

    fn tokenize(&self, block: &Block, whole: impl Fn(usize) -> Option<u32>, mut take: impl FnMut(Token)) {
        let kind = block.shape.kind;
        let in_table = matches!(kind, Kind::TableRow | Kind::TableRule);
        let checkbox = self.task_on(block.lines().start).map(|task| task.at as usize);
        let mut previous = "";
        let mut after_border = false;
        let mut indent = HangingIndent::under(self.line(block.lines().start), checkbox.is_some());
        for line in block.lines() {
            let Range { start, end } = self.span(line..line + 1);
            let mut at = start + self.margin(block, line);
            let start_hash = if line == block.lines().start {
                Some(block.form())
            } else if kind == Kind::Prose {
                indent.step(&self.text[start..at]).map(step_hash)
            } else {
                None
            };
            if let Some(hash) = start_hash {
                take(Token { hash, start: start as u32, end: at as u32, gap: Gap::Start, is_word: false });
            }
            let mut gap = Gap::Space;
            let mut after_break = true;
            let whole = whole(line);
            while at < end {
                let from = at;
                let rest = &self.text[at..end];
                let (length, is_word) = match checkbox {
                    _ if whole.is_some() => (rest.len(), true),
                    Some(checkbox) if checkbox == at && rest.is_char_boundary(3) => (3, false),
                    _ => token_length(rest),
                };
                let text = &rest[..length];
                at += length;
                if text.starts_with([' ', '\t']) && !kind.is_exact() {
                    let is_plain = text == " " && gap == Gap::None && rest[1..].starts_with(|c| c != '\t');
                    if is_plain || !self.keeps_space_at(from) {
                        gap = Gap::Space;
                        continue;
                    }
                }
                let is_bar = in_table && text.starts_with('|');
                let is_border = is_bar && !self.text[..from].ends_with('\\');
                let idle_break = after_break && joins_up(previous, text) && !self.keeps_space_at(start.max(1) - 1);
                if idle_break || is_border || after_border {
                    gap = Gap::Either;
                }
                // The same bytes mean something else as a hard break, or as a bar within a cell.
                let is_special =
                    (is_bar && !is_border) || (at == end && text.ends_with('\\') && self.keeps_space_at(end));
                let hash = whole.unwrap_or_else(|| FxBuildHasher.hash_one(Document::compared(kind, text)) as u32);
                let hash = hash ^ u32::from(is_special);
                take(Token { hash, start: from as u32, end: at as u32, gap, is_word });
                gap = Gap::None;
                after_break = false;
                previous = text;
                after_border = is_border;
            }
        }
    }

    /// A token as it is compared: the length of a table's rule is only padding.
    fn compared(kind: Kind, text: &str) -> &str {
        if kind == Kind::TableRule && text.starts_with('-') { "-" } else { text }
    }

    fn is_padding(&self, token: &Token) -> bool {
        let block = self.block_at(self.line_at(token.span().start));
        self.text[token.span()].starts_with('-') && block.is_some_and(|block| block.shape.kind == Kind::TableRule)
    }

    /// How many words some bytes have, counting each character of a script without spaces. A tick is no word.
    pub(super) fn count_words(&self, span: Range<usize>) -> usize {
        let mut rest = &self.text[span.clone()];
        let mut words = 0;
        while !rest.is_empty() {
            let (length, is_word) = token_length(rest);
            words += usize::from(is_word);
            rest = &rest[length..];
        }
        let tasks = &self.tasks[self.tasks.partition_point(|task| (task.at as usize) < span.start)..];
        words - tasks.iter().take_while(|task| task.at as usize + 3 <= span.end).filter(|task| task.checked).count()
    }

    /// Hashes can collide, so a match is confirmed here before anything is shown as unchanged.
    pub(super) fn same_token(&self, mine: &Token, other: &Document, theirs: &Token) -> bool {
        let a = &self.text[mine.span()];
        let b = &other.text[theirs.span()];
        match (mine.gap == Gap::Start, theirs.gap == Gap::Start) {
            (true, true) => mine.hash == theirs.hash,
            (false, false) => a == b || (self.is_padding(mine) && other.is_padding(theirs)),
            _ => false,
        }
    }
}
