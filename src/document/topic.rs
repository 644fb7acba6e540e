//! Whether two texts are drafts of one plan.

use super::Document;
use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;

/// Plans for different tasks share their small words and headings, so those are left out.
fn telling_words<'a>(lines: impl Iterator<Item = &'a str>) -> FxHashSet<String> {
    lines
        .flat_map(str::unicode_words)
        .filter(|word| word.len() > 3 || !word.is_ascii())
        .map(str::to_lowercase)
        .collect()
}

/// The share of the two sets' words that are in both.
fn overlap(a: &FxHashSet<String>, b: &FxHashSet<String>) -> f32 {
    2.0 * a.intersection(b).count() as f32 / (a.len() + b.len()).max(1) as f32
}

/// Whether one sentence says the other again, and is not some other sentence in its place.
pub fn is_rewording(before: &str, after: &str) -> bool {
    let words = |text: &str| text.unicode_words().map(str::to_lowercase).collect::<FxHashSet<_>>();
    let before = words(before);
    let after = words(after);
    before.is_subset(&after) || overlap(&before, &after) >= 0.7
}

/// Words that open plans about anything.
#[rustfmt::skip]
const GENERIC_TITLE_WORDS: &[&str] = &[
    "analysis", "approach", "background", "changes", "context", "description", "design", "draft", "executive", "goal",
    "goals", "here", "here's", "implementation", "introduction", "motivation", "objective", "objectives", "overview",
    "plan", "problem", "proposal", "proposed", "purpose", "requirements", "scope", "solution", "statement", "steps",
    "summary", "task", "tasks", "todo",
];

/// The words that tell what a plan is about.
struct Topic {
    title: FxHashSet<String>,
    /// The title is the name of the whole text, and not its first section's heading or its first line.
    has_own_title: bool,
    body: FxHashSet<String>,
}

impl Topic {
    fn of(document: &Document) -> Topic {
        let mut title = telling_words([document.title().as_str()].into_iter());
        title.retain(|word| !GENERIC_TITLE_WORDS.contains(&word.as_str()));
        let is_body = |&line: &usize| document.heading_over(line).is_none_or(|n| document.headings[n].line != line);
        let body = telling_words((0..document.line_count()).filter(is_body).map(|line| document.line(line)));
        let top_headings = document.headings.iter().filter(|heading| heading.level == 1).count();
        Topic { title, has_own_title: top_headings == 1, body }
    }
}

impl Document {
    /// The closer the titles, the less of the body must survive. A title such as "Plan" or "Context" says nothing.
    pub fn is_about_the_same_as(&self, other: &Document) -> bool {
        let mine = Topic::of(self);
        let theirs = Topic::of(other);
        let titles = overlap(&mine.title, &theirs.title);
        let bodies = overlap(&mine.body, &theirs.body);
        let has_same_title = titles == 1.0 && mine.has_own_title && theirs.has_own_title;
        let is_contained = mine.body.len().min(theirs.body.len()) >= 2
            && (mine.body.is_subset(&theirs.body) || theirs.body.is_subset(&mine.body));
        let has_same_opening = titles > 0.0 || self.title() == other.title();
        has_same_title || bodies + 0.3 * titles >= 0.6 || (is_contained && has_same_opening)
    }
}
