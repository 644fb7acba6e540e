//! A link from an export, and how strangers' words in one or in a feedback file become events.

use super::Imported;
use crate::config::Config;
use crate::document::{Document, clean};
use crate::exchange::export::link;
use crate::exchange::export::{Carried, Link};
use crate::exchange::import;
use crate::plan::{Action, Actor, Event, Label, ObjectId, Origin, Plan, PlanId, VersionEvent, copies};
use crate::problem::failure;
use crate::review::journal;
use crate::review::remark::{Remark, tidy};
use crate::store::NewVersion;
use crate::text::one_line;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::sync::Arc;

/// A name that nobody has checked, so it is given no address, and cannot pass for the user's own.
pub(super) fn stranger(name: &str) -> String {
    one_line(&name.replace(['<', '>'], ""), 80) + copies::UNCHECKED
}

pub(super) fn own_label(config: &Config, name: &str) -> Label {
    config.label(name).unwrap_or(Label { name: one_line(name, 40), instruction: String::new() })
}

pub(super) fn checked_event(
    on: ObjectId,
    id: String,
    by: Actor,
    time: Timestamp,
    action: Action,
) -> Result<VersionEvent> {
    let event = Event { action, by, time: Timestamp::from_second(time.as_second())?, id, counter: 0 };
    anyhow::ensure!(event.has_valid_id(), "a comment's id is not a plain word");
    Ok(VersionEvent { on, event })
}

pub(super) fn comment(document: &Document, mut remark: Remark, span: Option<(usize, usize)>) -> Result<Action> {
    if let Some((from, to)) = span {
        remark = remark.on_words(document, from..to)?;
    }
    remark.into_comment(document).map(Action::Comment)
}

/// An event from a link, before the version that it goes on is stored.
struct LinkEvent {
    id: String,
    by: Actor,
    time: Timestamp,
    action: Action,
}

/// An agent is given a label's instruction, so one that is not the user's own goes in the text, where they will read it.
fn remark_of(config: &Config, text: String, label: Option<(String, String)>) -> Remark {
    let Some((name, instruction)) = label else { return Remark { text, ..Remark::default() } };
    let label = own_label(config, &name);
    if instruction.is_empty() || label.instruction == instruction {
        return Remark { text, label: Some(label), ..Remark::default() };
    }
    let label = Label { instruction: String::new(), ..label };
    Remark { text: format!("{instruction} {text}"), label: Some(label), ..Remark::default() }
}

fn events_of(said: Vec<Carried>, document: &Document, plan: Option<&Plan>) -> Result<Vec<LinkEvent>> {
    let config = Config::load()?;
    let mut events = Vec::new();
    // These go last, because a reply that follows a resolution opens its thread again.
    let mut resolutions = Vec::new();
    for Carried { id, by, time, text, label, span, reply_to, resolved } in said {
        let by = Actor { author: stranger(&by.author), agent: by.agent.map(|agent| one_line(&agent, 60)) };
        let remark = remark_of(&config, text, label);
        let action = match reply_to {
            Some(to) => Action::Reply { text: tidy(&remark.text, false)?, to },
            None => comment(document, remark, span)?,
        };
        let is_new = plan.is_none_or(|plan| plan.events().iter().all(|noted| noted.event.id != id));
        if resolved && is_new {
            let action = Action::resolve(id.clone());
            resolutions.push(LinkEvent { id: copies::resolution_id(&id), by: by.clone(), time, action });
        }
        events.push(LinkEvent { id, by, time, action });
    }
    events.append(&mut resolutions);
    Ok(events)
}

/// A plan that itself came as a link names the original's first text in its note.
fn origin_note(link: &Link) -> String {
    format!("From a link to the plan that began as {}.", one_line(&link.first, 16))
}

/// Stores the link's text, unless `plan` has it, and returns its version's commit.
fn store_text(
    workspace: &Workspace,
    id: &PlanId,
    plan: Option<&Plan>,
    link: &Link,
    document: Arc<Document>,
) -> Result<ObjectId> {
    if let Some(plan) = plan {
        if let Some(known) = journal::with_text(workspace, plan.versions.iter().rev(), document.text())? {
            return Ok(known.commit);
        }
        if link::first_digest(workspace, plan)? != link.first && plan.versions[0].note != origin_note(link) {
            let hint = format!("rename that one with `planx mv {id} NEW`");
            return Err(failure(format!("another plan here has the id `{id}`"), hint));
        }
    }
    let origin = Origin { source: copies::LINK.into(), ..Origin::default() };
    let mut new = NewVersion::revising(plan.map(Plan::latest), document, origin, stranger(&link.author));
    new.number = link.number.min(1_000_000);
    new.title = Some(link.title.clone());
    new.note = origin_note(link);
    // An older text must not take the place of the latest.
    new.branch = plan.filter(|plan| plan.latest().number >= link.number).map(|_| "from-link".into());
    let added = workspace.store.add_version(id, |_| Ok(Some(new.clone())), |_| Ok(()))?;
    Ok(added.context("the version was not stored")?.commit)
}

pub(super) fn import_link(workspace: &Workspace, mut link: Link, imported: &mut Imported) -> Result<()> {
    let document = Arc::new(Document::checked(clean(&link.text)?)?);
    let id = workspace.store.follow_aliases(link.id.clone())?.unwrap_or(link.id.clone());
    let plan = if workspace.store.exists(&id)? { Some(workspace.store.load(&id)?) } else { None };
    let events = events_of(std::mem::take(&mut link.said), &document, plan.as_ref())?;
    import::counting(workspace, &id, imported, || {
        let on = store_text(workspace, &id, plan.as_ref(), &link, document)?;
        let events = events.into_iter().map(|event| checked_event(on, event.id, event.by, event.time, event.action));
        workspace.store.append(&id, &events.collect::<Result<Vec<_>>>()?).map(drop)
    })?;
    imported.note_arrivals(plan.as_ref(), &workspace.store.load(&id)?);
    Ok(())
}
