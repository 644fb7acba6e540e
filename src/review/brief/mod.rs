//! What an agent is told. In order: where the plan stands, the next step, the review, the tasks, and the text.
//!
//! Agents cut long output, so what matters most comes first, and `message` moves the rest to files.

pub mod amendment;
mod feedback;
mod message;
mod next_step;
mod standing;

pub use feedback::describe_thread;
pub use message::{Message, fits_one_answer};
pub use standing::Circumstances;

use super::{Drift, Pins, TaskItem, Thread, describe_pins};
use crate::agent::ReadLimits;
use crate::document::{Document, diff::LineEdit};
use crate::plan::{Plan, Version};
use crate::text::one_line;
use feedback::Quotes;
use std::{path::PathBuf, sync::Arc};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Revise,
    /// Revise within the agent's own plan mode, where a hook captures the result.
    Replan,
    Execute,
    /// Execute within `planx build`, which says what to do next itself.
    Build,
    /// Execute a plan that a hook has just approved in the agent's own plan mode.
    Proceed,
}

impl Task {
    pub fn is_building(self) -> bool {
        matches!(self, Task::Execute | Task::Build | Task::Proceed)
    }
}

/// Where the reader of a brief finds the plan's text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TextPlace {
    /// At the end of the brief.
    Included,
    /// In this file, to edit in place.
    WorkFile(PathBuf),
    /// In the agent's own conversation, because it has just proposed exactly this text.
    Proposed { copy: Option<PathBuf> },
}

pub struct Brief {
    pub task: Task,
    /// For a build of an approved version, only what the approval covers.
    pub plan: Plan,
    pub version: Version,
    pub document: Arc<Document>,
    pub text_place: TextPlace,
    /// What the reviewer rewrote, which `document` already holds.
    pub edits: Vec<LineEdit>,
    pub threads: Vec<Thread>,
    pub pins: Pins,
    /// These two are for building.
    pub tasks: Vec<TaskItem>,
    pub drift: Vec<Drift>,
    pub circumstances: Circumstances,
}

pub fn asks_for_something(edits: &[LineEdit], threads: &[Thread]) -> bool {
    !edits.is_empty() || threads.iter().any(Thread::is_waiting)
}

impl Brief {
    /// What this version's review said and nobody has resolved.
    pub fn feedback(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().filter(|thread| thread.is_current && thread.resolved_by.is_none())
    }

    /// What earlier reviews asked for and did not get.
    pub fn carried(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().filter(|thread| !thread.is_current && thread.is_waiting())
    }

    pub fn asks_for_something(&self) -> bool {
        asks_for_something(&self.edits, &self.threads)
    }

    pub fn was_reviewed(&self, version: &Version) -> bool {
        self.plan.snapshot().was_reviewed(version.commit)
    }

    /// What was said in approving a version.
    pub fn approval_notes(&self, version: &Version) -> impl Iterator<Item = &String> + use<'_> {
        self.plan.approvals(version).map(|approval| &approval.text).filter(|text| !text.is_empty())
    }

    /// The version to revise in place of this one. Revising this one would undo the reviewer's edits.
    pub fn revise_instead(&self) -> Option<&Version> {
        self.circumstances.edited_successor.as_ref().filter(|_| self.task == Task::Revise)
    }

    /// The whole brief as one text.
    pub fn markdown(&self) -> String {
        self.message_with(Quotes::Whole).whole()
    }

    /// The brief for an agent that reads within `limits`. It leaves out what that agent has no use for.
    pub fn message(&self, limits: ReadLimits) -> Message<'_> {
        if self.revise_instead().is_some() {
            return Message { title: self.title(), blocks: self.opening(), plan_text: None };
        }
        match self.text_place {
            TextPlace::Included => self.message_with(Quotes::Whole),
            _ => self.message_with(Quotes::Short { document: &self.document, limits }),
        }
    }

    fn message_with(&self, quotes: Quotes) -> Message<'_> {
        let mut blocks = self.opening();
        blocks.extend(self.approval_blocks());
        blocks.extend(self.feedback_blocks(quotes));
        blocks.push(describe_pins(&self.pins));
        blocks.extend(self.drift_blocks());
        blocks.extend(self.task_blocks());
        let plan_text = (self.text_place == TextPlace::Included).then(|| self.document.text());
        Message { title: self.title(), blocks, plan_text }
    }

    fn title(&self) -> String {
        // A title given with `--title` is no part of the text that was approved.
        let (verb, title) = if self.task.is_building() {
            ("Build", self.document.title())
        } else {
            ("Revise", one_line(&self.version.title, 200))
        };
        format!("# {verb} {} {}: {title}\n", self.plan.id, self.version.name())
    }

    /// Where the plan stands, and the next step.
    fn opening(&self) -> Vec<String> {
        let mut blocks: Vec<String> = self.standing().iter().map(|sentence| format!("\n{sentence}\n")).collect();
        if let Some(step) = self.next_step() {
            blocks.push(format!("\n## Next\n\n{step}"));
        }
        blocks
    }

    fn drift_blocks(&self) -> Vec<String> {
        let heading = "\n## Drift\n\nThese files are not as they were when the plan was written. \
                       Read them before you rely on it.\n\n";
        section(heading, self.drift.iter().map(|drift| format!("- {}\n", drift.describe())))
    }

    fn task_blocks(&self) -> Vec<String> {
        // The agent's own plan mode tracks the steps of a plan that it proposed.
        if self.task == Task::Proceed {
            return Vec::new();
        }
        let done = self.tasks.iter().filter(|task| task.is_settled()).count();
        let total = self.tasks.len();
        let heading = format!("\n## Tasks\n\n{done} of {total} are done. Carry on from the first that is not.\n\n");
        let item = |task: &TaskItem| {
            let mark = if task.is_settled() { 'x' } else { ' ' };
            let claim = if task.claimed_by.is_some() { " (claimed as done outside this build: check it)" } else { "" };
            format!("{}. [{mark}] {}{claim}\n", task.number, task.text)
        };
        section(&heading, self.tasks.iter().map(item))
    }
}

/// The items, with the heading joined to the first so that the two stay together. With no items there is no heading.
fn section(heading: &str, items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut blocks: Vec<String> = items.into_iter().collect();
    if let Some(first) = blocks.first_mut() {
        first.insert_str(0, heading);
    }
    blocks
}
