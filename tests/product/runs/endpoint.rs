//! An agent that is an OpenAI-compatible endpoint.

use super::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{Receiver, channel};

const KEY: &str = "sk-made-up-7f3a91";

/// A status, a content type and a body.
type Response = (u16, &'static str, String);

/// Gives one response a request. Returns its URL, and each request's head and body.
fn serve(responses: Vec<Response>) -> (String, Receiver<(String, Value)>) {
    let (listener, (sender, requests)) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for ((status, kind, body), stream) in responses.into_iter().zip(listener.incoming()) {
            let mut reader = BufReader::new(stream.unwrap());
            let lines = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
            _ = sender.send((head, serde_json::from_reader(reader.by_ref().take(length)).unwrap()));
            _ = write!(
                reader.get_mut(),
                "HTTP/1.1 {status} X\r\ncontent-type: {kind}\r\nconnection: close\r\n\r\n{body}"
            );
        }
    });
    (url, requests)
}

fn streamed(text: &str, finish: Option<&str>) -> Response {
    let chunks = text.split_inclusive(' ').map(|word| json!({"choices": [{"delta": {"content": word}}]}));
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 2});
    let end = finish.map(|reason| json!({"choices": [{"delta": {}, "finish_reason": reason}], "usage": usage}));
    (200, "text/event-stream", chunks.chain(end).map(|chunk| format!("data: {chunk}\n\n")).collect())
}

fn whole(text: &str) -> Response {
    (200, "application/json", json!({"choices": [{"message": {"content": text}}]}).to_string())
}

fn refusal(status: u16, message: &str) -> Response {
    (status, "application/json", json!({"error": {"message": message}}).to_string())
}

fn using(url: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!(
        "agents: {{local: {{base_url: '{url}', model: small, api_key_env: LOCAL_KEY, temperature: 0.5, max_tokens: 900}}}}\n\
         failure_policy: {{max_retries: 1, backoff_secs: 0}}"
    ));
    sandbox.with_env("LOCAL_KEY", KEY)
}

#[test]
fn an_endpoint_takes_every_role_and_is_given_the_pinned_files() {
    let answers = [PLAN, &verdict("revise", &[]), &revised(1), &verdict("approve", &[])];
    let (url, requests) = serve(answers.map(|answer| streamed(answer, Some("stop"))).into());
    let sandbox = using(&url);
    sandbox.write("clock.rs", "fn now_or_never() {}\n");
    let result = sandbox.json(&[&RUN[..], &["--context", "clock.rs"]].concat());
    assert_eq!((sandbox.latest_text(), &result["usage"]["input_tokens"]), (revised(1), &json!(40)));
    let requests: Vec<_> = requests.try_iter().collect();
    assert_eq!(requests.len(), 4);
    for (n, (head, body)) in requests.iter().enumerate() {
        holds(head, &["post /v1/chat/completions ", &format!("authorization: bearer {KEY}")]);
        assert_eq!(json!([body["model"], body["temperature"], body["max_tokens"]]), json!(["small", 0.5, 900]));
        holds(body["messages"][0]["content"].as_str().unwrap(), &["fn now_or_never"]);
        assert_eq!(body["response_format"].is_object(), n % 2 == 1);
    }
}

#[test]
fn the_usual_variables_name_a_server_that_knows_no_streams_or_schemas() {
    let approval = whole(&verdict("approve", &[]));
    let (url, requests) = serve(vec![refusal(429, "slow down"), whole(PLAN), refusal(400, "no schemas"), approval]);
    let sandbox = Sandbox::new().with_env("OPENAI_API_BASE", &url).with_env("OPENAI_API_KEY", KEY);
    sandbox.configure("agents: {local: {model: small}}\nfailure_policy: {backoff_secs: 0}");
    sandbox.go(&[]).ok();
    let (head, body) = requests.try_iter().last().unwrap();
    assert!(head.contains(KEY) && body["response_format"].is_null());
}

#[test]
fn the_key_is_never_stored_even_when_the_server_repeats_it() {
    let (url, _requests) = serve(vec![whole(PLAN), refusal(401, &format!("Incorrect key: {KEY}"))]);
    let sandbox = using(&url);
    let printed = sandbox.go(&[]).fails(1) + &sandbox.planx(&["convo"]).ok();
    holds(&printed, &["Incorrect key: [key]"]);
    let objects = sandbox.git(&["cat-file", "--batch-all-objects", "--batch"]);
    let files = ignore::WalkBuilder::new(sandbox.path("dev")).standard_filters(false).build().flatten();
    let files: String = files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
    holds(&files, &["Incorrect key"]);
    assert!(![printed, objects, files].concat().contains(KEY));
    holds(&sandbox.with_env("LOCAL_KEY", "").go_on("clock").fails(1), &["$LOCAL_KEY"]);
}

#[test]
fn an_answer_that_is_cut_short_is_not_stored() {
    for (finish, cause, calls) in [(Some("length"), "max_tokens", 1), (None, "connection closed", 2)] {
        let (url, requests) = serve(vec![streamed(PLAN, finish); 2]);
        let sandbox = using(&url);
        holds(&sandbox.go(&[]).fails(1), &[cause]);
        assert_eq!((sandbox.json(&["list"]), requests.try_iter().count()), (json!([]), calls));
    }
}
