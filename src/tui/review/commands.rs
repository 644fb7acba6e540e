//! The review's keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Line(Direction),
    HalfPage(Direction),
    Page(Direction),
    End(Direction),
    Heading(Direction),
    Change(Direction),
    Thread(Direction),
    Match(Direction),
    Version(Direction),
    Search,
    Outline,
    ToggleDiff,
    ChooseBase,
    SideBySide,
    Fold,
    FoldThreads,
    Select,
    Comment,
    Strike,
    Label,
    Note,
    Reply,
    Resolve,
    Delete,
    ContinueDraft,
    Edit,
    Editor,
    Undo,
    Approve,
    Withdraw,
    HandOff,
    Cancel,
    Quit,
    Help,
}

impl Command {
    pub fn takes_selection(self) -> bool {
        matches!(self, Command::Comment | Command::Edit | Command::Label | Command::Strike | Command::Select)
    }
}

use {Command::*, Direction::*};

pub const KEYS: &[Binding<Command>] = &[
    bind("?", Help, "help", "These keys"),
    bind("r", Reply, "reply", "Reply to the comment"),
    bind("R", Resolve, "resolve", "Resolve the comment, or reopen it"),
    bind("f", Comment, "comment", "Comment, or reword your last words in a thread"),
    bind("a", Approve, "approve", "Approve the version on screen"),
    bind("s", HandOff, "hand off", "Hand off to an agent, to revise or build"),
    bind("q ctrl+c", Quit, "quit", "Save and quit"),
    bind("D delete backspace", Delete, "delete", "Delete your last words in a thread"),
    bind("tab", Change(Forward), "next change", "Next change"),
    bind("shift+tab", Change(Back), "", "Previous change"),
    bind("e", Edit, "edit", "Edit the line or the selection"),
    bind("v", Select, "select", "Start or end a selection"),
    bind("n", Note, "note", "Write a note on the whole plan"),
    bind("l", Label, "label", "Label the line or the selection"),
    bind("x", Strike, "strike", "Strike out: ask for the lines to be removed"),
    bind("space", Fold, "fold", "Fold a section, comment or unchanged run"),
    bind("o", Outline, "outline", "Outline, with changes and comments"),
    bind("E", Editor, "", "Edit the plan in $EDITOR"),
    bind("A", Withdraw, "", "Withdraw your approval"),
    bind("u", Undo, "", "Undo"),
    bind("enter", ContinueDraft, "", "Continue the draft"),
    bind("j", Thread(Forward), "", "Next comment"),
    bind("J", Thread(Back), "", "Previous comment"),
    bind("h", FoldThreads, "", "Fold or unfold all comments"),
    bind("]", Heading(Forward), "", "Next heading"),
    bind("[", Heading(Back), "", "Previous heading"),
    bind("/", Search, "", "Search"),
    bind(". ctrl+n", Match(Forward), "", "Next match"),
    bind(", ctrl+p", Match(Back), "", "Previous match"),
    bind("→", Version(Forward), "", "Next version"),
    bind("←", Version(Back), "", "Previous version"),
    bind("d", ToggleDiff, "", "Diff on or off"),
    bind("b", ChooseBase, "", "Compare with another version"),
    bind("|", SideBySide, "", "Side by side on or off"),
    bind("↓", Line(Forward), "", "Down"),
    bind("↑", Line(Back), "", "Up"),
    bind("ctrl+d", HalfPage(Forward), "", "Half a page down"),
    bind("ctrl+u", HalfPage(Back), "", "Half a page up"),
    bind("pgdn", Page(Forward), "", "A page down"),
    bind("pgup", Page(Back), "", "A page up"),
    bind("G end", End(Forward), "", "To the end"),
    bind("g home", End(Back), "", "To the top"),
    bind("esc", Cancel, "", "End the selection or search; go back"),
];

#[cfg(test)]
mod tests {
    #[test]
    fn the_docs_name_every_key() {
        let docs = include_str!("../../../docs/keys.md");
        let table = docs.split("\n## ").find(|section| section.starts_with("Review")).unwrap().replace("\\|", "|");
        for key in super::KEYS.iter().flat_map(|binding| binding.keys.split(' ')) {
            assert!(table.contains(&format!("`{key}`")), "docs/keys.md leaves out {key}");
        }
    }
}
