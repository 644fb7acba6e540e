//! The feedback file that an exported page saves. It is a stranger's input, and may come again with changes.

use super::shared::{checked_event, comment, own_label, stranger};
use super::{Imported, counting};
use crate::config::Config;
use crate::plan::{Action, Actor, ObjectId, Plan, PlanId, Version, VersionEvent, copies};
use crate::problem::usage;
use crate::review::remark::{Remark, tidy};
use crate::text::digest;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Feedback {
    planx_feedback: u32,
    #[cfg_attr(test, ts(type = "string"))]
    plan_id: PlanId,
    author: String,
    entries: Vec<FeedbackEntry>,
    /// The ids of entries that the reader has taken back. An earlier file may have held them.
    #[serde(default)]
    removed: Vec<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Comment,
    Reply,
    Approve,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct FeedbackEntry {
    kind: EntryKind,
    id: String,
    /// The version that was on screen, and the digest of its text.
    commit: ObjectId,
    digest: String,
    #[cfg_attr(test, ts(type = "string"))]
    time: Timestamp,
    /// When its text was last changed.
    #[cfg_attr(test, ts(as = "Option<String>"))]
    reworded: Option<Timestamp>,
    text: Option<String>,
    label: Option<String>,
    /// Bytes of the text, or of the version `old` for words that were deleted from it.
    span: Option<(usize, usize)>,
    old: Option<ObjectId>,
    /// The comment that it replies to.
    to: Option<String>,
}

/// By its commit; else by its text, for a plan that came here as a link.
fn version_seen<'p>(workspace: &Workspace, plan: &'p Plan, entry: &FeedbackEntry) -> Result<&'p Version> {
    let has_text =
        |version: &&Version| workspace.text(version).is_ok_and(|text| digest(text.as_bytes()) == entry.digest);
    let found = plan.version(entry.commit).or_else(|| plan.versions.iter().rfind(has_text));
    found.ok_or_else(|| {
        usage(
            format!("the feedback is on a version of `{}` that this clone lacks", plan.id),
            "import it where the page was exported, or pull first",
        )
    })
}

fn event_of(
    workspace: &Workspace,
    plan: &Plan,
    config: &Config,
    by: &Actor,
    entry: &FeedbackEntry,
) -> Result<VersionEvent> {
    let version = version_seen(workspace, plan, entry)?;
    let text = entry.text.clone().unwrap_or_default();
    let action = match entry.kind {
        EntryKind::Approve => Action::Approve { text: String::new(), covers: None },
        EntryKind::Reply => {
            let to = entry.to.clone().context("a reply names no comment")?;
            Action::Reply { text: tidy(&text, false)?, to }
        }
        EntryKind::Comment => {
            let quoted = match entry.old {
                Some(old) => plan.version(old).context("a comment is on a version that this clone lacks")?,
                None => version,
            };
            let label = entry.label.as_deref().map(|name| own_label(config, name));
            let remark = Remark { text, label, deleted_from: entry.old, ..Remark::default() };
            comment(&*workspace.document(quoted)?, remark, entry.span)?
        }
    };
    checked_event(version.commit, entry.id.clone(), by.clone(), entry.time, action)
}

/// The event `id`, if an import brought it. A file can change nothing else.
fn imported_event<'p>(plan: &'p Plan, id: &str) -> Option<&'p VersionEvent> {
    plan.events().iter().find(|stored| stored.event.id == id && stored.event.by.author.ends_with(copies::UNCHECKED))
}

/// The new words of an entry that was imported before, unless a later file has already given newer ones.
fn rewording(plan: &Plan, entry: &FeedbackEntry) -> Result<Option<VersionEvent>> {
    let Some(time) = entry.reworded else { return Ok(None) };
    let Some(original) = imported_event(plan, &entry.id) else { return Ok(None) };
    let text = tidy(entry.text.as_deref().unwrap_or(""), entry.label.is_some())?;
    let mut current = match &original.event.action {
        Action::Comment(comment) => &comment.text,
        Action::Reply { text, .. } => text,
        _ => return Ok(None),
    };
    for event in plan.events().iter().map(|stored| &stored.event) {
        if let Action::Reword { text, to } = &event.action
            && *to == entry.id
        {
            if event.time > time {
                return Ok(None);
            }
            current = text;
        }
    }
    if *current == text {
        return Ok(None);
    }
    let id = format!("{}-w{}", entry.id, time.as_millisecond());
    let action = Action::Reword { text, to: entry.id.clone() };
    checked_event(original.on, id, original.event.by.clone(), time, action).map(Some)
}

fn removal(original: &VersionEvent) -> Result<VersionEvent> {
    let to = original.event.id.clone();
    let id = format!("{to}-d");
    let action = match original.event.action {
        Action::Approve { .. } => Action::Withdraw { to },
        _ => Action::Retract { to },
    };
    checked_event(original.on, id, original.event.by.clone(), Timestamp::now(), action)
}

pub(super) fn import(workspace: &Workspace, feedback: Feedback, imported: &mut Imported) -> Result<()> {
    anyhow::ensure!(feedback.planx_feedback == 1, "this feedback file is from a newer planx; upgrade planx");
    let Some(id) = workspace.find(feedback.plan_id.clone())? else {
        let cause = format!("the feedback is on `{}`, which is not in this repository", feedback.plan_id);
        return Err(usage(cause, "import it where the page was exported"));
    };
    let plan = workspace.load(&id)?;
    let config = Config::load()?;
    let by = Actor { author: stranger(&feedback.author), agent: None };

    let mut events = Vec::new();
    for original in feedback.removed.iter().filter_map(|id| imported_event(&plan, id)) {
        events.push(removal(original)?);
    }
    for (index, entry) in feedback.entries.iter().enumerate() {
        let context = || format!("nothing was imported, because of entry {}", index + 1);
        events.push(event_of(workspace, &plan, &config, &by, entry).with_context(context)?);
        if let Some(event) = rewording(&plan, entry).with_context(context)? {
            events.push(event);
        }
    }
    counting(workspace, &id, imported, || workspace.store.append(&id, &events).map(drop))?;
    imported.note_arrivals(Some(&plan), &workspace.load(&id)?);
    Ok(())
}
