//! Naming events, pins and checks by what they say.

use super::{Action, Event, Pin};
use serde::{Deserialize, Serialize};

/// The first 128 bits of a SHA-256, in hex.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ContentHash(String);

/// Sets an event apart from an earlier one that has the same id. No stored id holds this character.
pub(super) const DUPLICATE_MARK: char = '~';

/// An event's id as its line has it.
pub fn stored_id(id: &str) -> &str {
    id.split(DUPLICATE_MARK).next().unwrap_or(id)
}

impl std::fmt::Display for ContentHash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl ContentHash {
    pub fn of(content: &impl Serialize) -> ContentHash {
        let json = serde_json::to_vec(content).expect("events, pins and texts are plain data");
        ContentHash(crate::text::digest(&json)[..32].into())
    }

    /// `version` is the number of the version that the event is on.
    ///
    /// The counter is left out because it is set only when the event is stored. Commit ids are left out because
    /// they change when a history is rewritten.
    pub fn of_event(version: u32, event: &Event) -> ContentHash {
        let mut content = event.clone();
        content.counter = 0;
        content.id = stored_id(&event.id).into();
        if let Action::Comment(comment) = &mut content.action {
            comment.deleted_from = None;
        }
        ContentHash::of(&(version, content))
    }

    pub fn of_pin(pin: &Pin) -> ContentHash {
        ContentHash::of(&(pin.kind, &pin.name, &pin.hash, &pin.text))
    }

    pub fn short(&self) -> &str {
        self.0.get(..8).unwrap_or(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored approvals name events by these hashes, so a new field must leave them as they are.
    #[test]
    fn an_events_hash_is_that_of_its_stored_line() {
        let line = r#"{"type":"comment","text":"Why?","lines":[3,3],"quote":"Step","author":"dev <dev@example.com>","time":"2027-01-01T00:00:00Z","id":"0123456789ab","counter":7}"#;
        let hashed = format!("[2,{}]", line.replace(r#""counter":7"#, r#""counter":0"#));
        let hash = ContentHash::of_event(2, &serde_json::from_str(line).unwrap());
        assert_eq!(hash.0, crate::text::digest(hashed.as_bytes())[..32]);
    }
}
