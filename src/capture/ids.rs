//! Choosing a new plan's id. An id goes into ref names and commit trailers, so it must not hold a credential.

use crate::document::credentials;
use crate::plan::PlanId;

/// A credential that has no digit is known by its prefix, and none of those is shorter than this.
const MIN_TOKEN_BYTES: usize = 20;

/// The ids that a new plan may take, best first, made from its title without the credentials in it.
pub(crate) fn derived_ids(title: &str, text: &str) -> impl Iterator<Item = PlanId> + use<> {
    let mut title = title.to_owned();
    if may_hold_a_credential(&title) {
        for credential in credentials::find(&title).into_iter().rev() {
            title.replace_range(credential.span, " ");
        }
    }
    PlanId::derived(&title, text)
}

/// Rules out most titles cheaply, so that an ordinary capture does not compile the patterns. A credential is either
/// one long word, or a password that has a digit and follows `:` or `=`.
fn may_hold_a_credential(title: &str) -> bool {
    let has_long_word = title.split_whitespace().any(|word| word.len() >= MIN_TOKEN_BYTES);
    let after_separator = title.split_once([':', '=']).map_or("", |(_, rest)| rest);
    has_long_word || after_separator.contains(|c: char| c.is_ascii_digit())
}
