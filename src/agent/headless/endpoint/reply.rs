//! Putting a reply together from its chunks, and deciding whether it is a whole answer.

use super::exchange::is_overflow;
use super::wire::Chunk;
use crate::agent::headless::{Failure, Trouble, Usage};

const THINK_START: &str = "<think>";
const THINK_END: &str = "</think>";

#[derive(Default)]
pub struct Reply {
    text: String,
    refusal: String,
    finish_reason: Option<String>,
    error: Option<String>,
    pub usage: Option<Usage>,
    pub is_done: bool,
}

impl Reply {
    /// Returns the text that the chunk adds.
    pub fn add(&mut self, chunk: Chunk) -> &str {
        let known = self.text.len();
        if let Some(usage) = chunk.usage {
            self.usage = Some(Usage {
                input_tokens: usage.prompt_tokens.unwrap_or(0),
                output_tokens: usage.completion_tokens.unwrap_or(0),
                cost: usage.cost.and_then(|cost| cost.as_f64()),
            });
        }
        if let Some(error) = chunk.error {
            self.error = Some(error.to_string());
        }
        if let Some(choice) = chunk.choices.into_iter().flatten().next() {
            for output in [choice.delta, choice.message].into_iter().flatten() {
                self.refusal += &output.refusal.unwrap_or_default();
                // A server that sends both repeats the text.
                if let Some(content) = output.content
                    && self.text.len() == known
                {
                    self.text += &content.into_text();
                }
            }
            if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
                self.finish_reason = Some(reason);
            }
        }
        &self.text[known..]
    }

    pub fn answer(&self) -> Result<&str, Failure> {
        let permanent = |message: &str| Failure { trouble: Trouble::Permanent, message: message.into() };
        let transient = |message: &str| Failure { trouble: Trouble::Transient, message: message.into() };
        if let Some(error) = &self.error {
            return Err(if is_overflow(error) { permanent(error) } else { Failure::of(error) });
        }
        if !self.refusal.is_empty() {
            return Err(permanent(&format!("the model refused: {}", self.refusal)));
        }
        match self.finish_reason.as_deref() {
            Some("length" | "model_length") => {
                Err(permanent("its answer was cut short by max_tokens, or by the size of the model's context"))
            }
            Some("content_filter") => Err(permanent("its answer was cut short by the server's content filter")),
            Some(reason @ ("error" | "abort" | "insufficient_system_resource")) => {
                Err(transient(&format!("the server broke off its answer ({reason})")))
            }
            None if !self.is_done => Err(transient("the connection closed before the answer ended")),
            _ => without_reasoning(&self.text).ok_or_else(|| transient("it stopped before the end of its reasoning")),
        }
    }
}

/// The text after the reasoning that open models put first, or None if the reasoning never ends.
fn without_reasoning(text: &str) -> Option<&str> {
    let parts = text.split_once(THINK_END);
    if text.trim_start().starts_with(THINK_START) {
        return parts.map(|(_, answer)| answer.trim_start());
    }
    let Some((before, after)) = parts else { return Some(text) };
    // Some chat templates put the opening tag in the prompt. An answer that only mentions the closing tag has it
    // after the opening one, within a line or in a code block.
    let is_own_line = (before.is_empty() || before.ends_with('\n')) && after.starts_with(['\r', '\n']);
    let is_in_code = ["```", "~~~"].iter().any(|fence| before.matches(fence).count() % 2 == 1);
    let ends_reasoning = is_own_line && !is_in_code && !before.contains(THINK_START);
    Some(if ends_reasoning { after.trim_start() } else { text })
}

#[cfg(test)]
mod tests {
    use super::without_reasoning;

    #[test]
    fn reasoning_is_dropped_and_mentions_of_its_tags_are_kept() {
        for text in ["<think>Hm.</think># Plan", "\n<think>\nHm.\n</think>\n\n# Plan", "Hm.\n</think>\n\n# Plan"] {
            assert_eq!(without_reasoning(text), Some("# Plan"), "{text}");
        }
        for text in ["# Strip `</think>`\n", "# Plan\n<think>\nx\n</think>\nMore", "# Plan\n```\nx\n</think>\n```"] {
            assert_eq!(without_reasoning(text), Some(text));
        }
        assert_eq!(without_reasoning("<think>\n# Draft"), None);
    }
}
