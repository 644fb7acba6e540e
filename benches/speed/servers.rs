//! MCP calls, the hook, and the browser's requests.

use crate::commands::reviewed;
use crate::inputs::Inputs;
use crate::machine::PLANX;
use crate::report::timed;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

fn mcp(inputs: &mut Inputs) {
    let (repo, first) = reviewed(inputs, 300);
    let mut server = repo.command(PLANX, "mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string() + "\n";
        timed(|| {
            input.write_all(request.as_bytes()).unwrap();
            let answer = lines.next().unwrap().unwrap();
            assert!(answer.contains("\"result\"") && !answer.contains("\"isError\":true"), "{answer}");
        })
    };
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}),
    );
    let comment = repo.output(PLANX, "comments p")[..12].to_owned();
    for tool in ["list", "show", "revise", "status", "execute", "done", "reply", "comment", "capture"] {
        let mut task = 0;
        repo.measure(&format!("MCP `{tool}`"), None, || {
            task += 1;
            let arguments = match tool {
                "capture" => json!({"plan_id": "p", "text": inputs.revision(&first)}),
                _ => json!({"plan_id": "p", "version": "latest", "text": "text", "task": task, "comment_id": comment}),
            };
            ask("tools/call", json!({"name": tool, "arguments": arguments}))
        });
    }
    drop(input);
    server.wait().unwrap();
    repo.measure("`hook --capture-only`", None, || {
        let payload = json!({"hook_event_name": "PermissionRequest", "session_id": "s", "tool_name": "ExitPlanMode", "tool_input": {"plan": inputs.revision(&first)}});
        repo.write("../payload", &payload.to_string());
        // The hook looks for the agent among its ancestors, and must find this stand-in first.
        repo.write("../claude", &format!("{PLANX} hook --capture-only <../payload || exit 1"));
        repo.time("sh", "../claude", 0)
    });
}

fn browser(inputs: &mut Inputs, lines: usize) {
    let (repo, _) = reviewed(inputs, lines);
    let mut server = repo.command(PLANX, "p --web --no-open").stdout(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let client: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let get = |path: &str| {
        client
            .get(format!("{url}{path}"))
            .call()
            .unwrap()
            .body_mut()
            .with_config()
            .limit(1 << 30)
            .read_to_string()
            .unwrap()
    };
    let view = serde_json::from_str::<Value>(&get("state")).unwrap()["view"].take();
    for (name, path) in [("the page", ""), ("its data", "state"), ("a poll", "pulse")] {
        repo.measure(&format!("Browser: {name}, {lines} lines"), None, || timed(|| drop(get(path))));
    }
    let seen = json!({"version": view["commit"], "text": view["digest"]});
    let comment = json!({"kind": "comment", "text": "text", "anchor": {"extent": {"bytes": {"start": 2, "end": 4}}}});
    let post = || {
        let request = json!({"id": fastrand::u64(..).to_string(), "seen": seen, "command": comment}).to_string();
        drop(client.post(format!("{url}command")).content_type("application/json").send(&request).unwrap());
    };
    repo.measure(&format!("Browser: a comment, {lines} lines"), None, || timed(post));
    server.kill().and_then(|()| server.wait()).unwrap();
}

pub fn requests(inputs: &mut Inputs) {
    mcp(inputs);
    [1000, 10_000].into_iter().for_each(|lines| browser(inputs, lines));
}
