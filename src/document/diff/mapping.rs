//! Following a stretch of the old text into the new one.

use super::word_diff::bytes;
use super::{Alignment, BlockLink, Relation};
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// Its words are all there, however they are wrapped and wherever they moved.
    Kept,
    Changed,
    Gone,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mapped {
    pub fate: Fate,
    /// Bytes of the new text. For text that is gone, the place where it stood.
    pub span: Range<usize>,
}

fn hull(a: Option<Range<usize>>, b: Range<usize>) -> Option<Range<usize>> {
    Some(a.map_or(b.clone(), |a| a.start.min(b.start)..a.end.max(b.end)))
}

/// The part of `span` that is within `old`, in a copy of those bytes at `new`.
fn shifted(span: &Range<usize>, old: &Range<usize>, new: &Range<usize>) -> Range<usize> {
    let shift = |offset: usize| offset.clamp(old.start, old.end) - old.start + new.start;
    shift(span.start)..shift(span.end)
}

impl Alignment {
    pub fn map(&self, span: Range<usize>) -> Mapped {
        let old_span = |at: usize| self.old.block_span(&self.links[at].old);
        let first = self.by_old.partition_point(|&at| old_span(at).end < span.start);
        let touched = self.by_old[first..].iter().copied().take_while(|&at| old_span(at).start <= span.end);
        let pieces: Vec<(usize, Mapped)> = touched.map(|at| (at, self.map_in(&self.links[at], &span))).collect();

        let mut surviving = pieces.iter().filter(|(_, piece)| piece.fate != Fate::Gone).peekable();
        let Some(moved) = surviving.peek().map(|(at, _)| self.links[*at].moved) else {
            // Blank lines are in no block, so they go with the block after them.
            let next = self.by_old.get(first).map(|&at| self.new.block_span(&self.links[at].new).start);
            let at = next.unwrap_or(self.new.text.len());
            return pieces.first().map_or(Mapped { fate: Fate::Kept, span: at..at }, |(_, piece)| piece.clone());
        };
        let together = surviving.filter(|(at, _)| self.links[*at].moved == moved);
        let span = together.fold(None, |all, (_, piece)| hull(all, piece.span.clone())).unwrap_or_default();
        let intact = pieces.iter().all(|(_, piece)| piece.fate == Fate::Kept)
            && pieces.windows(2).all(|two| two[0].0 + 1 == two[1].0);
        Mapped { fate: if intact { Fate::Kept } else { Fate::Changed }, span }
    }

    fn map_in(&self, link: &BlockLink, span: &Range<usize>) -> Mapped {
        let old = self.old.block_span(&link.old);
        let new = self.new.block_span(&link.new);
        match link.relation {
            Relation::Same => Mapped { fate: Fate::Kept, span: shifted(span, &old, &new) },
            Relation::Edited => self.map_words(link, span),
            Relation::Removed | Relation::Added => {
                let at = new.start - usize::from(self.new.text[..new.start].ends_with('\n'));
                Mapped { fate: Fate::Gone, span: at..at }
            }
        }
    }

    fn map_words(&self, link: &BlockLink, span: &Range<usize>) -> Mapped {
        let words = self.words(link);
        let first =
            words.old.partition_point(|token| token.span().end <= span.start && token.span().start < span.start);
        let mine = first..words.old.partition_point(|token| token.span().start < span.end).max(first);
        let pair_at = |token: usize| words.pairs.partition_point(|&(i, _)| i < token);
        let pairs = pair_at(mine.start)..pair_at(mine.end);
        let follow = |&(i, j): &(usize, usize)| {
            let old = words.old[i].span();
            let new = words.new[j].span();
            // A token can be a whole line, of which the span has only a part.
            if old.len() == new.len() { shifted(span, &old, &new) } else { new }
        };
        let kept = words.pairs[pairs.clone()].iter().filter(|(i, _)| !words.old[*i].span().is_empty());
        let mut mapped = kept.map(follow).fold(None, hull);
        // Words added at the end of a commented line belong to it; beside a commented phrase, they do not.
        let to_line_end = matches!(self.old.text.as_bytes().get(span.end), None | Some(b'\n'));
        let mut changed = false;
        let mut place = self.new.block_span(&link.new).start;
        for (from, to) in words.changes_around(pairs) {
            let inside = from.start < mine.end && mine.start < from.end;
            if inside || (from.is_empty() && to_line_end && from.start == mine.end) {
                let replacement = bytes(&words.new, &to);
                changed = true;
                place = replacement.start;
                if !replacement.is_empty() {
                    mapped = hull(mapped, replacement);
                }
            }
        }
        match mapped {
            Some(span) => Mapped { fate: if changed { Fate::Changed } else { Fate::Kept }, span },
            None => Mapped { fate: if changed { Fate::Gone } else { Fate::Kept }, span: place..place },
        }
    }

    /// Where `quote` stands in text that the old version did not have, if it does.
    pub fn find_in_new_text(&self, quote: &str) -> Option<Range<usize>> {
        let fresh = self.links.iter().filter(|link| matches!(link.relation, Relation::Added | Relation::Edited));
        let finder = memchr::memmem::Finder::new(quote);
        let at = fresh.into_iter().find_map(|link| {
            let old = self.old.block_span(&link.old);
            let new = self.new.block_span(&link.new);
            let at = finder.find(self.new.text[new.clone()].as_bytes())?;
            finder.find(self.old.text[old].as_bytes()).is_none().then_some(new.start + at)
        })?;
        Some(at..at + quote.len())
    }
}
