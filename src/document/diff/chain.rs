//! Choosing among candidate pairs: which are unambiguous, and which keep their order.

use rustc_hash::FxHashMap;

/// Where a key occurs on one side.
#[derive(Default)]
struct Occurrences {
    last: u32,
    count: u32,
}

impl Occurrences {
    fn add(&mut self, index: usize) {
        self.last = index as u32;
        self.count += 1;
    }
}

/// The pairs of indices whose key occurs exactly once on each side, in old order.
pub fn unique_pairs(
    old: impl Iterator<Item = (usize, u64)>,
    new: impl Iterator<Item = (usize, u64)>,
) -> Vec<(usize, usize)> {
    let mut seen: FxHashMap<u64, [Occurrences; 2]> = FxHashMap::default();
    for (at, key) in old {
        seen.entry(key).or_default()[0].add(at);
    }
    for (at, key) in new {
        if let Some(sides) = seen.get_mut(&key) {
            sides[1].add(at);
        }
    }
    let unique = seen.into_values().filter(|[old, new]| old.count == 1 && new.count == 1);
    let mut pairs: Vec<_> = unique.map(|[old, new]| (old.last as usize, new.last as usize)).collect();
    pairs.sort_unstable();
    pairs
}

/// Of `(old, new, weight)` candidates, the heaviest set that ascends on both sides.
pub fn heaviest_chain(mut candidates: Vec<(usize, usize, u64)>) -> Vec<(usize, usize)> {
    // Descending on the new side, so that two candidates with one old index never chain.
    candidates.sort_unstable_by_key(|&(old, new, _)| (old, std::cmp::Reverse(new)));
    let size = candidates.iter().map(|&(_, new, _)| new + 2).max().unwrap_or(0);
    // A Fenwick tree over new indices: the best (weight, candidate) that ends before each.
    let mut tree: Vec<(u64, Option<usize>)> = vec![(0, None); size];
    let mut before = Vec::with_capacity(candidates.len());
    let mut best = (0, None);
    for (at, &(_, new, weight)) in candidates.iter().enumerate() {
        let below = std::iter::successors(Some(new), |&i| (i > 0).then(|| i & (i - 1)));
        let (sum, previous) = below.map(|i| tree[i]).max().unwrap_or_default();
        before.push(previous);
        let entry = (sum + weight, Some(at));
        let mut i = new + 1;
        while i < size {
            tree[i] = tree[i].max(entry);
            i += i & i.wrapping_neg();
        }
        best = best.max(entry);
    }
    let mut chain: Vec<_> =
        std::iter::successors(best.1, |&at| before[at]).map(|at| (candidates[at].0, candidates[at].1)).collect();
    chain.reverse();
    chain
}
