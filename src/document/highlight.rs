//! Which parts of a code block are keywords, names, literals and comments.

use super::{CodeBlock, Document};
use rustc_hash::FxHashMap;
use std::{cell::RefCell, ops::Range};
use synoptic::{Highlighter, TokOpt};

/// A larger block is left plain.
const MAX_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Comment,
    Keyword,
    Literal,
    Name,
}

/// The highlighter knows languages by file extension, and a fence names them in full.
fn extension(language: &str) -> &str {
    match language {
        "rust" => "rs",
        "python" | "python3" => "py",
        "ruby" => "rb",
        "golang" => "go",
        "javascript" | "jsx" | "mjs" => "js",
        "typescript" | "tsx" => "ts",
        "c++" => "cpp",
        "csharp" | "c#" => "cs",
        "kotlin" => "kt",
        "markdown" => "md",
        "bash" | "shell" | "zsh" | "console" => "sh",
        "jsonc" | "jsonl" => "json",
        other => other,
    }
}

fn class_of(token: &str) -> Option<Class> {
    match token {
        "comment" => Some(Class::Comment),
        "keyword" | "heading" | "tag" => Some(Class::Keyword),
        "string" | "digit" | "boolean" | "character" => Some(Class::Literal),
        "function" | "struct" | "type" | "macro" | "key" | "table" => Some(Class::Name),
        _ => None,
    }
}

/// For each line of the block, its classified parts as ranges within the line.
pub fn classes(document: &Document, block: &CodeBlock) -> Vec<Vec<(Range<usize>, Class)>> {
    // A new highlighter must work out its regular expressions' states again, which takes longer than a block does.
    thread_local!(static WARM: RefCell<FxHashMap<String, Option<Highlighter>>> = RefCell::default());
    if document.span(block.lines.clone()).len() > MAX_BYTES {
        return Vec::new();
    }
    let lines: Vec<String> = block.lines.clone().map(|line| document.line(line).into()).collect();
    let highlighted = crate::panics::contain(|| {
        WARM.with_borrow_mut(|warm| {
            let entry = warm.entry(extension(&block.language).into());
            let highlighter = entry.or_insert_with_key(|kind| synoptic::from_extension(kind, 1)).as_mut()?;
            Some(highlight(highlighter, &lines))
        })
    });
    highlighted.flatten().unwrap_or_default()
}

fn highlight(highlighter: &mut Highlighter, lines: &[String]) -> Vec<Vec<(Range<usize>, Class)>> {
    highlighter.run(lines);
    let classify = |(n, line): (usize, &String)| {
        let mut at = 0;
        let part = |token: TokOpt| {
            let (TokOpt::Some(text, _) | TokOpt::None(text)) = &token;
            at += text.len();
            if let TokOpt::Some(_, name) = &token { Some((at - text.len()..at, class_of(name)?)) } else { None }
        };
        highlighter.line(n, line).into_iter().filter_map(part).collect()
    };
    lines.iter().enumerate().map(classify).collect()
}
