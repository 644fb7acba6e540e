//! Who the server answers, and with what.

use super::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Child;

struct Server {
    child: Child,
    host: String,
    token: String,
}

impl Server {
    fn start(s: &Sandbox, flags: &[&str]) -> Server {
        let mut child = s.command("planx", &[&["p", "--web"], flags].concat()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        let mut parts = url.split('/').skip(2).map(String::from);
        Server { child, host: parts.next().expect("an address"), token: parts.next().unwrap() }
    }

    /// The status, and the whole answer. A request with a body is a POST.
    fn ask(&self, path: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let mut answer = String::new();
        let method = if body.is_empty() { "GET" } else { "POST" };
        let length = body.len();
        let rest = format!("Connection: close\r\nContent-Type: application/json\r\nContent-Length: {length}");
        stream.write_all(format!("{method} {path} HTTP/1.1\r\n{headers}\r\n{rest}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }

    fn own(&self, path: &str, body: &str) -> (u16, String) {
        self.ask(&format!("/{}/{path}", self.token), &format!("Host: {}", self.host), body)
    }

    fn json(&self, path: &str, body: &str) -> Value {
        serde_json::from_str(self.own(path, body).1.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    /// A request to run a command on the version on screen, once its summary has been read.
    fn request(&self, command: Value) -> String {
        let view = &self.json("state", "")["view"];
        let seen = json!({"version": view["commit"], "text": view["digest"]});
        let seen = &self.json("summary", &seen.to_string())["seen"];
        json!({"id": fastrand::u64(..).to_string(), "seen": seen, "command": command}).to_string()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn free_port() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

#[test]
fn the_address_is_printed_and_is_loopback_whatever_can_open_it() {
    let s = reviewed();
    let people = [s.clone(), s.with_env("BROWSER", "no-such-browser"), s.with_env("SSH_CONNECTION", "a 1 b 22")];
    let servers = people.map(|s| Server::start(&s, &[]));
    for server in &servers {
        assert!(server.host.starts_with("127.0.0.1:"), "{}", server.host);
        let page = server.own("", "").1;
        assert!(page.contains("Limit uploads") && page.contains("content-security-policy: default-src 'none'"));
    }
    assert!(servers[0].token.len() == 32 && servers[0].token != servers[1].token);
}

#[test]
fn the_port_comes_from_the_flag_or_else_the_variable() {
    let s = reviewed();
    let port = free_port();
    let server = Server::start(&s.with_env("PLANX_PORT", &port), &["--no-open"]);
    assert_eq!(server.host, format!("127.0.0.1:{port}"));
    assert!(s.planx(&["p", "--web", "--port", &port]).fails(1).contains("--port"));
    let other = free_port();
    assert_eq!(Server::start(&s.with_env("PLANX_PORT", &port), &["--port", &other]).host, format!("127.0.0.1:{other}"));
}

#[test]
fn a_bad_port_fails_only_the_browser() {
    let s = reviewed().with_env("PLANX_PORT", "eighty");
    assert!(s.planx(&["p", "--web"]).fails(2).contains("PLANX_PORT"));
    assert!(s.planx(&["p", "--print"]).ok().contains("Limit uploads"));
}

#[test]
fn strangers_are_refused_and_change_nothing() {
    let s = reviewed();
    let server = Server::start(&s, &[]);
    let approve = server.request(json!({"kind": "approve"}));
    let before = refs(&s);
    let own = format!("/{}/", server.token);
    let host = format!("Host: {}", server.host);
    let strangers = [
        ("/".to_owned(), host.clone()),
        (format!("/{}/", "0".repeat(32)), host.clone()),
        (own.clone(), "Host: example.com".into()),
        (own.clone(), "Host: 127.0.0.1.example.com".into()),
        (own.clone(), format!("{host}\r\nOrigin: http://example.com")),
        (own.clone(), format!("{host}\r\nOrigin: http://127.0.0.1:1")),
        (own.clone(), format!("{host}\r\nOrigin: null")),
    ];
    for (folder, headers) in strangers {
        for (name, body) in [("", ""), ("state", ""), ("command", &approve)] {
            assert_eq!(server.ask(&format!("{folder}{name}"), &headers, body).0, 403, "{folder}{name} {headers}");
        }
    }
    assert_eq!(refs(&s), before);
    let tunnelled = "Host: localhost:9000\r\nOrigin: http://localhost:9000";
    assert_eq!(server.ask(&format!("{own}command"), tunnelled, &approve).0, 200);
    assert_eq!(s.json(&["status", "p"])["state"], "approved");
}

#[test]
fn no_file_is_served_but_the_plans_own_pictures() {
    let s = Sandbox::new();
    s.write(".gitignore", "ignored.png\n");
    s.write("shown.png", "picture");
    for name in ["ignored.png", "../outside.png", "notes.txt"] {
        s.write(name, "secret");
    }
    std::os::unix::fs::symlink("../outside.png", s.dir.join("linked.png")).unwrap();
    let names = ["shown.png", "ignored.png", "../outside.png", "linked.png", "notes.txt"];
    s.capture(&format!("# P\n\n{}\n", names.map(|name| format!("![]({name})")).join("\n")), &["--name", "p"]);
    let server = Server::start(&s, &[]);
    assert_eq!(server.own("state", "").1.matches("data:image/").count(), 1);
    assert!(server.own("state", "").1.contains("data:image/png;base64,cGljdHVyZQ=="));
    for name in names.iter().chain(&[".git/config"]) {
        assert_eq!(server.own(name, "").0, 404, "{name}");
    }
    assert!(!export(&s, "html").contains("cGljdHVyZQ=="));
}

#[test]
fn an_edit_voids_only_a_decision_on_the_old_text() {
    let s = reviewed();
    let server = Server::start(&s, &[]);
    let extent = json!({"bytes": {"start": 2, "end": 7}});
    let approve = server.request(json!({"kind": "approve"}));
    let placed = server.request(json!({"kind": "comment", "text": "Here", "anchor": {"extent": extent}}));
    let note = server.request(json!({"kind": "comment", "text": "In general"}));
    let edit = server.request(json!({"kind": "edit", "text": "Cap", "extent": extent}));
    assert_eq!([edit, approve, placed, note].map(|request| server.own("command", &request).0), [200, 422, 200, 200]);
}

#[test]
fn an_approval_needs_the_summary() {
    let s = reviewed();
    let server = Server::start(&s, &[]);
    let mut request: Value = serde_json::from_str(&server.request(json!({"kind": "approve"}))).unwrap();
    request["seen"]["summary"] = Value::Null;
    assert_eq!(server.own("command", &request.to_string()).0, 422);
    assert_eq!(s.json(&["status", "p"])["approved_version"], Value::Null);
}

#[test]
fn a_request_that_is_sent_twice_is_run_once() {
    let s = reviewed();
    let server = Server::start(&s, &[]);
    let note = json!({"kind": "comment", "text": "In general"});
    let request = server.request(note.clone());
    assert_eq!(server.json("command", &request), server.json("command", &request));
    assert_eq!(s.json(&["comments", "p"]).as_array().unwrap().len(), 2);
    server.json("command", &server.request(note));
    assert_eq!(s.json(&["comments", "p"]).as_array().unwrap().len(), 3);
}

#[test]
fn a_version_is_read_once_the_page_has_shown_it() {
    let s = reviewed();
    let server = Server::start(&s, &[]);
    let first = server.json("state", "")["view"]["commit"].clone();
    s.capture(&PLAN.replace("memory", "Redis"), &["--plan-id", "p"]);
    assert_eq!(server.json("state", "")["view"]["isAllNew"], true);
    server.json("opened", &json!({"version": first}).to_string());
    assert_eq!(server.json("state", "")["view"]["isAllNew"], false);
}

#[test]
fn the_browser_is_given_the_address() {
    let s = reviewed();
    s.stub("opener", "echo \"$1\" > \"$HOME/opened\"");
    assert!(std::process::Command::new("mkfifo").arg(s.home.join("opened")).status().unwrap().success());
    let server = Server::start(&s.with_env("BROWSER", "opener"), &[]);
    let (sender, opened) = std::sync::mpsc::channel();
    let pipe = s.home.join("opened");
    std::thread::spawn(move || sender.send(std::fs::read_to_string(pipe).unwrap()));
    let address = opened.recv_timeout(std::time::Duration::from_secs(20)).expect("the browser to be started");
    assert_eq!(address, format!("http://{}/{}/\n", server.host, server.token));
}
