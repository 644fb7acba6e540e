//! The review screen: its state and its loop.

mod annotate;
mod approve;
mod commands;
mod draw;
mod edit;
mod handoff;
mod lock;
mod navigate;
mod page;
mod viewport;

use super::entry::{Entry, Typed};
use super::keys::command_for;
use super::menu::{Choice, Item, Menu};
use super::{Departure, Screen};
use crate::exchange::export::obsidian;
use crate::plan::{Label, ObjectId, PlanId, Version};
use crate::problem::explain;
use crate::review::compare::Comparison;
use crate::review::drift;
use crate::review::handoff::{Exit, Route};
use crate::review::session::{self, Draft, Outcome, Saving, Seen, Session};
use crate::text::count;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use commands::{Command, KEYS};
use crossterm::event::Event;
use page::Page;
use ratatui::layout::Rect;
use std::time::{Duration, Instant};

/// How often to look for versions and comments from elsewhere.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// What a menu's item does.
#[derive(Clone)]
enum MenuAction {
    Nothing,
    GoTo(usize),
    Base(ObjectId),
    Label(Label),
    Exit(Exit),
}

/// What is being typed.
enum Typing {
    Draft(Draft),
    Search,
    Command(Exit),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Plan,
    /// Agents have just reviewed the plan, and can take it round again.
    AfterRun { is_approved: bool },
    /// A file or some code. There is no hand-off: ending the review prints the feedback.
    Feedback,
}

#[derive(Default)]
pub struct Opening<'a> {
    /// Version selectors, as in `planx diff ID A B`. One alone is the version to read; of two, `a` is the base.
    pub a: Option<&'a str>,
    pub b: Option<&'a str>,
    /// Esc has somewhere to go back to.
    pub from_picker: bool,
    pub mode: Mode,
    /// A hook opened it, so it ignores typing until the user unlocks it.
    pub is_locked: bool,
}

struct Review<'a> {
    session: Session<'a>,
    page: Page,
    /// The page shown before this one, kept so that going back needs no new diff.
    previous_page: Option<Page>,
    menu: Option<Menu<MenuAction>>,
    summary: Option<approve::SummaryBox>,
    typing: Option<(Entry, Typing)>,
    /// Shown until the next key, with whether it is an error.
    message: Option<(String, bool)>,
    /// The user's choice. Until they make one, the terminal's width decides.
    side_by_side: Option<bool>,
    /// What was being compared with when the diff was turned off.
    hidden_base: Option<Version>,
    /// Where the rows were last drawn. Empty before the first frame.
    body: Rect,
    was_told_of_draft: bool,
    /// The stored comment that a second `D` would delete.
    to_delete: Option<String>,
    from_picker: bool,
    mode: Mode,
    is_locked: bool,
    departure: Option<Departure>,
}

/// Unless two versions are named, the diff is against the version that the user last reviewed.
fn first_page(session: &Session, opening: &Opening, color: bool) -> Result<Page> {
    let Comparison { base, target } = Comparison::select(&session.plan, opening.a, opening.b)?;
    let base = if opening.b.is_some() { base } else { session.last_reviewed(target) };
    let mut page = Page::open(session, base.cloned(), target.clone(), None)?;
    page.painter.color = color;
    page.folds.whole |= opening.b.is_none() && session.is_all_new(target);
    page.lay_out();
    Ok(page)
}

/// Runs the review screen until the user leaves, then stores the review.
pub fn review(workspace: &Workspace, id: &PlanId, opening: Opening, screen: &mut Screen) -> Result<Departure> {
    let mut session = Session::open(workspace, id, Saving::AtTheEnd)?;
    session.carry_edits(&Comparison::select(&session.plan, opening.a, opening.b)?.target.clone())?;
    let page = first_page(&session, &opening, screen.color)?;
    let mut review = Review {
        session,
        page,
        previous_page: None,
        menu: None,
        summary: None,
        typing: None,
        message: None,
        side_by_side: None,
        hidden_base: None,
        body: Rect::ZERO,
        was_told_of_draft: false,
        to_delete: None,
        from_picker: opening.from_picker,
        mode: opening.mode,
        is_locked: opening.is_locked,
        departure: None,
    };
    let approval_before = review.session.plan.approval().cloned();
    let departure = review.run(screen)?;
    let stored = review.session.finish(&review.page.target, false).with_context(|| match review.session.unsaved() {
        lost if lost.is_empty() => "the review is kept in its journal, but could not be put in git".into(),
        lost => format!("the review could not be saved. This is what you wrote:\n\n{}\n\nThe cause", lost.join("\n")),
    })?;
    let plan = &review.session.plan;
    let approved = plan.approved().filter(|_| plan.approval() != approval_before.as_ref());
    let obsidian_message = approved.and_then(|version| obsidian::after_approval(workspace, plan, version));
    Ok(match departure {
        Departure::Quit(_) if obsidian_message.is_some() => Departure::Quit(obsidian_message.unwrap_or_default()),
        Departure::Quit(_) if stored.commit != review.page.target.commit => {
            let parent = plan.parent(&stored).filter(|parent| parent.commit != review.page.target.commit);
            let joined = parent.map_or(String::new(), |parent| format!(", on top of {}", parent.name()));
            Departure::Quit(format!("Your edits are {id} {}{joined}.", stored.name()))
        }
        other => other,
    })
}

impl Review<'_> {
    fn run(&mut self, screen: &mut Screen) -> Result<Departure> {
        screen.draw(|frame| self.draw(frame))?;
        if !self.is_locked {
            self.session.mark_seen(&self.page.target);
        }
        let mut watched = Instant::now();
        loop {
            let mut is_stale = self.page.painter.markup.code.advance();
            if is_stale {
                self.page.repaint();
            }
            if self.page.drift.is_none() {
                let Page { target, diff_view, .. } = &self.page;
                let drift =
                    drift::drift_warning(self.session.workspace, &self.session.plan, target, diff_view.document())
                        .unwrap_or_default();
                is_stale |= drift.is_some();
                self.page.drift = Some(drift);
            }
            let mut timeout = if is_stale || self.page.painter.markup.code.is_busy() {
                Duration::from_millis(5)
            } else {
                POLL_INTERVAL
            };
            // Keys that are already waiting share one frame.
            while let Some(event) = screen.event(timeout)? {
                if let Err(error) = self.handle(&event, screen) {
                    self.message = Some((explain(&error), true));
                }
                if let Some(departure) = self.departure.take() {
                    return Ok(departure);
                }
                is_stale = true;
                timeout = Duration::ZERO;
                // Draw the approval summary before the next key, so that typed-ahead keys cannot approve it unseen.
                if self.summary.is_some() {
                    break;
                }
            }
            if watched.elapsed() >= POLL_INTERVAL {
                watched = Instant::now();
                is_stale |= self.watch().unwrap_or(false);
                // The agent got its answer elsewhere, so the pane that it opened can go.
                if self.is_locked && self.session.waiting_agent().is_none() {
                    return Ok(Departure::Quit(String::new()));
                }
            }
            if is_stale {
                screen.draw(|frame| self.draw(frame))?;
            }
        }
    }

    /// Picks up versions and comments from other processes. Returns whether the screen needs redrawing.
    fn watch(&mut self) -> Result<bool> {
        // A selection is made of rows, which must not shift under it.
        if self.page.selection.is_some() {
            return Ok(false);
        }
        let Some(news) = self.session.refresh()? else { return Ok(false) };
        self.message.take_if(|(_, is_error)| news.versions > 0 && !*is_error);
        if news.remarks > 0 {
            self.say(format!("{} arrived.", count(news.remarks, "new comment")));
        }
        self.page.update_threads(&self.session)?;
        Ok(true)
    }

    fn say(&mut self, message: impl Into<String>) {
        self.message = Some((message.into(), false));
    }

    /// What the user has on screen. Every command carries it, so that it acts on exactly that text.
    fn seen(&mut self) -> Seen {
        self.session.see(&self.page.target, self.page.diff_view.document())
    }

    /// Sends a command to the review, and shows what else it has to say.
    fn send(&mut self, command: session::Command) -> Result<Outcome> {
        let seen = self.seen();
        let outcome = self.session.run(&seen, command)?;
        if !outcome.notices.is_empty() {
            self.say(outcome.notices.join("\n"));
        }
        Ok(outcome)
    }

    /// Shows another version, or the same one after an edit, and keeps the reader's place.
    fn show(&mut self, base: Option<Version>, target: Version) -> Result<()> {
        self.switch_page(base, target, false)
    }

    fn switch_page(&mut self, base: Option<Version>, target: Version, to_change: bool) -> Result<()> {
        let mut page = match self.previous_page.take().filter(|page| page.shows(&self.session, base.as_ref(), &target))
        {
            Some(mut page) => {
                page.fill(&self.session)?;
                page
            }
            None => Page::open(&self.session, base, target, Some(&self.page))?,
        };
        page.follow(&mut self.page, to_change);
        self.previous_page = Some(std::mem::replace(&mut self.page, page));
        Ok(())
    }

    fn reload(&mut self) -> Result<()> {
        self.show(self.page.base.clone(), self.page.target.clone())
    }

    fn handle(&mut self, event: &Event, screen: &mut Screen) -> Result<()> {
        if self.is_locked {
            return self.handle_while_locked(event);
        }
        if event.is_key() {
            self.message = None;
        }
        if let Some((mut entry, typing)) = self.typing.take() {
            let typed = entry.handle(event);
            let text = entry.text();
            let result = match (&typing, typed) {
                (Typing::Draft(draft), Typed::Save) => self.save_draft(draft, &text),
                (Typing::Draft(draft), _) => self.keep_draft(draft, &text),
                (Typing::Search, Typed::Save) => self.search(&text),
                (Typing::Command(exit), Typed::Save) => self.hand_off_rewritten(exit, &text),
                _ => Ok(()),
            };
            let is_finished = typed == Typed::Leave || (typed == Typed::Save && result.is_ok());
            if !is_finished {
                self.typing = Some((entry, typing));
            }
            return result;
        }
        if let Some(summary) = self.summary.take() {
            return self.handle_in_summary(summary, event);
        }
        if let Some(menu) = &mut self.menu {
            let Some(choice) = menu.handle(event) else { return Ok(()) };
            let action = menu.value().cloned().unwrap_or(MenuAction::Nothing);
            return self.choose(choice, action);
        }
        match (event, command_for(KEYS, event)) {
            (Event::Mouse(mouse), _) => self.mouse(*mouse),
            (_, Some(command)) => self.command(command, screen)?,
            _ => {}
        }
        self.page.scroll_to_cursor();
        Ok(())
    }

    fn choose(&mut self, choice: Choice, action: MenuAction) -> Result<()> {
        match (choice, action) {
            (Choice::Take, MenuAction::Exit(exit)) => return self.hand_off(exit),
            (Choice::Edit, MenuAction::Exit(exit)) if exit.route != Route::Waiting => {
                self.typing = Some((Entry::new(&exit.label, &exit.line), Typing::Command(exit)));
                return Ok(());
            }
            (Choice::Edit, _) => return Ok(()),
            (Choice::Take, MenuAction::GoTo(position)) => self.page.reveal(position),
            (Choice::Take, MenuAction::Base(base)) => {
                self.show(self.session.plan.version(base).cloned(), self.page.target.clone())?
            }
            (Choice::Take, MenuAction::Label(label)) => self.label(label)?,
            _ => {}
        }
        self.menu = None;
        Ok(())
    }

    fn command(&mut self, command: Command, screen: &mut Screen) -> Result<()> {
        if command != Command::Delete {
            self.to_delete = None;
        }
        match command {
            Command::Approve
            | Command::Withdraw
            | Command::Edit
            | Command::Editor
            | Command::Version(_)
            | Command::ToggleDiff
            | Command::ChooseBase
                if self.page.diff_view.is_code =>
            {
                self.say("Code is only read here. Press f to comment, or x on a file's name to reject the file.");
            }
            Command::HandOff if self.mode == Mode::Feedback => self.quit()?,
            Command::Comment => self.begin_comment()?,
            Command::Note => self.begin_note(),
            Command::Strike => self.strike()?,
            Command::Label => self.choose_label()?,
            Command::Reply | Command::Resolve | Command::Delete => self.on_thread(command)?,
            Command::ContinueDraft => self.continue_draft()?,
            Command::Edit => self.begin_edit()?,
            Command::Editor => self.run_editor(screen)?,
            Command::Undo => self.undo()?,
            Command::Approve => self.begin_approval()?,
            Command::Withdraw => self.withdraw()?,
            Command::HandOff => self.open_handoff()?,
            Command::Cancel if self.page.selection.take().is_some() => {}
            Command::Cancel if self.page.painter.needle.take().is_some() => self.page.repaint(),
            Command::Cancel => self.departure = self.from_picker.then_some(Departure::Back),
            Command::Quit => self.quit()?,
            Command::Help => {
                let items = KEYS
                    .iter()
                    .map(|key| Item::new(MenuAction::Nothing, format!("{:<10}{}", key.name(), key.help), ""));
                self.menu = Some(Menu::new("Keys", items.collect(), 0));
            }
            movement => self.navigate(movement)?,
        }
        Ok(())
    }
}
