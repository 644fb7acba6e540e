use super::Context;
use crate::catalog::search;
use crate::text::one_line;
use anyhow::Result;

/// Find a word or a phrase in all plans and comments, in any letter case
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    text: Vec<String>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let (hits, broken) = search::search(&cx.workspace()?, &self.text.join(" "))?;
        cx.warn_of(&broken);
        if cx.json {
            return cx.print_json(&hits);
        }
        if hits.is_empty() {
            cx.warn("No match.");
        }
        hits.iter().try_for_each(|hit| {
            let place =
                hit.line.map(|line| format!("line {line}")).or(hit.comment.as_ref().map(|id| format!("comment {id}")));
            cx.say(&format!(
                "{} {} {}: {}",
                hit.plan_id,
                hit.version_name,
                place.unwrap_or_default(),
                one_line(&hit.text, 200)
            ))
        })
    }
}
