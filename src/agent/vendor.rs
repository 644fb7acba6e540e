//! The list of agents that planx knows. A new vendor is a folder, and an entry here.

use super::facts::{Facts, PlanTags};
use super::{claude, codex, gemini};
use std::env;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vendor {
    Claude,
    Codex,
    Gemini,
}

impl Vendor {
    pub const ALL: [Vendor; 3] = [Vendor::Claude, Vendor::Codex, Vendor::Gemini];
    /// Those that are set up when none is named and none is installed.
    pub(super) const SET_UP_BY_DEFAULT: [Vendor; 2] = [Vendor::Claude, Vendor::Codex];
    /// Who plans in a run, if it is installed and the workflow names nobody.
    pub const USUAL_PLANNER: Vendor = Vendor::Codex;
    /// Who revises in a run, likewise.
    pub const USUAL_REVISER: Vendor = Vendor::Claude;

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

    /// Whether a session can be resumed only in the directory where it began.
    pub fn resumes_only_in_place(self) -> bool {
        self.facts().resumes_only_in_place
    }

    /// Whether the commands that the agent runs are told the id of its session.
    pub fn tells_session_id(self) -> bool {
        self.facts().tells_session_id
    }

    /// The key that names the session in the metadata of an MCP request.
    pub fn mcp_session_key(self) -> Option<&'static str> {
        self.facts().mcp_session_key
    }

    pub fn plan_tags(self) -> Option<PlanTags> {
        self.facts().plan_tags
    }

    /// The argument that asks for the stream of JSON events.
    pub fn stream_argument(self) -> &'static str {
        self.facts().dialect.stream_argument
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

    /// The folder under which the agent's own plan mode keeps its plans. None if it keeps none in files.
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
