use super::context::{keeping, message};
use super::{Context, Named};
use crate::app::Remark;
use crate::config::Config;
use crate::plan::LineRange;
use anyhow::Result;
use serde_json::json;

/// Comment on lines of a version, or on the whole plan
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx comment rate-limit v1 --lines 12-14 -m \"We run three replicas\"
  planx comment rate-limit v1 --lines 20 --label needs-tests
  planx comment rate-limit v1 -m \"Add a rollout section\"")]
pub struct Args {
    #[command(flatten)]
    named: Named,
    /// The lines, as 12 or 12-14 [default: the whole plan]
    #[arg(long, value_name = "A[-B]")]
    lines: Option<LineRange>,
    /// The lines are those of this earlier version, and were deleted since
    #[arg(long, value_name = "VER", requires = "lines")]
    deleted_from: Option<String>,
    /// question, verify, needs-tests, alternatives, out-of-scope, looks-good, remove, or one of your own
    #[arg(long)]
    label: Option<String>,
    /// The comment; `-` reads it from standard input
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true, required_unless_present = "label")]
    message: Option<String>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let (app, text) = (cx.app()?, message(self.message.as_deref())?);
        let (plan, version) = self.named.find(&app)?;
        let label = self.label.map(|typed| Config::load()?.label(&typed)).transpose()?;
        let deleted_from = self.deleted_from.map(|typed| plan.select(&typed).map(|from| from.commit)).transpose()?;
        let remark = Remark { text: text.clone(), label, lines: self.lines, deleted_from, ..Remark::default() };
        let id = keeping(&text, app.comment(&plan, &version, remark))?.event.id;
        let place = self.lines.map_or(String::new(), |lines| format!(", {lines}"));
        cx.report(json!({"id": id}), &format!("Added comment {id} on {} {}{place}.", plan.id, version.name()))
    }
}
