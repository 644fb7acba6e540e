//! Moving about: through the text, its changes and comments, and the plan's versions.

use super::commands::{Command, Way};
use super::{Pick, Review, Typing};
use crate::document::diff::Side;
use crate::plan::Version;
use crate::review::Row;
use crate::text::{Needle, ago, one_line};
use crate::tui::entry::Entry;
use crate::tui::menu::{Item, Menu};
use crate::tui::paint::describe_tally;
use anyhow::Result;
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};

impl Way {
    fn times(self, n: usize) -> isize {
        if self == Way::Back { -(n as isize) } else { n as isize }
    }

    /// The nearest of some ascending places beyond `from`, going round at the end.
    fn next(self, places: &[usize], from: usize) -> Option<usize> {
        match self {
            Way::Forward => places.iter().find(|&&at| at > from).or(places.first()).copied(),
            Way::Back => places.iter().rfind(|&&at| at < from).or(places.last()).copied(),
        }
    }
}

impl Review<'_> {
    pub(super) fn navigate(&mut self, command: Command) -> Result<()> {
        let (target, page) = (self.session.plan.position(self.page.target.commit), &mut self.page);
        match command {
            Command::Line(way) => page.move_cursor(way.times(1)),
            Command::HalfPage(way) => page.scroll(way.times(page.view.height / 2)),
            Command::Page(way) => page.scroll(way.times(page.view.height.saturating_sub(1))),
            Command::End(Way::Back) => page.place_cursor(0, 0),
            Command::End(Way::Forward) => page.go_to_end(),
            Command::Heading(way) => self.next_heading(way),
            Command::Change(way) => self.next_change(way),
            Command::Thread(way) => self.next_thread(way),
            Command::Match(way) => self.next_match(way, false),
            Command::Search => self.typing = Some((Entry::new("Search", ""), Typing::Search)),
            Command::Select => page.selection = page.selection.xor(Some(page.view.cursor.row)),
            Command::Fold if !page.toggle_fold() => self.say("There is nothing to fold here."),
            Command::FoldThreads => page.toggle_all_threads(),
            Command::SideBySide if page.base.is_none() => self.say("Side by side needs a diff: press d."),
            Command::SideBySide => self.side_by_side = Some(!page.folds.side_by_side),
            Command::Outline => self.open_outline(),
            Command::ChooseBase => self.choose_base(),
            Command::ToggleDiff => self.toggle_diff()?,
            Command::Version(way) => {
                match target.and_then(|at| self.session.plan.versions.get(at.checked_add_signed(way.times(1))?)) {
                    Some(version) => self.go_to_version(version.clone())?,
                    None => self.say(if way == Way::Back {
                        "This is the first version."
                    } else {
                        "This is the newest version."
                    }),
                }
            }
            _ => {}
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
        self.turn_to(self.session.plan.parent(&version).filter(|_| wants_diff).cloned(), version, true)
    }

    fn next_heading(&mut self, way: Way) {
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
        match way.next(&places, page.position()) {
            Some(at) if matches!(page.rows[page.row_at(at)], Row::Folded(..)) => page.jump_to(page.row_at(at)),
            Some(at) => page.reveal(at),
            None => self.say("This plan has no headings."),
        }
    }

    fn next_change(&mut self, way: Way) {
        let (starts, page) = (self.page.diff_view.change_starts(), &self.page);
        // A row can stand for more than the first line of its change.
        let from = match (way, page.row()) {
            (Way::Back, Some(Row::Sides(Some(at), _))) => at as usize,
            _ => page.position(),
        };
        match way.next(&starts, from) {
            Some(at) => self.page.reveal(at),
            None => self.say("There are no changes to go to."),
        }
    }

    fn next_thread(&mut self, way: Way) {
        let page = &mut self.page;
        let has_thread = |&row: &Row| {
            matches!(row, Row::Thread(_))
                || matches!(row, Row::Folded(..)) && page.diff_view.tally(page.diff_view.extent(row)).comments > 0
        };
        let places: Vec<_> = (0..page.rows.len()).filter(|&at| has_thread(&page.rows[at])).collect();
        match way.next(&places, page.view.cursor.row) {
            Some(row) => page.jump_to(row),
            None => self.say("There are no comments to go to."),
        }
    }

    pub(super) fn search(&mut self, text: &str) -> Result<()> {
        let needle = Needle::new(text);
        let is_new = needle.is_some();
        self.page.painter.needle = needle.or(self.page.painter.needle.take());
        self.page.repaint();
        self.next_match(Way::Forward, is_new);
        Ok(())
    }

    /// With `may_stay`, a match on the cursor's own line counts.
    fn next_match(&mut self, way: Way, may_stay: bool) {
        let Some(needle) = &self.page.painter.needle else { return self.say("Press / to search.") };
        let (diff_view, from) = (&self.page.diff_view, self.page.position());
        let mut places: Vec<_> =
            needle.lines_in(diff_view.document().text()).into_iter().map(|line| diff_view.position(line)).collect();
        let deleted = |at: usize| {
            diff_view.diff.lines[at].source().filter(|(side, _)| {
                *side == Side::Old && diff_view.diff.lines[at].pairing == crate::document::diff::Pairing::None
            })
        };
        places
            .extend((0..diff_view.diff.lines.len()).filter(|&at| {
                deleted(at).is_some_and(|(side, n)| needle.is_in(diff_view.diff.document(side).line(n)))
            }));
        places.extend(
            (0..diff_view.threads.len())
                .filter(|&n| needle.is_in(&diff_view.threads[n].comment.text))
                .map(|n| diff_view.anchor(n).unwrap_or(0)),
        );
        places.sort_unstable();
        places.dedup();
        let Some(at) = Some(from).filter(|from| may_stay && places.contains(from)).or(way.next(&places, from)) else {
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
        let (diff_view, document) = (&self.page.diff_view, self.page.diff_view.document());
        let item = |(n, heading): (usize, &crate::document::Heading)| {
            let start = diff_view.position(heading.line);
            let label = format!("{:1$}{2}", "", usize::from(heading.level - 1) * 2, one_line(&heading.text, 100));
            Item::new(Pick::GoTo(start), label, describe_tally(diff_view.own_tally(n)))
        };
        let items: Vec<_> = document.headings.iter().enumerate().map(item).collect();
        match items.is_empty() {
            true => self.say("This plan has no headings."),
            false => {
                self.menu = Some(Menu::new("Outline", items, document.heading_over(self.page.line()).unwrap_or(0)))
            }
        }
    }

    fn choose_base(&mut self) {
        let others =
            self.session.plan.versions.iter().rev().filter(|version| version.commit != self.page.target.commit);
        let item =
            |v: &Version| Item::new(Pick::Base(v.commit), v.name(), format!("{} · {}", v.describe(), ago(v.time)));
        let selected = others.clone().position(|v| self.page.base.as_ref().is_some_and(|base| base.commit == v.commit));
        let items: Vec<_> = others.map(item).collect();
        match items.is_empty() {
            true => self.say("This is the only version."),
            false => {
                self.menu =
                    Some(Menu::new(format!("Compare {} with", self.page.target.name()), items, selected.unwrap_or(0)))
            }
        }
    }

    pub(super) fn mouse(&mut self, mouse: MouseEvent) {
        let page = &mut self.page;
        let spot = page.step(page.view.top, mouse.row as isize - self.body.y as isize);
        match mouse.kind {
            MouseEventKind::ScrollUp => page.scroll(-3),
            MouseEventKind::ScrollDown => page.scroll(3),
            MouseEventKind::Down(MouseButton::Left) if self.body.contains((mouse.column, mouse.row).into()) => {
                (page.view.cursor, page.selection) = (spot, None);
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
