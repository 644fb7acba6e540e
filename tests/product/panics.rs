//! A panic gives the terminal back, ends the process, and loses nothing that was typed.
//!
//! No input is known to make planx panic. So each test starts this test program again, runs planx's own entry points
//! in it, and adds the panic.

use crate::sandbox::Sandbox;
use crate::terminal::Terminal;
use std::path::Path;
use std::time::Duration;

const CHILD: &str = "PLANX_TEST_CHILD";
const TRIGGER: &str = "panic-now";
const REPORT: &str = "the test's own panic";

fn is_child() -> bool {
    std::env::var_os(CHILD).is_some()
}

/// Runs the calling test again, on a terminal, in a repository that has the plan `clock`.
fn start_child() -> (Sandbox, Terminal) {
    let sandbox = Sandbox::new();
    sandbox.capture("# Guard the clock\n\nRead the time.\n", &["--name", "clock"]);
    std::os::unix::fs::symlink(std::env::current_exe().unwrap(), sandbox.path("bin/tests")).unwrap();
    let test = std::thread::current();
    let args = ["--exact", test.name().unwrap(), "--nocapture"];
    let terminal = Terminal::start(&sandbox.with_env(CHILD, "1"), "tests", &args, (100, 35));
    (sandbox, terminal)
}

/// Runs planx, beside a thread that panics when the trigger file appears.
fn run_beside_a_failing_thread(args: &[&str]) {
    std::thread::spawn(|| {
        while !Path::new(TRIGGER).exists() {
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("{REPORT}");
    });
    planx::cli::main(args.iter().map(Into::into).collect());
}

#[test]
fn a_panic_beside_a_review_keeps_its_comment_edit_and_draft() {
    if is_child() {
        return run_beside_a_failing_thread(&["planx", "clock"]);
    }
    let (sandbox, mut review) = start_child();
    review.sees(" quit").press("f").types("Finished").press("enter").sees("┃ Finished");
    review.press("e").types(" twice").press("enter").sees("v1 edited");
    review.press("n").types("Half typed").sees("Half typed");
    sandbox.write(TRIGGER, "");
    assert_eq!(review.exit_code(), 101);
    assert!(review.sees(REPORT).is_restored());

    let mut again = Terminal::start(&sandbox, "planx", &["clock"], (100, 35));
    again.sees("┃ Finished").sees("clock twice").sees("Half typed");
}

#[test]
fn a_panic_beside_the_web_server_ends_it() {
    if is_child() {
        return run_beside_a_failing_thread(&["planx", "clock", "--web", "--no-open"]);
    }
    let (sandbox, mut server) = start_child();
    server.sees("http://127.0.0.1");
    sandbox.write(TRIGGER, "");
    assert_eq!(server.sees(REPORT).exit_code(), 101);
}

#[test]
fn a_panic_while_drawing_is_reported_on_the_restored_terminal_and_unwinds() {
    if is_child() {
        planx::panics::install_hook();
        let _removed_by_unwinding = tempfile::tempdir().unwrap();
        let mut screen = planx::tui::Screen::open(false).unwrap();
        screen.draw(|_| {}).unwrap();
        assert_eq!(planx::panics::contain(|| panic!("contained")), None::<()>);
        return screen.draw(|_| panic!("{REPORT}")).unwrap();
    }
    let (sandbox, mut terminal) = start_child();
    assert_eq!(terminal.exit_code(), 101);
    assert!(terminal.sees(REPORT).is_restored());
    assert!(!String::from_utf8_lossy(&terminal.raw).contains("contained"));
    assert_eq!(std::fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_panic_in_an_async_task_is_not_swallowed() {
    if is_child() {
        planx::panics::install_hook();
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        _ = runtime.block_on(runtime.spawn(async { panic!("{REPORT}") }));
        return;
    }
    let (_sandbox, mut terminal) = start_child();
    assert_eq!(terminal.sees(REPORT).exit_code(), 101);
}
