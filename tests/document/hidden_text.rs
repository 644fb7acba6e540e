//! Characters with no shape are marked, unless an emoji or a word is spelt with them.

use crate::support::seeded;
use planx::text::{is_invisible, visible};
use proptest::{collection::vec, prelude::*, sample::select};

#[test]
fn emoji_and_scripts_that_need_joiners_read_normally() {
    for text in [
        "⚠\u{fe0f} ✔\u{fe0e} 1\u{fe0f}\u{20e3} #\u{fe0f}\u{20e3}",
        "👩\u{200d}💻 👩🏽\u{200d}🚀 👨\u{200d}👩\u{200d}👧",
        "❤\u{fe0f}\u{200d}🔥 🏳\u{fe0f}\u{200d}⚧\u{fe0f} 🤷\u{200d}♀\u{fe0f}",
        "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
        "می\u{200c}خواهم کار\u{200c}ها ه\u{200d}.",
        "क्\u{200d}ष क्\u{200c}ष ශ්\u{200d}රී അവന്\u{200d} র\u{200d}্যাব",
        "ᠭ\u{180b}ᠠ",
    ] {
        assert_eq!(visible(text), text);
    }
}

#[test]
fn the_same_characters_are_marked_anywhere_else() {
    for (text, shown) in [
        ("a\u{fe0f}b\u{fe03}", "a<U+FE0F>b<U+FE03>"),
        ("1\u{fe0f}2\u{200d}👩", "1<U+FE0F>2<U+200D>👩"),
        ("a\u{200c}b\u{200d}c", "a<U+200C>b<U+200D>c"),
        ("語\u{200d}語", "語<U+200D>語"),
        ("a\u{34f}\u{115f}\u{1160}\u{ffa0}\u{180b}", "a<U+034F><U+115F><U+1160><U+FFA0><U+180B>"),
        ("⚠\u{fe0f}\u{fe0e}\u{fe0f}", "⚠\u{fe0f}<U+FE0E><U+FE0F>"),
        ("👩\u{200d}\u{200d}💻", "👩<U+200D><U+200D>💻"),
        ("می\u{200c}\u{200d}خ", "می\u{200c}<U+200D>خ"),
        ("🏴\u{e0072}\u{e006d}\u{e007f}", "🏴<U+E0072><U+E006D><U+E007F>"),
    ] {
        assert_eq!(visible(text), shown);
    }
}

const PIECES: &[char] = &[
    'a',
    '1',
    ' ',
    '❤',
    '👩',
    'ی',
    'क',
    '\u{94d}',
    '\u{20e3}',
    '\u{200c}',
    '\u{200d}',
    '\u{fe0e}',
    '\u{fe0f}',
    '\u{fe01}',
    '\u{34f}',
    '\u{180b}',
    '\u{e0067}',
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn unmarked_characters_never_form_a_run(pieces in vec(select(PIECES), 0..40)) {
        let text = String::from_iter(pieces);
        let shown = visible(&text);
        for run in shown.split(|c| !is_invisible(c)) {
            prop_assert!(run.chars().count() <= 1 || run == "\u{fe0f}\u{200d}", "{:?}", shown);
        }
        prop_assert_eq!(visible(&shown), &*shown);
    }
}
