//! What two sequences have in common, in time close to linear whatever they hold.
//!
//! Myers' algorithm is quadratic on a rewrite, so it only ever sees short stretches. Long sequences are cut at runs
//! that occur once on each side, and a long stretch without such runs is walked through a window at a time.

use super::chain::{heaviest_chain, unique_pairs};
use rustc_hash::{FxBuildHasher, FxHashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices};
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

/// The most items of one side that are compared in full.
const WINDOW: usize = 192;
/// Below this many items, the library's preparation costs more than it saves.
const TINY: usize = 96;
/// After this many windows with little in common, a long stretch without anchors is taken to be a rewrite.
const MAX_POOR_WINDOWS: usize = 64;
/// About how many anchors are looked for in a long sequence.
const ANCHORS: usize = 8_192;

/// Indices into the old sequence and the new one.
pub type Pair = (usize, usize);
/// Ranges of the old sequence and the new one.
pub type Spans = (Range<usize>, Range<usize>);

/// The equal items, ascending on both sides. `telling` is how many in a row are unlikely to match by chance.
pub fn common<T: Hash + Ord>(old: &[T], new: &[T], telling: usize) -> Vec<Pair> {
    let pairs = Vec::with_capacity(old.len().min(new.len()));
    let mut matcher = Matcher { old, new, telling, pairs, poor_windows: 0 };
    matcher.stretch((0..old.len(), 0..new.len()), true);
    matcher.pairs
}

/// What lies between `pairs`, from `from` up to `to`. One range of each can be empty.
pub fn gaps(from: Pair, pairs: &[Pair], to: Pair) -> impl Iterator<Item = Spans> {
    let starts = [from].into_iter().chain(pairs.iter().map(|&(i, j)| (i + 1, j + 1)));
    let ends = pairs.iter().copied().chain([to]);
    starts.zip(ends).filter(|(from, to)| from != to).map(|(from, to)| (from.0..to.0, from.1..to.1))
}

/// The pairs of runs that occur once on each side and keep their order.
fn anchors<T: Hash + Ord>(old: &[T], new: &[T], run: usize) -> Vec<Pair> {
    // Sampling by content picks the same runs on both sides.
    let mask = (old.len().min(new.len()) / ANCHORS).next_power_of_two() as u64 - 1;
    let sample = |items| {
        let hashes = <[T]>::windows(items, run).map(|run| FxBuildHasher.hash_one(run));
        hashes.enumerate().filter(move |(_, hash)| (hash >> 32) & mask == 0)
    };
    let unique = unique_pairs(sample(old), sample(new));
    heaviest_chain(unique.into_iter().filter(|&(i, j)| old[i] == new[j]).map(|(i, j)| (i, j, 1)).collect())
}

/// Whether so few neighbours stayed together that single matches would be chance. They are the slowest to find.
fn is_rewrite<T: Hash + Ord>(old: &[T], new: &[T]) -> bool {
    let neighbours: FxHashSet<_> = old.windows(2).collect();
    new.windows(2).filter(|two| neighbours.contains(two)).count() < old.len().min(new.len()) / 12
}

struct Matcher<'a, T> {
    old: &'a [T],
    new: &'a [T],
    telling: usize,
    pairs: Vec<Pair>,
    poor_windows: usize,
}

impl<T: Hash + Ord> Matcher<'_, T> {
    fn stretch(&mut self, (old, new): Spans, may_anchor: bool) {
        let before = &self.old[old.clone()];
        let after = &self.new[new.clone()];
        let head = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let before = &before[head..before.len() - tail];
        let after = &after[head..after.len() - tail];
        let from = (old.start + head, new.start + head);
        let to = (old.end - tail, new.end - tail);
        self.pairs.extend((old.start..from.0).zip(new.start..));
        let first = self.pairs.len();
        if may_anchor && before.len().max(after.len()) > WINDOW && !before.is_empty() && !after.is_empty() {
            let mut next = from;
            for (i, j) in anchors(before, after, self.telling).into_iter().map(|(i, j)| (from.0 + i, from.1 + j)) {
                self.stretch((next.0..i, next.1..j), false);
                self.pairs.push((i, j));
                next = (i + 1, j + 1);
            }
            self.stretch((next.0..to.0, next.1..to.1), false);
        } else {
            self.walk(from, to);
        }
        // Among repeated items many answers are equally long. The one that leaves each in its place is the likeliest.
        let in_place = (from.0..to.0).zip(from.1..to.1).filter(|&(i, j)| self.old[i] == self.new[j]);
        if before.len() == after.len() && in_place.clone().count() >= self.pairs.len() - first {
            self.pairs.truncate(first);
            self.pairs.extend(in_place);
        }
        self.pairs.extend((to.0..old.end).zip(to.1..));
    }

    fn walk(&mut self, mut from: Pair, to: Pair) {
        while from.0 < to.0 && from.1 < to.1 {
            let end = (to.0.min(from.0 + WINDOW), to.1.min(from.1 + WINDOW));
            if end != to && self.poor_windows >= MAX_POOR_WINDOWS {
                return;
            }
            let first = self.pairs.len();
            self.compare(from, end);
            if end == to {
                return;
            }
            self.poor_windows += usize::from((self.pairs.len() - first) * 3 < (end.0 - from.0).min(end.1 - from.1));
            // Matches near the window's edge were chosen without sight of what follows.
            let edge = (from.0 + WINDOW * 3 / 4, from.1 + WINDOW * 3 / 4);
            let sure = self.pairs[first..].partition_point(|&(i, j)| i < edge.0 && j < edge.1);
            let first_unsure = self.pairs.drain(first + sure..).next();
            let reached = self.pairs[first..].last().map_or(from, |&(i, j)| (i + 1, j + 1));
            // A side that ends within the window waits for the rest of the other.
            let skip = |reached: usize, edge: usize, end: usize, to: usize| if end == to { reached } else { edge };
            from = match first_unsure {
                Some(next) => next,
                None if sure >= WINDOW / 4 => reached,
                None => (skip(reached.0, edge.0, end.0, to.0), skip(reached.1, edge.1, end.1, to.1)),
            };
        }
    }

    fn compare(&mut self, from: Pair, to: Pair) {
        let old = &self.old[from.0..to.0];
        let new = &self.new[from.1..to.1];
        let is_tiny = old.len() + new.len() < TINY;
        if !is_tiny && self.telling > 1 && is_rewrite(old, new) {
            return;
        }
        let algorithm = if is_tiny { Algorithm::RawMyers } else { Algorithm::Myers };
        for op in capture_diff_slices(algorithm, old, new) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                self.pairs.extend((from.0 + old_index..).zip(from.1 + new_index..).take(len));
            }
        }
    }
}
