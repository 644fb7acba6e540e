//! A plan's checkboxes as tasks, with what has been recorded as done.

use crate::document::diff::{Alignment, Fate};
use crate::document::{Document, is_rewording};
use crate::plan::{Action, LineRange, ObjectId, Plan};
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

/// `align` is as for `place_all`.
pub fn tasks(
    plan: &Plan,
    shown: &Document,
    mut align: impl FnMut(ObjectId) -> Result<Option<Arc<Alignment>>>,
) -> Result<Vec<TaskItem>> {
    let (mut alignments, mut recorded) = (FxHashMap::default(), FxHashMap::default());
    for noted in plan.events.iter().filter(|_| !shown.tasks.is_empty()) {
        let Action::Done { line, undone, .. } = noted.event.action else { continue };
        let alignment = match alignments.entry(noted.on) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(align(noted.on)?),
        };
        let within = |document: &Document| LineRange(line, line).indices(document.line_count()).start;
        let now = alignment.as_ref().map_or(Some(within(shown)), |alignment| follow(alignment, within(&alignment.old)));
        recorded.extend(now.map(|now| (now, !undone)));
    }
    let item = |(n, task): (usize, &crate::document::Task)| {
        let line = shown.line_at(task.at as usize);
        let text = crate::text::one_line(words_of(shown, line).unwrap_or(""), 200);
        TaskItem { number: n + 1, line: line + 1, text, done: recorded.get(&line).copied().unwrap_or(task.checked) }
    };
    Ok(shown.tasks.iter().enumerate().map(item).collect())
}

/// How many are done, and how many there are.
pub fn progress(tasks: &[TaskItem]) -> (usize, usize) {
    (tasks.iter().filter(|task| task.done).count(), tasks.len())
}
