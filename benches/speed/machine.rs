//! A scratch repository with a fresh HOME, and the timing of commands in it.

use crate::report::{compare, row, timed};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub const PLANX: &str = env!("CARGO_BIN_EXE_planx");

pub struct Repo {
    pub home: tempfile::TempDir,
    pub dir: PathBuf,
}

impl Repo {
    pub fn new() -> Repo {
        let home = tempfile::tempdir().unwrap();
        let repo = Repo { dir: home.path().join("repo"), home };
        std::fs::create_dir(&repo.dir).unwrap();
        std::fs::create_dir(repo.home.path().join("bin")).unwrap();
        std::os::unix::fs::symlink(which::which("git").unwrap(), repo.home.path().join("bin/git")).unwrap();
        let settings = "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n";
        std::fs::write(repo.home.path().join(".gitconfig"), settings).unwrap();
        repo.git("init -q -b main");
        repo.git("commit -q --allow-empty -m Start");
        repo
    }

    /// Only the system's programs, so that no agent that is installed here can be started.
    pub fn variables(&self) -> [(&str, String); 4] {
        [
            ("HOME", self.home.path().display().to_string()),
            ("PATH", format!("{}:/usr/bin:/bin", self.home.path().join("bin").display())),
            ("TMPDIR", self.home.path().display().to_string()),
            ("TERM", "xterm-256color".into()),
        ]
    }

    pub fn command(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(which::which(program).unwrap());
        command.args(shell_words::split(line).unwrap()).current_dir(&self.dir).env_clear().envs(self.variables());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        command
    }

    /// Milliseconds for the whole process, which must end with `code`.
    pub fn time(&self, program: &str, line: &str, code: i32) -> f64 {
        let mut command = self.command(program, line);
        timed(|| {
            let output = command.output().unwrap();
            assert_eq!(output.status.code(), Some(code), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        })
    }

    pub fn planx(&self, line: &str) -> f64 {
        self.time(PLANX, line, 0)
    }

    pub fn git(&self, line: &str) -> f64 {
        self.time("git", line, 0)
    }

    /// The loose files stay linked elsewhere. On ext4 without a journal, freeing that many at once makes every new
    /// file near them take a millisecond, for minutes and in any program.
    pub fn pack_refs(&self) {
        self.time("cp", "-alf .git/refs/. ../loose", 0);
        self.git("pack-refs --all");
    }

    pub fn output(&self, program: &str, line: &str) -> String {
        String::from_utf8(self.command(program, line).stdout(Stdio::piped()).output().unwrap().stdout).unwrap()
    }

    pub fn feed(&self, line: &str, input: &str) {
        let mut child = self.command("git", line).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success(), "git {line}");
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.dir.join(name), text).unwrap();
    }

    /// Times a capture of this text.
    pub fn capture(&self, text: &str, flags: &str) -> f64 {
        std::fs::write(self.home.path().join("plan.md"), text).unwrap();
        self.planx(&format!("capture ../plan.md {flags}"))
    }

    /// Prints a row in G.
    pub fn measure(&self, name: &str, target: Option<f64>, work: impl FnMut() -> f64) {
        thread_local!(static SMALL: Repo = Repo::new());
        row(name, compare(work, || SMALL.with(|small| small.git("log -1"))), "G", target);
    }

    pub fn measure_all(&self, setting: &str, target: Option<f64>, lines: &[&str]) {
        lines.iter().for_each(|line| self.measure(&format!("`{line}`{setting}"), target, || self.planx(line)));
    }
}
