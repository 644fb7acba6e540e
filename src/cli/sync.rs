//! `push` and `pull`, which report alike.

use super::Context;
use crate::api::sync::{ImportView, SyncView};
use crate::problem::explain;
use crate::sync::pull::{self, Gain, Synced};
use crate::sync::push;
use crate::text::count;
use anyhow::Result;

/// Send plans and their reviews to a git remote
///
/// With no ID, it sends only the plans that the remote already has. It merges first, and never forces.
#[derive(clap::Args)]
pub struct Push {
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Send every plan
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Send a plan even if it holds what looks like a credential
    #[arg(long)]
    allow_secrets: bool,
    /// A remote or a URL [default: origin]
    #[arg(long, value_name = "R")]
    remote: Option<String>,
}

/// Take plans and their reviews from a git remote
#[derive(clap::Args)]
pub struct Pull {
    /// The plans to take [default: all]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// A remote or a URL [default: origin]
    #[arg(long, value_name = "R")]
    remote: Option<String>,
}

/// Prints what happened to each plan, then `closing`. Any error makes the exit code 1.
pub fn report(
    cx: &mut Context,
    verb: &str,
    synced: &Synced,
    closing: &[String],
    import: Option<ImportView>,
) -> Result<()> {
    for error in &synced.errors {
        cx.warn(&format!("Error: {}", explain(error)));
    }
    for notice in &synced.postponed {
        cx.warn(notice);
    }
    cx.exit_code = u8::from(!synced.errors.is_empty());
    if cx.json {
        return cx.print_json(&SyncView::new(synced, import));
    }
    for (id, Gain { is_new, versions, events, twins, renamed_from }) in &synced.plans {
        let new = match renamed_from {
            Some(from) => format!(" (it was {from})"),
            None if *is_new => " (new)".into(),
            None => String::new(),
        };
        let mut gains = Vec::new();
        if *versions > 0 {
            gains.push(count(*versions, "version"));
        }
        if *events > 0 {
            gains.push(count(*events, "review event"));
        }
        cx.say(&format!("{verb} {id}{new}{}{}.", if gains.is_empty() { "" } else { ": " }, gains.join(", ")))?;
        if !twins.is_empty() {
            cx.say(&format!(
                "  Two clones revised it at once, and all are kept: {}. `planx log {id}` shows them.",
                twins.join(", ")
            ))?;
        }
    }
    for line in closing {
        cx.say(line)?;
    }
    Ok(())
}

fn if_idle(synced: &Synced, words: &str) -> Vec<String> {
    let is_idle = synced.plans.is_empty() && synced.errors.is_empty() && synced.postponed.is_empty();
    if is_idle { vec![words.into()] } else { Vec::new() }
}

impl Push {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let synced =
            push::push(&cx.workspace()?, &self.ids, self.all, self.allow_secrets, self.remote.as_deref(), |notice| {
                cx.warn(notice)
            })?;
        let hint = if self.ids.is_empty() && !self.all { " To share another plan, run `planx push ID`." } else { "" };
        report(cx, "Pushed", &synced, &if_idle(&synced, &format!("Nothing to push.{hint}")), None)
    }
}

impl Pull {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let synced = pull::pull(&cx.workspace()?, &self.ids, self.remote.as_deref())?;
        report(cx, "Pulled", &synced, &if_idle(&synced, "Already up to date."), None)
    }
}
