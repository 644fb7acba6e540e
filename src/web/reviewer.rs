//! Answering the live page from an open review.

use super::messages::{
    CommandAnswer, CommandRequest, Handoff, Live, PageState, Pulse, SummaryAnswer, TextDigests, ViewQuery,
};
use super::page::data_url;
use super::rendered::Pictures;
use super::view::{LabelView, PlanView, View};
use crate::exchange::export::{obsidian, picture};
use crate::plan::{ObjectId, Version};
use crate::problem::explain;
use crate::review::compare::Comparison;
use crate::review::session::{Aftermath, Baseline, Command, Seen, Session};
use crate::text::digest;
use anyhow::{Result, bail};
use std::collections::VecDeque;

/// How many answers are kept for requests that may be sent again.
const REMEMBERED_ANSWERS: usize = 32;

pub struct Reviewer<'a> {
    session: Session<'a>,
    /// The view for a page that names none.
    opening: ViewQuery,
    /// The review ends, and the server with it, at the first decision.
    is_once: bool,
    is_decided: bool,
    gone: Option<String>,
    stamp: u32,
    answered: VecDeque<(CommandRequest, CommandAnswer)>,
}

impl<'a> Reviewer<'a> {
    pub fn new(session: Session<'a>, opening: ViewQuery, is_once: bool) -> Reviewer<'a> {
        Reviewer { session, opening, is_once, is_decided: false, gone: None, stamp: 0, answered: VecDeque::new() }
    }

    pub fn is_over(&self) -> bool {
        self.is_once && (self.is_decided || self.gone.is_some())
    }

    /// Fails if there was nothing left to review at the last look.
    pub fn check_not_gone(&self) -> Result<()> {
        if let Some(reason) = &self.gone {
            bail!("{reason}");
        }
        Ok(())
    }

    pub fn pulse(&mut self) -> Result<Pulse> {
        self.gone = self.session.why_gone()?;
        if self.gone.is_none() && self.session.refresh()?.is_some() {
            self.stamp += 1;
        }
        Ok(Pulse { stamp: self.stamp, waiting: self.session.waiting_agent(), gone: self.gone.clone() })
    }

    fn catch_up(&mut self) -> Result<Pulse> {
        let pulse = self.pulse()?;
        self.check_not_gone()?;
        Ok(pulse)
    }

    /// The page names versions by their whole commit ids, and the command line in any way.
    fn select(&self, typed: &str) -> Result<Version> {
        match typed.parse() {
            Ok(commit) => self.session.version(commit),
            Err(_) => self.session.plan.select(typed).cloned(),
        }
    }

    pub fn state(&mut self, query: ViewQuery) -> Result<PageState> {
        let pulse = self.catch_up()?;
        let query = if query.version.is_some() { query } else { self.opening.clone() };
        let target = &self.select(query.version.as_deref().unwrap_or("latest"))?;
        let baseline = match query.base.as_deref() {
            None => Baseline::LastRead,
            Some("none") => Baseline::Nothing,
            Some(typed) => Baseline::Version(Box::new(self.select(typed)?)),
        };
        let screen = self.session.screen(target, baseline, query.held)?;
        let session = &self.session;

        let image = |path: &str| picture(session.workspace, target, path).map(|(kind, bytes)| data_url(&kind, &bytes));
        let diagram = |line, code: &str| {
            Some(format!("diagram?commit={}&line={line}&of={}", target.commit, &digest(code.as_bytes())[..8]))
        };
        let compared = Comparison { base: screen.base.as_ref(), target };
        let pictures = Pictures { image: &image, diagram: &diagram };
        let view = View {
            digest: screen.seen.text,
            notices: screen.warnings,
            is_all_new: screen.is_all_new,
            deleted_from: screen.deleted_from.map(|version| version.commit),
            ..View::new(&session.plan, compared, &screen.diff_view, &pictures, &|by| session.may_change_words_of(by))
        };
        let live = Live {
            pulse,
            once: self.is_once,
            is_edited: session.edited(target).is_some(),
            approval_name: screen.approval_name,
            text_changes: screen.text_changes,
        };
        Ok(PageState {
            plan: PlanView::new(&session.plan.id, &session.plan.versions),
            view,
            labels: LabelView::configured()?,
            can_withdraw: session.can_withdraw(target),
            live: Some(live),
        })
    }

    pub fn mark_opened(&mut self, commit: ObjectId) -> Result<()> {
        self.catch_up()?;
        self.session.mark_seen(&self.session.version(commit)?);
        Ok(())
    }

    /// The Mermaid block that starts on a line.
    pub fn diagram_code(&self, commit: ObjectId, line: usize) -> Result<String> {
        let document = self.session.document(&self.session.version(commit)?)?;
        Ok(document.code_at(line).map_or("", |block| document.lines(block.lines.clone())).into())
    }

    pub fn summary(&mut self, seen: &Seen) -> Result<SummaryAnswer> {
        self.catch_up()?;
        self.session.check_is_current(seen)?;
        let (summary, seen) = self.session.summary(seen)?;
        Ok(SummaryAnswer { summary, seen })
    }

    pub fn run_once(&mut self, request: CommandRequest) -> Result<CommandAnswer> {
        if let Some((_, answer)) = self.answered.iter().find(|(earlier, _)| *earlier == request) {
            return Ok(answer.clone());
        }
        let answer = self.run(&request.seen, request.command.clone())?;
        self.answered.push_front((request, answer.clone()));
        self.answered.truncate(REMEMBERED_ANSWERS);
        Ok(answer)
    }

    fn run(&mut self, seen: &Seen, command: Command) -> Result<CommandAnswer> {
        self.catch_up()?;
        let waiting = self.session.waiting_hook();
        let is_approval = matches!(command, Command::Approve { .. });
        let is_decision = is_approval || command == Command::RequestChanges;
        let mut before = None;
        if command.needs_the_text_on_screen() {
            let version = self.session.version(seen.version)?;
            self.session.carry_edits(&version)?;
            before = Some(self.session.see_now(&version)?.text);
        }
        let outcome = self.session.run(seen, command)?;
        self.stamp += 1;
        self.is_decided |= is_decision;

        let text = match before {
            Some(before) => Some(TextDigests { before, after: self.session.see_now(&outcome.version)?.text }),
            None => None,
        };
        let mut aftermath = Aftermath::default();
        if is_decision {
            aftermath = match self.session.aftermath(&outcome.version, is_approval, waiting) {
                Ok(aftermath) => aftermath,
                // The decision is stored, so this must not read as a failure to make it.
                Err(error) => Aftermath { notices: vec![explain(&error)], ..Aftermath::default() },
            };
        }
        if is_approval
            && let Some(saved) = obsidian::after_approval(self.session.workspace, &self.session.plan, &outcome.version)
        {
            aftermath.notices.push(saved);
        }
        // A command that waits for one decision goes on with it by itself.
        let exits = if self.is_once { Vec::new() } else { aftermath.exits };
        Ok(CommandAnswer {
            commit: outcome.version.commit,
            name: outcome.version.name(),
            id: outcome.id,
            text,
            notices: [outcome.notices, aftermath.notices].concat(),
            handoffs: exits.into_iter().map(|exit| Handoff { label: exit.label, line: exit.line }).collect(),
            sent_to: aftermath.sent_to,
            is_over: self.is_over(),
        })
    }
}
