//! What an agent is told: the plan, what its reviewers asked for, and the next command.

use super::{Drift, Pins, TaskItem, Thread, describe_pins, progress};
use crate::document::{Document, diff::LineEdit};
use crate::plan::{Action, Actor, Event, IMPLEMENTS, Plan, Version};
use crate::text::{count, fenced, one_line};
use std::{fmt::Write, path::PathBuf, sync::Arc};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Task {
    /// With the file that holds the text for editing, if there is one.
    Revise(Option<PathBuf>),
    /// Revise within the agent's own plan mode, where a hook captures the result.
    Replan,
    Execute,
    /// Execute within `planx build`, which says what to do next itself.
    Build,
}

impl Task {
    pub fn is_building(&self) -> bool {
        matches!(self, Task::Execute | Task::Build)
    }
}

/// Stands between an approved plan and its review, when the two go to an agent as one text.
const AMENDMENT: &str = "\n<!-- planx: approved with the review below, which is part of the plan -->\n";

/// Ends that review. Its digest tells whether an agent has written anything into it.
fn amendment_end(review: &str) -> String {
    let words: String = review.split_whitespace().collect();
    format!("<!-- planx: end of review {} -->", &crate::text::digest(words.as_bytes())[..8])
}

pub struct Brief {
    pub task: Task,
    pub plan: Plan,
    pub version: Version,
    pub document: Arc<Document>,
    /// What the reviewer rewrote, which `document` already holds.
    pub edits: Vec<LineEdit>,
    pub threads: Vec<Thread>,
    /// Each reviewing agent that asked for changes, and its summary.
    pub verdicts: Vec<(String, String)>,
    pub pins: Pins,
    /// These two are for building.
    pub tasks: Vec<TaskItem>,
    pub drift: Vec<Drift>,
    /// An unfinished review has edits that `document` does not hold.
    pub is_being_edited: bool,
    /// What this version leaves out of the work before it.
    pub cautions: Vec<String>,
}

/// Someone's words after a lead-in. More than one line is fenced, so that none can pass for part of the brief.
fn said(lead: &str, text: &str) -> String {
    if text.contains(['\n', '\r']) {
        format!("{lead}:\n\n{}", fenced(text, "text"))
    } else {
        format!("{lead}: {text}\n")
    }
}

pub fn describe_thread(thread: &Thread) -> String {
    let mut facts = vec![format!("### {} {}", if thread.place.is_some() { "Comment" } else { "Note" }, thread.id)];
    facts.extend(thread.section().map(|section| format!("under \"{}\"", one_line(section, 200))));
    facts.extend(thread.lines().map(|lines| lines.to_string()));
    facts.extend((!thread.is_current).then(|| format!("from {}", thread.version)));
    let mut text = facts.join(" · ") + "\n\n";
    if let Some(place) = &thread.place {
        let is_gone = place.is_gone || thread.comment.deleted_from.is_some();
        text += if is_gone { "On this text, which is no longer in the plan:\n\n" } else { "" };
        _ = writeln!(text, "{}", fenced(&thread.comment.quote, "text"));
    }
    let label = thread.comment.label.as_ref().map_or(String::new(), |label| format!(" [{}]", one_line(label, 40)));
    text += &said(&format!("{}{label}", one_line(thread.by.name(), 80)), &thread.request());
    for reply in &thread.replies {
        _ = write!(text, "\n{}", said(&format!("Reply from {}", one_line(reply.by.name(), 80)), &reply.text));
    }
    text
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
        let reviews = |action: &Action| {
            matches!(action, Action::Review | Action::Approve { .. } | Action::Reject { .. } | Action::Comment(_))
        };
        let answers = |event: &Event| event.action.thread().is_some() && event.by.agent.is_none();
        self.plan.events_on(version).any(|noted| reviews(&noted.event.action) || answers(&noted.event))
    }

    /// What was said in approving a version.
    pub fn approval_notes<'a>(&'a self, version: &'a Version) -> impl Iterator<Item = &'a String> {
        self.plan.events_on(version).filter_map(|noted| match &noted.event.action {
            Action::Approve { text } if !text.is_empty() => Some(text),
            _ => None,
        })
    }

    pub fn edited_successor(&self) -> Option<&Version> {
        self.plan.edited_successors(&self.version).pop()
    }

    fn standing(&self) -> Vec<String> {
        let (id, name, head) = (&self.plan.id, self.version.name(), self.plan.head_of(&self.version));
        let verb = if self.task.is_building() { "execute" } else { "revise" };
        let mut lines = Vec::new();
        match self.edited_successor().map(Version::name) {
            Some(edited) => lines.push(format!(
                "The reviewer edited this version, and {edited} holds their edits; the text below does not. \
                 To work from the edited text, run `planx {verb} {id} {edited}`."
            )),
            None if head.commit != self.version.commit => {
                lines.push(format!("A newer version exists: {}.", head.name()))
            }
            None => {}
        }
        lines.extend(self.cautions.iter().cloned());
        if self.is_being_edited {
            lines.push(format!(
                "An unfinished review has edits to {name} that the text below does not hold. Ask the user before \
                 you build without them."
            ));
        }
        if !self.was_reviewed(&self.version) && !self.version.is_reviewers_edit() && self.edits.is_empty() {
            let open = if self.asks_for_something() { " Comments on earlier versions are still open." } else { "" };
            lines.push(format!("Nobody has reviewed {name} yet.{open}"));
        } else if !self.asks_for_something() && self.approval_notes(&self.version).next().is_none() {
            lines.push(format!("The review of {name} asked for nothing."));
        }
        for noted in self.plan.approvals(&self.version) {
            if let Action::Approve { text } = &noted.event.action {
                let by = &noted.event.by;
                let place = match &by.agent {
                    Some(_) => format!(", an agent of {}", one_line(Actor::name_in(&by.author), 80)),
                    None if self.plan.is_own_approval(noted) => String::new(),
                    None => ", in another clone".into(),
                };
                let lead = format!("Approved by {}{place}", one_line(by.name(), 80));
                lines.push(if text.is_empty() { lead + "." } else { said(&lead, text).trim_end().into() });
            }
        }
        if self.task.is_building() && !self.plan.is_approved(&self.version) {
            lines.push(format!("No person has approved {name} in this clone."));
        }
        lines
    }

    fn next_step(&self) -> String {
        let (id, name) = (&self.plan.id, self.version.name());
        if self.task == Task::Execute {
            let done = fenced(&format!("planx done {id} NUMBER --in {name}"), "sh");
            let tasks = if self.tasks.is_empty() {
                String::new()
            } else {
                format!("\nAs you finish each task, record it:\n\n{done}")
            };
            return format!(
                "Build this plan, with the comments above built in. Do not capture a new version. If the plan turns out \
                 to be wrong, stop and say why.\n{tasks}\nEnd the message of each commit that you make with this line:\n\n{}",
                fenced(&format!("{IMPLEMENTS}: {id} {name}"), "text")
            );
        }
        let mut text = String::new();
        if self.threads.iter().any(Thread::is_waiting) {
            let reply = fenced(&format!("planx reply {id} COMMENT -m 'TEXT'"), "sh");
            _ = writeln!(text, "Answer each comment and note by its id. Answers go here, not in the plan:\n\n{reply}");
        }
        let Task::Revise(file) = &self.task else {
            return text
                + "The plan is not approved. Revise it from the text above, changing only what was asked for, \
                           and present it again as you did this one.\n";
        };
        let path = file.as_ref().map(|path| path.to_string_lossy());
        text += &match &path {
            Some(path) => format!("Edit {path} in place, changing only what was asked for. Then run:\n\n"),
            None => "Write the whole plan to a file, changing only what was asked for. Then run:\n\n".into(),
        };
        let file = shell_words::quote(path.as_deref().unwrap_or("FILE"));
        text + &fenced(&format!("planx capture {file} --plan-id {id} --parent {name}"), "sh")
    }

    /// The edits and comments alone.
    pub fn review(&self) -> String {
        let mut text = String::new();
        if !self.edits.is_empty() {
            let edits = count(self.edits.len(), "edit");
            _ = write!(
                text,
                "\n## The reviewer's edits\n\nThe plan already holds {edits}. These are settled: keep them byte for byte.\n"
            );
        }
        for LineEdit { line, before, after } in &self.edits {
            let signed =
                |sign: &str, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
            _ = write!(text, "\nLine {line}:\n\n{}", fenced(&(signed("-", before) + &signed("+", after)), "diff"));
        }
        for (reviewer, summary) in &self.verdicts {
            _ = write!(text, "\n{}", said(&format!("{reviewer} asks for changes"), summary));
        }
        let (comments, notes): (Vec<_>, Vec<_>) = self.feedback().partition(|thread| thread.place.is_some());
        let is_accepted = self.task.is_building() && self.plan.is_approved(&self.version);
        let (answered, open) = self.carried().partition(|thread| is_accepted && thread.is_answered());
        let groups = [
            ("Comments", comments),
            ("On the whole plan", notes),
            ("Still open from earlier versions", open),
            ("Answered, and then approved: follow the answer", answered),
        ];
        for (title, mut threads) in groups.into_iter().filter(|(_, threads)| !threads.is_empty()) {
            threads.sort_by_key(|thread| thread.place.as_ref().map_or(usize::MAX, |place| place.lines.start));
            _ = writeln!(text, "\n## {title}");
            threads.into_iter().for_each(|thread| _ = write!(text, "\n{}", describe_thread(thread)));
        }
        text
    }

    /// The approved text with its review, for an agent that has `proposed`. None if that says it all.
    pub fn amended(&self, proposed: &str) -> Option<String> {
        let notes: String =
            self.approval_notes(&self.version).map(|note| format!("\n{}", said("With the approval", note))).collect();
        let review = notes + &self.review();
        let is_same = crate::document::clean(proposed).is_ok_and(|proposed| proposed == self.document.text());
        match review.is_empty() {
            true => (!is_same).then(|| self.document.text().into()),
            false => Some(format!("{}{AMENDMENT}{review}\n{}\n", self.document.text(), amendment_end(&review))),
        }
    }

    /// A text without the review that `amended` put in it. If the agent has changed that review, all of it stays.
    pub fn plan_in_amended(text: &str) -> String {
        let without = |(at, _): (usize, &str)| {
            let rest = &text[at + AMENDMENT.len()..];
            let (review, end) = rest.split_at(rest.rfind("<!-- planx: end of review")?);
            let after = end.strip_prefix(&amendment_end(review))?;
            Some([&text[..at], after.strip_prefix('\n').unwrap_or(after)].concat())
        };
        text.rmatch_indices(AMENDMENT).take(8).find_map(without).unwrap_or_else(|| text.into())
    }

    pub fn markdown(&self) -> String {
        let verb = if self.task.is_building() { "Build" } else { "Revise" };
        let mut text =
            format!("# {verb} {} {}: {}\n", self.plan.id, self.version.name(), one_line(&self.version.title, 200));
        self.standing().iter().for_each(|line| _ = writeln!(text, "\n{line}"));
        _ = write!(text, "\n## The plan\n\n{}", fenced(self.document.text(), "markdown"));
        text += &(self.review() + &describe_pins(&self.pins));
        if !self.drift.is_empty() {
            text += "\n## Drift\n\nThese files are not as they were when the plan was written. Read them before you rely on it.\n\n";
            self.drift.iter().for_each(|drift| _ = writeln!(text, "- {}", drift.describe()));
        }
        if let (done, total @ 1..) = progress(&self.tasks) {
            _ = writeln!(text, "\n## Tasks\n\n{done} of {total} are done. Carry on from the first that is not.\n");
            self.tasks.iter().for_each(|task| {
                _ = writeln!(text, "{}. [{}] {}", task.number, if task.done { 'x' } else { ' ' }, task.text)
            });
        }
        if self.task == Task::Build { text } else { format!("{text}\n## Next\n\n{}", self.next_step()) }
    }

    /// The review of a file that is no plan. Its edits are requests, because the file itself is untouched.
    pub fn file_feedback(&self) -> String {
        let (name, review) = (&self.version.title, self.review().replace("The plan already holds", "Make"));
        match review.is_empty() {
            true if self.plan.is_approved(&self.version) => format!("{name} is approved as it is.\n"),
            true => format!("There is no feedback on {name}.\n"),
            false if self.plan.is_approved(&self.version) => {
                format!("# Feedback on {name}\n\nIt is approved, with these changes.\n{review}")
            }
            false => format!("# Feedback on {name}\n{review}"),
        }
    }
}
