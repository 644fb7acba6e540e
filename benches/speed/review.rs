//! The screens, in a pseudo-terminal, beside tuicr if it is installed.

use crate::inputs::{CHANGED, Inputs};
use crate::machine::{PLANX, Repo};
use crate::report::{compare, memory_row, row, timed};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use std::io::{Read, Write};

const LEFT: &str = "\x1b[D";

pub struct Screen {
    child: Box<dyn Child + Send + Sync>,
    output: std::sync::mpsc::Receiver<Vec<u8>>,
    input: Box<dyn Write + Send>,
    _terminal: Box<dyn MasterPty + Send>,
    /// Milliseconds from the start of the process until it drew what was awaited.
    pub first_frame: f64,
}

impl Screen {
    pub fn open(repo: &Repo, program: &str, args: &[&str], awaited: &str) -> Screen {
        let pair = native_pty_system().openpty(PtySize { rows: 40, cols: 120, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(which::which(program).unwrap());
        command.args(args);
        command.cwd(&repo.dir);
        command.env_clear();
        repo.variables().iter().for_each(|(name, value)| command.env(name, value));
        let (mut reader, input) = (pair.master.try_clone_reader().unwrap(), pair.master.take_writer().unwrap());
        let (sender, output) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            let mut chunk = [0; 1 << 16];
            while reader
                .read(&mut chunk)
                .is_ok_and(|length| length > 0 && sender.send(chunk[..length].to_vec()).is_ok())
            {}
        });
        let started = std::time::Instant::now();
        let mut screen = Screen {
            child: pair.slave.spawn_command(command).unwrap(),
            output,
            input,
            _terminal: pair.master,
            first_frame: 0.0,
        };
        drop(pair.slave);
        screen.read_until(awaited);
        screen.first_frame = started.elapsed().as_secs_f64() * 1000.0;
        screen
    }

    /// Answers the questions that a program may ask a terminal, so that none waits for a timeout.
    fn read_until(&mut self, awaited: &str) {
        let mut seen = Vec::new();
        while memchr::memmem::find(&seen, awaited.as_bytes()).is_none() {
            let chunk = self.output.recv_timeout(std::time::Duration::from_secs(60)).expect(awaited);
            for (question, answer) in [("\x1b[c", "\x1b[?62c"), ("\x1b[6n", "\x1b[1;1R")] {
                memchr::memmem::find_iter(&chunk, question)
                    .for_each(|_| self.input.write_all(answer.as_bytes()).unwrap());
            }
            seen.extend(chunk);
        }
    }

    /// Milliseconds from a key to the end of its frame, where the cursor is hidden or shown.
    pub fn key(&mut self, key: &str) -> f64 {
        timed(|| {
            self.input.write_all(key.as_bytes()).unwrap();
            self.read_until("\x1b[?25");
        })
    }

    /// Discards frames until the program has been quiet for a while.
    pub fn drain(&mut self) {
        while self.output.recv_timeout(std::time::Duration::from_millis(25)).is_ok() {}
    }

    /// Peak resident memory in MB, where the system tells.
    fn peak(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.process_id()?)).ok()?;
        Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn frames(inputs: &mut Inputs) {
    for (lines, share_of_peer) in [(300, 0.25), (5000, 0.25), (50_000, 0.4)] {
        let repo = Repo::new();
        let first = inputs.plan(lines);
        let second = inputs.revision(&first);
        repo.capture(&inputs.revision(&first), "--name p");
        repo.capture(&first, "--plan-id p");
        // The review folds only against a version that has been opened.
        Screen::open(&repo, PLANX, &["p", "v2"], "help").key("G");
        repo.capture(&second, "--plan-id p");
        repo.write("plan.md", &first);
        ["add plan.md", "commit -qm Plan"].iter().for_each(|line| _ = repo.git(line));
        repo.write("plan.md", &second);
        let ours = || Screen::open(&repo, PLANX, &["p"], CHANGED);
        let peer = which::which("tuicr")
            .is_ok()
            .then_some(|| Screen::open(&repo, "tuicr", &["-w", "--no-update-check", "--theme", "dark"], CHANGED));
        let name = format!("First frame, {lines} lines");
        repo.measure(&name, None, || ours().first_frame);
        if let Some(peer) = &peer {
            row(&name, compare(|| ours().first_frame, || peer().first_frame), "tuicr", Some(share_of_peer));
        }
        let mut screen = ours();
        screen.drain();
        if let Some(peak) = screen.peak() {
            memory_row(&format!("Peak memory, {lines} lines"), peak, peer.and_then(|peer| peer().peak()));
        }
        for (name, keys) in [
            ("↓", ["\x1b[B"; 2]),
            ("page down and up", ["\x1b[6~", "\x1b[5~"]),
            ("next change", ["\t"; 2]),
            ("next heading", ["]"; 2]),
            ("fold", [" "; 2]),
            ("end and top", ["G", "g"]),
            ("diff off and on", ["d"; 2]),
            ("the version before and back", [LEFT, "\x1b[C"]),
        ] {
            let mut pressed = 0;
            repo.measure(&format!("Key to frame: {name}, {lines} lines"), Some(2.0), || {
                // Without this, a frame that only coloured code could be taken for the key's.
                screen.drain();
                pressed += 1;
                screen.key(keys[(pressed - 1) % 2])
            });
            // Each row leaves the screen as it found it.
            if pressed % 2 == 1 {
                screen.key(keys[1]);
            }
        }
        let after = format!("Peak memory after those keys, {lines} lines");
        if let Some(peak) = screen.peak() {
            memory_row(&after, peak, None);
        }
        screen.key("d");
        let mut turn = [LEFT, "\x1b[C"].into_iter().cycle();
        repo.measure(&format!("Key to frame: the version before and back, diff off, {lines} lines"), Some(2.0), || {
            screen.drain();
            screen.key(turn.next().unwrap())
        });
        for (name, key) in [("diff off", "d"), ("the version before", LEFT)] {
            repo.measure(&format!("Key to frame: {name}, for the first time, {lines} lines"), Some(2.0), || {
                let mut screen = ours();
                screen.drain();
                screen.key(key)
            });
        }
    }
}
