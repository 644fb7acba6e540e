//! A diff of meaning. Sections are matched first, then blocks, then the words of the blocks that differ.
//!
//! It passes over only white space that does not render: wrapping, padding, and the blank lines between blocks.

mod align;
mod chain;
mod common;
mod lines;
mod mapping;
mod pairing;
mod sections;
mod unified;
mod word_diff;

pub use lines::{Diff, DiffLine, LineKind, Pairing, Replacement, Side, Stats};
pub use mapping::{Fate, Mapped};
pub use unified::{LineEdit, line_edits, unified};

use super::Document;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Relation {
    /// The same bytes, line for line.
    Same,
    /// To be compared word by word. It may turn out to be only re-wrapped.
    Edited,
    Removed,
    Added,
}

/// Blocks of the old text and the blocks that they became. An empty `new` range is where removed blocks stood.
#[derive(Debug, Clone)]
struct BlockLink {
    old: Range<usize>,
    new: Range<usize>,
    relation: Relation,
    /// The index of the move that the blocks are part of.
    moved: Option<usize>,
}

/// Lines that stand somewhere else now.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Which part of one text became which part of another.
pub struct Alignment {
    pub old: Arc<Document>,
    pub new: Arc<Document>,
    pub moves: Vec<Move>,
    /// In the order of the new text.
    links: Vec<BlockLink>,
    /// The indices of the links that have old blocks, in the order of the old text.
    by_old: Vec<usize>,
    /// The words of long links, by their first old block, so that each comment does not compare them again.
    compared: Mutex<FxHashMap<usize, Arc<word_diff::WordDiff>>>,
}

impl Alignment {
    pub fn new(old: Arc<Document>, new: Arc<Document>) -> Alignment {
        let (links, moves) = align::align(&old, &new);
        let mut by_old: Vec<usize> = (0..links.len()).filter(|&at| !links[at].old.is_empty()).collect();
        by_old.sort_by_key(|&at| links[at].old.start);
        Alignment { old, new, moves, links, by_old, compared: Mutex::default() }
    }
}

impl Document {
    /// The lines of a run of blocks. For no blocks, the place just after the block before.
    fn block_lines(&self, blocks: &Range<usize>) -> Range<usize> {
        let end = blocks.end.checked_sub(1).map_or(0, |last| self.blocks[last].lines().end);
        if blocks.is_empty() { end..end } else { self.blocks[blocks.start].lines().start..end }
    }

    fn block_span(&self, blocks: &Range<usize>) -> Range<usize> {
        self.span(self.block_lines(blocks))
    }
}
