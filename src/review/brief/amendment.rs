//! Putting a review into an agent's own copy of a plan, and taking it out when the agent proposes that copy again.

use super::Brief;
use crate::document::clean;
use crate::text::digest;

const START: &str = "<!-- planx: approved with the review below, which is part of the plan -->\n";
const END: &str = "<!-- planx: end of review";
/// How many opening marks are tried, from the last. A plan may quote the mark any number of times.
const MAX_TRIED: usize = 8;

/// The closing mark. Its digest tells whether an agent has written anything into the review.
fn end_mark(review: &str) -> String {
    let words: String = review.split_whitespace().collect();
    format!("{END} {} -->", &digest(words.as_bytes())[..8])
}

/// `review` between the two marks.
pub fn marked(review: &str) -> String {
    format!("{START}{review}\n{}\n", end_mark(review))
}

/// `text` without a marked review. If the agent has changed that review, all of it stays.
pub fn strip(text: &str) -> String {
    for (start, _) in text.rmatch_indices(START).take(MAX_TRIED) {
        let rest = &text[start + START.len()..];
        for (end, _) in rest.match_indices(END).take(MAX_TRIED) {
            if let Some(after) = rest[end..].strip_prefix(&end_mark(&rest[..end])) {
                let before = &text[..start];
                let before = before.strip_suffix('\n').unwrap_or(before);
                return [before, after.strip_prefix('\n').unwrap_or(after)].concat();
            }
        }
    }
    text.into()
}

impl Brief {
    /// Whether the plan's text is the one that an agent `proposed`.
    pub fn is_as_proposed(&self, proposed: &str) -> bool {
        clean(&strip(proposed)).is_ok_and(|proposed| proposed == self.document.text())
    }

    /// The approved text, and after it the review if that says anything.
    pub fn amended(&self) -> String {
        let review = self.approval_blocks().concat() + &self.review();
        if review.is_empty() {
            return self.document.text().into();
        }
        format!("{}\n{}", self.document.text(), marked(&review))
    }
}
