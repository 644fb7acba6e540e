//! Approving: the summary of what goes with the text, and the approval itself.

use super::{Mode, Review};
use crate::review::session::{Command, Delivery, Seen};
use crate::review::{ItemKind, Summary};
use crate::tui::Departure;
use crate::tui::keys::{Binding, bind, command_for};
use crate::tui::paint::Styled;
use crate::tui::theme::{ACCENT, COMMENT, PLAIN, QUIET, STRONG};
use anyhow::Result;
use crossterm::event::{Event, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SummaryKey {
    /// Turns the page, and on the last one approves.
    Go,
    Back,
    Scroll(isize),
}

pub const SUMMARY_KEYS: &[Binding<SummaryKey>] = &[
    bind("enter a", SummaryKey::Go, "read on, then approve", ""),
    bind("esc q ctrl+c", SummaryKey::Back, "back", ""),
    bind("↓", SummaryKey::Scroll(1), "", ""),
    bind("↑", SummaryKey::Scroll(-1), "", ""),
    bind("pgdn ctrl+d space", SummaryKey::Scroll(10), "", ""),
    bind("pgup ctrl+u", SummaryKey::Scroll(-10), "", ""),
];

/// The summary on screen. It approves only once its last line has been drawn.
pub struct SummaryBox {
    summary: Summary,
    seen: Seen,
    lines: Vec<Line<'static>>,
    /// The width that `lines` was wrapped for.
    width: u16,
    first: usize,
    /// How many lines the last frame had room for.
    room: usize,
    has_shown_all: bool,
}

impl SummaryBox {
    fn wrap(&self, width: usize) -> Vec<Line<'static>> {
        let mut lines = Vec::new();
        for item in &self.summary.items {
            let style = if item.kind == ItemKind::Unanswered { COMMENT.bold() } else { STRONG };
            let quote = item.quote.lines().map(|line| Styled::of(&format!("  > {line}"), QUIET));
            let text = item.text.lines().map(|line| Styled::of(&format!("  {line}"), PLAIN));
            for styled in [Styled::of(&item.heading, style)].into_iter().chain(quote).chain(text) {
                lines.extend(styled.lines(width, 2));
            }
        }
        lines
    }

    /// Draws at the bottom of `area`, as tall as it needs.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        if self.width != area.width {
            self.width = area.width;
            self.lines = self.wrap(area.width.saturating_sub(4).into());
        }
        let lines = &self.lines;
        self.room = lines.len().min(area.height.saturating_sub(2).into());
        self.first = self.first.min(lines.len() - self.room);
        let end = self.first + self.room;
        self.has_shown_all |= end == lines.len();
        let name = &self.summary.version;
        let next = if self.has_shown_all { format!(" enter approves {name} ") } else { " ↓ more ".into() };
        let height = area.height.min(self.room as u16 + 2);
        let area = Rect { y: area.bottom() - height, height, ..area };
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(ACCENT).padding(Padding::left(1));
        let block = block.title(format!(" This goes with {name} ")).title_bottom(Line::from(next).right_aligned());
        frame.render_widget(Clear, area);
        frame.render_widget(Paragraph::new(lines[self.first..end].to_vec()).block(block), area);
    }
}

impl Review<'_> {
    pub(super) fn begin_approval(&mut self) -> Result<()> {
        // Approving again would commit the first approval to git, where `u` cannot undo it.
        if !self.session.has_more_to_approve(&self.page.target)? {
            self.say(format!("{} is already approved. Press s to hand it off.", self.page.target.name()));
            return Ok(());
        }
        if !self.session.drafts.is_empty() && !self.was_told_of_draft {
            self.was_told_of_draft = true;
            self.say("Your draft is not part of the review yet. Press enter to finish it, or a to approve without it.");
            return Ok(());
        }
        let seen = self.seen();
        let (summary, seen) = self.session.summary(&seen)?;
        if summary.items.is_empty() {
            return self.approve(&seen);
        }
        self.summary =
            Some(SummaryBox { summary, seen, lines: Vec::new(), width: 0, first: 0, room: 0, has_shown_all: false });
        Ok(())
    }

    pub(super) fn handle_in_summary(&mut self, mut open: SummaryBox, event: &Event) -> Result<()> {
        let key = match event.as_mouse_event().map(|mouse| mouse.kind) {
            Some(MouseEventKind::ScrollUp) => Some(SummaryKey::Scroll(-3)),
            Some(MouseEventKind::ScrollDown) => Some(SummaryKey::Scroll(3)),
            _ => command_for(SUMMARY_KEYS, event),
        };
        match key {
            Some(SummaryKey::Go) if open.has_shown_all => return self.approve(&open.seen),
            Some(SummaryKey::Go) => open.first += open.room,
            Some(SummaryKey::Back) => return Ok(()),
            Some(SummaryKey::Scroll(by)) => open.first = open.first.saturating_add_signed(by.min(open.room as isize)),
            None => {}
        }
        self.summary = Some(open);
        Ok(())
    }

    fn approve(&mut self, seen: &Seen) -> Result<()> {
        let waiting = self.session.waiting_hook();
        let approved = self.session.run(seen, Command::Approve { text: String::new() })?.version;
        if let Some(hook) = waiting {
            // The hook reads git, and until now the approval is only in the journal.
            self.session.finish(&approved, true)?;
            let said = match self.session.delivery(&hook, &approved, true)? {
                Delivery::Taken => format!("It has gone to {}.", hook.agent),
                Delivery::NotTaken(instead) => instead,
            };
            self.departure = Some(Departure::Quit(format!("Approved {}. {said}", approved.name())));
        } else if self.mode == Mode::Feedback {
            self.departure = Some(Departure::Quit(String::new()));
        }
        self.say(format!("Approved {}. Press s to hand it off, or u to undo.", approved.name()));
        self.show(self.page.base.clone(), approved)
    }

    /// Undoing an approval does not undo the version that it stored.
    pub(super) fn undo(&mut self) -> Result<()> {
        let approved = self.session.plan.approved().cloned();
        let undone = self.session.undo();
        self.reload()?;
        if !undone? {
            self.say("There is nothing to undo.");
            return Ok(());
        }
        match approved.filter(|version| version.is_reviewers_edit() && !self.session.plan.is_approved(version)) {
            Some(edited) => self.say(format!("Approval undone. {} keeps your edits and strike-outs.", edited.name())),
            None => self.say("Undone."),
        }
        Ok(())
    }

    pub(super) fn withdraw(&mut self) -> Result<()> {
        self.send(Command::Withdraw)?;
        self.say(format!("Your approval of {} is withdrawn.", self.page.target.name()));
        Ok(())
    }
}
