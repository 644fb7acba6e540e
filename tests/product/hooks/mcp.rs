//! `planx mcp` over standard input and output.

use super::*;
use std::io::{BufRead, BufReader, Read};
use std::process::ChildStdout;

pub struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    sent: u32,
}

impl Client {
    pub fn start(s: &Sandbox, name: &str) -> Client {
        let mut server = s.command("planx", &["mcp"]).stdin(Stdio::piped()).spawn().unwrap();
        let mut client = Client { output: BufReader::new(server.stdout.take().unwrap()), server, sent: 0 };
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": name, "version": "1"}});
        assert_eq!(client.ask("initialize", hello)["result"]["serverInfo"]["name"], "planx");
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}));
        serde_json::from_str(&self.output.by_ref().lines().next().unwrap().unwrap()).unwrap()
    }

    #[track_caller]
    fn text(&mut self, tool: &str, arguments: Value, is_error: bool) -> String {
        let answer = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(answer["result"]["isError"], is_error, "{answer}");
        answer["result"]["content"][0]["text"].as_str().unwrap().into()
    }

    /// None if the tool gave an error.
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Option<String> {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take();
        (result["isError"] == false).then(|| result["content"][0]["text"].as_str().unwrap().into())
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.text(tool, arguments, false)
    }
}

impl Drop for Client {
    /// Waiting closes the server's input, which must end it.
    fn drop(&mut self) {
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn each_tool_does_what_its_command_does() {
    let s = Sandbox::new();
    let (mut client, v1) = (Client::start(&s, "some-editor"), json!({"plan_id": "p", "version": 1}));
    assert!(client.call("capture", json!({"text": PLAN, "name": "p"})).contains("Captured p v1"));
    assert_eq!(client.call("show", v1.clone()), PLAN);
    assert_eq!(serde_json::from_str::<Value>(&client.call("list", json!({}))).unwrap(), s.json(&["list"]));

    let asked = s.json(&["comment", "p", "v1", "-m", "Which fields?"]);
    client
        .call("comment", json!({"plan_id": "p", "version": "v1", "lines": "3", "text": "Unsure", "label": "question"}));
    assert_eq!(client.call("revise", v1), s.planx(&["revise", "p", "v1"]).ok());
    client.call("reply", json!({"plan_id": "p", "comment_id": asked["id"], "text": "Name", "resolve": true}));
    let threads = s.json(&["comments", "p"]);
    let thread = |text: &str| threads.as_array().unwrap().iter().find(|thread| thread["text"] == text).unwrap();
    let (own, answered) = (thread("Unsure"), thread("Which fields?"));
    assert_eq!(json!([own["agent"], own["lines"], own["label"]]), json!(["some-editor", [3, 3], "question"]));
    assert_eq!([&answered["state"], &answered["replies"][0]["agent"]], ["resolved", "some-editor"]);

    client.call("revise", json!({"plan_id": "p", "version": "latest", "to_file": true}));
    assert_eq!(std::fs::read_to_string(s.dir.join(".planx/p.md")).unwrap(), PLAN);
    s.write(".planx/p.md", REVISED);
    assert!(client.call("capture", json!({"file": ".planx/p.md", "parent": 1})).contains("Captured p v2"));
    assert!(client.call("execute", json!({"plan_id": "p", "version": "v2"})).contains(REVISED));
    assert_eq!(s.json(&["list"])[0]["state"], "building");
}

#[test]
fn a_client_with_no_file_tool_reads_a_long_answer_through_show() {
    let s = Sandbox::new();
    let plan = format!("# Long\n\n{}", String::from_iter((0..900).map(|n| format!("- [ ] Do step {n}.\n"))));
    s.capture(&plan, &["--name", "p"]);
    let mut client = Client::start(&s, "some-editor");
    let entry = regex::Regex::new(r"(?m)^\d+\. (/.+\.md) \(").unwrap();
    for tool in ["show", "execute", "status"] {
        let mut answers = vec![client.call(tool, json!({"plan_id": "p", "version": "v1"}))];
        for found in entry.captures_iter(&answers[0].clone()) {
            answers.push(client.call("show", json!({"part": found[1]})));
        }
        assert!(answers.iter().all(|answer| answer.len() <= 8_000), "{tool}");
        assert!((0..900).all(|n| answers.iter().any(|answer| answer.contains(&format!("Do step {n}.")))), "{tool}");
    }
}

#[test]
fn no_tool_approves_and_none_is_marked_destructive() {
    let listed = Client::start(&Sandbox::empty(), "some-editor").ask("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    assert!(tools.len() >= 7 && tools.iter().all(|tool| tool["name"] != "approve"));
    for hints in tools.iter().map(|tool| &tool["annotations"]) {
        assert!(
            hints["openWorldHint"] == false && (hints["readOnlyHint"] == true || hints["destructiveHint"] == false)
        );
    }
}

#[test]
fn codex_names_its_thread_in_the_call() {
    let s = Sandbox::new();
    let call = serde_json::from_str::<Value>(&recorded("codex-mcp-call.json")).unwrap()["request"]["params"].take();
    Client::start(&s, "codex-mcp-client").ask("tools/call", call.clone());
    let trailers = format!("Planx-Source: codex\nPlanx-Session: {}\n", call["_meta"]["threadId"].as_str().unwrap());
    assert!(s.git(&["log", "--format=%B", "refs/planx"]).contains(&trailers));
}

#[test]
fn errors_are_told_to_the_model_and_store_nothing() {
    let s = Sandbox::new();
    s.capture(PLAN, &["--name", "p"]);
    let (private, refs) = (s.write(s.home.join("private.md"), "# Private\n"), s.git(&["for-each-ref"]));
    let mut client = Client::start(&s, "some-editor");
    for (tool, arguments, cause) in [
        ("capture", json!({}), "either"),
        ("capture", json!({"text": PLAN, "file": "a.md"}), "either"),
        ("capture", json!({"text": " \n"}), "empty"),
        ("capture", json!({"file": private}), "outside the work tree"),
        ("show", json!({"plan_id": "absent", "version": 1}), "absent"),
        ("show", json!({"plan_id": "p"}), "version"),
        ("revise", json!({"plan_id": "p", "version": "v9"}), "v9"),
        ("execute", json!({"plan_id": "p", "version": "approved"}), "approved"),
        ("comment", json!({"plan_id": "p", "version": 1, "lines": 99, "text": "x"}), "99"),
        ("reply", json!({"plan_id": "p", "comment_id": "absent", "text": "x"}), "absent"),
    ] {
        let error = client.text(tool, arguments, true);
        assert!(error.contains(cause), "{tool}: {error}");
    }
    assert!(client.ask("tools/call", json!({"name": "approve"}))["error"].is_object());
    assert_eq!(s.git(&["for-each-ref"]), refs);
    assert!(Client::start(&Sandbox::empty(), "some-editor").text("list", json!({}), true).contains("repository"));
}

#[test]
fn a_misspelt_plan_id_makes_no_second_plan() {
    let s = Sandbox::new();
    let mut client = Client::start(&s, "some-editor");
    client.call("capture", json!({"text": PLAN, "name": "p"}));
    assert!(client.call("capture", json!({"text": REVISED, "planId": "p"})).contains("p v2"));
    let answer = client.ask("tools/call", json!({"name": "capture", "arguments": {"text": "# Other", "plan": "p"}}));
    assert!(answer.to_string().contains("unknown field"), "{answer}");
    assert_eq!(s.json(&["list"]).as_array().unwrap().len(), 1);
}

#[test]
fn an_answer_that_reads_as_json_has_an_object_as_its_structured_form() {
    let s = Sandbox::new();
    s.capture("[1, 2]\n", &["--name", "p"]);
    let mut client = Client::start(&s, "some-editor");
    for (tool, expected) in [("list", s.json(&["list"])), ("show", json!([1, 2]))] {
        let answer = client.ask("tools/call", json!({"name": tool, "arguments": {"plan_id": "p", "version": 1}}));
        assert_eq!(answer["result"]["structuredContent"], json!({"result": expected}));
    }
}
