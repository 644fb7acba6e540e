//! Fitting a long message to an agent: its start in the answer, and the rest in files that the answer names.

use crate::agent::ReadLimits;
use crate::plan::LineRange;
use crate::text::fenced;
use std::path::PathBuf;

/// The most that an answer holds. With a hook's own lead-in, it stays under 8,000.
///
/// It counts bytes, because Codex does: it cuts a hook's answer at 10,000 of them.
const ANSWER_BYTES: usize = 7_500;
/// Past this, the files are named as a range, not one by one.
const LIST_BYTES: usize = 4_500;
/// File tools stop at 2,000 lines.
const FILE_LINES: usize = 1_500;
/// Ends a line that had to be broken.
const BREAK_MARK: &str = "↩";

pub fn fits_one_answer(text: &str) -> bool {
    text.len() <= ANSWER_BYTES
}

pub struct Message<'a> {
    /// One short line, or nothing.
    pub title: String,
    /// The pieces in order, each of whole lines. A piece is kept in one file unless it is too large for any.
    pub blocks: Vec<String>,
    pub plan_text: Option<&'a str>,
}

pub struct Split {
    pub answer: String,
    /// What each file holds, in the order to read them.
    pub files: Vec<String>,
}

/// One file's content.
#[derive(Default)]
struct Page {
    text: String,
    line_count: usize,
    has_broken_line: bool,
    /// For a page of the plan's text, the lines that it holds.
    plan_lines: Option<LineRange>,
}

impl Message<'_> {
    /// A command's output, which may be parted between any two lines.
    pub fn of_lines(text: &str) -> Message<'static> {
        let blocks = text.lines().map(|line| format!("{line}\n")).collect();
        Message { title: String::new(), blocks, plan_text: None }
    }

    pub fn whole(&self) -> String {
        let mut text = self.title.clone() + &self.blocks.concat();
        if let Some(plan) = self.plan_text {
            text += "\n## The plan\n\n";
            text += &fenced(plan, "markdown");
        }
        text
    }

    /// `path_of` names each file by its number, from 1. A message that fits in one answer needs none.
    pub fn split(&self, limits: ReadLimits, path_of: impl Fn(usize) -> PathBuf) -> Split {
        let whole = self.whole();
        if fits_one_answer(&whole) {
            return Split { answer: whole, files: Vec::new() };
        }
        let plan_pages = self.plan_text.map_or(Vec::new(), |text| plan_pages(text, limits));
        let mut answer = String::new();
        let mut pages = Vec::new();
        // The list of files and the blocks share the answer, and each block that stays may shorten the list.
        let mut room = ANSWER_BYTES;
        while answer.is_empty() || (!fits_one_answer(&answer) && room > 0) {
            room = room.saturating_sub(answer.len().saturating_sub(ANSWER_BYTES));
            let kept = blocks_within(&self.blocks, room);
            let (shown, moved) = self.blocks.split_at(kept);
            pages = block_pages(moved, limits);
            let list = reading_list(&Vec::from_iter(pages.iter().chain(&plan_pages)), &path_of);
            let ending = if moved.is_empty() { "" } else { "\nThis goes on in the first file above.\n" };
            answer = format!("{}\n{list}{}{ending}", self.title, shown.concat());
            room = shown.iter().map(String::len).sum();
        }
        let files = pages.into_iter().chain(plan_pages).map(|page| page.text).collect();
        Split { answer: answer.trim_start().into(), files }
    }
}

/// How many of the first blocks fit in `room` bytes.
fn blocks_within(blocks: &[String], room: usize) -> usize {
    let mut used = 0;
    let fits = |block: &&String| {
        used += block.len();
        used <= room
    };
    blocks.iter().take_while(fits).count()
}

impl Page {
    fn has_room(&self, text: &str, limits: ReadLimits) -> bool {
        self.text.len() + text.len() <= limits.file_bytes && self.line_count + text.lines().count() <= FILE_LINES
    }

    fn contents(&self) -> String {
        self.plan_lines.map_or("the rest of this answer".into(), |lines| format!("the plan, {lines}"))
    }
}

/// The page that `text` goes on: the last, or a new one if that is too full.
fn page_for<'a>(pages: &'a mut Vec<Page>, text: &str, limits: ReadLimits) -> &'a mut Page {
    if !pages.last().is_some_and(|page| page.text.is_empty() || page.has_room(text, limits)) {
        pages.push(Page::default());
    }
    let last = pages.len() - 1;
    &mut pages[last]
}

/// Adds a line, broken if it is too long for the reader. `number` is its place in the plan, if it is the plan's.
fn add_line(pages: &mut Vec<Page>, line: &str, number: Option<u32>, limits: ReadLimits) {
    let mut rest = line;
    loop {
        let (piece, after) = rest.split_at(break_point(rest, limits.line_bytes));
        let is_broken = !after.is_empty();
        let piece = format!("{piece}{}\n", if is_broken { BREAK_MARK } else { "" });
        let page = page_for(pages, &piece, limits);
        page.text += &piece;
        page.line_count += 1;
        page.has_broken_line |= is_broken;
        page.plan_lines = number.map(|last| LineRange(page.plan_lines.map_or(last, |lines| lines.0), last));
        if !is_broken {
            return;
        }
        rest = after;
    }
}

/// Where a line's first piece ends: at the line's end if that is within `limit`, else after a space if there is one.
fn break_point(line: &str, limit: usize) -> usize {
    if line.len() <= limit {
        return line.len();
    }
    let end = line.floor_char_boundary(limit - BREAK_MARK.len());
    line[..end].rfind(' ').map_or(end, |space| space + 1)
}

fn block_pages(blocks: &[String], limits: ReadLimits) -> Vec<Page> {
    let mut pages = Vec::new();
    for block in blocks.iter().filter(|block| !block.is_empty()) {
        page_for(&mut pages, block, limits);
        for line in block.split_terminator('\n') {
            add_line(&mut pages, line, None, limits);
        }
    }
    pages
}

/// The plan's text has files of its own, so that nothing in it can pass for part of the brief.
fn plan_pages(text: &str, limits: ReadLimits) -> Vec<Page> {
    let mut pages = Vec::new();
    for (line, number) in text.split_terminator('\n').zip(1..) {
        add_line(&mut pages, line, Some(number), limits);
    }
    pages
}

fn reading_list(pages: &[&Page], path_of: impl Fn(usize) -> PathBuf) -> String {
    let entry =
        |(page, number): (&&Page, usize)| format!("{number}. {} ({})\n", path_of(number).display(), page.contents());
    let mut entries: String = pages.iter().zip(1..).map(entry).collect();
    if entries.len() > LIST_BYTES {
        entries = format!("Every number from {} to {}\n", path_of(1).display(), path_of(pages.len()).display());
        if let Some(first) = pages.iter().position(|page| page.plan_lines.is_some()) {
            entries += &format!("The plan's text starts in number {}.\n", first + 1);
        }
    }
    let mut list = format!(
        "This is too long for one answer. Before you act, read each of these files whole, in this order:\n\n{entries}\n\
         If your file tool refuses one, `planx show --part FILE` prints it.\n"
    );
    if pages.iter().any(|page| page.has_broken_line) {
        list += &format!("In them, a line that ends in {BREAK_MARK} goes on in the next, with no line break.\n");
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: ReadLimits = ReadLimits { file_bytes: 9_000, line_bytes: 1_990 };

    fn random_lines(random: &mut fastrand::Rng, most: usize) -> String {
        let mut text = String::new();
        for _ in 0..random.usize(1..=most) {
            let words = if random.u8(..30) == 0 { random.usize(..6_000) } else { random.usize(..12) };
            let word = ["word ", "語", "x", "`", "\r"][random.usize(..5)];
            text += &word.repeat(words);
            text += "\n";
        }
        text
    }

    #[test]
    fn every_byte_arrives_in_order_and_within_the_limits() {
        for seed in 0..120 {
            let mut random = fastrand::Rng::with_seed(seed);
            let blocks: Vec<String> = (0..random.usize(..120)).map(|_| random_lines(&mut random, 6)).collect();
            let plan = random_lines(&mut random, [5, 200, 4_000][seed as usize % 3]);
            let message = Message { title: "# Title\n".into(), blocks: blocks.clone(), plan_text: Some(&plan) };
            let Split { answer, files } = message.split(LIMITS, |number| format!("/repo/.planx/p.{number}.md").into());
            assert!(answer.len() <= ANSWER_BYTES, "seed {seed}");
            if files.is_empty() {
                assert_eq!(answer, message.whole());
                continue;
            }
            assert!(answer.contains(&format!("/p.{}.md", files.len())), "seed {seed}");
            for file in &files {
                assert!(file.len() <= LIMITS.file_bytes && file.lines().count() <= FILE_LINES, "seed {seed}");
                assert!(file.split('\n').all(|line| line.len() <= LIMITS.line_bytes), "seed {seed}");
            }
            let read = files.concat().replace(&format!("{BREAK_MARK}\n"), "");
            let moved = read.strip_suffix(&plan).expect("the plan comes last");
            let all = blocks.concat();
            let shown = all.strip_suffix(moved).expect("the blocks stay in order");
            assert!(answer.contains(shown), "seed {seed}");
        }
    }
}
