//! Blocks whose white space may count for more than it seems to. They are compared exactly, like code.

/// The indent and quote marks that a line starts with.
pub fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', '>']).len()]
}

/// A stray CR ends a line for the parser alone, and a `>` that is out of line with the first line's can be text.
/// Renderers disagree on which rows of dashes make a table, on how wide a tab is beside a `>` or before a task's box,
/// and on a hard break straight after a box.
pub fn matters_in_prose(lines: &str, in_quote: bool) -> bool {
    let rest = lines.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
    let markers = &lines[..lines.len() - rest.len()];
    let is_bare_box = rest.starts_with('[')
        && rest
            .get(2..)
            .is_some_and(|after| after.starts_with("]  ") && after[1..].trim_start_matches(' ').starts_with('\n'));
    if markers.contains('\t') && (in_quote || markers.contains(" \t") && rest.starts_with('[')) || is_bare_box {
        return true;
    }
    let is_rule = |rest: &str| {
        let after = rest.trim_start_matches([' ', '\t', '>', '|', ':', '-']);
        rest[..rest.len() - after.len()].contains('-') && after.chars().next().is_none_or(|c| c == '\n')
    };
    let is_astray = |rest: &str| margin(rest).rfind('>').is_some_and(|at| lines.as_bytes()[at] != b'>');
    memchr::memchr2_iter(b'\r', b'\n', lines.as_bytes()).any(|at| {
        let rest = &lines[at + 1..];
        lines.as_bytes()[at] == b'\r' || is_rule(rest) || (in_quote && is_astray(rest))
    })
}

/// Some renderers end a table at a row that is indented by four, and read the row as code. The header may have three of
/// those columns itself, so any row that is further in than the header counts.
pub fn matters_in_row(row: &str, header_margin: usize) -> bool {
    margin(row).contains('\t') || margin(row).len() > header_margin
}
