//! A scripted model that reads whatever a brief tells it to read, before it takes its next step.

use crate::fixture::Fixture;
use crate::model::{Reply, Request};
use crate::tui::Turn;
use planx::agent::Vendor::{self, *};
use regex::Regex;
use serde_json::json;
use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex};

/// More requests than any test makes.
const MAX_REQUESTS: usize = 600;
/// How much of a work file it asks for at a time.
const LINES_A_READ: usize = 150;

#[derive(Default)]
struct State {
    steps: VecDeque<Reply>,
    reads: VecDeque<Reply>,
    known_files: HashSet<String>,
    heard: String,
}

pub struct Reader(Arc<Mutex<State>>);

/// What the CLI told the model in its latest turn, without anything that the model said itself.
fn news(request: &Request) -> String {
    let turns = ["messages", "input", "contents"].iter().find_map(|key| request.body[key].as_array()).unwrap();
    let is_models = |turn: &&serde_json::Value| {
        turn["role"] == "assistant" || turn["role"] == "model" || turn["type"] == "function_call"
    };
    let latest: Vec<_> = turns.iter().rev().take_while(|turn| !is_models(turn)).collect();
    let text = Request { body: json!(latest), ..request.clone() }.text();
    // Codex wraps a hook's answer in XML, and an MCP tool's in JSON.
    text.replace("\\n", "\n")
}

fn read_whole(vendor: Vendor, path: &str) -> Reply {
    match vendor {
        Claude => Reply::Tool("Read", json!({"file_path": path})),
        Codex => Reply::shell(format!("cat {path}")),
        Gemini => Reply::Tool("read_file", json!({"file_path": path})),
    }
}

fn read_lines(vendor: Vendor, path: &str, first: usize, last: usize) -> Reply {
    match vendor {
        Claude => Reply::Tool("Read", json!({"file_path": path, "offset": first, "limit": last + 1 - first})),
        Codex => Reply::shell(format!("sed -n {first},{last}p {path}")),
        Gemini => Reply::Tool("read_file", json!({"file_path": path, "start_line": first, "end_line": last})),
    }
}

impl State {
    fn reply(&mut self, request: &Request) -> Reply {
        let news = news(request);
        let listed = Regex::new(r"\d+\. (/\S+\.md) \(the |plan is stored at: (/\S+\.md)").unwrap();
        for path in listed.captures_iter(&news).filter_map(|found| found.get(1).or(found.get(2))) {
            if self.known_files.insert(path.as_str().into()) {
                self.reads.push_back(read_whole(request.vendor, path.as_str()));
            }
        }
        if let Some(found) = Regex::new(r"text is in (/\S+\.md) \((\d+) lines\)").unwrap().captures(&news) {
            let length: usize = found[2].parse().unwrap();
            for first in (1..=length).step_by(LINES_A_READ) {
                let last = length.min(first + LINES_A_READ - 1);
                self.reads.push_back(read_lines(request.vendor, &found[1], first, last));
            }
        }
        self.heard += &news;
        self.reads.pop_front().or_else(|| self.steps.pop_front()).unwrap_or(Reply::text("Done."))
    }
}

impl Reader {
    /// From now on it plays the fixture's model.
    pub fn start(fixture: &Fixture) -> Reader {
        let state = Arc::new(Mutex::new(State::default()));
        let reply = |_| {
            let state = state.clone();
            Reply::with(move |request| state.lock().unwrap().reply(request))
        };
        fixture.model.on("", (0..MAX_REQUESTS).map(reply));
        Reader(state)
    }

    pub fn then(&self, steps: impl IntoIterator<Item = Reply>) {
        self.0.lock().unwrap().steps.extend(steps);
    }

    /// These steps, and then words that end the turn.
    pub fn turn(&self, steps: impl IntoIterator<Item = Reply>) -> Turn {
        let end = format!("Finished-{:08x}", fastrand::u32(..));
        self.then(steps.into_iter().chain([Reply::text(&end)]));
        Turn(end)
    }

    /// All that it has been told since the last call, with lines that planx broke joined again.
    pub fn heard(&self) -> String {
        std::mem::take(&mut self.0.lock().unwrap().heard).replace("↩\n", "")
    }
}
