//! An open review. It owns its data, and changes only by [`Command`]s. Each change is on disk before it returns.

mod aftermath;
mod command;
mod comments;
mod decisions;
mod edits;
mod screen;
mod views;

use crate::review::amend;
use crate::review::journal;
pub use crate::store::Draft;
pub use aftermath::{Aftermath, Delivery};
pub use command::{Anchor, Command, Extent, Outcome, Seen};
pub use screen::{Baseline, Screen};

use crate::plan::{Action, Actor, ObjectId, Plan, PlanId, Version, VersionEvent};
use crate::problem::usage;
use crate::review::journal::{Ending, move_drafts};
use crate::review::{Subject, SummaryItem};
use crate::store::{Journal, Pending, Tips};
use crate::workspace::Workspace;
use anyhow::Result;
use rustc_hash::FxHashSet;
use views::Recent;

/// When a review's work enters git. Until then it is in the review's journal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Saving {
    /// When the review ends, so that any step can be undone.
    AtTheEnd,
    /// Comments and decisions at once. Edits wait, so that they make one version.
    EventsAtOnce,
    /// After each command, with no journal.
    AllAtOnce,
}

/// What arrived from outside since the last look.
#[derive(Default)]
pub struct News {
    pub versions: usize,
    pub remarks: usize,
}

pub struct Session<'a> {
    pub workspace: &'a Workspace,
    /// With this review's events and those of any other in progress.
    pub plan: Plan,
    pub drafts: Vec<Draft>,
    saving: Saving,
    me: Actor,
    stored: Plan,
    tips: Option<Tips>,
    others: Pending,
    pending: Pending,
    undo_stack: Vec<Pending>,
    /// None until there is something to keep, so that reading writes nothing.
    journal: Option<Journal>,
    /// What a command has picked up, and `refresh` has yet to report.
    news: Option<News>,
    shown_texts: Recent<Subject>,
    shown_summaries: Recent<Vec<SummaryItem>>,
}

/// What killed reviews left, gathered into one of their journals.
#[derive(Default)]
struct Inherited {
    journal: Option<Journal>,
    pending: Pending,
    drafts: Vec<Draft>,
}

fn inherit(workspace: &Workspace, id: &PlanId) -> Result<Inherited> {
    let mut journals = workspace.store.abandoned_journals(id);
    let mut all = Inherited::default();
    for journal in &journals {
        let mut left = journal.pending()?;
        let mut drafts = journal.drafts();
        // Two edits of one version cannot both be the text on screen, so the later one goes into git now.
        if left.edits.iter().any(|edit| all.pending.edit_of(edit.of).is_some()) {
            move_drafts(
                &mut drafts,
                &journal::store_review(workspace, id, &std::mem::take(&mut left), Ending::Killed)?,
            );
        }
        all.pending.events.extend(left.events);
        all.pending.edits.extend(left.edits);
        all.drafts.extend(drafts);
    }
    all.journal = journals.pop();
    if let Some(kept) = all.journal.as_ref().filter(|_| !journals.is_empty()) {
        kept.save(&all.pending)?;
        kept.save_drafts(&all.drafts)?;
        for emptied in &journals {
            emptied.save(&Pending::default())?;
            emptied.save_drafts(&[])?;
        }
    }
    Ok(all)
}

impl<'a> Session<'a> {
    /// A review with a journal takes up whatever killed reviews of this plan left.
    pub fn open(workspace: &'a Workspace, id: &PlanId, saving: Saving) -> Result<Session<'a>> {
        let inherited = if saving == Saving::AllAtOnce { Inherited::default() } else { inherit(workspace, id)? };
        // The journals first: what leaves them in between is in git by then.
        let others = workspace.store.pending(id, inherited.journal.as_ref())?;
        let tips = workspace.store.tips(id)?;
        let stored = workspace.store.load(id)?;
        let mut session = Session {
            workspace,
            plan: stored.clone(),
            drafts: inherited.drafts,
            saving,
            me: workspace.actor(),
            stored,
            tips,
            others,
            pending: inherited.pending,
            undo_stack: Vec::new(),
            journal: inherited.journal,
            news: None,
            shown_texts: Recent::default(),
            shown_summaries: Recent::default(),
        };
        session.combine();
        Ok(session)
    }

    /// A review that lasts for one command, on the plan that a user has named.
    pub fn briefly(workspace: &'a Workspace, typed: &str) -> Result<Session<'a>> {
        Session::open(workspace, &workspace.store.resolve(typed)?, Saving::AllAtOnce)
    }

    /// Runs a command on the version that a user has named, as it is now.
    pub fn run_on(&mut self, version: &str, command: Command) -> Result<Outcome> {
        let version = self.plan.select(version)?.clone();
        let seen = self.see_now(&version)?;
        self.run(&seen, command)
    }

    /// Who is acting.
    pub fn actor(&self) -> &Actor {
        &self.me
    }

    fn combine(&mut self) {
        self.plan = self.stored.clone();
        self.plan.add_pending(&self.others.events);
        self.plan.add_pending(&self.pending.events);
    }

    /// The version that a view named, even if its history has since been rewritten.
    pub fn version(&self, commit: ObjectId) -> Result<Version> {
        if let Some(version) = self.plan.version(commit) {
            return Ok(version.clone());
        }
        let replacement = self.workspace.store.replacements(&self.plan.id)?.get(&commit).copied();
        let found = replacement.and_then(|commit| self.plan.version(commit)).cloned();
        found.ok_or_else(|| usage("this plan has no such version", "open the review again"))
    }

    /// Picks up what others have written. None if nothing has changed since the last call.
    pub fn refresh(&mut self) -> Result<Option<News>> {
        self.catch_up()?;
        Ok(self.news.take())
    }

    fn catch_up(&mut self) -> Result<()> {
        let store = &self.workspace.store;
        let Some(id) = store.follow_aliases(self.plan.id.clone())? else {
            let cause = format!("plan `{}` was removed", self.plan.id);
            return Err(usage(cause, format!("`planx restore {}` brings it back from the trash", self.plan.id)));
        };
        let others = store.pending(&id, self.journal.as_ref())?;
        let tips = store.tips(&id)?;
        if others == self.others && tips == self.tips && id == self.plan.id {
            return Ok(());
        }
        let versions_before = self.plan.versions.len();
        let remarks_before = self.plan.snapshot().remark_count();
        self.stored = store.load(&id)?;
        self.others = others;
        self.tips = tips;
        self.combine();
        self.forget_stored_events()?;
        let news = self.news.get_or_insert_default();
        news.versions += self.plan.versions.len().saturating_sub(versions_before);
        news.remarks += self.plan.snapshot().remark_count().saturating_sub(remarks_before);
        Ok(())
    }

    fn journal(&mut self) -> Result<&Journal> {
        let journal = self.journal.take().map_or_else(|| self.workspace.store.new_journal(&self.plan.id), Ok)?;
        Ok(self.journal.insert(journal))
    }

    /// If the journal cannot be written, the change stands in memory, and `unsaved` has its text.
    fn replace(&mut self, pending: Pending) -> Result<()> {
        let is_journal_due = match self.saving {
            Saving::AtTheEnd => true,
            Saving::EventsAtOnce => self.journal.is_some() || !pending.edits.is_empty(),
            Saving::AllAtOnce => false,
        };
        self.pending = pending.clone();
        self.combine();
        if is_journal_due { self.journal()?.save(&pending) } else { Ok(()) }
    }

    fn change(&mut self, change: impl FnOnce(&mut Pending)) -> Result<()> {
        let mut pending = self.pending.clone();
        change(&mut pending);
        self.undo_stack.push(self.pending.clone());
        self.replace(pending)
    }

    fn add(&mut self, events: Vec<VersionEvent>) -> Result<()> {
        self.change(|pending| pending.events.extend(events))
    }

    /// Replaces or drops events, to change the one called `id` wherever it is kept. False if that one has been
    /// shared, and so nothing was changed.
    fn amend(&mut self, id: &str, amend: &dyn Fn(VersionEvent) -> Option<VersionEvent>) -> Result<bool> {
        let holds_it = |events: &[VersionEvent]| events.iter().any(|noted| noted.event.id == id);
        let is_stored = holds_it(self.stored.events());
        if is_stored || holds_it(&self.others.events) {
            // A fetch may ask for a password, which only a plain command leaves the terminal free for.
            if self.saving == Saving::AllAtOnce {
                self.workspace.store.ask_remotes()?;
            }
            if !amend::amend_stored(self.workspace, &self.plan.id, id, amend)? {
                return Ok(false);
            }
            self.catch_up()?;
        }
        self.change(|pending| pending.events = pending.events.drain(..).filter_map(amend).collect())?;
        if is_stored {
            self.undo_stack.clear();
        }
        Ok(true)
    }

    /// False if there was nothing to undo.
    pub fn undo(&mut self) -> Result<bool> {
        let Some(earlier) = self.undo_stack.pop() else { return Ok(false) };
        self.replace(earlier)?;
        Ok(true)
    }

    pub fn save_drafts(&mut self) -> Result<()> {
        let drafts = self.drafts.clone();
        if drafts.is_empty() && self.journal.is_none() { Ok(()) } else { self.journal()?.save_drafts(&drafts) }
    }

    /// Whether this review made the event, and has not yet put it in git.
    pub fn is_pending(&self, id: &str) -> bool {
        self.pending.events.iter().any(|noted| noted.event.id == id)
    }

    /// Puts into git what this kind of review does not keep for later. `version` follows its edits.
    fn save_as_due(&mut self, version: &mut Version) -> Result<()> {
        if self.saving == Saving::AllAtOnce && !self.pending.edits.is_empty() {
            *version = self.finish(version, false)?;
        }
        if self.saving == Saving::AtTheEnd || self.pending.events.is_empty() {
            return Ok(());
        }
        let written = journal::write(self.workspace, &self.plan.id, &self.events_to_write());
        // A command that failed is its sender's to repeat, so it is not kept either way.
        self.undo_stack.clear();
        if written.is_ok() {
            self.catch_up()?;
        }
        self.replace(Pending { events: Vec::new(), ..self.pending.clone() })?;
        written
    }

    /// This review's events. An answer to another open review takes that review's events so far along, so that the
    /// log has the two in the order that they happened.
    fn events_to_write(&self) -> Vec<VersionEvent> {
        let is_in_thread = |noted: &VersionEvent, thread: &str| {
            noted.event.id == thread || noted.event.action.thread() == Some(thread)
        };
        let mut threads = self.pending.events.iter().filter_map(|noted| noted.event.action.thread());
        let is_an_answer = threads.any(|thread| self.others.events.iter().any(|other| is_in_thread(other, thread)));
        let earlier = if is_an_answer { self.others.events.as_slice() } else { &[] };
        [earlier, &self.pending.events].concat()
    }

    /// Another writer may have put this review's events into git. They can then no longer be undone.
    fn forget_stored_events(&mut self) -> Result<()> {
        let stored: FxHashSet<&str> = self.stored.events().iter().map(|noted| noted.event.id.as_str()).collect();
        let mut pending = self.pending.clone();
        pending.events.retain(|noted| !stored.contains(noted.event.id.as_str()));
        if pending == self.pending {
            return Ok(());
        }
        self.undo_stack.clear();
        self.replace(pending)
    }

    /// Puts the review into git, and returns `version`, or the version made from its edits. With `exactly`, that
    /// holds the text on screen and no other review's edits, as it must for an approval or a build.
    pub fn finish(&mut self, version: &Version, exactly: bool) -> Result<Version> {
        if self.pending.is_empty() {
            return Ok(version.clone());
        }
        self.catch_up()?;
        if self.saving == Saving::AllAtOnce {
            journal::commit_abandoned_reviews(self.workspace, &self.plan.id)?;
        }
        let shown = self.edited(version).cloned();
        let ending = if exactly { Ending::Deciding(version.commit) } else { Ending::On(version.commit) };
        let made = journal::store_review(self.workspace, &self.plan.id, &self.pending, ending)?;
        move_drafts(&mut self.drafts, &made);
        self.save_drafts()?;
        self.undo_stack.clear();
        self.replace(Pending::default())?;
        self.catch_up()?;
        self.news = None;
        let result = made.into_iter().find(|(of, _)| *of == version.commit).map_or(version.clone(), |(_, made)| made);
        // Edits that were joined to a version that nobody has opened make a text that nobody has read.
        let was_on_screen = shown.map_or(Ok(true), |text| self.workspace.store.has_text(&result, &text))?;
        if self.is_read(version) {
            self.mark_seen(if was_on_screen { &result } else { version });
        }
        Ok(result)
    }

    /// What was typed and is in neither git nor the journal, to print when both have failed.
    pub fn unsaved(&self) -> Vec<String> {
        if self.journal.as_ref().is_some_and(|journal| journal.pending().is_ok_and(|kept| kept == self.pending)) {
            return Vec::new();
        }
        let said = self.pending.events.iter().filter_map(|noted| match &noted.event.action {
            Action::Comment(comment) => {
                let place = comment.lines.map_or("note".into(), |lines| lines.to_string());
                Some(format!("{place}: {}", comment.text))
            }
            Action::Reply { text, to } | Action::Reword { text, to } => Some(format!("on {to}: {text}")),
            _ => None,
        });
        let edits = self.pending.edits.iter().map(|edit| edit.text.to_string());
        said.chain(edits).chain(self.drafts.iter().map(|draft| draft.text.clone())).collect()
    }
}
