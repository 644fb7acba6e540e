//! Adding entries to a list in the user's JSON settings, and taking the same ones out again.

use super::Outcome;
use super::item::{Receipt, State};
use super::splice::splice;
use crate::agent::extras::runs_hook;
use crate::problem::failure;
use anyhow::Result;
use serde_json::{Value, json};

pub(super) const HINT: &str = "fix the file, which was left as it is, and run this again";

pub fn add(keys: &[&str], wanted: &[Value], now: &State) -> Result<(Outcome, State)> {
    let mut root = parse(now)?;
    let absent = (1..=keys.len()).filter(|&depth| root.pointer(&pointer(&keys[..depth])).is_none()).count();
    let list = list(&mut root, keys)?;
    let mut ours = now.receipt.entries.clone();
    // Beside a hook that the user wrote or edited, a second would review every plan twice.
    let is_users_hook = |entry: &Value| runs_hook(entry) && !wanted.contains(entry) && !ours.contains(entry);
    if wanted.iter().any(runs_hook) && list.iter().any(is_users_hook) {
        return Ok((Outcome::Kept, now.clone()));
    }
    // A few entries gone is the user's choice. All of them gone is a fresh start, such as a replaced file.
    if !ours.iter().any(|entry| list.contains(entry)) {
        ours.clear();
    }
    let lacking: Vec<&Value> = wanted.iter().filter(|entry| !list.contains(entry)).collect();
    let new: Vec<Value> = lacking.iter().copied().filter(|entry| !ours.contains(entry)).cloned().collect();
    let standing = if ours.is_empty() { Outcome::Missing } else { Outcome::Outdated };
    let obsolete: Vec<Value> = ours.extract_if(.., |entry| !wanted.contains(entry)).collect();
    if !take_out(list, &obsolete) && new.is_empty() {
        return Ok((if lacking.is_empty() { Outcome::Unchanged } else { Outcome::Kept }, now.clone()));
    }
    list.extend_from_slice(&new);
    let levels = now.receipt.levels.max(absent + usize::from(now.text.is_none()));
    let receipt = Receipt { entries: [ours, new].concat(), levels, ..now.receipt.clone() };
    Ok((standing, State { text: Some(print(&root, now)?), receipt }))
}

pub fn remove(keys: &[&str], now: &State) -> Result<(Outcome, State)> {
    let untouched = (Outcome::Missing, State { text: now.text.clone(), ..State::default() });
    if now.receipt.entries.is_empty() {
        return Ok(untouched);
    }
    let mut root = parse(now)?;
    if !take_out(list(&mut root, keys)?, &now.receipt.entries) {
        return Ok(untouched);
    }
    for (depth, key) in keys.iter().enumerate().rev().take(now.receipt.levels) {
        if let Some(Value::Object(parent)) = root.pointer_mut(&pointer(&keys[..depth]))
            && is_empty(&parent[*key])
        {
            parent.shift_remove(*key);
        }
    }
    let text = if now.receipt.levels > keys.len() && is_empty(&root) { None } else { Some(print(&root, now)?) };
    Ok((Outcome::Removed, State { text, ..State::default() }))
}

/// Removes one copy of each entry, since a second is the user's. Says whether there was any.
fn take_out(list: &mut Vec<Value>, entries: &[Value]) -> bool {
    let before = list.len();
    for entry in entries {
        if let Some(at) = list.iter().rposition(|found| found == entry) {
            list.remove(at);
        }
    }
    list.len() < before
}

fn is_empty(value: &Value) -> bool {
    *value == json!([]) || *value == json!({})
}

fn pointer(keys: &[&str]) -> String {
    keys.iter().flat_map(|key| ["/", key]).collect()
}

/// The list under `keys`, made if it is absent.
fn list<'a>(root: &'a mut Value, keys: &[&str]) -> Result<&'a mut Vec<Value>> {
    let found = keys.iter().enumerate().try_fold(root, |value, (depth, key)| {
        let empty = if depth + 1 == keys.len() { json!([]) } else { json!({}) };
        Some(value.as_object_mut()?.entry(*key).or_insert(empty))
    });
    found.and_then(Value::as_array_mut).ok_or_else(|| failure(format!("`{}` is not a list", keys.join(".")), HINT))
}

pub(super) fn parse(state: &State) -> Result<Value> {
    let text = state.text.as_deref().map(|text| text.trim_start_matches('\u{feff}'));
    let text = text.filter(|text| !text.trim().is_empty()).unwrap_or("{}");
    serde_json::from_str(text).map_err(|error| failure(format!("it is not valid JSON ({error})"), HINT))
}

pub(super) fn print(root: &Value, before: &State) -> Result<String> {
    splice(before.text.as_deref().unwrap_or_default(), root)
}
