use super::Context;
use crate::build::blame;
use crate::review::Moment;
use crate::text::{ago, one_line};
use anyhow::Result;

/// Show a plan's versions, reviews and builds, oldest first
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
}

fn describe(moment: &Moment) -> String {
    let Moment { kind, version_name, commit, text, detail, .. } = moment;
    let text = if moment.deleted { "(deleted)" } else { text };
    let who = one_line(moment.agent.as_ref().unwrap_or(&moment.author), 40);
    let detail = if *kind == "commit" { &detail[..12] } else { detail };
    let line = match *kind {
        "version" => {
            let branch = moment.branch.as_ref().map_or(String::new(), |name| format!(" ({name})"));
            let note = detail.lines().map(|line| format!("\n    {line}")).collect::<String>();
            format!("{version_name}{branch}  {}  {who}, {}  {text}{note}", commit.short(), ago(moment.time))
        }
        _ => format!("    {kind:<8} {who}, {}  {}", ago(moment.time), one_line(&format!("{detail} {text}"), 120)),
    };
    line.trim_end().into()
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let moments = blame::log(&workspace, &workspace.plan(&self.id)?);
        if cx.json {
            return cx.print_json(&moments);
        }
        for moment in &moments {
            cx.say(&describe(moment))?;
        }
        Ok(())
    }
}
