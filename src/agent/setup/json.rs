//! Editing a JSON settings file so that its comments and layout stay as they are.

use crate::problem::failure;
use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value, json};

pub(super) const HINT: &str = "fix the file, which was left as it is, and run this again";

/// What an agent makes of comments in its settings. None of them reads trailing commas or other extensions.
#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    Read,
    /// The agent rejects the whole file, so anything added to it would have no effect.
    Refused,
}

/// A path is the keys that lead to a value from the top of the file.
pub(super) struct JsonFile {
    pub text: String,
    root: CstRootNode,
}

impl JsonFile {
    pub fn parse(text: Option<&str>, comments: Comments) -> Result<JsonFile> {
        let mut file = JsonFile::from_text(text.unwrap_or_default().into())?;
        if file.root.value().is_none() {
            file = JsonFile::from_text(file.text + "{}\n")?;
        }
        if comments == Comments::Refused && file.root.children().iter().any(has_comments) {
            return Err(failure("it has comments, and this agent does not read a file that has them", HINT));
        }
        Ok(file)
    }

    fn from_text(text: String) -> Result<JsonFile> {
        let options = ParseOptions {
            allow_comments: true,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        match CstRootNode::parse(&text, &options) {
            Ok(root) => Ok(JsonFile { text, root }),
            Err(error) => Err(failure(format!("it is not valid JSON ({error})"), HINT)),
        }
    }

    fn node(&self, path: &[&str]) -> Option<CstNode> {
        let mut node = self.root.value()?;
        for key in path {
            node = property(&node.as_object()?, key)?.value()?;
        }
        Some(node)
    }

    fn object(&self, path: &[&str]) -> Result<CstObject> {
        let name = if path.is_empty() { "its top level".into() } else { format!("`{}`", path.join(".")) };
        let object = self.node(path).and_then(|node| node.as_object());
        object.ok_or_else(|| failure(format!("{name} is not an object"), HINT))
    }

    fn list(&self, path: &[&str]) -> Result<CstArray> {
        let list = self.node(path).and_then(|node| node.as_array());
        list.ok_or_else(|| failure(format!("`{}` is not a list", path.join(".")), HINT))
    }

    /// The entries of a list, or none if it is absent.
    pub fn entries(&self, path: &[&str]) -> Result<Vec<Value>> {
        if self.node(path).is_none() {
            return Ok(Vec::new());
        }
        Ok(self.list(path)?.elements().iter().filter_map(CstNode::to_serde_value).collect())
    }

    pub fn get(&self, path: &[&str]) -> Option<Value> {
        self.node(path)?.to_serde_value()
    }

    /// How many of the path's last keys are not in the file.
    pub fn missing_levels(&self, path: &[&str]) -> usize {
        (1..=path.len()).filter(|&depth| self.node(&path[..depth]).is_none()).count()
    }

    /// Whether this is a list or an object with nothing in it, not even a comment.
    pub fn is_empty(&self, path: &[&str]) -> bool {
        let Some(node) = self.node(path) else { return false };
        let is_container = node.as_object().is_some() || node.as_array().is_some();
        is_container && inside(&node.to_string()).trim().is_empty()
    }

    /// Sets a value, and makes the objects that lead to it.
    pub fn set(&mut self, path: &[&str], mut value: Value) -> Result<()> {
        // A key may be there more than once.
        while self.node(path).is_some() {
            self.remove(path)?;
        }
        let (present, missing) = path.split_at(path.len() - self.missing_levels(path));
        self.object(present)?;
        for key in missing[1..].iter().rev() {
            value = json!({*key: value});
        }
        self.append(present, |file| {
            file.object(present)?.append(missing[0], input(&value));
            Ok(())
        })
    }

    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        match self.node(path).and_then(|value| value.parent()) {
            Some(property) => self.remove_member(&property.into()),
            None => Ok(()),
        }
    }

    /// Adds to a list, and makes it if it is absent.
    pub fn push(&mut self, path: &[&str], entry: &Value) -> Result<()> {
        if self.node(path).is_none() {
            self.set(path, json!([]))?;
        }
        self.list(path)?;
        self.append(path, |file| {
            file.list(path)?.append(input(entry));
            Ok(())
        })
    }

    /// Removes the last copy of an entry from a list, and says whether there was one.
    pub fn take_out(&mut self, path: &[&str], entry: &Value) -> Result<bool> {
        let Ok(list) = self.list(path) else { return Ok(false) };
        let found = list.elements().into_iter().rfind(|element| element.to_serde_value().as_ref() == Some(entry));
        let Some(element) = found else { return Ok(false) };
        self.remove_member(&element)?;
        Ok(true)
    }

    /// Appends to the container at `path`, and undoes the parser's tidying of what was there, so that removing the
    /// new member gives the same bytes back.
    fn append(&mut self, path: &[&str], add: impl FnOnce(&JsonFile) -> Result<()>) -> Result<()> {
        let container = self.node(path).context("the container is missing")?;
        let start = offset(&container);
        // The parser gives each member of a one-line container a line of its own, unless it finds a line break.
        let has_members = !container.children_exclude_trivia_and_tokens().is_empty();
        let mut text = self.text.clone();
        if has_members && !container.children().iter().any(CstNode::is_newline) {
            text.insert_str(start + 1, if self.text.contains("\r\n") { "\r\n" } else { "\n" });
        }
        let scratch = JsonFile::from_text(text)?;
        add(&scratch)?;
        let longer = scratch.node(path).context("the container is missing")?;
        self.replace(&container, &padded_like(&container.to_string(), &longer.to_string()))
    }

    /// Removes a member with its comma and the white space before it. The parser's own removal would also take the
    /// comments on that line.
    fn remove_member(&mut self, member: &CstNode) -> Result<()> {
        let container: CstNode = member.parent().context("the container is missing")?.into();
        let mut dropped = vec![member.child_index()];
        let comma = member.next_siblings().find(CstNode::is_comma);
        if let Some(comma) = comma.or_else(|| member.previous_siblings().find(CstNode::is_comma)) {
            dropped.push(comma.child_index());
        }
        let is_blank = |node: &CstNode| node.is_whitespace() || node.is_newline();
        let previous = member.previous_siblings().find(|node| !is_blank(node));
        let follows_line_comment = previous.and_then(|node| node.as_comment()).is_some_and(|c| c.is_line_comment());
        let next = member.next_siblings().find(|node| !node.is_whitespace() && !node.is_comma());
        // Without its line break, a line comment would swallow the rest of the member's line.
        if !follows_line_comment || next.is_some_and(|node| node.is_newline()) {
            dropped.extend(member.previous_siblings().take_while(is_blank).map(|node| node.child_index()));
        }
        let kept = container.children().into_iter().filter(|node| !dropped.contains(&node.child_index()));
        let mut text: String = kept.map(|node| node.to_string()).collect();
        if inside(&text).trim().is_empty() {
            text.retain(|c| !c.is_whitespace());
        }
        self.replace(&container, &text)
    }

    fn replace(&mut self, node: &CstNode, new: &str) -> Result<()> {
        let start = offset(node);
        let end = start + node.to_string().len();
        *self = JsonFile::from_text([&self.text[..start], new, &self.text[end..]].concat())?;
        Ok(())
    }
}

/// Of two properties with one name, the agents read the last.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(key))
}

fn has_comments(node: &CstNode) -> bool {
    node.is_comment() || node.children().iter().any(has_comments)
}

/// Where a node starts in the file.
fn offset(node: &CstNode) -> usize {
    let in_parent: usize = node.previous_siblings().map(|sibling| sibling.to_string().len()).sum();
    in_parent + node.parent().map_or(0, |parent| offset(&parent.into()))
}

/// The text between a container's brackets.
fn inside(container: &str) -> &str {
    &container[1..container.len() - 1]
}

/// The container `new`, with the white space that `old` has inside each bracket.
fn padded_like(old: &str, new: &str) -> String {
    let old_content = inside(old).trim();
    let new_content = inside(new).trim();
    if old_content.is_empty() || new_content.is_empty() {
        return new.into();
    }
    let content_end = 1 + inside(old).trim_end().len();
    let content_start = content_end - old_content.len();
    [&old[..content_start], new_content, &old[content_end..]].concat()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(entries) => CstInputValue::Array(entries.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const GAPS: [&str; 9] = ["", " ", "\n", "\n\n  ", "\r\n\t", " /* é */ ", " // a, b\n", "\n  // }\n  ", "\t\n"];
    const TOKENS: &str = r#"{ "n" : 1.50 , "hooks" : { "Stop" : [ {"a":1} , "x" ] } }"#;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 1000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn adding_and_removing_gives_any_layout_back(gaps in prop::collection::vec(prop::sample::select(&GAPS), 20)) {
            let text: String = TOKENS.split(' ').zip(gaps).flat_map(|(token, gap)| [gap, token]).collect();
            let entry = json!({"hooks": [{"command": "planx hook"}]});
            let mut file = JsonFile::parse(Some(&text), Comments::Read).unwrap();
            file.push(&["hooks", "Stop"], &entry).unwrap();
            file.push(&["hooks", "Start"], &entry).unwrap();
            file.set(&["servers", "planx"], json!(true)).unwrap();
            let hooks = json!({"Stop": [{"a": 1}, "x", entry], "Start": [entry]});
            prop_assert_eq!(file.get(&[]).unwrap(), json!({"n": 1.5, "hooks": hooks, "servers": {"planx": true}}));
            file.remove(&["hooks", "Start"]).unwrap();
            file.remove(&["servers"]).unwrap();
            prop_assert!(file.take_out(&["hooks", "Stop"], &entry).unwrap());
            prop_assert_eq!(file.text, text);
        }
    }

    #[test]
    fn a_removal_takes_no_comment_and_no_neighbour() {
        for (before, after) in [
            ("{ // a\n\"x\": 1, \"b\": 2\n}", "{ // a\n \"b\": 2\n}"),
            ("{\"b\": 2, // a\n\"x\": 1}", "{\"b\": 2 // a\n}"),
            ("{/* a */ \"x\": 1 /* b */}", "{/* a */ /* b */}"),
        ] {
            let mut file = JsonFile::parse(Some(before), Comments::Read).unwrap();
            file.remove(&["x"]).unwrap();
            assert_eq!(file.text, after);
        }
    }

    #[test]
    fn a_repeated_key_is_edited_where_the_agent_reads_it() {
        let mut file = JsonFile::parse(Some(r#"{"a": [1], "a": [2]}"#), Comments::Refused).unwrap();
        file.push(&["a"], &json!(3)).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&file.text).unwrap(), json!({"a": [2, 3]}));
    }
}
