//! Git's settings, and the identity that `git commit` would take from them.

use super::Repo;
use super::program::{output, text};
use git2::{Config, ConfigLevel};

struct Setting {
    /// As git lists it: the section and the name are in lower case.
    key: String,
    value: String,
    /// It comes from the repository's own files, which an agent or a download may have written.
    is_repositorys: bool,
}

/// Every setting, in the order in which git reads them. The last one of a key wins.
pub(super) struct Settings(Vec<Setting>);

impl Settings {
    fn read(repo: &Repo) -> Settings {
        let from_library = Settings::from_library(repo).unwrap_or(Settings(Vec::new()));
        // Starting git costs as much as a whole `planx show`, so it is asked only about what libgit2 gets wrong.
        let has_remote_condition = from_library.0.iter().any(|setting| setting.key.starts_with("includeif.hasconfig:"));
        let overrides = ["GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_GLOBAL"];
        if has_remote_condition || overrides.iter().any(|name| std::env::var_os(name).is_some()) {
            return Settings::from_git(repo).unwrap_or(from_library);
        }
        from_library
    }

    fn from_library(repo: &Repo) -> Result<Settings, git2::Error> {
        let mut settings = Vec::new();
        // `entries` is not an `Iterator`, so it cannot be used in a `for` loop.
        repo.inner.config()?.entries(None)?.for_each(|entry| {
            let value = if entry.has_value() { entry.value_bytes() } else { b"true" };
            settings.push(Setting {
                key: String::from_utf8_lossy(entry.name_bytes()).into(),
                value: String::from_utf8_lossy(value).into(),
                is_repositorys: matches!(entry.level(), ConfigLevel::Local | ConfigLevel::Worktree),
            });
        })?;
        Ok(Settings(settings))
    }

    fn from_git(repo: &Repo) -> anyhow::Result<Settings> {
        let mut git = repo.git();
        // `git config` alone obeys this variable; `git commit` does not.
        git.env_remove("GIT_CONFIG").args(["config", "--list", "--show-scope", "-z"]);
        let listing = output(&mut git, b"")?;
        let listing = String::from_utf8_lossy(&listing);
        let mut fields = listing.split('\0');
        let mut settings = Vec::new();
        while let (Some(scope), Some(entry)) = (fields.next(), fields.next()) {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            let is_repositorys = matches!(scope, "local" | "worktree");
            settings.push(Setting { key: key.into(), value: value.into(), is_repositorys });
        }
        Ok(Settings(settings))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let found = self.0.iter().rfind(|setting| setting.key.eq_ignore_ascii_case(key));
        found.map(|setting| setting.value.as_str())
    }

    /// The user's own value, whatever the repository says. `keys` are the names that one setting goes by.
    pub fn users(&self, keys: &[&str]) -> Option<&str> {
        let is_wanted = |setting: &&Setting| keys.iter().any(|key| setting.key.eq_ignore_ascii_case(key));
        let found = self.0.iter().filter(|setting| !setting.is_repositorys).rfind(is_wanted);
        found.map(|setting| setting.value.as_str())
    }

    pub(super) fn users_flag(&self, key: &str) -> Option<bool> {
        Config::parse_bool(self.users(&[key])?).ok()
    }
}

/// Who a commit is by, each as `Name <email>`.
#[derive(Clone)]
pub(super) struct Identity {
    pub author: String,
    pub committer: String,
}

/// A name or an address as git records it. None if nothing is left.
fn tidy(part: &str) -> Option<String> {
    let trimmed = part.trim_matches(|c: char| c <= ' ' || ",:;<>\"\\'".contains(c));
    Some(trimmed.replace(['<', '>', '\n'], "")).filter(|part| !part.is_empty())
}

impl Repo {
    pub(super) fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| Settings::read(self))
    }

    pub fn setting(&self, key: &str) -> Option<String> {
        self.settings().get(key).map(String::from)
    }

    /// `role` is `author` or `committer`.
    fn identity_as(&self, role: &str) -> String {
        let variable = |name: &str| tidy(&std::env::var(name.to_uppercase()).ok()?);
        let setting = |key: &str| tidy(self.settings().get(key)?);
        let configured = |part: &str| {
            variable(&format!("git_{role}_{part}"))
                .or_else(|| setting(&format!("{role}.{part}")))
                .or_else(|| setting(&format!("user.{part}")))
        };
        let name = configured("name");
        let email = configured("email");
        if let (Some(name), Some(email)) = (&name, &email) {
            return format!("{name} <{email}>");
        }
        // Git guesses the rest from `EMAIL` and the system, unless `user.useConfigOnly` forbids it.
        let guessed = text(self.git().arg("var").arg(format!("GIT_{}_IDENT", role.to_uppercase())));
        if let Some((identity, _date)) = guessed.as_deref().unwrap_or("").rsplit_once("> ") {
            return format!("{identity}>");
        }
        // `git commit` would refuse here, but a missing identity must not stop a capture.
        let name = name.or_else(|| variable("USER"));
        format!("{} <{}>", name.as_deref().unwrap_or("unknown"), email.as_deref().unwrap_or("unknown"))
    }

    fn identities(&self) -> &Identity {
        self.identity
            .get_or_init(|| Identity { author: self.identity_as("author"), committer: self.identity_as("committer") })
    }

    /// The author that `git commit` would record, as `Name <email>`.
    pub fn identity(&self) -> String {
        self.identities().author.clone()
    }

    /// Whether any of the user's git settings gives this address, even one that another overrides.
    pub fn is_configured_email(&self, email: &str) -> bool {
        let from_library = Settings::from_library(self).map(|settings| settings.0).unwrap_or_default();
        let mut settings = self.settings().0.iter().chain(&from_library);
        settings.any(|setting| setting.key == "user.email" && setting.value == email)
    }

    /// False if `git commit` would refuse for want of an address.
    pub fn has_identity(&self) -> bool {
        !self.identities().author.ends_with("<unknown>")
    }

    /// The committer that `git commit` would record.
    pub fn committer(&self) -> &str {
        &self.identities().committer
    }
}
