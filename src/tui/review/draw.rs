//! Drawing the review.

use super::annotate::describe_draft;
use super::commands::{Command, KEYS};
use super::{MenuAction, Mode, Review, Typing};
use crate::plan::Version;
use crate::text::{count, one_line};
use crate::tui::entry::{ENTRY_KEYS, Typed};
use crate::tui::keys::hint_bar;
use crate::tui::menu::{Choice, MENU_KEYS};
use crate::tui::paint::{Painter, Styled, describe_tally};
use crate::tui::theme::*;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

/// Two columns of 80, with their gutters.
const SIDE_BY_SIDE_WIDTH: u16 = 176;

impl Review<'_> {
    /// The plan's title, with the versions on screen and their state on the right.
    fn draw_title(&self, frame: &mut Frame, area: Rect) {
        let page = &self.page;
        let name = |version: &Version| {
            version.name() + &version.branch.as_ref().map_or(String::new(), |name| format!(" ({name})"))
        };
        let edited = if self.session.edited(&page.target).is_some() { " edited" } else { "" };
        let from = page.base.as_ref().map_or(String::new(), |base| format!("{} → ", name(base)));
        let state = self.session.state_of(&page.target);
        let mut right = Line::from(vec![
            Span::styled(format!(" {from}"), QUIET),
            Span::styled(format!("{}{edited}", name(&page.target)), STRONG),
            Span::styled(format!("  {} ", state.label()), state_style(state)),
        ]);
        if page.diff_view.is_code {
            right.spans.clear();
        }
        let [left, rest] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(right.width() as u16)]).areas(area);
        frame.render_widget(
            Span::styled(format!(" {}", one_line(&page.target.title, usize::from(left.width).max(2) - 1)), STRONG),
            left,
        );
        frame.render_widget(right, rest);
    }

    /// The counts, the approvals and the id that go under the title.
    fn header_facts(&self) -> String {
        let plan = &self.session.plan;
        let diff_view = &self.page.diff_view;
        let mut facts = Vec::new();
        if self.page.base.is_some() && diff_view.diff.is_empty() {
            facts.push("no words changed".into());
        }
        let mut tally = diff_view.tally(0..diff_view.diff.lines.len());
        tally.comments = diff_view.threads.iter().filter(|thread| thread.resolved_by.is_none()).count();
        facts.push(describe_tally(tally));
        let (done, total) = crate::review::progress(&diff_view.tasks);
        if total > 0 {
            facts.push(format!("{done}/{total} tasks"));
        }
        for approval in plan.approvals(&self.page.target).filter(|approval| !approval.is_own) {
            facts.push(format!("approved by {}", one_line(approval.by.name(), 30)));
        }
        if diff_view.is_code {
            facts.push(count(diff_view.document().headings.len() - 1, "file"));
        } else {
            facts.push(plan.id.to_string());
        }
        facts.retain(|fact| !fact.is_empty());
        facts.join(" · ")
    }

    fn draw_header(&self, frame: &mut Frame, area: Rect) {
        let [top, under] = Layout::vertical([Constraint::Length(1); 2]).areas(area);
        self.draw_title(frame, top);
        let page = &self.page;
        let document = page.diff_view.document();
        let facts = self.header_facts();
        frame.render_widget(Span::styled(format!("─ {facts} {}", "─".repeat(area.width.into())), QUIET), under);
        let place = match document.heading_over(page.line()).filter(|_| page.diff_view.is_code) {
            Some(n) => format!(" {} ─", one_line(&document.headings[n].text, 60)),
            None => format!(" line {} of {} ─", page.line() + 1, document.line_count()),
        };
        if facts.width() + place.width() + 4 <= area.width.into() {
            frame.render_widget(Line::styled(place, QUIET).right_aligned(), under);
        }
    }

    /// The lines under the plan: standing warnings first, then the message from the last key.
    fn notices(&self, width: u16) -> Vec<Line<'static>> {
        let page = &self.page;
        let head = self.session.plan.head_of(&self.page.target);
        let mut notices = Vec::new();
        if head.commit != page.target.commit {
            notices.push((format!("A newer version exists: {}. Press → for the next one.", head.name()), COMMENT));
        }
        if let Some(agent) = self.session.waiting_agent() {
            let next = if self.is_locked {
                "press ctrl+r, or click, to start the review. Typing is ignored until then"
            } else {
                "a approves, and q sends your comments"
            };
            notices.push((format!("{agent} is waiting: {next}."), ACCENT));
        }
        let purpose = match self.mode {
            Mode::Plan => "",
            Mode::AfterRun { .. } if self.is_approved() => "",
            Mode::AfterRun { is_approved: true } => {
                "The agents approve. Press a to accept, or comment and press s to decline or hand off."
            }
            Mode::AfterRun { .. } => {
                "The agents still ask for changes. Press a to accept, or s to go round again or hand off."
            }
            Mode::Feedback if page.diff_view.is_code => {
                "f comments, x on a file's name rejects it, ] goes to the next file, q ends."
            }
            Mode::Feedback => "q ends the review and prints your feedback.",
        };
        if !purpose.is_empty() {
            notices.push((purpose.into(), ACCENT));
        }
        if let Some(Some(drift)) = &page.drift {
            notices.push((drift.clone(), COMMENT));
        }
        for warning in &page.lost_work {
            notices.push((warning.clone(), DELETED));
        }
        if let Some(edits) = self.session.edits_elsewhere(&page.target) {
            notices.push((edits, COMMENT));
        }
        if let Some(draft) = self.session.drafts.last().filter(|_| self.typing.is_none()) {
            notices.push((
                format!("Draft · {}: “{}” (enter continues)", describe_draft(draft), one_line(&draft.text, 80)),
                ACCENT,
            ));
        }
        if let Some((message, is_error)) = &self.message {
            notices.extend(message.lines().map(|line| (line.into(), if *is_error { DELETED } else { STRONG })));
        }
        let width = usize::from(width).saturating_sub(1);
        notices.into_iter().flat_map(|(text, style)| Styled::of(&format!(" {text}"), style).lines(width, 1)).collect()
    }

    fn fit_page(&mut self, area: Rect) {
        let page = &mut self.page;
        let is_first = self.body == Rect::ZERO;
        let is_resized = page.painter.width != usize::from(area.width);
        page.painter.width = area.width.into();
        self.body = area;
        page.view.height = area.height.into();
        let side_by_side = page.base.is_some()
            && !page.diff_view.diff.is_empty()
            && self.side_by_side.unwrap_or(area.width >= SIDE_BY_SIDE_WIDTH);
        if side_by_side != page.folds.side_by_side {
            page.refold(|folds| folds.side_by_side = side_by_side);
        }
        if is_resized {
            page.repaint();
            page.view.cursor.sub = page.painted(page.view.cursor.row).focus;
        }
        if is_first {
            page.place_cursor(0, 0);
            if !page.folds.whole {
                page.go_to_first_change();
            }
        }
        page.scroll_to_cursor();
    }

    fn draw_rows(&mut self, frame: &mut Frame, area: Rect) {
        self.fit_page(area);
        let page = &mut self.page;
        let buffer = frame.buffer_mut();
        let top = page.view.top;
        let selected = page.selected_rows();
        let mut y = area.y;
        for row in (top.row..page.rows.len()).take(area.height.into()) {
            let painted = page.painted(row);
            for line in
                painted.lines.iter().skip(if row == top.row { top.sub } else { 0 }).take((area.bottom() - y).into())
            {
                buffer.set_line(area.x, y, line, area.width);
                if selected.contains(&row) {
                    let is_selecting = page.selection.is_some();
                    buffer.set_string(area.x, y, if is_selecting { "█" } else { "▌" }, ACCENT.not_dim());
                    buffer.set_style(
                        Rect::new(area.x + 1, y, Painter::digits(&page.diff_view) as u16, 1).intersection(area),
                        ACCENT.bold().not_dim(),
                    );
                }
                y += 1;
            }
            if y == area.bottom() {
                break;
            }
        }
    }

    fn hints(&self, width: u16) -> Line<'static> {
        let suits_menu = |choice| match self.menu.as_ref().and_then(|menu| menu.value()) {
            Some(MenuAction::Exit(_)) => true,
            Some(MenuAction::Nothing) => choice == Choice::Close,
            _ => choice != Choice::Edit,
        };
        let suits_page = |command: Command| match command {
            _ if self.page.selection.is_some() => command.takes_selection(),
            Command::Reply | Command::Resolve | Command::Delete => self.page.thread().is_some(),
            Command::HandOff => self.mode != Mode::Feedback,
            Command::Edit | Command::Approve => !self.page.diff_view.is_code,
            Command::Change(_) => !self.page.diff_view.diff.is_empty(),
            _ => true,
        };
        match (&self.typing, &self.menu) {
            _ if self.is_locked => hint_bar(super::lock::UNLOCK, width),
            _ if self.summary.is_some() => hint_bar(super::approve::SUMMARY_KEYS, width),
            (Some((_, Typing::Draft(_))), _) => hint_bar(ENTRY_KEYS, width),
            (Some(_), _) => hint_bar(ENTRY_KEYS.iter().filter(|key| key.command != Typed::NewLine), width),
            (_, Some(_)) => hint_bar(MENU_KEYS.iter().filter(|key| suits_menu(key.command)), width),
            _ => hint_bar(KEYS.iter().filter(|key| suits_page(key.command)), width),
        }
    }

    pub(super) fn draw(&mut self, frame: &mut Frame) {
        let area = frame.area();
        let notices = self.notices(area.width);
        let entry_height = self.typing.as_ref().map_or(0, |(entry, _)| entry.height(area));
        let [header, body, notice, entry, footer] = area.layout(&Layout::vertical([
            Constraint::Length(2),
            Constraint::Min(1),
            Constraint::Length(notices.len().min(usize::from(area.height / 2)) as u16),
            Constraint::Length(entry_height),
            Constraint::Length(1),
        ]));
        self.draw_rows(frame, body);
        self.draw_header(frame, header);
        frame.render_widget(Paragraph::new(notices), notice);
        if let Some(menu) = &mut self.menu {
            menu.draw(frame, body);
        }
        if let Some(summary) = &mut self.summary {
            summary.draw(frame, body);
        }
        if let Some((typed, _)) = &self.typing {
            typed.draw(frame, entry);
        }
        frame.render_widget(self.hints(footer.width), footer);
    }
}
