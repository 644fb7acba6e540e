//! Matching the sections of two texts, to find which stayed in order and which moved.

use super::chain::{heaviest_chain, unique_pairs};
use super::common::Spans;
use super::pairing::Bag;
use crate::document::{Document, Kind};
use rustc_hash::FxBuildHasher;
use std::{hash::BuildHasher, ops::Range};

/// A heading and the blocks up to the next heading of any level.
struct Section {
    blocks: Range<usize>,
    level: u8,
    heading: u64,
    /// The heading is all code, such as a file's name.
    is_name: bool,
    /// None when there is too little body to recognise the section by.
    body: Option<u64>,
    whole: u64,
    bytes: usize,
}

fn sections(document: &Document, keys: &[u64]) -> Vec<Section> {
    let heads: Vec<(usize, u8)> = (document.blocks.iter().enumerate())
        .filter_map(|(at, block)| if let Kind::Heading(level) = block.shape.kind { Some((at, level)) } else { None })
        .collect();
    let section = |(n, &(start, level)): (usize, &(usize, u8))| {
        let end = heads.get(n + 1).map_or(keys.len(), |next| next.0);
        let body = FxBuildHasher.hash_one(&keys[start + 1..end]);
        let title = document.lines(document.blocks[start].lines()).trim_start_matches('#').trim();
        Section {
            blocks: start..end,
            level,
            heading: keys[start],
            is_name: title.starts_with('`') && title.ends_with('`'),
            body: (document.block_span(&(start + 1..end)).len() >= 40).then_some(body),
            whole: body ^ keys[start],
            bytes: document.block_span(&(start..end)).len(),
        }
    };
    heads.iter().enumerate().map(section).collect()
}

#[derive(Default)]
pub struct Matched {
    /// The heading blocks, old and new, of the sections that kept their order.
    pub fixed: Vec<(usize, usize)>,
    pub moved: Vec<Spans>,
}

/// For each old section, the new one that it became.
fn partners(old: &[Section], new: &[Section]) -> Vec<Option<usize>> {
    let mut partner = vec![None; old.len()];
    let mut taken = vec![false; new.len()];
    // The body comes before the heading, because "Step 2" may have become "Step 3". Names are not renumbered.
    let clues: [fn(&Section) -> Option<u64>; 4] =
        [|s| Some(s.whole), |s| s.is_name.then_some(s.heading), |s| s.body, |s| Some(s.heading)];
    for clue in clues {
        let pairs = unique_pairs(
            (0..old.len()).filter(|&i| partner[i].is_none()).filter_map(|i| Some((i, clue(&old[i])?))),
            (0..new.len()).filter(|&j| !taken[j]).filter_map(|j| Some((j, clue(&new[j])?))),
        );
        for (i, j) in pairs {
            partner[i] = Some(j);
            taken[j] = true;
        }
    }
    // Subsections with a common name, such as "Tests", follow the section before them.
    for i in 1..old.len() {
        if let (None, Some(j)) = (partner[i], partner[i - 1].map(|j| j + 1))
            && taken.get(j) == Some(&false)
            && old[i].heading == new[j].heading
            && old[i].level >= old[i - 1].level
        {
            partner[i] = Some(j);
            taken[j] = true;
        }
    }
    partner
}

pub fn match_sections(old: (&Document, &[u64]), new: (&Document, &[u64])) -> Matched {
    let before = sections(old.0, old.1);
    let after = sections(new.0, new.1);
    let pairs: Vec<(usize, usize)> =
        partners(&before, &after).into_iter().enumerate().filter_map(|(i, j)| Some((i, j?))).collect();
    let weigh = |&(i, j): &(usize, usize)| (i, j, before[i].bytes.min(after[j].bytes) as u64 + 1);
    let in_order = heaviest_chain(pairs.iter().map(weigh).collect());
    let mut matched = Matched::default();
    for (i, j) in pairs {
        let from = before[i].blocks.clone();
        let to = after[j].blocks.clone();
        if in_order.binary_search(&(i, j)).is_ok() {
            matched.fixed.push((from.start, to.start));
        } else if let Some(last) = matched.moved.last_mut().filter(|m| (m.0.end, m.1.end) == (from.start, to.start)) {
            last.0.end = from.end;
            last.1.end = to.end;
        } else if before[i].whole == after[j].whole
            || Bag::of(old.0, from.clone()).likeness(&Bag::of(new.0, to.clone())) >= 0.3
        {
            matched.moved.push((from, to));
        }
    }
    matched
}
