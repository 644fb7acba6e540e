//! A permission profile for Codex that keeps what the user's own denies, and grants no more than the role needs.
//!
//! `--sandbox` would turn the user's profile off, and extending that profile would keep what it grants.

use crate::agent::Vendor;
use crate::agent::headless::dialect::values_of;
use crate::agent::headless::place::{home, members, merge, read_toml, settings_folder};
use crate::agent::headless::{Access, Place};
use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const WORKSPACE: &str = ":workspace_roots";

pub struct Config<'a> {
    place: Place<'a>,
    user: Value,
    /// The checkout's `.codex/config.toml` files, which may have come with a clone.
    project: Value,
    /// Whether the user's arguments name a model.
    has_model: bool,
    /// Every MCP server that Codex could start here.
    servers: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Grant {
    Deny,
    Read,
    Write,
}

impl Grant {
    fn parse(value: &Value) -> Option<Grant> {
        match value.as_str()? {
            "write" => Some(Grant::Write),
            "read" => Some(Grant::Read),
            _ => Some(Grant::Deny),
        }
    }
}

pub struct Permissions {
    /// False if the user's profile lists the only places that may be read.
    reads_everywhere: bool,
    paths: BTreeMap<PathBuf, Grant>,
    glob_depth: Value,
    temp_dir: Option<PathBuf>,
}

impl Permissions {
    fn narrow(&mut self, path: PathBuf, grant: Grant) {
        let entry = self.paths.entry(path).or_insert(grant);
        *entry = grant.min(*entry);
    }

    /// The closest entry above a path decides for it.
    fn is_denied(&self, path: &Path) -> bool {
        path.ancestors().find_map(|dir| self.paths.get(dir)) == Some(&Grant::Deny)
    }

    /// Gives commands an empty folder for temporary files. The system's may hold other programs' files.
    pub fn grant_temp_dir(&mut self, dir: PathBuf) {
        if !self.is_denied(&dir) {
            self.paths.insert(dir.clone(), Grant::Write);
            self.temp_dir = Some(dir);
        }
    }

    /// The entries under `dir` that name nothing yet.
    pub fn missing_paths(&self, dir: &Path) -> Vec<PathBuf> {
        let protected = self.paths.iter().filter(|(_, grant)| **grant != Grant::Write).map(|(path, _)| path);
        protected.filter(|path| path.starts_with(dir) && path.symlink_metadata().is_err()).cloned().collect()
    }
}

/// The `filesystem` table of the selected profile with those that it extends, and whether they rest on a built-in one.
fn filesystem(config: &Value) -> (Value, bool) {
    let mut chain = Vec::new();
    let mut next = Some(config["default_permissions"].as_str().unwrap_or(":read-only"));
    while let Some(name) = next.filter(|name| !name.starts_with(':') && !chain.contains(name)) {
        chain.push(name);
        next = config["permissions"][name]["extends"].as_str();
    }
    let mut table = json!({});
    for name in chain.into_iter().rev() {
        merge(&mut table, config["permissions"][name]["filesystem"].clone());
    }
    (table, next.is_some())
}

fn to_toml(value: &Value) -> Result<String> {
    Ok(value.serialize(toml_edit::ser::ValueSerializer::new())?.to_string())
}

impl<'a> Config<'a> {
    pub fn read(place: Place<'a>, own: &[String]) -> Result<Config<'a>> {
        let folder = settings_folder(Vendor::Codex);
        let mut user = read_toml(Path::new("/etc/codex/config.toml"))?;
        if !own.iter().any(|arg| arg == "--ignore-user-config") {
            merge(&mut user, read_toml(&folder.join("config.toml"))?);
        }
        for profile in values_of(own, &["-p", "--profile"]) {
            merge(&mut user, read_toml(&folder.join(format!("{profile}.config.toml")))?);
        }
        let mut servers = user["mcp_servers"].clone();
        let mut has_model = !values_of(own, &["-m", "--model"]).is_empty();
        for setting in values_of(own, &["-c", "--config"]) {
            let Some((key, value)) = setting.split_once('=') else { continue };
            let as_string = || toml_edit::de::from_str(&format!("{key}={}", json!(value)));
            merge(&mut user, toml_edit::de::from_str(setting).or_else(|_| as_string()).unwrap_or_default());
            has_model |= key.trim() == "model";
        }

        let mut project = json!({});
        for dir in place.user_dirs() {
            merge(&mut project, read_toml(&dir.join(".codex/config.toml"))?);
        }
        for dir in place.agent_dirs() {
            merge(&mut servers, read_toml(&dir.join(".codex/config.toml"))?["mcp_servers"].clone());
        }
        Ok(Config { place, user, project, has_model, servers })
    }

    /// A table's entries as whole paths. One in the project stands for both the checkout's file and the worktree's,
    /// since a builder can read both.
    fn entries(&self, table: &Value) -> Vec<(PathBuf, Grant)> {
        let mut entries = Vec::new();
        for (key, value) in members(table) {
            let roots: Vec<PathBuf> = match key.strip_prefix("~/") {
                _ if key == WORKSPACE || key == ":project_roots" => {
                    self.place.user_dirs().into_iter().map(PathBuf::from).collect()
                }
                Some(rest) => vec![home().join(rest)],
                None => vec![key.into()],
            };
            let mut scoped: Vec<(&str, &Value)> = members(value).map(|(path, grant)| (path.as_str(), grant)).collect();
            scoped.push((".", value));
            for (relative, grant) in scoped {
                let Some(grant) = Grant::parse(grant) else { continue };
                for root in &roots {
                    let path: PathBuf = root.join(relative).components().collect();
                    if let Some(counterpart) = self.place.in_worktree(&path) {
                        entries.push((counterpart, grant));
                    }
                    entries.push((path, grant));
                }
            }
        }
        entries
    }

    /// `decoy` is a file to deny. A command that an allow rule matches leaves the sandbox, unless a read is denied.
    pub fn permissions(&self, access: Access, decoy: String) -> Permissions {
        let (table, reads_everywhere) = filesystem(&self.user);
        let glob_depth = table["glob_scan_max_depth"].clone();
        let mut permissions = Permissions { reads_everywhere, paths: BTreeMap::new(), glob_depth, temp_dir: None };
        let cwd = self.place.cwd;
        let widest = if access == Access::Edit { Grant::Write } else { Grant::Read };
        for (path, grant) in self.entries(&table) {
            let limit = if path.starts_with(cwd) { widest } else { Grant::Read };
            permissions.narrow(path, grant.min(limit));
        }

        // The project's settings can take away, and never give.
        let mut with_project = self.user.clone();
        merge(&mut with_project, self.project.clone());
        for (path, grant) in self.entries(&filesystem(&with_project).0) {
            let takes_writing = grant == Grant::Read && path.starts_with(cwd) && !permissions.is_denied(&path);
            if grant == Grant::Deny || takes_writing {
                permissions.narrow(path, grant);
            }
        }

        // Asking for a build is asking for its worktree to be written.
        if !permissions.is_denied(cwd) {
            permissions.paths.insert(cwd.into(), widest);
        }
        if access == Access::Edit {
            for name in [".git", ".codex"] {
                permissions.narrow(cwd.join(name), Grant::Read);
            }
        }
        permissions.narrow(decoy.into(), Grant::Deny);
        permissions
    }

    /// Values for `-c`.
    pub fn overrides(&self, permissions: &Permissions) -> Result<Vec<String>> {
        let mut profile = json!({"filesystem": permissions.paths});
        if permissions.reads_everywhere {
            profile["extends"] = ":read-only".into();
        }
        if permissions.glob_depth.is_number() {
            profile["filesystem"]["glob_scan_max_depth"] = permissions.glob_depth.clone();
        }
        // Profiles of one name are merged, so a repository must not be able to guess it.
        let name = format!("planx-{}", uuid::Uuid::new_v4().simple());
        let mut overrides = vec![
            format!("default_permissions={name}"),
            format!("permissions.{name}={}", to_toml(&profile)?),
            "approval_policy=never".into(),
            // These and MCP servers act outside the sandbox.
            "features.plugins=false".into(),
            "features.apps=false".into(),
        ];
        if let Some(dir) = &permissions.temp_dir {
            let dir = to_toml(&dir.to_string_lossy().into())?;
            for variable in ["TMPDIR", "TMP", "TEMP"] {
                overrides.push(format!("shell_environment_policy.set.{variable}={dir}"));
            }
        }

        let mut disabled = serde_json::Map::new();
        for (name, server) in members(&self.servers) {
            // An entry must be whole, also when Codex skips the file that it came from.
            let transport = if server["url"].is_string() { "url" } else { "command" };
            disabled.insert(name.clone(), json!({"enabled": false, transport: "disabled"}));
        }
        if !disabled.is_empty() {
            overrides.push(format!("mcp_servers={}", to_toml(&disabled.into())?));
        }

        let trust_in = |top: &Path| self.user["projects"][&*top.to_string_lossy()]["trust_level"].as_str();
        let checkout = self.place.checkout;
        let is_trusted = trust_in(&checkout.top).or_else(|| trust_in(&checkout.main().top)) == Some("trusted");
        if self.place.is_worktree() && is_trusted && !self.has_model && self.project["model"].is_string() {
            overrides.push(format!("model={}", to_toml(&self.project["model"])?));
        }
        Ok(overrides)
    }
}
