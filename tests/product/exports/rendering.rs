//! The page hides nothing: every letter of a text is drawn, and every changed letter is drawn as a change.

#[path = "../../document/generate.rs"]
#[expect(dead_code, reason = "the document tests use the rest")]
mod generate;

use planx::document::Document;
use planx::document::diff::{Diff, Side};
use planx::review::DiffView;
use planx::web::{Node, Pictures, render};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Arc;

/// The words that a reader gets.
#[derive(Default, Debug)]
struct Seen {
    plain: String,
    added: String,
    deleted: String,
}

impl Seen {
    /// `within` is the tags and classes around the node.
    fn read(&mut self, node: &Node, text: &str, within: &[&str]) {
        match node {
            Node::Text(words) => self.add(words, within),
            Node::Bytes(from, to) => self.add(&text[*from..*to], within),
            Node::Element(element) => {
                let class = element.attributes.class.unwrap_or("");
                let within = [within, &[element.tag, class]].concat();
                for child in &element.children {
                    self.read(child, text, &within);
                }
                if class == "box ticked" {
                    self.add("x", &within);
                } else if element.tag == "a" {
                    self.add(element.attributes.title.as_deref().unwrap(), &within);
                }
            }
        }
    }

    fn add(&mut self, words: &str, within: &[&str]) {
        let is_in = |name| within.contains(&name);
        if is_in("ins") {
            self.added += words;
        }
        if is_in("del") {
            self.deleted += words;
        } else if !is_in("source") && !is_in("moved") {
            self.plain += words;
        }
    }
}

fn drawn(old: &str, new: &str) -> (DiffView, Seen) {
    let parse = |text: &str| Arc::new(Document::parse(text.into()));
    let diff_view = DiffView::new(Diff::between(parse(old), parse(new)));
    let mut seen = Seen::default();
    for node in render(&diff_view, &Pictures { image: &|_| None, diagram: &|_, _| None }) {
        seen.read(&node, new, &[]);
    }
    (diff_view, seen)
}

/// The letters of `wanted` that `shown` has too few of. An entity is drawn as its character.
fn missing(wanted: &str, shown: &str) -> String {
    let mut shown: Vec<char> = shown.chars().collect();
    let is_missing = |c: &char| shown.iter().position(|other| other == c).map(|at| shown.swap_remove(at)).is_none();
    wanted.replace("&amp;", "&").chars().filter(|c| c.is_alphabetic()).filter(is_missing).collect()
}

#[track_caller]
fn hides_nothing(old: &str, new: &str) {
    let (diff_view, seen) = drawn(old, new);
    let changed = |side, text: &str| -> String {
        let span = |change: &planx::document::diff::Replacement| {
            if side == Side::Old { change.old.clone() } else { change.new.clone() }
        };
        diff_view.diff.changes().iter().map(|change| &text[span(change)]).collect()
    };
    assert_eq!(missing(new, &seen.plain), "", "hidden in {new:?}: {seen:?}");
    // A box that was cleared is marked as a change, with no more said.
    let deleted = changed(Side::Old, old).replace("[x]", "");
    assert_eq!(missing(&deleted, &seen.deleted), "", "not deleted from {old:?} to {new:?}: {seen:?}");
    // Part of an entity is marked by marking its character.
    let added = seen.added.replace('&', "&amp");
    assert_eq!(missing(&changed(Side::New, new), &added), "", "not added from {old:?} to {new:?}: {seen:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_revision_hides_anything((old, new) in generate::revision()) {
        hides_nothing(&old, &new);
    }
}

#[test]
fn what_rendering_would_drop_is_shown() {
    for text in [
        "<!-- quiz -->\n",
        "[a]: b \"quiz\"\n",
        "- [a]: quiz\n  b\n",
        "> - b\n>\n>   [a]: quiz\n",
        "[a](b\t\"quiz\")\n",
        "| a |\n|---|\n| b | quiz |\n",
        "```a quiz\nb\n```\n",
        "---\na: quiz\n---\nb\n",
    ] {
        assert!(drawn(text, text).1.plain.contains("quiz"), "{text:?}");
        hides_nothing(&text.replace("quiz", "joy"), text);
    }
}

#[test]
fn a_changed_address_is_shown_whole() {
    let seen = drawn("See [the guide](docs/old.md) first.\n", "See [the guide](docs/new.md) first.\n").1;
    assert!(seen.plain.contains("(docs/new.md)") && seen.deleted.contains("old"), "{seen:?}");
}

#[test]
fn a_ticked_task_changes_only_its_box() {
    for gap in ["\n", "\n\n"] {
        let seen = drawn(&format!("- [ ] one{gap}- [ ] two\n"), &format!("- [x] one{gap}- [ ] two\n")).1;
        assert_eq!((&*seen.added, &*seen.deleted), ("x", ""));
    }
}
