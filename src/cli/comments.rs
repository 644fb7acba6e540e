use super::Context;
use crate::api;
use crate::review::{Thread, compare};
use crate::text::{one_line, visible};
use anyhow::Result;

/// List the threads, placed on a version
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    #[arg(value_name = "VER", default_value = "latest")]
    version: String,
}

pub fn describe(thread: &Thread) -> String {
    let place = thread
        .lines()
        .map_or(if thread.place.is_some() { "gone" } else { "whole plan" }.into(), |lines| lines.to_string());
    let section = thread.section().map_or(String::new(), |section| format!("  {}", one_line(section, 60)));
    let mut text = format!("{}  {}  from {}  {place}{section}\n", thread.id, thread.state().label(), thread.version);
    if thread.place.is_some() {
        text += &format!("  > {}\n", one_line(&thread.comment.quote, 200));
    }
    let label = thread.comment.label.as_ref().map_or(String::new(), |label| format!("[{label}] "));
    let said = [(thread.by.name(), label + &thread.words())].into_iter();
    // A reply's id is what `comment --edit` and `--delete` take.
    let replies = thread.replies.iter().map(|reply| (reply.by.name(), format!("{}  ({})", reply.text, reply.id)));
    for (who, words) in said.chain(replies) {
        text += &format!("  {}: {}\n", one_line(who, 60), words.replace('\n', "\n    "));
    }
    text
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.confined_workspace()?;
        let plan = workspace.plan(&self.id)?;
        let version = plan.select(&self.version)?;
        let threads = compare::threads(&workspace, &plan, version, &workspace.document(version)?)?;
        if cx.json {
            return cx.print_json(&api::threads::threads(&threads));
        }
        if threads.is_empty() {
            cx.warn(&format!("No comments on {} {}.", plan.id, version.name()));
        }
        let described: String = threads.iter().map(|thread| describe(thread) + "\n").collect();
        cx.tell(&workspace, plan.id.as_str(), &visible(&described))
    }
}
