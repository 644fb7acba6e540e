//! The user's own hand-off commands. They are split into words and never given to a shell.

use super::{HandoffKind, Vendor, prompt};
use crate::problem::usage;
use crate::text::one_line;
use anyhow::Result;

/// The words of `command`, then the prompt as the agent that it runs needs it spelt.
pub fn argv(command: &str, kind: HandoffKind, plan: &str, version: &str) -> Result<Vec<String>> {
    let hint = format!("set it again with `planx defaults --{} CMD`", kind.name());
    let mut argv = shell_words::split(command)
        .map_err(|_| usage(format!("the command `{}` has an unclosed quote", one_line(command, 80)), &hint))?;
    if argv.first().is_none_or(String::is_empty) {
        return Err(usage(format!("the {} command names no program", kind.name()), hint));
    }
    // Text copied from a web page has these where it seems to have spaces.
    if argv.iter().any(|word| word.contains('\u{a0}') && (word.starts_with('-') || *word == argv[0])) {
        return Err(usage(format!("the command `{}` has a no-break space (U+00A0)", one_line(command, 80)), hint));
    }
    // The first agent named is the one that runs, whatever wrapper (`env X=1`, `npx -y`, `nice`) comes before it.
    let vendor = argv.iter().filter(|word| !word.contains('=')).find_map(|word| Vendor::of_program(word));
    argv.push(prompt(vendor, kind, plan, version));
    Ok(argv)
}

/// The command to keep after the user rewrote a hand-off line: the line without the prompt that planx appended.
pub fn default_from(rewritten_line: &str, kind: HandoffKind, plan: &str, version: &str) -> Option<String> {
    let line = rewritten_line.trim();
    // The user may have changed the program and left the old one's prompt, or quoted the prompt another way.
    let mut endings = Vendor::ALL
        .into_iter()
        .map(|vendor| prompt(Some(vendor), kind, plan, version))
        .flat_map(|prompt| [shell_words::quote(&prompt).into_owned(), format!("\"{prompt}\""), prompt]);
    let is_whole = |head: &&str| head.is_empty() || head.ends_with(char::is_whitespace);
    let command = endings.find_map(|ending| line.strip_suffix(&ending).filter(is_whole)).unwrap_or(line).trim_end();
    (!command.is_empty()).then(|| command.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Fault;

    fn revise(command: &str) -> Result<Vec<String>> {
        argv(command, HandoffKind::Revise, "auth", "v3")
    }

    #[test]
    fn shell_syntax_stays_plain_words() {
        let words = ["my agent", "&&", "a", "|", "$(id)", "/planx revise auth v3"];
        assert_eq!(revise("'my agent' && a | $(id)").unwrap(), words);
        for bad in ["claude 'open", " ", "'' x", "claude\u{a0}-c", "claude --model\u{a0}opus"] {
            assert_eq!(Fault::of(&revise(bad).unwrap_err()), Fault::Usage, "{bad}");
        }
    }

    #[test]
    fn the_prompt_suits_the_agent_behind_a_wrapper() {
        let last = |command| revise(command).unwrap().pop().unwrap();
        assert_eq!(last("env X=/bin/claude npx -y @openai/codex@latest"), "$planx revise auth v3");
        assert_eq!(last("claude --agent codex"), "/planx revise auth v3");
        assert!(last("/opt/gemini -m pro").contains("`planx revise auth v3 --to-file`"));
    }

    #[test]
    fn a_rewritten_line_loses_only_its_prompt() {
        let kept = |line: &str| default_from(line, HandoffKind::Revise, "auth", "v3");
        for command in ["claude --model opus", "codex -m m1", "gemini"] {
            assert_eq!(kept(&shell_words::join(revise(command).unwrap())).unwrap(), command);
        }
        assert_eq!(kept(r#"codex -c "a b" "/planx revise auth v3" "#).unwrap(), r#"codex -c "a b""#);
        assert_eq!(kept("claude /planx revise auth v3").unwrap(), "claude");
        assert_eq!(kept("claude 'do it my way'").unwrap(), "claude 'do it my way'");
        assert_eq!(kept("/bin/planx revise auth v3").unwrap(), "/bin/planx revise auth v3");
        assert_eq!(kept(" '/planx revise auth v3'"), None);
    }
}
