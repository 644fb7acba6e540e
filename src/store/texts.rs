//! Every text in a plan's history, with its place. It reads commits, so it also finds what no screen shows: a hidden
//! comment, a pin that was removed, a line that planx cannot read.

use super::cache::Objects;
use super::notes::Notes;
use super::rewrite::ancestry;
use super::shared_history::SharedHistory;
use super::{Store, Tips, pins};
use crate::git::Commit;
use crate::plan::{ObjectId, Pin, Plan};
use anyhow::Result;
use rustc_hash::FxHashSet;
use serde_json::Value;

/// Where a text is, in words for its author.
pub struct TextPlace {
    pub name: String,
    /// Whether it is a file, in which a line's number helps.
    pub has_lines: bool,
}

impl TextPlace {
    pub fn file(name: String) -> TextPlace {
        TextPlace { name, has_lines: true }
    }

    pub fn field(name: String) -> TextPlace {
        TextPlace { name, has_lines: false }
    }
}

/// The part of a plan's history to read.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Shared(&'a SharedHistory),
    Unshared(&'a SharedHistory),
}

struct Reader<'a> {
    store: &'a Store,
    plan: &'a Plan,
    part: Part<'a>,
    visit: &'a mut dyn FnMut(TextPlace, &str),
    seen_objects: FxHashSet<ObjectId>,
    seen_lines: FxHashSet<String>,
}

/// Calls `visit` with each text in a part of the history that `tips` reach, oldest first.
pub fn each_text(
    store: &Store,
    plan: &Plan,
    tips: Tips,
    part: Part,
    visit: &mut dyn FnMut(TextPlace, &str),
) -> Result<()> {
    let mut reader =
        Reader { store, plan, part, visit, seen_objects: FxHashSet::default(), seen_lines: FxHashSet::default() };
    reader.read_versions(tips.plan)?;
    match tips.notes {
        Some(tip) => reader.read_notes(tip),
        None => Ok(()),
    }
}

impl Reader<'_> {
    fn commits(&self, tip: ObjectId) -> Result<Vec<(ObjectId, Commit)>> {
        match self.part {
            Part::Unshared(shared) => ancestry(self.store, tip, shared),
            Part::Shared(shared) => {
                let mut commits = self.store.repo.commits_since(&[], tip)?;
                commits.retain(|(id, _)| shared.has_commit(*id));
                Ok(commits)
            }
        }
    }

    fn name_of(&self, commit: ObjectId) -> String {
        self.plan.version(commit).map_or_else(|| format!("commit {}", commit.short()), |version| version.name())
    }

    fn read_versions(&mut self, tip: ObjectId) -> Result<()> {
        for (id, commit) in self.commits(tip)? {
            let name = self.name_of(id);
            self.read_tree(commit.tree, &name, "")?;
            let (subject, rest) = commit.message.split_once('\n').unwrap_or((&commit.message, ""));
            (self.visit)(TextPlace::field(format!("the title of {name}")), subject);
            (self.visit)(TextPlace::field(format!("the trailers or the note of {name}")), rest);
        }
        Ok(())
    }

    fn read_tree(&mut self, tree: ObjectId, version: &str, folder: &str) -> Result<()> {
        for entry in self.store.repo.read_tree(tree)? {
            if !self.seen_objects.insert(entry.id) {
                continue;
            }
            let path = format!("{folder}{}", entry.name);
            if entry.is_tree {
                self.read_tree(entry.id, version, &format!("{path}/"))?;
                continue;
            }
            let bytes = self.store.repo.read_blob(entry.id)?;
            let text = String::from_utf8_lossy(&bytes);
            match path.as_str() {
                pins::FILE => self.read_pins(&text),
                "plan.md" => (self.visit)(TextPlace::file(version.into()), &text),
                _ => (self.visit)(TextPlace::file(format!("{version}, {path}")), &text),
            }
        }
        Ok(())
    }

    fn read_pins(&mut self, list: &str) {
        for line in list.lines().filter(|line| self.seen_lines.insert((*line).into())) {
            let Ok(pin) = serde_json::from_str::<Pin>(line) else {
                (self.visit)(TextPlace::field("the list of pins".into()), line);
                continue;
            };
            (self.visit)(TextPlace::field(format!("the name of a pinned {}", pin.kind.label())), &pin.name);
            (self.visit)(TextPlace::file(format!("the pin {}", pin.name)), &pin.text.unwrap_or_default());
        }
    }

    fn read_notes(&mut self, tip: ObjectId) -> Result<()> {
        let commits = self.commits(tip)?;
        // planx only adds to a note, so its commit holds all that its parents do. `git notes` can take lines out.
        let mut covered = FxHashSet::default();
        for (id, commit) in &commits {
            if commit.message.ends_with(": review\n") || commit.message.ends_with(": merge\n") {
                covered.extend(commit.parents.iter().copied());
            } else {
                (self.visit)(TextPlace::field(format!("the message of commit {}", id.short())), &commit.message);
            }
        }
        for (id, _) in commits.iter().filter(|(id, _)| !covered.contains(id)) {
            let notes = Notes::read(&mut Objects::open(self.store, &self.plan.id), Some(*id))?;
            for (&on, note) in &notes.by_version {
                for line in note.text.lines() {
                    let was_shared = matches!(self.part, Part::Unshared(shared) if shared.has_line(line));
                    if !was_shared && self.seen_lines.insert(line.into()) {
                        self.read_event(on, line);
                    }
                }
            }
        }
        Ok(())
    }

    fn read_event(&mut self, on: ObjectId, line: &str) {
        let version = self.name_of(on);
        let Ok(Value::Object(fields)) = serde_json::from_str(line) else {
            return (self.visit)(TextPlace::field(format!("the git note on {version}")), line);
        };
        let field = |key: &str| fields.get(key).and_then(Value::as_str).unwrap_or("");
        let event = match field("type") {
            "comment" => format!("comment {} on {version}", field("id")),
            "reply" => format!("a reply to comment {}", field("to")),
            "approve" => format!("an approval of {version}"),
            other => format!("the `{other}` event {} on {version}", field("id")),
        };
        for key in fields.keys().filter(|key| super::rewrite::holds_words(field("type"), key)) {
            let name = if key == "text" { event.clone() } else { format!("the {key} of {event}") };
            (self.visit)(TextPlace::field(name), field(key));
        }
    }
}
