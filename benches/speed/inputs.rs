//! Generated plans and histories.

use std::fmt::Write;

/// A word that only a revision has, so that its first change can be seen on screen.
pub const CHANGED: &str = "zzchanged";

pub struct Inputs {
    dice: fastrand::Rng,
    words: Vec<String>,
}

impl Inputs {
    pub fn new(seed: u64) -> Inputs {
        let mut dice = fastrand::Rng::with_seed(seed);
        let words = (0..3000).map(|_| (0..dice.usize(2..9)).map(|_| dice.lowercase()).collect()).collect();
        Inputs { dice, words }
    }

    /// Some words are far more common than others, as in prose.
    pub fn sentence(&mut self, length: usize) -> String {
        let word = |_| self.words[(self.dice.f64().powi(3) * self.words.len() as f64) as usize].as_str();
        (0..length).map(word).collect::<Vec<_>>().join(" ")
    }

    /// Sections of wrapped prose, tasks and code.
    pub fn plan(&mut self, lines: usize) -> String {
        let mut text = format!("# {}\n", self.sentence(4));
        for section in 0..lines / 20 {
            _ = write!(text, "\n## {section} {}\n\n", self.sentence(3));
            (0..5).for_each(|_| _ = writeln!(text, "{}", self.sentence(11)));
            text += "\n";
            (0..5).for_each(|n| _ = writeln!(text, "- [ ] {} in `src/{section}/{n}.rs`", self.sentence(5)));
            text += "\n```rust\n";
            (0..3).for_each(|n| _ = writeln!(text, "let {} = call({n});", self.sentence(1)));
            text += "```\n";
        }
        text
    }

    /// The plan with one line in fifty reworded, the first of them near the top.
    pub fn revision(&mut self, plan: &str) -> String {
        let line = |(n, line): (usize, &str)| match n == 4 || n > 4 && line.len() > 30 && self.dice.usize(..25) == 0 {
            true => format!("{CHANGED} {line} {}\n", self.sentence(1)).replace(&format!("{CHANGED} - [ ]"), "- [ ]"),
            false => format!("{line}\n"),
        };
        plan.lines().enumerate().map(line).collect()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.dice.usize(..limit)
    }
}

pub fn data(text: &str) -> String {
    format!("data {}\n{text}\n", text.len())
}

/// A commit for `git fast-import`, with its files.
pub fn commit(name: &str, message: &str, files: &[(String, String)]) -> String {
    let files: String = files.iter().map(|(path, text)| format!("M 100644 inline {path}\n{}", data(text))).collect();
    format!("commit {name}\ncommitter bench <bench@example.com> 1700000000 +0000\n{}{files}\n", data(message))
}

/// A version in the documented storage format.
pub fn version(id: &str, number: usize, text: &str) -> String {
    let trailers = format!("Planx-Format: 1\nPlanx-Kind: version\nPlanx-Plan: {id}\nPlanx-Version: {number}\n");
    commit(
        &format!("refs/planx/{id}"),
        &format!("{id} v{number}: Plan {id}\n\n{trailers}"),
        &[("plan.md".into(), text.into())],
    )
}
