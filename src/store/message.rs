//! Commit messages: a subject, a note, and trailers that no user's text can add to.

use crate::git::Commit;
use crate::plan::{ObjectId, Origin, PlanId, UNKNOWN, Version, check_branch};
use crate::problem::failure;
use crate::text::{one_line, visible};
use anyhow::Result;
use jiff::Timestamp;
use std::fmt::Write;

const FORMAT: u32 = 1;

/// Git would take these lines for a patch's start, a comment or a trailer, so they are stored one space in.
fn is_risky(line: &str) -> bool {
    let line = line.trim_start_matches(' ');
    line.starts_with("---") || line.starts_with('#') || line.get(..6).is_some_and(|s| s.eq_ignore_ascii_case("planx-"))
}

/// The message of a commit that is not a version.
pub fn plain(subject: &str, kind: &str) -> String {
    format!("{subject}\n\nPlanx-Format: {FORMAT}\nPlanx-Kind: {kind}\n")
}

pub fn of_version(id: &PlanId, version: &Version) -> String {
    let mut head = format!("{id} v{}: {}", version.number, one_line(&version.title, 200));
    for (n, line) in visible(version.note.trim()).lines().enumerate() {
        head.extend([if n == 0 { "\n\n" } else { "\n" }, if is_risky(line) { " " } else { "" }, line]);
    }
    let Origin { source, session, launch, dir, base, restores } = &version.origin;
    let trailers = [
        ("Plan", Some(id.to_string())),
        ("Version", Some(version.number.to_string())),
        ("Parent", version.parent.map(|parent| parent.to_string())),
        ("Restores", restores.map(|version| version.to_string())),
        ("Branch", version.branch.clone()),
        ("Source", Some(source.clone())),
        ("Session", session.clone()),
        ("Launch", serde_json::to_string(launch).ok().filter(|_| !launch.is_empty())),
        ("Dir", Some(dir.clone()).filter(|dir| !dir.is_empty())),
        ("Base", base.map(|base| base.to_string())),
    ];
    let mut message = plain(&head, "version");
    for (key, value) in trailers.iter().filter_map(|(key, value)| Some((key, value.as_ref()?))) {
        _ = writeln!(message, "Planx-{key}: {}", visible(value).replace('\n', "␊"));
    }
    message
}

/// The trailers of a message, which are in its last paragraph.
pub struct Trailers<'a> {
    head: &'a str,
    pairs: Vec<(&'a str, &'a str)>,
}

impl<'a> Trailers<'a> {
    pub fn of(message: &'a str) -> Trailers<'a> {
        let message = message.trim_end();
        let last = memchr::memmem::rfind(message.as_bytes(), b"\n\n").unwrap_or(message.len());
        let pair = |line: &'a str| line.strip_prefix("Planx-")?.split_once(':').map(|(key, v)| (key, v.trim()));
        Trailers { head: &message[..last], pairs: message[last..].lines().filter_map(pair).collect() }
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.pairs.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
    }
}

/// None for a commit of another kind.
pub(super) fn to_version(id: ObjectId, commit: &Commit) -> Result<Option<Version>> {
    let trailers = Trailers::of(&commit.message);
    let malformed = |fault: &str| {
        failure(format!("commit {} {fault}", id.short()), "planx did not write it; `planx doctor` says more")
    };
    match trailers.get("Format").and_then(|format| format.parse::<u64>().ok()) {
        None => return Err(malformed("has no Planx-Format trailer")),
        Some(format) if format > FORMAT.into() => {
            let cause = format!("it is in format {format}, and this planx reads format {FORMAT}");
            return Err(failure(cause, "upgrade planx to open this plan"));
        }
        Some(_) if trailers.get("Kind") != Some("version") => return Ok(None),
        Some(_) => {}
    }
    // The upper bound leaves room to count on from any version that a remote can send.
    let number = trailers.get("Version").and_then(|n| n.parse().ok()).filter(|n| (1..1_000_000_000).contains(n));
    let (subject, note) = trailers.head.split_once('\n').unwrap_or((trailers.head, ""));
    let note = note.trim_start_matches('\n').lines();
    let note: Vec<_> = note.map(|line| line.strip_prefix(' ').filter(|_| is_risky(line)).unwrap_or(line)).collect();
    let object = |key: &str| trailers.get(key).and_then(|digits| digits.parse().ok());
    Ok(Some(Version {
        commit: id,
        tree: commit.tree,
        number: number.ok_or_else(|| malformed("has no valid Planx-Version trailer"))?,
        twin: false,
        title: subject.split_once(": ").map_or("", |(_, title)| title).into(),
        note: note.join("\n"),
        parent: object("Parent"),
        branch: (trailers.get("Branch").map(check_branch).transpose())
            .map_err(|_| malformed("has no valid Planx-Branch trailer"))?,
        origin: Origin {
            source: trailers.get("Source").unwrap_or(UNKNOWN).into(),
            session: trailers.get("Session").map(String::from),
            launch: trailers.get("Launch").and_then(|list| serde_json::from_str(list).ok()).unwrap_or_default(),
            dir: trailers.get("Dir").unwrap_or("").into(),
            base: object("Base"),
            restores: object("Restores"),
        },
        author: commit.author.clone(),
        time: Timestamp::from_second(commit.seconds).unwrap_or_default(),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    const AWKWARD: &str =
        "(\n|\n\n| |#|---|Planx-Version: 9|Planx-Kind: merge|planx-source: human|: |\r|\u{202e}|é|word){0,12}";

    proptest! {
            #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

            #[test]
            fn no_text_can_add_or_change_a_trailer(title in AWKWARD, note in AWKWARD, dir in AWKWARD, session in AWKWARD) {
    let id = PlanId::parse("p").unwrap();
    let object = ObjectId::from_bytes(&[1; 20]);
                let origin = Origin { source: "claude".into(), session: Some(session), launch: vec![dir.clone()], dir, ..Origin::default() };
    let author = "a <a>".into();
    let time = Timestamp::UNIX_EPOCH;
                let written = Version { commit: object, tree: object, number: 3, twin: false, title, note, parent: None, branch: None, origin, author, time };
                let commit = Commit { tree: object, parents: vec![], author: String::new(), seconds: 0, message: of_version(&id, &written) };

                let read = to_version(object, &commit).unwrap().unwrap();
                prop_assert_eq!((read.number, read.origin.source.as_str()), (3, "claude"));
                prop_assert_eq!(&read.note, &visible(written.note.trim()));
                prop_assert_eq!(read.title, one_line(&written.title, 200));
                prop_assert_eq!(commit.message.lines().filter(|line| line.starts_with("Planx-Version")).count(), 1);
            }
        }
}
