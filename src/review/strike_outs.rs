//! Taking struck-out words out of a text, as an approval does.

use super::Thread;
use crate::document::{Document, Kind, clean, splits_markup};
use pulldown_cmark::{Event, Tag};
use std::ops::Range;
use std::sync::Arc;

/// The result of applying a text's strike-outs.
pub struct StrikeOuts {
    /// The text without the struck-out words.
    pub document: Arc<Document>,
    pub taken_out: Vec<Thread>,
    /// Taking these out would change how the rest reads, as half a code fence would. They stay requests.
    pub left_in: Vec<Thread>,
}

/// Strike-outs with only white space between them. They are taken out together or not at all.
struct Run {
    span: Range<usize>,
    threads: Vec<Thread>,
}

impl StrikeOuts {
    /// `threads` are placed on `shown`.
    pub fn apply(shown: &Arc<Document>, threads: Vec<Thread>) -> StrikeOuts {
        let (threads, reworded): (Vec<_>, Vec<_>) = threads.into_iter().partition(|thread| has_words(shown, thread));
        let mut result = StrikeOuts { document: shown.clone(), taken_out: Vec::new(), left_in: reworded };
        let runs = runs_of(shown.text(), threads);
        if runs.is_empty() {
            return result;
        }
        if let Some(document) = cleanly_without(shown, runs.iter().flat_map(|run| &run.threads)) {
            result.document = Arc::new(document);
            result.taken_out = runs.into_iter().flat_map(|run| run.threads).collect();
            return result;
        }
        for run in runs {
            match cleanly_without(shown, result.taken_out.iter().chain(&run.threads)) {
                Some(document) => {
                    result.document = Arc::new(document);
                    result.taken_out.extend(run.threads);
                }
                None => result.left_in.extend(run.threads),
            }
        }
        result
    }
}

fn span_of(thread: &Thread) -> Range<usize> {
    thread.place.as_ref().map_or(0..0, |place| place.span.clone())
}

/// Whether the words under a strike-out are still the ones that were struck, however they are wrapped.
fn has_words(shown: &Document, thread: &Thread) -> bool {
    shown.text()[span_of(thread)].split_whitespace().eq(thread.comment.quote.split_whitespace())
}

fn runs_of(text: &str, mut threads: Vec<Thread>) -> Vec<Run> {
    threads.sort_by_key(|thread| span_of(thread).start);
    let mut runs: Vec<Run> = Vec::new();
    for thread in threads {
        let span = span_of(&thread);
        match runs.last_mut() {
            Some(run) if text[run.span.end.min(span.start)..span.start].trim().is_empty() => {
                run.span.end = run.span.end.max(span.end);
                run.threads.push(thread);
            }
            _ => runs.push(Run { span, threads: vec![thread] }),
        }
    }
    runs
}

/// `shown` without the words of `threads`, which are in order. None if the rest would then read differently.
fn cleanly_without<'a>(shown: &Document, threads: impl Iterator<Item = &'a Thread>) -> Option<Document> {
    let spans: Vec<Range<usize>> = threads.map(span_of).collect();
    let mut is_struck = vec![false; shown.text().len()];
    for span in &spans {
        is_struck[span.clone()].fill(true);
    }
    if orphans_part_of_an_item(shown, &is_struck) || splits_markup(shown, &is_struck) {
        return None;
    }
    let text = without(shown.text(), &spans);
    // The text as it will be stored. If nothing is left, the approval itself refuses it.
    let result = Document::parse(clean(&text).unwrap_or(text));
    let kinds_before = kinds_of_bytes(shown).filter(|(at, _)| !is_struck[*at]).map(|(_, kind)| kind);
    let kinds_after = kinds_of_bytes(&result).map(|(_, kind)| kind);
    kinds_before.eq(kinds_after).then_some(result)
}

/// Whether a list item would lose its marker and keep some content, which would then join the item above.
fn orphans_part_of_an_item(shown: &Document, is_struck: &[bool]) -> bool {
    let bytes = shown.text().as_bytes();
    for (event, span) in shown.events() {
        if !matches!(event, Event::Start(Tag::Item)) {
            continue;
        }
        // A `>` may belong to a quote around the list.
        let mut content = span.filter(|&at| !bytes[at].is_ascii_whitespace() && bytes[at] != b'>');
        let loses_marker = content.next().is_some_and(|marker| is_struck[marker]);
        if loses_marker && content.any(|at| !is_struck[at]) {
            return true;
        }
    }
    false
}

/// The offset of each byte that is not white space, and the kind of block that it is in.
fn kinds_of_bytes(document: &Document) -> impl Iterator<Item = (usize, Option<Kind>)> {
    let bytes = document.text().as_bytes();
    (0..document.line_count()).flat_map(move |line| {
        let kind = document.block_at(line).map(|block| block.shape.kind);
        let offsets = document.span(line..line + 1).filter(move |&at| !bytes[at].is_ascii_whitespace());
        offsets.map(move |at| (at, kind))
    })
}

/// `text` without `spans`, which are in order. Whole lines go with their line ends, and leave no double gap behind.
fn without(text: &str, spans: &[Range<usize>]) -> String {
    let mut kept = String::new();
    let mut from = 0;
    for span in spans {
        kept += &text[from..span.start.max(from)];
        from = from.max(span.end);
        let starts_a_line = kept.is_empty() || kept.ends_with('\n');
        if starts_a_line && text[from..].starts_with('\n') && !text[..from].ends_with('\n') {
            from += 1;
        }
        let leaves_a_double_gap = kept.ends_with("\n\n") && text[from..].starts_with('\n');
        let leaves_a_double_space = kept.ends_with(' ') && text[from..].starts_with(' ');
        if leaves_a_double_gap || leaves_a_double_space {
            from += 1;
        }
    }
    kept + &text[from..]
}
