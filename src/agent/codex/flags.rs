//! The flags of Codex, and which of them a later launch may repeat.

use crate::agent::flag::{Flag, Takes::*, directory, dropped, is_name, is_relative, kept};

pub const FLAGS: &[Flag] = &[
    kept("--model -m", One).portable_if(is_name),
    kept("--config -c", One).portable_if(picks_model).bypass_if(may_grant).read_only_if(forbids_edits),
    kept("--add-dir", One).portable_if(is_relative),
    kept("--dangerously-bypass-approvals-and-sandbox --yolo", Nothing).bypass(),
    kept("--dangerously-bypass-hook-trust", Nothing).bypass(),
    kept("--approve-for-me", Nothing).bypass(),
    kept("--sandbox -s", One).bypass_if(|mode| !is_sandboxed(mode)).read_only_if(|mode| mode == "read-only"),
    kept("--ask-for-approval -a", One).bypass_if(|policy| !asks(policy)),
    kept("--profile -p", One),
    kept("--enable", One),
    kept("--disable", One),
    kept("--local-provider", One),
    kept("--oss", Nothing),
    kept("--search", Nothing),
    kept("--strict-config", Nothing),
    kept("--no-alt-screen", Nothing),
    directory("--cd -C"),
    dropped("--no-daemon --json --last", Nothing),
    dropped("--remote --remote-auth-token-env --env --thread-source --cyber-access-program", One),
    dropped("--output-last-message -o --output-schema --color", One),
    dropped("--image -i", Many),
];

fn is_sandboxed(mode: &str) -> bool {
    matches!(mode, "read-only" | "workspace-write")
}

fn asks(policy: &str) -> bool {
    matches!(policy, "on-request" | "untrusted")
}

fn key_and_value(setting: &str) -> (&str, &str) {
    let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
    (key.trim(), value.trim().trim_matches(['"', '\'']))
}

fn picks_model(setting: &str) -> bool {
    matches!(key_and_value(setting), ("model" | "model_reasoning_effort", value) if is_name(value))
}

fn forbids_edits(setting: &str) -> bool {
    matches!(key_and_value(setting), ("sandbox_mode", "read-only") | ("default_permissions", ":read-only"))
}

fn may_grant(setting: &str) -> bool {
    match key_and_value(setting) {
        ("sandbox_mode", mode) => !is_sandboxed(mode),
        ("approval_policy", policy) => !asks(policy),
        ("sandbox_workspace_write.network_access", is_on) => is_on != "false",
        (key, is_on) if key.starts_with("sandbox_workspace_write.exclude_") => is_on != "true",
        // Permission profiles and hooks are the user's own rules, and hold what they deny.
        ("default_permissions", profile) => profile.contains("danger"),
        (key, _) if matches!(key.split('.').next(), Some("permissions" | "hooks")) => false,
        (key, value) => {
            // An inline table holds more keys, and an escape can spell any of them.
            let keys = if value.starts_with(['{', '[']) { setting } else { key };
            ["approval", "sandbox", "permission", "trust", "hooks", "\\"].iter().any(|word| keys.contains(word))
        }
    }
}
