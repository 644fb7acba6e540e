//! `planx run` with stub agents, recorded streams and an endpoint on loopback.

mod answers;
mod configuration;
mod control;
mod endpoint;
mod failures;
mod rounds;
mod screen;
mod streams;

use crate::sandbox::{Ran, Sandbox};
use serde_json::{Value, json};
use std::fs;
use std::time::{Duration, Instant};

const PLAN: &str = "# Guard the clock

## Context

The clock can run backwards
after a restore.

## Steps

- [ ] Read the stored time
- [ ] Refuse an earlier time
";

const RUN: [&str; 5] = ["run", "Keep time", "--headless", "--name", "clock"];

fn revised(n: u32) -> String {
    format!("{PLAN}- [ ] Log refusal {n}\n")
}

/// A stub's turn that prints this.
fn says(text: &str) -> String {
    format!("printf %s {}", shell_words::quote(text))
}

fn verdict(verdict: &str, findings: &[(&str, &str)]) -> String {
    let findings: Value = findings.iter().map(|(quote, text)| json!({"quote": quote, "text": text})).collect();
    json!({"verdict": verdict, "summary": "Read it all.", "findings": findings}).to_string()
}

fn approves() -> String {
    says(&verdict("approve", &[]))
}

fn rejects() -> String {
    says(&verdict("revise", &[("Refuse an earlier time", "Log it too")]))
}

/// Shell that waits for a file in HOME, and fails if it never comes.
fn awaits(file: &str) -> String {
    format!("i=0; until [ -e ~/{file} ]; do i=$((i+1)); [ $i -lt 600 ] || exit 9; sleep 0.05; done")
}

/// A turn that starts a child, records both process ids, and never answers.
const HANGS: &str = "sleep 300 & echo $$ $! > ~/pids.new; cp ~/pids.new ~/pids; : > ~/hanging; wait";

/// Only a failing test waits out the deadline.
#[track_caller]
fn eventually(what: &str, is_met: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !is_met() {
        assert!(Instant::now() < deadline, "still waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The stub `writer` plans and revises, and each reviewer plays its turns. `reviewing` adds keys to that section.
fn team(reviewers: &[(&str, &[String])], reviewing: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.agent("writer", &[PLAN.into(), revised(1), revised(2), revised(3)].map(|text| says(&text)));
    reviewers.iter().for_each(|(name, turns)| sandbox.agent(name, turns));
    let names: Vec<_> = reviewers.iter().map(|(name, _)| *name).collect();
    let agents: String = names.iter().map(|name| format!("  {name}: {{command: {name}}}\n")).collect();
    sandbox.configure(&format!(
        "agents:\n  writer: {{command: writer}}\n{agents}workflow:\n  planning: {{agent: writer}}\n  \
         reviewing: {{agents: [{}], {reviewing}}}\n",
        names.join(", ")
    ));
    sandbox
}

impl Sandbox {
    /// A stub that keeps each call's prompt and arguments, and plays one turn a call. The last turn repeats.
    fn agent(&self, name: &str, turns: &[String]) {
        let (last, first) = turns.split_last().unwrap();
        let cases: String = first.iter().zip(1..).map(|(turn, n)| format!("{n}) {turn};;\n")).collect();
        let call = format!("~/calls/{name}.$n");
        self.stub(
            name,
            &format!(
                "mkdir -p ~/calls; n=1; until mkdir {call} 2>/dev/null; do n=$((n+1)); done\n\
                 cat > {call}/prompt; echo \"$*\" > {call}/args\ncase $n in\n{cases}*) {last};;\nesac"
            ),
        );
    }

    fn calls(&self, name: &str) -> usize {
        (1..).take_while(|n| self.home.join(format!("calls/{name}.{n}")).exists()).count()
    }

    #[track_caller]
    fn prompt(&self, name: &str, call: usize) -> String {
        fs::read_to_string(self.home.join(format!("calls/{name}.{call}/prompt"))).unwrap()
    }

    #[track_caller]
    fn args(&self, name: &str, call: usize) -> String {
        fs::read_to_string(self.home.join(format!("calls/{name}.{call}/args"))).unwrap().trim_end().into()
    }

    /// Writes the user's own workflow file.
    fn configure(&self, yaml: &str) {
        self.write(self.home.join(".config/planx/workflow.yaml"), yaml);
    }

    fn set_policy(&self, policy: &str) {
        let yaml = fs::read_to_string(self.home.join(".config/planx/workflow.yaml")).unwrap();
        self.configure(&format!("{yaml}failure_policy: {{{policy}}}\n"));
    }

    fn go(&self, flags: &[&str]) -> Ran {
        self.planx(&[&RUN, flags].concat())
    }

    fn go_on(&self, id: &str) -> Ran {
        self.planx(&["run", "--headless", "--continue", id])
    }

    #[track_caller]
    fn latest_text(&self) -> String {
        self.planx(&["show", "clock", "latest", "--plain"]).ok()
    }

    #[track_caller]
    fn until_hanging(&self) {
        eventually("the agent to start", || self.home.join("hanging").exists());
    }

    /// How many of the two processes of `HANGS` are alive.
    fn survivors(&self) -> usize {
        let pids = fs::read_to_string(self.home.join("pids")).unwrap();
        let pids: Vec<sysinfo::Pid> = pids.split_whitespace().map(|pid| pid.parse().unwrap()).collect();
        let mut system = sysinfo::System::new().unwrap();
        system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&pids), true);
        let processes = pids.iter().filter_map(|&pid| system.process(pid));
        processes.filter(|process| process.status() != sysinfo::ProcessStatus::Zombie).count()
    }
}

#[track_caller]
fn holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
