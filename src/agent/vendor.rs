//! The agents that planx knows, and the shape of what it knows about each.

use super::flag::{Flag, Given};
use super::line::{Part, PromptForm};
use super::setup::item::{Extra, Item};
use super::{Errand, claude, codex, gemini};
use std::env;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vendor {
    Claude,
    Codex,
    Gemini,
}

pub(super) struct Facts {
    pub name: &'static str,
    pub title: &'static str,
    /// Other names of the product, its package or its processes.
    pub aliases: &'static [&'static str],
    /// Parts of a path that give the program away when its file name does not.
    pub installs: &'static [&'static str],
    /// The variables that hold the session id, best first.
    pub session_variables: &'static [&'static str],
    /// Further variables that are set only for what the agent runs.
    pub markers: &'static [&'static str],
    /// Variables that belong to one session but do not prove that it is the caller.
    pub leftovers: &'static [&'static str],
    /// The settings folder, under the home folder or a project's top.
    pub folder: &'static str,
    /// The variable that takes the place of the home folder, for this agent alone.
    pub home_variable: Option<&'static str>,
    /// The variable that moves the user's settings folder.
    pub folder_variable: Option<&'static str>,
    /// Where plan mode writes, under the settings folder.
    pub plans: Option<&'static str>,
    /// Where each running agent names its current session in `<pid>.json`, under the settings folder.
    pub live_sessions: Option<&'static str>,
    pub flags: &'static [Flag],
    /// What to add to a new session's flags when its settings would start it in the wrong mode.
    pub mode_override: fn(&[Given], Errand, &Path) -> &'static [&'static str],
    /// Program names and subcommands whose command line and directory are not those of the calling session.
    pub helpers: &'static [&'static str],
    pub start: &'static [Part],
    pub resume: &'static [Part],
    pub prompt: PromptForm,
    /// Whether the agent would take this word as the id of one particular session.
    pub is_session: fn(&str) -> bool,
    /// What goes before a skill's name in a first prompt, if the agent expands one there.
    pub skill_sigil: Option<char>,
    /// What set-up installs.
    pub items: &'static [Item],
    pub extras: &'static [(Extra, Item)],
}

impl Vendor {
    pub const ALL: [Vendor; 3] = [Vendor::Claude, Vendor::Codex, Vendor::Gemini];

    pub(super) fn facts(self) -> &'static Facts {
        match self {
            Vendor::Claude => &claude::FACTS,
            Vendor::Codex => &codex::FACTS,
            Vendor::Gemini => &gemini::FACTS,
        }
    }

    /// The name in trailers and flags, which is also the program's.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn title(self) -> &'static str {
        self.facts().title
    }

    pub fn parse(name: &str) -> Option<Vendor> {
        let name = name.trim().to_ascii_lowercase().replace([' ', '_'], "-");
        Vendor::ALL.into_iter().find(|vendor| vendor.name() == name || vendor.facts().aliases.contains(&name.as_str()))
    }

    /// The agent that a program's path, name or npm package stands for.
    pub fn of_program(program: &str) -> Option<Vendor> {
        let path = program.replace('\\', "/");
        let installed = |vendor: &Vendor| vendor.facts().installs.iter().any(|part| path.contains(part));
        Vendor::parse(&program_name(program)).or_else(|| Vendor::ALL.into_iter().find(installed))
    }

    /// The folder under which the agent's own plan mode keeps its plans. Codex keeps none in files.
    pub fn plans_folder(self) -> Option<PathBuf> {
        Some(self.settings_folder(&env::home_dir()?, &variable).join(self.facts().plans?))
    }

    pub(super) fn settings_folder(self, home: &Path, variable: Variables) -> PathBuf {
        let moved = self.facts().folder_variable.and_then(variable);
        moved.map_or_else(|| self.home(home, variable).join(self.facts().folder), PathBuf::from)
    }

    /// What the agent takes for the home folder.
    pub(super) fn home(self, users_home: &Path, variable: Variables) -> PathBuf {
        self.facts().home_variable.and_then(variable).map_or_else(|| users_home.into(), PathBuf::from)
    }

    /// The variables that show that this agent started the process.
    pub(super) fn signs(self) -> impl Iterator<Item = &'static str> {
        self.facts().session_variables.iter().chain(self.facts().markers).copied()
    }
}

/// A way to read the environment, so that tests never read the real one.
pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(super) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// A program's name without its folder, its package version or a launcher's extension, on any system.
pub(super) fn program_name(program: &str) -> String {
    let file = program.rsplit(['/', '\\']).next().unwrap_or(program).to_ascii_lowercase();
    let name = file.split('@').next().unwrap_or(&file);
    [".exe", ".cmd", ".bat", ".ps1", ".js", ".mjs"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name).into()
}

#[cfg(test)]
mod tests {
    use super::{Vendor::*, *};

    #[test]
    fn names_and_titles_parse_in_any_case() {
        for vendor in Vendor::ALL {
            assert_eq!(Vendor::parse(&vendor.name().to_uppercase()), Some(vendor));
            assert_eq!(Vendor::parse(vendor.title()), Some(vendor));
        }
        assert_eq!(Vendor::parse("cursor"), None);
    }

    #[test]
    fn programs_are_known_by_path_or_package() {
        for (program, vendor) in [
            ("/usr/bin/claude", Some(Claude)),
            (r"C:\npm\Claude.exe", Some(Claude)),
            ("/home/dev/.local/share/claude/versions/2.1.358", Some(Claude)),
            ("@openai/codex@latest", Some(Codex)),
            ("/lib/@openai/codex/bin/codex.js", Some(Codex)),
            ("/lib/@google/gemini-cli/dist/index.js", Some(Gemini)),
            ("/home/claude/bin/vim", None),
            ("claude.md", None),
        ] {
            assert_eq!(Vendor::of_program(program), vendor, "{program}");
        }
    }
}
