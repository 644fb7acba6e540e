//! The whole loop on long plans: every line and every comment must reach the model, by skill, MCP and hook.

use crate::fixture::Fixture;
use crate::model::Reply;
use crate::plan_mode::{accept, ask_for_a_plan, propose, review};
use crate::reader::Reader;
use planx::agent::Vendor::{self, *};
use serde_json::json;

const COMMENTS: usize = 20;
const SIZES: [usize; 3] = [10_000, 50_000, 200_000];

for_each_cli!(by_skill, by_mcp, by_hook, from_a_subdirectory_with_200_comments, in_a_project_that_ignores_the_folder);

/// A plan in which no two lines of text are the same.
fn long_plan(bytes: usize) -> String {
    let mut plan = String::from("# Limit each client\n");
    for n in (1..).take_while(|n| n * 215 < bytes + 215) {
        plan += &format!(
            "\n## Part {n} of the limiter\n\nHandler {n} reads its bucket, and refills it from the clock.\n\
             It refuses request {n} when that bucket is empty.\n\n\
             - [ ] Give `src/limit{n}.rs` a clock, and test the refill of that bucket.\n"
        );
    }
    plan
}

/// Spreads comments over the plan, and returns their texts.
fn comment_on(f: &Fixture, version: &str, plan: &str, how_many: usize) -> Vec<String> {
    let (id, parts) = (f.plan(), plan.matches("## Part").count());
    let comment = |n: usize| {
        let line = 5 + 7 * (n * parts / how_many);
        let text =
            format!("Remark {n} on {version}: {}", "say which lock is taken when two arrive together. ".repeat(8));
        f.planx(&["comment", &id, version, "--lines", &format!("{line}-{}", line + 1), "-m", text.trim()]).ok();
        text.trim().to_owned()
    };
    (0..how_many).map(comment).collect()
}

#[track_caller]
fn assert_heard<'a>(heard: &str, wanted: impl IntoIterator<Item = &'a str>) {
    let lost: Vec<&str> = wanted.into_iter().filter(|text| !heard.contains(text)).collect();
    let start = &heard[..heard.floor_char_boundary(40_000)];
    assert!(lost.is_empty(), "{} did not reach the model, from `{}`. It heard:\n{start}", lost.len(), lost[0]);
}

#[track_caller]
fn assert_all_heard(reader: &Reader, plan: &str, comments: &[String]) {
    assert_heard(&reader.heard(), plan.lines().chain(comments.iter().map(String::as_str)));
}

/// One new conversation without a terminal, in which the agent may write in its directory.
fn converse(f: &Fixture, dir: &str, vendor: Vendor, words: &str) {
    let line = match vendor {
        Claude => format!("claude --permission-mode acceptEdits -p '/planx {words}'"),
        // Codex keeps least of a command's output for a model that it does not know.
        Codex => format!("codex exec --model m1 '$planx {words}'"),
        Gemini => format!("gemini --model m1 --approval-mode auto_edit -p 'planx {words}'"),
    };
    f.headless(dir, &line, []);
}

/// An edit in place, with the tool that each CLI has for it.
fn replace(vendor: Vendor, path: &str, old: &str, new: &str) -> Reply {
    match vendor {
        Claude => Reply::Tool("Edit", json!({"file_path": path, "old_string": old, "new_string": new})),
        Codex => Reply::shell(format!("sed -i 's/{old}/{new}/' {path}")),
        Gemini => {
            Reply::Tool("replace", json!({"file_path": path, "instruction": "-", "old_string": old, "new_string": new}))
        }
    }
}

/// The four calls of the loop, as commands or as tools.
struct Calls {
    capture: Reply,
    revise: Reply,
    capture_revision: Reply,
    execute: Reply,
}

fn commands() -> Calls {
    Calls {
        capture: Reply::shell("planx capture .planx/draft.md --name p"),
        revise: Reply::shell("planx revise p v1 --to-file"),
        capture_revision: Reply::shell("planx capture .planx/p.md --plan-id p --parent v1"),
        execute: Reply::shell("planx execute p v2"),
    }
}

fn tools() -> Calls {
    Calls {
        capture: Reply::Mcp("capture", json!({"file": ".planx/draft.md", "name": "p"})),
        revise: Reply::Mcp("revise", json!({"plan_id": "p", "version": "v1"})),
        capture_revision: Reply::Mcp("capture", json!({"file": ".planx/p.md", "plan_id": "p", "parent": "v1"})),
        execute: Reply::Mcp("execute", json!({"plan_id": "p", "version": "v2"})),
    }
}

fn run_the_loop(f: &Fixture, dir: &str, vendor: Vendor, plan: &str, how_many: usize, calls: Calls) {
    let reader = Reader::start(f);
    let folder = f.dir.join(dir).join(".planx").display().to_string();
    reader.turn([Reply::Write(format!("{folder}/draft.md"), plan.into()), calls.capture]);
    converse(f, dir, vendor, "limit each client");
    assert_eq!(f.planx(&["show", "p", "v1"]).ok(), plan);

    let comments = comment_on(f, "v1", plan, how_many);
    let edit = replace(vendor, &format!("{folder}/p.md"), "Limit each client", "Limit every client");
    reader.heard();
    reader.turn([calls.revise, edit, calls.capture_revision]);
    converse(f, dir, vendor, "revise p v1");
    assert_all_heard(&reader, plan, &comments);
    let revised = plan.replace("Limit each client", "Limit every client");
    assert_eq!(f.planx(&["show", "p", "v2"]).ok(), revised);

    f.planx(&["approve", "p", "v2"]).ok();
    reader.turn([calls.execute]);
    converse(f, dir, vendor, "execute p v2");
    assert_all_heard(&reader, &revised, &comments);
    assert_eq!(f.git(&["status", "--porcelain"]), "");
}

fn by_skill(vendor: Vendor) {
    for bytes in SIZES {
        run_the_loop(&Fixture::set_up(&[vendor], &[]), "", vendor, &long_plan(bytes), COMMENTS, commands());
    }
}

fn by_mcp(vendor: Vendor) {
    for bytes in SIZES {
        run_the_loop(&Fixture::set_up(&[vendor], &["--mcp"]), "", vendor, &long_plan(bytes), COMMENTS, tools());
    }
}

fn from_a_subdirectory_with_200_comments(vendor: Vendor) {
    run_the_loop(&Fixture::set_up(&[vendor], &[]), "api", vendor, &long_plan(50_000), 200, commands());
}

/// Gemini's file tool refuses what the project's own rules ignore, and cuts a long line.
fn in_a_project_that_ignores_the_folder(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &[]);
    let plan = long_plan(10_000) + "\n" + &String::from_iter((0..800).map(|n| format!("word{n} "))) + "end.\n";
    f.write(".gitignore", ".planx/\n");
    f.capture(&plan, &["--name", "p"]);
    let reader = Reader::start(&f);
    let print_part = |number: usize| {
        Reply::with(move |request| {
            let listed = regex::Regex::new(&format!(r"{number}\. (/\S+\.md) \(the ")).unwrap();
            let path = listed.captures(&request.text()).map(|found| found[1].to_owned());
            Reply::shell(path.map_or("planx list".into(), |path| format!("planx show --part {path}")))
        })
    };
    reader.turn([Reply::shell("planx execute p v1")].into_iter().chain((1..=4).map(print_part)));
    converse(&f, "", vendor, "execute p v1");
    assert_all_heard(&reader, &plan, &[]);
}

fn by_hook(vendor: Vendor) {
    for bytes in SIZES {
        let f = Fixture::set_up(&[vendor], &["--hooks"]);
        let (plan, reader) = (long_plan(bytes), Reader::start(&f));
        let revised = plan.replace("Limit each client", "Limit every client");
        reader.then(propose(vendor, &plan));
        reader.then(propose(vendor, &revised));
        let turn = reader.turn([]);
        let mut tui = ask_for_a_plan(&f, vendor);

        // A review with a comment of its own keeps the hook waiting while the others are added.
        let mut first = review(&f, &mut tui, 1);
        first.press("n").types("Mind the proxy").press("enter").sees("┃ Mind the proxy");
        let comments = comment_on(&f, "v1", &plan, COMMENTS);
        reader.heard();
        first.press("q").ends();

        let mut second = review(&f, &mut tui, 2);
        let heard = reader.heard();
        assert_heard(&heard, comments.iter().map(String::as_str).chain(["Mind the proxy"]));
        assert!(!heard.contains("- [ ] Give"), "the unedited plan went back to its author");

        second.press("/").types("Limit every").press("enter").sees("Match ").press("esc").lacks("Match ");
        second.press("e ctrl+e").types(" by key").press("enter").sees("client by key");
        second.press("a").sees("This goes with v3");
        while !second.text().contains("enter approves") {
            let page = second.text();
            second.press("enter");
            tui.until("the next page of the summary", |_| {
                second.catch_up();
                (second.text() != page).then_some(())
            });
        }
        second.press("enter").ends();
        if vendor == Gemini {
            accept(&mut tui, vendor);
        }
        tui.finishes(&turn);
        assert_all_heard(&reader, &revised.replace("every client", "every client by key"), &comments);
        assert_eq!(f.json(&["list"])[0]["latest"], 3);
    }
}
