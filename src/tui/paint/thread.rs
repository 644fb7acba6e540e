//! A thread as lines.

use super::Styled;
use crate::review::{DiffView, Place, Thread, ThreadState};
use crate::text::{count, one_line};
use crate::tui::theme::{PLAIN, QUIET, STRONG, thread_style};
use ratatui::text::Span;

fn head(thread: &Thread, is_folded: bool) -> Styled {
    let state = thread.state();
    let style = thread_style(thread.state());
    let mut head = Styled::of(if is_folded { "▸ " } else { "" }, style);
    head.push(&one_line(thread.by.name(), 40), STRONG);
    let standing = match (&thread.resolved_by, state) {
        (Some(by), _) => Some(format!("resolved by {}", one_line(by.name(), 40))),
        (_, ThreadState::Open) if thread.is_current => None,
        (_, ThreadState::Open) => Some("still open".into()),
        _ => Some(state.label().into()),
    };
    let mut add = |fact: &str, style| {
        head.push(" · ", QUIET).push(fact, style);
    };
    if thread.place.is_none() {
        add("note", QUIET);
    }
    if let Some(label) = &thread.comment.label {
        add(&one_line(label, 40), style);
    }
    if !thread.is_current {
        add(&format!("on {}", thread.version), QUIET);
    }
    if let Some(standing) = standing {
        add(&standing, style.bold());
    }
    if is_folded && !thread.replies.is_empty() {
        add(&count(thread.replies.len(), "answer"), QUIET);
    }
    head
}

pub fn lines(diff_view: &DiffView, n: usize, is_folded: bool, width: usize) -> Vec<Vec<Span<'static>>> {
    let thread = &diff_view.threads[n];
    let width = width.saturating_sub(2);
    let bar = Span::styled("┃ ", thread_style(thread.state()));
    let mut parts = vec![head(thread, is_folded)];
    if is_folded {
        let room = width.saturating_sub(parts[0].text.chars().count() + 2).clamp(1, 200);
        parts[0].push("  ", PLAIN).push(&one_line(&thread.comment.text, room), QUIET);
    } else {
        let is_elsewhere = |place: &Place| place.state != ThreadState::Open || thread.comment.deleted_from.is_some();
        if thread.place.as_ref().is_some_and(is_elsewhere) && !diff_view.shows_quote(n) {
            parts.push(Styled::of(&format!("was: {}", one_line(&thread.comment.quote, 400)), QUIET.italic()));
        }
        let style = if thread.comment.text.is_empty() { QUIET } else { PLAIN };
        parts.extend(thread.words().split('\n').map(|line| Styled::of(line, style)));
        for reply in &thread.replies {
            for (n, line) in reply.text.split('\n').enumerate() {
                let lead = if n == 0 { format!("↳ {}: ", one_line(reply.by.name(), 40)) } else { "  ".into() };
                parts.push(Styled::of(&lead, STRONG).push(line, PLAIN).clone());
            }
        }
    }
    let rows = parts.iter().flat_map(|part| part.wrap(width, if part.text.starts_with(['↳', ' ']) { 2 } else { 0 }).0);
    rows.take(if is_folded { 1 } else { usize::MAX }).map(|spans| [vec![bar.clone()], spans].concat()).collect()
}
