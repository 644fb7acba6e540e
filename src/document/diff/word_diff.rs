//! Comparing the words of blocks that are relatives.

use super::common::{Pair, Spans, common, gaps};
use super::{Alignment, BlockLink};
use crate::document::words::{Gap, Token};
use crate::document::{Document, Kind};
use rustc_hash::FxBuildHasher;
use std::sync::{Arc, PoisonError};
use std::{hash::BuildHasher, ops::Range};

/// From this size, a link's comparison is kept, and the lines that plainly did not change are not split into words.
const LONG_BYTES: usize = 4 << 10;
/// This many tokens in a row seldom match by chance.
const TELLING_TOKENS: usize = 4;

pub struct WordDiff {
    pub old: Vec<Token>,
    pub new: Vec<Token>,
    /// The tokens that are the same, ascending on both sides.
    pub pairs: Vec<(usize, usize)>,
}

fn adjacent(a: &(usize, usize), b: &(usize, usize)) -> bool {
    (a.0 + 1, a.1 + 1) == *b
}

/// The bytes of a run of tokens. For no tokens, the place just after the token before.
pub fn bytes(tokens: &[Token], run: &Range<usize>) -> Range<usize> {
    let end = run.end.checked_sub(1).map_or(tokens[0].span().start, |last| tokens[last].span().end);
    if run.is_empty() { end..end } else { tokens[run.start].span().start..end }
}

impl Alignment {
    pub(super) fn words(&self, link: &BlockLink) -> Arc<WordDiff> {
        if self.old.block_span(&link.old).len().max(self.new.block_span(&link.new).len()) < LONG_BYTES {
            return Arc::new(self.compare_words(link, &[vec![], vec![]]));
        }
        let mut compared = self.compared.lock().unwrap_or_else(PoisonError::into_inner);
        let compare = || Arc::new(self.compare_words(link, &self.settled_lines(link)));
        compared.entry(link.old.start).or_insert_with(compare).clone()
    }

    /// For each line that is unchanged, like its neighbours, a hash that only its twin on the other side shares.
    fn settled_lines(&self, link: &BlockLink) -> [Vec<Option<u32>>; 2] {
        let old: Vec<_> = self.old.block_lines(&link.old).map(|line| self.old.line(line)).collect();
        let new: Vec<_> = self.new.block_lines(&link.new).map(|line| self.new.line(line)).collect();
        let mut settled = [vec![None; old.len()], vec![None; new.len()]];
        for three in common(&old, &new, 1).windows(3).filter(|three| three.is_sorted_by(adjacent)) {
            let (i, j) = three[1];
            let hash = Some(FxBuildHasher.hash_one(three[1]) as u32);
            settled[0][i] = hash;
            settled[1][j] = hash;
        }
        settled
    }

    fn compare_words(&self, link: &BlockLink, settled: &[Vec<Option<u32>>; 2]) -> WordDiff {
        let tokens = |document: &Document, blocks: &Range<usize>, settled: &[Option<u32>]| {
            let first = document.block_lines(blocks).start;
            let mut tokens = Vec::with_capacity(32);
            document.tokens(blocks.clone(), |line| *settled.get(line - first)?, |token| tokens.push(token));
            tokens
        };
        let old = tokens(&self.old, &link.old, &settled[0]);
        let new = tokens(&self.new, &link.new, &settled[1]);
        let hashes = |tokens: &[Token]| tokens.iter().map(|token| token.hash).collect::<Vec<_>>();
        let is_rebroken = self.is_rebroken(link);
        let mut pairs = if is_rebroken {
            self.pair_around_breaks(&old, &new)
        } else {
            common(&hashes(&old), &hashes(&new), TELLING_TOKENS)
        };
        pairs.retain(|&(i, j)| self.old.same_token(&old[i], &self.new, &new[j]));
        let mut diff = WordDiff { old, new, pairs };
        if !is_rebroken {
            diff.show_spacing();
            diff.drop_coincidences();
        }
        diff
    }

    /// Lines of code are only ever linked several at a time when they hold the same words, broken elsewhere.
    pub(super) fn is_rebroken(&self, link: &BlockLink) -> bool {
        link.old.len() + link.new.len() > 2 && self.old.blocks[link.old.start].shape.kind == Kind::Code
    }

    /// Pairs the same words in order, so that only white space is left to differ.
    fn pair_around_breaks(&self, old: &[Token], new: &[Token]) -> Vec<Pair> {
        let solid = |document: &Document, tokens: &[Token]| -> Vec<usize> {
            (0..tokens.len()).filter(|&at| !document.text[tokens[at].span()].trim_ascii().is_empty()).collect()
        };
        let words: Vec<_> = solid(&self.old, old).into_iter().zip(solid(&self.new, new)).collect();
        let spaces = gaps((0, 0), &words, (old.len(), new.len())).flat_map(|(from, to)| from.zip(to));
        let mut pairs: Vec<_> = spaces.chain(words.iter().copied()).collect();
        pairs.sort_unstable();
        pairs
    }
}

impl WordDiff {
    /// The runs of tokens that differ, old and new. Either can be empty.
    pub fn changes(&self) -> impl Iterator<Item = Spans> {
        self.changes_around(0..self.pairs.len())
    }

    /// The changes before, among and after some of the pairs.
    pub fn changes_around(&self, pairs: Range<usize>) -> impl Iterator<Item = Spans> {
        let from = self.pairs[..pairs.start].last().map_or((0, 0), |&(i, j)| (i + 1, j + 1));
        let to = self.pairs.get(pairs.end).copied().unwrap_or((self.old.len(), self.new.len()));
        gaps(from, &self.pairs[pairs], to)
    }

    /// A space that came or went, or a block that starts somewhere else, has no bytes of its own to mark, so the
    /// tokens next to it are marked.
    fn show_spacing(&mut self) {
        let mut keep = vec![true; self.pairs.len()];
        for (n, &(i, j)) in self.pairs.iter().enumerate() {
            let before = n.checked_sub(1).map(|before| self.pairs[before]);
            if before.is_some_and(|before| adjacent(&before, &(i, j))) {
                if matches!((self.old[i].gap, self.new[j].gap), (Gap::None, Gap::Space) | (Gap::Space, Gap::None)) {
                    keep[n - 1] = false;
                    keep[n] = false;
                }
                continue;
            }
            let from = before.map_or((0, 0), |(i, j)| (i + 1, j + 1));
            let only_starts = |run: &[Token]| !run.is_empty() && run.iter().all(|token| token.gap == Gap::Start);
            if self.old[i].gap != Gap::Start && (only_starts(&self.old[from.0..i]) || only_starts(&self.new[from.1..j]))
            {
                keep[n] = false;
            }
        }
        let mut keep = keep.into_iter();
        self.pairs.retain(|_| keep.next().unwrap_or(true));
    }

    /// A lone "the" or comma between two rewrites is chance, and marking around it only makes confetti.
    fn drop_coincidences(&mut self) {
        let runs: Vec<&[(usize, usize)]> = self.pairs.chunk_by(adjacent).collect();
        let between = |a: &[(usize, usize)], b: &[(usize, usize)]| {
            let from = a[a.len() - 1];
            let to = b[0];
            (to.0 - from.0).max(to.1 - from.1) - 1
        };
        let end = [(self.old.len(), self.new.len())];
        let is_chance = |n: usize| {
            let run = runs[n];
            let before = between(runs[n - 1], run);
            let after = between(run, runs.get(n + 1).copied().unwrap_or(&end));
            let words = run.iter().filter(|&&(i, _)| self.old[i].is_word).count();
            let is_start = run.iter().any(|&(i, _)| self.old[i].gap == Gap::Start);
            !is_start && run.len() <= 3 && words <= 2 && before.min(after) > words && before + after > 3 * words + 1
        };
        let chance: Vec<_> = (1..runs.len()).filter(|&n| is_chance(n)).flat_map(|n| runs[n]).copied().collect();
        let mut chance = chance.iter().peekable();
        self.pairs.retain(|pair| chance.next_if_eq(&pair).is_none());
    }
}
