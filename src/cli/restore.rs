use super::Context;
use crate::api::removal::Restored;
use anyhow::Result;

/// Bring a plan back from the trash
#[derive(clap::Args)]
pub struct Args {
    /// A removed plan's id, or a unique part of it [default: list the trash]
    id: Option<String>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let app = cx.app()?;
        if let Some(typed) = self.id {
            let id = app.restore(&typed)?;
            return cx.report(Restored { plan_id: &id }, &format!("Restored {id}."));
        }
        let ids: Vec<String> = app.store.trash()?.into_iter().map(|(id, _)| id.to_string()).collect();
        cx.report(&ids, &if ids.is_empty() { "The trash is empty.".into() } else { ids.join("\n") })
    }
}
