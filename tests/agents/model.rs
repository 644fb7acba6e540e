//! A model server on loopback that plays a script and records what it is asked.

use crate::wire;
use planx::agent::Vendor;
use serde_json::Value;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};

/// One turn of the model.
pub enum Reply {
    Text(String),
    /// A call of the CLI's shell tool.
    Shell(String),
    /// A call of the CLI's tool for writing a new file: the path, then the content.
    Write(String, String),
    Tool(&'static str, Value),
    /// A call of a tool of planx's MCP server.
    Mcp(&'static str, Value),
    /// A reply that depends on the request. It may block.
    With(Box<dyn FnOnce(&Request) -> Reply + Send>),
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Reply {
        Reply::Text(text.into())
    }

    pub fn shell(command: impl Into<String>) -> Reply {
        Reply::Shell(command.into())
    }

    pub fn with(reply: impl FnOnce(&Request) -> Reply + Send + 'static) -> Reply {
        Reply::With(Box::new(reply))
    }
}

#[derive(Clone)]
pub struct Request {
    pub vendor: Vendor,
    pub path: String,
    pub body: Value,
    /// The CLI's own name for the conversation, where it sends one.
    pub session: Option<String>,
}

fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(members) => members.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

impl Request {
    /// Every string in the request.
    pub fn text(&self) -> String {
        strings_in(&self.body).join("\n")
    }

    #[track_caller]
    pub fn holds(&self, wanted: &str) -> &Request {
        let text = self.text();
        assert!(text.contains(wanted), "the model was not told `{wanted}`. The conversation ends:\n{}", self.tail());
        self
    }

    pub fn tail(&self) -> String {
        let turns = ["messages", "input", "contents"].iter().find_map(|key| self.body[key].as_array());
        let text = turns.into_iter().flatten().flat_map(strings_in).collect::<Vec<_>>().join("\n");
        text[text.floor_char_boundary(text.len().saturating_sub(2500))..].into()
    }

    pub fn model(&self) -> &str {
        self.body["model"].as_str().or_else(|| self.path.rsplit('/').next()?.split(':').next()).unwrap()
    }
}

#[derive(Default)]
struct State {
    scripts: Vec<(String, VecDeque<Reply>)>,
    requests: Vec<Request>,
}

pub struct Model {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub fn start() -> Model {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::default());
        let (address, shared) = (listener.local_addr().unwrap(), Arc::downgrade(&state));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| shared.strong_count() > 0) {
                let shared = shared.clone();
                std::thread::spawn(move || serve(stream, &shared));
            }
        });
        Model { address, state }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Gives these replies in order to the requests that hold `cue`; the empty cue fits all. The oldest script that
    /// fits and has a reply left is played, and with none the model says "Done."
    pub fn on(&self, cue: &str, replies: impl IntoIterator<Item = Reply>) {
        self.state.lock().unwrap().scripts.push((cue.into(), replies.into_iter().collect()));
    }

    /// Gives this reply to the next request, ahead of every script.
    pub fn interject(&self, reply: Reply) {
        self.state.lock().unwrap().scripts.insert(0, (String::new(), [reply].into()));
    }

    /// The turns of conversations so far, without a CLI's side requests for titles and routing.
    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }

    #[track_caller]
    pub fn last(&self) -> Request {
        self.requests().pop().expect("the model has been asked nothing")
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // The listener notices that the state is gone at its next connection.
        self.state = Arc::default();
        _ = TcpStream::connect(self.address);
    }
}

fn next_reply(state: &Weak<Mutex<State>>, request: &Request) -> Option<Reply> {
    let (state, text) = (state.upgrade()?, request.text());
    let mut state = state.lock().unwrap();
    state.requests.push(request.clone());
    state.scripts.iter_mut().filter(|(cue, _)| text.contains(cue)).find_map(|(_, replies)| replies.pop_front())
}

fn serve(mut stream: TcpStream, state: &Weak<Mutex<State>>) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        let mut fields = head.iter().filter_map(|line| line.split_once(": "));
        fields.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_owned())
    };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default().to_owned();
    let (Some(vendor), Ok(body)) = (wire::vendor_of(&path), serde_json::from_slice(&body)) else {
        return stream.write_all(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
    };
    let session = ["x-claude-code-session-id", "session-id", "session_id"].into_iter().find_map(header);
    let request = Request { vendor, path, body, session };
    let reply = wire::aside(&request).or_else(|| next_reply(state, &request)).unwrap_or(Reply::text("Done."));
    let (kind, body) = wire::encode(&request, reply);
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n{body}"
    )
}
