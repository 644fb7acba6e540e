//! A build's patch, divided so that a reviewer sees all of it, however large it is.

use crate::text::{fenced, size};

/// The most patch that one prompt holds.
const PART_BYTES: usize = 200 << 10;
/// A reviewer that can read files is not sent a lock file's patch above this size.
const LOCK_BYTES: usize = 32 << 10;
const LOCK_ENDINGS: [&str; 6] = [".lock", "-lock.json", "-lock.yaml", ".lock.json", ".lockfile", "go.sum"];
const HEADER: &str = "diff --git ";

/// Each file's patch. No line of content starts like a header, because each has a sign or a space before it.
fn by_file(patch: &str) -> Vec<&str> {
    let mut files = Vec::new();
    let mut start = 0;
    for (line_end, _) in patch.match_indices(&format!("\n{HEADER}")) {
        files.push(&patch[start..=line_end]);
        start = line_end + 1;
    }
    files.push(&patch[start..]);
    files
}

fn header(file: &str) -> &str {
    file.lines().next().unwrap_or("")
}

fn is_lock_file(file: &str) -> bool {
    LOCK_ENDINGS.iter().any(|ending| header(file).ends_with(ending))
}

/// Fills parts with whole files where they fit, and else with whole lines.
fn pack(files: &[&str]) -> Vec<String> {
    let mut parts = Vec::new();
    let mut part = String::new();
    for file in files {
        if !part.is_empty() && part.len() + file.len() > PART_BYTES {
            parts.push(std::mem::take(&mut part));
        }
        let mut rest = *file;
        while rest.len() > PART_BYTES {
            let limit = rest.floor_char_boundary(PART_BYTES);
            let end = rest[..limit].rfind('\n').map_or(limit, |line_end| line_end + 1);
            parts.push(std::mem::take(&mut part) + &rest[..end]);
            part = format!("{} (continued)\n", header(file));
            rest = &rest[end..];
        }
        part += rest;
    }
    parts.push(part);
    parts
}

/// What a reviewer is told of a change, one text for each call. `listed` has a line for each changed file.
pub fn for_review(listed: &[String], patch: &str, reads_files: bool) -> Vec<String> {
    let mut opening = format!("These are all the files that changed:\n\n{}\n", fenced(&listed.join("\n"), "text"));
    let mut files = by_file(patch);
    files.sort_by_key(|file| is_lock_file(file));
    if reads_files {
        opening += "They are in the current directory, as they now stand.\n\n";
        for file in files.extract_if(.., |file| is_lock_file(file) && file.len() > LOCK_BYTES) {
            let path = header(file).rsplit(" b/").next().unwrap_or("");
            let bytes = size(file.len() as u64);
            opening +=
                &format!("The patch of the lock file {path} ({bytes}) is left out. Read the file if you need to.\n\n");
        }
    }

    let parts = pack(&files);
    let mut texts = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        let mut text = opening.clone();
        if parts.len() > 1 {
            text += &format!(
                "The patch comes in {} parts, and this is part {}. The others are reviewed separately, so do not ask \
                 for what could be in one of them.\n\n",
                parts.len(),
                at + 1
            );
        }
        texts.push(text + &fenced(part, "diff"));
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_reviewer_without_tools_gets_the_lock_file_too_after_the_source() {
        let lock = format!("{HEADER}a/Cargo.lock b/Cargo.lock\n{}", "+package\n".repeat(50_000));
        let patch = format!("{lock}{HEADER}a/src/a.rs b/src/a.rs\n+source\n");
        let texts = for_review(&["added Cargo.lock".into(), "added src/a.rs".into()], &patch, false);
        assert!(texts[0].contains("+source"));
        assert!(texts.iter().all(|text| text.contains("added src/a.rs")));
        assert_eq!(texts.concat().matches("+package\n").count(), 50_000);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_parts_are_bounded_and_hold_the_whole_patch(
            shapes in prop::collection::vec((0..150_000usize, 0..4usize), 1..5),
        ) {
            let mut patch = String::new();
            for (n, (width, lines)) in shapes.into_iter().enumerate() {
                patch += &format!("{HEADER}a/{n} b/{n}\n{}", format!("+{}\n", "é".repeat(width)).repeat(lines));
            }
            let mut joined = String::new();
            for part in pack(&by_file(&patch)) {
                prop_assert!(part.len() <= PART_BYTES + 100);
                joined += part.split_once(" (continued)\n").map_or(&*part, |(_, rest)| rest);
            }
            prop_assert!(joined == patch);
        }
    }
}
