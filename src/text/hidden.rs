//! Finding the characters that a terminal would obey, reorder text by, or not draw.
//!
//! Joiners and variation selectors are not drawn either, but emoji and some scripts are spelt with them. One is left
//! alone only where it can change how its neighbours look, and never two in a row, so they cannot spell a message.

use icu_properties::props::{DefaultIgnorableCodePoint, Emoji, ExtendedPictographic, JoiningType};
use icu_properties::{CodePointMapData, CodePointSetData};
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const TEXT_STYLE: char = '\u{fe0e}';
const EMOJI_STYLE: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';
const BLACK_FLAG: char = '\u{1f3f4}';
/// The combining class of the sign that takes away a consonant's vowel in the scripts of India.
const VIRAMA: u8 = 9;

/// After a black flag, these make the flags of England, Scotland and Wales. Other tags can spell anything.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Whether a character has no shape of its own. Line ends and tabs do.
pub fn is_invisible(c: char) -> bool {
    match c {
        '\n' | '\t' | ' '..='~' => false,
        '\0'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{fff9}'..='\u{fffb}' => true,
        _ => CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c),
    }
}

/// What is shown in place of a hidden character.
pub fn mark(c: char) -> String {
    match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).map(String::from).unwrap_or_default(),
        '\x7f' => "␡".into(),
        _ => format!("<U+{:04X}>", c as u32),
    }
}

/// The characters of `text` that need a mark, each with its byte offset.
pub fn hidden_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut flag_end = 0;
    text.char_indices().filter(move |&(at, c)| {
        if !is_invisible(c) || at < flag_end {
            return false;
        }
        let before = &text[..at];
        if before.ends_with(BLACK_FLAG)
            && let Some(tags) = FLAG_TAGS.iter().find(|&tags| text[at..].starts_with(tags))
        {
            flag_end = at + tags.len();
            return false;
        }
        let next = text[at + c.len_utf8()..].chars().next().filter(|&next| !is_invisible(next));
        !is_spelling(before, c, next)
    })
}

/// Whether an invisible character is part of an emoji or a word. `next` is the character after it, if that is visible.
fn is_spelling(before: &str, c: char, next: Option<char>) -> bool {
    if c == JOINER && joins_emoji(before, next) {
        return true;
    }
    let Some(previous) = before.chars().next_back().filter(|&previous| !is_invisible(previous)) else {
        return false;
    };
    match c {
        TEXT_STYLE | EMOJI_STYLE => is_emoji(previous) && (!previous.is_ascii() || next == Some(KEYCAP)),
        JOINER | NON_JOINER => shapes_letters(previous, next),
        // Mongolian's own selectors, after one of its letters.
        '\u{180b}'..='\u{180d}' | '\u{180f}' => ('\u{1820}'..='\u{18aa}').contains(&previous),
        _ => false,
    }
}

fn is_emoji(c: char) -> bool {
    CodePointSetData::new::<Emoji>().contains(c)
}

fn joins_emoji(before: &str, next: Option<char>) -> bool {
    let previous = before.strip_suffix(EMOJI_STYLE).unwrap_or(before).chars().next_back();
    previous.is_some_and(|c| !c.is_ascii() && is_emoji(c))
        && next.is_some_and(|c| CodePointSetData::new::<ExtendedPictographic>().contains(c))
}

/// Whether a joiner or non-joiner here chooses the form of a letter, as in Persian, Hindi or Sinhala.
fn shapes_letters(previous: char, next: Option<char>) -> bool {
    let is_cursive = |c: char| {
        let joining = CodePointMapData::<JoiningType>::new().get(c);
        joining != JoiningType::NonJoining && joining != JoiningType::Transparent
    };
    if is_cursive(previous) || canonical_combining_class(previous) == VIRAMA {
        return true;
    }
    if is_combining_mark(previous) {
        return next.is_some_and(is_cursive);
    }
    !previous.is_ascii() && previous.is_alphabetic() && next.is_some_and(is_combining_mark)
}
