use super::Context;
use crate::api::blame::BlameView;
use crate::build::blame;
use crate::plan::Decision;
use crate::problem::usage;
use anyhow::Result;

/// Go from a line of code to the plan that asked for it
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "FILE:LINE")]
    place: String,
}

/// The two parts of `FILE:LINE`. Lines count from 1.
fn file_and_line(place: &str) -> Option<(&str, u32)> {
    let (file, line) = place.rsplit_once(':')?;
    let line = line.parse().ok()?;
    (line > 0).then_some((file, line))
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let Some((file, line)) = file_and_line(&self.place) else {
            return Err(usage(format!("`{}` names no line", self.place), "write it as src/main.rs:12"));
        };
        let blame = blame::blame(&cx.workspace()?, file, line)?;
        if cx.json {
            return cx.print_json(&BlameView::new(&blame));
        }
        let mut lines = vec![format!("{} {}: {}", blame.plan.id, blame.version.name(), blame.version.title)];
        lines.push(format!("Built in {} by {}.", blame.commit.id.short(), blame.commit.author));
        for commit in &blame.later {
            lines.push(format!("The line was changed later, in {}: {}", commit.id.short(), commit.subject));
        }
        let approver = |approval: &Decision| {
            format!("{}{}", approval.by.name(), if approval.by.agent.is_some() { " (an agent)" } else { "" })
        };
        let approvers: Vec<_> = blame.approvals.iter().map(approver).collect();
        lines.push(if approvers.is_empty() {
            "Nobody approved this version.".into()
        } else {
            format!("Approved by {}.", approvers.join(", "))
        });
        if blame.sections.is_empty() {
            lines.push("No section names this file.".into());
        }
        for (_, text) in &blame.sections {
            lines.push(format!("\n{text}"));
        }
        for thread in &blame.threads {
            lines.push(format!("\n{}", super::comments::describe(thread).trim_end()));
        }
        cx.say(&lines.join("\n"))
    }
}
