//! Deciding which removed block became which added one, so that words are only compared between relatives.

use super::align::Hunk;
use super::chain::{heaviest_chain, unique_pairs};
use super::common::Spans;
use super::{BlockLink, Relation};
use crate::document::{Document, Kind, words::Gap, words::Token};
use std::ops::Range;

/// The share of words that two blocks must have in common to be one block reworded.
const MIN_LIKENESS: f32 = 0.4;
/// Up to this many pairs, every pair is tried. Past it, time must stay linear.
const MAX_PAIRS: usize = 2_500;

/// The words of some blocks, without their order.
pub struct Bag(Vec<u32>);

impl Bag {
    pub fn of(document: &Document, blocks: Range<usize>) -> Bag {
        let mut words = Vec::with_capacity(16);
        let mut signs = Vec::new();
        let take = |token: Token| {
            if token.is_word {
                words.push(token.hash);
            } else if words.is_empty() && token.gap != Gap::Start {
                signs.push(token.hash);
            }
        };
        document.tokens(blocks, |_| None, take);
        let mut hashes = if words.is_empty() { signs } else { words };
        hashes.sort_unstable();
        Bag(hashes)
    }

    fn shared(&self, other: &Bag) -> usize {
        let mut i = 0;
        let mut j = 0;
        let mut shared = 0;
        while let (Some(a), Some(b)) = (self.0.get(i), other.0.get(j)) {
            shared += usize::from(a == b);
            i += usize::from(a <= b);
            j += usize::from(b <= a);
        }
        shared
    }

    /// From 0, nothing in common, to 1. A block that only grew or shrank is still like itself.
    pub fn likeness(&self, other: &Bag) -> f32 {
        let shared = self.shared(other) as f32;
        let small = self.0.len().min(other.0.len()).max(1) as f32;
        let large = self.0.len().max(other.0.len()) as f32;
        let overall = 2.0 * shared / (small + large);
        if small >= 3.0 && shared >= 0.85 * small { overall.max(MIN_LIKENESS) } else { overall }
    }

    /// Whether this bag supplies words of `whole` that `part` lacks: it was split from it, or joined into it.
    fn completes(&self, part: &Bag, whole: &Bag) -> Option<Bag> {
        let mut joined = Bag([&self.0[..], &part.0].concat());
        joined.0.sort_unstable();
        let gained = joined.shared(whole) - part.shared(whole);
        (gained >= 2 && gained * 10 >= self.0.len() * 7).then_some(joined)
    }
}

/// One side of a hunk.
struct Blocks<'a> {
    document: &'a Document,
    indices: &'a [usize],
    bags: Vec<Bag>,
}

impl<'a> Blocks<'a> {
    fn new(document: &'a Document, indices: &'a [usize]) -> Self {
        Blocks { document, indices, bags: indices.iter().map(|&at| Bag::of(document, at..at + 1)).collect() }
    }

    fn kind(&self, n: usize) -> Kind {
        self.document.blocks[self.indices[n]].shape.kind
    }

    /// A few hashes for each block, of which a reworded block is likely to keep one.
    fn sketches(&self) -> impl Iterator<Item = (usize, u64)> {
        self.bags.iter().enumerate().flat_map(|(n, Bag(words))| {
            let ends = [words.first_chunk::<3>(), words.last_chunk::<3>().filter(|_| words.len() > 3)];
            ends.into_iter()
                .flatten()
                .map(move |&[a, b, c]| (n, (u64::from(a) << 32 | u64::from(b)) ^ u64::from(c) << 16))
        })
    }

    /// Widens `range`, within `room`, over the neighbouring paragraphs that `whole` also holds.
    fn widen(&self, range: &mut Range<usize>, room: Range<usize>, whole: &Bag) {
        const MAX_PIECES: usize = 8;
        let mut joined = None;
        let first = range.start;
        while range.len() < MAX_PIECES && self.kind(first) == Kind::Prose {
            let next = (range.end < room.end).then(|| (range.end, range.start..range.end + 1));
            let previous = (range.start > room.start).then(|| (range.start - 1, range.start - 1..range.end));
            let found = [next, previous].into_iter().flatten().find_map(|(n, wider)| {
                let adjacent = self.indices[wider.end - 1] - self.indices[wider.start] == wider.len() - 1;
                let part = joined.as_ref().unwrap_or(&self.bags[first]);
                Some((self.bags[n].completes(part, whole).filter(|_| adjacent && self.kind(n) == Kind::Prose)?, wider))
            });
            let Some((bag, wider)) = found else { return };
            joined = Some(bag);
            *range = wider;
        }
    }
}

fn candidates(old: &Blocks, new: &Blocks) -> Vec<(usize, usize)> {
    let n = old.bags.len();
    let m = new.bags.len();
    if n * m <= MAX_PAIRS {
        return (0..n).flat_map(|i| (0..m).map(move |j| (i, j))).collect();
    }
    let mut pairs = unique_pairs(old.sketches(), new.sketches());
    pairs.extend((0..n.min(m)).flat_map(|k| [(k, k), (n - 1 - k, m - 1 - k)]));
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// The groups of blocks that are relatives, as positions in the hunk, ascending on both sides.
fn relatives(old: &Blocks, new: &Blocks) -> Vec<Spans> {
    let weigh = |(i, j): (usize, usize)| {
        let likeness = old.bags[i].likeness(&new.bags[j]);
        (likeness >= MIN_LIKENESS).then_some((i, j, (likeness * 1000.0) as u64))
    };
    let chain = heaviest_chain(candidates(old, new).into_iter().filter_map(weigh).collect());
    let mut groups: Vec<Spans> = Vec::new();
    let mut from = (0, 0);
    for n in 0..=chain.len() {
        let last = (old.bags.len(), new.bags.len());
        let (i, j) = chain.get(n).copied().unwrap_or(last);
        let mut before = i..i + 1;
        let mut after = j..j + 1;
        if n < chain.len() {
            let to = chain.get(n + 1).copied().unwrap_or(last);
            old.widen(&mut before, from.0..to.0, &new.bags[j]);
            new.widen(&mut after, from.1..to.1, &old.bags[i]);
        }
        // Blocks replaced one for one, in the same place, were reworded even if no word survived.
        let replaced = (from.0..before.start).zip(from.1..after.start);
        if before.start - from.0 == after.start - from.1 && replaced.clone().all(|(i, j)| old.kind(i) == new.kind(j)) {
            groups.extend(replaced.map(|(i, j)| (i..i + 1, j..j + 1)));
        }
        from = (before.end, after.end);
        if n < chain.len() {
            groups.push((before, after));
        }
    }
    groups
}

/// Whether a hunk is lines of code that differ only in where they break, as prose in a fence does when re-wrapped.
fn only_breaks_differ(old: &Document, new: &Document, hunk: &Hunk) -> bool {
    fn words<'a>(document: &'a Document, blocks: &[usize]) -> impl Iterator<Item = &'a str> {
        blocks.iter().flat_map(|&at| document.lines(document.blocks[at].lines()).split_ascii_whitespace())
    }
    let is_code = |document: &Document, blocks: &[usize]| {
        blocks.is_sorted_by(|a, b| a + 1 == *b) && blocks.iter().all(|&at| document.blocks[at].shape.kind == Kind::Code)
    };
    is_code(old, &hunk.old)
        && is_code(new, &hunk.new)
        && words(old, &hunk.old).eq(words(new, &hunk.new))
        && hunk.old.iter().zip(&hunk.new).any(|(&i, &j)| words(old, &[i]).ne(words(new, &[j])))
}

pub(super) fn pair_up(old: &Document, new: &Document, hunk: &Hunk, links: &mut Vec<BlockLink>) {
    let groups = match (&hunk.old[..], &hunk.new[..]) {
        ([], _) | (_, []) => Vec::new(),
        (&[i], &[j]) if old.blocks[i].shape.kind == new.blocks[j].shape.kind => vec![(0..1, 0..1)],
        (before, after) if only_breaks_differ(old, new, hunk) => vec![(0..before.len(), 0..after.len())],
        (before, after) => relatives(&Blocks::new(old, before), &Blocks::new(new, after)),
    };
    let runs = |blocks: &[usize]| -> Vec<Range<usize>> {
        blocks.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect()
    };
    let mut link = |old, new, relation| links.push(BlockLink { old, new, relation, moved: hunk.moved });
    let mut from = (0, 0);
    let mut at = hunk.at;
    let end = (hunk.old.len()..hunk.old.len(), hunk.new.len()..hunk.new.len());
    for (before, after) in groups.into_iter().chain([end]) {
        for run in runs(&hunk.old[from.0..before.start]) {
            link(run, at..at, Relation::Removed);
        }
        for run in runs(&hunk.new[from.1..after.start]) {
            link(0..0, run, Relation::Added);
        }
        if !before.is_empty() {
            let i = hunk.old[before.start];
            let j = hunk.new[after.start];
            at = j + after.len();
            link(i..i + before.len(), j..at, Relation::Edited);
        }
        from = (before.end, after.end);
    }
}
