//! Storing a version, and telling its author what it left undone.

mod ids;
pub mod plan_file;

pub(crate) use ids::derived_ids;

use crate::agent::Vendor;
use crate::document::{Document, diff::LineEdit};
use crate::plan::{HUMAN, Origin, Plan, PlanId, REWIND, Raised, UNKNOWN, Version, check_branch, check_length};
use crate::problem::{failure, usage};
use crate::review::{Thread, ThreadState, compare, gather, journal, lost_work};
use crate::store::NewVersion;
use crate::text::one_line;
use crate::workspace::{Workspace, check_word};
use anyhow::Result;
use std::sync::Arc;

#[derive(Debug, Default, Clone)]
pub struct Capture {
    /// As `document::decode` or `document::clean` gave it.
    pub text: String,
    pub plan_id: Option<String>,
    /// The plan whose work file the text is from. It is revised, unless another plan or a new one is named.
    pub owner: Option<PlanId>,
    pub parent: Option<String>,
    pub title: Option<String>,
    pub name: Option<String>,
    pub note: Option<String>,
    pub branch: Option<String>,
    /// The calling agent's name if None.
    pub source: Option<String>,
}

pub struct Captured {
    pub id: PlanId,
    pub version: Version,
    pub created: bool,
    pub is_new_plan: bool,
    /// The id that was asked for, if another plan has it.
    taken: Option<PlanId>,
    /// Comments whose text is as it was.
    pub untouched: Vec<Thread>,
    /// The other comments that no agent has answered. They stay in the briefs.
    pub unanswered: Vec<Thread>,
    pub undone: Vec<LineEdit>,
}

impl Captured {
    pub(crate) fn unchanged(id: PlanId, version: Version) -> Captured {
        Captured {
            id,
            version,
            created: false,
            is_new_plan: false,
            taken: None,
            untouched: vec![],
            unanswered: vec![],
            undone: vec![],
        }
    }

    pub fn name_taken(&self) -> Option<String> {
        let taken = self.taken.as_ref()?;
        Some(format!("Another plan has the id {taken}. To add a version to that one, use --plan-id {taken}."))
    }

    /// What to tell whoever captured it.
    pub fn describe(&self) -> String {
        let id = &self.id;
        let name = self.version.name();
        let branch = self.version.branch.as_ref().map_or(String::new(), |branch| format!(" on the branch {branch}"));
        let mut lines = vec![if self.created {
            format!("Captured {id} {name}{branch}: {}", self.version.title)
        } else {
            format!("Nothing to store: {id} {name} already has this text.")
        }];
        for thread in &self.untouched {
            let place = thread.lines().map_or(String::new(), |lines| format!(" ({lines})"));
            let answered = if thread.is_answered() { ", which you answered" } else { "" };
            let request = one_line(&thread.request(), 100);
            lines.push(format!("Untouched: the text under comment {}{place}{answered}: {request}", thread.id));
        }
        for thread in &self.unanswered {
            let request = one_line(&thread.request(), 100);
            lines.push(format!("Unanswered: comment {} stays open until you reply to it: {request}", thread.id));
        }
        for edit in &self.undone {
            let edit = edit.describe();
            lines.push(format!(
                "Undone: this version undid the reviewer's edit {edit}. Put it back, and capture again."
            ));
        }
        lines.push(format!("To review it, run: planx {id} {name}"));
        lines.join("\n")
    }
}

pub(crate) fn origin(workspace: &Workspace, source: Option<&str>) -> Result<Origin> {
    let caller = workspace.caller();
    let source = source.or(caller.map(|caller| caller.agent.as_str())).unwrap_or(UNKNOWN).trim();
    if [HUMAN, REWIND].iter().any(|kept| source.eq_ignore_ascii_case(kept)) {
        return Err(usage(
            format!("the source `{source}` is kept for planx's own review"),
            "name the agent, or leave it out",
        ));
    }
    check_word("source", source)?;
    let session = workspace.session()?;
    let launch = caller.and_then(|caller| Some(Vendor::parse(&caller.agent)?.portable(&caller.flags)));
    let dir = workspace.relative(&workspace.cwd);
    let base = workspace.store.repo.head();
    Ok(Origin { source: source.into(), session, launch: launch.unwrap_or_default(), dir, base, restores: None })
}

pub fn store_version(workspace: &Workspace, mut request: Capture) -> Result<Captured> {
    let document = Arc::new(Document::checked(std::mem::take(&mut request.text))?);
    let note = request.note.clone().unwrap_or_default();
    check_length(&note)?;
    let mut new = NewVersion::revising(
        None,
        document,
        origin(workspace, request.source.as_deref())?,
        workspace.store.repo.identity(),
    );
    new.note = note;
    new.title = request.title.clone().filter(|title| !title.trim().is_empty());
    new.branch = request.branch.as_deref().map(check_branch).transpose()?;
    let named = request.plan_id.map(|typed| workspace.store.resolve(&typed)).transpose()?;
    match named.or(request.owner.filter(|_| request.name.is_none())) {
        Some(id) => capture_revision(workspace, id, request.parent.as_deref(), new),
        None if request.parent.is_some() || new.branch.is_some() => {
            Err(usage("--parent and --branch belong to an existing plan", "name it with --plan-id"))
        }
        None => capture_plan(workspace, request.name.as_deref(), new),
    }
}

fn capture_plan(workspace: &Workspace, name: Option<&str>, new: NewVersion) -> Result<Captured> {
    let text = new.document.text();
    let title = new.title.clone().unwrap_or_else(|| new.document.title());
    let ids: Box<dyn Iterator<Item = PlanId>> = match name {
        Some(name) => Box::new(PlanId::named(name)?),
        None => Box::new(derived_ids(&title, text)),
    };
    let mut taken = None;
    for id in ids {
        let id = workspace.store.follow_aliases(id.clone())?.unwrap_or(id);
        let mut same = None;
        let decide = |plan: Option<&Plan>| {
            same = journal::with_text(
                workspace,
                plan.into_iter().flat_map(|plan| [plan.latest(), &plan.versions[0]]),
                text,
            )?
            .cloned();
            Ok(plan.is_none().then(|| new.clone()))
        };
        let added = workspace
            .store
            .add_version(&id, decide, |version| workspace.record_launch(&id, version.commit.to_string()))?;
        let created = added.is_some();
        if let Some(version) = added.or(same) {
            let taken = taken.filter(|_| created && name.is_some());
            return Ok(Captured { created, is_new_plan: created, taken, ..Captured::unchanged(id, version) });
        }
        taken.get_or_insert(id);
    }
    Err(failure("every id for this plan is taken", "choose one with --name"))
}

fn capture_revision(workspace: &Workspace, id: PlanId, parent: Option<&str>, new: NewVersion) -> Result<Captured> {
    journal::commit_abandoned_reviews(workspace, &id)?;
    let pending = workspace.store.pending(&id, None)?;
    let mut same = None;
    let mut before = None;
    let decide = |plan: Option<&Plan>| {
        let plan = before.insert(plan.cloned().ok_or_else(|| usage(format!("plan `{id}` was removed"), "restore it"))?);
        let branches = plan.branches();
        let named = parent.map(|typed| plan.select(typed)).transpose()?;
        // A revision of an alternative stays on it.
        let inherited =
            named.and_then(|parent| parent.branch.clone()).filter(|name| branches.contains_key(name.as_str()));
        let branch = new.branch.clone().or(inherited);
        let head = branch.as_deref().map_or(Some(plan.latest()), |name| branches.get(name).copied());
        same = journal::with_text(workspace, head, new.document.text())?.cloned();
        let parent = named.or(head).unwrap_or(plan.latest());
        Ok(same.is_none().then(|| NewVersion { parent: Some(parent.commit), branch, ..new.clone() }))
    };
    let added =
        workspace.store.add_version(&id, decide, |version| workspace.record_launch(&id, version.commit.to_string()))?;
    let created = added.is_some();
    let (Some(version), Some(mut plan)) = (added.or(same), before) else { unreachable!("`decide` ran to its end") };
    plan.add_pending(&pending.events);
    let asked = threads_to_address(workspace, &plan, &version, &new.document)?;
    let is_untouched = |thread: &Thread| thread.place.is_some() && thread.state() == ThreadState::Open;
    let (untouched, mut unanswered): (Vec<_>, Vec<_>) = asked.into_iter().partition(is_untouched);
    unanswered.retain(Thread::is_waiting);
    let undone = lost_work::undone(workspace, &plan, &version, &new.document)?;
    Ok(Captured { id, version, created, is_new_plan: false, taken: None, untouched, unanswered, undone })
}

/// The comments that `version` should address, placed on its text: those that await an answer, and those from the
/// last review that already have one.
fn threads_to_address(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    document: &Arc<Document>,
) -> Result<Vec<Thread>> {
    let mut asked = gather(plan, version);
    let round: Vec<_> = plan.parent(version).into_iter().flat_map(|parent| plan.round(parent)).collect();
    let is_from_last_review = |raised: &Raised| round.iter().any(|reviewed| reviewed.commit == raised.on);
    asked.retain(|thread| thread.is_waiting() || thread.is_answered() && thread.raised.iter().any(is_from_last_review));
    compare::place(workspace, plan, &mut asked, document)?;
    Ok(asked)
}
