//! The top-level help: commands in groups, the everyday ones first.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use std::fmt::Write;

const GROUPS: &[(&str, &[&str])] = &[
    (
        "Review",
        &[
            "review", "diff", "list", "show", "comment", "comments", "reply", "resolve", "approve", "handoff",
            "annotate",
        ],
    ),
    ("For agents", &["capture", "revise", "execute", "done", "hook", "mcp"]),
    ("Unattended", &["run", "ps", "connect", "stop", "convo", "models", "trust"]),
    ("Code", &["status", "context", "build", "changes", "apply", "blame"]),
    ("History", &["log", "search", "rewind", "branches", "archive", "unarchive", "mv", "rm", "restore"]),
    ("Sharing", &["push", "pull", "import", "export"]),
    ("Set-up", &["demo", "add-skills", "remove-skills", "defaults", "doctor", "completions", "man"]),
];

const EXAMPLES: &str = "Examples:
  planx demo                   Try a review in a scratch repository
  planx add-skills             Teach your agents to write plans with planx
  planx capture plan.md        Store a plan
  planx                        Pick a plan to review
  planx rate-limit v1 v3       Review what changed from v1 to v3
";

pub fn grouped(command: clap::Command) -> clap::Command {
    let mut built = command.clone();
    built.build();
    let bold = *command.get_styles().get_header();
    let mut template = format!("{{about}}\n\n{bold}Usage:{bold:#} planx [ID [VER]]\n       planx COMMAND [OPTIONS]\n");
    for (title, names) in GROUPS {
        _ = writeln!(template, "\n{bold}{title}:{bold:#}");
        for found in names.iter().filter_map(|name| built.find_subcommand(name)) {
            _ = writeln!(template, "  {:<15}{}", found.get_name(), found.get_about().unwrap_or_default());
        }
    }
    command
        .help_template(template + &format!("\n{bold}Options:{bold:#}\n{{options}}{{after-help}}"))
        .after_help(EXAMPLES)
}

/// Commands that act on one exact version have no default for it, which a newcomer does not expect.
pub fn with_tip(mut error: clap::Error) -> clap::Error {
    let is_of_version = error.get(ContextKind::InvalidArg).is_some_and(|missing| missing.to_string().contains("<VER>"));
    if error.kind() == ErrorKind::MissingRequiredArgument && is_of_version {
        let tip = "after the plan, name a version: latest, approved, or a number such as v2";
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_in_a_group_and_cannot_be_a_plan_id() {
        let mut definition = crate::cli::definition().disable_help_subcommand(true);
        definition.build();
        for command in definition.get_subcommands() {
            let is_hidden = command.is_hide_set();
            let command = command.get_name();
            assert!(
                is_hidden || super::GROUPS.iter().any(|(_, names)| names.contains(&command)),
                "{command} is in no group"
            );
            assert!(crate::plan::RESERVED.contains(&command), "{command} is not reserved");
        }
    }
}
