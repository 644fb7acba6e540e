//! Comparing the words of blocks that are relatives.

use super::{Alignment, Link};
use crate::document::words::{Gap, Token};
use similar::{Algorithm, DiffOp, capture_diff_slices};
use std::ops::Range;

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
    pub(super) fn words(&self, link: &Link) -> WordDiff {
        let (old, new) = (self.old.tokens(link.old.clone()), self.new.tokens(link.new.clone()));
        let hashes = |tokens: &[Token]| tokens.iter().map(|token| token.hash).collect::<Vec<_>>();
        let mut pairs = Vec::new();
        for op in capture_diff_slices(Algorithm::Myers, &hashes(&old), &hashes(&new)) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                pairs.extend((0..len).map(|n| (old_index + n, new_index + n)));
            }
        }
        pairs.retain(|&(i, j)| self.old.same_token(&old[i], &self.new, &new[j]));
        let mut diff = WordDiff { old, new, pairs };
        diff.show_spacing();
        diff.drop_coincidences();
        diff
    }
}

impl WordDiff {
    /// The runs of tokens that differ, old and new. Either can be empty.
    pub fn changes(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let starts = [(0, 0)].into_iter().chain(self.pairs.iter().map(|&(i, j)| (i + 1, j + 1)));
        let ends = self.pairs.iter().copied().chain([(self.old.len(), self.new.len())]);
        starts.zip(ends).filter(|(from, to)| from != to).map(|(from, to)| (from.0..to.0, from.1..to.1))
    }

    /// A space that came or went, or a block that starts somewhere else, has no bytes of its own to mark, so the
    /// tokens next to it are marked.
    fn show_spacing(&mut self) {
        let mut keep = vec![true; self.pairs.len()];
        for (n, &(i, j)) in self.pairs.iter().enumerate() {
            let before = n.checked_sub(1).map(|before| self.pairs[before]);
            if before.is_some_and(|before| adjacent(&before, &(i, j))) {
                if matches!((self.old[i].gap, self.new[j].gap), (Gap::None, Gap::Space) | (Gap::Space, Gap::None)) {
                    (keep[n - 1], keep[n]) = (false, false);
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
            let (from, to) = (a[a.len() - 1], b[0]);
            (to.0 - from.0).max(to.1 - from.1) - 1
        };
        let end = [(self.old.len(), self.new.len())];
        let is_chance = |n: usize| {
            let run = runs[n];
            let (before, after) = (between(runs[n - 1], run), between(run, runs.get(n + 1).copied().unwrap_or(&end)));
            let words = run.iter().filter(|&&(i, _)| self.old[i].is_word).count();
            let is_start = run.iter().any(|&(i, _)| self.old[i].gap == Gap::Start);
            !is_start && run.len() <= 3 && words <= 2 && before.min(after) > words && before + after > 3 * words + 1
        };
        self.pairs = (0..runs.len()).filter(|&n| n == 0 || !is_chance(n)).flat_map(|n| runs[n]).copied().collect();
    }
}
