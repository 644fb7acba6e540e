//! Which parts of a code block are keywords, names, literals and comments.

use super::{CodeBlock, Document};
use std::ops::Range;
use synoptic::TokOpt;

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
    let is_small = document.span(block.lines.clone()).len() <= MAX_BYTES;
    let Some(mut highlighter) = synoptic::from_extension(extension(&block.language), 1).filter(|_| is_small) else {
        return Vec::new();
    };
    let lines: Vec<String> = block.lines.clone().map(|line| document.line(line).into()).collect();
    highlighter.run(&lines);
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
