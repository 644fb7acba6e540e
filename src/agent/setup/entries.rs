//! Adding entries to a list in the user's JSON settings, and taking the same ones out again.

use super::Outcome;
use super::item::{Receipt, State};
use super::json::{Comments, JsonFile};
use crate::agent::extras::runs_hook;
use anyhow::Result;
use serde_json::Value;

pub fn add(comments: Comments, keys: &[&str], wanted: &[Value], now: &State) -> Result<(Outcome, State)> {
    let mut file = JsonFile::parse(now.text.as_deref(), comments)?;
    let list = file.entries(keys)?;
    let mut ours = now.receipt.entries.clone();
    // Beside a hook that the user wrote or edited, a second would review every plan twice.
    let is_users_hook = |entry: &Value| runs_hook(entry) && !wanted.contains(entry) && !ours.contains(entry);
    if wanted.iter().any(runs_hook) && list.iter().any(is_users_hook) {
        return Ok((Outcome::Kept, now.clone()));
    }
    // If only some of planx's entries are gone, the user removed them, and they stay out. If all are, the file was
    // probably replaced, and they are added again.
    if !ours.iter().any(|entry| list.contains(entry)) {
        ours.clear();
    }
    let lacking: Vec<&Value> = wanted.iter().filter(|entry| !list.contains(entry)).collect();
    let new: Vec<Value> = lacking.iter().copied().filter(|entry| !ours.contains(entry)).cloned().collect();
    let standing = if ours.is_empty() { Outcome::Missing } else { Outcome::Outdated };
    let obsolete: Vec<Value> = ours.extract_if(.., |entry| !wanted.contains(entry)).collect();
    if !take_out(&mut file, keys, &obsolete)? && new.is_empty() {
        return Ok((if lacking.is_empty() { Outcome::Unchanged } else { Outcome::Kept }, now.clone()));
    }
    let levels = now.receipt.levels.max(file.missing_levels(keys) + usize::from(now.text.is_none()));
    for entry in &new {
        file.push(keys, entry)?;
    }
    let receipt = Receipt { entries: [ours, new].concat(), levels, ..now.receipt.clone() };
    Ok((standing, State { text: Some(file.text), receipt }))
}

pub fn remove(keys: &[&str], now: &State) -> Result<(Outcome, State)> {
    let untouched = (Outcome::Missing, State { text: now.text.clone(), ..State::default() });
    if now.receipt.entries.is_empty() {
        return Ok(untouched);
    }
    let mut file = JsonFile::parse(now.text.as_deref(), Comments::Read)?;
    if !take_out(&mut file, keys, &now.receipt.entries)? {
        return Ok(untouched);
    }
    for depth in (1..=keys.len()).rev().take(now.receipt.levels) {
        if file.is_empty(&keys[..depth]) {
            file.remove(&keys[..depth])?;
        }
    }
    let is_spent = now.receipt.levels > keys.len() && file.text.trim() == "{}";
    Ok((Outcome::Removed, State { text: (!is_spent).then_some(file.text), ..State::default() }))
}

/// Removes one copy of each entry, since a second is the user's. Says whether there was any.
fn take_out(file: &mut JsonFile, keys: &[&str], entries: &[Value]) -> Result<bool> {
    let mut found_any = false;
    for entry in entries {
        found_any |= file.take_out(keys, entry)?;
    }
    Ok(found_any)
}
