//! Plan-mode hooks, the MCP server and their set-up, with recorded payloads and stub agents.

mod answers;
mod conversations;
mod failures;
pub mod mcp;
mod pane;
mod review;
mod setup;

use crate::sandbox::{Ran, Sandbox};
use crate::terminal::Terminal;
use planx::agent::Vendor::{self, *};
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

const PLAN: &str = "# Add login\n\n1. Write the form\n";
const REVISED: &str = "# Add login\n\n1. Write the form\n2. Check the password\n";

fn recorded(name: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/agents/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[track_caller]
fn eventually(awaited: &str, mut is_met: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !is_met() {
        assert!(Instant::now() < deadline, "still waiting for {awaited}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// One conversation of a stub agent, started as `AGENT --model m1`.
struct Agent {
    s: Sandbox,
    vendor: Vendor,
    payload: Value,
}

/// A stub agent whose hook is running. Dropping it ends the agent, and with that the hook.
struct Hook(Option<Child>);

impl Agent {
    fn new(vendor: Vendor) -> Agent {
        let s = Sandbox::new();
        s.stub(vendor.name(), "sh -c 'echo $$ > \"$HOME/hook.pid\"; exec planx hook $HOOK'; exit $?");
        let agent = Agent { s: s.with_env("GEMINI_PLANS_DIR", s.home.to_str().unwrap()), vendor, payload: Value::Null };
        agent.sending(match vendor {
            Claude => "claude-hook-permissionrequest.json",
            Codex => "codex-hook-stop-planmode.json",
            Gemini => "gemini-hook-beforetool.json",
        })
    }

    /// The same conversation, with another recorded payload.
    fn sending(&self, name: &str) -> Agent {
        let mut payload: Value = serde_json::from_str(&recorded(name)).unwrap();
        payload["cwd"] = json!(self.s.dir);
        payload["transcript_path"] = json!(self.s.home.join("transcript.jsonl"));
        self.payload.get("session_id").into_iter().for_each(|id| payload["session_id"] = id.clone());
        Agent { s: self.s.clone(), vendor: self.vendor, payload }
    }

    /// Puts the plan where this agent would, and runs the hook.
    fn start(&self, plan: &str, flags: &str) -> Hook {
        let mut payload = self.payload.clone();
        match self.vendor {
            Claude => {
                let holder = if payload["tool_response"].is_null() { "tool_input" } else { "tool_response" };
                payload[holder]["plan"] = plan.into();
            }
            Codex => {
                let path = self.s.home.join("transcript.jsonl");
                let items = recorded("codex-transcript-plan-items.jsonl");
                let items = items.replace(&json!(PLAN).to_string(), &json!(plan).to_string());
                self.s.write(&path, std::fs::read_to_string(&path).unwrap_or_default() + &items);
            }
            Gemini => _ = self.s.write(self.s.home.join("login.md"), plan),
        }
        self.send(&payload.to_string(), flags)
    }

    fn send(&self, payload: &str, flags: &str) -> Hook {
        let mut command = self.s.with_env("HOOK", flags).command(self.vendor.name(), &["--model", "m1"]);
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
        Hook(Some(child))
    }

    /// Returns once the hook waits.
    #[track_caller]
    fn propose(&self, plan: &str) -> Hook {
        let hook = self.start(plan, "");
        eventually("the hook to wait", || self.is_waiting());
        hook
    }

    #[track_caller]
    fn store(&self, plan: &str) {
        assert_eq!(self.start(plan, "--capture-only").answer(), Value::Null);
    }

    fn is_waiting(&self) -> bool {
        let store = planx::store::Store { repo: planx::git::Repo::open(&self.s.dir).unwrap() };
        self.plans().iter().any(|(id, _)| store.waiting_agent(&store.resolve(id).unwrap()).is_some())
    }

    /// Each plan's id and latest number, by id.
    fn plans(&self) -> Vec<(String, u64)> {
        let listed = self.s.json(&["list"]);
        let row = |plan: &Value| (plan["id"].as_str().unwrap().into(), plan["latest"].as_u64().unwrap());
        let mut plans: Vec<_> = listed.as_array().unwrap().iter().map(row).collect();
        plans.sort();
        plans
    }

    fn latest(&self) -> Vec<u64> {
        self.plans().into_iter().map(|(_, latest)| latest).collect()
    }

    /// Runs `planx COMMAND ID REST…` as the person.
    #[track_caller]
    fn person(&self, command: &str, rest: &[&str]) -> String {
        self.s.planx(&[&[command, &self.plans()[0].0], rest].concat()).ok()
    }

    fn ask_for(&self, version: &str, change: &str) {
        self.person("comment", &[version, "--lines", "3", "-m", change]);
        self.person("handoff", &[version, "revise"]);
    }

    #[track_caller]
    fn review(&self) -> Terminal {
        let mut terminal = Terminal::start(&self.s, "planx", &[&self.plans()[0].0], (100, 35));
        terminal.sees(&format!("{} is waiting", self.vendor.title()));
        terminal
    }

    fn kill_hook(&self) {
        self.s.run("sh", &["-c", "kill -KILL $(cat \"$HOME/hook.pid\")"]).ok();
    }

    /// The brief in an answer that sends the plan back.
    #[track_caller]
    fn refusal(&self, answer: Value) -> String {
        let decision = &answer["hookSpecificOutput"]["decision"];
        let (word, expected, brief) = match self.vendor {
            Claude => (&decision["behavior"], "deny", &decision["message"]),
            Codex => (&answer["decision"], "block", &answer["reason"]),
            Gemini => (&answer["decision"], "deny", &answer["reason"]),
        };
        assert_eq!(word, expected, "{answer}");
        assert!(brief.as_str().unwrap().starts_with("# Revise "), "{brief}");
        brief.as_str().unwrap().into()
    }

    /// The text that an approving answer tells the agent to build.
    #[track_caller]
    fn approved(&self, answer: Value) -> String {
        let decision = &answer["hookSpecificOutput"]["decision"];
        match self.vendor {
            Claude => {
                assert_eq!(decision["behavior"], "allow", "{answer}");
                decision["updatedInput"]["plan"].as_str().unwrap().into()
            }
            Codex => {
                assert_eq!(answer["decision"], "block");
                let (lead, plan) = answer["reason"].as_str().unwrap().split_once("\n\n").unwrap();
                assert!(lead.contains("approved"), "{lead}");
                plan.into()
            }
            Gemini => {
                assert_eq!(answer, json!({"decision": "allow"}));
                std::fs::read_to_string(self.s.home.join("login.md")).unwrap()
            }
        }
    }
}

impl Hook {
    #[track_caller]
    fn end(mut self) -> Ran {
        eventually("the hook to end", || self.0.as_mut().unwrap().try_wait().unwrap().is_some());
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }

    /// Null if it printed nothing, which leaves the plan to the agent's own dialog.
    #[track_caller]
    fn answer(self) -> Value {
        let printed = self.end().ok();
        if printed.is_empty() { Value::Null } else { serde_json::from_str(&printed).unwrap() }
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|agent| _ = agent.kill().and_then(|()| agent.wait()));
    }
}

fn each_agent() -> [Agent; 3] {
    Vendor::ALL.map(Agent::new)
}
