//! The skill that teaches an agent the loop, and the commands that an agent may run unasked.

use super::setup::item::{Content, Item, Location};

pub const SKILL: &str = include_str!("../../skills/planx/SKILL.md");

/// What the skill submits to get out of an agent's own plan mode. It is no plan, so a hook lets it pass.
pub const PLAN_MODE_STUB: &str = "Leaving plan mode to write this plan with planx.";

/// These run outside the agent's sandbox, so each must start no program and write only the store and `.planx/`.
pub const ALLOWED_COMMANDS: [&str; 9] =
    ["capture", "revise", "execute", "show", "list", "comments", "reply", "status", "done"];

/// The MCP tools that do what those commands do.
pub(super) fn allowed_tools() -> impl Iterator<Item = &'static str> {
    ALLOWED_COMMANDS.into_iter().filter(|command| *command != "comments")
}

/// The skill in the folder that several agents read.
pub(super) const SHARED: Item = at(Location::Top(".agents/skills/planx/SKILL.md"));

pub(super) const fn at(location: Location) -> Item {
    Item { what: "skill", location, content: || Content::File(SKILL.into()) }
}

/// A file of permission rules, in a format whose comments start with `#`.
pub(super) fn rules_file(rules: &str) -> Content {
    Content::File(format!("# Lets the planx skill run its commands. `planx remove-skills` removes this file.\n{rules}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fixed_lines_stand_alone() {
        for fixed in [PLAN_MODE_STUB, "To review it, run planx <plan-id> <version> in a terminal"] {
            assert!(SKILL.lines().any(|line| line.trim() == fixed), "{fixed}");
        }
    }

    #[test]
    fn the_front_matter_suits_every_vendor() {
        let front = SKILL.strip_prefix("---").unwrap().split("---").next().unwrap();
        let field = |name| front.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        assert_eq!(field("name: "), "planx");
        assert!((1..1024).contains(&field("description: ").len()) && !field("description: ").contains(": "));
    }

    #[test]
    fn every_command_is_plain_and_allowed() {
        let blocks: Vec<_> =
            SKILL.split("```sh").skip(1).map(|rest| rest.split("```").next().unwrap().trim()).collect();
        assert!(!blocks.is_empty());
        for block in blocks {
            let command =
                ["<plan-id>", "<version>", "<comment-id>"].iter().fold(block.to_string(), |c, p| c.replace(p, "x"));
            assert!(ALLOWED_COMMANDS.iter().any(|name| command.starts_with(&format!("planx {name} "))), "{block}");
            assert!(!command.contains(['\n', '<', '>', '|', '&', ';', '$', '~', '`']), "{block}");
        }
    }
}
