//! Watching a run: its phase, each agent's stream, and the time, tokens and cost so far.

use super::Screen;
use super::keys::{Binding, bind, command_for, hint_bar};
use super::paint::Styled;
use super::theme::*;
use crate::agent::headless::Usage;
use crate::run::{self, Run, Stage, Status, Step};
use crate::text::{duration, one_line};
use anyhow::Result;
use jiff::Timestamp;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};
use std::collections::BTreeMap;
use std::time::Duration;

/// How much of each agent's output to keep. It is more than any screen can show.
const KEPT_BYTES: usize = 16 << 10;

#[derive(Clone, Copy)]
enum Command {
    Stop,
    Detach,
}

const KEYS: &[Binding<Command>] = &[
    bind("ctrl+c", Command::Stop, "stop", "Stop the run"),
    bind("q d esc", Command::Detach, "leave it running", "Detach"),
];

fn describe_usage(usage: Usage) -> String {
    let mut text = String::new();
    let tokens = usage.input_tokens + usage.output_tokens;
    if tokens > 0 {
        text += &format!(" · {tokens} tokens");
    }
    if let Some(cost) = usage.cost {
        text += &format!(" · ${cost:.3}");
    }
    text
}

fn draw_stage(frame: &mut Frame, area: Rect, stage: &Stage, stream: &str) {
    let title = format!(" {} · {} · {} ", stage.agent, stage.phase, duration(stage.started, Timestamp::now()));
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(ACCENT)
        .title(title)
        .padding(Padding::horizontal(1));
    let inner = block.inner(area);
    let wrap =
        |line: &str| Styled::of(line, if line.starts_with('▸') { QUIET } else { PLAIN }).wrap(inner.width.into(), 0).0;
    let mut lines: Vec<Line> = stream
        .lines()
        .rev()
        .flat_map(|line| wrap(line).into_iter().rev())
        .take(inner.height.into())
        .map(Line::from)
        .collect();
    lines.reverse();
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

/// The run's remarks, then a line for each agent call that has ended.
fn history(run: &Run) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for step in &run.steps {
        if let Step::Remark(text) = step {
            lines.push(Line::styled(format!(" {}", one_line(text, 200)), COMMENT));
        }
    }
    for stage in &run.stages {
        let Some((ended, result, is_ok)) = &stage.returned else { continue };
        lines.push(Line::from(vec![
            if *is_ok { Span::styled(" ✓ ", ADDED) } else { Span::styled(" ✗ ", DELETED) },
            Span::styled(stage.agent.clone(), STRONG),
            Span::styled(format!(" · {}{}  ", duration(stage.started, *ended), describe_usage(stage.usage)), QUIET),
            Span::raw(result.clone()),
        ]));
    }
    lines
}

fn draw(frame: &mut Frame, run: &Run, streams: &BTreeMap<usize, String>) {
    let history = history(run);
    let shown = history.len().min(usize::from(frame.area().height / 3));
    let heights = [
        Constraint::Length(1),
        Constraint::Length(1),
        Constraint::Length(shown as u16),
        Constraint::Fill(1),
        Constraint::Length(1),
    ];
    let [title, rule, past, present, footer] = frame.area().layout(&Layout::vertical(heights));
    frame.render_widget(Span::styled(format!(" {}", run.subject()), STRONG), title);
    let facts = format!(
        "{} · round {} of {} · {}{}",
        run.phase,
        run.round.0,
        run.round.1,
        duration(run.started, Timestamp::now()),
        describe_usage(run.usage)
    );
    frame.render_widget(Span::styled(format!("─ {facts} {}", "─".repeat(rule.width.into())), QUIET), rule);
    frame.render_widget(Paragraph::new(history[history.len() - shown..].to_vec()), past);
    let active: Vec<&Stage> = run.stages.iter().filter(|stage| stage.returned.is_none()).collect();
    for (stage, area) in
        active.iter().zip(present.layout_vec(&Layout::vertical(vec![Constraint::Fill(1); active.len()])))
    {
        draw_stage(frame, area, stage, streams.get(&stage.call).map_or("", String::as_str));
    }
    frame.render_widget(hint_bar(KEYS, footer.width), footer);
}

/// Returns the run as it stands when it ends or the user leaves.
pub fn watch(mut run: Run, screen: &mut Screen) -> Result<Run> {
    let mut streams = BTreeMap::<usize, String>::new();
    let mut offset = 0;
    while run.status == Status::Running {
        for said in run.talk(&mut offset) {
            let stream = streams.entry(said.call).or_default();
            match said.kind.as_str() {
                "output" => *stream += &said.text,
                "tool" => {
                    if !stream.is_empty() && !stream.ends_with('\n') {
                        stream.push('\n');
                    }
                    *stream += &format!("▸ {}\n", one_line(&said.text, 200));
                }
                _ => {}
            }
            stream.drain(..stream.floor_char_boundary(stream.len().saturating_sub(KEPT_BYTES)));
        }
        screen.draw(|frame| draw(frame, &run, &streams))?;
        match screen.event(Duration::from_millis(100))?.and_then(|event| command_for(KEYS, &event)) {
            Some(Command::Detach) => break,
            Some(Command::Stop) => run::stop_run(&run)?,
            None => {}
        }
        run = Run::open(run.files.clone()).unwrap_or(Run { status: Status::Interrupted, ..run });
    }
    Ok(run)
}
