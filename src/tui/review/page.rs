//! One version on screen: its rows, what is folded, and the cursor.

use super::viewport::{Spot, Viewport};
use crate::document::Document;
use crate::document::diff::{Alignment, Diff, LineKind, Side};
use crate::plan::{LineRange, Version};
use crate::review::briefing;
use crate::review::compare;
use crate::review::compare::Comparison;
use crate::review::lost_work;
use crate::review::session::Session;
use crate::review::{DiffView, Folds, Places, Row, Thread};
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
    /// What this version leaves out.
    pub lost_work: Vec<String>,
    /// How the code has moved on. None until it has been looked at, which is after the first frame.
    pub drift: Option<Option<String>>,
    pub folds: Folds,
    pub rows: Vec<Row>,
    pub view: Viewport,
    /// The row at the other end of the selection.
    pub selection: Option<usize>,
    pub painter: Painter,
    /// The threads that are not as `are_threads_folded` and their own state would have them.
    flipped: FxHashSet<String>,
    are_threads_folded: bool,
    places: Places,
    painted: FxHashMap<Row, Rc<Painted>>,
}

/// Edits are shown against the stored text even when the diff is off.
fn compared<'a>(session: &Session, base: Option<&'a Version>, target: &'a Version) -> Comparison<'a> {
    Comparison { base: base.or(session.edited(target).map(|_| target)), target }
}

impl Page {
    /// `near` lends the texts that it has already read.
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
        let twin =
            near.filter(|page| page.text_of(&target, edited.as_ref()).is_some() && page.target.commit == target.commit);
        let mut page = Page {
            lost_work: twin.map_or_else(
                || lost_work::lost_work(session.workspace, &session.plan, &target, &document),
                |page| Ok(page.lost_work.clone()),
            )?,
            drift: twin.and_then(|page| page.drift.clone()),
            diff_view: DiffView::new(Diff::between(old, document)),
            folds: Folds { whole: base.is_none(), ..Folds::default() },
            painter: Painter::default(),
            target,
            base,
            edited,
            rows: Vec::new(),
            view: Viewport::default(),
            selection: None,
            flipped: FxHashSet::default(),
            are_threads_folded: false,
            places: Places::default(),
            painted: FxHashMap::default(),
        };
        page.fill(session).map(|()| page)
    }

    fn text_of(&self, version: &Version, edited: Option<&Arc<str>>) -> Option<&Arc<Document>> {
        let old = self.base.as_ref().unwrap_or(&self.target);
        let sides = [(Side::New, &self.target, self.edited.as_ref()), (Side::Old, old, None)];
        let (side, ..) = sides.into_iter().find(|side| (side.1.commit, side.2) == (version.commit, edited))?;
        Some(self.diff_view.diff.document(side))
    }

    pub fn shows(&self, session: &Session, base: Option<&Version>, target: &Version) -> bool {
        let commit = |version: &Version| version.commit;
        (self.base.as_ref().map(commit), self.target.commit, self.edited.as_ref())
            == (base.map(commit), target.commit, session.edited(target))
    }

    /// Brings the threads up to date, and leaves the rows to be laid out.
    pub fn fill(&mut self, session: &Session) -> Result<()> {
        self.target = session.plan.version(self.target.commit).unwrap_or(&self.target).clone();
        let compared = compared(session, self.base.as_ref(), &self.target);
        compare::fill_view(session.workspace, &session.plan, compared, &mut self.diff_view, &mut self.places)
    }

    /// Takes the place of `old`, with the reader's folds. The cursor stays on the same text, unless `to_change` and
    /// there is one.
    pub fn follow(&mut self, old: &mut Page, to_change: bool) {
        let (line, offset) = (old.line(), old.cursor_offset());
        let (before, own) = (old.diff_view.document().clone(), self.diff_view.diff.alignment.clone());
        let moved = LazyCell::new(|| match Arc::ptr_eq(&own.old, &before) {
            true => own.clone(),
            false => Arc::new(Alignment::new(before.clone(), own.new.clone())),
        });
        // When turning back, the page being left has already paired most lines.
        let paired = |line: usize| {
            let diff = Some(&old.diff_view.diff).filter(|diff| Arc::ptr_eq(diff.document(Side::Old), &own.new))?;
            diff.lines.get(old.diff_view.position(line))?.line(Side::Old)
        };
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
        (self.flipped, self.are_threads_folded) = (old.flipped.clone(), old.are_threads_folded);
        (self.painter.width, self.painter.needle, self.view.height) =
            (old.painter.width, old.painter.needle.clone(), old.view.height);
        (self.painter.color, self.folds.side_by_side) =
            (old.painter.color, old.folds.side_by_side && self.base.is_some());
        self.lay_out();
        if !(to_change && self.go_to_first_change()) {
            self.place_cursor(self.row_at(self.diff_view.position(now(line))), offset);
        }
    }

    pub fn update_threads(&mut self, session: &Session) -> Result<()> {
        let (thread, position) = (self.thread().map(|thread| thread.id.clone()), self.position());
        let offset = self.cursor_offset();
        self.fill(session)?;
        self.lay_out();
        self.place_cursor(thread.and_then(|id| self.row_of_thread(&id)).unwrap_or(self.row_at(position)), offset);
        Ok(())
    }

    pub fn lay_out(&mut self) {
        (self.rows, self.selection) = (self.diff_view.rows(&self.folds), None);
        self.repaint();
    }

    /// Changes the folds, and leaves the cursor on the same text.
    pub fn refold(&mut self, change: impl FnOnce(&mut Folds)) {
        let (row, position, offset) = (self.row(), self.position(), self.cursor_offset());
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
        (self.are_threads_folded || thread.is_closed()) != self.flipped.contains(&thread.id)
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

    /// False if there is none.
    pub fn go_to_first_change(&mut self) -> bool {
        let Some(&first) = self.diff_view.change_starts().first() else { return false };
        self.place_cursor(0, 0);
        self.jump_to(self.row_at(first));
        true
    }

    /// Unfolds whatever hides this index of the diff, and goes there.
    pub fn reveal(&mut self, position: usize) {
        while let Some(&row @ (Row::Gap(..) | Row::Folded(..))) = self.rows.get(self.row_at(position)) {
            self.view.cursor = Spot { row: self.row_at(position), sub: 0 };
            self.unfold(row);
        }
        self.jump_to(self.row_at(position));
    }

    fn unfold(&mut self, row: Row) {
        let extent = self.diff_view.extent(row);
        let lines = self.diff_view.line_near(extent.start)..self.diff_view.line_near(extent.end - 1) + 1;
        self.refold(|folds| {
            if matches!(row, Row::Gap(..)) { folds.opened.push(lines) } else { _ = folds.sections.remove(&lines.start) }
        });
    }

    /// Folds or unfolds what the cursor is on. False if that is nothing that folds.
    pub fn toggle_fold(&mut self) -> bool {
        let (line, document) = (self.line(), self.diff_view.document().clone());
        let heading = document.heading_over(line).map(|n| &document.headings[n]).filter(|heading| heading.level > 1);
        let opened = self.folds.opened.iter().position(|lines| lines.contains(&line));
        match (self.row(), self.thread().map(|thread| thread.id.clone()), heading, opened) {
            (Some(row @ (Row::Gap(..) | Row::Folded(..))), ..) => self.unfold(row),
            (_, Some(id), ..) => {
                _ = self.flipped.remove(&id) || self.flipped.insert(id);
                self.repaint();
            }
            (.., heading, Some(run)) if heading.is_none_or(|heading| heading.line != line) => {
                self.refold(|folds| _ = folds.opened.remove(run))
            }
            (.., Some(heading), _) => self.refold(|folds| _ = folds.sections.insert(heading.line)),
            _ => return false,
        }
        true
    }

    pub fn toggle_all_threads(&mut self) {
        self.are_threads_folded ^= true;
        self.flipped.clear();
        self.repaint();
    }

    pub fn selected_rows(&self) -> Range<usize> {
        let (cursor, other) = (self.view.cursor.row, self.selection.unwrap_or(self.view.cursor.row));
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
