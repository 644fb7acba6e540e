//! One version on screen: its rows, what is folded, and the cursor.

use super::viewport::{ScreenLine, Viewport};
use crate::document::Document;
use crate::document::diff::{Alignment, Diff, LineKind, Side};
use crate::plan::{LineRange, Version};
use crate::review::compare::{self, Comparison};
use crate::review::session::Session;
use crate::review::{DiffView, Folds, Places, Row, Thread, briefing, lost_work};
use crate::tui::paint::{Painted, Painter};
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cell::LazyCell, ops::Range, rc::Rc, sync::Arc};

pub struct Page {
    pub target: Version,
    pub base: Option<Version>,
    /// The target's text, if this review has edited it.
    edited: Option<Arc<str>>,
    pub diff_view: DiffView,
    /// Warnings about earlier work that this version drops.
    pub lost_work: Vec<String>,
    /// The warning, if any, that the code has changed since this version. None until checked, after the first frame.
    pub drift: Option<Option<String>>,
    pub folds: Folds,
    pub rows: Vec<Row>,
    pub view: Viewport,
    /// The row at the other end of the selection.
    pub selection: Option<usize>,
    pub painter: Painter,
    /// The ids of the threads that the user folded or unfolded by hand, against their default.
    toggled_threads: FxHashSet<String>,
    are_threads_folded: bool,
    places: Places,
    painted: FxHashMap<Row, Rc<Painted>>,
}

/// Edits are shown against the stored text even when the diff is off.
fn compared<'a>(session: &Session, base: Option<&'a Version>, target: &'a Version) -> Comparison<'a> {
    Comparison { base: base.or(session.edited(target).map(|_| target)), target }
}

impl Page {
    /// Reuses the documents that the page `near` has already parsed.
    pub fn open(session: &Session, base: Option<Version>, target: Version, near: Option<&Page>) -> Result<Page> {
        let edited = session.edited(&target).cloned();
        let read =
            |version: &Version, edited: Option<&Arc<str>>| match near.and_then(|page| page.text_of(version, edited)) {
                Some(document) => Ok(document.clone()),
                None => briefing::document(session.workspace, version, edited),
            };
        let document = read(&target, edited.as_ref())?;
        let old =
            compared(session, base.as_ref(), &target).base.map_or(Ok(document.clone()), |base| read(base, None))?;
        let same_text =
            near.filter(|page| page.text_of(&target, edited.as_ref()).is_some() && page.target.commit == target.commit);
        let lost_work = match same_text {
            Some(page) => page.lost_work.clone(),
            None => lost_work::lost_work(session.workspace, &session.plan, &target, &document)?,
        };
        let mut page = Page {
            lost_work,
            drift: same_text.and_then(|page| page.drift.clone()),
            diff_view: DiffView::new(Diff::between(old, document)),
            folds: Folds { whole: base.is_none(), ..Folds::default() },
            painter: Painter::default(),
            target,
            base,
            edited,
            rows: Vec::new(),
            view: Viewport::default(),
            selection: None,
            toggled_threads: FxHashSet::default(),
            are_threads_folded: false,
            places: Places::default(),
            painted: FxHashMap::default(),
        };
        page.fill(session)?;
        Ok(page)
    }

    fn text_of(&self, version: &Version, edited: Option<&Arc<str>>) -> Option<&Arc<Document>> {
        let old = self.base.as_ref().unwrap_or(&self.target);
        if version.commit == self.target.commit && edited == self.edited.as_ref() {
            Some(self.diff_view.diff.document(Side::New))
        } else if version.commit == old.commit && edited.is_none() {
            Some(self.diff_view.diff.document(Side::Old))
        } else {
            None
        }
    }

    pub fn shows(&self, session: &Session, base: Option<&Version>, target: &Version) -> bool {
        let commit = |version: &Version| version.commit;
        self.base.as_ref().map(commit) == base.map(commit)
            && self.target.commit == target.commit
            && self.edited.as_ref() == session.edited(target)
    }

    /// Brings the threads up to date, and leaves the rows to be laid out.
    pub fn fill(&mut self, session: &Session) -> Result<()> {
        self.target = session.plan.version(self.target.commit).unwrap_or(&self.target).clone();
        let compared = compared(session, self.base.as_ref(), &self.target);
        compare::fill_view(session.workspace, &session.plan, compared, &mut self.diff_view, &mut self.places)
    }

    /// Takes over the folds, the search and the cursor from `old`. The cursor stays on the same text, or with
    /// `to_change` goes to the first change if there is one.
    pub fn follow(&mut self, old: &mut Page, to_change: bool) {
        let line = old.line();
        let offset = old.cursor_offset();
        let before = old.diff_view.document().clone();
        let own = self.diff_view.diff.alignment.clone();
        let moved = LazyCell::new(|| {
            if Arc::ptr_eq(&own.old, &before) {
                own.clone()
            } else {
                Arc::new(Alignment::new(before.clone(), own.new.clone()))
            }
        });
        // When going back a version, the old page's diff has already paired most lines.
        let paired = |line: usize| {
            let diff = Some(&old.diff_view.diff).filter(|diff| Arc::ptr_eq(diff.document(Side::Old), &own.new))?;
            diff.lines.get(old.diff_view.position(line))?.line(Side::Old)
        };
        // Where a line of the old page is on this one.
        let now = |line: usize| {
            paired(line).unwrap_or_else(|| moved.new.line_at(moved.map(moved.old.span(line..line + 1)).span.start))
        };
        self.folds.sections = old.folds.sections.iter().map(|&line| now(line)).collect();
        if old.target.commit == self.target.commit {
            self.folds.opened = old
                .folds
                .opened
                .iter()
                .map(|lines| now(lines.start)..now(lines.end - 1).max(now(lines.start)) + 1)
                .collect();
        }
        self.toggled_threads = old.toggled_threads.clone();
        self.are_threads_folded = old.are_threads_folded;
        self.painter.width = old.painter.width;
        self.painter.needle = old.painter.needle.clone();
        self.view.height = old.view.height;
        self.painter.color = old.painter.color;
        self.folds.side_by_side = old.folds.side_by_side && self.base.is_some();
        self.lay_out();
        if !(to_change && self.go_to_first_change()) {
            self.place_cursor(self.row_at(self.diff_view.position(now(line))), offset);
        }
    }

    pub fn update_threads(&mut self, session: &Session) -> Result<()> {
        let thread = self.thread().map(|thread| thread.id.clone());
        let position = self.position();
        let offset = self.cursor_offset();
        self.fill(session)?;
        self.lay_out();
        self.place_cursor(thread.and_then(|id| self.row_of_thread(&id)).unwrap_or(self.row_at(position)), offset);
        Ok(())
    }

    pub fn lay_out(&mut self) {
        self.rows = self.diff_view.rows(&self.folds);
        self.selection = None;
        self.repaint();
    }

    /// Changes the folds, and leaves the cursor on the same text.
    pub fn refold(&mut self, change: impl FnOnce(&mut Folds)) {
        let row = self.row();
        let position = self.position();
        let offset = self.cursor_offset();
        change(&mut self.folds);
        self.lay_out();
        self.place_cursor(
            self.rows.iter().position(|other| Some(*other) == row).unwrap_or(self.row_at(position)),
            offset,
        );
    }

    pub fn repaint(&mut self) {
        self.painted.clear();
    }

    pub fn painted(&mut self, row: usize) -> Rc<Painted> {
        let Some(&row) = self.rows.get(row) else {
            return Rc::new(Painted { lines: vec![Default::default()], focus: 0 });
        };
        if self.painted.len() > 2000 {
            self.painted.clear();
        }
        let is_folded = matches!(row, Row::Thread(n) if self.is_folded(&self.diff_view.threads[n as usize]));
        self.painted.entry(row).or_insert_with(|| Rc::new(self.painter.row(&self.diff_view, row, is_folded))).clone()
    }

    fn is_folded(&self, thread: &Thread) -> bool {
        (self.are_threads_folded || thread.is_closed()) != self.toggled_threads.contains(&thread.id)
    }

    pub fn row(&self) -> Option<Row> {
        self.rows.get(self.view.cursor.row).copied()
    }

    pub fn thread(&self) -> Option<&Thread> {
        if let Row::Thread(n) = self.row()? { self.diff_view.threads.get(n as usize) } else { None }
    }

    pub fn row_of_thread(&self, id: &str) -> Option<usize> {
        let n = self.diff_view.threads.iter().position(|thread| thread.id == id)?;
        self.rows.iter().position(|row| *row == Row::Thread(n as u32))
    }

    /// The index of the diff line at the cursor; for a thread, of the line above it.
    pub fn position(&self) -> usize {
        match self.row() {
            Some(row @ Row::Thread(_)) => self.diff_view.extent(row).start.saturating_sub(1),
            Some(Row::Merged(at)) => at as usize + 1,
            row => row.map_or(0, |row| self.diff_view.extent(row).start),
        }
    }

    /// The line of the text at the cursor.
    pub fn line(&self) -> usize {
        self.diff_view.line_near(self.position())
    }

    /// The row that shows or hides this index of the diff.
    pub fn row_at(&self, position: usize) -> usize {
        let holds = |row: &Row| match *row {
            Row::Sides(old, new) => [old, new].contains(&Some(position as u32)),
            _ => self.diff_view.extent(*row).contains(&position),
        };
        // A fence around a changed file has no row.
        let next = || self.rows.iter().position(|row| self.diff_view.extent(*row).start > position);
        self.rows.iter().position(holds).or_else(next).unwrap_or(0)
    }

    /// Returns false if the diff has no change.
    pub fn go_to_first_change(&mut self) -> bool {
        let Some(&first) = self.diff_view.change_starts().first() else { return false };
        self.place_cursor(0, 0);
        self.jump_to(self.row_at(first));
        true
    }

    /// Unfolds whatever hides this index of the diff, and goes there.
    pub fn reveal(&mut self, position: usize) {
        while let Some(&row @ (Row::Gap(..) | Row::Folded(..))) = self.rows.get(self.row_at(position)) {
            self.view.cursor = ScreenLine { row: self.row_at(position), sub: 0 };
            self.unfold(row);
        }
        self.jump_to(self.row_at(position));
    }

    fn unfold(&mut self, row: Row) {
        let extent = self.diff_view.extent(row);
        let lines = self.diff_view.line_near(extent.start)..self.diff_view.line_near(extent.end - 1) + 1;
        self.refold(|folds| {
            if matches!(row, Row::Gap(..)) {
                folds.opened.push(lines);
            } else {
                folds.sections.remove(&lines.start);
            }
        });
    }

    /// Folds or unfolds what the cursor is on. False if that is nothing that folds.
    pub fn toggle_fold(&mut self) -> bool {
        let line = self.line();
        let document = self.diff_view.document().clone();
        let heading = document.heading_over(line).map(|n| &document.headings[n]).filter(|heading| heading.level > 1);
        let is_on_heading = heading.is_some_and(|heading| heading.line == line);
        let opened = self.folds.opened.iter().position(|lines| lines.contains(&line));
        if let Some(row @ (Row::Gap(..) | Row::Folded(..))) = self.row() {
            self.unfold(row);
        } else if let Some(id) = self.thread().map(|thread| thread.id.clone()) {
            if !self.toggled_threads.remove(&id) {
                self.toggled_threads.insert(id);
            }
            self.repaint();
        } else if let Some(run) = opened
            && !is_on_heading
        {
            self.refold(|folds| {
                folds.opened.remove(run);
            });
        } else if let Some(heading) = heading {
            self.refold(|folds| {
                folds.sections.insert(heading.line);
            });
        } else {
            return false;
        }
        true
    }

    pub fn toggle_all_threads(&mut self) {
        self.are_threads_folded = !self.are_threads_folded;
        self.toggled_threads.clear();
        self.repaint();
    }

    pub fn selected_rows(&self) -> Range<usize> {
        let cursor = self.view.cursor.row;
        let other = self.selection.unwrap_or(self.view.cursor.row);
        cursor.min(other)..(cursor.max(other) + 1).min(self.rows.len())
    }

    /// The selected lines, or the cursor's. They are of the old text only if all of them were deleted.
    pub fn selected_lines(&self) -> Option<(Side, LineRange)> {
        if let (None, Some(Row::Line(at))) = (self.selection, self.row())
            && let LineKind::Moved(index) = self.diff_view.diff.lines[at as usize].kind
        {
            return Some((Side::New, LineRange::of(self.diff_view.diff.alignment.moves[index as usize].new.clone())));
        }
        let extents = self.rows[self.selected_rows()].iter().map(|&row| self.diff_view.extent(row));
        let lines: Vec<_> = extents.flat_map(|extent| &self.diff_view.diff.lines[extent]).collect();
        [Side::New, Side::Old].into_iter().find_map(|side| {
            let numbers = || lines.iter().filter_map(|line| line.line(side));
            Some((side, LineRange::of(numbers().min()?..numbers().max()? + 1)))
        })
    }
}
