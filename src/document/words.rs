//! Splitting blocks into the tokens that are compared. How prose is wrapped leaves no trace in them.

use super::{Block, Document, Kind};
use rustc_hash::FxBuildHasher;
use std::{hash::BuildHasher, ops::Range};
use unicode_segmentation::UnicodeSegmentation;

/// What comes before a token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// The token is a block's start, and stands for its shape. Its bytes are the indent.
    Start,
    None,
    Space,
    /// A space here means nothing: a line break in a script without spaces, or a table cell's padding.
    Either,
}

#[derive(Debug, Clone, Copy)]
pub struct Token {
    pub hash: u64,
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

impl Document {
    pub(super) fn tokens(&self, blocks: Range<usize>) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(24);
        self.blocks[blocks].iter().for_each(|block| self.tokenize(block, &mut tokens));
        tokens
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

    /// Equal for blocks that differ only in white space. It is a hint: equality is always checked on the text.
    pub(super) fn key(&self, block: &Block) -> u64 {
        let shape = FxBuildHasher.hash_one(block.shape);
        if block.shape.kind.is_exact() {
            return shape ^ FxBuildHasher.hash_one(self.lines(block.lines()));
        }
        let is_rule = block.shape.kind == Kind::TableRule;
        let counts = |&b: &u8| b > b' ' && b != b'>' && !(is_rule && b == b'-');
        let step = |key: u64, b: u8| if counts(&b) { key.wrapping_mul(33).wrapping_add(b.into()) } else { key };
        self.lines(block.lines()).bytes().fold(shape, step)
    }

    fn keeps_space_at(&self, offset: usize) -> bool {
        let next = self.exact_spaces.partition_point(|span| span.end as usize <= offset);
        self.exact_spaces.get(next).is_some_and(|span| span.start as usize <= offset)
    }

    fn tokenize(&self, block: &Block, tokens: &mut Vec<Token>) {
        let kind = block.shape.kind;
        let in_table = matches!(kind, Kind::TableRow | Kind::TableRule);
        let checkbox = self.task_on(block.lines().start).map(|task| task.at as usize);
        let mut previous = "";
        for line in block.lines() {
            let Range { start, end } = self.span(line..line + 1);
            let mut at = start + self.margin(block, line);
            if line == block.lines().start {
                let hash = FxBuildHasher.hash_one(block.shape);
                tokens.push(Token { hash, start: start as u32, end: at as u32, gap: Gap::Start, is_word: false });
            }
            let (mut gap, mut after_break) = (Gap::Space, true);
            while at < end {
                let rest = &self.text[at..end];
                let (length, is_word) =
                    if checkbox == Some(at) { (3.min(rest.len()), false) } else { token_length(rest) };
                let text = &rest[..length];
                at += length;
                if text.starts_with([' ', '\t'])
                    && !kind.is_exact()
                    && (text == " " || !self.keeps_space_at(at - length))
                {
                    gap = Gap::Space;
                    continue;
                }
                let unspaced_break = after_break && (text.starts_with(is_unspaced) || previous.ends_with(is_unspaced));
                if unspaced_break || (in_table && (text == "|" || previous == "|")) {
                    gap = Gap::Either;
                }
                let hash = FxBuildHasher.hash_one(Document::compared(kind, text));
                tokens.push(Token { hash, start: (at - length) as u32, end: at as u32, gap, is_word });
                (gap, after_break, previous) = (Gap::None, false, text);
            }
        }
    }

    /// A token as it is compared: the length of a table's rule is only padding.
    fn compared(kind: Kind, text: &str) -> &str {
        if kind == Kind::TableRule && text.starts_with('-') { "-" } else { text }
    }

    /// Hashes can collide, so a match is confirmed here before anything is shown as unchanged.
    pub(super) fn same_token(&self, mine: &Token, other: &Document, theirs: &Token) -> bool {
        let (a, b) = (&self.text[mine.span()], &other.text[theirs.span()]);
        match (mine.gap == Gap::Start, theirs.gap == Gap::Start) {
            (true, true) => mine.hash == theirs.hash,
            (false, false) => a == b || (mine.hash == theirs.hash && a.starts_with('-') && b.starts_with('-')),
            _ => false,
        }
    }
}

/// How many words a text has, counting each character of a script without spaces.
pub fn count_words(text: &str) -> usize {
    let mut rest = text;
    let mut words = 0;
    while !rest.is_empty() {
        let (length, is_word) = token_length(rest);
        words += usize::from(is_word);
        rest = &rest[length..];
    }
    words
}
