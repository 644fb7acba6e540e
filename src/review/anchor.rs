//! Finding a comment's words in the text that is shown.

use super::{Thread, ThreadState};
use crate::document::Document;
use crate::document::diff::{Alignment, Fate, Mapped};
use crate::plan::{Comment, LineRange, ObjectId};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::{collections::BTreeMap, ops::Range, sync::Arc};

/// A shorter quote that turns up in new text is more likely chance than the same words.
const MIN_FOUND_BYTES: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// For words that are gone, the line that they stood after.
    pub lines: Range<usize>,
    pub span: Range<usize>,
    pub is_gone: bool,
    /// What the text alone says; never `Resolved`.
    pub state: ThreadState,
    pub section: Option<String>,
    /// Which it is, from 1, if the same words are on its lines more than once.
    pub occurrence: Option<usize>,
}

/// The places found so far in one text, by comment id.
pub type Places = FxHashMap<String, Place>;

/// The comment's own words within its lines, if they are there.
fn quoted_span(
    document: &Document,
    lines: LineRange,
    Comment { quote, at, within, .. }: &Comment,
) -> Result<Range<usize>, Range<usize>> {
    let span = document.span(lines.indices(document.line_count()));
    let text = &document.text()[span.clone()];
    let exact = at.map(|at| at as usize).filter(|&at| text.get(at..).is_some_and(|rest| rest.starts_with(quote)));
    let found = exact.or_else(|| text.find(quote)).filter(|_| !quote.is_empty() && within.is_none());
    found.map(|at| span.start + at..span.start + at + quote.len()).ok_or(span)
}

/// A comment on blank lines is about the place between two lines, and stands while those stay side by side.
fn follow_gap(alignment: &Alignment, lines: Range<usize>) -> Option<Mapped> {
    let old = &alignment.old;
    let new = &alignment.new;
    let has_text = |line: &usize| !old.line(*line).trim().is_empty();
    let above = (0..lines.end).rfind(has_text)?;
    let below = (lines.start..old.line_count()).find(has_text)?;
    let [before, after] = [above, below].map(|line| new.lines_of(&alignment.map(old.span(line..line + 1)).span));
    let between = before.end.min(after.start)..after.start;
    let fate = if new.lines(between.clone()).trim().is_empty() { Fate::Kept } else { Fate::Changed };
    (above < lines.start).then(|| Mapped { fate, span: new.span(between) })
}

fn follow(alignment: &Alignment, lines: LineRange, comment: &Comment) -> Mapped {
    let quote = &comment.quote;
    if let Some(gap) =
        quote.trim().is_empty().then(|| follow_gap(alignment, lines.indices(alignment.old.line_count()))).flatten()
    {
        return gap;
    }
    let elsewhere = || alignment.find_in_new_text(quote).map(|span| Mapped { fate: Fate::Kept, span });
    match quoted_span(&alignment.old, lines, comment) {
        Ok(span) => match alignment.map(span) {
            gone if gone.fate == Fate::Gone && quote.len() >= MIN_FOUND_BYTES => elsewhere().unwrap_or(gone),
            mapped => mapped,
        },
        // The comment was made on a line that its author had just rewritten.
        Err(span) if quote.trim().is_empty() => alignment.map(span),
        Err(span) => elsewhere().unwrap_or_else(|| match alignment.map(span) {
            Mapped { fate: Fate::Kept, span } => Mapped { fate: Fate::Changed, span },
            mapped => mapped,
        }),
    }
}

/// In code a section is a file, and what was said of one file is never about another.
fn within_file(alignment: &Alignment, lines: LineRange, mapped: Mapped) -> Mapped {
    let old = &alignment.old;
    let new = &alignment.new;
    let was_in = old.section_name(lines.indices(old.line_count()).start);
    if was_in == new.section_name(new.lines_of(&mapped.span).start) {
        return mapped;
    }
    let file = new.headings.iter().find(|heading| new.section_name(heading.line) == was_in);
    let start = new.span(file.map_or(0..0, |file| file.line..file.line)).start;
    Mapped { fate: Fate::Gone, span: start..start }
}

/// Words that a reviewer typed and then commented on. They are looked for with the rest of their lines, near `near`.
fn follow_typed(comment: &Comment, shown: &Document, near: Range<usize>) -> Option<Mapped> {
    let within = comment.within.as_deref()?;
    let at = comment.at.unwrap_or(0) as usize;
    let words = at..at + comment.quote.len();
    within.get(words.clone()).filter(|found| *found == comment.quote)?;
    let starts = shown.text().match_indices(within).map(|(start, _)| start);
    if let Some(start) = starts.min_by_key(|start| start.abs_diff(near.start)) {
        return Some(Mapped { fate: Fate::Kept, span: start + words.start..start + words.end });
    }
    let lines = shown.span(shown.lines_of(&near));
    let [then, now] = [within, &shown.text()[lines.clone()]].map(|text| Arc::new(Document::parse(format!("{text}\n"))));
    let mapped = Alignment::new(then, now).map(words);
    let span = lines.start + mapped.span.start..lines.start + mapped.span.end;
    (mapped.fate == Fate::Kept && span.end <= lines.end).then_some(Mapped { fate: Fate::Kept, span })
}

fn occurrence(shown: &Document, span: &Range<usize>) -> Option<usize> {
    let words = shown.text().get(span.clone()).filter(|words| !words.trim().is_empty())?;
    let lines = shown.span(shown.lines_of(span));
    let before = shown.text()[lines.start..span.start].matches(words).count();
    let is_repeated = before > 0 || shown.text()[span.end..lines.end.max(span.end)].contains(words);
    is_repeated.then_some(before + 1)
}

fn place(comment: &Comment, lines: LineRange, shown: &Document, alignment: Option<&Alignment>, is_code: bool) -> Place {
    let typed = comment.within.as_ref().and_then(|_| {
        let filed = alignment.map_or(shown, |alignment| &alignment.old);
        let filed = filed.span(lines.indices(filed.line_count()));
        follow_typed(comment, shown, alignment.map_or(filed.clone(), |alignment| alignment.map(filed).span))
    });
    let Mapped { fate, span } = typed.unwrap_or_else(|| match alignment {
        Some(alignment) if is_code => within_file(alignment, lines, follow(alignment, lines, comment)),
        Some(alignment) => follow(alignment, lines, comment),
        None => match quoted_span(shown, lines, comment) {
            Ok(span) => Mapped { fate: Fate::Kept, span },
            Err(span) => Mapped { fate: if comment.quote.is_empty() { Fate::Kept } else { Fate::Changed }, span },
        },
    });
    let state = match (comment.deleted_from.is_some(), fate) {
        // A comment on a deletion stands for as long as the deletion does.
        (true, Fate::Kept) | (false, Fate::Changed) => ThreadState::Changed,
        (true, _) | (false, Fate::Kept) => ThreadState::Open,
        (false, Fate::Gone) => ThreadState::Outdated,
    };
    let here = shown.lines_of(&span);
    let is_gone = fate == Fate::Gone;
    let section = match alignment.filter(|_| is_gone) {
        Some(alignment) => alignment.old.section_name(lines.indices(alignment.old.line_count()).start),
        None => shown.section_name(here.start),
    };
    Place { occurrence: occurrence(shown, &span), lines: here, span, is_gone, state, section }
}

/// Places each thread on `shown`. `align` compares a version with it, once for each version that has comments, and
/// gives None if that is the same text.
pub fn place_all(
    threads: &mut [Thread],
    shown: &Document,
    is_code: bool,
    places: &mut Places,
    mut align: impl FnMut(ObjectId) -> Result<Option<Arc<Alignment>>>,
) -> Result<()> {
    let mut unplaced: BTreeMap<ObjectId, Vec<(&Thread, LineRange)>> = BTreeMap::new();
    for thread in threads.iter().filter(|thread| !places.contains_key(&thread.id)) {
        if let Some(lines) = thread.comment.lines {
            unplaced.entry(thread.comment.deleted_from.unwrap_or(thread.on)).or_default().push((thread, lines));
        }
    }
    for (version, threads) in unplaced {
        let alignment = align(version)?;
        for (thread, lines) in threads {
            places.insert(thread.id.clone(), place(&thread.comment, lines, shown, alignment.as_deref(), is_code));
        }
    }
    for thread in threads {
        thread.place = places.get(&thread.id).cloned();
    }
    Ok(())
}
