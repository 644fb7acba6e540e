//! Replace in the browser: the rendered text is the old one with the selection replaced.

use planx::document::diff::Diff;
use planx::document::{Document, removable_span, replace_words};
use planx::review::DiffView;
use planx::web::{Node, Pictures, render};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use std::ops::Range;
use std::sync::Arc;

/// Stands for the edge of a paragraph, an item or a cell.
const EDGE: char = '¶';

/// Each character that the page draws, with the bytes that selecting it selects.
type Drawn = Vec<(char, Option<Range<usize>>)>;

fn read(node: &Node, text: &str, drawn: &mut Drawn) {
    match node {
        Node::Text(words) => drawn.extend(words.chars().map(|character| (character, None))),
        Node::Bytes(from, to) => {
            for (offset, character) in text[*from..*to].char_indices() {
                drawn.push((character, Some(from + offset..from + offset + character.len_utf8())));
            }
        }
        Node::Element(element) => {
            let is_block = ["p", "li", "td", "th", "h2", "pre"].contains(&element.tag);
            if is_block {
                drawn.push((EDGE, None));
            }
            for child in &element.children {
                read(child, text, drawn);
            }
            if is_block {
                drawn.push((EDGE, None));
            }
        }
    }
}

fn draw(text: &str) -> Drawn {
    let document = Arc::new(Document::parse(text.into()));
    let diff_view = DiffView::new(Diff::between(document.clone(), document));
    let mut drawn = Vec::new();
    for node in render(&diff_view, &Pictures { image: &|_| None, diagram: &|_, _| None }) {
        read(&node, text, &mut drawn);
    }
    drawn
}

fn characters(drawn: &[(char, Option<Range<usize>>)]) -> String {
    drawn.iter().map(|(character, _)| character).collect()
}

/// The words of each block that has any.
fn blocks(shown: &str) -> Vec<Vec<&str>> {
    let words = shown.split(EDGE).map(|block| block.split_whitespace().collect::<Vec<_>>());
    words.filter(|words| !words.is_empty()).collect()
}

fn replaced(text: &str, span: Range<usize>, typed: &str) -> String {
    let splice = replace_words(&Document::parse(text.into()), &span, typed)
        .unwrap_or_else(|error| panic!("{error}: {typed:?} for {span:?} of {text:?}"));
    [&text[..splice.span.start], &splice.text, &text[splice.span.end..]].concat()
}

/// A text, and where its one line of inline Markdown is.
fn text_with_markup() -> impl Strategy<Value = (String, Range<usize>)> {
    let parts = select(vec![
        "cap",
        "naïve 확인",
        "**bold words**",
        "*one, two*",
        "_low key_",
        "~~old way~~",
        "`a_b c`",
        "``x ` y``",
        "[the guide](docs/a.md)",
        "[**big** `one`](b)",
        "**all `of` it**",
        "2 * 3",
        "a\\*b",
        "(so).",
    ]);
    let frames = select(vec![
        ("Before.\n\n", "\n\nAfter.\n"),
        ("## ", "\n\nAfter.\n"),
        ("- one\n- ", "\n- three\n"),
        ("> first\n> ", "\n> last\n"),
        ("| a | b |\n|---|---|\n| ", " | last |\n"),
    ]);
    (prop::collection::vec(parts, 1..5), frames).prop_map(|(parts, (before, after))| {
        let line = parts.join(" ");
        (format!("{before}{line}{after}"), before.len()..before.len() + line.len())
    })
}

fn typed_words() -> impl Strategy<Value = String> {
    let parts =
        select(vec!["new", "é", " ", "|", "*", "**", "`", "_", "[", "](x)", "<b>", "&amp;", "\\", "# ", "1. ", ","]);
    prop::collection::vec(parts, 0..4).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_rendered_text_is_the_old_with_the_selection_replaced(
        (text, line) in text_with_markup(),
        ends in any::<[Index; 2]>(),
        typed in typed_words(),
    ) {
        let drawn = draw(&text);
        let is_in_line = |index: &usize| drawn[*index].1.as_ref().is_some_and(|span| line.contains(&span.start));
        let selectable: Vec<usize> = (0..drawn.len()).filter(is_in_line).collect();
        let mut ends = ends.map(|end| *end.get(&selectable));
        ends.sort();
        let [first, last] = ends;
        let span = drawn[first].1.clone().unwrap().start..drawn[last].1.clone().unwrap().end;

        let result = replaced(&text, span, &typed);
        let expected = characters(&drawn[..first]) + &typed + &characters(&drawn[last + 1..]);
        let shown = characters(&draw(&result));
        prop_assert_eq!(blocks(&shown), blocks(&expected), "{:?}", result);
    }
}

#[test]
fn markup_that_can_stay_does() {
    for (text, selected, typed, expected) in [
        ("and **refuse the** rest\n", "and **refuse", "or drop", "or drop **the** rest\n"),
        ("run `cargo test` now\n", "test` now", "bench", "run `cargo bench`\n"),
        ("see [the guide](a.md) first\n", "guide](a.md) first", "manual", "see [the manual](a.md)\n"),
        ("see [it](a.md) first\n", "see [it](a.md) first", "see it last", "see [it](a.md) last\n"),
        ("| a |\n|---|\n| one |\n", "one", "x|y, z.", "| a |\n|---|\n| x\\|y, z. |\n"),
        ("one two\n", "two", "snake_case (2 * 3)", "one snake_case (2 * 3)\n"),
    ] {
        let start = text.find(selected).unwrap();
        assert_eq!(replaced(text, start..start + selected.len(), typed), expected);
    }
}

#[test]
fn a_strike_out_leaves_no_half_of_any_markup() {
    for (text, selected, struck) in [
        ("and **refuse it** now\n", "and **refuse", "and **refuse it**"),
        ("and ***refuse*** now\n", "refuse", "***refuse***"),
        ("and **refuse it** now\n", "refuse", "refuse "),
        ("run `cargo test` now\n", "test", " test"),
        ("see [the guide](a.md) first\n", "guide](a.md) first", "[the guide](a.md) first"),
        ("and **do refuse it** now\n", "refuse", "refuse"),
    ] {
        let start = text.find(selected).unwrap();
        assert_eq!(&text[removable_span(&Document::parse(text.into()), start..start + selected.len())], struck);
    }
}
