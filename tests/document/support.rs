//! What the tests share.

use planx::document::Document;
use planx::document::diff::{Diff, LineKind};
use proptest::test_runner::{Config, RngSeed};
use std::sync::Arc;

/// The same cases on every run, unless `PROPTEST_CASES` asks for more.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() }
}

pub fn parse(text: &str) -> Arc<Document> {
    Arc::new(Document::parse(text.into()))
}

pub fn diff(old: &str, new: &str) -> Diff {
    Diff::between(parse(old), parse(new))
}

/// The rows that are changes, with the marked words in braces.
pub fn shown(diff: &Diff) -> Vec<String> {
    let rows = diff.lines.iter().filter(|row| row.is_change()).map(|row| {
        let Some((side, line)) = row.source() else { return "moved".into() };
        let brace = |(text, marked): (&str, bool)| if marked { format!("{{{text}}}") } else { text.into() };
        let text: String = diff.segments(side, line).into_iter().map(brace).collect();
        format!("{}{text}", if row.kind == LineKind::Add { '+' } else { '-' })
    });
    rows.collect()
}
