//! Sending plans to a remote, and taking one off it.

use crate::git::Remote;
use crate::plan::{Action, Plan, PlanId};
use crate::problem::{failure, usage};
use crate::review::journal;
use crate::secrets;
use crate::store::{Fetched, Tips, rewrite::Rewriter};
use crate::sync::pull;
use crate::sync::pull::{Gain, Synced, clash};
use crate::text::count;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::time::Duration;

/// Plans in one push. Their refspecs must fit on a command line on every system.
const BATCH: usize = 100;
const MAX_RACES: u64 = 40;

/// What a plan holds besides its text, for its author to know before it first leaves the clone.
fn contents(workspace: &Workspace, plan: &Plan, remote: &Remote) -> String {
    let said =
        plan.events().iter().filter(|noted| matches!(noted.event.action, Action::Comment(_) | Action::Reply { .. }));
    let mut parts = vec![
        format!("{} in full", count(plan.versions.len(), "version")),
        count(said.count(), "comment"),
        "authors' names and emails".into(),
    ];
    let pins = workspace.store.shared_pins(&plan.id).unwrap_or_default().iter().filter(|pin| !pin.removed).count();
    if pins > 0 {
        parts.push(format!("{} (of a file, only its path and hash)", count(pins, "pin")));
    }
    let removed = workspace.store.removed_pins_in_approval(plan).unwrap_or_default().len();
    if removed > 0 {
        parts.push(format!("{} that your approval covers", count(removed, "removed pin")));
    }
    let origins = || plan.versions.iter().map(|version| &version.origin);
    if origins().any(|origin| origin.session.is_some()) {
        parts.push("agents' session ids".into());
    }
    let flags: BTreeSet<String> =
        origins().map(|origin| origin.launch.join(" ")).filter(|flags| !flags.is_empty()).collect();
    parts.extend(flags.into_iter().map(|flags| format!("the flags `{flags}`")));
    format!("Sharing {} with {} for the first time. It takes along {}.", plan.id, remote.name, parts.join(", "))
}

fn refused(remote: &Remote, what: &str, words: &str) -> anyhow::Error {
    failure(
        format!("{} refused {what}:\n{words}", remote.name),
        "nothing is lost here; deal with the cause, and try again",
    )
}

/// The copies on the remote that are this plan, under its id or a former one.
fn copies_of<'f>(
    workspace: &Workspace,
    plan: &Plan,
    copies: impl Iterator<Item = (&'f PlanId, Tips)>,
) -> Vec<(&'f PlanId, Tips)> {
    let ids: Vec<&PlanId> = plan.aliases().chain([&plan.id]).collect();
    let is_same =
        |id, tips| workspace.store.load_at(id, tips).and_then(|theirs| workspace.store.are_related(plan, &theirs));
    copies.filter(|(id, tips)| ids.contains(id) && is_same(id, *tips).unwrap_or(false)).collect()
}

/// Merges the remote's copy, and says what a push would add to it. None if nothing.
fn prepare(
    workspace: &Workspace,
    remote: &Remote,
    fetched: &Fetched,
    id: &PlanId,
) -> Result<Option<(PlanId, Tips, Gain)>> {
    journal::commit_abandoned_reviews(workspace, id)?;
    let theirs = fetched.tips(id);
    let mut id = id.clone();
    if theirs.is_some() && theirs == workspace.store.tips(&id)? {
        return Ok(None);
    }
    let before = theirs.map(|tips| workspace.store.load_at(&id, tips)).transpose()?;
    if let (Some(before), Some(tips)) = (&before, theirs) {
        if !workspace.store.are_related(&workspace.store.load(&id)?, before)? {
            return Err(clash(&id, remote));
        }
        id = pull::take_in(workspace, remote, &id, tips, &[], &mut BTreeSet::new())?.map_or(id, |(here, _)| here);
    }
    let is_news = |tips: &Tips| !tips.updates(&id, fetched.tips(&id)).is_empty();
    let Some(tips) = workspace.store.tips(&id)?.filter(is_news) else { return Ok(None) };
    let after = workspace.store.load_at(&id, tips)?;
    let under_former_id = || {
        let copies = copies_of(workspace, &after, fetched.plans.iter().map(|(id, tips)| (id, *tips)));
        copies
            .into_iter()
            .filter_map(|(id, tips)| workspace.store.load_at(id, tips).ok())
            .max_by_key(|plan| plan.events().len())
    };
    Ok(Some((id, tips, Gain::between(before.or_else(under_former_id).as_ref(), &after))))
}

/// Fails, saying where, if pushing `tips` would give the remote what looks like a credential.
fn check_for_secrets(workspace: &Workspace, fetched: &Fetched, id: &PlanId, tips: Tips) -> Result<()> {
    let copies = copies_of(workspace, &workspace.store.load_at(id, tips)?, fetched.copies());
    let theirs: Vec<Tips> = copies.into_iter().map(|(_, tips)| tips).collect();
    secrets::check_push(&workspace.store, id, tips, &theirs)
}

fn push_batch(
    workspace: &Workspace,
    remote: &Remote,
    fetched: &mut Fetched,
    ids: &[PlanId],
    allow_secrets: bool,
    synced: &mut Synced,
    announce: &mut impl FnMut(&Plan),
) -> Result<()> {
    let mut ids = ids.to_vec();
    for race in 0.. {
        let mut ready = Vec::new();
        for id in &ids {
            let checked = prepare(workspace, remote, fetched, id).and_then(|found| {
                if !allow_secrets && let Some((id, tips, _)) = &found {
                    check_for_secrets(workspace, fetched, id, *tips)?;
                }
                Ok(found)
            });
            match checked {
                Ok(Some(found)) => ready.push(found),
                Ok(None) => {}
                Err(error) => synced.errors.push(error),
            }
        }
        if ready.is_empty() {
            break;
        }
        for (id, ..) in ready.iter().filter(|(.., gain)| gain.is_new) {
            announce(&workspace.store.load(id)?);
        }
        let groups: Vec<_> = ready.iter().map(|(id, tips, _)| tips.updates(id, fetched.tips(id))).collect();
        let outcome = workspace.store.repo.push(remote, &groups)?;
        workspace.store.track(remote, &groups, &outcome)?;
        let mut unsent = Vec::new();
        for ((id, _, gain), updates) in ready.into_iter().zip(&groups) {
            let landed = updates.iter().filter(|update| outcome.landed.contains(&update.name)).count();
            if landed > 0 {
                // If only one of a plan's two refs was accepted, it is the versions, which are sent first.
                let events = if landed == updates.len() { gain.events } else { 0 };
                synced.add(id.clone(), Gain { events, ..gain });
            }
            if landed < updates.len() {
                unsent.push((id, updates));
            }
        }
        if unsent.is_empty() {
            break;
        }
        std::thread::sleep(Duration::from_millis(fastrand::u64(..=20 * race)));
        let stale = std::mem::replace(fetched, workspace.store.fetch(remote, &workspace.store.purged())?);
        // The winner of a race may still hold the ref's lock, and have moved nothing yet.
        let is_locked = race < 5 && outcome.words.contains("cannot lock ref");
        let mut turned_down = Vec::new();
        ids.clear();
        for (id, updates) in unsent {
            let Some(update) = updates.iter().find(|update| outcome.refused.contains(&update.name)) else {
                // Another plan's refusal held it back.
                ids.push(id);
                continue;
            };
            let has_lost_race = is_locked || stale.tip(&id, &update.name) != fetched.tip(&id, &update.name);
            if has_lost_race && race < MAX_RACES {
                ids.push(id);
            } else if outcome.landed.contains(&updates[0].name) {
                turned_down.push(format!("the review of {id}"));
            } else {
                turned_down.push(id.to_string());
            }
        }
        if !turned_down.is_empty() {
            synced.errors.push(refused(remote, &turned_down.join(", "), &outcome.words));
        }
    }
    Ok(())
}

/// Makes each plan's unshared commits the user's own, without the pins that were removed. Returns the plans that have something to send.
fn own_unshared(
    workspace: &Workspace,
    fetched: &Fetched,
    ids: BTreeSet<PlanId>,
    synced: &mut Synced,
) -> Result<Vec<PlanId>> {
    let mut ready = Vec::new();
    let mut to_rewrite = Vec::new();
    let mut rewriter = Rewriter::open(&workspace.store)?;
    for id in ids {
        let has_changed = journal::commit_abandoned_reviews(workspace, &id)
            .and_then(|_| Ok(workspace.store.tips(&id)? != fetched.tips(&id)));
        if matches!(has_changed, Ok(false)) {
            continue;
        }
        let needs_rewrite = |_| {
            Ok(workspace.store.has_foreign_commits(&rewriter, &id)?
                || workspace.store.has_removed_pins(&rewriter, &id)?)
        };
        match has_changed.and_then(needs_rewrite) {
            Ok(true) => to_rewrite.push(id),
            Ok(false) => ready.push(id),
            Err(error) => synced.errors.push(error),
        }
    }
    if !to_rewrite.is_empty() && workspace.store.repo.remote_names()?.len() > 1 {
        // Plain git may have pushed the same commits to another remote.
        drop(rewriter);
        workspace.store.ask_remotes()?;
        rewriter = Rewriter::open(&workspace.store)?;
    }
    for id in to_rewrite {
        let owned = workspace.store.make_own(&rewriter, &id);
        let owned = owned.with_context(|| format!("cannot put your name or signature on `{id}`"));
        match owned.and_then(|()| workspace.store.drop_removed_pins(&rewriter, &id)) {
            Ok(()) => ready.push(id),
            Err(error) => synced.errors.push(error),
        }
    }
    Ok(ready)
}

/// Pushes the plans named; else all of them, or those that the remote already has. `notice` is told what goes
/// with a plan before it is first shared.
pub fn push(
    workspace: &Workspace,
    typed: &[String],
    all: bool,
    allow_secrets: bool,
    remote: Option<&str>,
    notice: impl Fn(&str),
) -> Result<Synced> {
    let mut ids = typed.iter().map(|typed| workspace.store.resolve(typed)).collect::<Result<BTreeSet<_>>>()?;
    let remote = workspace.store.repo.push_side(workspace.store.repo.remote(remote)?);
    let mut fetched = workspace.store.fetch(&remote, &workspace.store.purged())?;
    if typed.is_empty() {
        ids.extend(
            workspace.store.all_tips()?.into_iter().map(|(id, _)| id).filter(|id| all || fetched.tips(id).is_some()),
        );
        for (former, tips) in &fetched.plans {
            if let Some(id) = workspace.store.follow_aliases(former.clone())?.filter(|id| !ids.contains(id))
                && !copies_of(workspace, &workspace.store.load(&id)?, [(former, *tips)].into_iter()).is_empty()
            {
                ids.insert(id);
            }
        }
    }
    let mut synced = Synced::default();
    let mut announced = BTreeSet::new();
    let mut announce = |plan: &Plan| {
        if announced.insert(plan.id.clone()) {
            notice(&contents(workspace, plan, &remote));
        }
    };
    workspace.store.repo.start_pushing();
    let ids = own_unshared(workspace, &fetched, ids, &mut synced)?;
    let _history = workspace.store.hold_history()?;
    for batch in ids.chunks(BATCH) {
        push_batch(workspace, &remote, &mut fetched, batch, allow_secrets, &mut synced, &mut announce)?;
    }
    Ok(synced)
}

/// Takes a plan off a remote, first keeping here whatever only the remote had. Returns the remote's name.
pub fn withdraw(workspace: &Workspace, id: &PlanId, remote: Option<&str>) -> Result<String> {
    let remote = workspace.store.repo.push_side(workspace.store.repo.remote(remote)?);
    let fetched = workspace.store.fetch(&remote, &[])?;
    let kept = workspace.store.tips(id)?.or(workspace.store.find_in_trash(id.as_str()).ok().map(|(_, tips)| tips));
    let copies = match kept {
        Some(tips) => copies_of(workspace, &workspace.store.load_at(id, tips)?, fetched.copies()),
        None => fetched.copies().filter(|(other, _)| *other == id).collect(),
    };
    if copies.is_empty() {
        let cause = if fetched.tips(id).is_some() { "has a different plan called" } else { "has no plan" };
        return Err(usage(
            format!("{} {cause} `{id}`", remote.name),
            "nothing was removed; leave out --remote to remove yours",
        ));
    }
    if workspace.store.exists(id)? {
        for (_, tips) in copies.iter() {
            workspace.store.merge_in(id, *tips)?;
        }
    }
    // Other clones keep their copies, so this history must stay as it is even when no remote has it.
    let shared = copies.iter().flat_map(|(_, tips)| [Some(tips.plan), tips.notes]).flatten();
    workspace.store.remember_shared(id, shared)?;
    let groups = [workspace.store.withdrawal(&fetched, &copies)?];
    let outcome = workspace.store.repo.push(&remote, &groups)?;
    workspace.store.track(&remote, &groups, &outcome)?;
    if !outcome.refused.is_empty() {
        return Err(refused(&remote, &format!("to remove {id}"), &outcome.words));
    }
    Ok(remote.name)
}
