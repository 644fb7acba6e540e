//! A program on a real pseudo-terminal. A test waits for what the screen shows, never for a length of time.

use crate::sandbox::Sandbox;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    /// None once the window is closed.
    window: Option<(Box<dyn MasterPty + Send>, File)>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// Every byte read so far.
    pub raw: Vec<u8>,
}

fn size_of((cols, rows): (u16, u16)) -> PtySize {
    PtySize { cols, rows, ..PtySize::default() }
}

fn nonzero(n: u16) -> std::num::NonZeroU16 {
    n.try_into().unwrap()
}

fn bytes_of(key: &str) -> String {
    let named = match key {
        "enter" => "\r",
        "space" => " ",
        "tab" => "\t",
        "backspace" => "\x7f",
        // A bare ESC would join the next key and read as alt.
        "esc" => "\x1b[27u",
        "shift+tab" => "\x1b[Z",
        "up" => "\x1b[A",
        "down" => "\x1b[B",
        "right" => "\x1b[C",
        "left" => "\x1b[D",
        "pgup" => "\x1b[5~",
        "pgdn" => "\x1b[6~",
        _ => match key.split_once('+') {
            Some(("ctrl", letter)) => return char::from(letter.as_bytes()[0] & 0x1f).into(),
            Some(("alt", key)) => return format!("\x1b{}", bytes_of(key)),
            _ if key.chars().count() == 1 => key,
            _ => panic!("there is no key `{key}`"),
        },
    };
    named.into()
}

impl Terminal {
    /// Starts a program from the sandbox's PATH. `size` is columns, then rows.
    pub fn start(sandbox: &Sandbox, program: &str, args: &[&str], size: (u16, u16)) -> Terminal {
        let pty = native_pty_system().openpty(size_of(size)).unwrap();
        let mut command = CommandBuilder::new(sandbox.path("bin").join(program));
        command.args(args);
        command.cwd(&sandbox.dir);
        command.env_clear();
        command.env("TERM", "xterm-256color");
        sandbox.variables().into_iter().for_each(|(name, value)| command.env(name, value));
        let child = pty.slave.spawn_command(command).unwrap();
        // The library's own writer types a newline when it is dropped, which a closing window does not.
        // SAFETY: `pty.master` keeps the descriptor open for as long as it is borrowed.
        let keyboard = unsafe { BorrowedFd::borrow_raw(pty.master.as_raw_fd().unwrap()) }.try_clone_to_owned().unwrap();
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader().unwrap(), sync_channel(1 << 12));
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(read @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..read].to_vec()).is_ok()
            {}
        });
        let parser = vt100::Parser::new(nonzero(size.1), nonzero(size.0), 0);
        Terminal { child, window: Some((pty.master, keyboard.into())), output, parser, raw: Vec::new() }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, self.screen().size().1.get()).collect::<Vec<_>>().join("\n")
    }

    /// Reads some more output. False once the program has let go of the terminal.
    #[track_caller]
    fn read(&mut self, deadline: Instant, awaited: &str) -> bool {
        match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(bytes) => {
                self.parser.process(&bytes);
                self.raw.extend(bytes);
                true
            }
            Err(RecvTimeoutError::Disconnected) => false,
            Err(RecvTimeoutError::Timeout) => panic!("still waiting for {awaited}:\n{}", self.text()),
        }
    }

    #[track_caller]
    pub fn until(&mut self, awaited: &str, is_met: impl Fn(&Terminal) -> bool) -> &mut Terminal {
        let deadline = Instant::now() + PATIENCE;
        while !is_met(self) {
            assert!(self.read(deadline, awaited), "it ended before {awaited}:\n{}", self.text());
        }
        self
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Terminal {
        self.until(&format!("`{text}`"), |terminal| terminal.text().contains(text))
    }

    /// Waits for text to go. See it, or something drawn after it, first: a blank screen lacks everything.
    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Terminal {
        self.until(&format!("no `{text}`"), |terminal| !terminal.text().contains(text))
    }

    /// Waits for one row that has all of these.
    #[track_caller]
    pub fn sees_row(&mut self, parts: &[&str]) -> &mut Terminal {
        let has_all = |row: &str| parts.iter().all(|part| row.contains(part));
        self.until(&format!("a row with {parts:?}"), |terminal| terminal.text().lines().any(has_all))
    }

    /// Waits for any new output. False if the program ended instead.
    #[track_caller]
    pub fn answers(&mut self) -> bool {
        let is_running = self.read(Instant::now() + PATIENCE, "any output");
        self.catch_up();
        is_running
    }

    /// Takes in what has been printed so far, without waiting.
    pub fn catch_up(&mut self) {
        while let Ok(bytes) = self.output.try_recv() {
            self.parser.process(&bytes);
            self.raw.extend(bytes);
        }
    }

    /// The column and row at which `text` starts.
    #[track_caller]
    pub fn find(&mut self, text: &str) -> (u16, u16) {
        let screen = self.sees(text).text();
        let place = |(row, line): (usize, &str)| {
            Some((unicode_width::UnicodeWidthStr::width(&line[..line.find(text)?]) as u16, row as u16))
        };
        screen.lines().enumerate().find_map(place).unwrap()
    }

    #[track_caller]
    pub fn cell_of(&mut self, text: &str) -> vt100::Cell {
        let (column, row) = self.find(text);
        self.screen().cell(row, column).unwrap().clone()
    }

    pub fn types(&mut self, text: &str) -> &mut Terminal {
        // If the program has ended, the next wait says so and shows its last screen.
        _ = self.window.as_mut().unwrap().1.write_all(text.as_bytes());
        self
    }

    /// Keys by name, with spaces between: `down down f`, `ctrl+r`, `alt+enter`.
    pub fn press(&mut self, keys: &str) -> &mut Terminal {
        self.types(&keys.split(' ').map(bytes_of).collect::<String>())
    }

    pub fn paste(&mut self, text: &str) -> &mut Terminal {
        self.types(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// `button` is xterm's code: 0 presses the left one, 32 drags it, 64 and 65 turn the wheel up and down.
    pub fn mouse(&mut self, button: u8, (column, row): (u16, u16)) -> &mut Terminal {
        self.types(&format!("\x1b[<{button};{};{}M", column + 1, row + 1))
    }

    pub fn resize(&mut self, size: (u16, u16)) -> &mut Terminal {
        self.parser.screen_mut().set_size(nonzero(size.1), nonzero(size.0));
        self.window.as_ref().unwrap().0.resize(size_of(size)).unwrap();
        self
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits for the program to end, and returns its exit code.
    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        let deadline = Instant::now() + PATIENCE;
        while self.read(deadline, "the end") {}
        self.child.wait().unwrap().exit_code()
    }

    #[track_caller]
    pub fn ends(&mut self) -> &mut Terminal {
        assert_eq!(self.exit_code(), 0, "{}", self.text());
        self
    }

    /// Sends a signal by name, such as `TERM`.
    pub fn signal(&mut self, sandbox: &Sandbox, name: &str) -> &mut Terminal {
        sandbox.run("sh", &["-c", &format!("kill -{name} {}", self.child.process_id().unwrap())]).ok();
        self
    }

    /// Closes the window under a full-screen program, and waits for that to end it.
    pub fn close(mut self) {
        // The reader holds the window open until its next read, which the redraw after a resize provides.
        self.output = sync_channel(0).1;
        self.resize((81, 23)).window = None;
        let deadline = Instant::now() + PATIENCE;
        while self.child.try_wait().unwrap().is_none() {
            assert!(Instant::now() < deadline, "it outlived its terminal");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Whether every mode that a full-screen program sets is off again.
    pub fn is_restored(&self) -> bool {
        let (screen, modes) = (self.screen(), self.window.as_ref().unwrap().0.get_termios().unwrap());
        let is_cooked =
            modes.local_flags.iter_names().filter(|(name, _)| ["ECHO", "ICANON"].contains(name)).count() == 2;
        is_cooked
            && !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste())
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if !self.has_ended() {
            _ = self.child.kill();
            _ = self.child.wait();
        }
    }
}
