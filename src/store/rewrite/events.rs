//! What a rewrite makes of one line of a note. Every change to an event happens here.

use super::files::replace_ids;
use super::{Edit, blanked};
use crate::plan::{Event, ObjectId, VersionEvent};
use crate::text::safe_json;
use anyhow::Result;
use serde_json::Value;

/// Whether the field `key` of an event of this type can hold what someone has typed.
pub fn holds_words(event_type: &str, key: &str) -> bool {
    match key {
        "type" | "id" | "time" | "author" | "deleted_from" => false,
        "to" => event_type == "rename",
        _ => true,
    }
}

/// The id of the event on a line, even of a type that this planx does not know.
pub fn event_id(line: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(line).ok()?.get("id")?.as_str()?.into())
}

/// The line to store in place of `line`, or None to drop it. `on` is its version before the rewrite, and `name` gives
/// each commit's id after it. A line that does not change keeps its exact bytes, unknown fields included.
pub fn rewrite_line(
    edit: &dyn Edit,
    on: ObjectId,
    line: &str,
    name: &dyn Fn(ObjectId) -> ObjectId,
) -> Result<Option<String>> {
    let mut line = line.to_owned();
    if let Ok(event) = serde_json::from_str::<Event>(&line) {
        let Some(kept) = edit.event(VersionEvent { on, event: event.clone() }) else { return Ok(None) };
        if kept.event != event {
            line = safe_json(&kept.event)?;
        }
    }
    let line = blank_out_fields(edit, &line)?.unwrap_or(line);
    Ok(Some(replace_ids(&line, name)))
}

/// None if there is nothing to blank out.
pub fn blank_out_fields(edit: &dyn Edit, line: &str) -> Result<Option<String>> {
    let Ok(Value::Object(mut fields)) = serde_json::from_str(line) else { return Ok(blanked(edit, line)) };
    let event_type = fields.get("type").and_then(Value::as_str).unwrap_or("").to_owned();
    let mut has_changed = false;
    for (key, value) in &mut fields {
        if holds_words(&event_type, key)
            && let Some(new) = value.as_str().and_then(|text| blanked(edit, text))
        {
            *value = new.into();
            has_changed = true;
        }
    }
    Ok(has_changed.then(|| safe_json(&fields)).transpose()?)
}
