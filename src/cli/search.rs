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
        for hit in &hits {
            let place = match (hit.line, &hit.comment) {
                (Some(line), _) => format!("line {line}"),
                (None, Some(id)) => format!("comment {id}"),
                (None, None) => String::new(),
            };
            cx.say(&format!("{} {} {place}: {}", hit.plan_id, hit.version_name, one_line(&hit.text, 200)))?;
        }
        Ok(())
    }
}
