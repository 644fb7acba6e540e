//! Decoding a file and reading its structure.

use crate::generate::{any_text, parts, write};
use crate::support::{parse, seeded};
use planx::document::{Document, MAX_PLAN_BYTES, cell_ends, clean, decode, inline_styles};
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn decoding_twice_is_decoding_once(bytes in prop_oneof![any_text().prop_map(String::into_bytes), any::<Vec<u8>>()]) {
        if let Ok(text) = decode(&bytes) {
            prop_assert_eq!(&clean(&text).unwrap(), &text);
            prop_assert_eq!(decode(text.as_bytes()).unwrap(), text);
        }
    }

    /// A long text is parsed in pieces of 32 KiB. The padding puts the first cut somewhere among the parts.
    #[test]
    fn a_long_text_reads_like_a_short_one(parts in parts(), cut: proptest::sample::Index) {
        let body = write(&parts, 30);
        let structure = |padding: usize| {
            let document = parse(&format!("```\n{}\n```\n{body}", "x".repeat(padding)));
            let blocks = (0..document.line_count()).map(|line| document.block_at(line));
            format!("{:?}", (Vec::from_iter(blocks), &document.headings, &document.code, &document.tables))
        };
        prop_assert_eq!(structure((32 << 10) - 9 - cut.index(body.len())), structure(0));
    }

    #[test]
    fn styles_and_cells_lie_within_their_text(text in any_text()) {
        let document = parse(&text);
        prop_assert!(!document.title().contains('\n'));
        for line in 0..document.line_count() {
            let Some(block) = document.block_at(line) else {
                prop_assert!(!document.line(line).contains(char::is_alphanumeric));
                continue;
            };
            for (span, _) in inline_styles(&document, block.lines()) {
                prop_assert!(text.get(span).is_some());
            }
        }
        for table in &document.tables {
            for (line, ends) in table.clone().zip(cell_ends(&document, table.clone())) {
                prop_assert!(ends.is_sorted() && ends.iter().all(|&end| document.line(line).is_char_boundary(end)));
            }
        }
    }
}

#[test]
fn every_encoding_gives_the_clean_text() {
    let text = "# Café\n\none  \ntwo\n";
    let with_mark = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| with_mark.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let saved = [text.replace('\n', "\r\n"), text.replace('\n', "\r"), text.trim_end().into(), with_mark.clone()];
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(decode(&bytes).unwrap(), text);
    }
}

#[test]
fn what_is_no_plan_is_refused_with_its_cause() {
    let large = vec![b'a'; MAX_PLAN_BYTES + 1];
    let cases: [(&[u8], _); 5] =
        [(b"a\xff", "valid"), (b"a\0b\0", "valid"), (b"", "empty"), (b" \r\n\t\n", "empty"), (&large, "limit")];
    for (bytes, cause) in cases {
        assert!(decode(bytes).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn the_title_is_the_real_one() {
    for text in [
        "---\n# a comment\nowner: me\n---\n\n# The plan\n",
        "---\ntitle: \"The plan\"\n---\n\nWords.\n",
        "The plan\n========\n",
        "Here it is.\n\n# The *plan*\n",
        "## The plan\n\n## Steps\n",
        "The plan\n\nhas no title.\n",
    ] {
        assert_eq!(parse(text).title(), "The plan", "{text}");
    }
    assert!(parse("---\n# a comment\na: b\n---\n").headings.is_empty());
}

#[test]
fn a_longer_fence_holds_a_shorter_one() {
    let document = parse("````md\n```\n# x\n- [ ] y\n```\n````\n");
    assert!(document.headings.is_empty() && document.tasks.is_empty());
    let [code] = &document.code[..] else { panic!("{:?}", document.code) };
    assert_eq!((code.lines.clone(), code.language.as_str()), (1..5, "md"));
}

#[test]
fn deep_nesting_is_refused_except_in_code() {
    for sign in [">", "+ ", "> 1. "] {
        for text in [sign.repeat(100) + "x\n", sign.repeat(100) + "\n"] {
            assert!(Document::checked(format!("```\n{text}```\n")).is_ok());
            assert!(Document::checked(text).is_err(), "{sign}");
        }
        assert!(Document::checked(sign.repeat(10) + "x\n").is_ok());
    }
}
