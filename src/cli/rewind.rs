use super::Context;
use crate::api::history::Rewound;
use crate::catalog::history;
use anyhow::Result;

/// Make an earlier text the latest again, as a new version
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// The version to go back to, or a branch to adopt
    #[arg(value_name = "VER", default_value = "prev")]
    version: String,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let plan = workspace.plan(&self.id)?;
        let to = plan.select(&self.version)?;
        let made = history::rewind(&workspace, &plan, to)?;
        let created = made.is_some();
        let now = made.as_ref().unwrap_or(plan.latest());
        let verb = if created { "has" } else { "already has" };
        let rewound = Rewound { plan_id: &plan.id, version: now.number, commit: now.commit, created };
        cx.report(rewound, &format!("{} {} {verb} the text of {}.", plan.id, now.name(), to.name()))
    }
}
