//! Pinning context to a plan, and giving it to agents.

pub mod gather;

pub use gather::Gathered;

use crate::agent::headless::Agent;
use crate::plan::{Pin, PinKind, PlanId};
use crate::problem::usage;
use crate::review::{Change, Drift, Pinned, Pins, describe_pins};
use crate::store::PinList;
use crate::text::digest;
use crate::workspace::Workspace;
use anyhow::Result;
use std::collections::BTreeSet;

/// A pin as other clones may have it: a URL's login stays here.
fn for_sharing(pin: &Pin) -> Pin {
    let from = pin.from.clone().filter(|_| pin.kind != PinKind::Url);
    Pin { from, ..pin.clone() }
}

fn removal(pin: &Pin) -> Pin {
    Pin { removed: true, text: None, ..for_sharing(pin) }
}

fn with_current_state(workspace: &Workspace, pin: Pin, is_shared: bool) -> Pinned {
    let (now, content) = match pin.kind {
        PinKind::File => (gather::pinned_file(workspace, &pin.name).map(|bytes| digest(&bytes)), None),
        PinKind::Tree => gather::layout(workspace, &pin.name).map(|layout| (digest(layout.as_bytes()), layout)).unzip(),
        _ => (Some(pin.hash.clone()), pin.text.clone()),
    };
    Pinned {
        change: now.map_or(Some(Change::Deleted), |hash| (hash != pin.hash).then_some(Change::Changed)),
        pin,
        is_shared,
        content,
    }
}

/// Each pin, with whether it is shared.
fn stored_pins(workspace: &Workspace, id: &PlanId) -> Result<Vec<(Pin, bool)>> {
    Ok(workspace.store.pin_list(id)?.into_pins())
}

/// A plan's context.
pub fn pins(workspace: &Workspace, id: &PlanId) -> Result<Pins> {
    pins_with(workspace, workspace.store.pin_list(id)?)
}

pub(crate) fn pins_with(workspace: &Workspace, list: PinList) -> Result<Pins> {
    let mut pins = list.into_pins();
    gather::keep_pinnable(workspace, &mut pins)?;
    Ok(pins.into_iter().map(|(pin, is_shared)| with_current_state(workspace, pin, is_shared)).collect())
}

pub fn add_pins(workspace: &Workspace, id: &PlanId, pins: Pins) -> Result<()> {
    if pins.is_empty() {
        return Ok(());
    }
    // A URL is always kept here too: only one that this clone pinned is ever fetched again.
    let kept = |wanted: fn(&Pinned) -> bool| {
        pins.iter().filter(|pinned| wanted(pinned)).map(|pinned| pinned.pin.clone()).collect::<Vec<_>>()
    };
    workspace.store.change_private_pins(id, &kept(|pinned| !pinned.is_shared || pinned.pin.kind == PinKind::Url))?;
    // A shared pin hides a private one of the same name, so pinning privately removes the shared one.
    let shared =
        pins.iter().map(|pinned| if pinned.is_shared { for_sharing(&pinned.pin) } else { removal(&pinned.pin) });
    workspace.store.change_shared_pins(id, &shared.collect::<Vec<_>>())
}

/// Returns how many pins were removed.
fn unpin<'p>(workspace: &Workspace, id: &PlanId, pins: impl Iterator<Item = &'p Pin>) -> Result<usize> {
    let removals: Vec<Pin> = pins.map(removal).collect();
    workspace.store.change_private_pins(id, &removals)?;
    workspace.store.change_shared_pins(id, &removals).map(|()| removals.len())
}

pub fn clear_pins(workspace: &Workspace, id: &PlanId) -> Result<usize> {
    unpin(workspace, id, stored_pins(workspace, id)?.iter().map(|(pin, _)| pin))
}

/// Removes the pins that have these names, numbers or folders.
pub fn remove_pins(workspace: &Workspace, id: &PlanId, typed: &[String]) -> Result<usize> {
    let all = pins(workspace, id)?;
    let mut chosen = vec![false; all.len()];
    for typed in typed {
        let path = gather::path_from_top(workspace, typed).ok();
        let is_named = |n: &usize| {
            let pin = &all[*n].pin;
            let is_under = |path: &String| {
                pin.kind <= PinKind::Tree
                    && (std::path::Path::new(&pin.name).starts_with(path) || pin.from.as_ref() == Some(path))
            };
            let is_its_url = pin.kind == PinKind::Url && pin.name == Pin::name_for_url(typed);
            pin.name == *typed || is_its_url || typed.parse() == Ok(n + 1) || path.as_ref().is_some_and(is_under)
        };
        let named: Vec<usize> = (0..all.len()).filter(is_named).collect();
        if named.is_empty() {
            return Err(usage(
                format!("`{typed}` is not pinned to {id}"),
                format!("`planx context ls {id}` lists what is"),
            ));
        }
        for n in named {
            chosen[n] = true;
        }
    }
    unpin(workspace, id, all.iter().zip(chosen).filter_map(|(pinned, is_chosen)| is_chosen.then_some(&pinned.pin)))
}

/// Pins everything anew as it now is: folders and globs are looked through again, and deleted files are dropped.
pub fn update_pins(workspace: &Workspace, id: &PlanId) -> Result<Gathered> {
    let pins = pins(workspace, id)?;
    let mut fresh = Gathered::default();
    let own = workspace.store.private_pins(id);
    let removed = workspace.store.shared_pins(id)?.into_iter().filter(|pin| pin.removed).collect::<Vec<_>>();
    let files = pins
        .iter()
        .filter(|pinned| pinned.pin.kind == PinKind::File)
        .map(|pinned| pinned.pin.from.as_ref().unwrap_or(&pinned.pin.name));
    for spec in BTreeSet::from_iter(files) {
        gather::gather_files(workspace, spec, &mut fresh)?;
    }
    fresh.pins.retain(|found| !removed.iter().any(|pin| (pin.kind, &pin.name) == (found.pin.kind, &found.pin.name)));
    for Pinned { pin, is_shared, content, .. } in &pins {
        match (pin.kind, content) {
            (PinKind::Tree, Some(layout)) => fresh.add(Pin::of(pin.kind, &pin.name, layout.as_bytes()), true),
            (PinKind::Url, _) => {
                let Some(ours) = own.iter().find(|ours| ours.kind == pin.kind && ours.name == pin.name) else {
                    continue;
                };
                match gather::fetch(ours.from.as_ref().unwrap_or(&ours.name)) {
                    Ok(fetched) => fresh.add(Pin { name: pin.name.clone(), ..fetched }, *is_shared),
                    Err(error) => fresh.skipped.push(format!("{error:#}")),
                }
            }
            _ => {}
        }
    }
    let gone = pins.iter().filter(|pinned| pinned.change == Some(Change::Deleted)).map(|pinned| &pinned.pin);
    fresh.skipped.extend(gone.clone().map(|pin| format!("{}: it is gone, so it is no longer pinned", pin.name)));
    unpin(workspace, id, gone)?;
    add_pins(workspace, id, fresh.pins.clone()).map(|()| fresh)
}

/// The context for a run: paths, globs and URLs, or another plan's own.
pub(crate) fn pins_for_run(workspace: &Workspace, typed: &[String], say: &dyn Fn(&str)) -> Result<Pins> {
    let mut gathered = Gathered::default();
    for typed in typed {
        match gather::gather(workspace, typed, false, false, &mut gathered) {
            Err(error) => gathered.pins.extend(pins(workspace, &workspace.store.resolve(typed).map_err(|_| error)?)?),
            Ok(()) => continue,
        }
    }
    if !typed.is_empty() {
        for line in gathered.describe().lines() {
            say(line);
        }
    }
    let drift: Vec<Drift> = gathered.pins.iter().filter_map(Pinned::drift).collect();
    if let Some(warning) = Drift::summary(&drift) {
        say(&warning);
    }
    Ok(gathered.pins)
}

/// Refuses context that a run could never pin. A URL is left for the run to fetch.
pub(crate) fn check_context(workspace: &Workspace, typed: &[String]) -> Result<()> {
    let local: Vec<String> = typed.iter().filter(|typed| !gather::is_url(typed)).cloned().collect();
    pins_for_run(workspace, &local, &|_| {}).map(drop)
}

/// The context as part of a prompt. An agent that cannot read files is given their text.
pub(crate) fn context_for(workspace: &Workspace, agent: &Agent, pins: &[Pinned]) -> String {
    let mut pins = pins.to_vec();
    for pinned in pins.iter_mut().filter(|pinned| pinned.pin.kind == PinKind::File && !agent.reads_files()) {
        pinned.content =
            gather::pinned_file(workspace, &pinned.pin.name).map(|bytes| String::from_utf8_lossy(&bytes).into());
    }
    describe_pins(&pins)
}
