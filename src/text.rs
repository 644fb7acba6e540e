//! Showing other people's text safely: nothing in it may move the cursor or hide itself.

mod hidden;

pub use hidden::{hidden_characters, is_invisible, mark};

use std::borrow::Cow;
use unicode_segmentation::UnicodeSegmentation;

/// None if no character is hidden.
fn replace_hidden(text: &str, replacement: impl Fn(char) -> String) -> Option<String> {
    let mut replaced = String::new();
    let mut from = 0;
    for (at, c) in hidden_characters(text) {
        replaced.push_str(&text[from..at]);
        replaced.push_str(&replacement(c));
        from = at + c.len_utf8();
    }
    (from > 0).then(|| replaced + &text[from..])
}

/// `text` with every hidden character replaced by its mark.
pub fn visible(text: &str) -> Cow<'_, str> {
    replace_hidden(text, mark).map_or(Cow::Borrowed(text), Cow::Owned)
}

/// A visible, single line of at most `limit` characters as a reader counts them.
pub fn one_line(text: &str, limit: usize) -> String {
    let head = &text[..text.floor_char_boundary(limit.saturating_mul(16))];
    let line = visible(head).split_whitespace().collect::<Vec<_>>().join(" ");
    let mut ends = line.grapheme_indices(true).map(|(at, _)| at).skip(limit.saturating_sub(1));
    match (ends.next(), ends.next()) {
        (Some(cut), Some(_)) => format!("{}…", &line[..cut]),
        _ => line,
    }
}

/// `1 comment`, `2 comments`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// How long ago a time was, in its largest unit.
pub fn ago(time: jiff::Timestamp) -> String {
    match jiff::Timestamp::now().as_second() - time.as_second() {
        ..60 => "just now".into(),
        s @ ..3600 => format!("{}m ago", s / 60),
        s @ ..86_400 => format!("{}h ago", s / 3600),
        s @ ..5_184_000 => format!("{}d ago", s / 86_400),
        _ => time.strftime("%Y-%m-%d").to_string(),
    }
}

/// Words to look for, in any letter case and however the text is wrapped.
#[derive(Debug, Clone)]
pub struct Needle(regex::Regex);

impl Needle {
    pub fn new(typed: &str) -> Option<Needle> {
        let words: Vec<String> = typed.split_whitespace().map(regex::escape).collect();
        regex::Regex::new(&format!("(?i){}", words.join(r"\s+"))).ok().filter(|_| !words.is_empty()).map(Needle)
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    pub fn spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = std::ops::Range<usize>> + 'a {
        self.0.find_iter(text).map(|found| found.range())
    }

    /// The lines, counted from 0, on which a match starts.
    pub fn lines_in(&self, text: &str) -> Vec<usize> {
        let mut lines = Vec::new();
        let mut line = 0;
        let mut from = 0;
        for span in self.spans(text) {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[from..span.start]).count();
            from = span.start;
            lines.push(line);
        }
        lines.dedup();
        lines
    }
}

/// JSON on one line. The library leaves bidi and other invisible characters raw, for a terminal to obey.
pub fn safe_json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let escape = |c: char| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    let json = serde_json::to_string(value)?;
    Ok(replace_hidden(&json, escape).unwrap_or(json))
}

/// `text` in a fence that nothing inside it can close.
pub fn fenced(text: &str, language: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.strip_suffix('\n').unwrap_or(text))
}

/// SHA-256, in hex.
pub fn digest(bytes: &[u8]) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(bytes))
}

pub fn size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// The time between two moments, as `1:05`.
pub fn duration(from: jiff::Timestamp, to: jiff::Timestamp) -> String {
    let seconds = (to.as_millisecond() - from.as_millisecond()).max(0) / 1000;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// The name that a user most likely mistyped.
pub fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    similar::get_close_matches(typed, &names.collect::<Vec<_>>(), 1, 0.7).pop()
}
