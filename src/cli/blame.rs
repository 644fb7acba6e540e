use super::Context;
use crate::app::json;
use crate::problem::usage;
use anyhow::Result;

/// Go from a line of code to the plan that asked for it
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "FILE:LINE")]
    place: String,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let place = self
            .place
            .rsplit_once(':')
            .and_then(|(file, line)| Some((file, line.parse().ok().filter(|&line| line > 0)?)));
        let (file, line) =
            place.ok_or_else(|| usage(format!("`{}` names no line", self.place), "write it as src/main.rs:12"))?;
        let blame = cx.app()?.blame(file, line)?;
        if cx.json {
            return cx.print_json(&json::blame(&blame));
        }
        let mut lines = vec![format!("{} {}: {}", blame.plan.id, blame.version.name(), blame.version.title)];
        lines.push(format!("Built in {} by {}.", blame.commit.id.short(), blame.commit.author));
        lines.extend(
            blame
                .later
                .iter()
                .map(|commit| format!("The line was changed later, in {}: {}", commit.id.short(), commit.subject)),
        );
        let approver = |approval: &crate::plan::Decision| {
            format!("{}{}", approval.by.name(), if approval.by.agent.is_some() { " (an agent)" } else { "" })
        };
        let approvers: Vec<_> = blame.approvals.iter().map(approver).collect();
        lines.push(if approvers.is_empty() {
            "Nobody approved this version.".into()
        } else {
            format!("Approved by {}.", approvers.join(", "))
        });
        lines.extend(blame.sections.is_empty().then(|| "No section names this file.".into()));
        lines.extend(blame.sections.iter().map(|(_, text)| format!("\n{text}")));
        lines.extend(blame.threads.iter().map(|thread| format!("\n{}", super::comments::describe(thread).trim_end())));
        cx.say(&lines.join("\n"))
    }
}
