//! What only Codex's transcript tells: the tokens of a thread's earlier turns, and the writes that were refused.

use crate::agent::Vendor;
use crate::agent::headless::Usage;
use crate::agent::headless::dialect::text_of;
use crate::agent::headless::place::{find_transcript, records, settings_folder};
use regex::Regex;
use serde_json::Value;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

#[derive(Default)]
pub struct Transcript {
    pub thread: String,
    /// Where this call's records begin.
    offset: u64,
    earlier: Usage,
}

fn path_of(thread: &str) -> Option<PathBuf> {
    find_transcript(&settings_folder(Vendor::Codex).join("sessions"), thread).filter(|_| !thread.is_empty())
}

/// All the text of a call or its output. Arguments come as JSON or JavaScript, so their line ends are escaped.
fn flatten(value: &Value) -> String {
    match value {
        Value::Array(parts) => parts.iter().map(|part| flatten(&part["text"]) + "\n").collect(),
        _ => text_of(value).replace("\\n", "\n"),
    }
}

impl Transcript {
    pub fn before_resuming(thread: &str) -> Transcript {
        let Some(path) = path_of(thread) else { return Transcript::default() };
        let mut earlier = Usage::default();
        for record in records(&path, 0) {
            let total = &record["payload"]["info"]["total_token_usage"];
            if total.is_object() {
                earlier = Usage::of(total, &["input_tokens"], "output_tokens");
            }
        }
        Transcript { thread: thread.into(), offset: path.metadata().map_or(0, |found| found.len()), earlier }
    }

    /// Codex reports the total for the whole thread.
    pub fn usage_of_call(&self, total: Usage) -> Usage {
        Usage {
            input_tokens: total.input_tokens.saturating_sub(self.earlier.input_tokens),
            output_tokens: total.output_tokens.saturating_sub(self.earlier.output_tokens),
            cost: None,
        }
    }

    pub fn refused_writes(&self, cwd: &Path) -> Vec<String> {
        let Some(path) = path_of(&self.thread) else { return Vec::new() };
        let mut calls = HashMap::new();
        let mut refused = Vec::new();
        for record in records(&path, self.offset) {
            let payload = &record["payload"];
            let id = text_of(&payload["call_id"]);
            match payload["type"].as_str() {
                Some("function_call") => _ = calls.insert(id, flatten(&payload["arguments"])),
                Some("custom_tool_call") => _ = calls.insert(id, flatten(&payload["input"])),
                Some("function_call_output" | "custom_tool_call_output") => {
                    let call = calls.remove(&id).unwrap_or_default();
                    refused.extend(refused_in(&call, &flatten(&payload["output"]), cwd));
                }
                _ => {}
            }
        }
        refused
    }
}

/// The files of a rejected patch, and those in the worktree that the sandbox kept a command from writing. A compiler
/// that cannot reach its cache, or git its index, has lost none of the work.
fn refused_in(call: &str, output: &str, cwd: &Path) -> Vec<String> {
    static PATCHED: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r"(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$").expect("the pattern is valid")
    });
    static BLOCKED: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r"(?:['‘]([^'‘’\n]+)['’]|: ([^:'’\n]+)): (?:Read-only file system|Operation not permitted)")
            .expect("the pattern is valid")
    });
    if output.contains("patch rejected") && PATCHED.is_match(call) {
        return PATCHED.captures_iter(call).map(|found| found[1].trim().to_owned()).collect();
    }
    let mut refused = Vec::new();
    for found in BLOCKED.captures_iter(output) {
        let Some(path) = found.get(1).or(found.get(2)).map(|path| path.as_str()) else { continue };
        let whole = cwd.join(path);
        let leaves = whole.components().any(|part| part == Component::ParentDir);
        // The command names the file, so this is not a log that it printed.
        if whole.starts_with(cwd) && !leaves && call.contains(path) {
            refused.push(path.to_owned());
        }
    }
    refused
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blocked_command_counts_only_for_a_file_of_the_work() {
        let refused = |call, output| refused_in(call, output, Path::new("/work"));
        assert_eq!(refused("echo > .codex/x", "/bin/bash: line 1: .codex/x: Read-only file system"), [".codex/x"]);
        assert_eq!(refused("rm 'a b'", "rm: cannot remove 'a b': Read-only file system"), ["a b"]);
        assert!(refused("touch /cache/x", "touch: cannot touch '/cache/x': Read-only file system").is_empty());
        assert!(refused("cat log", "rm: cannot remove 'old': Read-only file system").is_empty());
    }
}
