//! What comes back from an export: a link, or a feedback file from the exported page. Both are strangers' input.

use super::Imported;
use crate::config::Config;
use crate::document::{Document, clean};
use crate::exchange::export::link;
use crate::exchange::export::{Carried, Link};
use crate::exchange::import;
use crate::plan::{Action, Actor, Event, Label, ObjectId, Origin, Plan, PlanId, Version, VersionEvent, copies};
use crate::problem::{failure, usage};
use crate::review::journal;
use crate::review::remark::{Remark, tidy};
use crate::store::NewVersion;
use crate::text::{digest, one_line};
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use std::sync::Arc;

#[derive(Deserialize)]
pub struct Feedback {
    planx_feedback: u32,
    plan_id: PlanId,
    author: String,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    kind: String,
    id: String,
    commit: ObjectId,
    digest: String,
    time: Timestamp,
    #[serde(default)]
    text: String,
    label: Option<String>,
    span: Option<(usize, usize)>,
    old: Option<ObjectId>,
    to: Option<String>,
}

/// A name that nobody has checked, so it is given no address, and cannot pass for the user's own.
fn stranger(name: &str) -> String {
    one_line(&name.replace(['<', '>'], ""), 80) + copies::UNCHECKED
}

fn own_label(config: &Config, name: &str) -> Label {
    config.label(name).unwrap_or(Label { name: one_line(name, 40), instruction: String::new() })
}

fn noted(on: ObjectId, id: String, by: Actor, time: Timestamp, action: Action) -> Result<VersionEvent> {
    let event = Event { action, by, time: Timestamp::from_second(time.as_second())?, id, counter: 0 };
    anyhow::ensure!(event.has_valid_id(), "a comment's id is not a plain word");
    Ok(VersionEvent { on, event })
}

fn comment(document: &Document, remark: Remark, span: Option<(usize, usize)>) -> Result<Action> {
    span.map_or(Ok(remark.clone()), |(from, to)| remark.on_words(document, from..to))?
        .into_comment(document)
        .map(Action::Comment)
}

/// By its commit; else by its text, for a plan that came here as a link.
fn version_seen<'p>(workspace: &Workspace, plan: &'p Plan, entry: &Entry) -> Result<&'p Version> {
    let has_text =
        |version: &&Version| workspace.store.text(version).is_ok_and(|text| digest(text.as_bytes()) == entry.digest);
    let found = plan.version(entry.commit).or_else(|| plan.versions.iter().rfind(has_text));
    found.ok_or_else(|| {
        usage(
            format!("the feedback is on a version of `{}` that this clone lacks", plan.id),
            "import it where the page was exported, or pull first",
        )
    })
}

pub(super) fn import_feedback(workspace: &Workspace, feedback: Feedback, imported: &mut Imported) -> Result<()> {
    anyhow::ensure!(feedback.planx_feedback == 1, "this feedback file is from a newer planx; upgrade planx");
    let missing = || {
        usage(
            format!("the feedback is on `{}`, which is not in this repository", feedback.plan_id),
            "import it where the page was exported",
        )
    };
    let plan = workspace.load(&workspace.store.follow_aliases(feedback.plan_id.clone())?.ok_or_else(missing)?)?;
    let (by, config) = (Actor { author: stranger(&feedback.author), agent: None }, Config::load()?);
    let event = |entry: Entry| {
        let version = version_seen(workspace, &plan, &entry)?;
        let action = match (entry.kind.trim(), entry.to) {
            ("reply", Some(to)) => Action::Reply { text: tidy(&entry.text, false)?, to },
            ("approve", _) => Action::Approve { text: String::new(), covers: None },
            ("comment", _) => {
                let quoted = entry
                    .old
                    .map_or(Some(version), |old| plan.version(old))
                    .context("a comment is on a version that this clone lacks")?;
                let label = entry.label.map(|name| own_label(&config, &name));
                comment(
                    &*workspace.store.document(quoted)?,
                    Remark { text: entry.text, label, deleted_from: entry.old, ..Remark::default() },
                    entry.span,
                )?
            }
            (kind, _) => anyhow::bail!("the feedback has an entry of the unknown kind `{}`", one_line(kind, 40)),
        };
        noted(version.commit, entry.id, by.clone(), entry.time, action)
    };
    let events = feedback.entries.into_iter().map(event).zip(1..);
    let events = events
        .map(|(event, n)| event.with_context(|| format!("nothing was imported, because of entry {n}")))
        .collect::<Result<Vec<_>>>()?;
    import::counting(workspace, &plan.id, imported, || workspace.store.append(&plan.id, &events).map(drop))
}

pub(super) fn import_link(workspace: &Workspace, link: Link, imported: &mut Imported) -> Result<()> {
    let document = Arc::new(Document::checked(clean(&link.text)?)?);
    let id = workspace.store.follow_aliases(link.id.clone())?.unwrap_or(link.id.clone());
    let plan = workspace.store.exists(&id)?.then(|| workspace.store.load(&id)).transpose()?;
    let known =
        journal::with_text(workspace, plan.iter().flat_map(|plan| plan.versions.iter().rev()), document.text())?
            .map(|version| version.commit);
    // A plan that itself came as a link names the original's first text in its note.
    let origin_note = format!("From a link to the plan that began as {}.", one_line(&link.first, 16));
    if let Some(plan) = plan.as_ref().filter(|_| known.is_none())
        && link::first_digest(workspace, plan)? != link.first
        && plan.versions[0].note != origin_note
    {
        return Err(failure(
            format!("another plan here has the id `{id}`"),
            format!("rename that one with `planx mv {id} NEW`"),
        ));
    }
    let config = Config::load()?;
    let mut events = Vec::new();
    // These go last, because a reply that follows a resolution opens its thread again.
    let mut resolutions = Vec::new();
    for Carried { id, by, time, text, label, span, reply_to, resolved } in link.said {
        let by = Actor { author: stranger(&by.author), agent: by.agent.map(|agent| one_line(&agent, 60)) };
        // An agent is given a label's instruction, so one that is not the user's own is put where they will read it.
        let (label, text) = match label {
            Some((name, said)) => match own_label(&config, &name) {
                label if label.instruction == said || said.is_empty() => (Some(label), text),
                label => (Some(Label { instruction: String::new(), ..label }), format!("{said} {text}")),
            },
            None => (None, text),
        };
        let action = match reply_to {
            Some(to) => Action::Reply { text: tidy(&text, false)?, to },
            None => comment(&document, Remark { text, label, ..Remark::default() }, span)?,
        };
        let is_new = plan.as_ref().is_none_or(|plan| plan.events().iter().all(|noted| noted.event.id != id));
        if resolved && is_new {
            resolutions.push((copies::resolution_id(&id), by.clone(), time, Action::Resolve { to: id.clone() }));
        }
        events.push((id, by, time, action));
    }
    import::counting(workspace, &id, imported, || {
        let origin = Origin { source: copies::LINK.into(), ..Origin::default() };
        let mut new =
            NewVersion::revising(plan.as_ref().map(Plan::latest), document.clone(), origin, stranger(&link.author));
        (new.number, new.title, new.note) = (link.number.min(1_000_000), Some(link.title), origin_note);
        // An older text must not take the place of the latest.
        new.branch = plan.as_ref().filter(|plan| plan.latest().number >= link.number).map(|_| "from-link".into());
        let added = workspace.store.add_version(&id, |_| Ok(known.is_none().then(|| new.clone())), |_| Ok(()))?;
        let on = known.or(added.map(|version| version.commit)).context("the version was not stored")?;
        let events =
            events.into_iter().chain(resolutions).map(|(id, by, time, action)| noted(on, id, by, time, action));
        workspace.store.append(&id, &events.collect::<Result<Vec<_>>>()?).map(drop)
    })
}
