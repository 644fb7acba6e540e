//! A sandbox with real CLIs on its PATH, signed in to a scripted model and trusting the repository.

use crate::model::{Model, Reply, Request};
use crate::sandbox::{Ran, Sandbox};
use planx::agent::Vendor::{self, *};
use serde_json::json;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

const KEY: &str = "made-up-key";
const TOOLS: [&str; 10] = ["tmux", "node", "bash", "ls", "ps", "grep", "head", "tr", "which", "true"];

pub struct Fixture {
    pub sandbox: Sandbox,
    pub model: Model,
}

impl std::ops::Deref for Fixture {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Fixture {
    /// Nothing of planx's is set up yet, and every permission is the CLI's default.
    pub fn new(vendors: &[Vendor]) -> Fixture {
        let mut fixture = Fixture { sandbox: Sandbox::new(), model: Model::start() };
        TOOLS.iter().for_each(|tool| fixture.link(which::which(tool).unwrap()));
        // A login shell would otherwise take the machine's PATH.
        fixture.write(fixture.home.join(".profile"), format!("export PATH={}\n", fixture.path("bin").display()));
        // The model server refuses to be a proxy, so what a CLI would fetch from elsewhere goes nowhere.
        let url = fixture.model.url();
        fixture.set(&[("HTTPS_PROXY", &url), ("NO_PROXY", "127.0.0.1"), ("LANG", "C.UTF-8")]);
        fixture.set(&[("SHELL", fixture.path("bin/bash").to_str().unwrap())]);
        vendors.iter().for_each(|&vendor| fixture.install(vendor, &url));
        fixture
    }

    /// After `planx add-skills` with these flags.
    pub fn set_up(vendors: &[Vendor], flags: &[&str]) -> Fixture {
        let fixture = Fixture::new(vendors);
        fixture.planx(&[&["add-skills"], flags].concat()).ok();
        fixture
    }

    fn link(&self, program: PathBuf) {
        assert!(program.exists(), "{} is missing; `.ci/agents` installs it", program.display());
        symlink(&program, self.path("bin").join(program.file_name().unwrap())).unwrap();
    }

    fn set(&mut self, variables: &[(&str, &str)]) {
        self.sandbox.env.extend(variables.iter().map(|&(name, value)| (name.into(), value.into())));
    }

    fn install(&mut self, vendor: Vendor, url: &str) {
        self.link(Path::new(env!("CARGO_MANIFEST_DIR")).join("target/agents/node_modules/.bin").join(vendor.name()));
        let dir = self.dir.display().to_string();
        let (file, settings) = match vendor {
            Claude => {
                self.set(&[("ANTHROPIC_BASE_URL", url), ("ANTHROPIC_API_KEY", KEY)]);
                self.set(&[("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"), ("CLAUDE_CODE_MAX_RETRIES", "0")]);
                let state = json!({
                    "hasCompletedOnboarding": true,
                    "customApiKeyResponses": {"approved": [KEY]},
                    "projects": {dir: {"hasTrustDialogAccepted": true}},
                });
                (".claude.json", state.to_string())
            }
            Codex => {
                self.set(&[("SCRIPTED_KEY", KEY)]);
                let config = format!(
                    "model_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
                     [analytics]\nenabled = false\n\
                     [model_providers.scripted]\nname = 'scripted'\nbase_url = '{url}/v1'\n\
                     env_key = 'SCRIPTED_KEY'\nwire_api = 'responses'\n\
                     [projects.'{dir}']\ntrust_level = 'trusted'\n"
                );
                (".codex/config.toml", config)
            }
            Gemini => {
                self.set(&[("GOOGLE_GEMINI_BASE_URL", url), ("GEMINI_API_KEY", KEY)]);
                self.write(self.home.join(".gemini/trustedFolders.json"), json!({dir: "TRUST_FOLDER"}).to_string());
                let settings = json!({
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
                    "privacy": {"usageStatisticsEnabled": false},
                });
                (".gemini/settings.json", settings.to_string())
            }
        };
        self.write(self.home.join(file), settings);
    }

    /// Runs a command line without a terminal, from `dir` in the repository, while the model gives `replies`.
    /// Returns the model's last request, which holds what the tools said.
    #[track_caller]
    pub fn headless(&self, dir: &str, line: &str, replies: impl IntoIterator<Item = Reply>) -> Request {
        self.model.on("", replies);
        let words = shell_words::split(line).unwrap();
        Ran::from(self.cd(dir).command(&words[0], &[]).args(&words[1..]).output().unwrap()).ok();
        self.model.last()
    }

    /// A trailer of the newest version of a plan, or the empty string.
    pub fn trailer(&self, plan: &str, key: &str) -> String {
        let format = format!("--format=%(trailers:key=Planx-{key},valueonly)");
        self.git(&["log", "-1", &format, &format!("refs/planx/{plan}")]).trim().into()
    }

    /// The id of the only plan.
    #[track_caller]
    pub fn plan(&self) -> String {
        let plans = self.json(&["list"]);
        assert_eq!(plans.as_array().unwrap().len(), 1, "{plans}\n{}", self.model.last().tail());
        plans[0]["id"].as_str().unwrap().into()
    }
}

impl Drop for Fixture {
    /// Codex's daemon leaves its parent and its session, so what a test started is known by where it runs.
    fn drop(&mut self) {
        let (root, mut system) = (self.path(""), System::new().unwrap());
        let wanted = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always).with_exe(UpdateKind::Always);
        loop {
            system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted.without_tasks());
            let ours = system.processes().values().filter(|process| {
                process.status() != sysinfo::ProcessStatus::Zombie
                    && [process.cwd(), process.exe()].into_iter().flatten().any(|path| path.starts_with(&root))
            });
            if ours.inspect(|process| _ = process.kill()).count() == 0 {
                return;
            }
        }
    }
}
