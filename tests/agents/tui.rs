//! A CLI's own full-screen interface, used as a person would.

use crate::fixture::Fixture;
use crate::model::{Reply, Request};
use crate::sandbox::Sandbox;
use crate::terminal::Terminal;
use serde_json::Value;
use std::time::{Duration, Instant};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// What a CLI asks its terminal at the start, and an answer.
const QUERIES: [(&str, &str); 2] = [("\x1b[6n", "\x1b[1;1R"), ("\x1b[c", "\x1b[?62c")];

pub struct Tui<'a> {
    fixture: &'a Fixture,
    pub terminal: Terminal,
}

impl Fixture {
    pub fn open(&self, line: &str) -> Tui<'_> {
        self.open_in(self, &shell_words::split(line).unwrap())
    }

    /// Starts the very command that `planx handoff --json` gives.
    #[track_caller]
    pub fn hand_off(&self, plan: &str, version: &str, action: &str) -> Tui<'_> {
        let launch: Value = self.json(&["handoff", plan, version, action]);
        let argv: Vec<String> = serde_json::from_value(launch["argv"].clone()).unwrap();
        self.open_in(&self.cd(launch["cwd"].as_str().unwrap()), &argv)
    }

    pub fn open_in(&self, sandbox: &Sandbox, argv: &[String]) -> Tui<'_> {
        let args: Vec<&str> = argv[1..].iter().map(String::as_str).collect();
        Tui { fixture: self, terminal: Terminal::start(sandbox, &argv[0], &args, (140, 60)) }
    }
}

impl Tui<'_> {
    /// Waits for something that may happen off the screen.
    #[track_caller]
    pub fn until<T>(&mut self, awaited: &str, mut found: impl FnMut(&mut Terminal) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            self.terminal.catch_up();
            let printed = String::from_utf8_lossy(&std::mem::take(&mut self.terminal.raw)).into_owned();
            for (_, answer) in QUERIES.iter().filter(|(query, _)| printed.contains(query)) {
                self.terminal.types(answer);
            }
            if let Some(found) = found(&mut self.terminal) {
                return found;
            }
            if Instant::now() > deadline {
                let told = self.fixture.model.requests().last().map(Request::tail).unwrap_or_default();
                let screen = self.terminal.text();
                panic!("still waiting for {awaited}:\n{}\n\nThe model was last told:\n{told}", screen.trim_end());
            }
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.until(&format!("`{text}`"), |terminal| terminal.text().contains(text).then_some(()));
        self
    }

    /// Presses a key until `text` is gone. A CLI ignores keys that follow a new dialog or a paste too closely.
    #[track_caller]
    pub fn answers(&mut self, text: &str, key: &str) -> &mut Self {
        self.sees(text).insists(key, &format!("`{text}` to go"), |terminal| !terminal.text().contains(text))
    }

    /// Presses a key, and again now and then, until the CLI has taken it.
    #[track_caller]
    pub fn insists(&mut self, key: &str, awaited: &str, is_met: impl Fn(&Terminal) -> bool) -> &mut Self {
        let mut due = Instant::now() + Duration::from_millis(200);
        self.until(awaited, |terminal| {
            if !is_met(terminal) && Instant::now() > due {
                terminal.press(key);
                due = Instant::now() + Duration::from_secs(3);
            }
            is_met(terminal).then_some(())
        });
        self
    }

    /// Types a prompt, and waits for it to reach the model.
    #[track_caller]
    pub fn says(&mut self, prompt: &str) -> &mut Self {
        let model = &self.fixture.model;
        let before = model.requests().len();
        self.terminal.paste(prompt);
        self.sees(prompt).insists("enter", "the prompt to be sent", |_| model.requests().len() > before)
    }

    /// Waits for a turn that `Fixture::turn` scripted to end, and returns the model's last request.
    #[track_caller]
    pub fn finishes(&mut self, turn: &Turn) -> Request {
        self.sees(&turn.0).fixture.model.last()
    }

    /// Leaves as a person would, so that the CLI saves its session.
    #[track_caller]
    pub fn quit(&mut self) {
        let mut due = Instant::now();
        self.until("the CLI to end", |terminal| {
            if Instant::now() > due {
                terminal.press("ctrl+c");
                due = Instant::now() + Duration::from_millis(300);
            }
            terminal.has_ended().then_some(())
        })
    }
}

/// The last words of a scripted turn, which no other turn has.
pub struct Turn(pub String);

impl Fixture {
    pub fn turn(&self, replies: impl IntoIterator<Item = Reply>) -> Turn {
        let end = format!("Finished-{:08x}", fastrand::u32(..));
        self.model.on("", replies.into_iter().chain([Reply::text(&end)]));
        Turn(end)
    }
}
