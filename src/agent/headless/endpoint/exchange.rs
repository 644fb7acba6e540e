//! Sending one request to a chat server, and passing on the chunks of its reply.

use super::wire::{Chunk, Request};
use crate::agent::headless::{Failure, MAX_OUTPUT, Trouble};
use crate::http::{self, Response};
use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::Sender;
use std::time::Duration;
use ureq::http::StatusCode;
use url::Url;

/// How OpenAI, vLLM, llama.cpp and others say that a prompt does not fit. They share no error code.
const OVERFLOW: &[&str] = &["context_length", "context length", "context size", "context window", "prompt is too long"];

pub enum Received {
    Chunk(Chunk),
    /// The stream's `[DONE]`, or the end of a reply that was not streamed.
    Done,
    Failed(Failure),
}

pub struct Exchange {
    pub url: Url,
    pub key: Option<String>,
    pub request: Request,
    pub timeout: Duration,
}

impl Exchange {
    pub fn run(mut self, listener: &Sender<Received>) {
        let result = self.send().and_then(|response| read_reply(response, listener).map_err(transient));
        if let Err(failure) = result {
            _ = listener.send(Received::Failed(failure));
        }
    }

    fn send(&mut self) -> Result<Response, Failure> {
        loop {
            let response =
                http::post_json(&self.url, self.key.as_deref(), &self.request, self.timeout).map_err(transient)?;
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            let retry_after = http::retry_after(response.headers());
            let error = std::io::read_to_string(body_of(response)).unwrap_or_default();
            let is_invalid = matches!(status, StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY);
            if is_invalid && !is_overflow(&error) && self.adapt_request(&error) {
                continue;
            }
            let advice = match status {
                _ if is_overflow(&error) => " (the prompt is too long; pin fewer files, or choose a larger model)",
                StatusCode::UNAUTHORIZED if self.key.is_none() => {
                    " (no key was sent; name its variable in api_key_env)"
                }
                _ if status.is_redirection() => " (put the server's new address in base_url)",
                _ => "",
            };
            return Err(Failure {
                trouble: trouble_of(status, retry_after, &error),
                message: format!("the server answered {status}{advice}: {}", error.trim()),
            });
        }
    }

    /// Changes a request that the server found invalid. Returns false when there is nothing left to try.
    fn adapt_request(&mut self, error: &str) -> bool {
        let request = &mut self.request;
        // The old name goes first: servers that know only that one may silently ignore the new one, and so have no
        // limit, while models that need the new one say so.
        if request.max_tokens.is_some() && error.contains("max_completion_tokens") {
            request.max_completion_tokens = request.max_tokens.take();
            return true;
        }
        // Not every server knows these two, and planx checks the answer in any case.
        let had_format = request.response_format.take().is_some();
        let had_options = request.stream_options.take().is_some();
        had_format || had_options
    }
}

pub fn is_overflow(error: &str) -> bool {
    let error = error.to_lowercase();
    OVERFLOW.iter().any(|phrase| error.contains(phrase))
}

fn trouble_of(status: StatusCode, retry_after: Option<Duration>, error: &str) -> Trouble {
    let may_pass = status.is_server_error() || matches!(status.as_u16(), 408 | 409 | 429);
    if !may_pass || is_overflow(error) || error.contains("insufficient_quota") {
        Trouble::Permanent
    } else if status == StatusCode::TOO_MANY_REQUESTS || retry_after.is_some() {
        Trouble::RateLimit { retry_after }
    } else {
        Trouble::Transient
    }
}

fn transient(error: anyhow::Error) -> Failure {
    Failure { trouble: Trouble::Transient, message: format!("{error:#}") }
}

fn body_of(response: Response) -> impl BufRead {
    BufReader::new(response.into_body().into_reader().take(MAX_OUTPUT as u64))
}

/// A chunk that cannot be read is an error: skipping it would leave a hole in the answer.
fn parse(json: &str) -> anyhow::Result<Received> {
    match serde_json::from_str(json) {
        Ok(chunk) => Ok(Received::Chunk(chunk)),
        Err(error) => anyhow::bail!("its reply is not a chat completion ({error}): {json}"),
    }
}

fn read_reply(response: Response, listener: &Sender<Received>) -> anyhow::Result<()> {
    let send = |received| listener.send(received).map_err(|_| anyhow::anyhow!("the call was abandoned"));
    let is_stream = response.body().mime_type() == Some("text/event-stream");
    let body = body_of(response);
    if !is_stream {
        send(parse(&std::io::read_to_string(body)?)?)?;
        return send(Received::Done);
    }
    for line in body.lines() {
        match line?.trim_start_matches('\u{feff}').strip_prefix("data:").map(str::trim) {
            Some("[DONE]") => return send(Received::Done),
            // A comment or a blank line still shows that the server is alive.
            None | Some("") => send(Received::Chunk(Chunk::default()))?,
            Some(json) => send(parse(json)?)?,
        }
    }
    Ok(())
}
