//! The one thing that a brief tells an agent to do next.

use super::{Brief, Task, TextPlace};
use crate::plan::IMPLEMENTS;
use crate::review::Thread;
use crate::text::{count, fenced};

impl Brief {
    /// None for `planx build`, whose prompt has its own instructions.
    pub(super) fn next_step(&self) -> Option<String> {
        let paragraphs = match self.task {
            Task::Build => return None,
            Task::Revise => self.how_to_revise(),
            Task::Replan => self.how_to_replan(),
            Task::Execute => self.how_to_execute(),
            Task::Proceed => self.how_to_proceed(),
        };
        Some(paragraphs.join("\n"))
    }

    fn how_to_revise(&self) -> Vec<String> {
        let id = &self.plan.id;
        if let Some(edited) = self.revise_instead() {
            let command = format!("planx revise {id} {} --to-file", edited.name());
            return vec![with_command("Revise the edited version instead. Run:", &command)];
        }
        let (lead, file) = match &self.text_place {
            TextPlace::WorkFile(path) => {
                let length = count(self.document.line_count(), "line");
                (
                    format!("The plan's text is in {} ({length}). Edit it in place", path.display()),
                    path.to_string_lossy(),
                )
            }
            _ => ("Write the whole plan to a file".into(), "FILE".into()),
        };
        let capture =
            format!("planx capture {} --plan-id {id} --parent {}", shell_words::quote(&file), self.version.name());
        let mut paragraphs = self.how_to_reply();
        paragraphs.push(with_command(&format!("{lead}, changing only what was asked for. Then run:"), &capture));
        paragraphs
    }

    fn how_to_replan(&self) -> Vec<String> {
        let start = match self.text_place {
            TextPlace::Included => "Revise it from the text that comes with this brief",
            _ => "Revise the plan that you proposed",
        };
        let mut paragraphs = self.how_to_reply();
        paragraphs.push(format!(
            "The plan is not approved. {start}, changing only what was asked for, and present it again as you did \
             this one.\n"
        ));
        paragraphs
    }

    fn how_to_reply(&self) -> Vec<String> {
        if !self.threads.iter().any(Thread::is_waiting) {
            return Vec::new();
        }
        let lead = "Answer each comment and note by its id. Answers go here, not in the plan:";
        vec![with_command(lead, &format!("planx reply {} COMMENT -m 'TEXT'", self.plan.id))]
    }

    fn how_to_execute(&self) -> Vec<String> {
        let id = &self.plan.id;
        let name = self.version.name();
        let build = match self.question_before_building() {
            Some(question) => {
                format!("Do not build yet. Ask the user {question}. If they choose to build {name}, do it")
            }
            None => "Build this plan".into(),
        };
        let mut paragraphs = vec![format!(
            "{build} with the review's comments built in. Do not capture a new version. If the plan turns out to be \
             wrong, stop and say why.\n"
        )];
        if !self.tasks.is_empty() {
            let done = format!("planx done {id} NUMBER --in {name}");
            paragraphs.push(with_command("As you finish each task, record it:", &done));
        }
        let trailer = fenced(&format!("{IMPLEMENTS}: {id} {name}"), "text");
        paragraphs.push(format!("End the message of each commit that you make with this line:\n\n{trailer}"));
        paragraphs
    }

    /// What the user must decide first, if this version may not be the one that they want built.
    fn question_before_building(&self) -> Option<String> {
        if self.is_as_approved() {
            None
        } else if let Some(edited) = &self.circumstances.edited_successor {
            let command = format!("planx execute {} {}", self.plan.id, edited.name());
            Some(format!("whether to build their edited text, which `{command}` gives"))
        } else if self.circumstances.is_being_edited {
            Some("whether to build without the edits of the unfinished review".into())
        } else if self.plan.are_changes_requested(&self.version) {
            Some("whether to revise the plan first".into())
        } else {
            None
        }
    }

    fn how_to_proceed(&self) -> Vec<String> {
        let text = match &self.text_place {
            TextPlace::Proposed { copy: None } => "Its text is exactly as you proposed it.".into(),
            TextPlace::Proposed { copy: Some(path) } => format!(
                "Its text is exactly as you proposed it. If you no longer have that, there is a copy in {}",
                path.display()
            ),
            _ => "Its text comes with this brief, and replaces the one that you proposed.".into(),
        };
        vec![format!("The user approved the plan. Build exactly that, with the review's comments built in. {text}\n")]
    }
}

fn with_command(lead: &str, command: &str) -> String {
    format!("{lead}\n\n{}", fenced(command, "sh"))
}
