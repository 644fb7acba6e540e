//! Gathering an answer from a call's events, and keeping the call within its limits.

use super::{Answer, Call, Event, Failure, Limits, MAX_OUTPUT, Trouble};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// What a short wait for the agent's output brought.
pub(super) enum Poll<T> {
    Message(T),
    /// Nothing yet.
    Quiet,
    /// The output has ended.
    Closed,
}

pub(super) struct Listener<'a> {
    pub call: Call<'a>,
    observe: &'a mut dyn FnMut(&Event),
    pub answer: Answer,
    pub error: Option<String>,
    pub is_finished: bool,
    started: Instant,
    last_heard: Instant,
    pub bytes: usize,
}

impl<'a> Listener<'a> {
    pub fn new(call: Call<'a>, observe: &'a mut dyn FnMut(&Event)) -> Listener<'a> {
        let now = Instant::now();
        Listener {
            call,
            observe,
            answer: Answer::default(),
            error: None,
            is_finished: false,
            started: now,
            last_heard: now,
            bytes: 0,
        }
    }

    pub fn hear(&mut self, event: Event) {
        (self.observe)(&event);
        match event {
            Event::Session(session) => self.answer.session = Some(session),
            Event::Text(text) => self.answer.text += &text,
            Event::Tool(_) => self.answer.text.clear(),
            Event::Answer(text) => self.answer.text = text,
            Event::Refused(path) => self.answer.refused.push(path),
            Event::Finished => self.is_finished = true,
            Event::Failed(message) => self.error = Some(message),
            Event::Started(_) | Event::Usage(_) => {}
        }
    }

    fn check_limits(&self) -> Result<(), Failure> {
        let Limits { idle, total } = self.call.limits;
        let fail = |trouble, message| Err(Failure { trouble, message });
        if (self.call.is_stopped)() {
            return fail(Trouble::Stopped, "it was stopped".into());
        }
        if self.bytes > MAX_OUTPUT {
            return fail(Trouble::Permanent, "it printed more than 64 MiB".into());
        }
        if self.started.elapsed() > total {
            return fail(Trouble::Permanent, format!("it timed out after {} s", total.as_secs()));
        }
        if self.last_heard.elapsed() > idle {
            return fail(Trouble::Transient, format!("it timed out, silent for {} s", idle.as_secs()));
        }
        Ok(())
    }

    /// Waits briefly for the next message. It fails if the call was stopped, or has passed a limit.
    pub fn poll<T>(&mut self, from: &Receiver<T>) -> Result<Poll<T>, Failure> {
        self.check_limits()?;
        match from.recv_timeout(Duration::from_millis(50)) {
            Ok(message) => {
                self.last_heard = Instant::now();
                Ok(Poll::Message(message))
            }
            Err(RecvTimeoutError::Timeout) => Ok(Poll::Quiet),
            Err(RecvTimeoutError::Disconnected) => Ok(Poll::Closed),
        }
    }
}
