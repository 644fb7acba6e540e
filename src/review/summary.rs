//! What goes with a text to its builder, as a person is shown it before they approve.

use super::strike_outs::StrikeOuts;
use super::{CODE, Pinned, Thread, ThreadState};
use crate::document::{Document, diff::LineEdit};
use crate::plan::{Actor, ContentHash, Coverage, Decision, LineRange, Pin, PinKind, Plan, Version};
use crate::text::{one_line, visible};
use serde::Serialize;
use std::sync::Arc;

/// The words after a fence that make its block a check.
const CHECK: [&str; 2] = ["sh", "check"];

/// In the order that a summary lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    UndoneEdit,
    Unanswered,
    StrikeOut,
    Answered,
    Note,
    Pin,
    Check,
}

impl ItemKind {
    pub fn label(self) -> &'static str {
        match self {
            ItemKind::UndoneEdit => "Undone in this text",
            ItemKind::Unanswered => "Unanswered comment",
            ItemKind::StrikeOut => "Struck out, so taken out of the text",
            ItemKind::Answered => "Answered comment",
            ItemKind::Note => "Note",
            ItemKind::Pin => "Pinned",
            ItemKind::Check => "Check",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SummaryItem {
    pub kind: ItemKind,
    /// One line that says what it is, whose, and where.
    pub heading: String,
    /// The words of the plan that it is about. These two are whole, and may have many lines.
    pub quote: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Summary {
    /// The name of the version that an approval would be of. Edits and strike-outs make a new one.
    pub version: String,
    /// With none, approving takes one step.
    pub items: Vec<SummaryItem>,
}

/// All that an approval of one text would take in.
pub struct Contents {
    /// Those that strike nothing out.
    threads: Vec<Thread>,
    pub strike_outs: StrikeOuts,
    undone_edits: Vec<LineEdit>,
    decisions: Vec<Decision>,
    pins: Vec<Pinned>,
    checks: Vec<(LineRange, String)>,
}

impl SummaryItem {
    fn new(kind: ItemKind, about: &str, quote: &str, text: &str) -> SummaryItem {
        let heading = format!("{}: {}", kind.label(), visible(about));
        SummaryItem { kind, heading, quote: visible(quote).into(), text: visible(text).into() }
    }

    fn of_thread(kind: ItemKind, thread: &Thread) -> SummaryItem {
        let place = match (thread.lines(), &thread.place) {
            _ if thread.comment.deleted_from.is_some() => "words that are gone".into(),
            (Some(lines), _) if thread.state_of_words() == ThreadState::Changed => format!("{lines}, since reworded"),
            (Some(lines), _) => lines.to_string(),
            (None, Some(_)) => "words that are gone".into(),
            (None, None) => "the whole plan".into(),
        };
        let mut about = format!("{} on {place}", one_line(thread.by.name(), 80));
        if let Some(section) = thread.section() {
            about += &format!(", under \"{}\"", one_line(section, 200));
        }
        if let Some(label) = &thread.comment.label {
            about += &format!(" [{}]", one_line(label, 40));
        }
        about += &format!(" ({})", thread.id);
        let mut text = thread.request();
        for reply in &thread.replies {
            text += &format!("\n↳ {}: {}", one_line(reply.by.name(), 80), reply.text);
        }
        SummaryItem::new(kind, &about, &thread.comment.quote, &text)
    }

    fn of_strike_out_left_in(thread: &Thread) -> SummaryItem {
        let mut item = SummaryItem::of_thread(ItemKind::Unanswered, thread);
        item.heading += ", left in because taking it out would change other words or their meaning";
        item
    }

    fn of_decision(decision: &Decision) -> SummaryItem {
        let verb = if decision.approves { "approves" } else { "asks for changes" };
        let about = format!("{} {verb}", one_line(decision.by.name(), 80));
        SummaryItem::new(ItemKind::Note, &about, "", &decision.text)
    }

    fn of_pin(pin: &Pin) -> SummaryItem {
        let kind = if pin.kind == PinKind::Tree { "the names in".into() } else { pin.kind.label() };
        let about = format!("{kind} {}", one_line(&pin.name, 400));
        SummaryItem::new(ItemKind::Pin, &about, "", pin.text.as_deref().unwrap_or(""))
    }

    /// The heading, and under it the quote and the text, indented so that neither can pass for a heading.
    pub fn describe(&self) -> String {
        let quote = self.quote.lines().map(|line| format!("\n    > {line}"));
        let text = self.text.lines().map(|line| format!("\n    {line}"));
        self.heading.clone() + &quote.chain(text).collect::<String>()
    }
}

impl Summary {
    pub fn describe(&self) -> String {
        let items: Vec<String> = self.items.iter().map(SummaryItem::describe).collect();
        format!("This goes with {} to its builder:\n\n{}\n", self.version, items.join("\n"))
    }
}

/// The lines and the commands of each check in a text.
fn checks_in(document: &Document) -> Vec<(LineRange, String)> {
    let is_check = |fence: &str| {
        let info = fence.rsplit(['`', '~']).next().unwrap_or("");
        info.split_whitespace().map(str::to_lowercase).eq(CHECK)
    };
    let mut checks = Vec::new();
    for block in document.code.iter().filter(|block| !block.language.is_empty() && !block.lines.is_empty()) {
        if block.lines.start.checked_sub(1).is_some_and(|fence| is_check(document.line(fence))) {
            checks.push((LineRange::of(block.lines.clone()), document.lines(block.lines.clone()).into()));
        }
    }
    checks
}

/// Whether a summary lists a decision: it has words, or someone else objects.
fn is_listed(decision: &Decision, approver: &Actor) -> bool {
    let is_an_objection = !decision.approves && decision.by != *approver;
    !decision.text.is_empty() || is_an_objection
}

impl Contents {
    /// `threads` are placed on `document`, which is the text on screen.
    pub fn of(
        plan: &Plan,
        version: &Version,
        document: &Arc<Document>,
        threads: Vec<Thread>,
        pins: Vec<Pinned>,
        undone_edits: Vec<LineEdit>,
    ) -> Contents {
        let goes_to_builder =
            |thread: &Thread| thread.is_waiting() || thread.is_remark() || thread.has_answer_to_follow();
        // Code under review is never edited, so a strike-out there stays a request.
        let edits_the_text = |thread: &Thread| thread.strikes_out() && version.origin.source != CODE;
        let (struck, threads) = threads.into_iter().filter(goes_to_builder).partition(edits_the_text);
        let strike_outs = StrikeOuts::apply(document, struck);
        let checks = checks_in(&strike_outs.document);
        let decisions = plan.decisions_on(version).cloned().collect();
        Contents { threads, strike_outs, undone_edits, decisions, pins, checks }
    }

    /// The threads that go to a builder. A strike-out that was taken out goes only if its author added words to it.
    fn threads_for_builder(&self) -> impl Iterator<Item = &Thread> {
        let with_words = self.strike_outs.taken_out.iter().filter(|thread| !thread.comment.text.is_empty());
        self.threads.iter().chain(&self.strike_outs.left_in).chain(with_words)
    }

    /// What to show `approver`. Their own bare praise needs no second look.
    pub fn items(&self, approver: &Actor) -> Vec<SummaryItem> {
        let mut items = Vec::new();
        for thread in &self.threads {
            let is_bare = thread.comment.text.is_empty() && thread.replies.is_empty();
            let is_own_bare_praise = is_bare && thread.by == *approver;
            if thread.is_waiting() {
                items.push(SummaryItem::of_thread(ItemKind::Unanswered, thread));
            } else if thread.is_answered() {
                items.push(SummaryItem::of_thread(ItemKind::Answered, thread));
            } else if !is_own_bare_praise {
                items.push(SummaryItem::of_thread(ItemKind::Note, thread));
            }
        }
        for edit in &self.undone_edits {
            items.push(SummaryItem::new(
                ItemKind::UndoneEdit,
                &format!("the reviewer's edit {}", edit.describe()),
                "",
                "",
            ));
        }
        for thread in &self.strike_outs.left_in {
            items.push(SummaryItem::of_strike_out_left_in(thread));
        }
        for thread in &self.strike_outs.taken_out {
            items.push(SummaryItem::of_thread(ItemKind::StrikeOut, thread));
        }
        for decision in self.decisions.iter().filter(|decision| is_listed(decision, approver)) {
            items.push(SummaryItem::of_decision(decision));
        }
        for pinned in &self.pins {
            items.push(SummaryItem::of_pin(&pinned.pin));
        }
        for (lines, commands) in &self.checks {
            items.push(SummaryItem::new(ItemKind::Check, &lines.to_string(), "", commands));
        }
        items.sort_by_key(|item| item.kind);
        items
    }

    pub fn pins(&self, is_shared: bool) -> impl Iterator<Item = &Pin> {
        self.pins.iter().filter(move |pinned| pinned.is_shared == is_shared).map(|pinned| &pinned.pin)
    }

    /// The names of all this, for an approval by `approver`. `version` gives the tree.
    pub fn coverage(&self, plan: &Plan, version: &Version, approver: &Actor) -> Coverage {
        // The approver's own request for changes is what this approval replaces.
        let is_covered = |decision: &&Decision| {
            if decision.by == *approver { decision.approves } else { is_listed(decision, approver) }
        };
        let decisions = self.decisions.iter().filter(is_covered);
        let events = plan.hashes_of(self.threads_for_builder().map(|thread| &thread.discussion), decisions);
        Coverage {
            tree: version.tree,
            supersedes: plan.superseded_by(approver, &events),
            events,
            pins: self.pins(true).map(ContentHash::of_pin).collect(),
            checks: self.checks.iter().map(|(_, commands)| ContentHash::of(commands)).collect(),
        }
    }
}
