//! Ending a review: the list of ways back to an agent.

use super::{MenuAction, Mode, Review};
use crate::agent::HandoffKind;
use crate::review::handoff::{Exit, Obstacle, Route};
use crate::review::session::{Command, Delivery};
use crate::tui::Departure;
use crate::tui::menu::{Item, Menu};
use crate::tui::theme::{CODE, COMMENT, QUIET};
use anyhow::Result;
use std::path::Path;

fn item(exit: Exit, here: &Path) -> Item<MenuAction> {
    let mut details = Vec::new();
    let is_dimmed = exit.obstacle.is_some();
    if !exit.line.is_empty() {
        details.push((exit.line.clone(), if is_dimmed { QUIET } else { CODE }));
    }
    if let Some(launch) = &exit.launch
        && launch.cwd != here
    {
        details.push((format!("in {}", launch.cwd.display()), QUIET));
    }
    if let Some(obstacle) = &exit.obstacle {
        details.push((obstacle.to_string(), COMMENT));
    }
    let label = exit.label.clone();
    Item { details, is_dimmed, ..Item::new(MenuAction::Exit(exit), label, "") }
}

impl Review<'_> {
    pub(super) fn is_approved(&self) -> bool {
        self.session.is_approved(&self.page.target)
    }

    /// Leaving sends the review to an agent that is waiting for it.
    pub(super) fn quit(&mut self) -> Result<()> {
        self.departure = Some(Departure::Quit(String::new()));
        if let Some(hook) = self.session.waiting_hook() {
            let stored = self.send(Command::RequestChanges)?.version;
            let said = match self.session.delivery(&hook, &stored, false)? {
                Delivery::Taken => format!("Your review has gone to {}.", hook.agent),
                Delivery::NotTaken(instead) => instead,
            };
            self.departure = Some(Departure::Quit(said));
        }
        Ok(())
    }

    pub(super) fn open_handoff(&mut self) -> Result<()> {
        let (mut exits, is_asked) = self.session.exits(&self.page.target)?;
        let in_session = exits.iter_mut().find(|exit| exit.route == Route::Agent && exit.kind == HandoffKind::Revise);
        if let (Mode::AfterRun { .. }, Some(exit)) = (self.mode, in_session) {
            let label = "Decline: send it round the agents again".into();
            let obstacle = (!is_asked).then_some(Obstacle::NothingAsked);
            *exit = Exit { route: Route::Waiting, label, line: String::new(), launch: None, obstacle, ..exit.clone() };
        }
        let kind = if is_asked && !self.is_approved() { HandoffKind::Revise } else { HandoffKind::Execute };
        let likely = exits.iter().position(|exit| exit.kind == kind && exit.obstacle.is_none());
        let title = format!("Hand off {} {}", self.session.plan.id, self.session.coming_name(&self.page.target));
        let items = exits.into_iter().map(|exit| item(exit, &self.session.workspace.cwd)).collect();
        self.menu = Some(Menu::new(title, items, likely.unwrap_or(0)).numbered());
        Ok(())
    }

    pub(super) fn hand_off_rewritten(&mut self, exit: &Exit, line: &str) -> Result<()> {
        if line.trim() == exit.line {
            return self.hand_off(exit.clone());
        }
        let name = self.session.coming_name(&self.page.target);
        let mut rewritten = exit.rewritten(line, &self.session.plan, &name, self.session.workspace.cwd.clone())?;
        if exit.route == Route::Custom && exit.obstacle == Some(Obstacle::NothingAsked) {
            rewritten.obstacle = Some(Obstacle::NothingAsked);
        }
        self.hand_off(rewritten)
    }

    pub(super) fn hand_off(&mut self, exit: Exit) -> Result<()> {
        if let Some(obstacle) = &exit.obstacle {
            anyhow::bail!("This cannot be used: {obstacle}.");
        }
        if exit.route == Route::Waiting && self.mode != Mode::Plan {
            self.send(Command::RequestChanges)?;
            self.departure = Some(Departure::Again);
            return Ok(());
        }
        if exit.route == Route::Waiting {
            return self.quit();
        }
        let foreseen = self.session.coming_name(&self.page.target);
        let ending = if exit.kind == HandoffKind::Execute { Command::HandOver } else { Command::RequestChanges };
        let stored = self.send(ending)?.version;
        // Another version may have taken the number meanwhile.
        let from = format!("{} {foreseen}", self.session.plan.id);
        let to = format!("{} {}", self.session.plan.id, stored.name());
        self.departure = Some(match exit.launch {
            Some(mut launch) => {
                for word in &mut launch.argv {
                    *word = word.replace(&from, &to);
                }
                Departure::Launch(launch)
            }
            None => Departure::Paste(exit.line.replace(&from, &to)),
        });
        Ok(())
    }
}
