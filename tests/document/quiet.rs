//! What does not change meaning makes no noise.

use crate::generate::{any_text, parts, relocate, sections, width, write};
use crate::support::{diff, seeded, shown};
use proptest::{prelude::*, sample::Index};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_text_does_not_differ_from_itself(text in any_text()) {
        prop_assert!(diff(&text, &text).is_empty());
    }

    #[test]
    fn rewrapping_changes_nothing(parts in parts(), before in width(), after in width()) {
        let (old, new) = (write(&parts, before), write(&parts, after));
        let diff = diff(&old, &new);
        prop_assert!(diff.is_empty(), "{:?} became {:?}: {:?}", old, new, shown(&diff));
        prop_assert_eq!(diff.stats().reflowed > 0, old != new);
    }

    #[test]
    fn a_moved_section_is_one_row(sections in sections(), from: Index, to: Index, width in width()) {
        let (old, new) = (write(&sections.concat(), 60), write(&relocate(&sections, from, to).concat(), width));
        prop_assert_eq!(shown(&diff(&old, &new)), ["moved"]);
    }

    #[test]
    fn an_edit_in_a_moved_section_shows(sections in sections(), from: Index, to: Index) {
        let mark = format!("mark{}", from.index(sections.len()));
        let new = write(&relocate(&sections, from, to).concat(), 60).replace(&mark, "fresh");
        let diff = diff(&write(&sections.concat(), 60), &new);
        let (stats, rows) = (diff.stats(), shown(&diff).concat());
        prop_assert_eq!((stats.moved, stats.words_removed, stats.words_added), (1, 1, 1), "{}", rows);
        prop_assert!(rows.contains(&format!("{{{mark}}}")) && rows.contains("{fresh}"), "{}", rows);
    }
}
