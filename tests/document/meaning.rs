//! Nothing that changes meaning is hidden.

use crate::generate::{junk, plan, plan_with_a_table, respaced, revision};
use crate::support::{diff, parse, seeded};
use planx::document::clean;
use planx::document::diff::{Diff, LineKind, Side};
use proptest::prelude::*;
use pulldown_cmark::{Event, Tag, TagEnd};

fn by_a_second_parser(text: &str) -> String {
    let mut options = markdown::Options::gfm();
    options.parse.constructs.gfm_autolink_literal = false;
    options.compile.allow_dangerous_html = true;
    as_shown(&markdown::to_html_with_options(text, &options).unwrap())
}

/// The parser's own reading, with each run of text in one piece.
fn by_the_same_parser(text: &str) -> String {
    let (document, mut html) = (parse(text), String::new());
    for (event, _) in document.events() {
        html += &match event {
            Event::Text(text) | Event::Html(text) => text.into_string(),
            Event::SoftBreak => "\n".into(),
            Event::HardBreak => "<br />".into(),
            Event::Start(Tag::Paragraph) => "<p>".into(),
            Event::End(TagEnd::Paragraph) => "</p>\n".into(),
            Event::Start(Tag::CodeBlock(kind)) => format!("<pre>{kind:?}"),
            Event::End(TagEnd::CodeBlock) => "</pre>".into(),
            Event::Code(text) | Event::InlineHtml(text) => format!("<code>{text}</code>"),
            Event::Start(Tag::Link { dest_url, title, .. }) => format!("<a {dest_url} {title}>"),
            Event::Start(Tag::Emphasis | Tag::Strong)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {
                format!("<{event:?}>")
            }
            block => format!(" <{block:?}> "),
        };
    }
    as_shown(&html)
}

/// HTML without the white space that a browser would not show. Whether a list is tight or loose is only spacing, so a
/// paragraph's tags count as a boundary and no more.
fn as_shown(html: &str) -> String {
    let mut out = String::new();
    for piece in html.split_inclusive("</pre>") {
        let (prose, code) = piece.split_once("<pre>").unwrap_or((piece, ""));
        let prose = prose.replace("</p>\n<p>", "¶").replace("<p>", " ").replace("</p>", " ");
        let mut prose = prose.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        for tag in ["¶", "<li>", "</li>", "<ul>", "<ol>", "<br />", "<blockquote>", "<table>"] {
            prose = prose.replace(&format!(" {tag}"), tag).replace(&format!("{tag} "), tag);
        }
        // Beside a Japanese character, a line break is not a space.
        let chars: Vec<char> = prose.chars().collect();
        let japanese = |at: usize| chars.get(at).is_some_and(|c| ('\u{3000}'..='\u{9fff}').contains(c));
        let idle = |at: usize| chars[at] == ' ' && (japanese(at.wrapping_sub(1)) || japanese(at + 1));
        out.extend((0..chars.len()).filter(|&at| !idle(at)).map(|at| chars[at]));
        out.push_str(code);
    }
    out
}

/// The texts as they would be stored, if they differ and the diff shows nothing.
fn passed_over(old: &str, new: &str) -> Option<(String, String)> {
    clean(old).ok().zip(clean(new).ok()).filter(|(old, new)| old != new && diff(old, new).is_empty())
}

/// The letters and digits of a side that are not marked on a row shown as a change.
fn unmarked(diff: &Diff, side: Side, kind: LineKind) -> Vec<char> {
    let shown = |line| diff.lines.iter().any(|row| row.kind == kind && row.line(side) == Some(line));
    let segments = (0..diff.document(side).line_count())
        .flat_map(|line| diff.segments(side, line).into_iter().filter(move |(_, marked)| !(*marked && shown(line))));
    let mut letters: Vec<_> = segments.flat_map(|(text, _)| text.chars()).filter(|c| c.is_alphanumeric()).collect();
    if !diff.alignment.moves.is_empty() {
        letters.sort_unstable();
    }
    letters
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4 * seeded().cases, ..seeded() })]

    #[test]
    fn an_empty_diff_means_the_same_page_to_another_renderer((old, new) in respaced(plan())) {
        if let Some((old, new)) = passed_over(&old, &new) {
            prop_assert_eq!(by_a_second_parser(&old), by_a_second_parser(&new));
        }
    }

    #[test]
    fn an_empty_diff_means_the_same_table_to_another_renderer((old, new) in respaced(plan_with_a_table())) {
        if let Some((old, new)) = passed_over(&old, &new) {
            prop_assert_eq!(by_a_second_parser(&old), by_a_second_parser(&new));
        }
    }

    /// Renderers disagree about junk, even about one text, so here the parser is held to its own reading.
    #[test]
    fn an_empty_diff_of_junk_means_the_same_page((old, new) in respaced(junk())) {
        if let Some((old, new)) = passed_over(&old, &new) {
            prop_assert_eq!(by_the_same_parser(&old), by_the_same_parser(&new));
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_word_is_on_both_sides_or_marked((old, new) in revision()) {
        let diff = diff(&old, &new);
        prop_assert_eq!(unmarked(&diff, Side::Old, LineKind::Del), unmarked(&diff, Side::New, LineKind::Add));
        prop_assert_eq!(diff.is_empty(), !diff.lines.iter().any(|row| row.is_change()));
    }

    #[test]
    fn rows_hold_each_new_line_once_in_order((old, new) in revision()) {
        let diff = diff(&old, &new);
        let lines: Vec<_> = diff.lines.iter().filter_map(|row| row.line(Side::New)).collect();
        prop_assert_eq!(lines, Vec::from_iter(0..new.split_inclusive('\n').count()));
        let mut deleted = diff.lines.iter().filter(|row| row.kind == LineKind::Del).map(|row| row.line(Side::Old));
        let mut seen = std::collections::HashSet::new();
        prop_assert!(deleted.all(|line| seen.insert(line)));
    }

    #[test]
    fn segments_spell_their_line((old, new) in revision()) {
        let diff = diff(&old, &new);
        for (side, line) in diff.lines.iter().filter_map(|row| row.source()) {
            let spelled: String = diff.segments(side, line).into_iter().map(|(text, _)| text).collect();
            prop_assert_eq!(spelled, diff.document(side).line(line));
        }
    }
}
