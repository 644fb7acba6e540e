//! A plan's checkboxes as tasks, with what has been recorded as done.

use crate::document::diff::{Alignment, Fate};
use crate::document::{Document, is_rewording};
use crate::plan::{FilePath, LineRange, ObjectId, Plan};
use crate::text::one_line;
use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::hash_map::Entry;
use std::sync::Arc;

#[derive(Debug, Clone, Serialize)]
pub struct TaskItem {
    /// Both from 1.
    pub number: usize,
    pub line: usize,
    pub text: String,
    pub done: bool,
    pub path: FilePath,
    /// Who marked it done, if that was not a build of this user's. A builder is told to check such a mark.
    pub claimed_by: Option<String>,
}

impl TaskItem {
    /// Whether a builder may skip it.
    pub fn is_settled(&self) -> bool {
        self.done && self.claimed_by.is_none()
    }

    /// Whether a mark that it is done, or that it is not, would add anything.
    pub fn is_news(&self, is_done: bool) -> bool {
        if is_done { !self.is_settled() } else { self.done }
    }
}

fn words_of(document: &Document, line: usize) -> Option<&str> {
    let (task, block) = (document.task_on(line)?, document.block_at(line)?);
    document.text().get(task.at as usize + 3..document.span(block.lines()).end).map(str::trim)
}

/// The line that a task is on now. A task that was replaced by another is on none.
fn follow(alignment: &Alignment, line: usize) -> Option<usize> {
    let (before, start) = (words_of(&alignment.old, line)?, alignment.old.task_on(line)?.at as usize);
    let mapped = alignment.map(start..alignment.old.span(alignment.old.block_at(line)?.lines()).end);
    let found = if mapped.fate == Fate::Gone { alignment.find_in_new_text(before)? } else { mapped.span };
    let now = alignment.new.block_at(alignment.new.line_at(found.start))?.lines().start;
    is_rewording(before, words_of(&alignment.new, now)?).then_some(now)
}

/// `user` gives the reader's git identity. `align` is as for `place_all`.
pub fn tasks(
    plan: &Plan,
    shown: &Document,
    user: impl FnOnce() -> String,
    mut align: impl FnMut(ObjectId) -> Result<Option<Arc<Alignment>>>,
) -> Result<Vec<TaskItem>> {
    let mut alignments = FxHashMap::default();
    let mut latest_marks = FxHashMap::default();
    for mark in plan.snapshot().task_marks.iter().filter(|_| !shown.tasks.is_empty()) {
        let alignment = match alignments.entry(mark.on) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(align(mark.on)?),
        };
        let within = |document: &Document| LineRange(mark.line, mark.line).indices(document.line_count()).start;
        let now = alignment.as_ref().map_or(Some(within(shown)), |alignment| follow(alignment, within(&alignment.old)));
        if let Some(line) = now {
            latest_marks.insert(line, mark);
        }
    }
    let user = std::cell::LazyCell::new(user);
    let item = |(task, number): (&crate::document::Task, usize)| {
        let line = shown.line_at(task.at as usize);
        let mark = latest_marks.get(&line);
        let claim = mark.filter(|mark| mark.is_done && !(mark.is_from_build && mark.by.author == *user));
        TaskItem {
            number,
            line: line + 1,
            text: one_line(words_of(shown, line).unwrap_or(""), 200),
            done: mark.map_or(task.checked, |mark| mark.is_done),
            path: FilePath::default(),
            claimed_by: claim.map(|mark| one_line(mark.by.name(), 60)),
        }
    };
    Ok(shown.tasks.iter().zip(1..).map(item).collect())
}

/// How many are done, and how many there are.
pub fn progress(tasks: &[TaskItem]) -> (usize, usize) {
    (tasks.iter().filter(|task| task.done).count(), tasks.len())
}
