//! A comment's span follows its words.

use crate::generate::{relocate, revision, sections, width, write};
use crate::support::{diff, parse, seeded};
use planx::document::diff::{Fate, Mapped};
use proptest::{prelude::*, sample::Index};
use std::ops::Range;

fn find(text: &str, word: &str) -> Range<usize> {
    text.find(word).map(|at| at..at + word.len()).unwrap()
}

fn follow<'a>(old: &str, new: &'a str, quote: &str) -> (Fate, &'a str) {
    let Mapped { fate, span } = diff(old, new).alignment.map(find(old, quote));
    (fate, &new[span])
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_word_is_followed_across_a_move_and_a_rewrap(
        sections in sections(), from: Index, to: Index, which: Index, width in width(),
    ) {
        let (old, new) = (write(&sections.concat(), 60), write(&relocate(&sections, from, to).concat(), width));
        let mark = format!("mark{}", which.index(sections.len()));
        let map = |new: &str| diff(&old, new).alignment.map(find(&old, &mark));
        prop_assert_eq!(map(&new), Mapped { fate: Fate::Kept, span: find(&new, &mark) });
        let reworded = new.replace(&mark, "fresh");
        prop_assert_eq!(map(&reworded), Mapped { fate: Fate::Changed, span: find(&reworded, "fresh") });
        prop_assert_eq!(map(&new.replace(&format!("{mark} "), "").replace(&format!(" {mark}"), "")
            .replace(&format!("{mark}\n"), "")).fate, Fate::Gone);
    }

    #[test]
    fn each_of_identical_lines_follows_itself(count in 2..9usize, which: Index, end in "\n|\n\n", sign in "(- )?") {
        let (mut lines, which) = (vec![format!("{sign}Run the tests{end}"); count], which.index(count));
        let old = lines.concat();
        lines[which] = format!("{sign}Run the slow tests{end}");
        let diff = diff(&old, &lines.concat());
        for n in 0..count {
            let line = n * end.len()..n * end.len() + 1;
            let fate = if n == which { Fate::Changed } else { Fate::Kept };
            let mapped = diff.alignment.map(diff.alignment.old.span(line.clone()));
            prop_assert_eq!(mapped, Mapped { fate, span: diff.alignment.new.span(line) });
        }
    }

    #[test]
    fn any_span_maps_to_a_slice_and_a_kept_line_keeps_its_letters((old, new) in revision(), a: Index, b: Index) {
        let alignment = diff(&old, &new).alignment;
        let [a, b] = [a, b].map(|at| old.floor_char_boundary(at.index(old.len() + 1)));
        prop_assert!(new.get(alignment.map(a.min(b)..a.max(b)).span).is_some());
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        for line in 0..alignment.old.line_count() {
            let Mapped { fate, span } = alignment.map(alignment.old.span(line..line + 1));
            prop_assert!(fate != Fate::Kept || letters(&new[span]) == letters(alignment.old.line(line)), "{}", line);
        }
    }
}

#[test]
fn a_rewrapped_paragraph_is_kept_on_its_new_lines() {
    let (old, new) = ("Top.\n\none two three\nfour five\n", "Top.\n\none two\nthree four\nfive\n");
    assert_eq!(follow(old, new, "one two three\nfour five"), (Fate::Kept, "one two\nthree four\nfive"));
}

#[test]
fn words_are_followed_within_a_huge_edited_paragraph() {
    let old: String = (0..2_000).map(|n| format!("step s{n}x of the work\n")).collect();
    let new = old.replace("s7x", "first of all").replace("s1990x", "last");
    assert_eq!(follow(&old, &new, "s900x of"), (Fate::Kept, "s900x of"));
    assert_eq!(follow(&old, &new, "step s1990x of"), (Fate::Changed, "step last of"));
}

#[test]
fn a_deleted_item_is_gone_from_where_it_stood() {
    let (old, new) = ("- one\n- two\n- three\n", "- one\n- three\n");
    let mapped = diff(old, new).alignment.map(find(old, "- two"));
    assert_eq!((mapped.fate, parse(new).lines_of(&mapped.span)), (Fate::Gone, 0..1));
}

#[test]
fn an_item_put_inside_a_span_changes_it() {
    let new = "- one\n- extra\n- two\n";
    assert_eq!(follow("- one\n- two\n", new, "- one\n- two"), (Fate::Changed, new.trim_end()));
}
