//! A machine of a test's own: a HOME, a PATH with only planx, git, a shell and the test's stubs, and repositories.

use serde_json::Value;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fs, sync::Arc};

const TOOLS: [&str; 12] =
    ["git", "sh", "cat", "sleep", "env", "sed", "mkdir", "rm", "cp", "basename", "dirname", "uname"];

/// One person, in one directory.
#[derive(Clone)]
pub struct Sandbox {
    root: Arc<tempfile::TempDir>,
    pub home: PathBuf,
    pub dir: PathBuf,
    pub env: Vec<(String, String)>,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.out, self.err);
        self.out
    }

    /// Returns the error.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self.err
    }
}

impl Sandbox {
    /// An empty directory that is in no repository.
    pub fn empty() -> Sandbox {
        let root = Arc::new(tempfile::tempdir().unwrap());
        let sandbox = Sandbox { root, home: PathBuf::new(), dir: PathBuf::new(), env: Vec::new() };
        ["bin", "tmp"].iter().for_each(|dir| fs::create_dir(sandbox.path(dir)).unwrap());
        symlink(env!("CARGO_BIN_EXE_planx"), sandbox.path("bin/planx")).unwrap();
        TOOLS.iter().for_each(|tool| symlink(which::which(tool).unwrap(), sandbox.path("bin").join(tool)).unwrap());
        sandbox.person("dev")
    }

    /// A repository with one commit.
    pub fn new() -> Sandbox {
        let sandbox = Sandbox::empty();
        sandbox.git(&["init", "-q", "-b", "main"]);
        sandbox.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
        sandbox
    }

    /// Someone else on the same machine, with their own HOME, git identity and empty directory.
    pub fn person(&self, name: &str) -> Sandbox {
        let (home, dir) = (self.path(&format!("{name}/home")), self.path(&format!("{name}/repo")));
        [&home, &dir].iter().for_each(|dir| fs::create_dir_all(dir).unwrap());
        fs::write(home.join(".gitconfig"), format!("[user]\nname = {name}\nemail = {name}@example.com\n")).unwrap();
        Sandbox { root: self.root.clone(), home, dir, env: Vec::new() }
    }

    pub fn path(&self, from_root: &str) -> PathBuf {
        self.root.path().canonicalize().unwrap().join(from_root)
    }

    pub fn cd(&self, dir: impl AsRef<Path>) -> Sandbox {
        fs::create_dir_all(self.dir.join(&dir)).unwrap();
        Sandbox { dir: self.dir.join(dir), ..self.clone() }
    }

    pub fn with_env(&self, name: &str, value: &str) -> Sandbox {
        Sandbox { env: [&self.env[..], &[(name.into(), value.into())]].concat(), ..self.clone() }
    }

    /// The whole environment of anything that a test starts.
    pub fn variables(&self) -> Vec<(String, String)> {
        let paths = [
            ("HOME", self.home.clone()),
            ("PATH", self.path("bin")),
            ("TMPDIR", self.path("tmp")),
            ("GIT_CEILING_DIRECTORIES", self.path("")),
        ];
        let paths = paths.map(|(name, path)| (name.to_owned(), path.display().to_string()));
        [&paths[..], &[("GIT_CONFIG_NOSYSTEM".into(), "1".into())], &self.env].concat()
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(self.path("bin").join(program));
        command.args(args).current_dir(&self.dir).env_clear().envs(self.variables());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Ran {
        self.command(program, args).output().unwrap().into()
    }

    pub fn planx(&self, args: &[&str]) -> Ran {
        self.run("planx", args)
    }

    pub fn planx_with_input(&self, args: &[&str], input: &[u8]) -> Ran {
        let mut child = self.command("planx", args).stdin(Stdio::piped()).spawn().unwrap();
        // A refusal may close the pipe before all of it is written.
        _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.planx(&[&["--json"], args].concat()).ok()).unwrap()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.run("git", args).ok()
    }

    #[track_caller]
    pub fn capture(&self, text: &str, flags: &[&str]) -> Value {
        serde_json::from_str(&self.planx_with_input(&[&["capture", "--json"], flags].concat(), text.as_bytes()).ok())
            .unwrap()
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dir.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Puts a shell script on the PATH. A child writes it: a file that this process had open for writing could be
    /// inherited by another test's fork, and would then be too busy to run.
    pub fn stub(&self, name: &str, script: &str) {
        let path = self.path("bin").join(name);
        self.run("sh", &["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$2\"", "sh", script, path.to_str().unwrap()])
            .ok();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
}
