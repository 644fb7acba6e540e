//! Text with styles, made safe for a terminal and wrapped to a width.

use crate::text::{hidden_characters, mark};
use crate::tui::theme::UNSAFE;
use ratatui::{
    style::Style,
    text::{Line, Span},
};
use std::ops::Range;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Wide punctuation that does not start a row.
const CLOSERS: [char; 8] = ['。', '、', '，', '）', '」', '』', '！', '？'];

#[derive(Debug, Clone, Default)]
pub struct Styled {
    pub text: String,
    /// Where each run ends, and its style.
    runs: Vec<(usize, Style)>,
    /// The offset of what a reader should be shown first.
    pub focus: Option<usize>,
}

/// Where each row of `text` starts. Rows after the first are `indent` narrower.
pub fn breaks(text: &str, width: usize, indent: usize) -> Vec<usize> {
    let mut starts = vec![0];
    let mut room = width.max(2);
    let mut used = 0;
    // The last place on this row where a break would be tidy, and the columns before it.
    let mut word_break = None;
    let mut take = |at: usize, columns: usize, is_space: bool| {
        if columns > 1 && used > indent && !text[at..].starts_with(CLOSERS) {
            word_break = Some((at, used));
        }
        // A space may hang over the edge, so that no row starts with one.
        while used > 0 && used + columns > room + usize::from(is_space) {
            let (start, before) = word_break.take().unwrap_or((at, used));
            starts.push(start);
            room = width.saturating_sub(indent).max(2);
            used -= before;
        }
        used += columns;
        if is_space && used > indent + room / 4 {
            word_break = Some((at + 1, used));
        }
    };
    if text.is_ascii() {
        for (at, byte) in text.bytes().enumerate() {
            take(at, 1, byte == b' ');
        }
    } else {
        for (at, grapheme) in text.grapheme_indices(true) {
            take(at, grapheme.width(), grapheme == " ");
        }
    }
    starts
}

impl Styled {
    pub fn of(text: &str, style: Style) -> Styled {
        let mut styled = Styled::default();
        styled.push(text, style);
        styled
    }

    fn push_safe(&mut self, text: &str, style: Style) {
        self.text.push_str(text);
        match self.runs.last_mut() {
            Some(last) if last.1 == style => last.0 = self.text.len(),
            _ if text.is_empty() => {}
            _ => self.runs.push((self.text.len(), style)),
        }
    }

    pub fn push(&mut self, text: &str, style: Style) -> &mut Styled {
        let mut from = 0;
        for (at, c) in hidden_characters(text) {
            self.push_on_one_line(&text[from..at], style);
            self.push_safe(&mark(c), UNSAFE);
            from = at + c.len_utf8();
        }
        self.push_on_one_line(&text[from..], style);
        self
    }

    fn push_on_one_line(&mut self, text: &str, style: Style) {
        if text.contains(['\t', '\n']) {
            self.push_safe(&text.replace('\t', "    ").replace('\n', " "), style);
        } else {
            self.push_safe(text, style);
        }
    }

    /// `text` with each layer's style laid over the ones before it, and other text put in at ascending offsets.
    pub fn layered(
        text: &str,
        layers: &[(Range<usize>, Style)],
        inserts: &[(usize, String, Style)],
        focus: Option<usize>,
    ) -> Styled {
        // Each byte's shade is the index of its style in the palette.
        let mut palette = vec![Style::new()];
        let mut shades = vec![0u16; text.len()];
        for (span, style) in layers {
            for run in shades[span.start.min(text.len())..span.end.min(text.len())].chunk_by_mut(|a, b| a == b) {
                let mixed = palette[usize::from(run[0])].patch(*style);
                let shade = palette.iter().position(|known| *known == mixed).unwrap_or(palette.len());
                if shade == palette.len() {
                    palette.push(mixed);
                }
                run.fill(shade as u16);
            }
        }
        let mut styled = Styled::default();
        let mut inserts = inserts.iter().peekable();
        let mut at = 0;
        loop {
            if styled.focus.is_none() && focus.is_some_and(|focus| focus <= at) {
                styled.focus = Some(styled.text.len());
            }
            while let Some((_, text, style)) = inserts.next_if(|insert| insert.0 <= at || at == text.len()) {
                styled.push(text, *style);
            }
            let Some(&shade) = shades.get(at) else { return styled };
            let limit = inserts.peek().map_or(text.len(), |insert| insert.0.min(text.len()));
            let end =
                text.ceil_char_boundary(at + shades[at..limit].iter().take_while(|&&other| other == shade).count());
            styled.push(&text[at..end], palette[usize::from(shade)]);
            at = end;
        }
    }

    /// The wrapped rows as lines.
    pub fn lines(&self, width: usize, indent: usize) -> impl Iterator<Item = Line<'static>> + use<> {
        let (rows, _) = self.wrap(width, indent);
        rows.into_iter().map(Line::from)
    }

    /// The rows, with those after the first set in by `indent`, and the row that holds the focus.
    pub fn wrap(&self, width: usize, indent: usize) -> (Vec<Vec<Span<'static>>>, usize) {
        let indent = indent.min(width / 2);
        let starts = breaks(&self.text, width, indent);
        let mut runs = self.runs.iter().peekable();
        let row = |(n, &start): (usize, &usize)| {
            let mut at = start;
            let end = starts.get(n + 1).copied().unwrap_or(self.text.len());
            let mut spans = Vec::new();
            if n > 0 && indent > 0 {
                spans.push(Span::raw(" ".repeat(indent)));
            }
            while let Some(&&(run_end, style)) = runs.peek().filter(|_| at < end) {
                spans.push(Span::styled(self.text[at..run_end.min(end)].to_owned(), style));
                at = run_end.min(end);
                runs.next_if(|_| run_end <= end);
            }
            spans
        };
        let focus = self.focus.map_or(0, |focus| starts.partition_point(|&start| start <= focus) - 1);
        (starts.iter().enumerate().map(row).collect(), focus)
    }
}
