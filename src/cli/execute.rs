use super::{Context, Named};
use crate::agent;
use crate::api::brief::{BriefView, ExecuteBrief};
use crate::review::{briefing, delivery};
use anyhow::Result;

/// Print the brief for building a version, and mark it as being built
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    /// The building agent's session [default: from its environment]
    #[arg(long, value_name = "SESSION")]
    session_id: Option<String>,
    /// The building agent [default: the one running this command]
    #[arg(long)]
    agent: Option<String>,
    /// Only print the brief
    #[arg(long)]
    no_mark: bool,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace =
            cx.confined_workspace()?.acting_as(agent::caller(self.agent.as_deref(), self.session_id.as_deref()));
        let (plan, version) = self.named.find(&workspace)?;
        let brief = briefing::execute(&workspace, &plan, &version, !self.no_mark)?;
        cx.warn_all(&brief.notices());
        if cx.is_read_by_agent() {
            return cx.verbatim(&delivery::deliver_brief(&workspace, &brief)?);
        }
        if !cx.json {
            return cx.verbatim(&brief.markdown());
        }
        cx.print_json(&ExecuteBrief { brief: BriefView::new(&brief), executed: !self.no_mark })
    }
}
