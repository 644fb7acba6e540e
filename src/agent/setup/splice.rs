//! Writing a changed JSON value over its old text, so that every byte of what did not change stays as it was.

use anyhow::Result;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, value::RawValue};
use std::collections::HashMap;
use std::ops::Range;

/// The file's indent and line end.
struct Style<'a> {
    indent: &'a str,
    newline: &'a str,
}

/// A member of an object, or an element of an array, with the place of its value in the container's text.
type Child = (Option<String>, Range<usize>);

pub fn splice(old: &str, new: &Value) -> Result<String> {
    let mut indents = old.lines().filter_map(|line| Some(&line[..line.find(|c: char| !c.is_whitespace())?]));
    let indent = indents.find(|indent| !indent.is_empty()).unwrap_or("  ");
    let style = Style { indent, newline: if old.contains("\r\n") { "\r\n" } else { "\n" } };
    let value = old.trim_start_matches('\u{feff}').trim();
    if value.is_empty() {
        return Ok(style.pretty(new, "")? + style.newline);
    }
    let place = place_in(old, value);
    Ok([&old[..place.start], &style.rewrite(value, new, "")?, &old[place.end..]].concat())
}

fn place_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn children(text: &str) -> Result<Vec<Child>> {
    let raw: Vec<(Option<String>, &RawValue)> = if text.starts_with('{') {
        serde_json::from_str::<HashMap<String, _>>(text)?.into_iter().map(|(key, value)| (Some(key), value)).collect()
    } else {
        serde_json::from_str::<Vec<_>>(text)?.into_iter().map(|value| (None, value)).collect()
    };
    let mut children: Vec<Child> = raw.into_iter().map(|(key, value)| (key, place_in(text, value.get()))).collect();
    children.sort_by_key(|(_, place)| place.start);
    Ok(children)
}

/// The indent of the line that a child starts, if it starts one. `lead` is the text before its value.
fn margin_in(lead: &str) -> Option<&str> {
    let line = lead.rsplit_once('\n')?.1;
    Some(&line[..line.len() - line.trim_start().len()])
}

impl Style<'_> {
    fn pretty(&self, value: &Value, margin: &str) -> Result<String> {
        let (mut bytes, formatter) = (Vec::new(), PrettyFormatter::with_indent(self.indent.as_bytes()));
        value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))?;
        Ok(String::from_utf8(bytes)?.replace('\n', &format!("{}{margin}", self.newline)))
    }

    fn rewrite(&self, old: &str, new: &Value, margin: &str) -> Result<String> {
        let mut wanted: Vec<(Option<&String>, &Value)> = match (serde_json::from_str(old)?, new) {
            (was, _) if was == *new => return Ok(old.into()),
            (Value::Object(was), Value::Object(now)) if !was.is_empty() && !now.is_empty() => {
                now.iter().map(|(key, value)| (Some(key), value)).collect()
            }
            (Value::Array(was), Value::Array(now)) if !was.is_empty() && !now.is_empty() => {
                now.iter().map(|value| (None, value)).collect()
            }
            _ => return self.pretty(new, margin),
        };
        let (mut parts, mut end, mut inner) = (Vec::new(), 1, None);
        for (key, place) in children(old)? {
            let (lead, text) = (&old[end..place.start], &old[place.clone()]);
            (end, inner) = (place.end, margin_in(lead));
            let kept = match &key {
                Some(key) => wanted.iter().position(|(name, _)| *name == Some(key)),
                None => (wanted.first().map(|(_, value)| *value) == Some(&serde_json::from_str(text)?)).then_some(0),
            };
            if let Some(at) = kept {
                parts.push(lead.to_owned() + &self.rewrite(text, wanted.remove(at).1, inner.unwrap_or(margin))?);
            }
        }
        for (key, value) in wanted {
            let key = key.map_or(String::new(), |key| format!("{}: ", Value::from(key.as_str())));
            parts.push(match inner {
                Some(inner) => format!(",{}{inner}{key}{}", self.newline, self.pretty(value, inner)?),
                None => format!(", {key}{value}"),
            });
        }
        // A child that has become the first still has its comma.
        let body = parts.concat();
        Ok([&old[..1], body.trim_start().strip_prefix(',').unwrap_or(&body), &old[end..]].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn any_change_reads_back_as_the_new_value() {
        let values = [
            json!({}),
            json!({"a": [1, 2, 3], "b": {"c": "x,y"}}),
            json!({"a": [2, 3, 1], "d": null}),
            json!({"b": {"e": []}, "a": []}),
            json!({"a": {"0": 1}}),
        ];
        for (old, new) in values.iter().flat_map(|old| values.iter().map(move |new| (old, new))) {
            for text in [format!("{old}"), format!("{old:#}\n"), format!("{old:#}").replace(",\n", " \n,")] {
                assert_eq!(&serde_json::from_str::<Value>(&splice(&text, new).unwrap()).unwrap(), new, "{text}");
            }
        }
    }
}
