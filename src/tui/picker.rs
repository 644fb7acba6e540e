//! The list of plans that `planx` opens on.

use super::entry::Entry;
use super::keys::{Binding, bind, command_for, hint_bar, name_of};
use super::theme::*;
use super::{Departure, Opening, Screen, review};
use crate::catalog::history;
use crate::catalog::listing::{self, Filter, Listed};
use crate::plan::{State, Version};
use crate::problem::explain;
use crate::review::handoff;
use crate::text::{ago, count, one_line, visible};
use crate::workspace::Workspace;
use anyhow::Result;
use crossterm::event::{Event, MouseEventKind};
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};
use std::time::Duration;

#[derive(Clone, Copy)]
enum Command {
    Open,
    Expand,
    Collapse,
    Resume,
    Delete,
    Quit,
    Step(isize),
}

const KEYS: &[Binding<Command>] = &[
    bind("enter", Command::Open, "open", "Open the review"),
    bind("→", Command::Expand, "versions", "Show the versions"),
    bind("esc ctrl+c", Command::Quit, "quit", "Clear the filter, or quit"),
    bind("ctrl+r", Command::Resume, "resume build", "Return to the session that built it"),
    bind("ctrl+d", Command::Delete, "delete", "Move the plan to the trash"),
    bind("←", Command::Collapse, "", "Hide the versions"),
    bind("↑ ctrl+p", Command::Step(-1), "", "Up"),
    bind("↓ ctrl+n", Command::Step(1), "", "Down"),
    bind("pgup", Command::Step(-10), "", "Up ten"),
    bind("pgdn", Command::Step(10), "", "Down ten"),
];

/// A plan in the list, or one of the versions listed under an expanded plan.
#[derive(Clone)]
struct Row {
    /// An index into `Picker::plans`.
    plan: usize,
    version: Option<Box<(Version, State)>>,
}

/// The columns of a row, before they are cut to fit.
struct RowText {
    label: String,
    aside: String,
    /// Empty on a version's row.
    latest_name: String,
    state: State,
    time: jiff::Timestamp,
}

struct Picker<'a> {
    workspace: &'a Workspace,
    plans: Vec<Listed>,
    filter: Entry,
    rows: Vec<Row>,
    selected: usize,
    first: usize,
    message: String,
    is_confirming: bool,
}

pub fn pick(workspace: &Workspace, screen: &mut Screen) -> Result<Departure> {
    let filter = Entry::new("", "");
    let mut picker = Picker {
        workspace,
        plans: vec![],
        filter,
        rows: vec![],
        selected: 0,
        first: 0,
        message: String::new(),
        is_confirming: false,
    };
    picker.load()?;
    loop {
        screen.draw(|frame| picker.draw(frame))?;
        let mut timeout = Duration::from_secs(60);
        while let Some(event) = screen.event(std::mem::take(&mut timeout))? {
            match picker.handle(&event, screen) {
                Ok(None) => {}
                Ok(Some(departure)) => return Ok(departure),
                Err(error) => picker.message = explain(&error),
            }
        }
    }
}

impl Picker<'_> {
    fn load(&mut self) -> Result<()> {
        let (plans, broken) = listing::list(self.workspace, Filter::default())?;
        self.message = broken.first().map(explain).unwrap_or_default();
        self.plans = plans;
        self.apply_filter();
        Ok(())
    }

    fn apply_filter(&mut self) {
        let pattern = Pattern::parse(&self.filter.text(), CaseMatching::Ignore, Normalization::Smart);
        let plans =
            if pattern.atoms.is_empty() { (0..self.plans.len()).collect() } else { self.best_matches(&pattern) };
        self.rows = plans.into_iter().map(|plan| Row { plan, version: None }).collect();
        self.selected = self.selected.min(self.rows.len().saturating_sub(1));
    }

    /// The indices of the plans whose title or id matches, best first.
    fn best_matches(&self, pattern: &Pattern) -> Vec<usize> {
        let mut matcher = Matcher::default();
        let mut buffer = Vec::new();
        let mut found = Vec::new();
        for (index, Listed { summary, .. }) in self.plans.iter().enumerate() {
            let mut score_of = |text| pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher);
            if let Some(score) = score_of(&summary.title).or_else(|| score_of(summary.id.as_str())) {
                found.push((score, index));
            }
        }
        found.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
        found.into_iter().map(|(_, index)| index).collect()
    }

    fn handle(&mut self, event: &Event, screen: &mut Screen) -> Result<Option<Departure>> {
        let command = match event.as_mouse_event().map(|mouse| mouse.kind) {
            Some(MouseEventKind::ScrollUp) => Some(Command::Step(-1)),
            Some(MouseEventKind::ScrollDown) => Some(Command::Step(1)),
            _ if event.is_key() || event.is_paste() => command_for(KEYS, event),
            _ => return Ok(None),
        };
        self.message.clear();
        if std::mem::take(&mut self.is_confirming) {
            if name_of(event).is_some_and(|key| key.eq_ignore_ascii_case("y")) {
                let id = self.plans[self.rows[self.selected].plan].summary.id.clone();
                history::remove(self.workspace, &id)?;
                self.load()?;
                self.message = format!("Moved to the trash. `planx restore {id}` brings it back.");
            }
            return Ok(None);
        }
        match command {
            Some(Command::Quit) if self.filter.text().is_empty() || name_of(event).as_deref() == Some("ctrl+c") => {
                return Ok(Some(Departure::Quit(String::new())));
            }
            Some(Command::Quit) => self.filter = Entry::new("", ""),
            Some(_) if self.rows.is_empty() => return Ok(None),
            Some(command) => return self.on_plan(command, screen),
            None => {
                self.filter.handle(event);
            }
        }
        self.selected = 0;
        self.apply_filter();
        Ok(None)
    }

    fn on_plan(&mut self, command: Command, screen: &mut Screen) -> Result<Option<Departure>> {
        let Row { plan: index, version } = self.rows[self.selected].clone();
        let id = self.plans[index].summary.id.clone();
        let version = version.map(|version| version.0);
        match command {
            Command::Step(by) => self.selected = self.selected.saturating_add_signed(by).min(self.rows.len() - 1),
            Command::Expand | Command::Collapse => {
                self.rows.retain(|row| row.plan != index || row.version.is_none());
                self.selected = self.rows.iter().position(|row| row.plan == index).unwrap_or(0);
                if matches!(command, Command::Expand) {
                    let plan = self.workspace.load(&id)?;
                    let versions = plan
                        .versions
                        .iter()
                        .rev()
                        .map(|v| Row { plan: index, version: Some(Box::new((v.clone(), plan.state_of(v)))) });
                    self.rows.splice(self.selected + 1..self.selected + 1, versions);
                }
            }
            Command::Resume => {
                let plan = self.workspace.load(&id)?;
                let launch = handoff::resume_build(self.workspace, &plan, version.as_ref())?;
                return Ok(Some(Departure::Launch(launch)));
            }
            Command::Delete => {
                self.is_confirming = true;
                self.message = format!("Move {id} and all its versions to the trash? (y/n)");
            }
            Command::Open | Command::Quit => {
                let name = version.map(|version| version.name());
                let opening = Opening { a: name.as_deref(), from_picker: true, ..Opening::default() };
                match review(self.workspace, &id, opening, screen)? {
                    Departure::Back => self.load()?,
                    departure => return Ok(Some(departure)),
                }
            }
        }
        Ok(None)
    }

    fn draw_row(&self, frame: &mut Frame, area: Rect, row: usize) {
        let listed = &self.plans[self.rows[row].plan];
        let is_selected = row == self.selected;
        let summary = &listed.summary;
        let RowText { label, aside, latest_name: name, state, time } = match self.rows[row].version.as_deref() {
            Some((version, state)) => RowText {
                label: format!("  {}", version.name()),
                aside: version.describe(),
                latest_name: String::new(),
                state: *state,
                time: version.time,
            },
            None => RowText {
                label: one_line(&summary.title, 80),
                aside: format!("{}  {}", listed.remarks(), summary.id),
                latest_name: summary.latest_name.clone(),
                state: summary.state,
                time: summary.updated_at(),
            },
        };
        // The state and the time on the right take a fixed width.
        let room = usize::from(area.width).saturating_sub(if area.width >= 80 { 41 } else { 30 }).max(1);
        let label = if name.is_empty() { label } else { one_line(&label, room) };
        let aside = room
            .checked_sub(label.chars().count() + 2)
            .filter(|&rest| rest > 4)
            .map(|rest| one_line(&aside, rest))
            .unwrap_or_default();
        let left = Line::from(vec![
            Span::styled(if is_selected { "▌" } else { " " }, ACCENT),
            Span::styled(if listed.is_unseen && !name.is_empty() { "● " } else { "  " }, ACCENT),
            Span::styled(label, if is_selected { STRONG } else { PLAIN }),
            Span::styled(format!("  {aside}"), QUIET),
        ]);
        let when = if area.width >= 80 { format!("{:>11}", ago(time)) } else { String::new() };
        let right = Line::from(vec![
            Span::raw(format!(" {name:>4}  ")),
            Span::styled(format!("{:<17}", state.label()), state_style(state)),
            Span::styled(when + " ", QUIET),
        ]);
        let [text, facts] =
            area.layout(&Layout::horizontal([Constraint::Fill(1), Constraint::Length(right.width() as u16)]));
        frame.render_widget(left, text);
        frame.render_widget(right, facts);
    }

    fn draw(&mut self, frame: &mut Frame) {
        let message_height = if self.message.is_empty() { 0 } else { 3 };
        let heights = [
            Constraint::Length(1),
            Constraint::Length(1),
            Constraint::Min(1),
            Constraint::Length(message_height),
            Constraint::Length(1),
        ];
        let [prompt, rule, body, message, footer] = frame.area().layout(&Layout::vertical(heights));
        let typed =
            Line::from(vec![Span::styled(" planx › ", HEADING), Span::raw(visible(&self.filter.text()).into_owned())]);
        frame.set_cursor_position((typed.width() as u16, prompt.y));
        let placeholder = Span::styled(if self.filter.text().is_empty() { "type to filter" } else { "" }, QUIET);
        frame.render_widget(typed + placeholder, prompt);
        let shown = count(self.rows.iter().filter(|row| row.version.is_none()).count(), "plan");
        frame.render_widget(Span::styled(format!("─ {shown} {}", "─".repeat(rule.width.into())), QUIET), rule);
        self.first = self.first.clamp((self.selected + 1).saturating_sub(body.height.max(1).into()), self.selected);
        for (row, area) in (self.first..self.rows.len()).zip(body.rows()) {
            self.draw_row(frame, area, row);
        }
        let wrapped = |text: &str| Paragraph::new(visible(text).into_owned()).wrap(Wrap { trim: false });
        if self.plans.is_empty() {
            frame.render_widget(wrapped(&format!("\n {}", listing::NO_PLANS)), body);
        }
        frame.render_widget(wrapped(&self.message).style(COMMENT), message);
        frame.render_widget(hint_bar(KEYS, footer.width), footer);
    }
}
