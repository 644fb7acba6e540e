//! An agent that is an OpenAI-compatible chat endpoint.

mod exchange;
mod reply;
mod wire;

use super::{Event, Failure, Listener, Poll, Question, Trouble};
use exchange::{Exchange, Received};
use reply::Reply;
use std::sync::mpsc::{Receiver, channel};
use url::Url;
use wire::{Message, Request, ResponseFormat, StreamOptions};

const OPENAI: &str = "https://api.openai.com/v1";

/// The variables that name the default server. The first that is set wins.
const BASE_VARIABLES: [&str; 2] = ["OPENAI_API_BASE", "OPENAI_BASE_URL"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Endpoint {
    pub base_url: Option<String>,
    /// The variable that holds the key. The key itself is read at each call, and kept nowhere.
    pub api_key_env: Option<String>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u64>,
}

impl Endpoint {
    pub(super) fn run(&self, model: &str, listener: &mut Listener) -> Result<(), Failure> {
        let default_base = BASE_VARIABLES.into_iter().find_map(variable).unwrap_or(OPENAI.into());
        let url = completions_url(self.base_url.as_ref().unwrap_or(&default_base))?;
        let key = self.key(&url, &default_base)?;
        let exchange = Exchange {
            url: url.clone(),
            key: key.clone(),
            request: self.request(model, listener.call.question),
            timeout: listener.call.limits.total,
        };
        let (sender, receiver) = channel();
        std::thread::spawn(move || exchange.run(&sender));

        let mut reply = Reply::default();
        let received = receive(&receiver, &mut reply, listener);
        if let Some(usage) = reply.usage {
            listener.hear(Event::Usage(usage));
        }
        let answer = received.and_then(|()| reply.answer()).map_err(|failure| describe(failure, &url, key))?;
        listener.hear(Event::Answer(answer.into()));
        Ok(())
    }

    fn key(&self, url: &Url, default_base: &str) -> Result<Option<String>, Failure> {
        let Some(name) = &self.api_key_env else {
            return Ok(variable("OPENAI_API_KEY").filter(|_| may_have_default_key(url, default_base)));
        };
        variable(name).map(Some).ok_or_else(|| Failure {
            trouble: Trouble::Permanent,
            message: format!("its key should be in ${name}, which is not set"),
        })
    }

    fn request(&self, model: &str, question: Question) -> Request {
        let schema = question.schema.and_then(|schema| serde_json::from_str(schema).ok());
        Request {
            model: model.into(),
            messages: vec![Message::User { content: question.prompt.into() }],
            stream: true,
            stream_options: Some(StreamOptions { include_usage: true }),
            temperature: self.temperature,
            max_tokens: self.max_tokens,
            max_completion_tokens: None,
            response_format: schema.map(|schema| ResponseFormat::JsonSchema { name: "answer", strict: true, schema }),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_string()).filter(|value| !value.is_empty())
}

/// Extends the base's path and keeps its query, where Azure has its `api-version`.
fn completions_url(base: &str) -> Result<Url, Failure> {
    let parsed = Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = parsed.ok_or_else(|| Failure {
        trouble: Trouble::Permanent,
        message: format!("its base URL, `{base}`, should start with http:// or https:// and name a server"),
    })?;
    url.set_path(&format!("{}/chat/completions", url.path().trim_end_matches('/')));
    Ok(url)
}

/// Whether `$OPENAI_API_KEY` may go to a server: the one that it is for, or one on this machine.
fn may_have_default_key(url: &Url, default_base: &str) -> bool {
    let is_same_server = |base: &str| Url::parse(base).is_ok_and(|base| base.origin() == url.origin());
    url.host_str().is_some_and(crate::http::is_loopback) || is_same_server(default_base) || is_same_server(OPENAI)
}

fn receive(receiver: &Receiver<Received>, reply: &mut Reply, listener: &mut Listener) -> Result<(), Failure> {
    loop {
        match listener.poll(receiver)? {
            Poll::Message(Received::Chunk(chunk)) => {
                let text = reply.add(chunk);
                if !text.is_empty() {
                    listener.hear(Event::Text(text.into()));
                }
            }
            Poll::Message(Received::Done) => reply.is_done = true,
            Poll::Message(Received::Failed(failure)) => return Err(failure),
            Poll::Quiet => {}
            Poll::Closed => return Ok(()),
        }
    }
}

/// Names the server and hides secrets: servers quote a key that they refuse, and failures go into the run's log.
fn describe(failure: Failure, url: &Url, key: Option<String>) -> Failure {
    let mut message = format!("{}{}: {}", url.origin().ascii_serialization(), url.path(), failure.message);
    if let Some(key) = key {
        message = message.replace(&key, "[key]");
    }
    Failure { message, ..failure }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_key_goes_to_no_other_provider() {
        let may_have_key = |base| may_have_default_key(&completions_url(base).unwrap(), "https://proxy.example/v1");
        for base in ["https://proxy.example/v2/", "https://api.openai.com/v1", "http://127.0.0.1:8080/v1"] {
            assert!(may_have_key(base), "{base}");
        }
        for base in ["https://other.example/v1", "http://proxy.example/v1", "https://localhost@other.example"] {
            assert!(!may_have_key(base), "{base}");
        }
        assert!(completions_url("localhost:8080/v1").is_err());
    }
}
