//! What a panic does: it gives the terminal back, says where it happened, and ends the process.
//!
//! What the user has typed is already in the review's journal, so nothing needs saving here.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};
use std::sync::OnceLock;
use std::thread;

/// The same as when a panic unwinds out of `main`.
const EXIT_CODE: i32 = 101;

static RESTORE_TERMINAL: OnceLock<fn()> = OnceLock::new();

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Call it once, on the thread that runs the command.
pub fn install_hook() {
    let main_thread = thread::current().id();
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if IS_CONTAINED.get() {
            return;
        }
        if let Some(restore) = RESTORE_TERMINAL.get() {
            restore();
        }
        report(panic);
        // Anywhere else, unwinding would end only a thread or an async task. The rest of the program would wait for
        // it for ever, or take what it had done so far for the whole.
        let unwinds_out_of_main =
            thread::current().id() == main_thread && tokio::runtime::Handle::try_current().is_err();
        if !unwinds_out_of_main {
            std::process::exit(EXIT_CODE);
        }
    }));
}

/// Has `restore` run before a panic is reported, so that the report can be read.
pub fn restore_terminal_with(restore: fn()) {
    _ = RESTORE_TERMINAL.set(restore);
}

/// Runs work that planx can do without. None if it panics.
pub fn contain<T>(work: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    let was_contained = IS_CONTAINED.replace(true);
    let result = panic::catch_unwind(work);
    IS_CONTAINED.set(was_contained);
    result.ok()
}
