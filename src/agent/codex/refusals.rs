//! Finding the writes that Codex refused, in what a tool call printed. Codex itself reports none.

use crate::agent::headless::place::home;
use regex::Regex;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static PATCHED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$"));
/// The sandbox mounts a protected file over itself, so deleting or replacing one finds it busy.
static BLOCKED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)read-only file system|operation not permitted|resource busy"));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:^|\s)['‘"`]([^'‘’"`]+)['’"]"#));
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|: )(?:cannot create |cannot rename |couldn't open temporary file |open |mkdir )?([^:]+): [^:]+$")
});
/// `sed -i` names only the temporary file that it makes beside the real one.
static SED_COPY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^sed\w{6}$"));
/// These commands name only git's lock file when they fail. In a call, the command is in a JSON string.
static GIT_MOVE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bgit (mv|rm) ((?:\\"|[^;&|\n"])+)"#));

/// The directories that decide whether a blocked write was part of the work.
pub struct Scope {
    pub cwd: PathBuf,
    pub checkout: PathBuf,
}

impl Scope {
    /// The files of a rejected patch, and those that a command named and the sandbox kept it from writing. A compiler
    /// that cannot reach its cache, or git its index, has lost none of the work; nor has a command that prints a log.
    pub fn refused_in(&self, call: &str, output: &str) -> Vec<String> {
        if output.contains("patch rejected") && PATCHED.is_match(call) {
            return PATCHED.captures_iter(call).map(|found| found[1].trim().to_owned()).collect();
        }
        let mut refused = Vec::new();
        for line in output.lines().filter(|line| BLOCKED.is_match(line)) {
            let paths = if QUOTED.is_match(line) { &QUOTED } else { &BARE };
            for found in paths.captures_iter(line) {
                refused.extend(self.named_by(call, &found[1]));
            }
        }
        refused.retain(|path| !self.is_scratch(&self.cwd.join(path)));
        refused
    }

    /// The files in `call` that an error about `path` stands for.
    fn named_by(&self, call: &str, path: &str) -> Vec<String> {
        let whole = self.cwd.join(path);
        if whole.file_name().is_some_and(|name| SED_COPY.is_match(&name.to_string_lossy())) {
            let is_beside = |file: PathBuf| file.parent() == whole.parent() && file.is_file();
            let words = call.split([' ', '\n', '\'', '"', '\\', ';']);
            return words.filter(|word| is_beside(self.cwd.join(word))).map(String::from).collect();
        }
        if whole.ends_with("index.lock") {
            return self.left_in_place_by_git(call);
        }
        // The command may spell the start of the path as `~`, `$HOME` or `$PWD`.
        let inside = [self.cwd.clone(), home()].into_iter().find_map(|dir| Path::new(path).strip_prefix(dir).ok());
        let is_named = call.contains(path) || inside.is_some_and(|rest| call.contains(&format!("/{}", rest.display())));
        if is_named { vec![path.into()] } else { Vec::new() }
    }

    /// The files that `git mv` and `git rm` in `call` were to take away, and that are still there.
    fn left_in_place_by_git(&self, call: &str) -> Vec<String> {
        let mut files = Vec::new();
        for found in GIT_MOVE.captures_iter(call) {
            let mut operands = shell_words::split(&found[2].replace("\\\"", "\"")).unwrap_or_default();
            if &found[1] == "mv" {
                // The last is where they go.
                operands.pop();
            }
            files.extend(operands.into_iter().filter(|file| self.cwd.join(file).exists()));
        }
        files
    }

    fn is_scratch(&self, path: &Path) -> bool {
        let is_temporary = path.starts_with(std::env::temp_dir()) || path.starts_with("/tmp");
        is_temporary && ![&self.cwd, &self.checkout, &home()].iter().any(|dir| path.starts_with(dir))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refused(call: &str, output: &str) -> Vec<String> {
        Scope { cwd: "/work".into(), checkout: "/tmp/repo".into() }.refused_in(call, output)
    }

    #[test]
    fn a_blocked_write_counts_however_the_program_words_it() {
        for (path, output) in [
            (".codex/x", "/bin/bash: line 1: .codex/x: Read-only file system"),
            (".codex/x", "sh: 1: cannot create .codex/x: Read-only file system"),
            (".codex/x", "OSError: [Errno 30] Read-only file system: '.codex/x'"),
            (".codex/x", "Error: EROFS: read-only file system, open '.codex/x'"),
            ("a b", "rm: cannot remove 'a b': Device or resource busy"),
            ("../x", "touch: cannot touch ‘../x’: Read-only file system"),
            ("/tmp/repo/x", "bash: /tmp/repo/x: Operation not permitted"),
        ] {
            assert_eq!(refused(&format!("write '{path}' | grep EROFS"), output), [path], "{output}");
        }
    }

    #[test]
    fn a_blocked_git_mv_or_rm_counts_while_its_file_is_still_there() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("a b"), "").unwrap();
        let scope = Scope { cwd: dir.path().into(), checkout: "/tmp/repo".into() };
        let output = "fatal: Unable to create '/tmp/repo/.git/worktrees/p/index.lock': Read-only file system";
        for call in ["git mv 'a b' c && ls", r#"{"cmd":"git rm -q \"a b\""}"#] {
            assert_eq!(scope.refused_in(call, output), ["a b"], "{call}");
        }
        for call in ["git mv moved-since 'a b'", "git add 'a b'"] {
            assert!(scope.refused_in(call, output).is_empty(), "{call}");
        }
    }

    #[test]
    fn caches_scratch_files_and_logs_do_not_count() {
        assert!(refused("make", "touch: cannot touch '/cache/x': Read-only file system").is_empty());
        assert!(refused("make > /tmp/log", "bash: /tmp/log: Read-only file system").is_empty());
        assert!(refused("cat log", "rm: cannot remove 'old': Read-only file system").is_empty());
    }
}
