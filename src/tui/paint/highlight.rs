//! Colouring code blocks, on another thread so that no frame waits for it.

use super::markup::Layers;
use crate::document::{CodeBlock, Document, diff::Side, highlight};
use crate::tui::theme::{PLAIN, QUIET};
use ratatui::style::Style;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::thread::JoinHandle;

/// Whether it is the old side, and the block's first line.
type Key = (bool, usize);
type Coloured = FxHashMap<Key, Vec<Layers>>;

#[derive(Default)]
pub struct Highlights {
    /// Highlight on this thread. Printed output has no later frame to add the colours in.
    pub is_immediate: bool,
    /// Empty for a block that is still being worked on.
    blocks: Coloured,
    wanted: Vec<(Key, Arc<Document>, CodeBlock)>,
    worker: Option<JoinHandle<Coloured>>,
}

fn style_of(class: highlight::Class) -> Style {
    match class {
        highlight::Class::Comment => QUIET.italic(),
        highlight::Class::Keyword => PLAIN.magenta(),
        highlight::Class::Literal => PLAIN.yellow(),
        highlight::Class::Name => PLAIN.cyan(),
    }
}

fn colour(document: &Document, block: &CodeBlock) -> Vec<Layers> {
    let styled = |line: Vec<_>| line.into_iter().map(|(span, class)| (span, style_of(class))).collect();
    highlight::classes(document, block).into_iter().map(styled).collect()
}

impl Highlights {
    pub fn layers(&mut self, side: Side, document: &Arc<Document>, line: usize) -> Layers {
        let Some(block) = document.code_at(line).filter(|block| !block.language.is_empty()) else { return Vec::new() };
        let key = (side == Side::Old, block.lines.start);
        let lines = self.blocks.entry(key).or_insert_with(|| {
            if self.is_immediate {
                return colour(document, block);
            }
            self.wanted.push((key, document.clone(), block.clone()));
            Vec::new()
        });
        lines.get(line - block.lines.start).cloned().unwrap_or_default()
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_some() || !self.wanted.is_empty()
    }

    /// Call after each frame, to start on the blocks that it asked for. Returns whether new colours are ready.
    pub fn advance(&mut self) -> bool {
        let done = self.worker.take_if(|worker| worker.is_finished()).and_then(|worker| worker.join().ok());
        if self.worker.is_none() && !self.wanted.is_empty() {
            let wanted = std::mem::take(&mut self.wanted).into_iter();
            let work = move || wanted.map(|(key, document, block)| (key, colour(&document, &block))).collect();
            self.worker = Some(std::thread::spawn(work));
        }
        let Some(done) = done else { return false };
        self.blocks.extend(done);
        true
    }
}
