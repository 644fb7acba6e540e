use super::Context;
use crate::text::count;
use anyhow::Result;
use serde_json::json;

/// Commit a build on the current branch, leaving your other work as it is
#[derive(clap::Args)]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let app = cx.app()?;
        let plan = app.plan(&self.id)?;
        let crate::app::Applied { commit, version, files, rejected, warnings } = app.apply(&plan)?;
        warnings.iter().for_each(|warning| cx.warn(&format!("Warning: {warning}")));
        let left = if rejected.is_empty() { String::new() } else { format!(" Left out: {}.", rejected.join(", ")) };
        let said = format!(
            "Applied {} {} as {}: {}.{left}",
            plan.id,
            version.name(),
            commit.short(),
            count(files.len(), "file")
        );
        cx.report(json!({"plan_id": plan.id, "version": version.number, "commit": commit, "files": files, "rejected": rejected}), &said)
    }
}
