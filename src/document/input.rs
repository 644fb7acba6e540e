//! Turning a file as it was saved into the one form that is stored.

use crate::problem::failure;
use anyhow::Result;
use encoding_rs::UTF_8;

pub const MAX_PLAN_BYTES: usize = 8 << 20;

fn too_large() -> anyhow::Error {
    failure("the plan is over the limit of 8 MiB", "split it, or move bulky data into files that it names")
}

fn not_text() -> anyhow::Error {
    failure("the plan is not valid text", "save it as UTF-8, or as UTF-16 with a byte order mark")
}

fn empty() -> anyhow::Error {
    failure("the plan is empty", "write the plan to a file, then run `planx capture FILE`")
}

pub fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_PLAN_BYTES {
        return Err(too_large());
    }
    match UTF_8.decode(bytes) {
        (text, _, false) => clean(&text),
        _ => Err(not_text()),
    }
}

/// Line ends become `\n`, and blank lines before and after the text go. Spaces within a line are never touched.
pub fn clean(text: &str) -> Result<String> {
    if text.contains('\0') {
        return Err(not_text());
    }
    let separator = if text.contains('\n') { '\n' } else { '\r' };
    let lead = text.find(|c: char| !c.is_whitespace() && c != '\u{feff}').ok_or_else(empty)?;
    let text = text[text[..lead].rfind(separator).map_or(0, |at| at + 1)..].trim_start_matches('\u{feff}');
    let mut cleaned = String::with_capacity(text.len() + 1);
    let mut kept = 0;
    for line in text.split(separator) {
        cleaned.push_str(line.trim_end_matches('\r'));
        cleaned.push('\n');
        if !line.trim().is_empty() {
            kept = cleaned.len();
        }
    }
    cleaned.truncate(kept);
    if kept > MAX_PLAN_BYTES { Err(too_large()) } else { Ok(cleaned) }
}
