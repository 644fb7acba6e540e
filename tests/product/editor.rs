//! Text that is written in the user's editor is not lost, even if the editor's command does not wait.

use crate::sandbox::Sandbox;
use crate::terminal::Terminal;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

const PLAN: &str = "# Guard the clock\n";
const WIDE: (u16, u16) = (300, 20);

/// The editor notes which file it was given, runs `script`, and ends.
fn with_editor(script: &str) -> Sandbox {
    let sandbox = Sandbox::new().with_env("EDITOR", "edit");
    sandbox.stub("edit", &format!("printf %s \"$1\" > \"$HOME/opened\"; {script}"));
    sandbox.capture(PLAN, &["--name", "clock"]);
    sandbox
}

fn opened_file(sandbox: &Sandbox) -> PathBuf {
    fs::read_to_string(sandbox.home.join("opened")).unwrap().into()
}

fn edit_in_a_review(sandbox: &Sandbox) -> PathBuf {
    let mut review = Terminal::start(sandbox, "planx", &["clock"], WIDE);
    review.sees(" quit").press("E").sees("--wait");
    let file = opened_file(sandbox);
    review.sees(file.to_str().unwrap()).press("q").ends();
    file
}

#[test]
fn an_editor_that_returns_at_once_still_finds_the_plan() {
    let sandbox = with_editor("");
    assert_eq!(fs::read_to_string(edit_in_a_review(&sandbox)).unwrap(), PLAN);
}

#[test]
fn only_old_files_that_nothing_was_saved_in_are_removed() {
    let sandbox = with_editor("");
    let [saved, untouched, recent] = [(); 3].map(|()| edit_in_a_review(&sandbox));
    fs::write(&saved, "Saved late.").unwrap();
    for file in [&saved, &untouched] {
        File::open(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    edit_in_a_review(&sandbox);
    assert_eq!([saved.exists(), untouched.exists(), recent.exists()], [true, false, true]);
}

#[test]
fn an_objectives_editor_that_returns_at_once_is_told_to_wait() {
    let sandbox = with_editor("");
    assert_eq!(Terminal::start(&sandbox, "planx", &["run"], WIDE).sees("--wait").exit_code(), 2);
    assert!(opened_file(&sandbox).exists());
}

#[test]
fn an_objective_is_kept_when_its_run_cannot_start() {
    let sandbox = with_editor("echo Guard it > \"$1\"");
    let mut run = Terminal::start(&sandbox, "planx", &["run", "--config", "missing.yaml"], WIDE);
    assert_ne!(run.exit_code(), 0);
    let file = opened_file(&sandbox);
    run.sees(file.to_str().unwrap());
    assert_eq!(fs::read_to_string(file).unwrap(), "Guard it\n");
}
