//! Linking the blocks of two texts.

use super::chain::unique_pairs;
use super::common::{Spans, common};
use super::pairing::pair_up;
use super::sections::match_sections;
use super::{BlockLink, Move, Relation};
use crate::document::{Document, Kind};
use std::ops::Range;

/// A shorter block that turns up elsewhere is more likely a coincidence than a move.
const MIN_MOVED_BYTES: usize = 16;
/// How far from a block its twin is looked for. Without a limit, many identical blocks would take quadratic time.
const TWIN_REACH: usize = 32;

/// The blocks between two matches, which have no equal on the other side.
pub struct Hunk {
    pub old: Vec<usize>,
    pub new: Vec<usize>,
    /// The new block that follows the match before this hunk.
    pub at: usize,
    pub moved: Option<usize>,
}

struct Aligner<'a> {
    old: &'a Document,
    new: &'a Document,
    old_keys: Vec<u64>,
    new_keys: Vec<u64>,
    links: Vec<BlockLink>,
    hunks: Vec<Hunk>,
    moves: Vec<Spans>,
}

fn outside(count: usize, ranges: impl Iterator<Item = Range<usize>>) -> Vec<usize> {
    let mut stays = vec![true; count];
    for range in ranges {
        stays[range].fill(false);
    }
    (0..count).filter(|&at| stays[at]).collect()
}

pub(super) fn align(old: &Document, new: &Document) -> (Vec<BlockLink>, Vec<Move>) {
    if std::ptr::eq(old, new) && !old.blocks.is_empty() {
        let all = 0..old.blocks.len();
        return (vec![BlockLink { old: all.clone(), new: all, relation: Relation::Same, moved: None }], Vec::new());
    }
    let old_keys = old.keys();
    let new_keys = new.keys();
    let matched = match_sections((old, &old_keys), (new, &new_keys));
    let old_rest = outside(old_keys.len(), matched.moved.iter().map(|spans| spans.0.clone()));
    let new_rest = outside(new_keys.len(), matched.moved.iter().map(|spans| spans.1.clone()));
    let mut aligner = Aligner { old, new, old_keys, new_keys, links: vec![], hunks: vec![], moves: vec![] };

    let mut before = &old_rest[..];
    let mut after = &new_rest[..];
    let mut at = 0;
    for (i, j) in matched.fixed.into_iter().chain([(usize::MAX, usize::MAX)]) {
        let old_count = before.partition_point(|&block| block < i);
        let new_count = after.partition_point(|&block| block < j);
        aligner.compare(&before[..old_count], &after[..new_count], at, None);
        before = &before[old_count..];
        after = &after[new_count..];
        at = j;
    }
    for (n, (from, to)) in matched.moved.into_iter().enumerate() {
        aligner.compare(&Vec::from_iter(from.clone()), &Vec::from_iter(to.clone()), to.start, Some(n));
        aligner.moves.push((from, to));
    }
    aligner.find_moved_blocks();

    let Aligner { mut links, hunks, moves, .. } = aligner;
    for hunk in &hunks {
        pair_up(old, new, hunk, &mut links);
    }
    links.sort_by_key(|link| (link.new.start, link.new.end, link.old.start));
    (links, moves.iter().map(|(from, to)| Move { old: old.block_lines(from), new: new.block_lines(to) }).collect())
}

/// Where a matched block has an identical neighbour, picks the twin that leaves the same number of blocks on both
/// sides of it. So when one of two identical lines is reworded, the other is the one that matches.
fn settle_twins(pairs: &mut [(usize, usize)], old: &[u64], new: &[u64]) {
    for n in (0..pairs.len()).rev().chain(0..pairs.len()) {
        let from = n.checked_sub(1).map_or((0, 0), |before| (pairs[before].0 + 1, pairs[before].1 + 1));
        let to = pairs.get(n + 1).copied().unwrap_or((old.len(), new.len()));
        let (i, j) = pairs[n];
        let skew = |&(i, j): &(usize, usize)| (i - from.0).abs_diff(j - from.1) + (to.0 - i).abs_diff(to.1 - j);
        let near = |at: usize, from: usize, to: usize| from.max(at.saturating_sub(TWIN_REACH))..to.min(at + TWIN_REACH);
        let old_twins = near(i, from.0, to.0).filter(|&twin| old[twin] == old[i]).map(|twin| (twin, j));
        let new_twins = near(j, from.1, to.1).filter(|&twin| new[twin] == new[j]).map(|twin| (i, twin));
        pairs[n] = [(i, j)].into_iter().chain(old_twins).chain(new_twins).min_by_key(skew).unwrap_or((i, j));
    }
}

impl Aligner<'_> {
    /// Links the blocks that have equal keys, and keeps the rest as hunks.
    fn compare(&mut self, old: &[usize], new: &[usize], mut at: usize, moved: Option<usize>) {
        let old_keys: Vec<u64> = old.iter().map(|&block| self.old_keys[block]).collect();
        let new_keys: Vec<u64> = new.iter().map(|&block| self.new_keys[block]).collect();
        if old_keys == new_keys {
            for (&i, &j) in old.iter().zip(new) {
                self.link(i, j, moved);
            }
            return;
        }
        let mut pairs = common(&old_keys, &new_keys, 1);
        settle_twins(&mut pairs, &old_keys, &new_keys);
        let mut from = (0, 0);
        for (i, j) in pairs.into_iter().chain([(old.len(), new.len())]) {
            if (i, j) != from {
                self.hunks.push(Hunk { old: old[from.0..i].into(), new: new[from.1..j].into(), at, moved });
            }
            if i < old.len() {
                self.link(old[i], new[j], moved);
                at = new[j] + 1;
            }
            from = (i + 1, j + 1);
        }
    }

    fn link(&mut self, i: usize, j: usize, moved: Option<usize>) {
        let before = &self.old.blocks[i];
        let after = &self.new.blocks[j];
        let same = before.form() == after.form() && self.old.lines(before.lines()) == self.new.lines(after.lines());
        if same
            && let Some(last) = self.links.last_mut()
            && (last.relation, last.moved, last.old.end, last.new.end) == (Relation::Same, moved, i, j)
            && self.old.lines(self.old.blocks[i - 1].lines().end - 1..before.lines().end)
                == self.new.lines(self.new.blocks[j - 1].lines().end - 1..after.lines().end)
        {
            last.old.end = i + 1;
            last.new.end = j + 1;
            return;
        }
        let relation = if same { Relation::Same } else { Relation::Edited };
        self.links.push(BlockLink { old: i..i + 1, new: j..j + 1, relation, moved });
    }

    /// Finds paragraphs and items that left one hunk and turned up in another.
    fn find_moved_blocks(&mut self) {
        let mut old_left = vec![false; self.old_keys.len()];
        let mut new_left = vec![false; self.new_keys.len()];
        for hunk in &self.hunks {
            for &i in &hunk.old {
                old_left[i] = true;
            }
            // A move inside a moved section would split that section's one row in two.
            for &j in &hunk.new {
                new_left[j] = hunk.moved.is_none();
            }
        }
        let telling = |&i: &usize| {
            let block = &self.old.blocks[i];
            matches!(block.shape.kind, Kind::Prose | Kind::TableRow)
                && self.old.lines(block.lines()).len() >= MIN_MOVED_BYTES
        };
        let seeds = unique_pairs(
            (0..old_left.len()).filter(|&i| old_left[i]).filter(telling).map(|i| (i, self.old_keys[i])),
            (0..new_left.len()).filter(|&j| new_left[j]).map(|j| (j, self.new_keys[j])),
        );
        let mut old_moved = vec![false; old_left.len()];
        let mut new_moved = vec![false; new_left.len()];
        for (i, j) in seeds {
            let free = |i: usize, j: usize| {
                old_left.get(i) == Some(&true)
                    && new_left.get(j) == Some(&true)
                    && !old_moved[i]
                    && !new_moved[j]
                    && self.old_keys[i] == self.new_keys[j]
            };
            let forward = (0..).take_while(|n| free(i + n, j + n)).count();
            if forward == 0 {
                continue;
            }
            let back = (1..=i.min(j)).take_while(|n| free(i - n, j - n)).count();
            let from = i - back..i + forward;
            let to = j - back..j + forward;
            for (i, j) in from.clone().zip(to.clone()) {
                old_moved[i] = true;
                new_moved[j] = true;
                self.link(i, j, Some(self.moves.len()));
            }
            self.moves.push((from, to));
        }
        for hunk in &mut self.hunks {
            hunk.old.retain(|&i| !old_moved[i]);
            hunk.new.retain(|&j| !new_moved[j]);
        }
    }
}
