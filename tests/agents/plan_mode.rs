//! Each CLI's own plan mode, with `add-skills --hooks`.

use crate::PLAN;
use crate::fixture::Fixture;
use crate::model::{Reply, Request};
use crate::terminal::Terminal;
use crate::tui::Tui;
use planx::agent::PLAN_MODE_STUB;
use planx::agent::Vendor::{self, *};
use regex::Regex;
use serde_json::json;

/// The path that the CLI's prompt gives for plans.
fn plan_file(request: &Request) -> String {
    let find = |pattern| Regex::new(pattern).unwrap().captures(&request.text()).expect(pattern)[1].to_owned();
    match request.vendor {
        Claude => find(r"(/\S+/plans/[\w-]+\.md)"),
        _ => format!("{}/{}/plans/plan.md", find(r"temporary directory is: (\S+)"), find(r"/([0-9a-f-]{36})/plans")),
    }
}

pub fn propose(vendor: Vendor, plan: &str) -> Vec<Reply> {
    let text = plan.to_owned();
    let write = Reply::with(move |request| Reply::Write(plan_file(request), text));
    match vendor {
        Claude => vec![write, Reply::Tool("ExitPlanMode", json!({}))],
        Codex => vec![Reply::text(format!("<proposed_plan>\n{plan}\n</proposed_plan>"))],
        Gemini => vec![write, Reply::Tool("exit_plan_mode", json!({"plan_filename": "plan.md"}))],
    }
}

pub fn ask_for_a_plan(f: &Fixture, vendor: Vendor) -> Tui<'_> {
    ask_within(f, vendor, "")
}

/// `wrapper` is a command that runs the CLI.
fn ask_within<'a>(f: &'a Fixture, vendor: Vendor, wrapper: &str) -> Tui<'a> {
    match vendor {
        Claude => f.open(&format!("{wrapper} claude --permission-mode plan 'guard it'")),
        Gemini => f.open(&format!("{wrapper} gemini --approval-mode plan -i 'guard it'")),
        Codex => {
            // The daemon is the default, but it copies 400 MB, so most tests go without it.
            let daemon = if wrapper.is_empty() { "--no-daemon" } else { "" };
            // A mode that is chosen while Codex starts can be lost, so an ordinary turn comes first.
            f.model.interject(Reply::text("Good morning"));
            let mut tui = f.open(&format!("{wrapper} codex {daemon} hello"));
            tui.sees("Trust all").insists("down", "a choice", |terminal| terminal.text().contains("› 2. Trust all"));
            tui.answers("Trust all", "enter").sees("Good morning").sees("Worked for");
            tui.insists("shift+tab", "plan mode", |terminal| terminal.text().contains("Plan mode")).says("guard it");
            tui
        }
    }
}

/// Says yes to the CLI's own question about a plan.
#[track_caller]
pub fn accept(tui: &mut Tui, vendor: Vendor) {
    let question = match vendor {
        Claude => "Would you like to proceed?",
        Codex => "Implement this plan?",
        Gemini => "Ready to start implementation?",
    };
    tui.answers(question, "enter");
}

fn is_waiting(f: &Fixture) -> bool {
    let store = planx::store::Store { repo: planx::git::Repo::open(&f.dir).unwrap() };
    store.waiting_agent(&store.resolve(&f.plan()).unwrap()).is_some()
}

/// Opens the review in another terminal, once the hook waits on this version.
#[track_caller]
pub fn review(f: &Fixture, tui: &mut Tui, version: u32) -> Terminal {
    tui.until("the hook's capture", |_| (f.json(&["list"])[0]["latest"] == version).then_some(()));
    let mut review = Terminal::start(f, "planx", &[&f.plan()], (100, 35));
    review.sees("is waiting");
    review
}

for_each_cli!(feedback_returns_and_an_approval_carries_edits, a_plain_approval_proceeds, the_skills_stub_passes);
for_each_cli!(the_review_opens_in_a_tmux_pane, capture_only_leaves_the_dialog, the_wait_ends_with_the_cli);

fn feedback_returns_and_an_approval_carries_edits(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &["--hooks"]);
    f.model.on("", propose(vendor, PLAN));
    f.model.on("Say what is logged", propose(vendor, &format!("{PLAN}- Log both times\n")));
    // Gemini tells the model only where the approved plan is.
    let read = Reply::with(|request| Reply::Tool("read_file", json!({"file_path": plan_file(request)})));
    let turn = f.turn((vendor == Gemini).then_some(read));
    let mut tui = ask_for_a_plan(&f, vendor);
    review(&f, &mut tui, 1).press("f").types("Say what is logged").press("enter").sees("┃ Say").press("q").ends();

    let mut second = review(&f, &mut tui, 2);
    let id = f.plan();
    assert_eq!(f.trailer(&id, "Source"), vendor.name());
    assert!(f.model.last().session.is_none_or(|session| session == f.trailer(&id, "Session")));
    second.press("/").types("Log both").press("enter").sees("Match ").press("esc").lacks("Match ");
    second.press("f").types("Use the audit log").press("enter").sees("┃ Use the audit log");
    second.press("e ctrl+e").types(" in UTC").press("enter").sees("in UTC").press("a a").ends();
    if vendor == Gemini {
        accept(&mut tui, vendor);
    }
    tui.finishes(&turn).holds("- Log both times in UTC").holds("Use the audit log");
    if vendor == Codex {
        let building = f.turn([]);
        accept(&mut tui, vendor);
        tui.finishes(&building).holds("- Log both times in UTC");
    }
    let plans = f.json(&["list"]);
    assert_eq!(json!([f.plan(), plans[0]["latest"], plans[0]["state"]]), json!([id, 3, "approved"]));
}

fn a_plain_approval_proceeds(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &["--hooks"]);
    let turn = f.turn(propose(vendor, PLAN));
    let mut tui = ask_for_a_plan(&f, vendor);
    review(&f, &mut tui, 1).press("a").ends();
    if vendor != Claude {
        accept(&mut tui, vendor);
    }
    tui.finishes(&turn).holds(match vendor {
        Claude => "User has approved your plan",
        Codex => "Implement the plan",
        Gemini => "Plan approved",
    });
    assert_eq!(f.json(&["show", &f.plan(), "approved"])["version"], 1);
}

fn the_skills_stub_passes(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &["--hooks"]);
    f.write(".planx/draft.md", PLAN);
    let capture = Reply::shell("planx capture .planx/draft.md --name p");
    let turn = f.turn(propose(vendor, PLAN_MODE_STUB).into_iter().chain([capture]));
    let mut tui = ask_for_a_plan(&f, vendor);
    accept(&mut tui, vendor);
    tui.finishes(&turn).holds("Captured p v1");
    assert_eq!(f.plan(), "p");
}

fn the_review_opens_in_a_tmux_pane(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &["--hooks"]);
    let turn = f.turn(propose(vendor, PLAN));
    let mut tui = ask_within(&f, vendor, &format!("tmux -f /dev/null -S {} new-session", f.path("tmux").display()));
    tui.sees("start the review").terminal.press("ctrl+r");
    tui.sees("is waiting: a approves").terminal.press("f").types("Say what is logged").press("enter");
    tui.sees("┃ Say what is logged").terminal.press("q");
    tui.finishes(&turn).holds("Say what is logged");
    assert_eq!(f.json(&["comments", &f.plan()])[0]["agent"], json!(null));
}

fn capture_only_leaves_the_dialog(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &["--capture-only"]);
    let turn = f.turn(propose(vendor, PLAN));
    let mut tui = ask_for_a_plan(&f, vendor);
    tui.until("the hook's capture", |_| (f.json(&["list"]) != json!([])).then_some(()));
    accept(&mut tui, vendor);
    tui.finishes(&turn);
    assert_eq!(f.planx(&["show", &f.plan(), "latest", "--plain"]).ok(), PLAN);
    assert_eq!(f.json(&["list"])[0]["state"], "new");
}

fn the_wait_ends_with_the_cli(vendor: Vendor) {
    let f = Fixture::set_up(&[vendor], &["--hooks"]);
    f.turn(propose(vendor, PLAN));
    let mut tui = ask_for_a_plan(&f, vendor);
    let _review = review(&f, &mut tui, 1);
    tui.quit();
    tui.until("the hook to end", |_| (!is_waiting(&f)).then_some(()));
}

#[test]
fn a_yes_in_claudes_own_dialog_ends_the_wait() {
    let f = Fixture::set_up(&[Claude], &["--hooks"]);
    let turn = f.turn(propose(Claude, PLAN));
    let mut tui = ask_for_a_plan(&f, Claude);
    let _review = review(&f, &mut tui, 1);
    accept(&mut tui, Claude);
    tui.finishes(&turn);
    tui.until("the hook to end", |_| (!is_waiting(&f)).then_some(()));
    assert_eq!(f.json(&["list"])[0]["state"], "new");
}

#[test]
fn a_no_in_claudes_own_dialog_ends_the_wait() {
    let f = Fixture::set_up(&[Claude], &["--hooks"]);
    f.turn(propose(Claude, PLAN));
    let mut tui = ask_for_a_plan(&f, Claude);
    let _review = review(&f, &mut tui, 1);
    tui.answers("Would you like to proceed?", "esc");
    tui.until("the hook to end", |_| (!is_waiting(&f)).then_some(()));
}
