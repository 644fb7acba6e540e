use super::Outcome::*;
use super::*;
use crate::agent::Vendor::*;
use crate::agent::{ALLOWED_COMMANDS, SKILL};
use serde_json::{Value, json};
use std::fs;

const SETTINGS: &str = ".claude/settings.json";
const CLAUDE_SKILL: &str = ".claude/skills/planx/SKILL.md";
const SHARED_SKILL: &str = ".agents/skills/planx/SKILL.md";

/// A fresh home folder, with no variables but those given, each of which names a folder in it.
struct Home {
    dir: tempfile::TempDir,
    options: Options,
    variables: Vec<(&'static str, &'static str)>,
}

impl Home {
    fn of(vendors: &[Vendor]) -> Home {
        let options = Options { project: None, vendors: vendors.into(), extras: Vec::new() };
        Home { dir: tempfile::tempdir().unwrap(), options, variables: Vec::new() }
    }

    fn with<T>(&self, action: impl FnOnce(&Site) -> T) -> T {
        let variable = |name: &str| {
            self.variables.iter().find(|(key, _)| *key == name).map(|(_, path)| self.at(path).display().to_string())
        };
        action(&Site { options: &self.options, home: self.dir.path(), variable: &variable })
    }

    fn add(&self) -> Vec<Outcome> {
        outcomes(self.with(|site| site.add()).unwrap())
    }

    fn remove(&self) -> Vec<Outcome> {
        outcomes(self.with(|site| site.remove()).unwrap())
    }

    fn check(&self) -> Vec<Outcome> {
        outcomes(self.with(|site| site.check()))
    }

    fn at(&self, path: &str) -> PathBuf {
        self.dir.path().join(path)
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), text).unwrap();
    }

    fn allowed(&self) -> Vec<Value> {
        serde_json::from_str::<Value>(&self.read(SETTINGS)).unwrap()["permissions"]["allow"].as_array().unwrap().clone()
    }

    fn count(&self, folder: &str) -> usize {
        fs::read_dir(self.at(folder)).unwrap().count()
    }
}

fn outcomes(reports: Vec<ItemReport>) -> Vec<Outcome> {
    reports.into_iter().map(|report| report.outcome).collect()
}

#[test]
fn adding_twice_and_removing_leaves_nothing() {
    let home = Home::of(&Vendor::ALL);
    assert_eq!(home.check(), [Missing; 5]);
    assert_eq!(home.add(), [Written; 5]);
    assert_eq!(home.add(), [Unchanged; 5]);
    assert_eq!([home.read(CLAUDE_SKILL), home.read(SHARED_SKILL)], [SKILL; 2]);
    assert_eq!(home.allowed().len(), ALLOWED_COMMANDS.len());
    assert_eq!(home.read(".codex/rules/planx.rules").matches("prefix_rule(").count(), ALLOWED_COMMANDS.len());
    let policy: toml_edit::DocumentMut = home.read(".gemini/policies/planx.toml").parse().unwrap();
    assert_eq!(policy["rule"][0]["commandPrefix"][0].as_str(), Some("planx capture"));
    assert_eq!(home.remove(), [Removed; 5]);
    assert_eq!((home.remove(), home.count("")), (vec![], 0));
}

#[test]
fn the_users_settings_and_hand_edits_come_through() {
    let home = Home::of(&[Claude]);
    let theirs = "{\n\t\"z\": 1.5,\n\t\"permissions\": {\n\t\t\"allow\": [\n\t\t\t\"Bash(planx show:*)\"\n\t\t]\n\t},\n\t\"hooks\": {}\n}";
    for theirs in [theirs, "{\r\n    \"z\": 1,\r\n    \"permissions\": {},\r\n    \"a\": 2\r\n}\r\n", "{}\n"] {
        home.write(SETTINGS, theirs);
        assert_eq!(home.add()[1], Written);
        home.write(CLAUDE_SKILL, "mine");
        assert_eq!(home.add(), [Kept, Unchanged]);
        assert_eq!(home.allowed().len(), ALLOWED_COMMANDS.len());
        assert_eq!(home.remove(), [Kept, Removed]);
        assert_eq!([home.read(SETTINGS), home.read(CLAUDE_SKILL)], [theirs, "mine"]);
    }
}

#[test]
fn a_deleted_entry_stays_deleted_and_a_later_one_stays() {
    let home = Home::of(&[Claude]);
    home.add();
    home.write(SETTINGS, &home.read(SETTINGS).replace("Bash(planx done:*)", "Read"));
    assert_eq!(home.add(), [Unchanged, Kept]);
    home.remove();
    assert_eq!(home.allowed(), ["Read"]);
}

#[test]
fn an_older_install_is_upgraded() {
    let home = Home::of(&[Claude]);
    let older = [
        Content::File("old".into()),
        Content::Entries(item::Comments::Refused, &["permissions", "allow"], vec![json!("Bash(planx:*)")]),
    ];
    for (target, content) in home.with(|site| site.targets(&[Claude], &[])).iter().zip(older) {
        target.write(&State::default(), content.add(&State::default()).unwrap().1).unwrap();
    }
    assert_eq!(home.check(), [Outdated; 2]);
    assert_eq!(home.add(), [Written; 2]);
    assert_eq!((home.read(CLAUDE_SKILL), home.allowed().len()), (SKILL.into(), ALLOWED_COMMANDS.len()));
    assert_eq!((home.remove(), home.count("")), (vec![Removed; 2], 0));
}

#[test]
fn bad_settings_stop_everything_untouched() {
    for bad in ["{\"a\": ", "[]", "{\"permissions\": {\"allow\": 1}}", "{\"a\": 1,}", "{/* Mine */}"] {
        let home = Home::of(&[Claude]);
        home.write(SETTINGS, bad);
        let told = crate::problem::explain(&home.with(|site| site.add()).unwrap_err());
        assert!(told.contains("settings.json") && told.contains("Hint"), "{told}");
        assert_eq!((home.read(SETTINGS), home.count(".claude")), (bad.into(), 1));
        assert_eq!(home.check(), [Missing, Unreadable]);
    }
}

#[test]
fn installed_agents_are_found_where_their_variables_say() {
    let mut home = Home::of(&[]);
    assert_eq!(home.with(|site| site.chosen()), [Claude, Codex]);
    home.write(".gemini/settings.json", "{}");
    home.write("moved/config.toml", "");
    home.variables = vec![("CODEX_HOME", "moved"), ("CLAUDE_CONFIG_DIR", "absent")];
    let reports = home.with(|site| site.add()).unwrap();
    assert_eq!(reports.iter().map(|report| &report.agent).collect::<Vec<_>>(), ["codex, gemini", "codex", "gemini"]);
    assert!(home.at("moved/rules/planx.rules").exists());
}

#[test]
fn a_shared_skill_goes_with_the_last_agent() {
    let mut home = Home::of(&[Codex, Gemini]);
    home.add();
    for (vendor, skill_stays) in [(Codex, true), (Gemini, false)] {
        home.options.vendors = vec![vendor];
        home.remove();
        assert_eq!(home.at(SHARED_SKILL).exists(), skill_stays);
    }
}

#[test]
fn a_project_install_stays_in_the_project() {
    let mut home = Home::of(&Vendor::ALL);
    home.write("app/README", "");
    home.options.project = Some(home.at("app"));
    assert_eq!((home.add(), home.count("")), (vec![Written; 4], 1));
    assert!(home.at("app/.claude/settings.local.json").exists());
    assert_eq!((home.remove(), home.count("app")), (vec![Removed; 4], 1));
}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::os::unix::fs::{PermissionsExt, symlink};

    #[test]
    fn a_linked_dotfile_keeps_its_link_and_mode() {
        let home = Home::of(&[Claude]);
        home.write("dotfiles/claude.json", "{}");
        fs::set_permissions(home.at("dotfiles/claude.json"), PermissionsExt::from_mode(0o640)).unwrap();
        fs::create_dir(home.at(".claude")).unwrap();
        symlink("../dotfiles/claude.json", home.at(SETTINGS)).unwrap();
        home.add();
        assert!(home.at(SETTINGS).is_symlink() && home.read("dotfiles/claude.json").contains("planx capture"));
        assert_eq!(fs::metadata(home.at(SETTINGS)).unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[test]
    fn a_projects_link_cannot_lead_outside() {
        let mut home = Home::of(&[Claude]);
        home.write("app/README", "");
        home.write("elsewhere/README", "");
        symlink("../elsewhere", home.at("app/.claude")).unwrap();
        home.options.project = Some(home.at("app"));
        assert!(home.with(|site| site.add()).is_err());
        assert_eq!(home.count("elsewhere"), 1);
    }

    #[test]
    fn an_agent_on_the_path_counts_as_installed() {
        let mut home = Home::of(&[]);
        home.write("bin/gemini", "");
        fs::set_permissions(home.at("bin/gemini"), PermissionsExt::from_mode(0o755)).unwrap();
        home.variables = vec![("PATH", "bin")];
        assert_eq!(home.with(|site| site.chosen()), [Gemini]);
    }
}
