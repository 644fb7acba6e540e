use super::Context;
use super::context::{keep_text_on_failure, message};
use crate::api::threads::{Added, Changed};
use crate::plan::{FilePath, LineRange};
use crate::problem::usage;
use crate::review::session::{Anchor, Command, Extent, Session};
use anyhow::Result;

/// Comment on lines of a version or on the whole plan, or reword or delete a comment of yours
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx comment rate-limit v1 --lines 12-14 -m \"We run three replicas\"
  planx comment rate-limit v1 --lines 20 --label needs-tests
  planx comment rate-limit v1 -m \"Add a rollout section\"
  planx comment rate-limit --edit 3f9a -m \"We run four replicas\"
  planx comment rate-limit --delete 3f9a")]
pub struct Args {
    /// A plan's id, or a unique part of it
    id: String,
    /// v3, 3, latest, prev, first, ~N, approved, a branch, or the start of a commit id
    #[arg(value_name = "VER", required_unless_present = "change")]
    version: Option<String>,
    /// The lines, as 12 or 12-14 [default: the whole plan]
    #[arg(long, value_name = "A[-B]", group = "place")]
    lines: Option<LineRange>,
    /// One file of the plan, or lines of it
    #[arg(long, value_name = "FILE[:A[-B]]", group = "place")]
    on: Option<String>,
    /// The lines are those of this earlier version, and were deleted since
    #[arg(long, value_name = "VER", requires = "place")]
    deleted_from: Option<String>,
    /// question, verify, needs-tests, alternatives, out-of-scope, looks-good, remove, or one of your own
    #[arg(long)]
    label: Option<String>,
    /// The comment; `-` reads it from standard input
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true, required_unless_present_any = ["label", "delete"])]
    message: Option<String>,
    /// Reword this comment or reply of yours
    #[arg(long, value_name = "COMMENT", group = "change", conflicts_with_all = ["place", "label"])]
    edit: Option<String>,
    /// Delete this comment or reply of yours
    #[arg(long, value_name = "COMMENT", group = "change", conflicts_with_all = ["place", "label", "message"])]
    delete: Option<String>,
}

/// The two parts of `FILE[:A[-B]]`.
pub fn file_and_lines(place: &str) -> (&str, Option<LineRange>) {
    let with_lines = place.rsplit_once(':').and_then(|(file, lines)| Some((file, Some(lines.parse().ok()?))));
    with_lines.unwrap_or((place, None))
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let workspace = cx.workspace()?;
        let text = message(self.message.as_deref())?;
        let mut review = Session::briefly(&workspace, &self.id)?;
        let command = match (&self.edit, &self.delete) {
            (Some(to), _) => Command::Reword { to: to.clone(), text: text.clone() },
            (_, Some(to)) => Command::Delete { to: to.clone() },
            (None, None) => return self.add(cx, &mut review, text),
        };
        let verb = if self.edit.is_some() { "Reworded" } else { "Deleted" };
        let outcome = keep_text_on_failure(&text, review.run_on("latest", command))?;
        cx.warn_all(&outcome.notices);
        let id = outcome.id.unwrap_or_default();
        cx.report(Changed { id: &id, notices: &outcome.notices }, &format!("{verb} {id}."))
    }

    fn add(self, cx: &mut Context, review: &mut Session, text: String) -> Result<()> {
        let version = self.version.as_deref().unwrap_or("latest");
        let (path, lines) = match self.on.as_deref().map(file_and_lines) {
            Some((file, lines)) => (FilePath::new(file), lines),
            None => (FilePath::default(), self.lines),
        };
        let target = review.plan.select(version)?;
        let deleted_from = self.deleted_from.as_deref().map(|typed| review.plan.select(typed)).transpose()?;
        if let Some(from) = deleted_from.filter(|from| from.number >= target.number) {
            let cause = format!("{} is not earlier than {}", from.name(), target.name());
            return Err(usage(cause, "name the version that still had the lines"));
        }
        let anchor = (self.on.is_some() || lines.is_some()).then(|| Anchor {
            path,
            deleted_from: deleted_from.map(|from| from.commit),
            extent: lines.map_or(Extent::File, Extent::Lines),
        });
        let command = Command::Comment { text: text.clone(), label: self.label, anchor };
        let outcome = keep_text_on_failure(&text, review.run_on(version, command))?;
        cx.warn_all(&outcome.notices);
        let id = outcome.id.unwrap_or_default();
        let place = lines.map_or(String::new(), |lines| format!(", {lines}"));
        let said = format!("Added comment {id} on {} {}{place}.", review.plan.id, outcome.version.name());
        cx.report(Added { id: Some(id) }, &said)
    }
}
