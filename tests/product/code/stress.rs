//! Random builders, users and kills. `PLANX_STRESS=full` runs the long form, and `PLANX_SEED` changes the dice.

use super::building::left_nothing;
use super::*;
use crate::sharing::stress::{dice, sized};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::time::{Duration, Instant};

/// Ways to make something in a worktree, each with the path that it writes. `@` stands for a word that is used once.
const WORK: [(&str, &str); 18] = [
    ("@.txt", "echo @ > @.txt"),
    ("README.md", "echo @ >> README.md"),
    ("@.txt", "echo @ > @.txt; git add @.txt; git commit -qm Work"),
    ("notes.txt", "git update-index --assume-unchanged notes.txt; echo @ >> notes.txt"),
    (".env", "echo @ >> .env"),
    ("src/cache/@.rs", "mkdir -p src/cache; echo @ > src/cache/@.rs"),
    ("node_modules/@", "mkdir -p node_modules; echo @ > node_modules/@"),
    ("far/@", "mkdir -p far; echo @ > far/@"),
    ("@.nb", "echo 'code\nRESULT @' > @.nb"),
    ("@/file", "git init -q @; echo @ > @/file"),
    ("@/file", "git init -q @; cd @; echo @ > file; git add .; git commit -qm Start"),
    ("@/a.log", "git init -q @; echo @ > @/a.log"),
    ("lib/util.txt", "echo @ >> lib/util.txt"),
    ("lib/util.txt", "cd lib; git update-index --assume-unchanged util.txt; echo @ >> util.txt"),
    ("lib/@", "echo @ > lib/@"),
    ("lib/@", "cd lib; echo @ > @; git add @; git commit -qm Work"),
    ("lib/@.tmp", "cd lib; mkdir -p .git/info; echo '*.tmp' >> .git/info/exclude; echo @ > @.tmp"),
    ("lib/@", "cd lib; git switch -qc @; echo @ > @; git add @; git commit -qm Work; git switch -q --detach HEAD~"),
];

/// One random history, and all that was made and said in it.
struct Story {
    s: Sandbox,
    dice: fastrand::Rng,
    /// Each word that was written, and its file.
    made: Vec<(String, String)>,
    /// The lines in which planx said that it was leaving something out, or deleting it.
    farewells: Vec<String>,
    /// The files of discarded builds, in the commits that planx named.
    discarded: String,
    log: String,
}

impl Story {
    fn new(seed: u64) -> Story {
        let mut dice = fastrand::Rng::with_seed(seed);
        let s = approved("sh -e ~/work").with_file_tools();
        s.shell(
            "echo node_modules/ >> .gitignore; echo '*.nb filter=strip' > .gitattributes; mkdir far; echo x > far/x
            git config filter.strip.clean 'sed /RESULT/d'; git add .; git commit -qm More",
        );
        s.add_submodule();
        if dice.u8(..3) == 0 {
            s.shell("git sparse-checkout init --cone; git sparse-checkout set src");
        }
        if dice.bool() {
            s.workflow("agent: builder, checks: ['echo x > report.xml; sh -e ~/meanwhile; : > ~/meanwhile']");
        }
        s.write(s.home.join("meanwhile"), "");
        Story {
            s,
            dice,
            made: Vec::new(),
            farewells: Vec::new(),
            discarded: String::new(),
            log: format!("seed {seed}\n"),
        }
    }

    fn word(&self) -> String {
        format!("word{}x", self.made.len())
    }

    /// A script that makes one random thing.
    fn work(&mut self) -> String {
        let word = self.word();
        let (path, script) = self.dice.choice(WORK).unwrap();
        self.made.push((word.clone(), path.replace('@', &word)));
        self.log += &format!("work: {}\n", script.replace('@', &word));
        format!("({})\n", script.replace('@', &word))
    }

    fn planx(&mut self, line: &str) -> i32 {
        let ran = self.s.line(line);
        let said = format!("{}{}", ran.out, ran.err);
        self.log += &format!("$ planx {line}\n{said}");
        let is_farewell = |line: &&str| line.contains("Left out:") || line.contains("Deleting");
        self.farewells.extend(said.lines().filter(is_farewell).map(String::from));
        if let Some((_, rest)) = ran.out.split_once("`git show ") {
            self.discarded += &self.s.git(&["show", rest.split('`').next().unwrap()]);
        }
        ran.code
    }

    fn build(&mut self) {
        let mut script = "echo more >> src/clock.rs\n".to_owned();
        for _ in 0..self.dice.usize(1..5) {
            script += &self.work();
        }
        self.s.write(self.s.home.join("work"), script);
        assert_eq!(self.planx("build p v1"), 0, "{}", self.log);
    }

    fn user_acts(&mut self) {
        let word = self.word();
        let action = self.dice.u8(..10);
        self.log += &format!("user: {action}\n");
        match action {
            0 | 1 => _ = self.s.in_worktree().shell(&self.work()),
            2 => self.build(),
            3 => _ = self.planx("changes p --print"),
            4 => {
                let (_, path) = self.dice.choice(&self.made).unwrap().clone();
                self.planx(&format!("changes p --reject {path}"));
            }
            5 => {
                let then = self.dice.choice([":", "git add mine-*", "git add mine-*; git commit -qm Mine"]).unwrap();
                self.s.shell(&format!("echo {word} > mine-{word}; {then}"));
                self.made.push((word.clone(), format!("mine-{word}")));
            }
            6 => {
                let moved = self.s.dir.with_file_name(format!("repo{}", self.log.len()));
                fs::rename(&self.s.dir, &moved).unwrap();
                self.s.dir = moved;
                self.planx("changes p --print");
            }
            7 => {
                let command = self.dice.choice(["apply p --yes", "build p --discard --yes"]).unwrap();
                self.s.shell(&format!("cp -R . ~/copy; cd ~/copy; planx {command} || :; rm -rf ~/copy"));
            }
            8 => {
                // As `git worktree move` does, which refuses a worktree with submodules.
                let worktree = self.s.in_worktree().dir;
                let moved = self.s.home.join(format!("moved{}", self.log.len()));
                self.s.shell(&format!("mv {} {1}; git worktree repair {1}", worktree.display(), moved.display()));
            }
            _ => {
                let worktree = self.s.in_worktree().dir;
                let script = format!("cd {}\n{}", worktree.display(), self.work());
                let meanwhile = self.s.write(self.s.home.join("meanwhile"), script);
                self.build();
                // If there are no checks, it is done afterwards.
                self.s.shell(&format!("sh -e {0}; : > {0}", meanwhile.display()));
            }
        }
    }

    /// Returns whether the build was applied.
    fn end(&mut self) -> bool {
        if self.dice.u8(..4) > 0 {
            if self.planx("apply p") == 0 {
                return true;
            }
            self.planx("changes p --print");
            if self.planx("apply p --yes") == 0 {
                return true;
            }
        }
        assert_eq!(self.planx("build p --discard --yes"), 0, "{}", self.log);
        false
    }

    fn check_nothing_is_lost(&self) {
        let mut found = self.s.git(&["log", "-p", "--branches"]) + &self.discarded;
        found += &text_under(&self.s.dir);
        found += &self.s.kept();
        found += &self.s.shell(
            "for lib in ~/.local/state/planx/kept/*/lib; do [ ! -d $lib/.git ] || git -C $lib log -p --all; done",
        );
        for (word, path) in &self.made {
            let name = if path.starts_with("node_modules/") { "node_modules" } else { path };
            let was_named = self.farewells.iter().any(|line| line.contains(name));
            assert!(found.contains(&format!("{word}\n")) || was_named, "{word} in {path} is lost:\n{}", self.log);
        }
        assert_eq!(self.s.git(&["worktree", "list"]).lines().count(), 1, "{}", self.log);
    }
}

#[test]
fn whatever_builders_and_users_do_nothing_goes_unseen() {
    let mut dice = dice();
    let stories = sized(6, 150);
    let mut applied = 0;
    let mut made = 0;
    for _ in 0..stories {
        let mut story = Story::new(dice.u64(..));
        story.build();
        for _ in 0..story.dice.usize(..6) {
            story.user_acts();
        }
        applied += usize::from(story.end());
        story.check_nothing_is_lost();
        made += story.made.len();
    }
    assert!(applied > 0);
    println!("{stories} builds, {applied} of them applied: none of {made} pieces of work went unseen");
}

/// A build that replaces, adds and deletes files, beside the user's own staged and unstaged work.
fn ready_to_apply(has_checks: bool) -> Sandbox {
    let s = approved(
        "rm -r README.md src; echo file > src; mkdir README.md; echo inner > README.md/inner; echo SECRET > .env
        for n in 1 2 3 4 5 6 7 8 9; do echo built > old/$n; mkdir -p new/$n; echo built > new/$n/file; done",
    );
    if has_checks {
        s.workflow("agent: builder, checks: ['cat src']");
    }
    s.stub("hook", "git diff --cached --check");
    s.shell(
        "mkdir old; for n in 1 2 3 4 5 6 7 8 9; do echo old > old/$n; done; git add .; git commit -qm Old
        planx build p v1; echo later > later; git add later; git commit -qm Later
        echo staged >> notes.txt; git add notes.txt; echo unstaged >> notes.txt; echo x > untracked
        mkdir -p .git/hooks; cp ~/../../bin/hook .git/hooks/pre-commit",
    );
    s
}

fn outcome(s: &Sandbox) -> String {
    let log = s.shell("git log --format='%T %s'; git status --porcelain -uall --ignored; git diff; git diff --cached");
    let built = s.git(&["log", "-p", "refs/notes/planx/p"]);
    let built = built.lines().filter(|line| line.starts_with('+') && line.contains("\"built\"")).count();
    format!("{log}{} {built} {}", s.data("status p")["state"], s.kept())
}

#[test]
fn apply_finishes_after_a_kill_at_any_point() {
    let mut dice = dice();
    let mut usual = [Duration::ZERO; 2];
    let expected = [false, true].map(|has_checks| {
        let s = ready_to_apply(has_checks);
        let started = Instant::now();
        s.ok("apply p");
        usual[usize::from(has_checks)] = started.elapsed();
        outcome(&s)
    });
    has(&expected[0], &["\"built\" 1 SECRET"]);

    let mut kills = 0;
    let mut midway = 0;
    let mut landed = 0;
    while kills < sized(12, 200) {
        let kind = usize::from(dice.u8(..4) == 0);
        let s = ready_to_apply(kind == 1);
        let head = s.git(&["rev-parse", "HEAD"]);
        // The apply that recovers is killed too.
        for _ in 0..3 {
            let started = Instant::now();
            let mut child = s.command("planx", &["apply", "p"]).process_group(0).spawn().unwrap();
            let delay = usual[kind].mul_f64(dice.f64());
            while started.elapsed() < delay && child.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_micros(200));
            }
            if dice.bool() && child.try_wait().unwrap().is_none() {
                s.run("sh", &["-c", &format!("kill -9 -{}", child.id())]);
            }
            _ = child.kill();
            if child.wait().unwrap().signal().is_none() {
                break;
            }
            kills += 1;
            if s.git(&["rev-parse", "HEAD"]) != head {
                landed += 1;
            } else if s.dir.join(".git/planx-apply/journal.json").exists() {
                midway += 1;
            }
        }
        let last = s.line("apply p");
        assert!(last.code == 0 || last.err.contains("already built"), "{}", last.err);
        assert_eq!(outcome(&s), expected[kind], "{}", last.err);
        left_nothing(&s);
    }
    println!(
        "{kills} kills, {midway} while the files were changing and {landed} after the commit: each apply finished"
    );
}
