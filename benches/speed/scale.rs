//! Many plans, long histories and large repositories.

use crate::inputs::{CHANGED, Inputs, commit, version};
use crate::machine::{PLANX, Repo};
use crate::report::{compare, row};
use crate::review::Screen;
use serde_json::json;

/// Compares capturing a revision in `repo` with the same in an empty repository.
fn capture_against_empty(repo: &Repo, inputs: &mut Inputs, name: &str, id: &str) {
    let (empty, first, mut twin) = (Repo::new(), inputs.plan(300), Inputs::new(0));
    empty.capture(&first, "--name p");
    // Otherwise a capture's fsync would also pay for the thousands of files that setting up has just changed.
    repo.time("sync", "", 0);
    let work = || repo.capture(&inputs.revision(&first), &format!("--plan-id {id}"));
    row(name, compare(work, || empty.capture(&twin.revision(&first), "--plan-id p")), "empty", Some(1.5));
}

pub fn many_plans(inputs: &mut Inputs) {
    for count in [1000, 10_000] {
        let repo = Repo::new();
        // Every plan also has a ref for its notes.
        let plan = |n| {
            version(&format!("p{n}"), 1, &inputs.plan(40)) + &commit(&format!("refs/notes/planx/p{n}"), "Review", &[])
        };
        repo.feed("fast-import --quiet", &(0..count).map(plan).collect::<String>());
        for refs in ["loose", "packed"] {
            let (setting, git) =
                (format!("{count} plans, {refs} refs"), || repo.git("for-each-ref --format=%(subject) refs/planx"));
            row(&format!("`list`, {setting}"), compare(|| repo.planx("list"), git), "for-each-ref", Some(2.0));
            let picker = || Screen::open(&repo, PLANX, &[], "enter");
            row(&format!("The picker, {setting}"), compare(|| picker().first_frame, git), "for-each-ref", Some(2.0));
            capture_against_empty(&repo, inputs, &format!("`capture` beside {setting}"), "p1");
            repo.measure_all(&format!(", {setting}"), Some(3.0), &["show p7 v1"]);
            if refs == "packed" {
                let (mut screen, mut keys) = (picker(), ["7", "\x7f"].into_iter().cycle());
                repo.measure(&format!("Key to frame in the picker, {count} plans"), Some(2.0), || {
                    screen.drain();
                    screen.key(keys.next().unwrap())
                });
                repo.measure_all(&format!(", {count} plans"), None, &["search zzz"]);
                repo.git("clone -q --mirror . ../remote");
                repo.git("remote add origin ../remote");
                repo.measure_all(&format!(", nothing new, {count} plans"), None, &["pull", "push"]);
            }
            repo.pack_refs();
        }
    }
}

pub fn long_history(inputs: &mut Inputs) {
    for (versions, comments) in [(100, 500), (1000, 5000)] {
        let (repo, first) = (Repo::new(), inputs.plan(300));
        repo.feed(
            "fast-import --quiet",
            &(1..=versions).map(|n| version("p", n, &inputs.revision(&first))).collect::<String>(),
        );
        repo.measure_all(&format!(", {versions} versions"), None, &["show p latest", "log p"]);
        capture_against_empty(&repo, inputs, &format!("`capture` onto {versions} versions"), "p");
        let (commits, mut counter) = (repo.output("git", "rev-list -10 refs/planx/p"), 0);
        let note = |commit: &str| {
            let event = |_| {
                let line = 5 + inputs.below(250);
                counter += 1;
                let event = json!({"type": "comment", "text": inputs.sentence(12), "lines": [line, line], "author": "bench <b>", "time": "2024-01-01T00:00:00Z", "id": format!("c{counter}"), "counter": counter});
                format!("{event}\n")
            };
            (commit.to_owned(), (0..comments / 10).map(event).collect())
        };
        repo.feed(
            "fast-import --quiet",
            &commit("refs/notes/planx/p", "Review", &commits.lines().map(note).collect::<Vec<_>>()),
        );
        let setting = format!(", {versions} versions, {comments} comments");
        repo.measure_all(&setting, None, &["comments p", "revise p latest", "comment p latest -m text"]);
        repo.measure(&format!("First frame{setting}"), None, || Screen::open(&repo, PLANX, &["p"], "help").first_frame);
        let mut screen = Screen::open(&repo, PLANX, &["p"], "help");
        repo.measure(&format!("Key to frame: next comment{setting}"), Some(2.0), || {
            screen.drain();
            screen.key("j")
        });
    }
}

pub fn large_repository(inputs: &mut Inputs) {
    let repo = Repo::new();
    let files: Vec<_> =
        (0..100_000).map(|n| (format!("src/{}/{}.rs", n / 100, n % 100), format!("// {}\n", n % 50))).collect();
    repo.feed("fast-import --quiet", &commit("refs/heads/large", "Files", &files));
    repo.git("checkout -q large");
    let head = repo.output("git", "rev-parse HEAD");
    repo.feed(
        "fast-import --quiet",
        &(0..50_000).map(|n| format!("reset refs/tags/t{n}\nfrom {head}\n")).collect::<String>(),
    );
    let first = inputs.plan(300);
    repo.capture(&first, "--name p");
    for refs in ["loose", "packed"] {
        let setting = format!(", 100000 files, 50000 {refs} refs");
        capture_against_empty(&repo, inputs, &format!("`capture`{setting}"), "p");
        repo.measure_all(&setting, Some(3.0), &["show p v1", "list"]);
        repo.measure_all(&setting, None, &["status p", "log p"]);
        repo.measure(&format!("First frame{setting}"), None, || {
            Screen::open(&repo, PLANX, &["p", "v1", "v2"], CHANGED).first_frame
        });
        repo.pack_refs();
    }
}
