//! Changing the plan's own text, in the box or in the user's editor.

use super::Review;
use crate::document::diff::Side;
use crate::editor;
use crate::plan::{FilePath, LineRange, Purpose};
use crate::problem::usage;
use crate::review::session::{Command, Extent};
use crate::tui::Screen;
use anyhow::Result;

impl Review<'_> {
    pub(super) fn begin_edit(&mut self) -> Result<()> {
        let Some((Side::New, lines)) = self.page.selected_lines() else {
            return Err(usage(
                "The cursor is not on a line of this version.",
                "move to one, or press E for your editor",
            ));
        };
        let document = self.page.diff_view.document().clone();
        self.begin(Purpose::Edit, Some(lines), document.lines(lines.indices(document.line_count())));
        Ok(())
    }

    pub(super) fn apply_edit(&mut self, lines: Option<LineRange>, text: &str) -> Result<()> {
        let document = self.page.diff_view.document();
        match lines {
            Some(lines) if document.lines(lines.indices(document.line_count())) != text => {
                self.replace(Extent::Lines(lines), text)
            }
            _ => Ok(()),
        }
    }

    fn replace(&mut self, extent: Extent, text: &str) -> Result<()> {
        self.send(Command::Edit { path: FilePath::default(), extent, text: text.into() })?;
        self.reload()
    }

    pub(super) fn run_editor(&mut self, screen: &mut Screen) -> Result<()> {
        let dir = self.session.workspace.editing_folder(Some(&self.session.plan.id));
        let document = self.page.diff_view.document().clone();
        match screen.lend(|| editor::edit(document.text(), &dir))?? {
            editor::Outcome::Edited(edited) => edited.accept(|text| self.replace(Extent::File, text)),
            editor::Outcome::Unchanged(advice) => {
                self.say(format!("Nothing was changed. {advice}"));
                Ok(())
            }
        }
    }
}
