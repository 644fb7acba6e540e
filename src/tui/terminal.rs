//! Taking over the terminal, and giving it back on every way out.

use crate::problem::usage;
use anyhow::Result;
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, MouseEventKind,
};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use ratatui::{Frame, Terminal, backend::CrosstermBackend, style::Color};
use std::io::{BufWriter, IsTerminal, Write, stderr, stdin, stdout};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

static TAKEN: AtomicBool = AtomicBool::new(false);

type Backend = CrosstermBackend<BufWriter<Box<dyn Write>>>;

pub struct Screen {
    terminal: Terminal<Backend>,
    pub color: bool,
}

/// Standard error, when standard output is a pipe that waits for a result.
fn output() -> Box<dyn Write> {
    if stdout().is_terminal() { Box::new(stdout()) } else { Box::new(stderr()) }
}

fn take() -> Result<Terminal<Backend>> {
    TAKEN.store(true, Ordering::SeqCst);
    enable_raw_mode()?;
    let mut out = BufWriter::with_capacity(1 << 16, output());
    let clear = crossterm::terminal::Clear(crossterm::terminal::ClearType::All);
    crossterm::queue!(out, EnterAlternateScreen, clear, EnableBracketedPaste, EnableMouseCapture)?;
    Ok(Terminal::new(CrosstermBackend::new(out))?)
}

/// Restores the terminal. Returns false if it was not in full-screen mode.
fn restore_terminal() -> bool {
    let was_taken = TAKEN.swap(false, Ordering::SeqCst);
    if was_taken {
        let show = crossterm::cursor::Show;
        _ = crossterm::execute!(output(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, show);
        _ = disable_raw_mode();
    }
    was_taken
}

/// Restores the terminal on a panic or a signal.
/// The journal is always on disk, so a signal can end the process at once.
fn guard_exits() {
    crate::panics::restore_terminal_with(|| _ = restore_terminal());
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM]) else { return };
        std::thread::spawn(move || {
            // While an editor or an agent has the terminal, keyboard signals are meant for it.
            if let Some(signal) =
                signals.forever().find(|signal| restore_terminal() || [SIGHUP, SIGTERM].contains(signal))
            {
                std::process::exit(128 + signal);
            }
        });
    }
}

impl Screen {
    pub fn is_available() -> bool {
        stdout().is_terminal() && Screen::is_reachable()
    }

    pub fn is_reachable() -> bool {
        stdin().is_terminal()
            && (stdout().is_terminal() || stderr().is_terminal())
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
    }

    pub fn open(color: bool) -> Result<Screen> {
        if !Screen::is_reachable() {
            return Err(usage(
                "this needs a terminal",
                "run it in one, or see `planx --help` for the commands that print",
            ));
        }
        static GUARDED: Once = Once::new();
        GUARDED.call_once(guard_exits);
        Ok(Screen { terminal: take()?, color })
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> Result<()> {
        self.terminal.draw(|frame| {
            draw(frame);
            if !self.color {
                for cell in &mut frame.buffer_mut().content {
                    cell.fg = Color::Reset;
                }
            }
        })?;
        Ok(())
    }

    /// The next event, or None after `timeout`.
    pub fn event(&self, timeout: Duration) -> Result<Option<Event>> {
        let event = event::poll(timeout)?.then(event::read).transpose()?;
        let is_hover = |event: &Event| event.as_mouse_event().is_some_and(|mouse| mouse.kind == MouseEventKind::Moved);
        Ok(event.filter(|event| !event.is_key_release() && !is_hover(event)))
    }

    /// Lends the terminal to another program.
    pub fn lend<T>(&mut self, run: impl FnOnce() -> T) -> Result<T> {
        restore_terminal();
        let result = run();
        self.terminal = take()?;
        Ok(result)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore_terminal();
    }
}
