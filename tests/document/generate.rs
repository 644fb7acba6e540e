//! Generators: plans that can be written out at any width, junk, and small edits to either.

use proptest::{collection::vec, prelude::*, sample::Index, sample::select};

const WORDS: &[&str] = &[
    "the",
    "the",
    "a",
    "cache",
    "retry",
    "limit",
    "token",
    "clock",
    "test",
    "it,",
    "done.",
    "naïve",
    "확인",
    "**never**",
    "*once*",
    "`run()`",
    "`a b`",
    "[docs](x.md)",
    "src/main.rs",
    "(v2)",
    "設定を読む",
    "再試行する。",
];

#[rustfmt::skip]
const SYNTAX: &[&str] = &[
    "\n", "\n", "\n", "\n\n", " ", " ", "  ", "    ", "\t", "- ", "- ", "1. ", "> ", ">", "# ", "```", "~~~", "`", "*",
    "**", "_", "|", "| a | b |\n|---|---|\n", "---", "===", "-", ":", "[ ] ", "[x] ", "[", "]", "(", ")", "[a]: b",
    "<div>", "<b ", "\\", "  \n", "a", "b", "word", "語", "é", "\u{301}", "\u{a0}", "👩‍💻", "\"", "&amp;",
];

#[derive(Debug, Clone)]
pub enum Part {
    /// Runs of words, with a hard break between runs.
    Paragraph(Vec<Vec<&'static str>>),
    List(&'static str, Vec<(Vec<&'static str>, Option<Part>)>),
    Quote(Vec<Part>),
    Table(Vec<[&'static str; 2]>),
    Fence(Vec<&'static str>),
    Heading(usize, Vec<&'static str>),
}

fn words() -> impl Strategy<Value = Vec<&'static str>> {
    vec(select(WORDS), 1..14)
}

/// Anything but a heading.
pub fn part() -> impl Strategy<Value = Part> {
    let code = select(&["let a = 1;", "    retry();", "", "}", "# not a heading", "- [ ] no task"][..]);
    let leaf = prop_oneof![
        4 => vec(words(), 1..3).prop_map(Part::Paragraph),
        1 => vec([select(WORDS), select(WORDS)], 1..4).prop_map(Part::Table),
        1 => vec(code, 0..5).prop_map(Part::Fence),
    ];
    leaf.prop_recursive(3, 8, 3, |inner| {
        let items = vec((words(), proptest::option::weighted(0.4, inner.clone())), 1..4);
        prop_oneof![
            3 => (select(&["- ", "1. ", "- [ ] ", "* [x] "][..]), items).prop_map(|(sign, items)| Part::List(sign, items)),
            1 => vec(inner, 1..3).prop_map(Part::Quote),
        ]
    })
}

pub fn parts() -> impl Strategy<Value = Vec<Part>> {
    vec(prop_oneof![4 => part(), 1 => (1..4usize, words()).prop_map(|(n, words)| Part::Heading(n, words))], 1..7)
}

fn wrap(words: &[&str], width: usize) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for word in words.iter().flat_map(|word| word.split(' ')) {
        if column > 0 && column + word.len() > width {
            text.push('\n');
            column = 0;
        } else if column > 0 {
            text.push(' ');
        }
        text.push_str(word);
        column += word.len() + 1;
    }
    text
}

fn prefixed(text: &str, first: &str, rest: &str) -> String {
    let line = |(n, line): (usize, &str)| match (if n == 0 { first } else { rest }, line) {
        (prefix, "") => prefix.trim_end().into(),
        (prefix, line) => format!("{prefix}{line}"),
    };
    text.lines().enumerate().map(line).collect::<Vec<_>>().join("\n")
}

impl Part {
    fn write(&self, width: usize) -> String {
        match self {
            Part::Paragraph(runs) => runs.iter().map(|run| wrap(run, width)).collect::<Vec<_>>().join("  \n"),
            Part::List(sign, items) => {
                let item = |(words, child): &(Vec<&str>, Option<Part>)| {
                    let child = child.as_ref().map_or(String::new(), |child| format!("\n\n{}", child.write(width)));
                    prefixed(&(wrap(words, width) + &child), sign, if *sign == "1. " { "   " } else { "  " })
                };
                items.iter().map(item).collect::<Vec<_>>().join("\n")
            }
            Part::Quote(parts) => prefixed(&write(parts, width), "> ", "> "),
            Part::Table(rows) => {
                let pad = width / 4;
                let mut rows: Vec<_> = rows.iter().map(|[a, b]| format!("| {a:pad$} | {b:pad$} |")).collect();
                rows.insert(1, format!("|{0}|{0}|", "-".repeat(pad + 2)));
                rows.join("\n")
            }
            Part::Fence(lines) => [&["```rust"], &lines[..], &["```"]].concat().join("\n"),
            Part::Heading(level, words) => format!("{} {}", "#".repeat(*level), words.join(" ")),
        }
    }
}

pub fn write(parts: &[Part], width: usize) -> String {
    parts.iter().map(|part| part.write(width)).collect::<Vec<_>>().join("\n\n") + "\n"
}

pub fn width() -> impl Strategy<Value = usize> {
    8..90usize
}

/// Sections that can be told apart, each ending in a paragraph that holds the word `mark<n>`.
pub fn sections() -> impl Strategy<Value = Vec<Vec<Part>>> {
    const NAMES: [(&str, &str); 5] =
        [("Goal", "mark0"), ("Design", "mark1"), ("Steps", "mark2"), ("Risks", "mark3"), ("Tests", "mark4")];
    vec((vec(part(), 0..3), words(), words()), 2..=NAMES.len()).prop_map(|bodies| {
        let section = |((body, before, after), (name, mark))| {
            let last = Part::Paragraph(vec![[before, vec![mark], after].concat()]);
            [vec![Part::Heading(2, vec![name])], body, vec![last]].concat()
        };
        bodies.into_iter().zip(NAMES).map(section).collect()
    })
}

/// Takes one item out, and puts it back somewhere else.
pub fn relocate<T: Clone>(items: &[T], from: Index, to: Index) -> Vec<T> {
    let (mut items, from) = (items.to_vec(), from.index(items.len()));
    let item = items.remove(from);
    let to = to.index(items.len());
    items.insert(to + usize::from(to >= from), item);
    items
}

pub fn plan() -> impl Strategy<Value = String> {
    (parts(), width()).prop_map(|(parts, width)| write(&parts, width))
}

/// A table between other blocks, perhaps in a list or a quote.
pub fn plan_with_a_table() -> impl Strategy<Value = String> {
    let cell = || select(&["a", "語", "`a b`"][..]);
    let neighbour = || {
        let parts = vec![
            Part::Paragraph(vec![vec!["a"]]),
            Part::Table(vec![["a", "a"]]),
            Part::Fence(vec![]),
            Part::Heading(2, vec!["a"]),
            Part::List("- ", vec![(vec!["a"], None)]),
        ];
        proptest::option::weighted(0.4, select(parts))
    };
    let table = vec([cell(), cell()], 1..3).prop_map(Part::Table).prop_recursive(2, 2, 1, |inner| {
        let sign = select(&["- ", "1. ", "- [ ] "][..]);
        prop_oneof![
            (sign, inner.clone()).prop_map(|(sign, inner)| Part::List(sign, vec![(vec!["a"], Some(inner))])),
            inner.prop_map(|inner| Part::Quote(vec![inner])),
        ]
    });
    (neighbour(), table, neighbour()).prop_map(|(before, table, after)| {
        let parts: Vec<Part> = [before, Some(table), after].into_iter().flatten().collect();
        write(&parts, 8)
    })
}

pub fn junk() -> impl Strategy<Value = String> {
    vec(select(SYNTAX), 0..24).prop_map(|pieces| pieces.concat() + "\n")
}

fn markdown() -> impl Strategy<Value = String> {
    prop_oneof![plan(), junk()]
}

pub fn any_text() -> impl Strategy<Value = String> {
    let odd = prop_oneof![4 => select(SYNTAX), 1 => select(&["\r", "\r\n", "\u{b}", "\u{c}", "\u{feff}"][..])];
    prop_oneof![2 => markdown(), 2 => vec(odd, 0..30).prop_map(|pieces| pieces.concat()), 1 => any::<String>()]
}

/// A text, and the same text with other white space in a place or two: the edits most easily hidden.
pub fn respaced(text: impl Strategy<Value = String>) -> impl Strategy<Value = (String, String)> {
    let space = select(&["", "", " ", "  ", "    ", "\t", "\n", "\n\n", "\n  ", "  \n"][..]);
    (text, vec((any::<Index>(), space, 0..3usize), 1..3)).prop_map(|(old, edits)| {
        let mut new = old.clone();
        for (at, space, cut) in edits {
            let places: Vec<_> = new.match_indices(|c: char| !c.is_alphanumeric()).map(|(at, _)| at).collect();
            let at = if places.is_empty() { 0 } else { *at.get(&places) };
            let cut = new[at..].bytes().take(cut).take_while(u8::is_ascii_whitespace).count();
            new.replace_range(at..at + cut, space);
        }
        (old, new)
    })
}

pub fn revision() -> impl Strategy<Value = (String, String)> {
    let piece = prop_oneof![select(WORDS), select(SYNTAX)];
    let edits = vec((any::<Index>(), 0..40usize, piece), 0..4);
    let edited = (any_text(), edits, any::<Option<[Index; 2]>>()).prop_map(|(old, edits, shift)| {
        let lines: Vec<_> = old.split_inclusive('\n').collect();
        let shift = shift.filter(|_| lines.len() > 1);
        let mut new = shift.map_or(old.clone(), |[from, to]| relocate(&lines, from, to).concat());
        for (at, cut, piece) in edits {
            let at = new.floor_char_boundary(at.index(new.len() + 1));
            new.replace_range(at..new.floor_char_boundary(at + cut), piece);
        }
        (old, new)
    });
    let shuffled = (parts(), parts()).prop_flat_map(|(a, b)| {
        let new = Just([&a[1..], &b[..]].concat()).prop_shuffle();
        (Just(write(&a, 40)), new.prop_map(|parts| write(&parts, 30)))
    });
    prop_oneof![3 => edited, 2 => shuffled, 1 => respaced(markdown()), 1 => (any_text(), any_text())]
}
