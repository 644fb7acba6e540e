//! The flags of Gemini CLI, and which of them a later launch may repeat.

use crate::agent::flag::{Flag, Takes::*, allows_any_command, dropped, is_name, is_relative, kept, session};

pub const FLAGS: &[Flag] = &[
    kept("--model -m", One).portable_if(is_name),
    kept("--include-directories", One).portable_if(is_relative),
    kept("--yolo -y", Truth).bypass(),
    kept("--skip-trust", Truth).bypass(),
    kept("--approval-mode", One)
        .bypass_if(|mode| !matches!(mode, "default" | "auto_edit" | "plan"))
        .read_only_if(|mode| mode == "plan"),
    // Policies are the user's own rules, and hold what they deny.
    kept("--policy", One),
    kept("--admin-policy", One),
    kept("--allowed-tools", One).bypass_if(|tools| allows_any_command(tools, &["run_shell_command", "ShellTool"])),
    kept("--sandbox -s", Truth).bypass_if(|on| on == "false"),
    kept("--allowed-mcp-server-names", One),
    kept("--extensions -e", One),
    kept("--debug -d", Truth),
    kept("--screen-reader", Truth),
    dropped("--prompt -p --prompt-interactive -i --output-format -o --session-file", One),
    dropped("--worktree -w", Optional),
    session("--session-id", One),
    session("--resume -r", Optional),
];
