//! Each command, on one plan.

use crate::inputs::Inputs;
use crate::machine::{PLANX, Repo};

/// A plan `p` of two versions, with comments on the first.
pub fn reviewed(inputs: &mut Inputs, lines: usize) -> (Repo, String) {
    let (repo, first) = (Repo::new(), inputs.plan(lines));
    repo.capture(&first, "--name p");
    for _ in 0..5 {
        repo.planx(&format!("comment p v1 --lines {} -m '{}'", 5 + inputs.below(lines - 30), inputs.sentence(8)));
    }
    repo.capture(&inputs.revision(&first), "--plan-id p");
    (repo, first)
}

pub fn the_loop(inputs: &mut Inputs) {
    for (lines, is_usual) in [(300, true), (3000, false), (30_000, false)] {
        let ((repo, first), size) = (reviewed(inputs, lines), format!(", {lines} lines"));
        repo.measure_all(
            &size,
            is_usual.then_some(2.5),
            &["show p v2", "revise p v2", "diff p", "diff p --plain", "list"],
        );
        repo.write("notes.md", &first);
        let sized = ["comments p", "status p", "execute p v2 --no-mark", "annotate notes.md --print"];
        repo.measure_all(&size, None, &sized);
        repo.measure_all(&size, None, &["export p", "export p --format html", "export p --format link"]);
        let target = is_usual.then_some(6.0);
        repo.measure(&format!("`capture`, a revision{size}"), target, || {
            repo.capture(&inputs.revision(&first), "--plan-id p")
        });
        repo.measure(&format!("`capture`, a new plan{size}"), target, || repo.capture(&inputs.plan(lines), ""));
    }
    let repo = Repo::new();
    ["--name p", "--plan-id p"].iter().for_each(|flags| _ = repo.capture(&inputs.plan(50_000), flags));
    repo.measure_all(
        ", 50000 lines, all changed",
        Some(500.0),
        &["diff p", "diff p --plain", "diff p --json", "diff p --stat"],
    );
    let line = format!("# One line\n\n{}", inputs.sentence(170_000));
    [(" before", "--name long"), (" after", "--plan-id long")]
        .iter()
        .for_each(|(end, flags)| _ = repo.capture(&(line.clone() + end), flags));
    repo.measure_all(", a 1 MB line", None, &["diff long"]);
}

pub fn the_rest(inputs: &mut Inputs) {
    let (repo, _) = reviewed(inputs, 300);
    let comment = repo.output(PLANX, "comments p")[..12].to_owned();
    let agent = |answer: &str| format!("{{command: sh, args: [-c, 'cat >/dev/null; {answer}']}}");
    let (writer, judge) = (
        agent("date +%N >>built; echo \"# Plan $(date +%N)\""),
        agent("echo \"{\\\"verdict\\\": \\\"revise\\\", \\\"summary\\\": \\\"No.\\\"}\""),
    );
    let roles = "planning: w, revising: w, reviewing: {agents: [j, {agent: j, id: k}, {agent: j, id: l}]}";
    repo.write("../workflow.yaml", &format!("agents: {{w: {writer}, j: {judge}}}\nworkflow: {{{roles}}}\n"));
    repo.write("notes.md", &inputs.plan(300));
    repo.git("init -q --bare ../remote");
    repo.git("remote add origin ../remote");
    let reads = [
        "log p",
        "search abc",
        "branches p",
        "handoff p v2 revise --print",
        "context ls p",
        "ps",
        "doctor",
        "defaults",
        "completions bash",
        "models --config ../workflow.yaml",
        "trust --revoke",
        "man ../man",
    ];
    repo.measure_all("", None, &reads);
    repo.measure_all("", None, &["changes --print", "import notes.md"]);
    repo.measure_all("", None, &["approve p v2", "execute p v2", "comment p v2 -m text", "rewind p"]);
    repo.measure("`reply`", None, || repo.planx(&format!("reply p {comment} -m text")));
    let resolve = format!("resolve p {comment}");
    for (there, back) in [
        (resolve.as_str(), format!("{resolve} --reopen").as_str()),
        ("done p 1", "done p 1 --undo"),
        ("context add p notes.md", "context clear p"),
        ("archive p", "unarchive p"),
        ("mv p q", "mv q p"),
        ("rm p", "restore p"),
        ("add-skills", "remove-skills"),
    ] {
        let (there_again, back_again) =
            (|| (repo.planx(there), repo.planx(back)).0, || (repo.planx(there), repo.planx(back)).1);
        repo.measure(&format!("`{there}`"), None, there_again);
        repo.measure(&format!("`{back}`"), None, back_again);
    }
    repo.measure("`push`, one comment, to a folder", None, || {
        (repo.planx("comment p v2 -m text"), repo.planx("push p")).1
    });
    repo.measure_all(", nothing new", None, &["pull"]);
    // The comments above have ended the approval.
    repo.planx("approve p v2");
    let build = "build p v2 --yes --config ../workflow.yaml";
    repo.measure("`build`, an instant agent", None, || (repo.planx(build), repo.planx("build p --discard")).0);
    repo.measure("`apply`", None, || (repo.planx(build), repo.planx("apply p")).1);
    repo.measure_all("", None, &["blame built:1"]);
    let round = || repo.time(PLANX, "run objective --config ../workflow.yaml --max-iterations 3", 3) / 3.0;
    repo.measure("`run`, one round of four instant agents", None, round);
    repo.measure_all(", after many runs", None, &["ps", "convo", "stop"]);
    repo.measure("`connect`, to a run that has ended", None, || repo.time(PLANX, "connect", 3));
    repo.measure_all("", None, &["demo"]);
}

/// Each must be refused, with exit code 1, in 256 MiB of address space.
pub fn limits(_: &mut Inputs) {
    let repo = Repo::new();
    repo.capture("# Plan\n", "--name p");
    repo.write("deep.md", &">".repeat(4 << 20));
    repo.write("steps.md", &(0..2000).map(|n| format!("{:1$}- item\n", "", 2 * n)).collect::<String>());
    let cases = [
        ("a plan without end", "yes | $0 capture"),
        ("a comment without end", "yes | $0 comment p v1 -m -"),
        ("4 million nested quotes", "$0 capture deep.md"),
        ("2,000 nested lists", "$0 capture steps.md"),
    ];
    for (name, script) in cases {
        repo.measure(&format!("Refusing {name}"), None, || {
            repo.time("sh", &format!("-c 'ulimit -v 262144; {script}' {PLANX}"), 1)
        });
    }
}
