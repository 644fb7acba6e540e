//! Moving about: through the text, its changes and comments, and the plan's versions.

use super::commands::{Command, Direction};
use super::{MenuAction, Review, Typing};
use crate::document::Heading;
use crate::document::diff::{Pairing, Side};
use crate::plan::Version;
use crate::review::{DiffView, Row};
use crate::text::{Needle, ago, one_line};
use crate::tui::entry::Entry;
use crate::tui::menu::{Item, Menu};
use crate::tui::paint::describe_tally;
use anyhow::Result;
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};

impl Direction {
    fn times(self, n: usize) -> isize {
        if self == Direction::Back { -(n as isize) } else { n as isize }
    }

    /// The first of the ascending `places` past `from` in this direction, wrapping around at the end.
    fn next(self, places: &[usize], from: usize) -> Option<usize> {
        match self {
            Direction::Forward => places.iter().find(|&&at| at > from).or(places.first()).copied(),
            Direction::Back => places.iter().rfind(|&&at| at < from).or(places.last()).copied(),
        }
    }
}

/// The ascending indices of the diff lines that match, in the new text, a deleted line or a comment.
fn matching_positions(diff_view: &DiffView, needle: &Needle) -> Vec<usize> {
    let mut places = Vec::new();
    for line in needle.lines_in(diff_view.document().text()) {
        places.push(diff_view.position(line));
    }
    let old = diff_view.diff.document(Side::Old);
    for (at, line) in diff_view.diff.lines.iter().enumerate() {
        if let Some((Side::Old, n)) = line.source()
            && line.pairing == Pairing::None
            && needle.is_in(old.line(n))
        {
            places.push(at);
        }
    }
    for (n, thread) in diff_view.threads.iter().enumerate() {
        if needle.is_in(&thread.comment.text) {
            places.push(diff_view.anchor(n).unwrap_or(0));
        }
    }
    places.sort_unstable();
    places.dedup();
    places
}

impl Review<'_> {
    pub(super) fn navigate(&mut self, command: Command) -> Result<()> {
        let page = &mut self.page;
        match command {
            Command::Line(direction) => page.move_cursor(direction.times(1)),
            Command::HalfPage(direction) => page.scroll(direction.times(page.view.height / 2)),
            Command::Page(direction) => page.scroll(direction.times(page.view.height.saturating_sub(1))),
            Command::End(Direction::Back) => page.place_cursor(0, 0),
            Command::End(Direction::Forward) => page.go_to_end(),
            Command::Heading(direction) => self.next_heading(direction),
            Command::Change(direction) => self.next_change(direction),
            Command::Thread(direction) => self.next_thread(direction),
            Command::Match(direction) => self.next_match(direction, false),
            Command::Search => self.typing = Some((Entry::new("Search", ""), Typing::Search)),
            Command::Select => page.selection = page.selection.xor(Some(page.view.cursor.row)),
            Command::Fold if !page.toggle_fold() => self.say("There is nothing to fold here."),
            Command::FoldThreads => page.toggle_all_threads(),
            Command::SideBySide if page.base.is_none() => self.say("Side by side needs a diff: press d."),
            Command::SideBySide => self.side_by_side = Some(!page.folds.side_by_side),
            Command::Outline => self.open_outline(),
            Command::ChooseBase => self.choose_base(),
            Command::ToggleDiff => self.toggle_diff()?,
            Command::Version(direction) => self.next_version(direction)?,
            _ => {}
        }
        Ok(())
    }

    fn next_version(&mut self, direction: Direction) -> Result<()> {
        let plan = &self.session.plan;
        let index = plan.position(self.page.target.commit).and_then(|at| at.checked_add_signed(direction.times(1)));
        match index.and_then(|at| plan.versions.get(at)) {
            Some(version) => self.go_to_version(version.clone())?,
            None if direction == Direction::Back => self.say("This is the first version."),
            None => self.say("This is the newest version."),
        }
        Ok(())
    }

    fn toggle_diff(&mut self) -> Result<()> {
        let target = self.page.target.clone();
        if self.page.base.is_some() {
            self.hidden_base = self.page.base.clone();
            return self.show(None, target);
        }
        match self.hidden_base.take().or_else(|| self.session.last_reviewed(&target).cloned()) {
            None => self.say("This is the first version, so there is nothing to compare it with."),
            base => self.show(base, target)?,
        }
        Ok(())
    }

    pub(super) fn go_to_version(&mut self, version: Version) -> Result<()> {
        self.hidden_base = None;
        self.session.mark_seen(&version);
        if self.session.carry_edits(&version)? {
            self.say(format!("Your edits came along to {}. Press u to leave them behind.", version.name()));
        }
        let wants_diff = self.page.base.is_some() || self.session.plan.parent(&self.page.target).is_none();
        self.switch_page(self.session.plan.parent(&version).filter(|_| wants_diff).cloned(), version, true)
    }

    fn next_heading(&mut self, direction: Direction) {
        let page = &mut self.page;
        let folded: Vec<_> = page
            .rows
            .iter()
            .filter(|row| matches!(row, Row::Folded(..)))
            .map(|&row| page.diff_view.extent(row))
            .collect();
        let mut places: Vec<_> =
            page.diff_view.document().headings.iter().map(|heading| page.diff_view.position(heading.line)).collect();
        places.retain(|at| !folded.iter().any(|section| section.start < *at && *at < section.end));
        match direction.next(&places, page.position()) {
            Some(at) if matches!(page.rows[page.row_at(at)], Row::Folded(..)) => page.jump_to(page.row_at(at)),
            Some(at) => page.reveal(at),
            None => self.say("This plan has no headings."),
        }
    }

    fn next_change(&mut self, direction: Direction) {
        let starts = self.page.diff_view.change_starts();
        let page = &self.page;
        // A row can stand for more than the first line of its change.
        let from = match (direction, page.row()) {
            (Direction::Back, Some(Row::Sides(Some(at), _))) => at as usize,
            _ => page.position(),
        };
        match direction.next(&starts, from) {
            Some(at) => self.page.reveal(at),
            None => self.say("There are no changes to go to."),
        }
    }

    fn next_thread(&mut self, direction: Direction) {
        let page = &mut self.page;
        let has_thread = |&row: &Row| {
            matches!(row, Row::Thread(_))
                || matches!(row, Row::Folded(..)) && page.diff_view.tally(page.diff_view.extent(row)).comments > 0
        };
        let places: Vec<_> = (0..page.rows.len()).filter(|&at| has_thread(&page.rows[at])).collect();
        match direction.next(&places, page.view.cursor.row) {
            Some(row) => page.jump_to(row),
            None => self.say("There are no comments to go to."),
        }
    }

    pub(super) fn search(&mut self, text: &str) -> Result<()> {
        let needle = Needle::new(text);
        let is_new = needle.is_some();
        self.page.painter.needle = needle.or(self.page.painter.needle.take());
        self.page.repaint();
        self.next_match(Direction::Forward, is_new);
        Ok(())
    }

    /// With `may_stay`, a match on the cursor's own line counts.
    fn next_match(&mut self, direction: Direction, may_stay: bool) {
        let Some(needle) = &self.page.painter.needle else { return self.say("Press / to search.") };
        let places = matching_positions(&self.page.diff_view, needle);
        let from = self.page.position();
        let next = if may_stay && places.contains(&from) { Some(from) } else { direction.next(&places, from) };
        let Some(at) = next else {
            return self.say("No match.");
        };
        self.page.reveal(at);
        self.say(format!(
            "Match {} of {}. Press . for the next and , for the one before.",
            places.partition_point(|&other| other <= at),
            places.len()
        ));
    }

    fn open_outline(&mut self) {
        let diff_view = &self.page.diff_view;
        let document = self.page.diff_view.document();
        let item = |(n, heading): (usize, &Heading)| {
            let start = diff_view.position(heading.line);
            let label = format!("{:1$}{2}", "", usize::from(heading.level - 1) * 2, one_line(&heading.text, 100));
            Item::new(MenuAction::GoTo(start), label, describe_tally(diff_view.own_tally(n)))
        };
        let items: Vec<_> = document.headings.iter().enumerate().map(item).collect();
        if items.is_empty() {
            return self.say("This plan has no headings.");
        }
        let selected = document.heading_over(self.page.line()).unwrap_or(0);
        self.menu = Some(Menu::new("Outline", items, selected));
    }

    fn choose_base(&mut self) {
        let others =
            self.session.plan.versions.iter().rev().filter(|version| version.commit != self.page.target.commit);
        let item = |v: &Version| {
            Item::new(MenuAction::Base(v.commit), v.name(), format!("{} · {}", v.describe(), ago(v.time)))
        };
        let selected = others.clone().position(|v| self.page.base.as_ref().is_some_and(|base| base.commit == v.commit));
        let items: Vec<_> = others.map(item).collect();
        if items.is_empty() {
            return self.say("This is the only version.");
        }
        let title = format!("Compare {} with", self.page.target.name());
        self.menu = Some(Menu::new(title, items, selected.unwrap_or(0)));
    }

    pub(super) fn mouse(&mut self, mouse: MouseEvent) {
        let page = &mut self.page;
        let spot = page.step(page.view.top, mouse.row as isize - self.body.y as isize);
        match mouse.kind {
            MouseEventKind::ScrollUp => page.scroll(-3),
            MouseEventKind::ScrollDown => page.scroll(3),
            MouseEventKind::Down(MouseButton::Left) if self.body.contains((mouse.column, mouse.row).into()) => {
                page.view.cursor = spot;
                page.selection = None;
                if matches!(page.row(), Some(Row::Gap(..) | Row::Folded(..))) {
                    page.toggle_fold();
                }
            }
            MouseEventKind::Drag(MouseButton::Left) => {
                page.selection.get_or_insert(page.view.cursor.row);
                page.view.cursor = spot;
            }
            _ => {}
        }
    }
}
