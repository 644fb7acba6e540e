//! The only user of serde_yaml.

use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny};

/// Text copied from a web page may be indented with no-break spaces, which YAML would take for part of a key.
pub fn with_plain_spaces(text: &str) -> String {
    if !text.contains('\u{a0}') {
        return text.into();
    }
    let layout = regex::Regex::new(r"(?m)^[ \xa0-]+|:[ \xa0]+").expect("a fixed pattern");
    layout.replace_all(text, |found: &regex::Captures| found[0].replace('\u{a0}', " ")).into()
}

/// The value, and the path of each key that nothing read. An error has its line.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<(T, Vec<String>), (usize, String)> {
    let mut unread = Vec::new();
    let note = |path: serde_ignored::Path| unread.push(path.to_string().replace(".?", ""));
    // Only the library's own value refuses a repeated key; a map would silently keep the last.
    let parsed = serde_yaml::from_str::<serde_yaml::Value>(text)
        .and_then(|_| serde_ignored::deserialize(serde_yaml::Deserializer::from_str(text), note));
    parsed.map(|value| (value, unread)).map_err(|error| (error.location().map_or(1, |at| at.line()), error.to_string()))
}

/// The library gives a position only with an error, so this walks to a path and fails there.
struct Seek<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("more of the path")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(is_on_path) = map.next_key_seed(Key(self.0))? {
            if is_on_path {
                map.next_value_seed(Seek(&self.0[1..]))?
            } else {
                map.next_value::<IgnoredAny>().map(drop)?
            }
        }
        Err(de::Error::custom("here"))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if let Some((first, rest)) = self.0.split_first()
            && let Ok(index) = first.parse::<usize>()
        {
            for _ in 0..index {
                items.next_element::<IgnoredAny>()?;
            }
            items.next_element_seed(Seek(rest))?;
        }
        Err(de::Error::custom("here"))
    }
}

/// Whether a key begins the path. It fails on the path's last key, because that key's value may start on a later line.
struct Key<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = bool;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl de::Visitor<'_> for Key<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<bool, E> {
        if self.0 == [key] { Err(E::custom("here")) } else { Ok(self.0.first() == Some(&key)) }
    }
}

/// The line of the key or item at a path such as `workflow.reviewing.agents.0`, or of as much of the path as exists.
pub fn line_of(text: &str, path: &str) -> usize {
    let sought = Seek(&path.split('.').collect::<Vec<_>>()).deserialize(serde_yaml::Deserializer::from_str(text));
    sought.err().and_then(|error| error.location()).map_or(1, |at| at.line())
}
