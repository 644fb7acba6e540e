//! An agent that is an OpenAI-compatible endpoint.

use super::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{Receiver, channel};

const KEY: &str = "sk-made-up-7f3a91";

/// A status, a content type with any further header lines, and a body.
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
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
            let length = length.map_or(0, |length| length.parse().unwrap());
            _ = sender.send((head, serde_json::from_reader(reader.by_ref().take(length)).unwrap_or_default()));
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
    stream_of(chunks.chain(end))
}

fn stream_of(chunks: impl IntoIterator<Item = Value>) -> Response {
    (200, "text/event-stream", chunks.into_iter().map(|chunk| format!("data: {chunk}\n\n")).collect())
}

fn approval() -> Response {
    whole(&verdict("approve", &[]))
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
    let (url, requests) = serve(vec![refusal(429, "slow down"), whole(PLAN), refusal(400, "no schemas"), approval()]);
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
    let refused = json!({"choices": [{"delta": {"content": null, "refusal": "Not that."}, "finish_reason": "stop"}]});
    let garbled = format!("{}data: {{\"choices\n\ndata: [DONE]\n\n", streamed(PLAN, None).2);
    for (response, cause, calls) in [
        (streamed(PLAN, Some("length")), "max_tokens", 1),
        (streamed(PLAN, Some("content_filter")), "content filter", 1),
        (stream_of([refused]), "Not that.", 1),
        (streamed(PLAN, None), "connection closed", 2),
        (streamed(PLAN, Some("error")), "broke off", 2),
        (streamed(&format!("<think>{PLAN}"), Some("stop")), "reasoning", 2),
        ((200, "text/event-stream", garbled), "not a chat completion", 2),
    ] {
        let (url, requests) = serve(vec![response; 2]);
        let sandbox = using(&url);
        holds(&sandbox.go(&[]).fails(1), &[cause]);
        assert_eq!((sandbox.json(&["list"]), requests.try_iter().count()), (json!([]), calls));
    }
}

#[test]
fn openai_base_url_names_the_server_and_keeps_its_query() {
    let (url, requests) = serve(vec![whole(PLAN), approval()]);
    let (proxy, proxied) = serve(vec![refusal(403, "no")]);
    // The proxy would catch a request that went to the default server.
    let sandbox = Sandbox::new().with_env("OPENAI_BASE_URL", &format!("{url}/?api-version=1"));
    let sandbox = sandbox.with_env("ALL_PROXY", &proxy);
    sandbox.configure("agents: {local: {model: small}}\nfailure_policy: {max_retries: 0}");
    sandbox.go(&[]).ok();
    holds(&requests.try_recv().unwrap().0, &["post /v1/chat/completions?api-version=1 "]);
    assert_eq!(proxied.try_iter().count(), 0);
}

#[test]
fn a_server_elsewhere_is_reached_through_the_proxy_for_its_scheme() {
    let (proxy, proxied) = serve(vec![whole(PLAN), approval()]);
    let (other_proxy, misdirected) = serve(vec![refusal(403, "no")]);
    let sandbox = using("http://model.invalid/v1").with_env("HTTP_PROXY", &proxy);
    sandbox.with_env("HTTPS_PROXY", &other_proxy).go(&[]).ok();
    holds(&proxied.try_recv().unwrap().0, &["post http://model.invalid/v1/chat/completions "]);
    assert_eq!(misdirected.try_iter().count(), 0);
}

#[test]
fn a_pinned_url_is_followed_through_a_redirect() {
    let moved = (302, "text/plain\r\nlocation: /moved", String::new());
    let (url, requests) = serve(vec![moved, (200, "text/plain", "The spec.".into())]);
    let sandbox = team(&[("reader", &[approves()])], "");
    sandbox.go(&["--context", &url]).ok();
    holds(&requests.try_iter().last().unwrap().0, &["get /moved "]);
}

#[test]
fn a_reasoning_model_gets_the_limit_under_its_new_name_and_keeps_the_schema() {
    let unsupported = refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
    let (url, requests) = serve(vec![unsupported.clone(), whole(PLAN), unsupported, approval()]);
    using(&url).go(&[]).ok();
    let (_, body) = requests.try_iter().last().unwrap();
    assert_eq!((body.get("max_tokens"), &body["max_completion_tokens"]), (None, &json!(900)));
    assert_eq!(body["response_format"]["type"], "json_schema");
    assert!(body["response_format"]["json_schema"]["schema"].is_object());
}

#[test]
fn reasoning_is_neither_stored_nor_read_as_a_verdict() {
    let plan = format!("<think>\n# Draft\n\nMaybe a bucket?\n</think>\n\n{PLAN}");
    let parts = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": verdict("revise", &[])}]},
        {"type": "text", "text": verdict("approve", &[])},
    ]);
    let review = stream_of([json!({"choices": [{"delta": {"content": parts}, "finish_reason": "stop"}]})]);
    let (url, _requests) = serve(vec![streamed(&plan, Some("stop")), review]);
    let sandbox = using(&url);
    sandbox.go(&[]).ok();
    assert_eq!(sandbox.latest_text(), PLAN);
}

#[test]
fn usage_on_every_chunk_is_a_running_total() {
    let chunks = PLAN.split_inclusive('\n').zip(1..).map(|(line, count)| {
        json!({"choices": [{"delta": {"content": line}}], "usage": {"prompt_tokens": 100, "completion_tokens": count}})
    });
    let end = json!({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": null});
    let (url, _requests) = serve(vec![stream_of(chunks.chain([end])), approval()]);
    let usage = &using(&url).json(&RUN)["usage"];
    assert_eq!(json!([usage["input_tokens"], usage["output_tokens"]]), json!([100, PLAN.lines().count()]));
}

#[test]
fn a_retry_waits_as_long_as_the_server_asks() {
    let busy = (503, "application/json\r\nretry-after: 1", "{}".to_string());
    let (url, _requests) = serve(vec![busy, whole(PLAN), approval()]);
    let sandbox = using(&url);
    let started = Instant::now();
    sandbox.go(&[]).ok();
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_request_that_cannot_succeed_is_sent_once() {
    for (response, cause) in [
        (refusal(400, "'max_completion_tokens' is too large: the maximum context length is 8192"), "too long"),
        (refusal(500, "the request exceeds the available context size"), "too long"),
        (refusal(429, "insufficient_quota"), "insufficient_quota"),
        (refusal(404, "no such model"), "no such model"),
        ((429, "application/json\r\nretry-after: 86400", "{}".into()), "86400 s"),
    ] {
        let (url, requests) = serve(vec![response; 3]);
        holds(&using(&url).go(&[]).fails(1), &[cause]);
        assert_eq!(requests.try_iter().count(), 1, "{cause}");
    }
}

#[test]
fn a_pinned_urls_login_is_used_again_but_is_neither_shared_nor_briefed() {
    let pages = ["The spec.", "The new spec.", "The spec."].map(|page| (200, "text/plain", page.into()));
    let (url, requests) = serve(pages.into());
    let with_login = url.replace("://", "://me:hunter@");
    let sandbox = Sandbox::new();
    sandbox.capture("# Plan\n", &["--name", "p"]);
    sandbox.planx(&["context", "add", "p", &with_login, "--share"]).ok();
    sandbox.planx(&["context", "update", "p"]).ok();
    holds(&requests.try_iter().nth(1).unwrap().0, &["authorization: basic"]);
    let brief = sandbox.planx(&["revise", "p", "v1"]).ok();
    assert!(brief.contains("The new spec.") && !brief.contains("hunter"), "{brief}");
    sandbox.planx(&["context", "add", "p", &with_login]).ok();
    sandbox.planx(&["context", "rm", "p", &with_login]).ok();
    assert!(!sandbox.git(&["log", "-p", "refs/planx/p"]).contains("hunter"));
}
