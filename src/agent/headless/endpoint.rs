//! An agent that is an OpenAI-compatible chat endpoint.

use super::{Event, Failure, Listener, MAX_OUTPUT, Trouble, Usage};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;
use ureq::http::Uri;

const OPENAI: &str = "https://api.openai.com/v1";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Endpoint {
    pub base_url: Option<String>,
    /// The variable that holds the key. The key itself is read at each call, and kept nowhere.
    pub api_key_env: Option<String>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u64>,
}

/// Whether `$OPENAI_API_KEY` may go to a server: the one that it is for, or one on this machine.
fn may_have_usual_key(base: &str, usual: &str) -> bool {
    let server =
        |url: &str| url.parse::<Uri>().ok().and_then(|url| Some((url.scheme()?.clone(), url.authority()?.clone())));
    server(base).is_some_and(|found| {
        crate::http::is_loopback(found.1.host())
            || [usual, OPENAI].into_iter().any(|known| server(known).as_ref() == Some(&found))
    })
}

/// The events in a whole reply, or in one chunk of a streamed one.
fn events(reply: &Value) -> Vec<Event> {
    let choice = &reply["choices"][0];
    let text = choice["delta"]["content"].as_str().or(choice["message"]["content"].as_str());
    let usage = Usage {
        cost: reply["usage"]["cost"].as_f64(),
        ..Usage::of(&reply["usage"], &["prompt_tokens"], "completion_tokens")
    };
    let end = match choice["finish_reason"].as_str() {
        _ if !reply["error"].is_null() => Some(Event::Failed(reply["error"].to_string())),
        Some("length") => Some(Event::Failed("its answer was cut short by max_tokens".into())),
        reason => (reason.is_some() || choice["message"].is_object()).then_some(Event::Finished),
    };
    [text.map(|text| Event::Text(text.into())), reply["usage"].is_object().then_some(Event::Usage(usage)), end]
        .into_iter()
        .flatten()
        .collect()
}

fn request(
    url: &str,
    key: Option<&str>,
    mut body: Value,
    timeout: Duration,
    to: &Sender<Vec<Event>>,
) -> anyhow::Result<()> {
    let post = |body: &Value| {
        let request = crate::http::client(timeout).post(url).content_type("application/json");
        key.into_iter()
            .fold(request, |request, key| request.header("Authorization", format!("Bearer {key}")))
            .send(body.to_string())
    };
    let mut response = post(&body)?;
    // Not every server knows these two, and the answer is checked here in any case.
    if let (400 | 422, Some(fields)) = (response.status().as_u16(), body.as_object_mut()) {
        fields.retain(|field, _| !["response_format", "stream_options"].contains(&field.as_str()));
        response = post(&body)?;
    }
    let (status, is_stream) = (response.status(), response.body().mime_type() == Some("text/event-stream"));
    let reader = BufReader::new(response.into_body().into_reader().take(MAX_OUTPUT as u64));
    if !status.is_success() || !is_stream {
        let text = std::io::read_to_string(reader)?;
        let advice =
            if key.is_none() && status == 401 { " (no key was sent; name its variable in api_key_env)" } else { "" };
        anyhow::ensure!(status.is_success(), "the server answered {status}{advice}: {}", text.trim());
        return Ok(to.send(events(&serde_json::from_str(&text)?))?);
    }
    for line in reader.lines() {
        match line?.strip_prefix("data:").map(str::trim) {
            Some("[DONE]") => return Ok(to.send(vec![Event::Finished])?),
            data => to.send(
                data.and_then(|data| serde_json::from_str(data).ok()).map(|chunk| events(&chunk)).unwrap_or_default(),
            )?,
        }
    }
    Ok(())
}

impl Endpoint {
    pub(super) fn run(&self, model: &str, listener: &mut Listener) -> Result<(), Failure> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let usual = variable("OPENAI_API_BASE").unwrap_or(OPENAI.into());
        let base = self.base_url.clone().unwrap_or(usual.clone());
        let key = self.api_key_env.as_deref().or(may_have_usual_key(&base, &usual).then_some("OPENAI_API_KEY"));
        let key = key.and_then(variable);
        if let (None, Some(name)) = (&key, &self.api_key_env) {
            return Err(Failure {
                trouble: Trouble::Lasting,
                message: format!("its key should be in ${name}, which is not set"),
            });
        }
        let schema = listener.call.question.schema.and_then(|schema| serde_json::from_str::<Value>(schema).ok());
        let mut body = json!({
            "model": model, "messages": [{"role": "user", "content": listener.call.question.prompt}],
            "stream": true, "stream_options": {"include_usage": true},
            "temperature": self.temperature, "max_tokens": self.max_tokens,
            "response_format": schema.map(|schema| json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}})),
        });
        body.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        let ((sender, heard), timeout, secret) = (channel(), listener.call.limits.total, key.clone());
        std::thread::spawn(move || {
            let url = format!("{}/chat/completions", base.trim_end_matches('/'));
            if let Err(error) = request(&url, key.as_deref(), body, timeout, &sender) {
                _ = sender.send(vec![Event::Failed(format!("{url}: {error:#}"))]);
            }
        });
        loop {
            let Some(message) = listener.receive(&heard)? else { continue };
            let Some(events) = message else { break };
            // Servers quote a key that they refuse, and errors go into the run's log.
            events.into_iter().for_each(|event| match (event, &secret) {
                (Event::Failed(error), Some(key)) => listener.hear(Event::Failed(error.replace(key, "[key]"))),
                (event, _) => listener.hear(event),
            });
        }
        if listener.is_finished || listener.error.is_some() {
            Ok(())
        } else {
            Err(Failure::of("the connection closed before the answer ended"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::may_have_usual_key;

    #[test]
    fn the_usual_key_goes_to_no_other_provider() {
        let usual = "https://proxy.example/v1";
        for base in ["https://proxy.example/v2/", "https://api.openai.com/v1", "http://127.0.0.1:8080/v1"] {
            assert!(may_have_usual_key(base, usual), "{base}");
        }
        for base in ["https://other.example/v1", "http://proxy.example/v1", "https://localhost@other.example", "x"] {
            assert!(!may_have_usual_key(base, usual), "{base}");
        }
    }
}
