//! The flags of Claude Code, and which of them a later launch may repeat.

use super::mode::{EXTRA_SETTINGS, MODE, is_bypass_mode, is_read_only_mode};
use crate::agent::flag::{Flag, Takes::*, allows_any_command, dropped, is_name, is_relative, kept};

pub const FLAGS: &[Flag] = &[
    kept("--model", One).portable_if(is_name),
    kept("--fallback-model", One),
    kept("--effort", One).portable_if(is_name),
    kept("--add-dir", Many).portable_if(is_relative),
    kept("--dangerously-skip-permissions", Nothing).bypass(),
    kept("--allow-dangerously-skip-permissions", Nothing).bypass(),
    kept(MODE, One).bypass_if(is_bypass_mode).read_only_if(is_read_only_mode),
    // It may hold the user's login and deny rules, so it always stays. See `mode::override_flags`.
    kept(EXTRA_SETTINGS, One),
    kept("--agents", One).bypass_if(may_grant),
    kept("--allowedTools --allowed-tools", Many).bypass_if(|tools| allows_any_command(tools, &["Bash", "PowerShell"])),
    kept("--disallowedTools --disallowed-tools", Many),
    kept("--tools", Many),
    kept("--mcp-config", Many),
    kept("--betas", Many),
    kept("--agent", One),
    kept("--append-system-prompt", One),
    kept("--append-system-prompt-file", One),
    kept("--system-prompt", One),
    kept("--system-prompt-file", One),
    kept("--system-prompt-snapshot", One),
    kept("--autocompact", One),
    kept("--debug-file", One),
    kept("--plugin-dir", One),
    kept("--plugin-url", One),
    kept("--setting-sources", One),
    kept("--debug -d", Optional),
    kept("--ax-screen-reader", Nothing),
    kept("--bare", Nothing),
    kept("--brief", Nothing),
    kept("--chrome", Nothing),
    kept("--no-chrome", Nothing),
    kept("--disable-slash-commands", Nothing),
    kept("--exclude-dynamic-system-prompt-sections", Nothing),
    kept("--ide", Nothing),
    kept("--restricted", Nothing),
    kept("--safe-mode", Nothing),
    kept("--strict-mcp-config", Nothing),
    kept("--verbose", Nothing),
    dropped("--print -p --continue -c --fork-session", Nothing),
    dropped("--resume -r --worktree -w --from-pr --cloud --teleport --remote-control --prompt-suggestions", Optional),
    dropped("--session-id --name -n --environment --remote-control-session-name-prefix", One),
    dropped("--output-format --input-format --json-schema --max-budget-usd --max-turns", One),
    dropped("--permission-prompts --permission-prompt-tool", One),
    dropped("--file", Many),
];

/// Whether subagents' definitions may grant permissions. A file can say anything by the time that it is read, so it may.
fn may_grant(agents: &str) -> bool {
    // Parsing and printing again undoes escapes such as `\u0062ypass`.
    let Ok(json) = serde_json::from_str::<serde_json::Value>(agents) else { return true };
    let text = json.to_string().to_ascii_lowercase();
    ["bypass", "dangerous", "\"allow\"", "\"hooks\""].iter().any(|word| text.contains(word))
}
